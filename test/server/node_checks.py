"""Reads the plans of queries, and compares their rows with our nodes and without."""

from __future__ import annotations

import json
from collections.abc import Iterator

from psql import Connection

NODES = ("VibeSpatialJoin", "VibeSpatialNearest")

PARALLEL = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
              SET max_parallel_workers_per_gather = 2"""


def switch(sql: Connection, rows: int) -> None:
    """With 0 the engine takes all rows, with -1 the times decide, and else the two take turns."""
    sql.run(f"SET vibespatial.debug_join_switch = {rows}")


def nodes(sql: Connection, query: str, options: str = "COSTS off") -> list[dict]:
    def walk(plan: dict) -> Iterator[dict]:
        if plan.get("Custom Plan Provider") in NODES:
            yield plan
        for child in plan.get("Plans", []):
            yield from walk(child)

    return list(walk(json.loads(sql.run(f"EXPLAIN (FORMAT json, {options}) {query}"))[0]["Plan"]))


def searches(sql: Connection, query: str) -> dict[str, int]:
    """How many probes each way has answered."""
    return {node["Engine"]: node["Searches"] for node in nodes(sql, query, "ANALYZE")}


def usual_rows(sql: Connection, query: str) -> list[str]:
    sql.run("SET vibespatial.enable_join = off")
    try:
        assert not nodes(sql, query)
        return sorted(sql.run(query).splitlines())
    finally:
        sql.run("RESET vibespatial.enable_join")


def check(sql: Connection, query: str) -> list[str]:
    assert nodes(sql, query), query
    return same_rows(sql, query)


def same_rows(sql: Connection, query: str) -> list[str]:
    rows = usual_rows(sql, query)
    for turn in (-1, 1, 7, 0):
        switch(sql, turn)
        assert sorted(sql.run(query).splitlines()) == rows, (turn, query)
    return rows


def shared_node(sql: Connection, query: str) -> dict:
    """Runs the query, whose one node must have read the inner side for all its processes."""
    [node] = nodes(sql, query, "ANALYZE, VERBOSE")
    assert node["Parallel Aware"]
    assert node["Shared Memory"] + node["Shared Files"] > 0
    return node
