"""Both curve distances on the sphere by brute force, through spherical trigonometry."""

from __future__ import annotations

import math

RADIUS = 6371008.771415059

# Longitudes and latitudes, in radians.
Place = tuple[float, float]


def parse(wkt: str) -> list[Place]:
    """Of a point or a line."""
    pairs = (pair.split() for pair in wkt.partition("(")[2].rstrip(")").split(","))
    return [(math.radians(float(x)), math.radians(float(y))) for x, y in pairs]


def _course(start: Place, end: Place) -> tuple[float, float]:
    """The angle between two places, and the bearing at the start."""
    turn = end[0] - start[0]
    sag = 2 * math.cos(end[1]) * math.sin(turn / 2) ** 2
    east = math.cos(end[1]) * math.sin(turn)
    north = math.sin(end[1] - start[1]) + math.sin(start[1]) * sag
    up = math.cos(end[1] - start[1]) - math.cos(start[1]) * sag
    return math.atan2(math.hypot(east, north), up), math.atan2(east, north)


def _to_line(place: Place, line: list[Place], legs: list[tuple[float, float]]) -> float:
    courses = [_course(vertex, place) for vertex in line]
    nearest = min(angle for angle, _ in courses)
    for (angle, bearing), (length, heading) in zip(courses, legs, strict=False):
        along = math.atan2(math.sin(angle) * math.cos(bearing - heading), math.cos(angle))
        if 0 < along < length:
            nearest = min(nearest, abs(math.asin(math.sin(angle) * math.sin(bearing - heading))))
    return nearest


def hausdorff(a: list[Place], b: list[Place]) -> float:
    def one_way(places: list[Place], line: list[Place]) -> float:
        legs = list(map(_course, line, line[1:]))
        return max(_to_line(place, line, legs) for place in places)

    return RADIUS * max(one_way(a, b), one_way(b, a))


def frechet(a: list[Place], b: list[Place]) -> float:
    above = [0.0] + [math.inf] * len(b)
    for p in a:
        row = [math.inf]
        for j, q in enumerate(b):
            row.append(max(_course(p, q)[0], min(above[j], above[j + 1], row[j])))
        above = row
    return RADIUS * above[-1]
