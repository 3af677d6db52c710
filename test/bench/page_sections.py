"""Which results docs/performance.md shows, and how. The whole scorecard is what the benchmark prints."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from markdown_table import Row, format_table
from report import format_ratio, format_time
from result import Record, Result

SYSTEMS = ("PostGIS", "SedonaDB", "DuckDB", "Shapely")
_LIBRARIES = ("traj-dist-rs", "dtaidistance", "curvesimilarities", "cKDTree")

_IN_PARALLEL = (
    "radius_join",
    "points_in_zones",
    "buildings_in_zones",
    "radius_in_metres",
    "none_near",
    "nearest_5_buildings",
    "count_within_1000",
    "nearest_20_by_dtw",
)
_FUNCTIONS = (
    "hausdorff_pairs",
    "frechet_pairs",
    "hausdorff_long",
    "frechet_long",
    "hausdorff_matrix",
    "frechet_matrix",
    "frechet_join",
    "storms/frechet_top_5",
    "segments/hausdorff",
    "radius_join",
    "neighbor_count",
    "nearest_8_within",
    "lidar/nearest_8_within",
    "hamming_match",
    "dbscan_points",
    "clue",
    "skewed_clue/tiny_partitions",
)
_METRICS = ("dtw_matrix", "dtw_squared_matrix", "mean_hausdorff_matrix", "continuous_frechet_pairs")
_ON_THE_CARD = (
    "dtw_matrix",
    "hamming_match",
    "hausdorff_matrix",
    "frechet_dense_top_5",
    "clue_1000/gaussian",
    "frechet_matrix",
    "nearest_of_roads",
    "nearest_8_within",
    "neighbor_count_1000",
    "frechet_join",
    "points_in_zones",
    "frechet_long",
)
_OVERHEADS = ("library_loaded", "globe", "scaling")
# Below this, the 5 ms of grace say more than a ratio does.
_LASTING_SECONDS = 0.02

_ByName = dict[str, Result]


@dataclass(frozen=True)
class Section:
    text: str
    # The workloads that it should show, and for which there is no result.
    absent: list[str] = field(default_factory=list)


def _ratio(result: Result | None) -> str:
    return "over " * result.peer.was_stopped + format_ratio(result.ratio) if result else ""


def _find(records: Iterable[Record], variant: str, *peers: str) -> _ByName:
    """Of several servers, the last in the records counts."""
    results = (record.result for record in records)
    return {r.name: r for r in results if r.variant == variant and (not peers or r.peer.name in peers)}


def _by_peer(records: Sequence[Record], variant: str) -> dict[str, _ByName]:
    """A column for each release of PostGIS, and one for cKDTree."""
    releases = sorted({r.result.peer.name for r in records if r.result.peer.name.startswith("PostGIS")})
    return {peer: _find(records, variant, peer) for peer in (*releases, "cKDTree")}


def _on_last_server(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record.machine["server"] == records[-1].machine["server"]]


def _source(records: Sequence[Record]) -> str:
    machines = [record.machine for record in records]
    hosts = dict.fromkeys(" and one ".join(filter(None, [m["processor"], m["card"]])) for m in machines)
    servers = dict.fromkeys(machine["server"] for machine in machines)
    versions = dict.fromkeys(machine["extension"] for machine in machines)
    return f"`--mode {records[0].mode}`: " + " ".join(
        f"{'; '.join(of)}." for of in (hosts, servers, versions)
    )


def _job(result: Result, seconds: float | None = None) -> Row:
    time = format_time(seconds or result.ours.seconds)
    return {"Job": f"`{result.name}`", "Work": result.work, "Time": time}


def _ratios(name: str, columns: dict[str, _ByName]) -> Row:
    return {heading: _ratio(column.get(name)) for heading, column in columns.items()}


def _comparison(
    records: Sequence[Record], names: Iterable[str], ours: _ByName, columns: dict[str, _ByName]
) -> Section:
    rows = (_job(ours[name]) | _ratios(name, columns) for name in names if name in ours)
    return Section(
        f"{format_table(rows)}\n\n{_source(records)}", [name for name in names if name not in ours]
    )


def _everyday(records: Sequence[Record]) -> Section:
    records = _on_last_server(records)
    columns = {peer: _find(records, "cpu", peer) for peer in SYSTEMS}
    return _comparison(records, columns["PostGIS"], columns["PostGIS"], columns)


def _parallel(records: Sequence[Record]) -> Section:
    records = _on_last_server(records)
    postgis, card = _find(records, "cpu", "PostGIS"), _find(records, "gpu")
    # A job without a peer on the CPU has that engine's time only as the card's peer.
    jobs = {name: _job(result, result.peer.seconds) for name, result in card.items()}
    jobs |= {name: _job(result) for name, result in _find(records, "cpu").items()}
    columns = {"PostGIS": postgis, "The card's gain": card}
    floors = {name: result.floor_seconds for name, result in (card | _find(records, "cpu")).items()}
    table = format_table(
        jobs[name] | {"Floor": format_time(floors[name] or 0)} | _ratios(name, columns)
        for name in _IN_PARALLEL
        if name in jobs
    )
    summary = ""
    if ratios := [result.ratio for result in postgis.values()]:
        least, median, most = (format_ratio(of(ratios)) for of in (min, statistics.median, max))
        summary = f"Of all {len(ratios)} jobs against PostGIS, the least is {least}, the median {median}"
        summary += f" and the most {most}.\n"
    return Section(f"{table}\n\n{summary}{_source(records)}", [n for n in _IN_PARALLEL if n not in jobs])


def _functions(records: Sequence[Record]) -> Section:
    return _comparison(records, _FUNCTIONS, _find(records, "cpu"), _by_peer(records, "cpu"))


def _metrics(records: Sequence[Record]) -> Section:
    records = _on_last_server(records)
    columns = {peer: _find(records, "cpu", peer) for peer in _LIBRARIES}
    return _comparison(records, _METRICS, _find(records, "cpu"), columns)


def _card(records: Sequence[Record]) -> Section:
    ours = _find(records, "gpu", "cpu")
    return _comparison(records, _ON_THE_CARD, ours, {"Our CPU engine": ours, **_by_peer(records, "gpu")})


def _never_slower(records: Sequence[Record]) -> Section:
    records = _on_last_server(records)
    results = sorted((record.result for record in records), key=lambda result: result.ratio)
    text = f"Of all {len(results)} joins, {sum(bool(r.is_met) for r in results)} are within that limit."
    if lasting := [result for result in results if result.peer.seconds >= _LASTING_SECONDS]:
        worst, median = lasting[0], lasting[len(lasting) // 2]
        text += (
            f" Among those that take {format_time(_LASTING_SECONDS)} or more without the node, the worst goes"
            f" from {format_time(worst.peer.seconds)} to {format_time(worst.ours.seconds)},"
            f" and the median is {_ratio(median)} as fast."
        )
    return Section(f"{text}\n{_source(records)}")


def _overheads(records: Sequence[Record]) -> Section:
    records = _on_last_server(records)
    rows, absent = [], []
    for family in _OVERHEADS:
        if results := [r.result for r in records if r.result.name.startswith(f"{family}/")]:
            slowdowns = [1 / result.ratio for result in results]
            span = f"{min(slowdowns):.2f} to {max(slowdowns):.2f}"
            rows.append({"Work": results[0].work, "Times as long": span})
        else:
            absent.append(family)
    return Section(f"{format_table(rows)}\n\n{_source(records)}", absent)


# By the mode that each shows, which is also its marker on the page.
SECTIONS = {
    "everyday": _everyday,
    "parallel": _parallel,
    "one-core": _functions,
    "metrics": _metrics,
    "gpu": _card,
    "never-slower": _never_slower,
    "overheads": _overheads,
}


def _kind_of_peer(result: Result) -> str:
    if result.peer.name.startswith("PostGIS"):
        return "PostGIS"
    return "other software" if result.peer.name in SYSTEMS + _LIBRARIES else "ourselves"


def misses(records: Iterable[Record]) -> list[Row]:
    """A row for each mode and kind of peer with targets. Where all are met, its last cell is empty."""
    groups: dict[tuple[str, str], list[Result]] = {}
    for record in records:
        if record.result.target:
            groups.setdefault((record.mode, _kind_of_peer(record.result)), []).append(record.result)
    rows = []
    for (mode, kind), results in groups.items():
        furthest = ""
        if missed := [result for result in results if not result.is_met]:
            r = min(missed, key=lambda result: result.ratio / (result.target or 1))
            ours = "" if r.variant == "cpu" else f", {r.variant}"
            target = format_ratio(r.target or 1)
            furthest = f"`{r.name}`{ours} against {r.peer.name}: {_ratio(r)}, for a target of {target}"
        count = f"{len(missed)} of {len(results)}"
        rows.append({"Mode": f"`{mode}`", "Against": kind, "Missed": count, "The furthest": furthest})
    return rows
