"""The real server under faults. Each time it keeps ticking, and an observing bot stays connected."""

import contextlib
import os
import random
import signal
import struct
import subprocess
import time

import pytest

from crowds import resident_kib
from server_fixture import join_once, start_bots, start_process, start_server, wait_until
from programs import BUILD, report, run, serving, write_scene
from relay import endpoint, loopback_socket, start_relay

VERSION, WELCOME, HELLO, INPUT, CHAT = 2, 5, 6, 7, 8  # from docs/protocol.md


def wait_until_joined(process):
    assert "bots are playing" in process.stderr.readline()
    return process


def stop_bots(process, status=0):
    process.terminate()
    stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == status, stderr
    return report(stdout)


def wait_for_ticks(server, count):
    start = server.metric("tidewire_ticks_total")
    wait_until(lambda: server.metric("tidewire_ticks_total") >= start + count)


@contextlib.contextmanager
def observed_server(*flags, **options):
    """A server with an observing bot, which must see no fault."""
    with start_server(*flags, **options) as server, start_bots(server.address, 1, "--witnesses", 1) as observer:
        wait_until_joined(observer)
        yield server
        wait_for_ticks(server, 30)
        result = stop_bots(observer)
        assert (result["dropped"], result["reconnections"], result["datagrams_lost"]) == (0, 0, 0)
        assert result["witness_checks"] > 0
        server.stop()


def test_killed_suspended_and_half_open_clients_affect_nobody_and_the_suspended_resume():
    with observed_server() as server, start_relay(server.address) as one_way:
        one_way.passes_replies = False
        with (start_bots(server.address, 5) as killed, start_bots(server.address, 40) as suspended,
              start_bots(one_way.address, 10)):
            wait_until_joined(killed).kill()
            wait_until_joined(suspended).send_signal(signal.SIGSTOP)
            wait_until(lambda: server.metric('tidewire_refusals_total{reason="unfinished"}') >= 10)
            wait_until(lambda: sum(not player["connected"] for player in server.admin("players")["players"]) == 45)
            suspended.send_signal(signal.SIGCONT)
            wait_until(lambda: sum(player["connected"] for player in server.admin("players")["players"]) == 41)
            assert server.metric("tidewire_players") == 46  # the same peer indices, and no new ones
            wait_for_ticks(server, 120)
            result = stop_bots(suspended, status=1)
    assert (result["reconnections"], result["dropped"]) == (40, 0)


@pytest.mark.sanitize
def test_random_truncated_oversized_altered_and_replayed_datagrams_are_rejected():
    generator = random.Random(1)
    with observed_server() as server, start_relay(server.address) as relay, loopback_socket() as outsider:
        with start_bots(relay.address, 1, "--name", "Marina") as player:
            wait_until_joined(player)
            wait_until(lambda: len(relay.to_server) > 30)
            wait_for_ticks(server, 2)
            sealed = [datagram for datagram in relay.to_server[:30] if datagram[0] >> 4 > 3]
            corrupted = [datagram[:-1] for datagram in sealed if len(datagram) > 21]
            corrupted += [datagram[:-1] + bytes([datagram[-1] ^ 1]) for datagram in sealed]
            before = server.metric("tidewire_rejected_datagrams_total")
            for datagram in sealed + corrupted:
                relay.back.sendto(datagram, relay.server)  # from the player's own address
            wait_until(lambda: server.metric("tidewire_rejected_datagrams_total") == before + len(sealed + corrupted))

            for size in [0, 1, 20, 21, 256, 1200, 1201, 4096, 4097, 65000] * 10:
                outsider.sendto(generator.randbytes(size), endpoint(server.address))
                time.sleep(0.002)
            for datagram in relay.to_server[:30]:
                outsider.sendto(datagram, endpoint(server.address))
            wait_for_ticks(server, 10)
            assert (server.metric("tidewire_players"), server.metric("tidewire_bad_messages_total")) == (2, 0)
            assert stop_bots(player)["dropped"] == 0
        assert "Marina" in server.log.read_text()
        assert not any(b"Marina" in datagram for datagram in relay.to_server + relay.to_client)


def test_a_wrong_key_an_expired_token_and_a_reused_one_are_each_refused_by_name(tmp_path):
    key, other = tmp_path / "key", tmp_path / "other"
    other.write_text("the key of some other server, long enough")
    with start_server("--key-file", key) as server:
        short_lived, single_use = (run("tidewire-server", "token", "--key-file", key, "--life", life).stdout.strip()
                                   for life in (1, 600))
        minted = time.time()
        assert "the server needs a key" in join_once(server.address, status=1)
        assert "the key or token is wrong" in join_once(server.address, "--key-file", other, status=1)
        join_once(server.address, "--token", single_use)
        assert "the token has already been used" in join_once(server.address, "--token", single_use, status=1)
        wait_until(lambda: time.time() > minted + 2.1)
        assert "the token has expired" in join_once(server.address, "--token", short_lived, status=1)
        for reason in "key_needed", "wrong_key", "token_reused", "token_expired":
            assert server.metric(f'tidewire_refusals_total{{reason="{reason}"}}') == 1


def pack(*values):
    """MessagePack, as much as is needed here."""
    def encode(value):
        if isinstance(value, dict):
            return bytes([0x80 | len(value)]) + b"".join(pack(*entry) for entry in value.items())
        if isinstance(value, bool):
            return b"\xc3" if value else b"\xc2"
        if isinstance(value, (str, bytes)):
            data = value.encode() if isinstance(value, str) else value
            return (b"\xda" if isinstance(value, str) else b"\xc5") + struct.pack(">H", len(data)) + data
        return b"\xcb" + struct.pack(">d", value) if isinstance(value, float) else b"\xcf" + struct.pack(">Q", value)
    return b"".join(map(encode, values))


