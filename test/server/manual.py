"""The SQL examples of the README and the manual."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHARDING = ROOT / "docs/sharding.md"
TABLES = ROOT / "examples/tables.sql"

_EXAMPLE = re.compile(r"^ *```sql\n(.*?)^ *```\n(?:\s*```output\n(.*?)^ *```\n)?", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Example:
    sql: str
    output: str | None


def examples(page: Path) -> list[Example]:
    return [Example(found[1], found[2]) for found in _EXAMPLE.finditer(page.read_text(encoding="utf-8"))]
