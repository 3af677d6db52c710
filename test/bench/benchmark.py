"""Times vibespatial beside its peers on generated data. A wrong answer fails; a missed target does not."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

import against_cpu
import against_plane
import against_postgis
import plan_node
import report
import rows_against_cpu
import scaling
from session import CORES, Session, connect
from tables import Table, generate, prepare_database
from timing import MOST_RUNS, PATIENCE_SECONDS, Result
from workloads import AGAINST_POSTGIS, ON_THE_GLOBE, ON_THE_GPU, OVERHEADS, SCALING

KERNELS = "kernels"


@dataclass(frozen=True)
class Mode:
    description: str
    scale: float
    run: Callable[[Session, float, re.Pattern[str]], Iterator[Result]]


class _Generated(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def tables(self) -> tuple[Table, ...]: ...


_Workload = TypeVar("_Workload", bound=_Generated)


def _choose(
    session: Session, workloads: list[_Workload], scale: float, only: re.Pattern[str]
) -> list[_Workload]:
    """Those that are asked for, with their tables made."""
    chosen = [workload for workload in workloads if only.search(workload.name)]
    for table in dict.fromkeys(table for workload in chosen for table in workload.tables):
        generate(session, table, scale)
    return chosen


def _run_against_postgis(
    session: Session, scale: float, only: re.Pattern[str], cores: int
) -> Iterator[Result]:
    for workload in _choose(session, AGAINST_POSTGIS, scale, only):
        yield against_postgis.measure(session, workload, cores)
    for growth in _choose(session, SCALING, scale, only):
        yield scaling.measure(session, growth, cores)
    for overhead in _choose(session, OVERHEADS, scale, only):
        yield plan_node.measure(session, overhead, cores)
    for twin in _choose(session, ON_THE_GLOBE, scale, only):
        yield against_plane.measure(session, twin, "cpu", cores)


def _run_on_gpu(session: Session, scale: float, only: re.Pattern[str]) -> Iterator[Result]:
    chosen = _choose(session, ON_THE_GPU, scale, only)
    against_cpu.prepare(session)
    for workload in chosen:
        if isinstance(workload, rows_against_cpu.RowsWorkload):
            yield from rows_against_cpu.measure(session, workload)
        else:
            yield from against_cpu.measure(session, workload)
    for twin in _choose(session, [twin for twin in ON_THE_GLOBE if twin.is_batch], scale, only):
        for engine in ("gpu", "cpu"):
            yield against_plane.measure(session, twin, engine, CORES)


MODES = {
    "one-core": Mode(
        "One thread against PostGIS without workers.",
        0.05,
        lambda session, scale, only: _run_against_postgis(session, scale, only, 1),
    ),
    "all-cores": Mode(
        f"{CORES} cores each. A target is half that of one core, and also met within 1.5 times the floor.",
        1 if CORES >= 16 else 0.05,
        lambda session, scale, only: _run_against_postgis(session, scale, only, CORES),
    ),
    "gpu": Mode(
        f"The GPU engine, warm, against the CPU engine on {CORES} threads, and auto against the faster one.\n"
        "A timed query builds the whole array but does not unnest it. An untimed one compares every value:\n"
        "exactly, or for float32 within a millionth of the diagonal of the table's box. Rows are compared\n"
        "by their number and the sum of their hashes.",
        1,
        _run_on_gpu,
    ),
}


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "--mode", action="append", choices=MODES, help="repeatable; by default all that can run"
    )
    parser.add_argument(
        "--only",
        type=re.compile,
        default="",
        metavar="REGEX",
        help=f"the workloads to run; one is `{KERNELS}`",
    )
    parser.add_argument(
        "--scale", type=float, help="the size of the tables; targets assume each mode's default"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results there")
    parser.add_argument("--kernel-bench", type=Path, required=True, help=argparse.SUPPRESS)
    return parser.parse_args()


def _describe_machine(session: Session) -> dict[str, str]:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": f"{processor[1] if processor else 'unnamed'}, {CORES} cores",
        "server": session.value(
            "SELECT format('PostgreSQL %s, PostGIS %s, GEOS %s',"
            " current_setting('server_version'), postgis_lib_version(), postgis_geos_version())"
        ),
        "extension": session.value("SELECT VS_Version()"),
        "cards": session.value("SELECT string_agg(coalesce(problem, name), '; ') FROM VS_Devices()"),
    }


def _choose_modes(session: Session, asked: list[str] | None) -> list[str]:
    modes = list(dict.fromkeys(asked or MODES))
    if "gpu" in modes and session.value("SELECT bool_or(usable) FROM VS_Devices()") != "t":
        if asked:
            sys.exit("The gpu mode needs a usable card.")
        print("The gpu mode is skipped: there is no usable card.")
        modes.remove("gpu")
    return modes


def _time_kernels(program: Path) -> list[dict[str, Any]]:
    print("\nThe kernels alone")
    with tempfile.NamedTemporaryFile() as output:
        command = [str(program), f"--benchmark_out={output.name}", "--benchmark_out_format=json"]
        if subprocess.run(command, check=False).returncode != 0:
            return [{"name": program.name, "error_occurred": True}]
        figures: list[dict[str, Any]] = json.load(output)["benchmarks"]
    return figures


def main() -> None:
    options = _parse_options()
    results: list[dict[str, Any]] = []
    with connect() as session:
        prepare_database(session)
        machine = _describe_machine(session)
        for name, value in machine.items():
            print(f"{name}: {value}")
        print(
            f"A time is the best of up to {MOST_RUNS} runs; none starts after {PATIENCE_SECONDS} s of them."
        )
        modes = _choose_modes(session, options.mode)
        for name in modes:
            mode = MODES[name]
            scale = options.scale or mode.scale
            print(f"\n{name}, scale {scale}. {mode.description}\n\n{report.HEADER}")
            for result in mode.run(session, scale, options.only):
                print(report.format_result(result))
                ratio = result.peer_seconds / result.ours.seconds
                results.append({"mode": name, "scale": scale, "ratio": ratio} | asdict(result))

    kernels = _time_kernels(options.kernel_bench) if "gpu" in modes and options.only.search(KERNELS) else []
    if options.json:
        options.json.write_text(
            json.dumps({"machine": machine, "results": results, KERNELS: kernels}, indent=2)
        )
    if not results and not kernels:
        sys.exit(f"No workload matches {options.only.pattern}.")
    verdicts = [result["is_met"] for result in results]
    print(f"\nTargets: {verdicts.count(True)} met, {verdicts.count(False)} missed.")
    failures = [result["name"] for result in results if result["mismatches"]]
    failures += [kernel["name"] for kernel in kernels if kernel.get("error_occurred")]
    if failures:
        sys.exit(f"Wrong answers or errors in: {', '.join(failures)}")


if __name__ == "__main__":
    main()
