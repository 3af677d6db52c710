"""Times PostGIS on a workload, or on as much of it as it does in a second, and compares the answers."""

import math

from result import Peer
from session import Session
from timing import best_of
from workload import Postgis

_PART_SECONDS = 1.0
# GEOS 3.14 takes minutes for the Fréchet distance of some single pairs.
_MOST_SECONDS = 4
EMPTY_PART = 2**31 - 1
_RECOMPUTED = 3


def release(session: Session) -> str:
    return ".".join(session.value("SELECT postgis_lib_version()").split(".")[:2])


def _store(job: Postgis) -> str:
    return f"DROP TABLE IF EXISTS theirs; CREATE UNLOGGED TABLE theirs (key, value) AS {job.query}"


def _time_part(session: Session, job: Postgis, every: int, patience: float) -> float:
    session.run(f"\\set every {every}\n")
    return best_of(session, job.timed or _store(job), patience=patience).seconds


def fair_step(step: float) -> int:
    """Tracks come in tens, and every tenth point is in the countryside, so a step is prime to ten."""
    every = max(1, int(step))
    while math.gcd(every, 10) > 1:
        every -= 1
    return every


def _time_growing_parts(session: Session, job: Postgis, every: int, fixed: float) -> float | None:
    """The time of the last part, whose step stays set. There is none if even the first took too long."""
    finished = None
    while True:
        session.run(f"\\set every {every}\n")
        seconds = session.time_within(job.timed or _store(job), _MOST_SECONDS)
        if seconds is None:
            return _time_part(session, job, finished, 0) if finished else None
        if seconds - fixed >= _PART_SECONDS / 2:
            return min(seconds, _time_part(session, job, every, 0)) if job.targets else seconds
        if every == 1:
            return min(seconds, _time_part(session, job, 1, _PART_SECONDS - seconds))
        # A small part may have missed the costly rows, so it says little about one that is far larger.
        growth = min(20, _PART_SECONDS / max(seconds - fixed, 1e-6))
        finished, every = every, fair_step(every / growth)


def _is_parallel(session: Session, job: Postgis) -> bool:
    """Whether the workers do all but the last gathering or adding up."""
    return session.value(f"EXPLAIN {job.timed or job.query}").startswith(("Gather", "Finalize"))


def _geos_overestimates(session: Session, job: Postgis) -> bool:
    """Whether GEOS's Fréchet distance is to blame for the disputed values.

    It is if each of its answers is the larger, which for a list of matches also means a shorter
    list, and if PostGIS's query gives ours for some of them once a plain table of cells stands in for GEOS.
    """
    geos = tuple(map(int, session.value("SELECT postgis_geos_version()").split(".")[:2]))
    if geos < (3, 14) or "st_frechetdistance" not in (job.query + job.setup).lower():
        return False
    disputed, larger = session.run(
        "SELECT count(*), count(*) FILTER (WHERE '{}'::float8[] || theirs || 'Infinity'::float8"
        " > '{}'::float8[] || ours || 'Infinity'::float8) FROM disputed"
    ).rows[0]
    session.use_workers(0)
    session.run("SET search_path = plain, public")
    confirmed = all(
        session.value(
            f"SELECT (SELECT value FROM ({job.query}) r (key, value) WHERE key = {key})"
            f" IS NOT DISTINCT FROM ours FROM disputed WHERE key = {key}"
        )
        == "t"
        for [key] in session.run(f"SELECT key FROM disputed ORDER BY hashint8(key) LIMIT {_RECOMPUTED}").rows
    )
    session.run("RESET search_path")
    return confirmed and larger == disputed


def measure(session: Session, job: Postgis, cores: int) -> Peer:
    """The comparison uses the session's engine."""
    name = f"PostGIS {release(session)}"
    session.use_workers(cores - 1)
    session.run("SET vibespatial.enable_join = off")
    if job.keys:
        keys = int(session.value(job.keys))
        # What a part without keys takes is not to be scaled up.
        fixed = _time_part(session, job, EMPTY_PART, _PART_SECONDS / 10)
        seconds = _time_growing_parts(session, job, fair_step(keys / cores), fixed)
    else:
        keys, fixed, seconds = 0, 0, _time_part(session, job, 1, _PART_SECONDS)
    if job.timed and seconds:
        session.run(_store(job))
    is_serial = cores > 1 and keys > 1 and not _is_parallel(session, job)
    session.run("RESET vibespatial.enable_join")
    compared = int(session.value("SELECT count(*) FROM theirs")) if seconds else 0
    if not seconds or compared == 0 < keys:
        note = "PostGIS was stopped: the ratio is a lower bound, and no answer is compared"
        return Peer(name, _MOST_SECONDS, 0, 0, note, was_stopped=True)

    session.run("ANALYZE theirs")
    notes = []
    if compared < keys:
        share = float(session.value(job.share)) if job.share else compared / keys
        # A part's last round leaves workers idle, which the whole job would keep busy.
        busy = 1 if is_serial else compared / (math.ceil(compared / cores) * cores)
        seconds = fixed + (seconds - fixed) * busy / share
        notes.append(f"PostGIS timed on {compared:,} of {keys:,} and scaled up")

    if is_serial:
        seconds /= cores
        notes.append(f"PostGIS's plan was not parallel, so its time is divided by {cores}")

    session.use_workers(0)
    session.run(
        "DROP TABLE IF EXISTS disputed; CREATE UNLOGGED TABLE disputed AS"
        " SELECT key, ours.value AS ours, theirs.value AS theirs"
        f" FROM theirs {'LEFT' if job.keys else 'FULL'} JOIN ({job.ours}) ours (key, value) USING (key)"
        " WHERE ours.value IS DISTINCT FROM theirs.value"
    )
    mismatches = int(session.value("SELECT count(*) FROM disputed"))
    if mismatches and _geos_overestimates(session, job):
        notes.append(f"GEOS overestimates {mismatches:,}; brute force gives our answer on a sample of them")
        compared, mismatches = compared - mismatches, 0
    elif mismatches:
        notes.append("key, ours, theirs: " + session.value("SELECT left(d::text, 200) FROM disputed d"))
    return Peer(name, seconds, compared, mismatches, "; ".join(notes))
