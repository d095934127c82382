"""The viewer end to end: offscreen, and in a window under Xvfb with real keys and a real mouse."""

import contextlib
import json
import math
import os
import resource
import subprocess
from pathlib import Path

import pytest

from desktop import open_desktop
from server_fixture import CALM_SCENE, join_once, start_bots, start_process, start_server, wait_until
from programs import read_trace, report, run, write_scene

SMALL = ["--size", "160x90", "--json", "--mute"]
OFFSCREEN = ["--offscreen", "--fps", 5, *SMALL]
ON_LLVMPIPE = {**os.environ, "LIBGL_ALWAYS_SOFTWARE": "1",
               "__EGL_VENDOR_LIBRARY_FILENAMES": "/usr/share/glvnd/egl_vendor.d/50_mesa.json"}


def get_child_pids(process):
    return [int(pid) for path in Path(f"/proc/{process.pid}/task").glob("*/children")
            for pid in path.read_text().split()]


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[0] != "Z"
    return False


def read_png_size(path):
    header = path.read_bytes()
    assert header.startswith(b"\x89PNG")
    return int.from_bytes(header[16:20], "big"), int.from_bytes(header[20:24], "big")


def test_play_with_no_display_says_so_and_draws_off_screen(tmp_path):
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    env["TIDEWIRE_TRACE"] = str(tmp_path / "trace")  # which its children must not inherit
    process = run("tidewire", "play", write_scene(tmp_path, CALM_SCENE), "--bots", 1, "--seconds", 1,
                  "--fps", 4, "--screenshot",
                  tmp_path / "last.png", "--debug", "graphs", *SMALL, env=env)
    result = report(process.stdout)
    assert "no display" in process.stderr
    assert 1 <= result["frames"] <= 7 and result["gl_errors"] == 0
    assert read_png_size(tmp_path / "last.png") == (160, 90)
    ticks = [json.loads(line)["tick"] for line in (tmp_path / "trace").read_text().splitlines()]
    assert ticks[0] > 0 and ticks == list(range(ticks[0], ticks[-1] + 1))


def test_the_server_and_bots_end_when_the_viewer_is_killed(tmp_path):
    with start_process("tidewire", "play", write_scene(tmp_path, CALM_SCENE), "--bots", 1,
                       "--listen", "127.0.0.1:0", "--key-file",
                       tmp_path / "key", "--seconds", 100, *OFFSCREEN) as viewer:
        address = viewer.stdout.readline().split()[-1]
        next(line for line in viewer.stderr if "joined: player=1" in line)
        assert "key_needed" in join_once(address, status=1)
        join_once(run("tidewire-server", "invite", address, "--key-file", tmp_path / "key").stdout.strip())
        children = get_child_pids(viewer)
        assert len(children) == 2
        viewer.kill()
        wait_until(lambda: not any(map(is_running, children)))
        assert "tidewire://" not in viewer.stdout.read() + viewer.stderr.read()


def test_invalid_arguments_exit_with_2_and_name_their_cause(tmp_path):
    bad = write_scene(tmp_path, "bodies:\n  - {densty: 1}")
    for arguments, cause in [(["play", bad], "scene.yaml:2:6"), (["play", "--size", "640"], "WIDTHxHEIGHT"),
                             (["play", "--screenshot", "/no/such/directory/a.png"], "No such file"),
                             (["play", bad, "--screenshot", bad], "would destroy"), (["join"], "too few"),
                             (["play", "--screenshot", tmp_path], "Is a directory"),
                             (["play", "--record", tmp_path / "a", "--screenshot", tmp_path / "a"], "would destroy"),
                             (["play", "--record", tmp_path / "b", "--trace", tmp_path / "b"], "would destroy"),
                             (["play", "--trace", tmp_path / "c", "--screenshot", tmp_path / "c"], "would destroy"),
                             (["play", "--camera", "1,2,3"], "X,Y,Z"), (["watch", bad], "not a")]:
        assert cause in run("tidewire", *OFFSCREEN, *arguments, status=2).stderr


@pytest.mark.parametrize("walls", [
    {"water": {"basin": {"size": [4, 4], "depth": 3}}},
    {"bodies": [{"size": size, "position": position, "fixed": True} for size, position in
                [([1, 20, 6], [2.5, 0, 0]), ([1, 20, 6], [-2.5, 0, 0]),
                 ([6, 20, 1], [0, 0, 2.5]), ([6, 20, 1], [0, 0, -2.5])]]}])
