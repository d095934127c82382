"""Flags, variables, exit statuses, keys and invites."""

import json
import os
import pty
import re
import stat

import pytest

from server_fixture import CALM_SCENE, join_once, start_process, start_server, wait_until
from programs import SOURCE, read_trace, report, run, write_scene

PROGRAMS = ["tidewire-server", "tidewire-bots", "tidewire"]


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_program_has_help_and_a_version(program):
    assert "--json" in run(program, "--help").stdout
    assert re.fullmatch(rf"{program} \d+\.\d+\.\d+\n", run(program, "--version").stdout)
    assert "--no-such-flag" in run(program, "--no-such-flag", status=2).stderr


@pytest.mark.parametrize("program", ["tidewire-server", "tidewire"])
def test_the_manual_page_names_every_flag(program):
    page = (SOURCE / "docs" / "commands.md").read_text()
    flags = set(re.findall(r"^ +(--[a-z-]+)", run(program, "--help").stdout, re.MULTILINE)) - {"--usage"}
    assert len(flags) > 20
    assert [flag for flag in flags if not re.search(rf"{flag}\b(?!-)", page)] == []


@pytest.mark.sanitize
@pytest.mark.parametrize("arguments, cause", [
    (["simulate", "floats"], "--ticks"),
    (["simulate", "floats", "--ticks", "-1"], "whole number"),
    (["simulate", "floats", "--ticks", "0x10"], "whole number"),
    (["simulate", "floats", "--ticks", "1", "--simd", "neon"], "baseline|avx2|avx512"),
    (["simulate", "floats", "--ticks", "1", "--public"], "does not apply"),
    (["simulate", "floats", "--ticks", "1", "--trace", "/no/such/directory/trace"], "No such file"),
    (["simulate", "floats", "--ticks", "1", "--record", "no-such-directory/"], "no such directory"),
    (["check"], "too few"),
    (["check", "nowhere.yaml"], "nowhere.yaml"),
    (["scenes", "nowhere"], "no built-in scene"),
    (["token", "--key-file", "/no/such/key"], "/no/such/key"),
    (["--seconds", "nan"], "--seconds"),
    (["--listen", "127.0.0.1:65536"], "--listen"),
    (["--metrics", "127.0.0.1:x"], "--metrics"),
    (["--max-players", "0"], "from 1 to"),
])
def test_bad_input_exits_with_2_and_names_its_cause(arguments, cause):
    completed = run("tidewire-server", *arguments, status=2)
    assert cause in completed.stderr and not completed.stdout


def test_variables_substitute_for_flags_and_flags_take_precedence(tmp_path):
    env = {**os.environ, "TIDEWIRE_TICKS": "010", "TIDEWIRE_JSON": "true", "TIDEWIRE_PUBLIC": "1",
           "TIDEWIRE_SCENE": str(write_scene(tmp_path, CALM_SCENE))}
    result = report(run("tidewire-server", "simulate", env=env).stdout)
    assert (result["ticks"], result["bodies"], result["points"]) == (10, 1, 0)
    assert re.fullmatch("[0-9a-f]{16}", result["hash"])
    assert report(run("tidewire-server", "simulate", "--ticks", 3, env=env).stdout)["ticks"] == 3
    assert "TIDEWIRE_THREADS" in run("tidewire-server", "simulate", env={**env, "TIDEWIRE_THREADS": "x"},
                                     status=2).stderr


def test_a_trace_has_tick_0_and_each_multiple(tmp_path):
    trace = tmp_path / "trace"
    run("tidewire-server", "simulate", write_scene(tmp_path, CALM_SCENE), "--ticks", 20, "--trace", trace,
        "--trace-every", 10)
    lines = read_trace(trace)
    assert [line["tick"] for line in lines] == [0, 10, 20]
    assert lines[0] == {"tick": 0, "gauges": [0], "bodies": [{"id": 0, "position": [20, 0, 20], "rotation": [0, 0, 0,
                                                                                                             1]}]}


def test_a_trace_never_replaces_the_scene_and_a_full_disk_is_a_failure(tmp_path):
    scene = write_scene(tmp_path, CALM_SCENE)
    assert "would destroy" in run("tidewire-server", "simulate", scene, "--ticks", 1, "--trace", scene, status=2).stderr
    assert json.loads(scene.read_text()) == CALM_SCENE
    assert "No space" in run("tidewire-server", "simulate", scene, "--ticks", 1, "--trace", "/dev/full",
                             status=1).stderr


def test_a_printed_built_in_scene_is_the_same_world(tmp_path):
    scenes = report(run("tidewire-server", "scenes", "--json").stdout)
    assert {"sea", "polo", "koi", "arctic", "floats"} <= scenes.keys() and all(scenes.values())
    for name in scenes:
        copy = write_scene(tmp_path, run("tidewire-server", "scenes", name).stdout)
        first, second = (run("tidewire-server", "simulate", scene, "--ticks", 5).stdout for scene in (name, copy))
        assert first == second


