"""A load test that lost its server, was interrupted or merged a failure never passes."""

import json

import pytest

from server_fixture import CALM_SCENE, start_process, start_server
from programs import report, run, serving, write_scene


def read_until(process, text):
    assert any(text in line for line in process.stderr), f"the log never held {text}"


def read_failure(process):
    result = report(process.communicate(timeout=120)[0])
    assert (process.returncode, result["passed"]) == (1, False)
    return result


def start_bots(*arguments):
    return start_process("tidewire-bots", *arguments, "--behaviour", "idle", "--json")


def test_a_server_that_dies_just_before_the_end_fails_the_run_and_shows_in_the_latency():
    with start_server() as server, start_bots(server.address, "--count", 2, "--seconds", 3) as bots:
        read_until(bots, "are playing")
        server.process.kill()
        result = read_failure(bots)
    assert result["drops_by_reason"] == {"timed_out": 2}
    assert result["input_ms"]["p50"] > 1500  # the outage covers the 3 s hold


def test_a_restarted_server_fails_the_run_and_shows_in_the_latency(tmp_path):
    scene = write_scene(tmp_path, CALM_SCENE)
    with serving(scene) as first, start_bots(first.address) as bots:
        read_until(bots, "are playing")
        first.process.kill()
        first.process.wait()
        with serving(scene, listen=first.address):
            read_until(bots, "rejoined")
            bots.terminate()
            result = read_failure(bots)
    assert (result["reconnections"], result["dropped"]) == (1, 0)
    assert result["input_ms"]["p95"] > 7000  # the connection times out after 8 s


@pytest.mark.parametrize("command, log_text", [
    (["--seconds", 600], "are playing"),
    (["capacity", "--step", 1, "--count", 50, "--seconds", 0.5, "--require", "joined>0"], "passed"),
])
def test_an_interrupted_run_fails(command, log_text):
    with start_server() as server, start_bots(*command, server.address) as bots:
        read_until(bots, log_text)
        bots.terminate()
        assert "was stopped" in read_failure(bots)["verdict"]


def test_a_capacity_search_that_loses_its_server_fails():
    flags = "--step", 1, "--count", 50, "--seconds", 0.5, "--require", "joined>0", "--join-timeout", 2
    with start_server() as server, start_bots("capacity", server.address, *flags) as bots:
        read_until(bots, "passed")
        server.process.kill()
        assert "lost the server" in read_failure(bots)["verdict"]


@pytest.mark.sanitize
def test_merging_adds_every_report_and_keeps_failures(tmp_path):
    with start_server() as server:
        flags = "tidewire-bots", server.address, "--behaviour", "idle", "--seconds", 0.1, "--json"
        passed = run(*flags, "--count", 2).stdout
        failed = run(*flags, "--count", 3, "--require", "joined>=50", status=1).stdout

    def merge(text, status):
        (tmp_path / "log").write_text(text, encoding="utf-8")
        return run("tidewire-bots", "merge", tmp_path / "log", "--json", status=status)

    assert report(merge("\ufeff" + passed + "\0" + json.dumps(json.loads(passed), indent=2), 0).stdout)["bots"] == 4
    merged = merge(failed + passed, 1).stdout
    assert report(merged)["bots"] == 5 and "failed" in report(merged)["verdict"]
    merge(merged, 1)
    assert "truncated" in merge(failed[:200] + "\n" + passed, 2).stderr


@pytest.mark.parametrize("program, arguments", [
    ("tidewire-bots", ["merge", "/dev/null", "--html"]),
    ("tidewire", ["play", "--offscreen", "--seconds", 1, "--screenshot"]),
])
def test_a_report_or_screenshot_never_replaces_a_file_of_another_type(tmp_path, program, arguments):
    scene = write_scene(tmp_path, "bodies: []")
    assert str(scene) in run(program, *arguments, scene, status=2).stderr
    assert scene.read_text() == "bodies: []"