def test_the_orbiting_camera_stays_out_of_walls(tmp_path, walls):
    scene = write_scene(tmp_path, {"spawn_radius": 0.1, **walls})
    x, y, z, _, _ = report(run("tidewire", "play", scene, "--bots", 0, "--seconds", 0.2, *OFFSCREEN).stdout)["camera"]
    assert 1 < math.hypot(x, z) and (max(abs(x), abs(z)) < 2 or ("water" in walls and y > 1))


def test_a_refused_viewer_reports_the_reason(tmp_path):
    with start_server("--key-file", tmp_path / "key") as server:
        process = run("tidewire", "join", server.address, "--seconds", 1, *OFFSCREEN, status=1)
    assert "needs a key" in process.stderr and report(process.stdout)["frames"] == 0


def test_an_old_opengl_is_named():
    env = {**ON_LLVMPIPE, "MESA_GL_VERSION_OVERRIDE": "3.3"}
    assert "needs OpenGL 4.3, and found 3.3" in run("tidewire", "play", *OFFSCREEN, env=env, status=1).stderr


def test_a_picture_too_large_for_the_memory_is_refused():
    process = run("tidewire", *OFFSCREEN, "--size", "9000x9000", "--seconds", 0.1, status=1,
                  env={**ON_LLVMPIPE, "LP_NUM_THREADS": "0", "MALLOC_ARENA_MAX": "1"},
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)))
    assert "cannot allocate render targets of 9000x9000" in process.stderr


def test_32_bots_and_a_viewer_at_2_frames_a_second_play_for_30_seconds():
    with start_server(scene=run("tidewire-server", "scenes", "sea").stdout) as server:
        with start_process("tidewire-bots", server.address, "--count", 32, "--seconds", 200, "--json") as players:
            server.wait_for_players(32)
            viewer_report = report(run("tidewire", "join", server.address, "--seconds", 30,
                                       *OFFSCREEN, "--fps", 2).stdout)
            players.terminate()
            bots_report = report(players.communicate(timeout=60)[0])
        assert " lost: " not in server.log.read_text()
    assert (bots_report["joined"], bots_report["dropped"]) == (32, 0)
    assert viewer_report["frames"] > 5 and viewer_report["reconnections"] == 0 and viewer_report["gl_errors"] == 0


@pytest.fixture
def desktop():
    with open_desktop() as opened:
        yield opened


class TracedPlayer:
    """The only player, read from the server's trace."""

    def __init__(self, trace):
        self.trace = trace

    def get_position(self, lines_ago=0):
        x, _, z = json.loads(self.trace.read_text().split("\n")[-2 - lines_ago])["bodies"][-1]["position"]
        return x, z

    def wait_until_still(self):
        wait_until(lambda: math.dist(self.get_position(), self.get_position(3)) < 0.02)

    def measure_heading(self, desktop, key):
        """In degrees, from +x towards +z."""
        self.wait_until_still()
        start = self.get_position()
        desktop.run_xdotool("keydown", key)
        wait_until(lambda: math.dist(start, self.get_position()) > 1.5)
        desktop.run_xdotool("keyup", key)
        end = self.get_position()
        return math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))


def get_angle_difference(start, end):
    return (end - start + 180) % 360 - 180


def wait_until_playing(viewer):
    next(line for line in viewer.stderr if "playing" in line)


def test_real_keys_and_mouse_move_the_player_on_the_server(desktop, tmp_path):
    player = TracedPlayer(tmp_path / "trace")
    with start_server("--trace", player.trace, "--trace-every", 6, scene={"water": {"ripples": False}}) as server, \
            desktop.start_viewer("join", server.address, "--seconds", 200, cwd=tmp_path) as viewer:
        wait_until_playing(viewer)
        wait_until(lambda: player.trace.read_text().count('"id"') > 5)
        forward = player.measure_heading(desktop, "w")
        assert get_angle_difference(forward, player.measure_heading(desktop, "d")) == pytest.approx(90, abs=15)

        # On a French keyboard the same key is labelled Z. 25 is its code.
        subprocess.run(["setxkbmap", "fr"], env=desktop.env, check=True)
        desktop.run_xdotool("mousemove_relative", 1, 0, "sleep", 0.3, "mousemove_relative", "--", -400, 0)
        assert get_angle_difference(forward, player.measure_heading(desktop, 25)) == pytest.approx(-57, abs=15)

        # The key is never released, but the window loses the focus.
        start = player.get_position()
        desktop.run_xdotool("keydown", 25)
        wait_until(lambda: math.dist(start, player.get_position()) > 1)
        assert not desktop.is_pointer_free()
        desktop.remove_focus()
        player.wait_until_still()
        wait_until(desktop.is_pointer_free)
        viewer.terminate()
        assert report(viewer.communicate(timeout=60)[0])["gl_errors"] == 0


