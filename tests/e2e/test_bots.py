"""tidewire-bots as an operator uses it."""

import json
import math
import os
import pty
import re
import resource
import select
import signal
import time
from html.parser import HTMLParser

import pytest
import yaml

from server_fixture import start_process, start_server, wait_until
from programs import SOURCE, read_trace, report, run
from relay import loopback_socket

MEASURES = ["join_ms", "round_trip_ms", "input_ms", "snapshot_age_ms", "snapshots_per_second", "down_kbit", "up_kbit",
            "tick_ms"]
WAVES = {"water": {"waves": [{"length": 30, "amplitude": 0.3}]},
         "bodies": [{"position": [0, 0, 12], "grid": {"count": [3, 3], "pitch": 4}}]}


@pytest.fixture(scope="module")
def server():
    with start_server(scene=WAVES) as shared:
        yield shared


def run_load(address, *flags, status=0):
    return report(run("tidewire-bots", address, "--json", *flags, status=status).stdout)


def stop_bots(process, status=0):
    process.terminate()
    stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == status, stderr
    return report(stdout)


class HtmlReport(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_mixed_load_is_measured_and_witnessed(server, tmp_path):
    result = run_load(server.address, "--count", 8, "--mix", "swim=4,idle=1,play=1,splash=2", "--witnesses", 2,
                      "--seconds", 4, "--ramp-up", 0.5, "--ramp-down", 0.5, "--html", tmp_path / "page.html",
                      "--trace", tmp_path / "trace")
    assert (result["bots"], result["joined"], result["dropped"], result["passed"]) == (8, 8, 0, True)
    for name in MEASURES:
        assert 0 <= result[name]["p50"] <= result[name]["p95"] <= result[name]["p99"] <= result[name]["max"] > 0, name
    assert result["witness_checks"] > 0
    assert read_trace(tmp_path / "trace")

    page = HtmlReport(tmp_path / "page.html")
    assert "8 joined and none dropped out" in page.text
    assert sum(tag == "svg" for tag, _ in page.tags) == 11
    assert not any(tag in ("script", "link", "img") or {"src", "href"} & set(attrs) for tag, attrs in page.tags)
    assert not any("nan" in attributes.get("d", "") for _, attributes in page.tags)


@pytest.mark.threads
def test_a_server_that_sends_from_two_threads_loses_nothing():
    with start_server("--threads", 2) as busy:
        result = run_load(busy.address, "--count", 64, "--behaviour", "swim", "--witnesses", 0, "--seconds", 1)
        busy.stop()
    assert result["joined"] == 64 and result["datagrams_lost"] <= 16  # one batch may be on its way


def test_the_measures_match_a_link_of_known_delay(server):
    before = server.metric("tidewire_sent_bytes_total")
    result = run_load(server.address, "--behaviour", "swim", "--delay", 100, "--loss", 10, "--seconds", 4)
    assert result["round_trip_ms"]["p1"] >= 198 and result["input_ms"]["p1"] >= 198
    assert result["snapshot_age_ms"]["p1"] >= 99 and result["join_ms"]["max"] >= 600
    assert 0 < result["datagrams_lost"] < 0.3 * result["datagrams"]
    time.sleep(0.1)
    assert 0 < result["down_kbit"]["mean"] * 125 * 3 < server.metric("tidewire_sent_bytes_total") - before


def test_the_time_spent_loading_is_not_counted_as_latency_of_inputs(server):
    result = run_load(server.address, "--count", 8, "--behaviour", "idle", "--stay", 0.1, "--seconds", 1.5)
    buckets = result["detail"]["histograms"]["input_ms"]["buckets"]
    sent = 30 * 0.15 * result["joins"]  # at most, while playing
    assert 0 < sum(count for _, count in buckets) < 1.5 * sent


def test_idle_bots_do_not_move_and_swimmers_gather(tmp_path):
    trace = tmp_path / "trace"
    with start_server("--trace", trace, "--trace-every", 30, scene={"spawn_radius": 2}) as server:
        with start_process("tidewire-bots", server.address, "--count", 4, "--mix", "idle=1,swim=1",
                           "--gather", "30,0,2", "--json") as bots:
            server.wait_for_players(4)
            start = server.metric("tidewire_ticks_total")
            wait_until(lambda: server.metric("tidewire_ticks_total") > start + 360)
            stop_bots(bots)
        server.stop()
    full = [line for line in read_trace(trace) if len(line["bodies"]) == 4]
    east = sorted(b["position"][0] - a["position"][0] for a, b in zip(full[0]["bodies"], full[-1]["bodies"]))
    assert abs(east[0]) < 1 and abs(east[1]) < 1 and east[2] > 2


def test_bots_that_cannot_join_are_counted_by_reason():
    with start_server("--max-players", 3) as small:
        process = run("tidewire-bots", small.address, "--count", 5, "--behaviour", "idle", "--seconds", 0.1, "--json",
                      status=1)
    result = report(process.stdout)
    assert (result["joined"], result["refusals_by_reason"]) == (3, {"full": 2})
    assert "the server is full (3 of 3 players)" in process.stderr
    with loopback_socket() as silent:
        result = run_load("127.0.0.1:%d" % silent.getsockname()[1], "--join-timeout", 0.3, status=1)
    assert result["refusals_by_reason"] == {"no_answer": 1}


def test_a_run_that_is_stopped_before_all_have_joined_does_not_pass():
    with loopback_socket() as silent:
        silent.settimeout(60)
        address = "127.0.0.1:%d" % silent.getsockname()[1]
        with start_process("tidewire-bots", address, "--join-timeout", 100, "--json") as bots:
            silent.recv(2048)
            assert "only 0 of 1 had joined" in stop_bots(bots, status=1)["verdict"]


def test_a_zero_refines_the_bad_link_wherever_it_is_given(server):
    result = run_load(server.address, "--count", 8, "--behaviour", "idle", "--loss", 0, "--jitter", 0, "--bad-link",
                      "--seconds", 1.2)
    assert result["datagrams_lost"] == 0 and result["join_ms"]["p1"] >= 300


def test_a_key_from_a_pipe_serves_every_bot_and_no_output_replaces_a_key(tmp_path):
    key = tmp_path / "key"
    with start_server("--key-file", key) as keyed:
        secret = key.read_text()
        run("tidewire-bots", keyed.address, "--count", 3, "--seconds", 0.1, "--key-file", "/dev/stdin", input=secret)
        for flag in "--html", "--trace":
            run("tidewire-bots", keyed.address, "--seconds", 0.1, "--key-file", key, flag, key, status=2)
    assert key.read_text() == secret


def test_a_threshold_sets_the_exit_status(server):
    flags = server.address, "--behaviour", "idle", "--seconds", 0.1, "--require"
    assert run_load(*flags, "joined>=1, join_ms.max < 1e6", "--require", "dropped=0")["passed"]
    result = run_load(*flags, "joined>0,join_ms.p50<0.001", status=1)
    assert [one["held"] for one in result["thresholds"]] == [True, False]
    assert "join_ms.p50<0.001" in result["verdict"]
    for unmeasured in "witness_water_mm<1", "witness_mismatches=0":
        assert not run_load(*flags, unmeasured, "--witnesses", 0, status=1)["passed"]
    witnessed = run_load(server.address, "--behaviour", "idle", "--seconds", 2, "--require", "witness_mismatches=0")
    assert witnessed["witness_checks"] > 0


@pytest.mark.parametrize("flags, cause", [
    (["--require", "tick_ms<16"], "needs one of"),
    (["--require", "tick.p99<16"], 'no figure "tick.p99"'),
    (["--require", "tick_ms.p99"], "in quotes"),
    (["--require", "tick_ms.p99<16,7"], "in quotes"),
    (["--mix", "swim"], "shares"),
    (["--mix", "fly=1"], "idle"),
    (["--mix", "swim=1,swim=0"], "twice"),
    (["--mix", "swim=1", "--behaviour", "idle"], "not both"),
    (["--gather", "20"], "centre"),
    (["--html", "/missing/page.html"], "/missing/page.html"),
    (["--key-file", "/missing/key"], "/missing/key"),
])
def test_a_bad_flag_is_reported_before_any_bot_joins(server, flags, cause):
    assert cause in run("tidewire-bots", server.address, "--seconds", 0.1, *flags, status=2).stderr


@pytest.mark.sanitize
def test_reports_merge_by_their_samples(server, tmp_path):
    flags = "tidewire-bots", server.address, "--behaviour", "idle", "--seconds", 2.5, "--json"
    with start_process(*flags, "--count", 3) as near, start_process(*flags, "--count", 1, "--delay", 400) as far:
        outputs = [process.communicate(timeout=60)[0] for process in (near, far)]
    first, second = map(report, outputs)
    (tmp_path / "log").write_text("a pod's log line\r\n" + outputs[0] + '{"event": "late"}\r\n')
    merged = report(run("tidewire-bots", "merge", tmp_path / "log", "/dev/stdin", "--html", tmp_path / "page.html",
                        "--json", input=json.dumps(second, indent=2)).stdout)
    assert (merged["bots"], merged["joined"]) == (4, 4)
    assert merged["join_ms"]["max"] == max(first["join_ms"]["max"], second["join_ms"]["max"])
    assert math.isclose(merged["join_ms"]["mean"], (3 * first["join_ms"]["mean"] + second["join_ms"]["mean"]) / 4,
                        abs_tol=0.02)
    assert merged["join_ms"]["p50"] <= 1.02 * first["join_ms"]["max"]
    assert "4 joined" in HtmlReport(tmp_path / "page.html").text

    assert "not a report" in run("tidewire-bots", "merge", tmp_path / "page.html", status=2).stderr
    run("tidewire-bots", "merge", tmp_path / "log", "--html", tmp_path / "log", status=2)
    assert outputs[0].strip() in (tmp_path / "log").read_text()


@pytest.mark.parametrize("max_players, threshold, limit", [(7, "joined>0", "full"), (64, "joined<=7", "joined<=7")])
def test_the_search_finds_a_known_capacity(max_players, threshold, limit):
    flags = "--step", 5, "--count", 20, "--seconds", 0.2, "--require", threshold, "--json"
    with (start_server("--max-players", max_players) as host,
          start_process("tidewire-bots", "capacity", host.address, *flags) as bots):
        result = report(bots.communicate(timeout=120)[0])
    if result["limited_by"] == "bots":
        pytest.skip("this machine is too busy for the bots to keep up, as they say")
    assert (result["capacity"], result["limited_by"], bots.returncode) == (5, limit, 0)


def test_a_stalled_server_shows_in_the_latency_of_inputs_that_were_due():
    with (start_server() as server,
          start_process("tidewire-bots", server.address, "--behaviour", "swim", "--json") as bots):
        assert "playing" in bots.stderr.readline()
        time.sleep(0.5)
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        server.process.send_signal(signal.SIGCONT)
        sent = server.metric("tidewire_snapshots_total")
        wait_until(lambda: server.metric("tidewire_snapshots_total") > sent + 20)
        result = stop_bots(bots)
    assert result["input_ms"]["p95"] > 1000 and result["snapshot_age_ms"]["max"] > 1000


def test_bots_that_cannot_keep_up_say_so(server):
    with start_process("tidewire-bots", server.address, "--count", 4, "--behaviour", "swim", "--json") as bots:
        assert "playing" in bots.stderr.readline()
        for _ in range(8):
            bots.send_signal(signal.SIGSTOP)
            time.sleep(0.15)
            bots.send_signal(signal.SIGCONT)
            time.sleep(0.05)
        result = stop_bots(bots)
    assert not result["bots_kept_up"] and "nothing against the server" in result["verdict"]


def test_it_raises_its_file_limit_or_says_how(server):
    def limit(soft, hard):
        return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))

    flags = "tidewire-bots", server.address, "--count", 40, "--behaviour", "idle", "--seconds", 0.1, "--json"
    assert report(run(*flags, preexec_fn=limit(20, 1000)).stdout)["joined"] == 40
    assert "ulimit -Hn 72" in run(*flags, preexec_fn=limit(20, 20), status=2).stderr


