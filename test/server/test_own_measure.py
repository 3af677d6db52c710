"""The measure of examples/dtw.cpp, in a copy of the library that has that one file more."""

import json
import math
import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pytest

from conftest import fresh_database
from probe import copy_for_server
from psql import Connection, SqlError
from stopping import assert_cancel_stops

Line = tuple[tuple[int, int], ...]

PENALTY = 0.5
_random = random.Random(1)
LINES = [
    tuple((_random.randrange(20), _random.randrange(20)) for _ in range(_random.randint(2, 9)))
    for _ in range(40)
]


@cache
def dtw(a: Line, b: Line) -> float:
    if not a or not b:
        return math.inf if a or b else 0
    before = min(dtw(a[:-1], b[:-1]), dtw(a[:-1], b) + PENALTY, dtw(a, b[:-1]) + PENALTY)
    return math.sqrt((a[-1][0] - b[-1][0]) ** 2 + (a[-1][1] - b[-1][1]) ** 2) + before


@pytest.fixture(scope="module")
def own() -> Iterator[Connection]:
    """Without the extension, since one backend cannot load both libraries."""
    script = (Path(__file__).parents[2] / "examples/dtw.sql").read_text()
    library = copy_for_server("with-dtw.so")
    with fresh_database("vibespatial_own_measure") as name, Connection(name) as sql:
        sql.run("CREATE EXTENSION postgis; CREATE TABLE lines (id bigint, geom geometry)")
        sql.run(script.replace("MODULE_PATHNAME", str(library)).replace("@extschema@", "public"))
        for i, line in enumerate(LINES):
            sql.run(f"INSERT INTO lines VALUES ({i}, 'LINESTRING({','.join(f'{x} {y}' for x, y in line)})')")
        # With a card or without, this fails whatever reaches the service.
        sql.run("SET vibespatial.engine = gpu")
        yield sql


def test_a_pair_is_densified_and_measured(own: Connection) -> None:
    pair = "'LINESTRING(0 0, 2 0)'::geometry, 'LINESTRING(0 3, 2 3)'"
    assert own.run(f"SELECT VS_DtwDistance({pair}), VS_DtwDistance({pair}, densify => 0.5)") == "6|9"
    assert own.run(f"SELECT VS_DtwWithin({pair}, 6), VS_DtwWithin({pair}, 5.999)") == "t|f"


def test_a_pair_large_enough_for_a_card_stays_on_the_cpu(own: Connection) -> None:
    call = "VS_DtwDistance('LINESTRING(0 0, 2 0)'::geometry, 'LINESTRING(0 3, 2 3)', 1 / 2048.0)"
    assert float(own.run(f"SELECT {call}")) == 3 * 2049


def test_a_sum_on_the_sphere_may_exceed_half_its_circumference(own: Connection) -> None:
    call = "VS_DtwDistance('POINT(0 90)'::geography, 'LINESTRING(0 0, 10 0, 20 0, 30 0)')"
    assert float(own.run(f"SELECT {call}")) == pytest.approx(2 * math.pi * 6371008.7714, rel=1e-10)


def test_batches_equal_the_recurrence(own: Connection) -> None:
    def batch(form: str) -> object:
        arrays = "array_agg(geom ORDER BY id), array_agg(geom ORDER BY id DESC)"
        return json.loads(own.run(f"SELECT to_json(VS_Dtw{form}({arrays}, penalty => {PENALTY})) FROM lines"))

    assert batch("Matrix") == [[dtw(a, b) for b in reversed(LINES)] for a in LINES]
    assert batch("Pairwise") == [dtw(a, b) for a, b in zip(LINES, reversed(LINES), strict=True)]


@pytest.mark.parametrize(
    "join",
    [
        "VS_DtwJoinQuery('TABLE lines', 'TABLE lines', {})",
        """(SELECT array_agg(id) AS ids, array_agg(geom) AS geoms FROM lines) l,
           VS_DtwJoin(ids, geoms, ids, geoms, {})""",
    ],
    ids=["queries", "arrays"],
)
def test_a_join_equals_brute_force(own: Connection, join: str) -> None:
    options = f"max_distance => 30, k => 3, exclude_same_id => true, penalty => {PENALTY}"
    rows = f"SELECT json_agg(ARRAY[a_id, distance, b_id] ORDER BY a_id, rank) FROM {join.format(options)}"
    ranked = [sorted([i, dtw(a, b), j] for j, b in enumerate(LINES) if j != i) for i, a in enumerate(LINES)]
    expected = [match for matches in ranked for match in matches[:3] if match[1] <= 30]
    assert len(LINES) < len(expected) < 3 * len(LINES)
    assert json.loads(own.run(rows)) == expected


def test_an_error_names_the_function(own: Connection) -> None:
    with pytest.raises(SqlError, match="mixed SRIDs in VS_DtwDistance"):
        own.run("SELECT VS_DtwDistance('SRID=3857;POINT(0 0)'::geometry, 'SRID=4326;POINT(0 0)')")


def test_a_long_call_can_be_cancelled(own: Connection, observer: Connection) -> None:
    call = "VS_DtwDistance('LINESTRING(0 0, 1 0)'::geometry, 'LINESTRING(0 1, 1 1)', 5e-6)"
    assert_cancel_stops(own, observer, f"SELECT {call}")
