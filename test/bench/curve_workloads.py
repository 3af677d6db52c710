"""Curve distances, row by row and in batches."""

from dataclasses import replace

from tables import Table
from workload import Float32, Form, Postgis, Workload, in_part

MEASURES = ("Hausdorff", "Frechet")


def _hard_pair(name: str, a: str, b: str) -> Table:
    return Table(name, lambda _: 1, f"{a} AS a, {b} AS b")


def _pairs(name: str, rows: int, shape: str, fillfactor: int = 100) -> Table:
    """The shape is an expression of {id}."""
    columns = f"{shape.format(id='(2 * id)')} AS a, {shape.format(id='(2 * id + 1)')} AS b"
    return Table(name, lambda scale: rows * scale, columns, fillfactor)


PAIRS = Table("pairs", lambda scale: 100_000 * scale, "track(id, scale) AS a, track(id # 1, scale) AS b")
LONG_PAIRS = _pairs("long_pairs", 200, "long_track({id}, scale)", fillfactor=10)
SCRIBBLE = _hard_pair("scribble", "scribble(1)", "scribble(2)")
HARD_PAIRS = [
    _hard_pair("parked", "ST_MakeLine(scatter('a'))", "ST_MakeLine(scatter('b'))"),
    SCRIBBLE,
    _hard_pair("spiral_in_ring", "spiral()", "ring()"),
    _hard_pair("one_glitch", "glitched(long_track(0, scale))", "long_track(1, scale)"),
    _hard_pair("unordered_points", "ST_Collect(scatter('a'))", "ST_Collect(scatter('b'))"),
]
SCRIBBLES = Table("scribbles", lambda scale: 200 * scale, SCRIBBLE.columns)
SAMPLE = Table("sample", lambda _: 200, "track(10 * id, scale) AS geom", fillfactor=10)
LARGE_SAMPLE = replace(SAMPLE, name="large_sample", size=lambda scale: 5000 * scale**0.5)
SEGMENTS = _pairs("segments", 1_000_000, "trip({id}, {id}, 2, scale)")
SIEVES = _pairs("sieves", 2_000, "sieve({id})", fillfactor=10)
MULTIPOINTS = _pairs("multipoints", 100_000, "ST_Points(trip({id} / 2, {id}, 20, scale))")

# On one core, by the release of PostGIS.
_TARGETS: dict[str, dict[str, float]] = {
    "hausdorff_pairs": {"3.3": 70, "3.6": 40},
    "frechet_pairs": {"3.3": 350, "3.6": 35},
    "hausdorff_long": {"3.3": 1000, "3.6": 900},
    "frechet_long": {"3.3": 2000, "3.6": 600},
    "hausdorff_hard": {"3.3": 10},
    "frechet_hard": {"3.3": 150},
    "hausdorff_matrix": {"3.3": 250, "3.6": 150},
    "frechet_matrix": {"3.3": 600, "3.6": 1000},
}
_GPU_MATRIX_TARGETS = {"Hausdorff": 1000, "Frechet": 5000}


def _row_by_row(measure: str, name: str, work: str, table: Table, b: str = "b") -> Workload:
    name = name.format(measure.lower())
    ours = f"SELECT id, VS_{measure}Distance(a, {b}) AS d FROM {table.name}"
    theirs = f"SELECT id, ST_{measure}Distance(a, {b}) AS d FROM {table.name} WHERE {in_part('id')}"
    is_quick = table in (SEGMENTS, MULTIPOINTS)
    postgis = Postgis(
        query=theirs,
        ours=ours,
        keys=table.count,
        timed=f"SELECT sum(d) FROM ({theirs}) r" if is_quick else "",
        targets=_TARGETS.get(name.partition("/")[0], {}),
    )
    floor = f"SELECT sum(ST_NPoints(a) + ST_NPoints({b})) FROM {table.name}"
    return Workload(name, work, (table,), ours, "sum(d)", floor, Form.SCALAR, postgis)


def _array(table: Table) -> str:
    return f"ARRAY(SELECT geom FROM {table.name} ORDER BY id)"


def _matrix_call(measure: str, a: Table, b: Table, options: str = "") -> str:
    return f"SELECT VS_{measure}Matrix({_array(a)}, {_array(b)}{options}) AS d"


