"""Reporting to systemd and to Agones, with mocks of both on this machine."""

import contextlib
import ctypes
import http.server
import itertools
import json
import os
import signal
import socket
import threading
import time

import pytest

from server_fixture import start_bots, start_server, wait_until


class MockSidecar(http.server.HTTPServer):
    """Holds its port from the start, and refuses connections until it is opened."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockSidecarHandler, bind_and_activate=False)
        self.server_bind()
        self.calls, self.missed, self.is_unresponsive = [], 0, False
        self.game_server, self.poll_count = {"status": {"state": "Ready"}}, 0
        self.counter = {"count": "0", "capacity": "64"}  # protobuf's JSON has int64 as a string

    def allocate(self, amount=1):
        """Applies a GameServerAllocation with an Increment action."""
        self.counter["count"] = str(int(self.counter["count"]) + amount)
        self.game_server = {"object_meta": {"annotations": {"agones.dev/last-allocated": str(time.time_ns())}},
                            "status": {"state": "Allocated"}}

    def wait_for_polls(self, count=3):
        expected_count = self.poll_count + count
        wait_until(lambda: self.poll_count >= expected_count)

    def open(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def get_counts(self):
        return [body["count"] for _, path, body in self.calls if path == "/v1beta1/counters/players"]


class MockSidecarHandler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.is_unresponsive:
            self.rfile.read()  # hangs until the caller times out
            self.server.missed += 1
            return
        self.server.calls.append((self.command, self.path, body))
        if self.command == "PATCH":
            self.server.counter.update(body)
        self.send_json({})

    do_PATCH = do_POST

    def do_GET(self):
        self.send_json({"/gameserver": self.server.game_server,
                        "/v1beta1/counters/players": self.server.counter}[self.path])
        self.server.poll_count += self.path == "/gameserver"

    def send_json(self, value):
        content = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        with contextlib.suppress(ConnectionError):  # the server aborts an oversized response
            self.wfile.write(content)

    def log_message(self, *args):
        pass


def get_environment(sidecar):
    return {**os.environ, "AGONES_SDK_HTTP_PORT": str(sidecar.server_port)}


def test_a_sidecar_that_starts_late_and_has_an_outage_gets_its_calls_in_order():
    with MockSidecar() as sidecar, start_server("--max-players", 10, env=get_environment(sidecar)) as server:
        time.sleep(10)
        sidecar.open()
        wait_until(lambda: sidecar.get_counts() == ["0"])
        with start_bots(server.address) as first:
            wait_until(lambda: sidecar.get_counts() == ["0", "1"])
            sidecar.is_unresponsive = True
            with start_bots(server.address, 2):
                server.wait_for_players(3)
                wait_until(lambda: sidecar.missed >= 2)
                before = len(sidecar.calls)
                sidecar.is_unresponsive = False
                wait_until(lambda: sidecar.get_counts()[-1] == "3"
                           and ("POST", "/health", {}) in sidecar.calls[before:])
                assert first.poll() is None
                status = server.admin("status")
                server.stop()
        sidecar.shutdown()
    assert sidecar.calls[:3] == [("POST", "/ready", {}), ("POST", "/health", {}),
                                 ("PATCH", "/v1beta1/counters/players", {"count": "0", "capacity": "10"})]
    assert [path for method, path, _ in sidecar.calls if method == "POST" and path != "/health"] == [
        "/ready", "/allocate", "/shutdown"]
    assert sidecar.calls[-1][1] == "/shutdown"
    # Had a tick waited for the sidecar even once, it would have taken the 1.5 s of that call's timeout.
    assert status["tick_ms"]["max"] < 1400
    assert status["ticks"] / 60 + status["lost_seconds"] == pytest.approx(status["seconds"], abs=0.5)
    assert status["ticks"] > 0.8 * 60 * status["seconds"]


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_server_that_everyone_has_left_shuts_itself_down():
    with MockSidecar() as sidecar:
        sidecar.open()
        with start_server("--stop-when-empty", 0.2, env=get_environment(sidecar)) as server:
            wait_until(lambda: server.metric("tidewire_ticks_total") > 30)
            with start_bots(server.address) as player:
                wait_until(lambda: "1" in sidecar.get_counts())
                player.terminate()
                assert server.process.wait(60) == 0
        sidecar.shutdown()
    assert sidecar.calls[-1] == ("POST", "/shutdown", {})


@contextlib.contextmanager
def run_with_sidecar(*flags):
    with MockSidecar() as sidecar:
        sidecar.open()
        try:
            with start_server(*flags, env=get_environment(sidecar)) as server:
                sidecar.wait_for_polls()
                yield sidecar, server
        finally:
            sidecar.shutdown()


@pytest.mark.sanitize
@pytest.mark.threads
def test_an_allocated_server_stops_if_no_player_joins():
    with run_with_sidecar("--stop-when-empty", 0.2) as (sidecar, server):
        for response in b"", b"{", [], {"status": {"state": 1}}, b" " * 2_000_000, {"status": {"state": "Reserved"}}:
            sidecar.game_server = response
            sidecar.wait_for_polls(2)
        assert server.process.poll() is None
        sidecar.allocate()
        assert server.process.wait(60) == 0
        assert sidecar.calls[-1] == ("POST", "/shutdown", {})


def test_each_allocation_restarts_the_empty_timeout():
    with run_with_sidecar("--stop-when-empty", 4) as (sidecar, server):
        sidecar.allocate()
        sidecar.wait_for_polls()
        allocation_time = time.monotonic()
        sidecar.allocate()
        assert server.process.wait(60) == 0
        assert time.monotonic() - allocation_time >= 4


def test_a_draining_server_reports_no_free_capacity():
    with run_with_sidecar("--max-players", 10) as (sidecar, server), start_bots(server.address):
        with start_bots(server.address) as second_player:
            wait_until(lambda: sidecar.counter == {"count": "2", "capacity": "10"})
            server.admin("drain")
            wait_until(lambda: sidecar.counter == {"count": "2", "capacity": "2"})
            second_player.terminate()
            wait_until(lambda: sidecar.counter == {"count": "1", "capacity": "1"})
        server.admin("drain", "cancel")
        wait_until(lambda: sidecar.counter == {"count": "1", "capacity": "10"})


def test_a_reservation_is_counted_until_its_player_joins_or_it_expires():
    with run_with_sidecar() as (sidecar, server):
        allocation_time = time.monotonic()
        sidecar.allocate(3)
        with start_bots(server.address):
            wait_until(lambda: sidecar.counter["count"] == "1")
            assert time.monotonic() - allocation_time >= 10
            assert max(map(int, sidecar.get_counts())) <= 3


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_server_that_ticks_survives_its_stall_timeout_and_a_suspension():
    with start_server("--stall-timeout", 2) as server:
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        server.process.send_signal(signal.SIGCONT)
        wait_until(lambda: server.metric("tidewire_ticks_total") > 180)
        server.stop()


def test_a_stalled_server_exits_with_1():
    with start_server(env={**os.environ, "TIDEWIRE_STALL_TIMEOUT": "2"}) as server:
        wait_until(lambda: server.metric("tidewire_ticks_total") > 0)
        # ptrace stops one thread, and the tick thread's id is the process id.
        ptrace, ptrace_seize, ptrace_interrupt = ctypes.CDLL(None).ptrace, 0x4206, 0x4207
        if ptrace(ptrace_seize, server.process.pid, None, None) != 0:
            pytest.skip("ptrace is not permitted")
        assert ptrace(ptrace_interrupt, server.process.pid, None, None) == 0
        assert os.WIFSTOPPED(os.waitpid(server.process.pid, 0)[1])
        assert server.process.wait(60) == 1
        assert "--stall-timeout" in server.log.read_text()


def test_systemd_receives_ready_then_the_watchdog_then_stopping():
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        systemd.settimeout(60)
        env = {**os.environ, "NOTIFY_SOCKET": "@" + systemd.getsockname()[1:].decode(), "WATCHDOG_USEC": "300000"}
        messages = iter(lambda: systemd.recv(4096).decode(), "STOPPING=1")
        with start_server(env=env) as server:
            assert list(itertools.islice(messages, 4)) == ["READY=1"] + ["WATCHDOG=1\nSTATUS=0 of 64 players"] * 3
            server.process.terminate()
            assert all(message.startswith("WATCHDOG=1") for message in messages)
