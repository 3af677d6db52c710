"""Fixtures for tests against a running server, which the PG* variables and PGDATA name."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pytest

from node_checks import PARALLEL, switch
from probe import install_probe
from psql import Connection
from service_state import server_setting, start_service

# The id of each test that uses the service says what is behind it.
GPU = "real_card" if os.environ.get("VS_REAL_GPU") == "1" else "stand_in"


@contextmanager
def fresh_database(name: str) -> Iterator[str]:
    with Connection() as admin:
        admin.run(f"CREATE DATABASE {name}")
        try:
            yield name
        finally:
            admin.run(f"DROP DATABASE {name} WITH (FORCE)")


def behind_service(sql: Connection, what: str) -> AbstractContextManager[None]:
    """Puts the CPU engine behind the service if `what` is "stand_in", and otherwise the card."""
    return server_setting(sql, "gpu_stand_in", "on" if what == "stand_in" else "off")


@pytest.fixture(scope="session", autouse=True)
def _server_is_named() -> None:
    """These tests change settings and kill processes, so they never fall back on psql's default server."""
    if not {"PGHOST", "PGDATA"} <= os.environ.keys():
        pytest.exit(
            "PGHOST and PGDATA must name a throwaway server: run through scripts/with-server", returncode=2
        )


@pytest.fixture(scope="session")
def database() -> Iterator[str]:
    """Has the extension, and the functions that make shapes."""
    with fresh_database("vibespatial_server_tests") as name:
        with Connection(name) as sql:
            sql.run("CREATE EXTENSION vibespatial CASCADE")
            sql.run((Path(__file__).parents[1] / "support/shapes.sql").read_text())
            # Some tests ask for more threads than a small machine has cores.
            sql.run(f"ALTER DATABASE {name} SET vibespatial.thread_limit = 16")
        yield name


@pytest.fixture
def bare_sql() -> Iterator[Connection]:
    """A connection to a database without extensions."""
    with fresh_database("vibespatial_bare") as name, Connection(name) as connection:
        yield connection


@pytest.fixture
def sql(database: str) -> Iterator[Connection]:
    with Connection(database) as connection:
        connection.run("LOAD 'vibespatial'")
        yield connection


@pytest.fixture
def observer(database: str) -> Iterator[Connection]:
    """A second connection, to watch and signal the first."""
    with Connection(database) as connection:
        yield connection


@pytest.fixture(params=[GPU])
def gpu(request: pytest.FixtureRequest, sql: Connection) -> Iterator[None]:
    """Makes engine = gpu work."""
    with behind_service(sql, request.param):
        yield


@pytest.fixture(params=["cpu", GPU])
def engine(request: pytest.FixtureRequest, sql: Connection) -> Iterator[str]:
    """Forces each engine in turn on `sql`."""
    name = "cpu" if request.param == "cpu" else "gpu"
    with behind_service(sql, request.param):
        sql.run(f"SET vibespatial.engine = {name}")
        yield name


@contextmanager
def probed_connection(database: str) -> Iterator[Connection]:
    """With the functions of probe.py, and with patience for large inputs."""
    with Connection(database, patience=1200) as sql:
        sql.run("LOAD 'vibespatial'; SET vibespatial.engine = cpu; SET vibespatial.debug_join_switch = 0")
        install_probe(sql)
        yield sql


@pytest.fixture(scope="module", params=["cpu", GPU, "auto"])
def probed(request: pytest.FixtureRequest, database: str) -> Iterator[Connection]:
    """One probed connection for a whole module, on each engine in turn."""
    name = "gpu" if request.param == GPU else request.param
    with probed_connection(database) as sql, behind_service(sql, "cpu" if name == "cpu" else GPU):
        if name == "auto":
            start_service(sql)
        sql.run(f"SET vibespatial.engine = {name}")
        yield sql


@pytest.fixture
def no_card(sql: Connection) -> Iterator[None]:
    with behind_service(sql, "real_card"):
        if sql.run("SELECT bool_or(usable) FROM VS_Devices()") == "t":
            pytest.skip("this machine has a usable card")
        yield


@pytest.fixture(scope="session")
def huge_pair(database: str) -> str:
    """A call, with {} for the measure, on one pair that takes far longer than any test waits."""
    vertices = 1_000_000 if GPU == "real_card" else 100_000
    with Connection(database) as sql:
        # The curves share their ends, so that those do not decide the Frechet distance.
        a, b = (
            f"ST_MakeLine(ARRAY['POINT(0 0)', scribble({seed}, {vertices}), 'POINT(0 0)'])" for seed in (1, 2)
        )
        sql.run(f"CREATE TABLE huge_pair AS SELECT {a} AS a, {b} AS b")
    return "SELECT VS_{}Distance(a, b, 0.1) FROM huge_pair"


def schema_from(database: str, file: str, schema: str) -> Iterator[str]:
    with Connection(database) as sql:
        sql.run(Path(__file__).with_name(file).read_text("utf-8"))
        yield schema
        sql.run(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(scope="module")
def join_schema(database: str) -> Iterator[str]:
    yield from schema_from(database, "join_data.sql", "node")


@pytest.fixture(scope="module")
def nearest_schema(database: str) -> Iterator[str]:
    yield from schema_from(database, "nearest_data.sql", "nearest")


def force_nodes_in(sql: Connection, schema: str) -> None:
    sql.run(f"SET search_path = {schema}, public; SET max_parallel_workers_per_gather = 0")
    switch(sql, 0)


@pytest.fixture
def join_tables(join_schema: str, sql: Connection) -> None:
    force_nodes_in(sql, join_schema)


@pytest.fixture
def nearest_tables(nearest_schema: str, sql: Connection) -> None:
    force_nodes_in(sql, nearest_schema)


@pytest.fixture(scope="module")
def parallel_schema(database: str) -> Iterator[str]:
    yield from schema_from(database, "parallel_data.sql", "team")


@pytest.fixture
def parallel_tables(parallel_schema: str, sql: Connection) -> None:
    force_nodes_in(sql, parallel_schema)
    # If workers cost nothing, the planner would gather each side and join them in the leader.
    sql.run(f"{PARALLEL}; SET max_parallel_workers_per_gather = 3; SET parallel_setup_cost = 200")
