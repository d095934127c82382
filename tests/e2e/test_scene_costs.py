"""Small scenes must not take memory or time out of proportion."""

import os
import subprocess

import pytest

from programs import command, simulate, write_scene

MEMORY_LIMIT_KIB = 512 << 10  # of fleet.yaml


def make_overlapping_slabs(row_count):
    return {"fixed": True, "size": [10, 1, 10], "grid": {"count": [50, row_count], "pitch": 0.01}}


def measure_usage(directory, scene, *arguments):
    """The resource usage of a successful run of the server."""
    with subprocess.Popen(command("tidewire-server", *arguments, write_scene(directory, scene), "--threads", 1),
                          stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage


def test_a_mesh_of_ten_thousand_overlapping_boxes_fits_in_memory(tmp_path):
    part = {"shape": "box", "repeat": {"count": 1000, "step": [0.01, 0, 0], "turn": [1, 2, 3]}, "floats": False}
    scene = {"meshes": {"boxes": [{"shape": "box"}] + [part] * 10}, "bodies": [{"mesh": "boxes"}]}
    assert measure_usage(tmp_path, scene, "check").ru_maxrss < MEMORY_LIMIT_KIB


def test_overlapping_fixed_bodies_load_in_linear_time(tmp_path):
    """10 times the bodies. Visiting every pair would take 100 times the CPU time."""
    small, large = (measure_usage(tmp_path, {"bodies": [make_overlapping_slabs(row_count)]}, "check")
                    for row_count in (100, 1000))
    assert large.ru_utime < max(1, 30 * small.ru_utime)


def test_bodies_listed_before_and_after_overlapping_fixed_bodies_rest_on_them(tmp_path):
    bodies = [{"position": [-2, 1.5, 0]}, make_overlapping_slabs(8), {"position": [2, 1.5, 0]}]
    final_bodies = simulate(tmp_path, {"bodies": bodies}, 60, every=60)[-1]["bodies"]
    assert [final_bodies[index]["position"][1] for index in (0, 401)] == pytest.approx([1, 1], abs=0.02)
