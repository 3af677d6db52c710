"""Seeded random point joins and counts against brute force in SQL, with ties and points on the radius."""

from __future__ import annotations

import random

import pytest

from psql import Connection


def store_points(sql: Connection, rng: random.Random, points: list[list[float]], value: str) -> None:
    """Adds piles, repeated ids, groups and weights. `value` makes the point from the float8[] `c`."""
    points += [rng.choice(points[:3]) for _ in range(60)]
    rng.shuffle(points)
    rows = ", ".join(
        f"({position}, {rng.randrange(150)}, {rng.randrange(3)}, {rng.randrange(5)}, ARRAY{point}::float8[])"
        for position, point in enumerate(points, 1)
    )
    sql.run(f"""
        DROP TABLE IF EXISTS points, pairs;
        CREATE TEMP TABLE points AS
        SELECT *, {value} AS point FROM (VALUES {rows}) v(position, id, grp, weight, c)""")


def store_pairs(sql: Connection, distance: str, source: str = "points a, points b") -> None:
    sql.run(f"""
        CREATE TEMP TABLE pairs AS
        SELECT a.position AS a, b.position AS b, a.id AS a_id, b.id AS b_id, a.grp = b.grp AS same_group,
               b.weight, {distance} AS distance
        FROM {source}""")


def a_distance(sql: Connection, rng: random.Random) -> str:
    """That of some pair, more often a near one, or else the largest."""
    share = rng.choice([0, 0.06, 0.1, 0.2, rng.random(), 0.999, 1])
    return sql.run(f"SELECT percentile_disc({share}) WITHIN GROUP (ORDER BY distance) FROM pairs")


def check_join(sql: Connection, rng: random.Random, space: str) -> None:
    k = rng.choice([None, 1, 3, 8, 40])
    radius = a_distance(sql, rng) if k is None or rng.random() < 0.5 else "Infinity"
    same_id, coincident = rng.random() < 0.5, rng.random() < 0.3
    group_rule = rng.choice(["true", "same_group", "NOT same_group"])
    side = f"'SELECT id, point{'' if group_rule == 'true' else ', grp'} FROM points ORDER BY position'"
    join = f"""VS_DistanceJoinQuery({side}, {side}, '{radius}', {k or "NULL"}, {same_id}, {coincident},
                                    {space}, exclude_same_group => {group_rule.startswith("NOT")})"""
    brute_force = f"""
        SELECT a_id::int8, b_id::int8, distance, rank
        FROM (SELECT *, row_number() OVER (PARTITION BY a ORDER BY distance, b_id, b) AS rank FROM pairs
              WHERE distance <= '{radius}' AND {group_rule}
                AND NOT ({same_id} AND a_id = b_id) AND NOT ({coincident} AND distance = 0)) ranked
        WHERE rank <= {k or "rank"} ORDER BY a, rank"""
    ours = f"SELECT a_id, b_id, distance, rank FROM {join}"
    same = f"SELECT ARRAY(SELECT r FROM ({ours}) r) = ARRAY(SELECT r FROM ({brute_force}) r)"
    assert sql.run(same) == "t", join


def check_count(sql: Connection, rng: random.Random, space: str) -> None:
    radius, weight, coincident = a_distance(sql, rng), rng.choice(["1", "weight"]), rng.random() < 0.3
    count = f"VS_NeighborCount(point, '{radius}', {weight}, {coincident}, {space})"
    is_neighbour = f"a <> b AND distance <= '{radius}' AND NOT ({coincident} AND distance = 0)"
    expected = sql.run(
        f"SELECT coalesce(sum({weight}) FILTER (WHERE {is_neighbour}), 0) FROM pairs GROUP BY a ORDER BY a"
    )
    assert sql.run(f"SELECT {count} OVER () FROM points ORDER BY position") == expected, count


def check_both(sql: Connection, rng: random.Random, engine: str, space: str, times: int) -> None:
    for _ in range(times):
        sql.run(f"SET vibespatial.max_threads = {rng.choice([1, 3])}")
        sql.run(f"SET vibespatial.work_mem = '{rng.choice(['2MB', '2GB'])}'")
        check_count(sql, rng, space)
        check_join(sql, rng, space)
        assert sql.last_engine() == engine


def flat_distance(metric: str, period: list[float]) -> str:
    gaps = []
    for axis, length in enumerate(period, 1):
        gap = f"abs(a.c[{axis}] - b.c[{axis}])"
        if length:
            rest = f"({gap} - {length} * floor({gap} / {length}))"  # exact for a power of two
            gap = f"least({rest}, {length} - {rest})"
        gaps.append(gap)
    if metric == "l2":
        return f"sqrt({' + '.join(f'{gap} * {gap}' for gap in gaps)})"
    return " + ".join(gaps) if metric == "l1" else f"greatest({', '.join(gaps)})"


@pytest.mark.parametrize("metric", ["l2", "l1", "linf"])
def test_flat_points_equal_brute_force(sql: Connection, engine: str, metric: str) -> None:
    rng = random.Random(metric)
    for dims, value in [(2, "ST_Point(c[1], c[2])"), (3, "ST_PointZ(c[1], c[2], c[3])"), (1, "c"), (8, "c")]:
        origin, step = rng.choice([0, 5e6]), rng.choice([0.1, 0.25])
        points = [[origin + step * rng.randint(-8, 8) for _ in range(dims)] for _ in range(100)]
        store_points(sql, rng, [*points, [1e12] * dims], value)
        period = [rng.choice([0, 0.5, 2]) for _ in range(dims)] if rng.random() < 0.5 else [0.0] * dims
        store_pairs(sql, flat_distance(metric, period))
        check_both(sql, rng, engine, f"metric => '{metric}', dims => {dims}, period => ARRAY{period}", 2)


@pytest.mark.parametrize("use_spheroid", [True, False])
@pytest.mark.parametrize("step", [1e-5, 0.5, 15])
def test_geography_equals_brute_force(sql: Connection, engine: str, use_spheroid: bool, step: float) -> None:
    """ST_Distance checks the distances of all pairs. Those then decide thresholds and ties to the bit."""
    rng = random.Random(f"{use_spheroid} {step}")
    centres = [(180, 0), (0, 0), (0, 90), (40, -50), (-140, 50)]
    points = [
        [longitude + step * rng.randint(-3, 3), min(90, latitude + step * rng.randint(-2, 2))]
        for longitude, latitude in centres * 24
    ]
    store_points(sql, rng, points, "ST_Point(c[1], c[2])::geography")
    space = f"use_spheroid => {use_spheroid}"
    side = "ARRAY(SELECT point FROM points ORDER BY position)"
    store_pairs(
        sql,
        f"abs(distance - ST_Distance(a.point, b.point, {use_spheroid})) AS error, distance",
        f"""VS_DistanceJoin({side}, {side}, 'Infinity', {space})
            JOIN points a ON a.position = a_id JOIN points b ON b.position = b_id""",
    )
    assert sql.run("SELECT count(*) FROM pairs WHERE error < 1e-6") == str(len(points) ** 2)
    check_both(sql, rng, engine, space, 6)
