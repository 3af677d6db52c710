"""What is beyond a limit is refused at once, in little memory, and what is at the limit is not refused."""

from __future__ import annotations

from collections.abc import Iterator

import pytest

from conftest import probed_connection
from long_version import IS_LONG
from processes import cpu_seconds, memory_bytes
from psql import Connection, SqlError
from sqlstates import OUT_OF_MEMORY, PROGRAM_LIMIT_EXCEEDED

# Doing any of the refused work would take several times more of one or the other.
BYTES_TO_REFUSE = 96 << 20
CPU_SECONDS_TO_REFUSE = 1

# The arcs are 800,000 whole circles in 26 MB. The huge values are 128 MB each.
TABLES = """
CREATE SCHEMA limits; SET search_path = limits, public;
CREATE FUNCTION deeper(geom geometry, levels int) RETURNS geometry LANGUAGE plpgsql AS $$
BEGIN
    FOR level IN 1..levels LOOP geom := ST_Collect(ARRAY[geom]); END LOOP;
    RETURN geom;
END $$;
CREATE UNLOGGED TABLE inputs (spot geometry, line geometry, circles geometry, deep geometry, deepest geometry,
                              spots geometry[], huge_bytes bytea COMPRESSION lz4,
                              huge_vector float8[] COMPRESSION lz4);
INSERT INTO inputs
SELECT 'POINT(0 0)', 'LINESTRING(0 0, 1 0)',
       ST_GeomFromWKB('\\x0000000008'::bytea || int4send(1600001) || decode(repeat(
           encode(float8send(0) || float8send(0) || float8send(1) || float8send(0), 'hex'), 800000)
           || repeat('00', 16), 'hex')),
       deeper('POINT(0 0)', 257), deeper('POINT(0 0)', 256), array_fill('POINT(0 0)'::geometry, '{11600}'),
       repeat(repeat('x', 1 << 10), 1 << 17)::bytea, array_fill(0::float8, ARRAY[1 << 24]);
"""


def curve_calls(value: str, densify: str = "1") -> list[str]:
    """Every form of curve function, with a bad value on side b."""
    forms = [
        "{0}Distance(spot::{1}, {2}::{1}, {3})",
        "{0}Within(spot::{1}, {2}::{1}, 9e9, {3})",
        "{0}Line(spot::{1}, {2}::{1}, {3})",
        "{0}Pairwise(ARRAY[spot::{1}], ARRAY[{2}::{1}], {3})",
        "{0}Matrix(ARRAY[spot::{1}], ARRAY[{2}::{1}], {3})",
        "{0}Join(ARRAY[spot::{1}], ARRAY[{2}::{1}], 1, densify => {3})",
        "{0}JoinQuery('SELECT 1, spot::{1} FROM inputs', 'SELECT 1, {2}::{1} FROM inputs',"
        " 1, densify => {3})",
    ]
    # PostGIS has no arcs on the globe, and needs a box for a geography.
    types = ["geometry", "geography"] if value == "line" else ["geometry"]
    return [
        form.format(f"VS_{measure}", type_, value, densify)
        for form in forms
        for measure in ("Hausdorff", "Frechet")
        for type_ in types
    ]


def vector_calls(vector: str, options: str = "") -> list[str]:
    side = f"$$SELECT 1, {vector} FROM inputs$$"
    return [
        f"VS_DistanceJoinQuery({side}, {side}, 1{options})",
        f"VS_NeighborCount({vector}, 1{options}) OVER ()",
        f"VS_ClusterCLUE({vector}, 1, 1{options}) OVER ()",
        f"VS_CLUEDetails({vector}, 1, 1{options}) OVER ()",
    ]


def descriptor_calls(value: str) -> list[str]:
    side = f"$$SELECT 1, {value} FROM inputs$$"
    return [f"VS_HammingDistance({value}, {value})", f"VS_HammingJoinQuery({side}, {side})"]


def bits(count: int) -> list[str]:
    values = (f"repeat('x', {(count + 7) // 8})::bytea", f"repeat('1', {count})::varbit")
    return [
        call for v in values for call in (*descriptor_calls(v), f"VS_HammingJoin(ARRAY[{v}], ARRAY[{v}])")
    ]


