"""The real server and the real viewer, whose gauges are read back from the GPU, agree at every tick."""

import random

import theory
from server_fixture import wait_until
from programs import read_trace, run, serving, write_scene

MILLIMETRE = 0.001
TOLERANCE = 0.05 * MILLIMETRE  # the documented 0.04 mm, plus the rounding of the traces to 0.01 mm
YEAR = 365.25 * 24 * 3600
SPLASH_SECONDS = 150  # longer than the slowest start of the viewer


def make_splash_scene(water, centre=(0, 0), half=(24, 24), per_second=8, **more):
    """Splashes around the spawn, half of them close to a gauge. The last gauge is outside the ripple window."""
    generator = random.Random(1)

    def pick_near(point, limits):
        return [round(middle + generator.uniform(-limit, limit), 3) for middle, limit in zip(point, limits)]

    gauges = [pick_near(centre, half) for _ in range(40)]
    splash_area = [1.6 * limit for limit in half]
    splashes = [{"time": n / per_second, "radius": generator.uniform(0.3, 2), "depth": generator.uniform(0.05, 0.5),
                 "position": pick_near(generator.choice(gauges), (1, 1)) if n % 2 else pick_near(centre, splash_area)}
                for n in range(per_second * SPLASH_SECONDS)]
    return {"water": water, "spawn": list(centre), "spawn_radius": 2, "splashes": splashes,
            "gauges": gauges + [[centre[0] + 200, centre[1]]], **more}


def measure_errors(directory, scene, quality="low", seconds=2, join_at=0, flags=()):
    """Returns, for each line of the viewer's trace, each gauge's absolute error against the server's."""
    path = write_scene(directory, scene)
    server_trace, viewer_trace = directory / "server.jsonl", directory / "viewer.jsonl"
    with serving(path, "--threads", 1, "--trace", server_trace, "--trace-every", 1) as server:
        wait_until(lambda: server_trace.exists() and server_trace.read_bytes().count(b"\n") >= 60 * join_at,
                   seconds=120)
        run("tidewire", "join", server.address, "--offscreen", "--size", "96x54", "--quality", quality,
            "--fps", 4, "--seconds", seconds, "--trace", viewer_trace, "--trace-every", 1, *flags)
        server.stop()
    expected = {line["tick"]: line["gauges"] for line in read_trace(server_trace)}
    lines = read_trace(viewer_trace)
    ticks = [line["tick"] for line in lines]
    assert ticks and ticks == list(range(ticks[0], ticks[-1] + 1)), "ticks between frames are traced too"
    assert all(line["gauges"][-1] is None for line in lines)
    if "waves" in scene["water"] and "basin" not in scene["water"]:
        time = scene.get("clock", 0) + ticks[-1] / 60
        rippled = [abs(height - theory.get_gerstner_height(scene["water"]["waves"], *gauge, time))
                   for gauge, height in zip(scene["gauges"], lines[-1]["gauges"][:-1])]
        assert max(rippled) > 5 * MILLIMETRE, "the ripples must be much larger than the tolerance"
    return [[abs(actual - reference) for actual, reference in zip(line["gauges"][:-1], expected[line["tick"]])]
            for line in lines]


def assert_same_water(errors):
    max_error = max(map(max, errors))
    print(f"{len(errors)} ticks, maximum error {max_error / MILLIMETRE:.3f} mm")
    assert max_error <= TOLERANCE + 1e-9


def test_joining_amid_heavy_splashing_matches_from_the_first_tick(tmp_path):
    crates = [{"position": [0, 3, 0], "grid": {"count": [4, 4], "pitch": 9}}]
    # With this decay, the server has expired its first splashes by the time that the viewer joins.
    water = {"waves": theory.make_benchmark_waves(), "ripples": {"decay": 0.6}}
    scene = make_splash_scene(water, per_second=30, bodies=crates)
    assert_same_water(measure_errors(tmp_path, scene, join_at=7))


def test_a_thousand_splashes_in_one_tick_are_shown_together(tmp_path):
    scene = make_splash_scene({"ripples": {"cell": 0.5}}, per_second=1)
    scene["splashes"] += [{"time": 1.5, "position": [n % 40 - 20, n // 40 - 12], "radius": 0.6, "depth": 0.1}
                          for n in range(1000)]
    assert_same_water(measure_errors(tmp_path, scene, seconds=3))


def test_after_a_year_and_100_km_from_the_origin(tmp_path):
    scene = make_splash_scene({"waves": theory.make_benchmark_waves()}, centre=(100000, -100000), clock=YEAR)
    assert_same_water(measure_errors(tmp_path, scene, quality="medium"))


def test_in_a_basin_and_beside_scenery(tmp_path):
    water = {"basin": {"size": [30, 20], "depth": 2}, "waves": [{"length": 6, "amplitude": 0.05, "direction": 20}]}
    scenery = [{"size": [6, 3, 0.1], "position": [6, 0, 3], "rotation": [0, 25, 0], "fixed": True},
               {"shape": "sphere", "radius": 3, "position": [-8, -1, -4], "fixed": True}]
    scene = make_splash_scene(water, half=(15, 10), bodies=scenery)
    assert_same_water(measure_errors(tmp_path, scene, quality="high"))


def test_on_the_bad_link(tmp_path):
    water = {"cartoon": {"height": 0.5, "size": 0.1, "speed": 2}}
    scene = make_splash_scene(water, per_second=30)
    assert_same_water(measure_errors(tmp_path, scene, seconds=4, join_at=2, flags=["--bad-link"]))