def test_a_terminal_gets_a_live_status_line(server):
    controller, terminal = pty.openpty()
    output = b""
    with start_process("tidewire-bots", server.address, "--count", 2, "--behaviour", "idle", "--json",
                       stderr=terminal) as bots:
        while not re.search(rb"\r\x1b\[K\d+ s  2/2 in  0 failed  p99: tick", output):
            assert select.select([controller], [], [], 60)[0]
            output += os.read(controller, 4096)
        stop_bots(bots)
    os.close(controller)
    os.close(terminal)


def test_the_kubernetes_jobs_command_runs(tmp_path):
    job = yaml.safe_load((SOURCE / "server" / "deploy" / "kubernetes" / "load-test.yaml").read_text())
    container, = job["spec"]["template"]["spec"]["containers"]
    arguments = [argument.replace("$(INDEX)", "3") for argument in container["args"]]
    for flag, smaller in ("--count", 3), ("--ramp-up", 0.1), ("--seconds", 0.1):
        arguments[arguments.index(flag) + 1] = smaller
    with start_server("--key-file", tmp_path / "key") as keyed:
        values = {"TIDEWIRE_ADDRESS": keyed.address, "TIDEWIRE_KEY_FILE": str(tmp_path / "key"), "INDEX": "3"}
        variables = {one["name"]: values[one["name"]] for one in container["env"]}
        process = run(*container["command"], *arguments, env=variables)
    assert report(process.stdout)["joined"] == 3
