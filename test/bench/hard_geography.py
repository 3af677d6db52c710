"""Geography on which bounds say little, against an easier form of the query and at ten times the size."""

from collections.abc import Iterator
from dataclasses import dataclass

from result import Peer, Result
from session import Session
from tables import Table
from timing import Timing, best_of

MOST_SLOWDOWN = 10
# Quadratic work would take 100.
MOST_GROWTH = 20


@dataclass(frozen=True)
class HardCase:
    name: str
    # The second has ten times the rows of the first.
    tables: tuple[Table, Table]
    # Has the fields {table} and {form}.
    query: str
    hard_form: str
    easy_form: str
    counterpart: str


def _tables(name: str, rows: int, geom: str) -> tuple[Table, Table]:
    """The sizes are the same at every scale."""
    columns = f"id % 2 AS half, {geom} AS geom, {geom}::geography AS geog"
    return Table(name, lambda _: rows, columns), Table(f"{name}_tenfold", lambda _: 10 * rows, columns)


def _point_in(west: float, south: float, width: float, key: str = "") -> str:
    east, north = f"{west} + {width} * draw(id, 'east{key}')", f"{south} + {width} * draw(id, 'north{key}')"
    return f"ST_Point({east}, {north}, 4326)"


def _far_from_london(name: str, probe: str) -> HardCase:
    tables = _tables(name, 11_000, f"CASE id % 11 WHEN 0 THEN {probe} ELSE {_point_in(-0.4, 51.3, 0.5)} END")
    sides = ", ".join(f"'SELECT id, geog FROM {{table}} WHERE id % 11 {test} 0'" for test in ("=", ">"))
    query = f"VS_DistanceJoinQuery({sides}, k => 1, use_spheroid => {{form}})"
    return HardCase(f"hard_geography/{name}", tables, query, "true", "false", "the sphere")


def _nearest_other(name: str, tables: tuple[Table, Table], columns: str, exclusion: str) -> HardCase:
    side = f"'SELECT {columns} FROM {{table}}'"
    query = f"VS_DistanceJoinQuery({side}, {side}, k => 1, {exclusion} => true)"
    return HardCase(f"hard_geography/{name}", tables, query, "geog", "geom", "geometry")


_ARCS = _tables("arcs", 3000, f"ST_MakeLine({_point_in(-76, 39, 4)}, {_point_in(-2, 50, 4, '_end')})")


def _transatlantic(name: str, arguments: str) -> HardCase:
    side = "'SELECT id, geog FROM {table}'"
    query = f"VS_{{form}}JoinQuery({side}, {side}, {arguments})"
    return HardCase(f"hard_geography/{name}", _ARCS, query, "Hausdorff", "Frechet", "Fréchet")


_DUPLICATES = _tables("duplicates", 40_000, "ST_Point(10 + id % 2, 50, 4326)")
_JITTERED = _tables("jittered", 40_000, _point_in(10, 50, 1e-12))
_IN_A_ROW = _tables("in_a_row", 40_000, "ST_Point(10 + id * 1e-12, 50, 4326)")

CASES = [
    _far_from_london("new_zealand", _point_in(167, -46, 11)),
    _far_from_london("antipodes", _point_in(179.5, -51.8, 0.5)),
    _nearest_other("duplicate_groups", _DUPLICATES, "id, {form}, half", "exclude_same_group"),
    _nearest_other("repeated_ids", _DUPLICATES, "half, {form}", "exclude_same_id"),
    _nearest_other("jittered", _JITTERED, "id, {form}", "exclude_same_id"),
    _nearest_other("in_a_row", _IN_A_ROW, "id, {form}", "exclude_same_id"),
    _transatlantic("arcs_nearest", "k => 1, exclude_same_id => true"),
    _transatlantic("arcs_within", "10000, k => 1"),
]


def measure(session: Session, case: HardCase) -> Iterator[Result]:
    session.use_one_core()

    def time(table: Table, form: str) -> Timing:
        rows = case.query.format(table=table.name, form=form)
        return best_of(session, f"SELECT count(*) FROM {rows}", is_batch=True)

    small, large = case.tables
    hard, easy = time(small, case.hard_form), time(small, case.easy_form)
    peer = Peer(case.counterpart, easy.seconds, 1, int(hard.rows != easy.rows))
    yield Result(
        case.name, "hard `geography` against an easier form", "cpu", hard, peer, target=1 / MOST_SLOWDOWN
    )

    tenth = Peer("a tenth", hard.seconds, 0, 0)
    work = "hard `geography` at ten times the size"
    yield Result(
        f"{case.name}_tenfold", work, "cpu", time(large, case.hard_form), tenth, target=1 / MOST_GROWTH
    )
