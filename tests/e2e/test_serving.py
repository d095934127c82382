"""The running server: its report, log, metrics and admin socket, and how it stops."""

import json
import os
import re
import signal
import socket
import stat
import subprocess

import pytest

from server_fixture import (CALM_SCENE, fetch, full_pipe, join_once, metrics_address,
                            promtool, start_bots, start_process, start_server, wait_until)
from programs import SOURCE, read_trace, report, run, serving, simulate, write_scene

WAVY = {"water": {"sea": {"height": 1, "period": 5}}, "gauges": [[1, 2]], "bodies": [{"position": [3, 2, 1]}]}


@pytest.mark.sanitize
def test_serving_steps_the_same_world_as_simulate(tmp_path):
    completed = run("tidewire-server", write_scene(tmp_path, WAVY), "--listen", "127.0.0.1:0", "--seconds", 1, "--json",
                    "--trace", tmp_path / "served")
    result = report(completed.stdout)
    assert result["ticks"] == 60 or result["lost_seconds"] > 0
    assert 0 < result["tick_ms"]["p50"] <= result["tick_ms"]["p99"] <= result["tick_ms"]["max"]
    assert 0 <= result["late_ticks"] <= result["ticks"]
    assert read_trace(tmp_path / "served") == simulate(tmp_path, WAVY, result["ticks"])
    alone = run("tidewire-server", "simulate", tmp_path / "scene.yaml", "--ticks", result["ticks"], "--json")
    assert report(alone.stdout)["hash"] == result["hash"]


def test_a_port_in_use_exits_with_1_and_preserves_the_trace(tmp_path):
    trace = tmp_path / "trace"
    trace.write_text("existing")
    with start_server() as server:
        assert "in use" in run("tidewire-server", "floats", "--listen", server.address, "--trace", trace,
                               status=1).stderr
        assert "in use" in run("tidewire-server", "floats", "--listen", "127.0.0.1:0", "--trace", trace, "--metrics",
                               metrics_address(server.log), status=1).stderr
        assert "in use" in run("tidewire-server", "floats", "--listen", "127.0.0.1:0", "--trace", trace,
                               "--admin-socket", server.socket, status=1).stderr
        assert server.admin("status")["players"] == 0
    assert trace.read_text() == "existing"


@pytest.mark.sanitize
@pytest.mark.threads
def test_sigterm_tells_every_player_why_and_flushes_the_trace(tmp_path):
    with start_server("--trace", tmp_path / "trace") as server, start_bots(server.address, 5) as players:
        server.wait_for_players(5)
        server.admin("status")
        result = server.stop()
        assert "shutting_down" in players.communicate(timeout=60)[0]
        assert not server.socket.exists()
    assert read_trace(tmp_path / "trace")[-1]["tick"] == result["ticks"]


def test_a_paused_server_logs_overload_and_recovers():
    with start_server() as server, start_bots(server.address) as player:
        server.wait_for_players(1)
        server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            player.wait(1)
        server.process.send_signal(signal.SIGCONT)
        server.wait_for_log("overloaded: slowing the clock")
        server.wait_for_log("recovered")
        status = server.admin("status")
        assert status["lost_seconds"] > 0.9 and status["players"] == 1
        assert status["ticks"] <= 60 * (status["seconds"] - 0.8)


def test_a_blocked_log_and_a_blocked_trace_never_stall_a_tick(tmp_path):
    reader, writer = full_pipe()
    os.mkfifo(tmp_path / "trace")
    slow_disk = os.open(tmp_path / "trace", os.O_RDONLY | os.O_NONBLOCK)
    scene = write_scene(tmp_path, {"bodies": [{"position": [0, 0, 40], "grid": {"count": [10, 10], "pitch": 3}}]})
    with serving(scene, "--trace", tmp_path / "trace", stderr=writer) as server:
        for _ in range(3):
            join_once(server.address)
        server.process.terminate()
        os.set_blocking(slow_disk, True)
        with open(slow_disk) as trace:
            ticks = [json.loads(line)["tick"] for line in trace]
        assert len(ticks) > 20 and ticks == list(range(server.stop()["ticks"] + 1))
    os.close(reader)
    os.close(writer)


