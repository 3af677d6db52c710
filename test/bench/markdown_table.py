"""Writes and reads the tables of a page. A row maps the headings to its cells."""

from collections.abc import Iterable

Row = dict[str, str]


def format_table(rows: Iterable[Row]) -> str:
    """Leaves out the columns that are empty."""
    rows = list(rows)
    if not rows:
        return ""
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    lines = [headings, *([row[heading] for heading in headings] for row in rows)]
    first, *others = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([first, "|---" * len(headings) + "|", *others])


def parse_table(text: str) -> list[Row]:
    lines = [
        [cell.strip() for cell in line[1:-1].split("|")] for line in text.splitlines() if line.startswith("|")
    ]
    return [dict(zip(lines[0], cells, strict=True)) for cells in lines[2:]]
