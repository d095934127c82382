"""--record and replay."""

import ctypes
import os
import resource
import signal
import struct

import pytest

from server_fixture import CALM_SCENE, start_bots, start_server, wait_until
from programs import read_trace, report, run, write_scene

HEADER_SIZE, BLOCK_HEADER_SIZE = 16, 32
CRATES = {"water": {"sea": {"height": 1}}, "gauges": [[0, 0]],
          "bodies": [{"position": [8, 2, 0], "grid": {"count": [3, 3], "pitch": 2}}]}


def record(directory, scene=CRATES, ticks=100, name="match.twr", **options):
    path = directory / name
    completed = run("tidewire-server", "simulate", write_scene(directory, scene), "--ticks", ticks, "--record", path,
                    "--json", **options)
    return path, completed


def replay(path, *flags, **options):
    return run("tidewire-server", "replay", path, "--json", *flags, **options)


def read_blocks(path):
    data, at = path.read_bytes(), HEADER_SIZE
    while at < len(data):
        end = at + BLOCK_HEADER_SIZE + struct.unpack_from("<I", data, at + 4)[0]
        yield data[at:end]
        at = end


def decompress(block):
    zstd, contents = ctypes.CDLL("libzstd.so.1"), ctypes.create_string_buffer(1 << 20)
    size = zstd.ZSTD_decompress(contents, ctypes.c_size_t(len(contents)), block[BLOCK_HEADER_SIZE:],
                                ctypes.c_size_t(len(block) - BLOCK_HEADER_SIZE))
    assert size >= 0
    return contents[:size]


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_served_game_replays_to_the_same_trace_and_holds_no_secret(tmp_path):
    path, key = tmp_path / "match.twr", tmp_path / "key"
    with start_server("--record", path, "--trace", tmp_path / "live", "--trace-every", 7, "--key-file", key,
                      scene=CRATES) as server:
        with start_bots(server.address, 3, "--behaviour", "swim", "--key-file", key):
            server.wait_for_players(3)
            for change in (["weather", "height=2"], ["scene", "polo"]):
                server.admin(*change)
                ticks = server.metric("tidewire_ticks_total")
                wait_until(lambda: server.metric("tidewire_ticks_total") > ticks + 70)
            live = server.stop()
    again = report(replay(path, "--trace", tmp_path / "again", "--trace-every", 7, "--threads", 1,
                          "--simd", "baseline").stdout)
    assert again["matches"] and not again["cut_short"]
    assert all(again[name] == live[name] for name in ("ticks", "bodies", "hash", "points"))
    assert read_trace(tmp_path / "again") == read_trace(tmp_path / "live")
    contents, text = b"".join(map(decompress, read_blocks(path))), key.read_bytes().strip()
    assert b"game: polo" in contents and b"127.0.0.1" not in contents
    assert text not in contents and bytes.fromhex(text.decode()) not in contents


def test_a_recording_needs_neither_its_scene_nor_its_meshes(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    path, completed = record(tmp_path, {"bodies": [{"mesh": "a.obj"}]})
    (tmp_path / "a.obj").unlink()
    (tmp_path / "scene.yaml").unlink()
    assert report(replay(path).stdout)["hash"] == report(completed.stdout)["hash"]


def test_replay_names_the_first_tick_that_differs(tmp_path):
    paths = [record(tmp_path, {**CRATES, "splashes": [{"time": 77 / 60, "depth": depth}]}, name=f"{depth}.twr")[0]
             for depth in (0.1, 0.2)]
    spliced = tmp_path / "spliced.twr"  # one's scene, and the other's hashes
    first, second = (list(read_blocks(path)) for path in paths)
    spliced.write_bytes(paths[0].read_bytes()[:HEADER_SIZE] + first[0] + b"".join(second[1:]))
    completed = replay(spliced, status=1)
    assert "tick 77 is the first that differs" in completed.stderr
    assert report(completed.stdout)["ticks"] == 77 and not report(completed.stdout)["matches"]


def test_a_killed_server_loses_under_a_second(tmp_path):
    path = tmp_path / "match.twr"
    with start_server("--record", path, scene=CRATES) as server:
        wait_until(lambda: server.metric("tidewire_ticks_total") > 80)
        seen = server.metric("tidewire_ticks_total")
        server.process.send_signal(signal.SIGKILL)
        server.process.wait()
    again = report(replay(path).stdout)
    assert again["matches"] and again["cut_short"] and again["ticks"] > seen - 60


def test_a_full_disk_ends_the_recording_and_not_the_game(tmp_path):
    path, limit = tmp_path / "match.twr", 4000
    with start_server("--record", path, scene=CRATES,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))) as server:
        server.wait_for_log("recording has stopped")
        stopped = server.metric("tidewire_ticks_total")
        wait_until(lambda: server.metric("tidewire_ticks_total") > stopped + 30)
        server.process.terminate()
        assert server.process.wait(60) == 1
    again = report(replay(path).stdout)
    assert path.stat().st_size == limit and again["matches"] and again["cut_short"] and again["ticks"] >= 30
    assert "No space left" in record(tmp_path, name="/dev/full", status=1)[1].stderr