def test_healthz_fails_while_the_tick_is_stalled(tmp_path):
    reader, writer = full_pipe()  # the tick thread is stuck on its first line until this is read
    log = tmp_path / "log"
    flags = ["floats", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--seconds", 100]
    with log.open("w") as errors, start_process("tidewire-server", *flags, stdout=writer, stderr=errors):
        address = metrics_address(log)
        wait_until(lambda: fetch(address, "/healthz") == (503, "the tick has stalled\n"))
        os.read(reader, 4096)
        wait_until(lambda: fetch(address, "/healthz") == (200, "ok\n"))
        assert fetch(address, "/other")[0] == 404
    os.close(reader)
    os.close(writer)


def test_metrics_count_what_happened_and_pass_promtool():
    splashing = {**CALM_SCENE, "splashes": [{"time": time, "position": [9, 9], "radius": 1, "depth": 0.5}
                                            for time in range(0, 300, 3)]}
    with start_server("--max-players", 2, scene=splashing) as server, start_bots(server.address, 2):
        server.wait_for_players(2)
        assert "full" in join_once(server.address, status=1)
        wait_until(lambda: server.metric('tidewire_refusals_total{reason="full"}') == 1)
        server.wait_for_log("refused: count=1 reason=full")
        page = server.page()
    samples = {line.split()[0]: float(line.split()[1]) for line in page.splitlines() if not line.startswith("#")}
    assert samples["tidewire_bodies"] == 3 and samples["tidewire_ripple_tiles"] > 0
    assert samples["tidewire_sent_bytes_total"] > 0 and samples["tidewire_received_bytes_total"] > 0
    assert samples["tidewire_tick_seconds_count"] == samples["tidewire_ticks_total"] > 0
    stages = [value for name, value in samples.items() if name.startswith("tidewire_stage_seconds_sum")]
    assert len(stages) == 8 and sum(stages) == pytest.approx(samples["tidewire_tick_seconds_sum"], abs=1e-6)
    monitoring = "".join(path.read_text() for path in (SOURCE / "server" / "deploy" / "monitoring").iterdir())
    assert set(re.findall(r"\b(?:tidewire|process)_\w+", monitoring)) <= {name.split("{")[0] for name in samples}
    promtool("check", "metrics", input=page)


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_name_stays_text_in_the_log_and_in_admin(log_format):
    name = 'Zoë"%s\x1b[2J\nfake'
    with start_server("--log-format", log_format) as server, start_bots(server.address, 1, "--name", name):
        server.wait_for_players(1)
        server.wait_for_log("joined")
        assert server.admin("players")["players"][0]["name"].startswith('Zoë"%s')
        listing = run("tidewire-server", "admin", "players", "--admin-socket", server.socket).stdout
        log = server.log.read_text()
    assert "\x1b" not in log + listing and "\nfake" not in log + listing
    messages = [json.loads(line)["message"] for line in log.splitlines()] if log_format == "json" else log.splitlines()
    assert any('name=Zoë"%s' in message for message in messages)


@pytest.mark.sanitize
def test_admin_kicks_bans_and_unbans():
    with start_server() as server:
        assert stat.S_IMODE(server.socket.stat().st_mode) == 0o600
        for action, reason in ("kick", "kicked"), ("ban", "banned"):
            with start_bots(server.address) as player:
                server.wait_for_players(1)
                (listed,) = server.admin("players")["players"]
                server.admin(action, listed["name"] if action == "kick" else listed["player"], "for", "splashing")
                assert reason in player.communicate(timeout=60)[0]
                server.wait_for_players(0)
        assert "banned" in join_once(server.address, status=1)
        server.admin("unban")
        join_once(server.address)
        for words, cause in [(["kick", "7"], "no player 7"), (["kick", "Nobody"], "0 players"), (["kick"], "PLAYER"),
                             (["dance"], "unknown action"), (["status", "now"], "expected status"),
                             (["weather", "height=-1"], "from 0.01"), (["weather", "fog=1"], "expected height="),
                             (["weather", "direction=0"], "need height= or wind=")]:
            assert cause in server.refusal(*words)
        server.stop()


def test_admin_changes_the_weather(tmp_path):
    trace = tmp_path / "trace"
    with start_server("--trace", trace, "--trace-every", 10) as server:
        server.admin("weather", "height=1.5", "period=5", "seconds=1")
        assert server.admin("status")["significant_height"] == pytest.approx(1.5, rel=0.05)
        wait_until(lambda: any(abs(json.loads(line)["gauges"][0]) > 0.1 for line in trace.read_text().split("\n")[:-1]))


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_bad_scene_is_refused_and_a_good_one_keeps_the_players(tmp_path):
    write_scene(tmp_path, {"bodies": [{"position": [0, 0, 30], "grid": {"count": [3, 3], "pitch": 3}}]}, "nine.yaml")
    with start_server() as server, start_bots(server.address, 2) as players:
        server.wait_for_players(2)
        assert "bad.yaml:2:6" in server.refusal("scene", write_scene(tmp_path, "bodies:\n  - {densty: 1}", "bad.yaml"))
        wait_until(lambda: server.admin("status")["bodies"] == 1 + 2)
        server.admin("scene", "nine.yaml", cwd=tmp_path)
        wait_until(lambda: server.admin("status")["bodies"] == 9 + 2)
        players.terminate()
        assert report(players.communicate(timeout=60)[0])["dropped"] == 0
        server.stop()


def test_a_draining_server_refuses_new_players_and_stops_when_empty():
    with start_server() as server, start_bots(server.address) as player:
        server.wait_for_players(1)
        server.admin("drain")
        assert "draining" in join_once(server.address, status=1)
        server.admin("drain", "cancel")
        join_once(server.address)
        assert server.admin("drain")["draining"]
        player.terminate()
        assert server.process.wait(60) == 0


def test_admin_finds_a_server_by_its_port_even_after_a_crash():
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.77", 0))
        address = "%s:%d" % free.getsockname()
    for is_crash in True, False:
        with serving("floats", listen=address) as server:
            assert report(run("tidewire-server", "admin", "status", "--listen", address,
                              "--json").stdout)["scene"] == "floats"
            if not is_crash:
                server.stop()
    assert "no server answers" in run("tidewire-server", "admin", "status", "--listen", address, status=1).stderr