def matrix(measure: str, name: str, work: str, a: Table, b: Table) -> Workload:
    """All against all, with the matrix taken apart and added up."""
    call = _matrix_call(measure, a, b)
    lengths = [f"(SELECT id, ST_NPoints(geom) AS n FROM {table.name} OFFSET 0)" for table in (a, b)]
    # Each row of a meets its own few of b, so a part has a fair share of every curve and of every worker.
    partners = "generate_series(abs(hashint8(a.id)::bigint) % :every, :width - 1, :every)"
    postgis = Postgis(
        query=f"SELECT a.id * :width + b.id, ST_{measure}Distance(a.geom, b.geom)"
        f" FROM {a.name} a, {partners} partner JOIN {b.name} b ON b.id = partner",
        ours=f"SELECT key, ({call})[key / :width + 1][key % :width + 1] FROM theirs",
        keys=f"SELECT ({a.count}) * :width",
        # A subquery in its place would keep the join from the workers.
        setup=f"SELECT ({b.count}) AS width \\gset\n",
        # Its work grows with the product of the two lengths, which real curves differ widely in.
        share=f"SELECT sum(a.n::float8 * b.n) / (SELECT sum(n) FROM {lengths[0]} a)"
        f" / (SELECT sum(n) FROM {lengths[1]} b) FROM theirs"
        f" JOIN {lengths[0]} a ON a.id = key / :width JOIN {lengths[1]} b ON b.id = key % :width",
        targets=_TARGETS.get(name, {}),
    )
    zeros = f"array_fill(0::float8, ARRAY[cardinality({_array(a)}), cardinality({_array(b)})])"
    floor = f"SELECT sum(d) FROM (SELECT unnest({zeros}) AS d) r"
    return Workload(name, work, (a, b), f"SELECT unnest(({call})) AS d", "sum(d)", floor, postgis=postgis)


def _float32(call: str, table: Table, column: str) -> Float32:
    """The call has {} for its options. A millionth of the diagonal of the box around all pairs is allowed."""
    tolerance = f"SELECT 1e-6 * ST_Length(ST_BoundingDiagonal(ST_Extent({column}))) FROM {table.name}"
    return Float32(call.format(", float32 => true"), call.format(""), tolerance)


def _large_matrix(measure: str) -> Workload:
    """The array is only built. The server's own ways to fill one are slower than ours, so none is a floor."""
    table = LARGE_SAMPLE
    whole = matrix(measure, f"{measure.lower()}_matrix", "{0} × {1} unrelated tracks", table, table)
    assert whole.postgis
    return replace(
        whole,
        query=_matrix_call(measure, table, table),
        summary="sum(cardinality(d))",
        floor=f"SELECT cardinality({_array(table)}) + cardinality({_array(table)})",
        postgis=replace(whole.postgis, gpu_targets={"3.6": _GPU_MATRIX_TARGETS[measure]}),
        float32=_float32(_matrix_call(measure, table, table, "{}"), table, "geom"),
        over_cpu=5,
    )


def _scribbles(measure: str) -> Workload:
    call = f"SELECT VS_{measure}Pairwise(array_agg(a), array_agg(b){{}}) AS d FROM scribbles"
    return Workload(
        name=f"{measure.lower()}_scribbles",
        work="{0} pairs that defeat pruning",
        tables=(SCRIBBLES,),
        query=call.format(""),
        summary="sum(cardinality(d))",
        floor="SELECT cardinality(array_agg(a)) + cardinality(array_agg(b)) FROM scribbles",
        float32=_float32(call, SCRIBBLES, "a"),
        over_cpu=5,
    )


def _for_both(name: str, work: str, table: Table, b: str = "b") -> list[Workload]:
    return [_row_by_row(measure, name, work, table, b) for measure in MEASURES]


_SIMILAR = [
    *_for_both("{}_pairs", "{0} similar pairs of about 128 vertices", PAIRS),
    *_for_both("{}_long", "{0} similar pairs of 4,000 vertices", LONG_PAIRS),
]

ON_THE_CPU = [
    *_SIMILAR,
    *(
        _row_by_row(measure, f"{{}}_hard/{pair.name}", "a pair of 4,000 vertices that defeats pruning", pair)
        for measure in MEASURES
        for pair in HARD_PAIRS
    ),
    *(matrix(m, f"{m.lower()}_matrix", "{0} × {1} unrelated tracks", SAMPLE, SAMPLE) for m in MEASURES),
    *_for_both("segments/{}", "{0} pairs of two-vertex lines", SEGMENTS),
    *_for_both("constant/{}", "one track against a column of {0}", PAIRS, "track(0, 1)"),
    *_for_both("rings/{}", "{0} pairs of polygons with 50 rings", SIEVES),
    *_for_both("multipoints/{}", "{0} pairs of multipoints of 20", MULTIPOINTS),
]

ON_THE_GPU = [*map(_large_matrix, MEASURES), *map(_scribbles, MEASURES), *_SIMILAR]
