"""An admin action has the target that the operator chose, and runs only while the operator waits for it."""

import contextlib
import os
import signal

from server_fixture import start_bots, start_server
from programs import run, serving


def get_player_numbers(server):
    return {player["name"]: player["player"] for player in server.admin("players")["players"]}


def test_a_ban_removes_every_session_of_the_token_player_and_no_other(tmp_path):
    with start_server("--key-file", tmp_path / "key") as server, contextlib.ExitStack() as stack:
        for name, token_player in ("first", 42), ("second", 42), ("third", 42), ("other", 43):
            token = run("tidewire-server", "token", "--key-file", tmp_path / "key", "--player", token_player).stdout
            stack.enter_context(start_bots(server.address, 1, "--name", name, "--token", token.strip()))
        server.wait_for_players(4)
        server.admin("ban", "second")
        assert list(get_player_numbers(server)) == ["other"]


def test_a_ban_removes_every_session_at_the_address():
    with start_server() as server, start_bots(server.address, 3):
        server.wait_for_players(3)
        server.admin("ban", 1)
        assert get_player_numbers(server) == {}


def test_a_player_number_is_never_reused():
    with start_server("--max-players", 1) as server:
        with start_bots(server.address, 1, "--name", "first") as first:
            server.wait_for_players(1)
            assert get_player_numbers(server) == {"first": 0}
            first.terminate()
            server.wait_for_players(0)
        with start_bots(server.address, 1, "--name", "second"):
            server.wait_for_players(1)
            assert "no player 0" in server.refusal("ban", 0)
            assert get_player_numbers(server) == {"second": 1}
            assert server.admin("kick", 1) == {"kicked": 1}
            server.wait_for_log("joined: player=1")
            server.wait_for_log("left: player=1")


def test_a_number_that_is_another_players_name_is_ambiguous():
    with start_server() as server, contextlib.ExitStack() as stack:
        for number, name in enumerate(["first", "0", "1", "99"]):
            stack.enter_context(start_bots(server.address, 1, "--name", name))
            server.wait_for_players(number + 1)
        for action in "kick", "ban":
            assert "--match-by" in server.refusal(action, 0)
        assert "no player first" in server.refusal("kick", "first", "--match-by", "number")
        assert server.admin("kick", 1, "--match-by", "name") == {"kicked": 2}
        assert server.admin("kick", 0, "--match-by", "number") == {"kicked": 0}
        assert server.admin("kick", 99) == {"kicked": 3}
        assert get_player_numbers(server) == {"0": 1}


def test_an_action_that_timed_out_is_never_executed():
    with start_server() as server:
        server.process.send_signal(signal.SIGSTOP)
        os.waitpid(server.process.pid, os.WUNTRACED)
        assert "cancelled" in run("tidewire-server", "admin", "drain", "--admin-socket", server.socket,
                                  "--admin-timeout", 0.1, status=1).stderr
        server.process.send_signal(signal.SIGCONT)
        server.wait_for_log("drain was not executed")
        assert not server.admin("status")["draining"]


def test_an_exiting_server_removes_only_its_own_socket():
    with start_server() as first:
        first.socket.unlink()
        with serving("floats", "--admin-socket", first.socket) as second:
            first.stop()
            assert first.admin("status")["address"] == second.address
            second.stop()
        assert not first.socket.exists()
