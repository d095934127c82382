"""Floating bodies against hydrostatics."""

import itertools
import random
from math import atan2, degrees, dist, exp, hypot, isfinite, pi, sqrt

import pytest

from poses import arrange_in_row, get_coordinates, get_heading, get_up_axis, rotate_vector
from programs import read_trace, run, simulate, write_scene
from theory import G, make_benchmark_waves, get_gerstner_height, get_sphere_draft, get_square_bar_tilt

CALM = {"ripples": False}
SWELL = [{"length": 30, "amplitude": 0.6, "direction": 20, "phase": 0}]
ROUGH = {"waves": make_benchmark_waves(), "ripples": False}
WEDGE = [[x, y, z] for x in (-2, 2) for y, z in ((-0.5, 0), (0.5, 1), (0.5, -1))]
HULLS = {"wedge": [{"shape": "convex", "points": WEDGE}],
         "block": [{"shape": "box", "size": [3, 0.5, 2], "position": [1, 0.5, 0]}]}


def simulate_bodies(directory, bodies, seconds, every=None, water=CALM, spacing=1000, **scene):
    ticks = round(seconds * 60)
    scene = {"water": water, "meshes": HULLS, "bodies": arrange_in_row(bodies, spacing), **scene}
    return simulate(directory, scene, ticks, every or ticks)


def get_final_bodies(directory, bodies, seconds=120, **scene):
    return simulate_bodies(directory, bodies, seconds, **scene)[-1]["bodies"]


def find_peaks(heights):
    """The time and height of each peak, from a parabola through three ticks."""
    found = []
    for tick, (a, b, c) in enumerate(zip(heights, heights[1:], heights[2:]), 1):
        if a < b >= c:
            shift = (a - c) / (a - 2 * b + c) / 2
            found.append(((tick + shift) / 60, b - (a - c) * shift / 4))
    return found


def measure_period(heights):
    peaks = find_peaks(heights)
    return (peaks[-1][0] - peaks[0][0]) / (len(peaks) - 1)


@pytest.mark.parametrize("mode", [{"float": "volume"}, {"float": "probes"},
                                  {"float": "probes", "probes": [3, 3], "probes_per_tick": 3}], ids=str)
def test_a_flat_box_of_any_size_and_density_floats_at_its_draft(tmp_path, mode):
    cases = list(itertools.product((0.0125, 0.05, 0.3, 2, 25, 100), (0.01, 0.1, 0.5, 0.9, 0.99)))
    bodies = [{"size": [4 * height, height, 3 * height], "density": 1000 * ratio, "position": [0, 0.2 * height, 0],
               "rotation": [4, 30, -3], **mode} for height, ratio in cases]
    for (height, ratio), body in zip(cases, get_final_bodies(tmp_path, bodies, 600), strict=True):
        assert 0.5 - body["position"][1] / height == pytest.approx(ratio, abs=0.005), (height, ratio)
        assert get_up_axis(body)[1] > 0.9999, (height, ratio)


@pytest.mark.sanitize
def test_a_sphere_floats_at_its_draft(tmp_path):
    cases = list(itertools.product((0.025, 0.5, 20), (0.01, 0.1, 0.5, 0.917)))
    bodies = [{"radius": radius, "density": 1000 * ratio, "position": [0, radius, 0]} for radius, ratio in cases]
    for (radius, ratio), body in zip(cases, get_final_bodies(tmp_path, bodies), strict=True):
        draft = 0.5 - body["position"][1] / (2 * radius)
        assert draft == pytest.approx(get_sphere_draft(ratio), rel=0.005), (radius, ratio)


def test_a_polo_ball_released_under_water_surfaces_and_settles(tmp_path):
    ball = {"radius": 0.1106, "mass": 0.425, "position": [0, -1.5, 0]}
    pool = {"basin": {"size": [30, 20], "depth": 2}}
    heights = get_coordinates(simulate_bodies(tmp_path, [ball], 20, 1, water=pool), 0)
    assert 0.2 < max(heights) < 3
    assert 0.1106 - heights[-1] == pytest.approx(0.0371, abs=0.001)


def test_salt_water_floats_a_box_higher(tmp_path):
    [box] = get_final_bodies(tmp_path, [{"size": [4, 1, 4], "density": 600}], 60, water={"density": 1200})
    assert box["position"][1] == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("side", [0.2, 1])