def test_a_key_admits_by_file_invite_and_token_and_reaches_no_log(tmp_path):
    key = tmp_path / "key"
    with start_server("--key-file", key, "--log-format", "json") as server:
        assert stat.S_IMODE(key.stat().st_mode) == 0o600
        invite = run("tidewire-server", "invite", server.address, "--key-file", key).stdout.strip()
        first, second = run("tidewire-server", "token", "--count", 2, "--key-file", key).stdout.split()
        ticket = run("tidewire-server", "token", server.address, "--key-file", key).stdout.strip()
        assert "key_needed" in join_once(server.address, status=1)
        join_once(server.address, "--key-file", key)
        join_once(invite)
        join_once(server.address, "--token", first)
        join_once(server.address, "--token", second)
        join_once(ticket)
        assert "token_reused" in join_once(ticket, status=1)
        wait_until(lambda: server.metric('tidewire_refusals_total{reason="token_reused"}'))
        seen = server.page() + json.dumps(server.admin("status"))
        server.process.terminate()
        seen += server.process.stdout.read() + server.log.read_text()
    for secret in key.read_text().strip(), invite.rsplit("/")[-1], first, ticket.rsplit("/")[-1]:
        assert len(secret) > 30 and secret not in seen


def test_a_public_server_admits_players_with_no_key(tmp_path):
    with start_server("--key-file", tmp_path / "key", "--public") as server:
        join_once(server.address)


def test_a_terminal_is_shown_the_invite(tmp_path):
    local, remote = pty.openpty()
    flags = ["floats", "--listen", "127.0.0.1:0", "--key-file", tmp_path / "key", "--seconds", 100]
    with start_process("tidewire-server", *flags, stdout=remote), open(local) as terminal:
        os.close(remote)
        assert terminal.readline().startswith("listening on 127.0.0.1:")
        join_once(terminal.readline().removeprefix("invite: ").strip())


@pytest.mark.parametrize("action", ["invite", "token"])
def test_only_a_server_creates_a_key(tmp_path, action):
    for flags in ["--key-file", tmp_path / "mistyped"], []:
        completed = run("tidewire-server", action, "127.0.0.1:7654", *flags, status=2,
                        env={**os.environ, "XDG_STATE_HOME": str(tmp_path)})
        assert "No such file" in completed.stderr and not completed.stdout
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_a_secret_in_the_wrong_argument_is_never_printed_or_used_as_a_file_name(tmp_path):
    key = tmp_path / "key"
    key.write_text("0123456789abcdef" * 4)
    invite, token = (run("tidewire-server", action, "127.0.0.1:9", "--key-file", key).stdout.strip()
                     for action in ("invite", "token"))
    server = "tidewire-server", "--listen", "127.0.0.1:0", "--seconds", 0.05
    for secret in invite, token, invite.split("/")[-1], key.read_text(), "Ab+9" * 10 + "xyz=":
        commands = [(*server, "--key-file", secret), ("tidewire-bots", "127.0.0.1:9", "--key-file", secret)]
        if "-" in secret:
            commands += [(*server, secret), (*server, "--metrics", secret, "--log-format", "json"),
                         (*server, "--max-players", secret), (*server, f"--tokn={secret}")]
        for command in commands:
            completed = run(*command, status=2, cwd=tmp_path)
            assert completed.stderr and secret[-20:] not in completed.stdout + completed.stderr
    assert list(tmp_path.iterdir()) == [key]


@pytest.mark.parametrize("mode, has_warning", [(0o600, False), (0o440, False), (0o644, True), (0o602, True)])
def test_a_key_file_that_every_user_can_access_logs_a_warning(tmp_path, mode, has_warning):
    key = tmp_path / "key"
    key.write_text("0123456789abcdef" * 4)
    key.chmod(mode)
    log = run("tidewire-server", "floats", "--listen", "127.0.0.1:0", "--seconds", 0.05, "--key-file", key).stderr
    assert ("warning key" in log) == has_warning


def test_every_occurrence_of_a_flag_is_applied_in_order():
    assert "ticks: 2" in run("tidewire-server", "simulate", "floats", "--ticks", 9, "--ticks", 2).stdout
    assert "whole number" in run("tidewire-server", "simulate", "--ticks", "x", "--ticks", 2, status=2).stderr
    with start_server() as server:
        join_once(server.address, "--require", "joined>=1", "--require", "dropped=0")
        join_once(server.address, "--require", "joined>=1000", "--require", "dropped=0", status=1)
