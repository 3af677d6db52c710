"""A join that only feeds counts makes no pairs, and the counts are the usual ones."""

from __future__ import annotations

import pytest

from node_checks import check, nodes, usual_rows
from psql import Connection

pytestmark = pytest.mark.usefixtures("parallel_tables")

SERIAL = "SET max_parallel_workers_per_gather = 0"
NEAR = "ST_DWithin(a.geom, b.geom, 10)"


@pytest.mark.parametrize(
    "query, side",
    [
        ("SELECT a.id, count(*) FROM visitors a JOIN crowd b ON {on} GROUP BY a.id", "outer row"),
        (
            "SELECT a.label, count(b.id), count(a.score), count(*)"
            " FROM visitors a LEFT JOIN crowd b ON {on} GROUP BY 1",
            "outer row",
        ),
        (
            "SELECT a.id % 9 FROM visitors a JOIN crowd b ON {on} GROUP BY 1 HAVING count(*) % 2 = 1",
            "outer row",
        ),
        ("SELECT b.id, count(a.id) FROM visitors a LEFT JOIN crowd b ON {on} GROUP BY b.id", "inner row"),
        (
            "SELECT b.kind + 1, count(nullif(b.id, 7)) FROM visitors a JOIN crowd b ON {on} GROUP BY 1",
            "inner row",
        ),
        (
            "SELECT count(*), count(a.id), count(b.*) FROM visitors a LEFT JOIN crowd b ON {on}",
            "row of either side",
        ),
    ],
)
@pytest.mark.parametrize(
    "settings", ["", SERIAL, "SET enable_hashagg = off"], ids=["parallel", "serial", "sorted"]
)
def test_counts_are_the_usual_ones(
    sql: Connection, engine: str, query: str, side: str, settings: str
) -> None:
    sql.run(settings)
    query = query.format(on=NEAR)
    assert check(sql, query)
    [node] = nodes(sql, query, "ANALYZE, VERBOSE")
    assert node["Counted By"] == side
    assert node["Counted Pairs"] > 8000
    assert node["Engine"] == engine


@pytest.mark.parametrize(
    "on",
    ["ST_DWithin(a.geom, b.geom, 70.5)", "VS_DWithin(a.geom, b.geom, 70)", "ST_DWithin(a.geog, b.geog, 70)"],
)
def test_many_matches_are_not_even_listed(sql: Connection, engine: str, on: str) -> None:
    sql.run(SERIAL)
    query = f"SELECT a.id, count(b.id) FROM visitors a LEFT JOIN sites b ON {on} GROUP BY 1"
    assert check(sql, query)
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Candidates"] < node["Counted Pairs"] / 10
    assert node["Engine"] == engine


@pytest.mark.parametrize(
    "on",
    [
        "ST_Distance(a.geom, b.geom) < 25",
        "ST_DWithin(a.geom, b.geom, 25)",
        "ST_DWithin(a.geom, b.geom, 4 * b.reach)",
        "ST_DWithin(a.geom, b.geom, 4 * a.reach)",
        "ST_Contains(ST_Expand(a.geom, 20), b.geom)",
        "ST_DWithin(a.shape, b.shape, 20)",
        "VS_Distance(a.geom, b.geom) < 0",
        "VS_DWithin(a.line, b.line, 20, 'frechet')",
    ],
)
@pytest.mark.parametrize(
    "settings", ["", f"{SERIAL}; SET vibespatial.work_mem = '1MB'"], ids=["parallel", "blocks"]
)
def test_pairs_in_doubt_are_still_tested(sql: Connection, on: str, settings: str) -> None:
    sql.run(settings)
    for key in ("a.id", "b.id"):
        assert check(sql, f"SELECT {key}, count(*) FROM visitors a LEFT JOIN sites b ON {on} GROUP BY 1")


def test_a_column_with_nulls_is_counted_pair_by_pair(sql: Connection) -> None:
    query = f"SELECT a.id, count(b.score) FROM visitors a LEFT JOIN sites b ON {NEAR} GROUP BY 1"
    assert check(sql, query)
    assert nodes(sql, query, "ANALYZE")[0]["Counted Pairs"] == 0


@pytest.mark.parametrize("settings", ["", SERIAL], ids=["parallel", "serial"])
def test_no_pairs_count_as_0(sql: Connection, settings: str) -> None:
    sql.run(settings)
    query = """SELECT count(*), count(b.id)
               FROM visitors a JOIN crowd b ON ST_DWithin(ST_Translate(a.geom, 999, 0), b.geom, 1)"""
    assert check(sql, query) == ["0|0"]


def test_a_kept_plan_counts_each_time(sql: Connection) -> None:
    query = "SELECT count(*) FROM visitors a JOIN crowd b ON ST_DWithin(a.geom, b.geom, {})"
    sql.run(f"SET plan_cache_mode = force_generic_plan; PREPARE pairs (float8) AS {query.format('$1')}")
    counts = [sql.run(f"EXECUTE pairs({radius})") for radius in (20, 5, 20)]
    assert counts == [usual_rows(sql, query.format(radius))[0] for radius in (20, 5, 20)]


def test_a_count_in_a_subquery_is_rescanned(sql: Connection) -> None:
    assert check(
        sql,
        """SELECT r, (SELECT count(*) FROM visitors a JOIN crowd b ON ST_DWithin(a.geom, b.geom, r))
           FROM generate_series(0, 20, 5) r""",
    )


@pytest.mark.parametrize(
    "select, rest",
    [
        ("count(*), sum(b.id)", ""),
        ("count(DISTINCT b.kind)", ""),
        ("count(*) FILTER (WHERE b.kind = 1)", ""),
        ("count(nullif(a.kind, b.kind))", ""),
        ("count(nullif(a.id, -random()))", ""),
        ("count(*)", "AND a.id < b.id"),
        ("count(*)", "GROUP BY a.kind, b.kind"),
        ("count(*)", "GROUP BY ROLLUP (a.kind)"),
        ("a.id, count(nullif(b.kind, 1))", "GROUP BY 1"),
    ],
)
def test_other_aggregations_get_each_pair(sql: Connection, select: str, rest: str) -> None:
    query = f"SELECT {select} FROM visitors a JOIN crowd b ON {NEAR} {rest}"
    assert check(sql, query)
    assert "Counted By" not in nodes(sql, query)[0]
