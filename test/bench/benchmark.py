"""Times vibespatial beside its peers. A wrong answer or too much memory fails; a missed target does not."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import report
from modes import MODES, Bench
from result import Record, Result
from session import CORES, Session, connect
from tables import prepare_database

KERNELS = "kernels"


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", usage=argparse.SUPPRESS, description=__doc__)
    parser.add_argument(
        "--mode", action="append", choices=[*MODES, KERNELS], help="repeatable; by default all that can run"
    )
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX", help="the workloads to run")
    parser.add_argument(
        "--scale", type=float, help="the size of the tables; targets assume each mode's default"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="add each result to it, as a line of JSON")
    parser.add_argument("--kernel-bench", type=Path, required=True, help=argparse.SUPPRESS)
    return parser.parse_args()


def _describe_machine(session: Session) -> dict[str, str]:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": f"{processor[1] if processor else 'an unnamed processor'}, {CORES} cores",
        "server": session.value(
            "SELECT format('PostgreSQL %s, PostGIS %s, GEOS %s',"
            " split_part(current_setting('server_version'), ' ', 1), postgis_lib_version(),"
            " split_part(postgis_geos_version(), '-', 1))"
        ),
        "extension": session.value("SELECT VS_Version()"),
        "card": session.value("SELECT min(name) FROM VS_Devices() WHERE usable"),
    }


def _choose_modes(asked: list[str] | None, has_card: bool) -> list[str]:
    modes = list(dict.fromkeys(asked or [*MODES, KERNELS]))
    if has_card:
        return modes
    on_card = [mode for mode in modes if mode.startswith("gpu") or mode == KERNELS]
    if on_card and asked:
        sys.exit(f"The mode {on_card[0]} needs a usable card.")
    if on_card:
        print(f"There is no usable card, so these modes are skipped: {', '.join(on_card)}.")
    return [mode for mode in modes if mode not in on_card]


def _run_mode(name: str, bench: Bench, machine: dict[str, str], options: argparse.Namespace) -> list[Result]:
    mode = MODES[name]
    scale = options.scale or mode.scale
    print(f"\n{name}, scale {scale}. {mode.description} {report.LEGEND}\n\n{report.HEADER}")
    start = time.monotonic()
    results: list[Result] = []
    for result in mode.run(bench, scale):
        print(report.format_result(result, with_profile=all(result.ours is not r.ours for r in results)))
        results.append(result)
        if options.json:
            Record(name, machine, result).append_to(options.json)
    print(f"[{name} took {time.monotonic() - start:.0f} s]")
    return results


def _kernels_agree(program: Path) -> bool:
    with tempfile.NamedTemporaryFile() as output:
        command = [str(program), f"--benchmark_out={output.name}", "--benchmark_out_format=json"]
        if subprocess.run(command, check=False).returncode != 0:
            return False
        return not any(kernel.get("error_occurred") for kernel in json.load(output)["benchmarks"])


def main() -> None:
    options = _parse_options()
    with connect() as session:
        prepare_database(session)
        machine = _describe_machine(session)
        for name, value in machine.items():
            print(f"{name}: {value or 'none'}")
        modes = _choose_modes(options.mode, bool(machine["card"]))
        bench = Bench(session, options.only, bool(machine["card"]))
        results = [r for name in modes if name in MODES for r in _run_mode(name, bench, machine, options)]

    failures = [result.name for result in results if result.is_fault]
    if KERNELS in modes:
        print("\nThe kernels alone")
        if not _kernels_agree(options.kernel_bench):
            failures.append(KERNELS)
    elif not results:
        sys.exit(f"No workload matches {options.only.pattern}.")
    verdicts = [result.is_met for result in results]
    print(f"\nTargets: {verdicts.count(True)} met, {verdicts.count(False)} missed.")
    for result in results:
        if result.is_met is False:
            print(report.format_result(result, with_profile=False).partition("\n")[0])
    if failures:
        sys.exit(f"Wrong answers, errors or too much memory in: {', '.join(dict.fromkeys(failures))}")


if __name__ == "__main__":
    main()
