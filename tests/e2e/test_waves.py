"""The server's gauges against wave theory."""

import random
import statistics
from math import pi, sqrt

import pytest

from programs import run, simulate, write_scene
from theory import G, make_benchmark_waves, cartoon_height, get_gerstner_height

YEAR = 365 * 86400
STEEP = [{"length": 20, "amplitude": 0.94 * 20 / (2 * pi), "direction": 25, "phase": 10}]
CROSSED = [{"length": 31, "amplitude": 2.2, "direction": 0, "phase": 0},
           {"length": 7, "amplitude": 0.9, "direction": 70, "phase": 200, "steepness": 0.6}]


def make_random_points(seed, count, centre=(0, 0), half_size=(100, 100)):
    rng = random.Random(seed)
    return [[round(centre[axis] + rng.uniform(-half_size[axis], half_size[axis]), 4) for axis in (0, 1)]
            for _ in range(count)]


def measure_max_error(directory, scene, height):
    lines = simulate(directory, scene, 600, every=150)
    assert len(lines) == 5
    return max(abs(actual - height(x, z, scene.get("clock", 0) + line["tick"] / 60))
               for line in lines for actual, (x, z) in zip(line["gauges"], scene["gauges"], strict=True))


@pytest.mark.sanitize
def test_the_benchmark_waves_have_their_published_heights(tmp_path):
    scene = {"water": {"waves": make_benchmark_waves()}, "gauges": [[0, 0], [-37.5, 81.25]]}
    first, last = simulate(tmp_path, scene, 600, 600)
    assert first["gauges"][0] == pytest.approx(0.12756, abs=1e-4)
    assert last["gauges"][1] == pytest.approx(0.15177, abs=1e-4)


@pytest.mark.parametrize("clock, centre", [(0, (0, 0)), (YEAR + 0.37, (-100000, 99000))])
@pytest.mark.parametrize("waves", [make_benchmark_waves(), STEEP, CROSSED], ids=["gentle", "steep", "crossed"])
def test_listed_waves_in_deep_water(tmp_path, waves, clock, centre):
    scene = {"clock": clock, "water": {"waves": waves}, "gauges": make_random_points(1, 60, centre)}
    assert measure_max_error(tmp_path, scene, lambda x, z, t: get_gerstner_height(waves, x, z, t)) < 3e-4


@pytest.mark.parametrize("amplitude", [0.05, 0.7])
def test_waves_in_a_basin_follow_finite_depth_dispersion(tmp_path, amplitude):
    waves = [{"length": 12, "amplitude": amplitude, "direction": 30, "phase": 0},
             {"length": 4, "amplitude": amplitude / 2, "direction": -80, "phase": 45}]
    scene = {"water": {"waves": waves, "basin": {"size": [30, 20], "depth": 2}},
             "gauges": make_random_points(2, 60, half_size=(14, 9))}
    assert measure_max_error(tmp_path, scene, lambda x, z, t: get_gerstner_height(waves, x, z, t, depth=2)) < 3e-4


@pytest.mark.parametrize("clock, centre", [(0, (0, 0)), (YEAR, (100000, -100000))])
@pytest.mark.parametrize("height, size, speed", [(0.5, 0.1, 2), (2, 0.7, 5)])
def test_the_cartoon_wave(tmp_path, height, size, speed, clock, centre):
    scene = {"clock": clock, "water": {"cartoon": {"height": height, "size": size, "speed": speed}},
             "gauges": [list(centre), *make_random_points(3, 60, centre)]}
    assert measure_max_error(tmp_path, scene, lambda x, z, t: cartoon_height(height, size, speed, x, z, t)) < 3e-4


def sample_sea_heights(directory, sea, ticks=1200, every=300, count=1000):
    gauges = make_random_points(4, count, half_size=(5000, 5000))
    lines = simulate(directory, {"water": {"sea": sea}, "gauges": gauges}, ticks, every)
    return [line["gauges"] for line in lines]


@pytest.mark.parametrize("sea, significant", [
    *(({"height": 2.1, "period": 7.3, "direction": 30, "seed": seed}, 2.1) for seed in (1, 2, 3)),
    ({"height": 14, "period": 9}, 14),  # far steeper than listed waves may be
    ({"wind": 10}, 2.133),
    ({"wind": 30}, 0.20925 * 900 / G),
])
def test_a_sea_has_its_significant_height(tmp_path, sea, significant):
    heights = [height for line in sample_sea_heights(tmp_path, sea) for height in line]
    assert 4 * statistics.pstdev(heights) == pytest.approx(significant, rel=0.05)


def test_a_wind_sea_has_its_peak_period(tmp_path):
    # For Pierson-Moskowitz the mean time between up-crossings is 0.71 of the peak period, or a little more without
    # the shortest waves.
    lines = sample_sea_heights(tmp_path, {"wind": 10}, ticks=3600, every=6, count=100)
    crossings = sum(a < 0 <= b for before, after in zip(lines, lines[1:]) for a, b in zip(before, after))
    assert 0.70 < 100 * 60 / crossings / 7.30 < 0.78


def test_waves_that_would_fold_are_refused_by_name(tmp_path):
    waves = [{"length": 50, "amplitude": 0.1}, {"length": 6, "amplitude": 1}]
    refusal = run("tidewire-server", "check", write_scene(tmp_path, {"water": {"waves": waves}}), status=2).stderr
    assert "fold" in refusal and "Wave 2" in refusal


@pytest.mark.parametrize("clock, centre", [(0, (0, 0)), (YEAR, (100000, 100000))])
@pytest.mark.parametrize("before, after", [({"wind": 4}, {"wind": 16, "direction": 90}), ({"wind": 16}, {"wind": 4}),
                                           ({"wind": 10, "seed": 1}, {"wind": 10, "seed": 2})])
def test_a_change_of_weather_keeps_the_surface_speed_bounded(tmp_path, before, after, clock, centre):
    def heights(sea, weather):
        scene = {"clock": clock, "water": {"sea": sea}, "weather": weather,
                 "gauges": make_random_points(5, 40, centre, (500, 500))}
        return [line["gauges"] for line in simulate(tmp_path, scene, 1200, every=2)]

    def get_max_change(lines):
        return max(abs(b - a) for first, second in zip(lines, lines[1:]) for a, b in zip(first, second))

    old, new = heights(before, []), heights(after, [])
    changing = heights(before, [{"time": 1, "seconds": 0, "sea": after}])
    assert changing[:60] == old[:60]
    assert sqrt(sum((a - b) ** 2 for a, b in zip(changing[-1], new[-1]))) < 1e-3
    assert get_max_change(changing) <= 1.5 * max(get_max_change(old), get_max_change(new))
