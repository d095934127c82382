"""Output files and standard streams that are in use, closed, blocked or full."""

import os
import re
import resource

import pytest

from server_fixture import full_pipe, join_once, start_process, start_server, wait_until
from programs import read_trace, report, run, serving, write_scene


def test_a_trace_replaces_only_another_trace(tmp_path):
    mesh, key, recording, saved_report = (tmp_path / name for name in ("m.obj", "key", "match.twr", "report.json"))
    mesh.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n")
    key.write_text("0123456789abcdef" * 4)
    simulate = "tidewire-server", "simulate", write_scene(tmp_path, "bodies: [{mesh: m.obj}]"), "--ticks"
    saved_report.write_text(run(*simulate, 1, "--record", recording, "--json").stdout)
    (tmp_path / "link").symlink_to(key)
    for path in mesh, key, recording, saved_report, tmp_path / "link":
        contents = path.read_bytes()
        assert "not a trace" in run(*simulate, 1, "--trace", path, "--record", tmp_path / "new.twr", status=2).stderr
        assert path.read_bytes() == contents and not (tmp_path / "new.twr").exists()
    (tmp_path / "trace").touch()
    for tick_count in 3, 1:
        run(*simulate, tick_count, "--trace", tmp_path / "trace")
        assert len(read_trace(tmp_path / "trace")) == tick_count + 1


@pytest.mark.parametrize("descriptors", [(2,), (0, 2), (1,), (0, 1, 2)])
def test_a_closed_standard_stream_corrupts_no_output_file(tmp_path, descriptors):
    def close_descriptors():
        for descriptor in descriptors:
            os.close(descriptor)

    recording, server_trace, client_trace = (tmp_path / name for name in ("match.twr", "server", "client"))
    run("tidewire-server", "floats", "--listen", "127.0.0.1:0", "--seconds", 0.1, "--record", recording, "--trace",
        server_trace, preexec_fn=close_descriptors)
    assert report(run("tidewire-server", "replay", recording, "--json").stdout)["matches"]
    with start_server() as server:
        run("tidewire-bots", server.address, "--seconds", 0.3, "--trace", client_trace, preexec_fn=close_descriptors)
    assert all("tick" in line for line in read_trace(server_trace) + read_trace(client_trace))


def test_a_full_non_blocking_pipe_loses_no_log_line():
    reader, writer = full_pipe()
    os.set_blocking(writer, False)
    with serving("floats", stderr=writer) as server, open(reader) as log:
        os.close(writer)
        for _ in range(3):
            join_once(server.address)
        os.read(reader, 4096)
        server.process.terminate()
        assert re.findall(r"joined: player=(\d+)", log.read()) == ["0", "1", "2"]


def test_sigterm_stops_a_server_whose_outputs_are_all_blocked(tmp_path):
    reader, writer = full_pipe()
    recording = tmp_path / "match.twr"
    flags = "--listen", "127.0.0.1:0", "--seconds", 100, "--record", recording, "--trace", "/dev/stdout"
    with start_process("tidewire-server", "floats", *flags, stdout=writer, stderr=writer) as server:
        wait_until(recording.exists)
        server.terminate()
        assert server.wait(30) == 1
    assert not report(run("tidewire-server", "replay", recording, "--json").stdout)["cut_short"]
    os.close(reader)
    os.close(writer)


def test_sigterm_stops_a_server_that_waits_for_the_reader_of_its_trace(tmp_path):
    os.mkfifo(tmp_path / "trace")
    flags = "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--trace", tmp_path / "trace"
    with start_process("tidewire-server", "floats", *flags) as server:
        assert "metrics" in server.stderr.readline()
        server.terminate()
        assert server.wait(30) == 2


def test_status_and_metrics_show_a_failed_recording_and_trace(tmp_path):
    metrics = "tidewire_recording", "tidewire_recording_failed", "tidewire_trace_failed"
    for path, state, expected in [(None, "off", [0, 0, 0]), (tmp_path / "match.twr", "on", [1, 0, 0]),
                                  ("/dev/full", "failed", [0, 1, 1])]:
        trace = tmp_path / "trace" if state == "on" else path
        with start_server(*(["--record", path, "--trace", trace] if path else [])) as server:
            wait_until(lambda: [server.metric(name) for name in metrics] == expected)
            status = server.admin("status")
            assert (status["recording"], status["trace"]) == (state, state)


@pytest.mark.parametrize("flag", [None, "--admin-socket", "--trace", "--record"])
def test_a_thread_that_cannot_start_is_a_run_time_failure(tmp_path, flag):
    def prevent_threads():  # a new thread's stack has the size of RLIMIT_STACK
        resource.setrlimit(resource.RLIMIT_STACK, (4 << 30, resource.getrlimit(resource.RLIMIT_STACK)[1]))
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    assert "cannot start" in run("tidewire-server", "floats", "--listen", "127.0.0.1:0", "--seconds", 0.05,
                                 *([flag, "output"] if flag else []), cwd=tmp_path, preexec_fn=prevent_threads,
                                 status=1).stderr
