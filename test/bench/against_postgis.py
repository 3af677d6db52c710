"""Measures a workload on our CPU engine and on PostGIS, with the same number of cores."""

from dataclasses import dataclass

from session import Session
from tables import Table
from timing import Result, best_of


@dataclass(frozen=True)
class Workload:
    name: str
    tables: tuple[Table, ...]
    # Both give rows of (key, value).
    ours: str
    postgis: str
    # Only reads the input and returns as many values.
    floor: str
    # The ratio to reach on one core, by the release of PostGIS.
    targets: dict[str, float]
    # PostGIS is too slow for all of some jobs. Its query then gives only some of our keys.
    postgis_does_part: bool = False
    # A batch call brings its own threads, so it runs without parallel workers.
    is_batch: bool = False
    # What to time, where making the keys is no part of the job. By default, the sum of our values.
    ours_timed: str = ""
    # The same for PostGIS. By default, its query is timed while its rows are stored.
    postgis_timed: str = ""
    # Makes the indexes and functions that PostGIS's query needs. It may run more than once.
    setup: str = ""


def postgis_release(session: Session) -> str:
    return ".".join(session.value("SELECT postgis_lib_version()").split(".")[:2])


def measure(session: Session, workload: Workload, cores: int) -> Result:
    session.run(workload.setup)
    session.use_engine("cpu", cores)
    session.use_workers(0 if workload.is_batch else cores - 1)
    floor = best_of(session, workload.floor)
    timed = workload.ours_timed or f"SELECT sum(value) FROM ({workload.ours}) answer (key, value)"
    ours = best_of(session, timed, is_batch=workload.is_batch)

    # Keeping the rows of the timed run costs PostGIS far less than a percent, and spares a second one.
    session.use_workers(cores - 1)
    session.run("SET vibespatial.enable_join = off")
    drop = "DROP TABLE IF EXISTS theirs"
    store = f"CREATE UNLOGGED TABLE theirs (key, value) AS {workload.postgis}"
    if workload.postgis_timed:
        session.run(f"{drop}; {store}")
        postgis = best_of(session, workload.postgis_timed)
    else:
        postgis = best_of(session, store, before_each=drop)

    session.run("RESET vibespatial.enable_join")

    is_expected = "theirs.key IS NOT NULL" if workload.postgis_does_part else "true"
    counts = session.run(
        "SELECT count(ours.key), count(theirs.key),"
        f" count(*) FILTER (WHERE {is_expected} AND ours.value IS DISTINCT FROM theirs.value)"
        f" FROM ({workload.ours}) ours (key, value) FULL JOIN theirs USING (key)"
    )
    total, compared, mismatches = map(int, counts.rows[0])
    is_part = workload.postgis_does_part and compared < total
    peer_seconds = postgis.seconds * total / compared if is_part else postgis.seconds

    target = workload.targets.get(postgis_release(session))
    is_met = None
    if target is not None:
        # On all cores the target is half the ratio, or else a time close to the floor.
        target = target if cores == 1 else target / 2
        is_met = peer_seconds >= target * ours.seconds or (cores > 1 and ours.seconds <= 1.5 * floor.seconds)
    return Result(
        name=workload.name,
        ours=ours,
        peer_name="PostGIS",
        peer_seconds=peer_seconds,
        peer_runs=postgis.runs,
        floor_seconds=floor.seconds,
        target=target,
        is_met=is_met,
        compared=compared,
        mismatches=mismatches,
        note=f"PostGIS timed on {compared:,} of {total:,} and scaled up" if is_part else "",
    )