def test_a_long_square_bar_floats_at_its_tilt(tmp_path, side):
    ratios = [0.1, 0.2, 0.22, 0.25, 0.27, 0.3, 0.5]
    ratios += [1 - ratio for ratio in ratios]
    bodies = [{"size": [10 * side, side, side], "density": 1000 * ratio, "rotation": [5, 0, 0]} for ratio in ratios]
    for ratio, body in zip(ratios, get_final_bodies(tmp_path, bodies), strict=True):
        roll = degrees(atan2(rotate_vector(body["rotation"], (0, 0, 1))[1], get_up_axis(body)[1])) % 90
        assert min(roll, 90 - roll) == pytest.approx(get_square_bar_tilt(ratio), abs=1), ratio


@pytest.mark.parametrize("mode", ["volume", "probes"])
def test_a_box_with_no_drag_heaves_at_its_natural_period_and_keeps_its_amplitude(tmp_path, mode):
    box = {"size": [2, 0.4, 2], "density": 500, "drag": 0, "added_mass": 0, "position": [0, 0.05, 0], "float": mode}
    heights = get_coordinates(simulate_bodies(tmp_path, [box], 120, 1), 0)
    assert measure_period(heights) == pytest.approx(0.897, rel=0.02)
    amplitudes = [height for _, height in find_peaks(heights)]
    assert max(amplitudes) < 0.0502 and amplitudes[-1] == pytest.approx(amplitudes[0], abs=1e-4)


@pytest.mark.parametrize("added_mass, seconds", [(0, 0.634), (0.5, 0.777)])
def test_added_mass_lengthens_the_heave_period_of_a_sphere(tmp_path, added_mass, seconds):
    ball = {"radius": 0.15, "density": 500, "drag": 0, "added_mass": added_mass, "position": [0, 0.01, 0]}
    heights = get_coordinates(simulate_bodies(tmp_path, [ball], 10, 1), 0)
    assert measure_period(heights) == pytest.approx(seconds, rel=0.03)


@pytest.mark.sanitize
def test_a_neutral_body_stays_and_a_dense_one_rests_on_the_floor(tmp_path):
    shapes = [{"size": [1, 0.5, 0.7]}, {"radius": 0.25}, {"shape": "capsule", "radius": 0.25, "rotation": [90, 0, 0]},
              {"size": [1, 0.5, 0.7], "float": "probes"}]
    bodies = [{**shape, "density": density, "position": [0, -2, 0]} for density in (1000, 1500) for shape in shapes]
    rest = get_final_bodies(tmp_path, bodies, 20, water={"basin": {"size": [60, 20], "depth": 5}}, spacing=3)
    for index, body in enumerate(rest):
        assert body["position"][1] == pytest.approx(-2 if index < len(shapes) else -4.75, abs=0.005), index


@pytest.mark.parametrize("mode", ["volume", "probes"])
def test_a_given_drag_is_the_only_drag(tmp_path, mode):
    body = {"density": 1000, "drag": 0.8, "added_mass": 0, "position": [0, -9, 0], "velocity": [0, 0, 3], "float": mode}
    dense_body = {**body, "density": 1200, "velocity": [0, 0, 0]}
    lines = simulate_bodies(tmp_path, [body, dense_body], 20, 60)
    assert get_coordinates(lines, 0, 2)[2] == pytest.approx(3 / 0.8 * (1 - exp(-1.6)), rel=0.01)
    assert get_coordinates(lines, 1)[-2] - get_coordinates(lines, 1)[-1] == pytest.approx(0.2 * G / 0.8, rel=0.001)


def test_damping_slows_a_body_in_the_air(tmp_path):
    body = {"position": [0, 1000, 0], "velocity": [0, 0, 2], "spin": [0, -40, 0],
            "linear_damping": 1, "angular_damping": 0.5}
    [end] = get_final_bodies(tmp_path, [body], 4)
    assert end["position"][2] == pytest.approx(2 * (1 - exp(-4)), rel=0.015)
    assert get_heading(end) == pytest.approx(80 * (1 - exp(-2)), rel=0.01)


