"""What users store on top of the extension comes back from a dump."""

import re
import subprocess
from pathlib import Path

from conftest import fresh_database
from psql import Connection

RELEASE = Path(__file__).parents[1] / "release"


def dump(database: str) -> str:
    script = subprocess.run(["pg_dump", database], stdout=subprocess.PIPE, text=True, check=True).stdout
    # Their key is random.
    return re.sub(r"(?m)^\\(un)?restrict .*", "", script)


def test_views_indexes_and_generated_columns_are_restored_whole(bare_sql: Connection) -> None:
    bare_sql.run((RELEASE / "stored.sql").read_text())
    original = dump(bare_sql.run("SELECT current_database()"))

    with fresh_database("vibespatial_restored") as restored, Connection(restored) as sql:
        sql.run(original)
        assert sql.run("SHOW search_path") == ""
        sql.run((RELEASE / "stored_check.sql").read_text())
        assert dump(restored) == original


def test_each_function_can_be_made_again_from_its_text_as_pg_upgrade_does(bare_sql: Connection) -> None:
    bare_sql.run("CREATE EXTENSION vibespatial CASCADE; SET search_path = ''")
    definitions = bare_sql.run(
        "SELECT pg_get_functiondef(oid) || ';' FROM pg_proc WHERE proname ~ '^_?vs_' AND prokind <> 'a'"
    )
    assert "vs_dwithin" in definitions
    bare_sql.run(definitions)
