"""Geometry on the bodies in a trace."""

from math import atan2, degrees


def rotate_vector(rotation, vector):
    x, y, z, w = rotation
    a, b, c = vector
    tx, ty, tz = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return (a + w * tx + y * tz - z * ty, b + w * ty + z * tx - x * tz, c + w * tz + x * ty - y * tx)


def get_up_axis(body):
    return rotate_vector(body["rotation"], (0, 1, 0))


def get_heading(body):
    x, _, z = rotate_vector(body["rotation"], (1, 0, 0))
    return degrees(atan2(z, x))


def get_coordinates(lines, index, axis=1):
    return [line["bodies"][index]["position"][axis] for line in lines]


def arrange_in_row(bodies, spacing):
    """Spreads bodies along x, so that one run tests them all and none meets another."""
    return [{**body, "position": [index * spacing, body.get("position", [0, 0, 0])[1], 0]}
            for index, body in enumerate(bodies)]