def test_a_low_centre_of_mass_rights_a_body_and_a_high_one_capsizes_it(tmp_path):
    spar = {"shape": "capsule", "radius": 0.3, "length": 3, "rotation": [70, 0, 0]}
    low, high = get_final_bodies(tmp_path, [{**spar, "centre_of_mass": [0, y, 0]} for y in (-1.3, 1.3)])
    assert get_up_axis(low)[1] > 0.999 and get_up_axis(high)[1] < -0.999
    assert low["position"][1] == pytest.approx(0, abs=0.005)


@pytest.mark.sanitize
def test_meshes_float_by_their_true_volume(tmp_path):
    bodies = [{"mesh": "wedge", "density": 490}, {"mesh": "block", "density": 300}]
    wedge, block = get_final_bodies(tmp_path, bodies, 60)
    assert 0.5 - wedge["position"][1] == pytest.approx(sqrt(0.49), abs=0.005)
    assert -block["position"][1] - 0.25 == pytest.approx(0.3 * 0.5, abs=0.0025)


@pytest.mark.parametrize("size", [0.05, 0.5, 5, 50])
def test_a_dropped_body_settles_within_ten_oscillations(tmp_path, size):
    box = {"size": [3 * size, size, 2 * size]}
    shapes = [box, {**box, "float": "probes"}, {"radius": size / 2},
              {"shape": "capsule", "radius": size / 2, "length": 2 * size, "rotation": [90, 0, 0]}]
    bodies = [{**shape, "density": density, "position": [0, 1.5 * size, 0]}
              for shape in shapes for density in (50, 500, 900)]
    lines = simulate_bodies(tmp_path, bodies, 20 + 50 * sqrt(size), max(1, round(2 * sqrt(size))))
    for index in range(len(bodies)):
        heights = get_coordinates(lines, index)
        oscillation_count = sum(height > heights[-1] + 0.005 * size for _, height in find_peaks(heights))
        assert oscillation_count <= 10 and max(heights[-60:]) - min(heights[-60:]) < 0.002 * size, bodies[index]


def test_a_long_hull_averages_the_waves_along_its_length(tmp_path):
    # Two whole waves under a hull lift it by nothing, while a crate rides each one.
    water = {"waves": [{"length": 20, "amplitude": 0.3, "direction": 0, "steepness": 0}], "ripples": False}
    lines = simulate_bodies(tmp_path, [{"size": [40, 3, 8]}, {"size": [1, 0.4, 1]}], 40, 5, water=water)[240:]
    hull, crate = (max(get_coordinates(lines, index)) - min(get_coordinates(lines, index)) for index in (0, 1))
    assert hull < 0.06 and crate == pytest.approx(0.6, rel=0.15)


def test_a_crate_drifts_with_the_waves_but_more_slowly(tmp_path):
    [crate] = get_final_bodies(tmp_path, [{"size": [1, 0.5, 1]}], 120, water={"waves": SWELL, "ripples": False})
    x, _, z = crate["position"]
    assert degrees(atan2(z, x)) == pytest.approx(20, abs=10)
    assert 0.01 < hypot(x, z) / 120 < 0.1 * sqrt(G * 30 / (2 * pi))


def test_staggered_probes_match_probes_sampled_on_every_tick(tmp_path):
    raft = {"size": [4, 0.5, 3], "float": "probes", "probes": [3, 3]}
    unstaggered, staggered = (get_coordinates(simulate_bodies(tmp_path, [body], 10, 5, water=ROUGH), 0)
                              for body in (raft, {**raft, "probes_per_tick": 3}))
    assert max(abs(a - b) for a, b in zip(unstaggered, staggered)) < 0.01


@pytest.mark.parametrize("fit, samples", [
    ("centre", [(0.05, 0), (-0.05, 0), (0, 0.05), (0, -0.05)]),
    ("span", [(3, 0), (-3, 0), (0, 1), (0, -1)]),
    ("corners", [(3, 1), (-3, -1), (-3, 1), (3, -1)]),
])
def test_a_plane_body_sits_on_the_plane_through_its_samples(tmp_path, fit, samples):
    body = {"size": [6, 1, 2], "float": "plane", "fit": fit, "position": [0, 5, 0]}
    for line in simulate_bodies(tmp_path, [body], 5, 7, water={"waves": SWELL, "ripples": False})[1:]:
        [actual] = line["bodies"]
        heights = [get_gerstner_height(SWELL, x, z, line["tick"] / 60) for x, z in samples]
        expected = max(sum(heights) / 4, get_gerstner_height(SWELL, 0, 0, line["tick"] / 60))
        assert actual["position"] == pytest.approx([0, expected, 0], abs=5e-4)
        up = get_up_axis(actual)
        for axis in (0, 1):
            slope = sum(h * at[axis] for h, at in zip(heights, samples)) / sum(at[axis] ** 2 for at in samples)
            assert -up[2 * axis] / up[1] == pytest.approx(slope, abs=0.002)
        assert get_heading(actual) == pytest.approx(0, abs=1)


