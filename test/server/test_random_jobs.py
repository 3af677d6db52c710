"""Seeded random jobs through SQL: the engines against each other, and against PostGIS."""

from __future__ import annotations

import random

import pytest

from psql import Connection


def shapes(rng: random.Random, count: int, longest: int) -> str:
    first = rng.randrange(1_000_000)
    return f"ARRAY(SELECT any_shape(i, {longest}) FROM generate_series({first + 1}, {first + count}) i)"


def random_options(rng: random.Random, measure: str) -> str:
    last = rng.choice(["false", "true"] if measure == "Hausdorff" else ["'none'", "'prefix'", "'any'"])
    return f"{rng.choice([1, 1, 0.5, 0.3])}, {rng.choice(['false', 'true'])}, {last}"


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("measure", ["Hausdorff", "Frechet"])
@pytest.mark.parametrize("form", ["Pairwise", "Matrix"])
def test_gpu_equals_cpu_to_the_bit(sql: Connection, measure: str, form: str) -> None:
    rng = random.Random(measure + form)
    for _ in range(12):
        count, longest = rng.choice([(150, 10), (40, 150), (6, 1500)])
        other_count = rng.randint(3, count) if form == "Matrix" else rng.choice([count, count, 1])
        sides = f"SELECT {shapes(rng, count, longest)} AS a, {shapes(rng, other_count, longest)} AS b"
        sql.run(f"DROP TABLE IF EXISTS sides; CREATE TEMP TABLE sides AS {sides}")
        query = f"SELECT md5(array_send(VS_{measure}{form}(a, b, {random_options(rng, measure)}))) FROM sides"
        digests = {}
        for engine in ("cpu", "gpu"):
            digests[engine] = sql.run(f"""
                SET vibespatial.engine = {engine};
                SET vibespatial.max_threads = {rng.choice([1, 2, 5])};
                SET vibespatial.work_mem = '{rng.choice(["2MB", "2GB"])}';
                {query}""")
            assert sql.last_engine() == engine
        assert digests["gpu"] == digests["cpu"], f"{query}, with {sides}"


@pytest.mark.parametrize("measure", ["Hausdorff", "Frechet"])
@pytest.mark.parametrize("densify", ["", ", 0.3"], ids=["plain", "densified"])
def test_single_lines_equal_postgis_to_the_bit(
    sql: Connection, engine: str, measure: str, densify: str
) -> None:
    geos = tuple(int(part) for part in sql.run("SELECT postgis_geos_version()").split(".")[:2])
    if measure == "Frechet" and geos >= (3, 14):
        pytest.skip("GEOS 3.14 overestimates some Frechet distances")
    agreeing = sql.run(f"""
        WITH pairs AS MATERIALIZED (
          SELECT i, track(i, 2 + i % 37) AS a,
                 CASE WHEN i % 4 = 0 THEN scribble(-i, 2 + i % 23) ELSE track(-i, 2 + i % 41) END AS b
          FROM generate_series(1, 300) i)
        SELECT count(*) FILTER (WHERE VS_{measure}Distance(a, b{densify}) = postgis),
               count(*) FILTER (WHERE batch[i] = postgis)
        FROM VS_{measure}Pairwise(ARRAY(SELECT a FROM pairs ORDER BY i),
                                  ARRAY(SELECT b FROM pairs ORDER BY i){densify}) batch,
             pairs, ST_{measure}Distance(a, b{densify}) postgis""")
    assert agreeing == "300|300"
    assert sql.last_engine() == engine
