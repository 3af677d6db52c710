"""Rewrites the marked sections and the chart of docs/performance.md from the benchmark's files of results.

Of two results for the same thing, the later one counts. A section that would lose figures stays as it is.
"""

import argparse
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import chart
from markdown_table import format_table, parse_table
from page_sections import SECTIONS, SYSTEMS, Section, misses
from result import FAILED, Record

_DOCS = Path(__file__).resolve().parents[2] / "docs"


def _latest(records: Iterable[Record]) -> list[Record]:
    """In the order of their servers, so that the newest comes last."""
    latest: dict[tuple[str, ...], Record] = {}
    for record in records:
        result = record.result
        job = record.mode, record.machine["server"], result.name
        peer = "engine" if result.peer.name in ("cpu", "gpu") else result.peer.name
        latest.pop((*job, "", FAILED), None)
        latest[(*job, result.variant, peer)] = record
    return sorted(latest.values(), key=lambda record: record.machine["server"])


def _cells(text: str) -> list[tuple[str, str]]:
    """The row and the column of each cell that is filled."""
    rows = parse_table(text)
    return [(next(iter(row.values())), heading) for row in rows for heading, cell in row.items() if cell]


def _total(text: str) -> int:
    """How many results a summary such as "3 of 21" or "Of all 210 joins" stands for."""
    return max(map(int, re.findall(r"(?:^\d+ of|Of all) (\d+)", text)), default=0)


def _losses(old: str, new: Section) -> list[str]:
    kept = _cells(new.text)
    rows = {row for row, _ in kept}
    lost = [f"`{name}`" for name in new.absent]
    lost += [f"{row} under {at}" if row in rows else row for row, at in _cells(old) if (row, at) not in kept]
    if _total(new.text) < _total(old):
        lost.append(f"{_total(old) - _total(new.text)} of the {_total(old)} results that it sums up")
    return list(dict.fromkeys(lost))


def _rewrite(mode: str, old: str, records: list[Record], allows_loss: bool) -> str | None:
    if not records:
        print(f"{mode}: stays as it is, as there are no results.")
        return None
    new = SECTIONS[mode](records)
    if lost := ", ".join(_losses(old, new)):
        if not allows_loss:
            print(f"{mode}: stays as it is, as these results lack {lost}. --partial rewrites it even so.")
            return None
        print(f"{mode}: rewritten without {lost}.")
    else:
        print(f"{mode}: rewritten.")
    return new.text


def _merge_misses(old: str, records: list[Record], allows_loss: bool) -> str:
    """A row gives way only to results for as many targets, its furthest miss among them."""
    rows = {(row["Mode"], row["Against"]): row for row in parse_table(old)}
    measured = {(f"`{record.mode}`", record.result.name) for record in records}
    new = {(row["Mode"], row["Against"]): row for row in misses(records)}
    for key, row in rows.items():
        subject = f"misses: {key[0]} against {key[1]}"
        furthest = row["The furthest"].removeprefix("`").partition("`")[0]
        if key not in new:
            print(f"{subject} stays as it is, as no results of that mode were used.")
        elif _total(new[key]["Missed"]) < _total(row["Missed"]) or (key[0], furthest) not in measured:
            print(
                f"{subject} {'is rewritten' if allows_loss else 'stays as it is'}; the results are partial."
            )
            if not allows_loss:
                del new[key]
        elif not new[key]["The furthest"]:
            print(f"{subject} goes, with {new[key]['Missed']} targets missed.")
    return format_table(row for row in (rows | new).values() if row["The furthest"]) or "None."


def _marked(page: str, name: str) -> slice:
    section = re.search(f"<!-- {name} -->\n(.*?)\n<!-- end -->", page, re.DOTALL)
    if not section:
        sys.exit(f"The page has no marker for {name}.")
    return slice(*section.span(1))


def _replace(page: str, part: slice, text: str) -> str:
    return page[: part.start] + text + page[part.stop :]


def _draw_chart(table: str) -> None:
    """From the page's own table, so that the two cannot differ."""
    rows = {row["Job"].strip("`"): row for row in parse_table(table)}
    ratios = {
        peer: {job: float(re.sub(r"[^\d.]", "", row[peer])) for job, row in rows.items() if row.get(peer)}
        for peer in SYSTEMS
    }
    chart.draw(list(rows), ratios, _DOCS / "speed.svg")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench --page", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="with none, it only draws")
    parser.add_argument("--partial", action="store_true", help="also rewrite sections that lose figures")
    options = parser.parse_args()
    lines = (line for file in options.files for line in file.read_text("utf-8").splitlines())
    records = _latest(map(Record.parse, lines))
    if faults := dict.fromkeys(record.result.name for record in records if record.result.is_fault):
        sys.exit(f"The page is unchanged. Wrong answers, errors or too much memory in: {', '.join(faults)}")

    file = _DOCS / "performance.md"
    page = file.read_text("utf-8")
    for mode in SECTIONS:
        part = _marked(page, mode)
        if text := _rewrite(mode, page[part], [r for r in records if r.mode == mode], options.partial):
            page = _replace(page, part, text)
        else:
            # Its misses stay too, since they must be of the same run as its figures.
            records = [record for record in records if record.mode != mode]
    part = _marked(page, "misses")
    page = _replace(page, part, _merge_misses(page[part], records, options.partial))
    file.write_text(page, "utf-8")
    _draw_chart(page[_marked(page, "everyday")])


if __name__ == "__main__":
    main()