@contextlib.contextmanager
def connect_raw_client(address):
    """A client that has received its welcome, and the number of its stream."""
    arguments = [BUILD / "tests" / "bin" / "pipe_client", address, str(VERSION), pack(HELLO, {"name": "Raw"}).hex()]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        try:
            while (message := bytes.fromhex(process.stdout.readline().removeprefix("reliable ")))[0] != WELCOME:
                pass
            _, has_stream, value = message.partition(b"\xa6stream")  # a map omits a zero
            yield process, value[0] if has_stream else 0
        finally:
            process.kill()


def input_message(stream, sequence=1, newest=0, received=0, focus=(False,), first_tick=0, count=0, inputs=b""):
    return pack(INPUT, stream, sequence, newest, received, *focus, 6, first_tick, count, inputs)


OUT_OF_RANGE = [
    {"count": 2 ** 32 - 1}, {"count": 64}, {"first_tick": 2 ** 63}, {"first_tick": float("nan")},
    {"focus": (True, float("inf"), float("nan"))}, {"focus": (True, 2 ** 62, 0)},
]


@pytest.mark.sanitize
def test_a_player_who_sends_out_of_range_values_is_dropped_as_bad_message():
    with observed_server() as server:
        for make in [lambda stream, fields=fields: input_message(stream, **fields) for fields in OUT_OF_RANGE] + [
                lambda stream: b"\xdd\xff\xff\xff\xff", lambda stream: pack(CHAT) + b"\xdb\xff\xff\xff\xff",
                lambda stream: pack(CHAT) + b"\x81\xa4text\xdb\xff\xff\xff\xff",
                lambda stream: input_message(stream) + b"\0"]:
            with connect_raw_client(server.address) as (player, stream):
                print("unreliable", make(stream).hex(), file=player.stdin)
                assert [line for line in player.stdout][-1] == "left bad_message\n"


@pytest.mark.sanitize
def test_future_ticks_and_false_acknowledgements_affect_no_other_player():
    with observed_server() as server, connect_raw_client(server.address) as (player, stream):
        before = server.metric("tidewire_snapshots_total")
        for step in range(60):
            message = input_message(stream, sequence=step * 20000 % 65536, newest=step * 7919 % 65536,
                                    received=2 ** 32 - 1, first_tick=2 ** 40 - step)
            print("unreliable", message.hex(), file=player.stdin)
        wait_for_ticks(server, 90)
        assert server.metric("tidewire_snapshots_total") > before + 30  # more than the observer's alone
        assert server.metric("tidewire_bad_messages_total") == 0


def test_a_pause_of_five_seconds_drops_nobody():
    with observed_server() as server:
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(5)
        server.process.send_signal(signal.SIGCONT)
        wait_for_ticks(server, 60)


def test_a_step_of_the_system_clock_either_way_drops_nobody(tmp_path):
    offset, shim = tmp_path / "offset", BUILD / "tests" / "bin" / "libstepped_clock.so"
    stepped = {**os.environ, "LD_LIBRARY_PATH": str(shim.parent), "LD_PRELOAD": shim.name,
               "TW_TEST_CLOCK_STEP": str(offset)}
    with observed_server(env=stepped) as server:
        for step in 3600, -400 * 86400, 400 * 86400:
            (tmp_path / "next").symlink_to(str(step))
            (tmp_path / "next").replace(offset)
            join_once(server.address)
            wait_for_ticks(server, 20)
        years = {line[:4] for line in server.log.read_text().splitlines()}
        assert len(years) >= 3  # the server did see the steps


def test_clients_report_a_killed_server_and_rejoin_after_its_restart(tmp_path):
    scene = write_scene(tmp_path, {})
    with serving(scene) as first, start_bots(first.address, 3, "--witnesses", 1) as players:
        wait_until_joined(players)
        first.process.kill()
        first.process.wait()
        with serving(scene, listen=first.address):
            lines = [players.stderr.readline() for _ in range(6)]
            result = stop_bots(players, status=1)
    assert sum("stopped answering" in line for line in lines) == sum("playing again" in line for line in lines) == 3
    assert (result["reconnections"], result["dropped"]) == (3, 0)


def test_memory_is_constant_under_player_churn():
    def wait_for_departures(count):
        wait_until(lambda: server.metric('tidewire_departures_total{reason="left"}') >= count, 120)
        return resident_kib(server.process.pid), resident_kib(players.pid)

    flags = "--count", 40, "--behaviour", "swim", "--stay", 0.2, "--json"
    with start_server() as server, start_process("tidewire-bots", server.address, *flags) as players:
        warm, later = wait_for_departures(400), wait_for_departures(1200)
        assert stop_bots(players)["joins"] >= 1200
        server.wait_for_players(0)
    assert later[0] - warm[0] < 800 and later[1] - warm[1] < 800  # under 1 KiB for each player who joined and left


def test_a_slot_that_is_freed_in_the_same_tick_admits_the_next_player():
    with start_server("--max-players", 1) as server, start_relay(server.address) as relay:
        with start_bots(server.address) as first:
            wait_until_joined(first)
            server.process.send_signal(signal.SIGSTOP)  # so that one tick receives the disconnect and the request
            os.waitpid(server.process.pid, os.WUNTRACED)
            first.terminate()
            first.wait(60)
        with start_bots(relay.address) as second:
            wait_until(lambda: relay.to_server)
            server.process.send_signal(signal.SIGCONT)
            wait_until_joined(second)
        assert server.metric('tidewire_refusals_total{reason="full"}') == 0