def test_a_stalled_disk_stalls_no_tick_and_the_recording_still_replays(tmp_path):
    pipe, path = tmp_path / "pipe", tmp_path / "match.twr"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    many = {"bodies": [{"fixed": True, "ghost": True, "position": [0, 5, 0], "grid": {"count": [200, 200]}}],
            "water": {"ripples": False}}
    with open(reader, "rb") as disk, start_server("--record", pipe, scene=many) as server:
        server.wait_for_log("the disk is too slow")
        server.process.terminate()
        os.set_blocking(reader, True)
        path.write_bytes(disk.read())
        live = report(server.process.communicate(timeout=60)[0])
    assert report(replay(path).stdout)["hash"] == live["hash"]


def test_nothing_is_overwritten(tmp_path):
    path, _ = record(tmp_path)
    before = path.read_bytes()
    assert "already exists" in record(tmp_path, status=2)[1].stderr
    run("tidewire-server", "--listen", "127.0.0.1:0", "--seconds", 1, "--record", path, status=2)
    replay(path, "--trace", path, status=2)
    assert path.read_bytes() == before
    scene, new = write_scene(tmp_path, CALM_SCENE), tmp_path / "new.twr"
    run("tidewire-server", "simulate", scene, "--ticks", 1, "--record", new, "--trace", new, status=2)
    record(tmp_path, name="new.twr")  # the failed start left the name free

    (tmp_path / "directory").mkdir()
    for _ in range(2):
        record(tmp_path, name="directory")
    assert len(list((tmp_path / "directory").glob("*.twr"))) == 2


@pytest.mark.parametrize("at, value, cause", [
    (0, 0, "is not a Tidewire recording"),
    (8, 99, "from a later release"),
    (14, 1, "tidewire watch still plays it"),
    (HEADER_SIZE + 9, 1, "is damaged at byte 16"),
    (-BLOCK_HEADER_SIZE - 30, None, "is damaged at byte"),
])
def test_a_bad_file_is_refused_with_the_cause(tmp_path, at, value, cause):
    path, _ = record(tmp_path)
    data = bytearray(path.read_bytes())
    data[at] = data[at] ^ 255 if value is None else value
    path.write_bytes(data)
    assert cause in replay(path, status=2).stderr


def test_watch_shows_the_recorded_water_on_the_gpu_and_the_recorded_bodies(tmp_path):
    scene = {**CRATES, "gauges": [[0, 0], [6, 1]], "splashes": [{"time": 0.2, "position": [1, 1]}]}
    path, _ = record(tmp_path, scene, ticks=90)
    replay(path, "--trace", tmp_path / "server", "--trace-every", 15)
    run("tidewire", "watch", path, "--offscreen", "--size", "64x36", "--quality", "low", "--fps", 2, "--seconds", 2,
        "--trace", tmp_path / "viewer", "--trace-every", 15)
    served, shown = read_trace(tmp_path / "server"), read_trace(tmp_path / "viewer")
    assert [line["tick"] for line in shown] == [line["tick"] for line in served]
    for local, remote in zip(shown, served):
        assert local["gauges"] == pytest.approx(remote["gauges"], abs=1e-3)
        assert len(local["bodies"]) == len(remote["bodies"])
        for body, expected in zip(local["bodies"], remote["bodies"]):
            assert body["position"] == pytest.approx(expected["position"], abs=1e-3)
