"""Runs the built programs the way a user does."""

import contextlib
import json
import os
import select
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TW_TEST_BUILD", SOURCE / "build"))


def command(program, *args):
    return [str(BUILD / "bin" / program), *map(str, args)]


def run(program, *args, status=0, timeout=180, **options):
    result = subprocess.run(command(program, *args), capture_output=True, text=True, timeout=timeout, **options)
    assert result.returncode == status, f"{program} exited with {result.returncode}:\n{result.stderr}"
    return result


def report(stdout):
    return json.loads(stdout.splitlines()[-1])


def read_trace(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def write_scene(directory, scene, name="scene.yaml"):
    """`scene` is YAML text, or a dict, since JSON is YAML too."""
    path = Path(directory) / name
    path.write_text(scene if isinstance(scene, str) else json.dumps(scene))
    return path


def simulate(directory, scene, ticks, every=1, flags=()):
    """The trace of a scene."""
    trace = Path(directory) / "simulate.jsonl"
    trace.unlink(missing_ok=True)
    run("tidewire-server", "simulate", write_scene(directory, scene), "--ticks", ticks, "--trace", trace,
        "--trace-every", every, *flags)
    return read_trace(trace)


class Server:
    def __init__(self, process):
        self.process = process
        assert select.select([process.stdout], [], [], 60)[0], "the server never began to listen"
        line = process.stdout.readline()
        assert line.startswith("listening on "), line
        self.address = line.split()[-1]

    def stop(self):
        """Sends SIGTERM and returns the report."""
        self.process.terminate()
        stdout = self.process.communicate(timeout=60)[0]
        assert self.process.returncode == 0
        return report(stdout)


@contextlib.contextmanager
def serving(*args, listen="127.0.0.1:0", seconds=300, **options):
    """A server on a free loopback port, ended when the block is left."""
    arguments = command("tidewire-server", *args, "--listen", listen, "--seconds", seconds, "--json")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield Server(process)
        finally:
            process.kill()
