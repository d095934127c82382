"""A server as its operator sees it: the log, the admin socket and /metrics."""

import contextlib
import fcntl
import http.client
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from programs import SOURCE, command, report, run, serving, write_scene

CALM_SCENE = {"gauges": [[0, 0]], "bodies": [{"position": [20, 0, 20]}]}


def wait_until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@contextlib.contextmanager
def start_process(program, *args, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    with subprocess.Popen(command(program, *args), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def start_bots(address, count=1, *flags):
    return start_process("tidewire-bots", address, "--count", count, "--behaviour", "idle", "--json",
                         *flags)


def join_once(address, *flags, status=0):
    """Joins and leaves with one bot, and returns its output."""
    completed = run("tidewire-bots", address, "--count", 1, "--seconds", 0.1, "--json", *flags, status=status)
    return completed.stdout + completed.stderr


def fetch(address, path):
    with contextlib.closing(http.client.HTTPConnection(address, timeout=30)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()


def metrics_address(log):
    return wait_until(lambda: re.search(r"http://(127\.0\.0\.1:\d+)/metrics", log.read_text()))[1]


def full_pipe():
    """Both ends of a pipe that blocks whoever writes to it next."""
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096))
    return reader, writer


def promtool(*args, **options):
    program = shutil.which("promtool") or shutil.which("promtool", path=SOURCE / "build" / "tools")
    if not program:
        pytest.skip("there is no promtool: ./dev test fetches it")
    completed = subprocess.run([program, *map(str, args)], capture_output=True, text=True, timeout=120, **options)
    assert completed.returncode == 0, completed.stdout + completed.stderr


class ManagedServer:
    def __init__(self, server, log, socket):
        self.process, self.address, self.stop = server.process, server.address, server.stop
        self.log, self.socket = log, socket

    def admin(self, *words, **options):
        return report(run("tidewire-server", "admin", "--admin-socket", self.socket, "--json", *words,
                          **options).stdout)

    def refusal(self, *words):
        return run("tidewire-server", "admin", "--admin-socket", self.socket, *words, status=2).stderr

    def page(self):
        status, text = fetch(metrics_address(self.log), "/metrics")
        assert status == 200
        return text

    def metric(self, name):
        return float(re.search(rf"^{re.escape(name)} (\S+)$", self.page(), re.MULTILINE)[1])

    def wait_for_players(self, count):
        wait_until(lambda: self.metric("tidewire_players") == count)

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log.read_text())


@contextlib.contextmanager
def start_server(*flags, scene=CALM_SCENE, **options):
    with tempfile.TemporaryDirectory() as name:  # a socket's path must be short
        directory = Path(name)
        log, socket = directory / "log", directory / "admin"
        flags = "--metrics", "127.0.0.1:0", "--admin-socket", socket, *flags
        scene_path = write_scene(directory, scene)
        with log.open("w") as errors, serving(scene_path, *flags, stderr=errors, **options) as server:
            yield ManagedServer(server, log, socket)
