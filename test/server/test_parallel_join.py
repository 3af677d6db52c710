"""The processes of a parallel plan share the inner side of a VibeSpatialJoin, and give the usual rows."""

from __future__ import annotations

import pytest

from join_forms import METHODS, TYPES
from node_checks import check, nodes, shared_node, switch, usual_rows
from psql import Connection, SqlError

pytestmark = pytest.mark.usefixtures("parallel_tables")

NEAR = "ST_DWithin(a.geom, b.geom, 10)"
PAIRS = "SELECT a.id, b.id, b.label FROM slow_visitors a LEFT JOIN {b} b ON {on}"


def rows_given(scan: dict) -> float:
    return scan["Actual Rows"] * scan["Actual Loops"]


@pytest.mark.parametrize(
    "on",
    [
        NEAR,
        f"{NEAR} AND a.kind = b.kind",
        "ST_DWithin(a.geom, b.geom, a.reach)",
        "ST_DWithin(a.geog, b.geog, 11)",
        "VS_DWithin(a.geog, b.geog, 11)",
        "ST_Intersects(ST_Expand(a.geom, 9), b.geom)",
        "ST_DWithin(a.geom, b.shape, 6)",
        "VS_DWithin(a.shape, b.shape, 6)",
        "ST_HausdorffDistance(a.line, b.line) < 12",
        "VS_DWithin(a.line, b.line, 30, 'dtw')",
        "VS_FrechetWithin(a.line, b.line, 12, 0.5)",
        "VS_DWithin(a.trip, b.trip, 9, 'approach')",
        "VS_HammingDistance(a.bits, b.bits) < 4 AND costly(a.id + b.id)",
    ],
)
def test_each_kind_of_value_is_shared(sql: Connection, engine: str, on: str) -> None:
    sql.run(METHODS["Hash Join" if "kind" in on else "Nested Loop"])
    sql.run("SET vibespatial.work_mem = '12MB'")  # for several pieces
    query = PAIRS.format(b="sites", on=on)
    assert len(check(sql, query)) > 250
    node = shared_node(sql, query)
    assert node["Engine"] == (
        "cpu" if "ST_Intersects" in on or "ST_DWithin(a.geom, b.shape" in on else engine
    )


def test_the_inner_side_is_read_once_and_by_several(sql: Connection) -> None:
    share = shared_node(sql, PAIRS.format(b="slow_sites", on=NEAR))["Plans"][-1]
    assert rows_given(share) == pytest.approx(2400, abs=2)
    assert max(worker["Actual Rows"] for worker in share["Workers"]) < 2400


@pytest.mark.parametrize("kind", [kind for kind in TYPES if kind != "nested"])
@pytest.mark.parametrize("inner", ["sites", "sites_parts"])
def test_each_type_of_join_gives_the_usual_rows(sql: Connection, kind: str, inner: str) -> None:
    query = TYPES[kind].replace("b.price", "b.score").format(a="slow_visitors", b=inner, on=NEAR)
    if kind in ("right", "full"):
        sql.run(METHODS["Hash Join"])
        query += " AND a.kind = b.kind"
    assert check(sql, query)


