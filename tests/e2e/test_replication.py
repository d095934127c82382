"""901 crates afloat, between a real server and a real client over UDP."""

import concurrent.futures
import json
import re
from math import acos, degrees, dist

import pytest

from server_fixture import start_bots, start_server, wait_until
from theory import make_benchmark_waves

CRATES = {"water": {"waves": make_benchmark_waves()},
          "bodies": [{"shape": "box", "size": [1, 1, 1], "density": 500, "rotation": [0, degrees(0.7 * n) % 360, 0],
                      "position": [(n % 31 - 15) * 4, 0, (n // 31 - 15) * 4]} for n in range(901)]}


def wait_for_totals(server, tick):
    """The server's ticks and the bytes that it has sent, once it has reached `tick`."""
    def read_totals():
        page = server.page()
        now = [float(re.search(rf"^tidewire_{name}_total (\S+)$", page, re.MULTILINE)[1])
               for name in ("ticks", "sent_bytes")]
        return now[0] >= tick and now
    return wait_until(read_totals, 180)


def read_trace(path, first, last):
    lines = map(json.loads, path.read_text().splitlines())
    return {line["tick"]: line["bodies"] for line in lines if first <= line["tick"] <= last}


def run_session(directory, flags):
    """Returns the kbit/s, and both ends' bodies by tick. It uses the server's clock, so load does not affect it."""
    directory.mkdir()
    with start_server("--trace", directory / "server", "--trace-every", 60, scene=CRATES) as server:
        wait_for_totals(server, 600)
        with start_bots(server.address, 1, "--trace", directory / "client", "--trace-every", 60, *flags) as bot:
            server.wait_for_players(1)
            first, bytes_before = wait_for_totals(server, wait_for_totals(server, 0)[0] + 8 * 60)
            last, bytes_after = wait_for_totals(server, first + 10 * 60)
            bot.terminate()
            bot.communicate(timeout=60)
        server.stop()
    kilobits = (bytes_after - bytes_before) * 8 / 1000 / ((last - first) / 60)
    return kilobits, read_trace(directory / "server", first, last), read_trace(directory / "client", first, last)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Runs both cases concurrently, because each mostly waits."""
    directory = tmp_path_factory.mktemp("crates")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        return {"good": pool.submit(run_session, directory / "good", []),
                "bad": pool.submit(run_session, directory / "bad", ["--bad-link"])}


def is_within_tolerance(displayed, actual, player):
    cosine = abs(sum(a * b for a, b in zip(displayed["rotation"], actual["rotation"])))
    return (dist(displayed["position"], actual["position"]) <= max(0.02, dist(actual["position"], player) / 1000)
            and degrees(2 * acos(min(cosine, 1))) <= 2)


@pytest.mark.parametrize("link, max_kilobits", [("good", 25), ("bad", 32)])
def test_floating_crates_are_all_replicated_within_tolerance_in_a_tenth_of_the_budget(runs, link, max_kilobits):
    kilobits, server, client = runs[link].result()
    assert len(client) >= 8
    assert all([body["id"] for body in bodies] == list(range(902)) for bodies in client.values())
    results = [is_within_tolerance(displayed, actual, server[tick][901]["position"])
               for tick, bodies in client.items() for displayed, actual in zip(bodies[:901], server[tick])]
    print(f"{link} link: {kilobits:.1f} kbit/s, {100 * sum(results) / len(results):.3f}% within tolerance")
    assert kilobits <= max_kilobits
    assert sum(results) >= 0.99 * len(results)