def test_push_makes_a_plane_body_sway_down_the_slope(tmp_path):
    # At the start the crest is at the origin, so the wave's face is about to pass, and its back slopes towards -x.
    lines = simulate_bodies(tmp_path, [{"float": "plane", "push": 1}], 60, 5, water={"waves": SWELL, "ripples": False})
    sway = get_coordinates(lines, 0, 0)
    assert sway[12] < -0.05 and 0.5 < max(sway[-60:]) - min(sway[-60:]) < 2


@pytest.mark.sanitize
def test_a_point_body_follows_one_water_particle(tmp_path):
    for line in simulate_bodies(tmp_path, [{"size": [0.2, 0.01, 0.1], "float": "point"}], 5, 7, water=ROUGH):
        x, y, z = line["bodies"][0]["position"]
        assert y == pytest.approx(get_gerstner_height(make_benchmark_waves(), x, z, line["tick"] / 60), abs=3e-4)
        assert hypot(x, z) < 2.2


def test_a_body_floats_the_same_100_km_from_the_origin(tmp_path):
    water = {"waves": [{"length": 25, "amplitude": 0.5, "direction": 0}], "ripples": False}
    box = {"size": [2, 0.5, 1], "rotation": [0, 30, 0]}
    near, far = get_final_bodies(tmp_path, [box, box], 20, water=water, spacing=100000)
    assert dist(near["position"], [far["position"][0] - 100000, *far["position"][1:]]) < 1e-3


def test_pull_gives_a_body_its_acceleration(tmp_path):
    pull = {"towards": [-300, 400], "acceleration": 0.5}
    [body] = get_final_bodies(tmp_path, [{"drag": 0, "added_mass": 0}], 4, pull=pull)
    assert body["position"] == pytest.approx([-0.6 * 4, 0, 0.8 * 4], abs=0.02)


def test_any_body_in_any_storm_stays_finite(tmp_path):
    rng = random.Random(7)
    bodies = [{"size": [10 ** rng.uniform(-2, 1.5) for _ in range(3)], "density": 10 ** rng.uniform(-0.5, 3),
               "float": rng.choice(["volume", "probes", "plane"]), "position": [0, rng.uniform(-20, 20), 0],
               "rotation": [rng.uniform(0, 360) for _ in range(3)],
               **rng.choice([{}, {"drag": 0}, {"drag": 500}, {"added_mass": 0}])} for _ in range(200)]
    scene = write_scene(tmp_path, {"water": {"sea": {"wind": 25}, "ripples": False},
                                   "bodies": arrange_in_row(bodies, 1000)})
    trace = tmp_path / "trace.jsonl"
    log = run("tidewire-server", "simulate", scene, "--ticks", 1800, "--trace", trace, "--trace-every", 60).stderr
    assert "reset" not in log  # the world resets a body that holds a NaN, which would hide it from the trace
    lines = read_trace(trace)
    assert len(lines) == 31 and len(lines[-1]["bodies"]) == len(bodies)
    for body in (body for line in lines for body in line["bodies"]):
        assert all(map(isfinite, body["position"] + body["rotation"]))
        assert abs(body["position"][1]) < 5000


def test_a_body_that_leaves_the_world_is_reset_and_logged(tmp_path):
    bodies = [{"position": [999000, 900, 0], "velocity": [250, 0, 0]}, {"position": [0, 0, 0]}]
    scene, trace = write_scene(tmp_path, {"bodies": bodies}), tmp_path / "trace.jsonl"
    log = run("tidewire-server", "simulate", scene, "--ticks", 250, "--trace", trace, "--trace-every", 250).stderr
    assert "reset" in log
    assert get_coordinates(read_trace(trace), 0, 0) == [999000, 999000]