def test_the_start_menu_joins_by_invite_and_the_window_resizes(desktop, tmp_path):
    with start_server("--key-file", tmp_path / "key") as server, \
            start_bots(server.address, 1, "--key-file", tmp_path / "key"), \
            desktop.start_viewer(cwd=tmp_path) as viewer:
        invite = run("tidewire-server", "invite", server.address, "--key-file", tmp_path / "key").stdout.strip()
        desktop.run_xdotool("type", invite + " ?")
        desktop.run_xdotool("key", "Return", "BackSpace")  # it is rejected, and the field keeps the focus
        desktop.run_xdotool("key", "Down", "Z", "o", "x", "BackSpace", "e", "Return", "Return")
        wait_until_playing(viewer)
        assert "Zoe" in [player["name"] for player in server.admin("players")["players"]]

        desktop.run_xdotool("windowsize", "--sync", desktop.window, 400, 300, "key", "F1", "F2", "v", "F12")
        next(line for line in viewer.stderr if "screenshot" in line)
        assert [read_png_size(path) for path in tmp_path.glob("tidewire-*.png")] == [(400, 300)]

        # Being kicked returns to the menu, whose first item starts a local game.
        server.admin("kick", "Zoe", "for testing")
        next(line for line in viewer.stderr if "for testing" in line)
        desktop.run_xdotool("key", "Return")
        wait_until_playing(viewer)
        desktop.run_xdotool("key", "Escape", "Up", "Return")
        assert viewer.wait(60) == 0


def test_the_host_raises_the_waves_with_a_key(desktop, tmp_path_factory):
    directory = tmp_path_factory.mktemp("host")
    desktop.env["TIDEWIRE_ADMIN_SOCKET"] = str(directory / "admin")
    scene = write_scene(directory, {"water": {"sea": {"height": 0.5, "period": 5}}})

    def get_height():
        return report(run("tidewire-server", "admin", "status", "--json", env=desktop.env).stdout)["significant_height"]

    with desktop.start_viewer("play", scene, "--bots", 0, "--seconds", 200) as viewer:
        wait_until_playing(viewer)
        assert get_height() == pytest.approx(0.5, rel=0.05)
        desktop.run_xdotool("key", "bracketright")
        wait_until(lambda: get_height() > 0.55)


def test_a_game_recorded_by_play_can_be_watched_to_its_end(tmp_path):
    scene = write_scene(tmp_path, {**CALM_SCENE, "water": {"waves": [{"length": 20, "amplitude": 0.3}]}})
    run("tidewire", "play", scene, "--bots", 0, "--seconds", 0.3, "--record", tmp_path / "game", *OFFSCREEN)
    run("tidewire-server", "replay", tmp_path / "game", "--trace", tmp_path / "replayed", "--trace-every", 10)
    run("tidewire", "watch", tmp_path / "game", "--trace", tmp_path / "watched", "--trace-every", 10, *OFFSCREEN)
    watched, replayed = read_trace(tmp_path / "watched"), read_trace(tmp_path / "replayed")
    assert [line["tick"] for line in watched] == [line["tick"] for line in replayed]
    assert [line["gauges"][0] for line in watched] == pytest.approx([line["gauges"][0] for line in replayed], abs=1e-3)


def test_keys_pause_and_seek_a_recording(desktop, tmp_path):
    run("tidewire-server", "simulate", write_scene(tmp_path, CALM_SCENE), "--ticks", 6000,
        "--record", tmp_path / "long")
    with desktop.start_viewer("watch", tmp_path / "long", cwd=tmp_path) as viewer:
        wait_until_playing(viewer)
        for keys in ["space", "Home", "Right", "Right", "Right", "Left"], []:
            desktop.run_xdotool("key", *keys, "F12")
            next(line for line in viewer.stderr if "screenshot" in line)
        viewer.terminate()
        assert report(viewer.communicate(timeout=60)[0])["tick"] == 600