MANY = "'SELECT generate_series(1, 2000000000), {}'"
BEYOND = {
    "samples": (PROGRAM_LIMIT_EXCEEDED, curve_calls("line", "1e-8") + curve_calls("line", "1e-19")),
    "arcs": (PROGRAM_LIMIT_EXCEEDED, curve_calls("circles")[:: 1 if IS_LONG else 5]),
    "depth": (PROGRAM_LIMIT_EXCEEDED, curve_calls("deep")),
    "dimensions": (
        PROGRAM_LIMIT_EXCEEDED,
        vector_calls("array_fill(0::float8, '{9}')")
        + vector_calls("huge_vector")
        + vector_calls("ARRAY[0::float8]", ", dims => 9")
        + vector_calls("ARRAY[0::float8]", ", period => array_fill(0::float8, '{9}')"),
    ),
    "bits": (PROGRAM_LIMIT_EXCEEDED, bits(65537) + descriptor_calls("huge_bytes")),
    "array": (
        PROGRAM_LIMIT_EXCEEDED,
        [
            f"VS_{measure}Matrix(({a})::{type_}[], ({b})::{type_}[])"
            # The last two are too large only with the bitmap of their NULLs.
            for a, b in (
                ("spots", "spots"),
                ("spots[:11550] || '{NULL}'", "spots[:11550]"),
                ("spots[:11550]", "spots[:11550] || 'POINT EMPTY'::geometry"),
            )
            for measure in ("Hausdorff", "Frechet")
            for type_ in ("geometry", "geography")
        ],
    ),
    "work_mem": (
        OUT_OF_MEMORY,
        [
            *curve_calls("line", "1.1e-8"),
            *(
                f"VS_{kind}JoinQuery({MANY.format(value)}, {MANY.format(value)}, 1)"
                for kind, value in (
                    ("Frechet", "ST_Point(0, 0)"),
                    ("Distance", "ST_Point(0, 0)"),
                    ("Hamming", "1::bigint"),
                )
            ),
        ],
    ),
}


@pytest.fixture(scope="module")
def _inputs(database: str) -> None:
    with probed_connection(database) as sql:
        sql.run(TABLES)


@pytest.fixture
def capped(probed: Connection, _inputs: None) -> Iterator[Connection]:
    """Its backend can get only so much more memory, of any kind."""
    probed.run("SET search_path = limits, public; SET vibespatial.max_threads = 1")
    probed.run("SELECT VS_FrechetMatrix(ARRAY[spot::geography], ARRAY[spot::geography]) FROM inputs")
    probed.run(f"SELECT cap_memory({memory_bytes(probed.pid, 'VmSize') + BYTES_TO_REFUSE})")
    yield probed
    probed.run("SELECT cap_memory(-1)")
    probed.run("RESET vibespatial.work_mem; RESET vibespatial.max_threads")


def refusal(sql: Connection, statement: str) -> SqlError:
    start = cpu_seconds(sql.pid)
    with pytest.raises(SqlError) as refused:
        sql.run(statement)
    assert cpu_seconds(sql.pid) - start < CPU_SECONDS_TO_REFUSE, statement
    return refused.value


@pytest.mark.parametrize("limit", BEYOND)
def test_beyond_a_limit_a_call_is_refused_at_once(capped: Connection, limit: str) -> None:
    sqlstate, calls = BEYOND[limit]
    capped.run(f"SET vibespatial.work_mem = '{'8MB' if limit == 'work_mem' else '100GB'}'")
    for call in calls:
        # From a select list, PostgreSQL 18 copies a join's arguments into a plan, beyond the cap.
        query = f"SELECT FROM inputs, {call}" if "Join" in call else f"SELECT {call} FROM inputs"
        error = refusal(capped, query)
        assert error.sqlstate == sqlstate, f"{call}: {error}"
        assert "HINT" in str(error)
        assert ("vibespatial.work_mem is too small" in str(error)) == (limit == "work_mem")


def test_a_partition_beyond_work_mem_is_refused(capped: Connection) -> None:
    capped.run("SET vibespatial.work_mem = '1MB'")
    for call in vector_calls("ARRAY[i::float8]")[1:]:
        error = refusal(capped, f"SELECT {call} FROM generate_series(1, 100000) i")
        assert (error.sqlstate, "vibespatial.work_mem is too small" in str(error)) == (OUT_OF_MEMORY, True)


def test_a_call_within_work_mem_survives_a_system_without_memory(capped: Connection) -> None:
    capped.run("SET vibespatial.work_mem = '100GB'")
    for call in (*curve_calls("line", "1.1e-8"), "VS_FrechetMatrix(spots[:11000], spots[:11000])"):
        assert refusal(capped, f"SELECT {call} FROM inputs").sqlstate == OUT_OF_MEMORY, call


def test_a_matrix_that_fits_by_its_nulls_is_not_beyond_the_limit(capped: Connection) -> None:
    """NULLs take no room, so this gets as far as asking for the gigabyte that the cap denies."""
    call = "VS_FrechetMatrix(spots[:11000] || array_fill(NULL::geometry, '{550}'), spots[:11550])"
    assert refusal(capped, f"SELECT {call} FROM inputs").sqlstate == OUT_OF_MEMORY


def test_at_a_limit_a_call_runs(capped: Connection) -> None:
    for call in (*curve_calls("deepest"), *vector_calls("array_fill(0::float8, '{8}')"), *bits(65536)):
        assert capped.run(f"SELECT count(v) FROM (SELECT {call} AS v FROM inputs) rows") == "1", call