@pytest.mark.parametrize(
    "kind, query",
    [
        ("Right", "SELECT a.id, b.id FROM slow_sites a RIGHT JOIN slow_visitors b ON {on}"),
        ("Full", "SELECT a.id, b.id FROM slow_sites a FULL JOIN slow_visitors b ON {on}"),
        (
            "Right Anti",
            "SELECT b.id FROM slow_visitors b WHERE NOT EXISTS"
            " (SELECT FROM slow_crowd a WHERE a.id = b.id AND ST_DWithin(a.geom, b.line, 150))",
        ),
    ],
)
@pytest.mark.parametrize("leader", ["on", "off"])
def test_right_joins_share_their_marks(
    sql: Connection, engine: str, kind: str, query: str, leader: str
) -> None:
    if int(sql.run("SHOW server_version_num")) < 160000:
        pytest.skip("this server has no parallel right join")
    sql.run(f"{METHODS['Hash Join']}; SET parallel_leader_participation = {leader}")
    sql.run("SET parallel_setup_cost = 0")
    query = query.format(on="a.kind = b.kind AND ST_DWithin(a.geom, b.line, 2) AND a.id <> b.id")
    assert len(check(sql, query)) > 20
    assert shared_node(sql, query)["Plans"][0]["Join Type"] == kind
    # Here the processes find the side too large, and must all turn to the usual join.
    sql.run("SET vibespatial.work_mem = '1MB'")
    check(sql, query.replace("b.id FROM", "b.id, b.label FROM").replace("slow_visitors", "slow_sites"))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT a.id, b.id FROM slow_visitors a LEFT JOIN crowd b ON {on}",
        "SELECT a.id FROM slow_visitors a"
        " WHERE NOT EXISTS (SELECT FROM crowd b WHERE {on} AND b.id % 9 < a.kind)",
        "SELECT a.id, count(b.id) FROM slow_visitors a LEFT JOIN crowd b ON {on} GROUP BY 1",
    ],
)
def test_a_side_that_is_too_large_goes_to_files_in_blocks(sql: Connection, engine: str, query: str) -> None:
    sql.run("SET vibespatial.work_mem = '2MB'")
    query = query.format(on="ST_DWithin(a.geom, b.geom, 5)")
    assert check(sql, query)
    node = shared_node(sql, query)
    assert node["Inner Blocks"] > 3
    assert node["Shared Memory"] <= 2048
    assert node["Shared Files"] > 0
    assert rows_given(node["Plans"][-1]) == pytest.approx(24000, abs=2)
    assert sql.run("SELECT count(*) FROM pg_ls_tmpdir()") == "0"


@pytest.mark.parametrize("limit", ["0", "1MB"])
def test_without_room_for_files_each_process_goes_on_alone(sql: Connection, limit: str) -> None:
    sql.run(f"SET vibespatial.work_mem = '2MB'; SET temp_file_limit = '{limit}'")
    query = "SELECT a.id, b.id FROM slow_visitors a LEFT JOIN crowd b ON ST_DWithin(a.geom, b.geom, 5)"
    assert check(sql, query)
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Engine"] == "cpu"


@pytest.mark.parametrize(
    "setting", ["max_parallel_workers = 0", "max_parallel_workers = 1", "parallel_leader_participation = off"]
)
def test_any_of_the_processes_may_be_missing(sql: Connection, setting: str) -> None:
    sql.run(f"SET {setting}")
    query = PAIRS.format(b="sites", on=NEAR)
    assert check(sql, query)
    shared_node(sql, query)


def test_a_reader_may_run_out_of_outer_rows(sql: Connection) -> None:
    query = f"SELECT a.id, b.id FROM slow_visitors a LEFT JOIN crowd b ON {NEAR}"
    rows = usual_rows(sql, query)
    for turn in (2, 3, 5, 20):
        switch(sql, turn)
        assert sorted(sql.run(query).splitlines()) == rows


@pytest.mark.parametrize("limit", ["", "LIMIT 30"])
@pytest.mark.parametrize("memory", ["2MB", "1GB"])
def test_each_scan_of_the_gather_shares_anew(sql: Connection, limit: str, memory: str) -> None:
    sql.run(f"SET enable_material = off; SET parallel_setup_cost = 0; SET vibespatial.work_mem = '{memory}'")
    query = f"""SELECT n, count(pairs.*) FROM (VALUES (1), (2), (3)) turns (n) LEFT JOIN
                (SELECT a.id, b.id AS other
                 FROM slow_visitors a LEFT JOIN crowd b ON {NEAR} {limit} OFFSET 0) pairs
                ON true GROUP BY n"""
    assert len(check(sql, query)) == 3
    assert shared_node(sql, query)["Actual Loops"] > 4


def test_earlier_scans_of_the_gather_do_not_pay_for_an_index(sql: Connection) -> None:
    switch(sql, -1)
    sql.run("SET enable_material = off; SET parallel_setup_cost = 0; SET max_parallel_workers = 0")
    query = """SELECT count(pairs.*) FROM generate_series(1, 400) turns LEFT JOIN
                (SELECT b.id FROM visitors a LEFT JOIN crowd b ON ST_DWithin(a.geom, b.geom, 1)
                 WHERE a.id < 600 LIMIT 1e9) pairs ON true"""
    [node] = nodes(sql, query, "ANALYZE")
    assert node["Parallel Aware"]
    assert node["Actual Loops"] == 400
    # A scan in which the machine stalls may still build one.
    assert node["Plans"][-1]["Actual Loops"] < 10


