"""`simulate` gives one hash, however it is run and whichever compiler built it."""

import re
import subprocess
from pathlib import Path

import pytest

from programs import command, report

# If a change to the simulation or to one of these scenes is intended, put the new hash here.
GOLDEN = {"floats": "b911c2db1475b03c"}


def get_hash(scene, *flags):
    result = subprocess.run(command("tidewire-server", "simulate", scene, "--ticks", 150, "--json", *flags),
                            capture_output=True, text=True, timeout=180)
    if result.returncode == 2 and "--simd" in flags and "baseline" not in flags and "CPU" in result.stderr:
        return None
    assert result.returncode == 0, result.stderr
    return report(result.stdout)["hash"]


@pytest.mark.parametrize("scene", ["sea", "cartoon", "polo", "koi", "arctic", "floats"])
def test_every_path_and_thread_count_agrees(scene):
    hashes = {get_hash(scene, "--simd", path, "--threads", 1) for path in ("baseline", "avx2", "avx512")} - {None}
    assert len(hashes | {get_hash(scene, "--threads", threads) for threads in (2, 4)}) == 1


@pytest.mark.sanitize
@pytest.mark.threads
def test_the_golden_hash():
    assert {scene: get_hash(scene, "--threads", 2) for scene in GOLDEN} == GOLDEN


def test_no_committed_golden_hash_has_been_changed():
    """Otherwise the hash could change while TW_SIMULATION_VERSION does not."""
    table = Path(__file__).parents[1] / "determinism" / "golden_hashes.h"
    if not (table.parents[2] / ".git").exists():
        pytest.skip("the source has no git history")
    history = subprocess.run(["git", "log", "--patch", "--format=", "--", table.name], cwd=table.parent,
                             capture_output=True, text=True, check=True, timeout=60).stdout
    row = re.compile(r"\{(\d+), (0x[0-9a-f]+)u\}")
    assert set(row.findall(history)) <= set(row.findall(table.read_text()))
