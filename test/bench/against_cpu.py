"""Measures a batch on the GPU engine, on `auto` and on the CPU engine with all cores."""

from dataclasses import dataclass

from session import CORES, Session
from tables import Table
from timing import Result, Timing, best_of

AUTO_SLOWDOWN = 1.2


@dataclass(frozen=True)
class GpuWorkload:
    name: str
    tables: tuple[Table, ...]
    # Gives one float8 array, and has the placeholder {float32}.
    query: str
    # Only reads the input. The server's own ways to fill an array are slower than ours, so none is a floor.
    floor: str
    # Gives the error that float32 is allowed.
    tolerance: str
    target: float


def _count_mismatches(session: Session, workload: GpuWorkload) -> tuple[int, dict[str, int]]:
    """Returns the number of values, and in how many each variant differs from the CPU engine."""
    exact, rounded = (workload.query.format(float32=choice) for choice in ("false", "true"))
    session.run(f"""
        CREATE OR REPLACE FUNCTION compare(OUT total int8, OUT gpu int8, OUT auto int8, OUT float32 int8)
        LANGUAGE plpgsql AS $$
        DECLARE
            tolerance float8 = ({workload.tolerance});
            expected float8[];
        BEGIN
            SET LOCAL vibespatial.engine = cpu;
            expected = ({exact});
            total = cardinality(expected);
            SET LOCAL vibespatial.engine = auto;
            auto = count_differences(expected, ({exact}), 0);
            SET LOCAL vibespatial.engine = gpu;
            gpu = count_differences(expected, ({exact}), 0);
            float32 = count_differences(expected, ({rounded}), tolerance);
        END $$""")
    total, gpu, auto, float32 = map(int, session.run("SELECT * FROM compare()").rows[0])
    return total, {"gpu": gpu, "auto": auto, "float32": float32}


def prepare(session: Session) -> None:
    """Starts the service, and defines the comparison, which takes arrays apart only if they differ."""
    session.use_workers(0)
    session.use_engine("gpu", CORES)
    session.run("SELECT VS_FrechetMatrix(ARRAY[ring()], ARRAY[spiral()])")
    session.run("""
        CREATE FUNCTION count_differences(a float8[], b float8[], tolerance float8) RETURNS int8
        LANGUAGE plpgsql AS $$ BEGIN
            IF a = b THEN RETURN 0; END IF;
            RETURN (SELECT count(*) FROM (SELECT unnest(a) AS x, unnest(b) AS y) pair
                    WHERE (abs(x - y) <= tolerance) IS NOT TRUE);
        END $$""")


def measure(session: Session, workload: GpuWorkload) -> list[Result]:
    # First, so that every engine is warm when it is timed.
    compared, mismatches = _count_mismatches(session, workload)
    floor = best_of(session, workload.floor)

    def time_on(engine: str, float32: str = "false") -> Timing:
        session.use_engine(engine, CORES)
        return best_of(
            session,
            f"SELECT cardinality(d) FROM ({workload.query.format(float32=float32)}) r (d)",
            is_batch=True,
        )

    def result(variant: str, ours: Timing, peer_name: str, peer: Timing, target: float | None) -> Result:
        answers = (compared, mismatches[variant])
        return Result.of(f"{workload.name}/{variant}", ours, peer_name, peer, floor, target, answers)

    cpu, gpu = time_on("cpu"), time_on("gpu")
    faster = ("cpu", cpu) if cpu.seconds < gpu.seconds else ("gpu", gpu)
    return [
        result("gpu", gpu, "cpu", cpu, workload.target),
        result("float32", time_on("gpu", float32="true"), "cpu", cpu, None),
        result("auto", time_on("auto"), *faster, 1 / AUTO_SLOWDOWN),
    ]