def test_a_plan_without_workers_reads_the_side_by_itself(sql: Connection) -> None:
    query = f"SELECT count(*), sum(b.id) FROM visitors a LEFT JOIN crowd b ON {NEAR}"
    # A loop fetches a few rows at a time, which a parallel plan then makes in the leader alone.
    sql.run(f"""PREPARE pairs AS {query};
                CREATE FUNCTION pg_temp.fetched() RETURNS text LANGUAGE plpgsql AS $$ DECLARE found record;
                BEGIN FOR found IN EXECUTE 'EXECUTE pairs' LOOP
                RETURN found.count || '|' || found.sum; END LOOP; END $$""")
    assert [sql.run("SELECT pg_temp.fetched()")] == usual_rows(sql, query)


def test_joins_on_either_side_of_another_share_too(sql: Connection) -> None:
    sql.run("SET join_collapse_limit = 1")
    inner = "visitors b JOIN crowd c ON ST_DWithin(b.geom, c.geom, 4)"
    query = f"""SELECT a.id, b.id, c.id, d.id FROM slow_visitors a LEFT JOIN ({inner}) ON {NEAR}
                LEFT JOIN crowd d ON ST_DWithin(a.geom, d.geom, 2)"""
    assert len(check(sql, query)) > 1000


def test_pieces_with_different_srids_raise_the_usual_error(sql: Connection) -> None:
    query = PAIRS.format(b="sites", on="ST_DWithin(a.geom, ST_SetSRID(b.geom, 3857 * (b.id / 1200)), 10)")
    for turn in (0, 1):
        switch(sql, turn)
        with pytest.raises(SqlError, match="mixed SRID"):
            sql.run(query)


def test_columns_keep_their_order(sql: Connection) -> None:
    sql.run("SET enable_material = off; SET enable_indexscan = off; SET enable_bitmapscan = off")
    query = f"SELECT b.kind, b.id FROM slow_visitors a LEFT JOIN crowd b ON {NEAR} WHERE a.id < 400"
    assert check(sql, query)
    assert shared_node(sql, query)["Plans"][0]["Plans"][1]["Node Type"] == "Seq Scan"


def test_a_refused_row_does_not_set_the_srid(sql: Connection) -> None:
    sql.run(METHODS["Hash Join"])
    odd = "CASE WHEN b.id <= 200 THEN 'SRID=3857;LINESTRING(0 0, NaN 1)' ELSE b.geom END"
    on = f"a.kind = b.kind + 9 * (b.id <= 200)::int AND VS_DWithin(a.geom, {odd}, 10)"
    for _ in range(3):
        assert check(sql, PAIRS.format(b="slow_sites", on=on))


# A process reads ahead no more than the share that the planner expects, which for this condition is right.
ALL_OF_CROWD = "crowd WHERE nullif(dawdle(id, 2000), false) IS NOT NULL"


@pytest.mark.parametrize("outer, engine_used", [(ALL_OF_CROWD, "cpu"), ("slow_crowd WHERE id < 9", "none")])
def test_all_processes_read_ahead_for_a_right_join(sql: Connection, outer: str, engine_used: str) -> None:
    if int(sql.run("SHOW server_version_num")) < 160000:
        pytest.skip("this server has no parallel right join")
    sql.run(f"{METHODS['Hash Join']}; SET parallel_setup_cost = 0")
    query = f"""SELECT count(a.id), count(b.id), sum(b.id) FROM (SELECT * FROM {outer}) a
                FULL JOIN sites b ON a.kind = b.kind AND ST_DWithin(a.geom, b.geom, 3)"""
    rows = usual_rows(sql, query)
    switch(sql, -1)
    for _ in range(3):
        assert [sql.run(query)] == rows
    # On a busy machine a worker can start too late for the rows ahead to pay.
    assert any(nodes(sql, query, "ANALYZE")[0]["Engine"] == engine_used for _ in range(10))


def test_the_times_alone_bring_the_processes_to_share(sql: Connection) -> None:
    switch(sql, -1)
    shared_node(sql, "SELECT sum(b.id) FROM crowd a LEFT JOIN sites b ON ST_DWithin(a.geom, b.geom, 3)")
