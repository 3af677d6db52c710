"""The README and the manual say what the extension does."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from manual import PAGES, ROOT, SHARDING, TABLES, Example, examples
from other_server import other_server
from psql import Connection

REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def host() -> Iterator[str]:
    """A server of their own, since examples may change its settings and roles."""
    with other_server() as folder:
        with database_on(folder, "tables") as sql:
            sql.run(f"CREATE EXTENSION vibespatial CASCADE; {TABLES.read_text()}")
        yield folder


@contextmanager
def database_on(host: str, name: str, template: str = "template0") -> Iterator[Connection]:
    with Connection(f"host={host}") as admin:
        admin.run(f"DROP DATABASE IF EXISTS {name} WITH (FORCE); CREATE DATABASE {name} TEMPLATE {template}")
    with Connection(f"host={host} dbname={name}") as sql:
        sql.run(r"\pset format aligned \pset tuples_only off \pset footer off")
        yield sql


def check(example: Example, sql: Connection) -> None:
    def lines(text: str) -> list[str]:
        return [line.strip() for line in text.strip().splitlines()]

    output = sql.run(example.sql)
    if example.output is not None:
        assert lines(output) == lines(example.output), example.sql


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page != SHARDING], ids=lambda page: page.name
)
def test_examples_run_and_give_what_is_shown(page: Path, host: str) -> None:
    with database_on(host, "gis", template="tables") as sql:
        for example in examples(page):
            if "CREATE EXTENSION" in example.sql:
                with database_on(host, "empty") as empty:
                    check(example, empty)
            else:
                check(example, sql)
    with Connection(f"host={host}") as admin:
        admin.run("ALTER SYSTEM RESET ALL; SELECT pg_reload_conf()")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_or_output_escapes_the_check(page: Path) -> None:
    text = page.read_text(encoding="utf-8")
    assert text.count("```sql") == len(examples(page))
    assert text.count("```output") == sum(example.output is not None for example in examples(page))


def test_an_unchanged_join_is_accelerated_by_what_the_readme_advises(host: str) -> None:
    def is_accelerated() -> bool:
        with Connection(f"host={host} dbname=gis") as sql:
            return "VibeSpatialJoin" in sql.run(explain)

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    [preload] = re.findall(r"`(ALTER DATABASE gis .*?)`", readme)
    [explain] = re.findall(r"(?m)^EXPLAIN .*?;", readme)
    with database_on(host, "gis", template="tables") as sql:
        assert not is_accelerated()
        sql.run(preload)
        assert is_accelerated()


def test_the_reference_has_every_function_with_its_parameters_and_defaults(sql: Connection) -> None:
    documented = {
        name.lower(): set(re.findall(r"\w+(?: = [^,\s]+)?", parameters))
        for name, parameters in re.findall(r"^(VS_\w+)\((.*?)\)", REFERENCE, re.MULTILINE | re.DOTALL)
    }
    actual: dict[str, set[str]] = {}
    overloads = r"""SELECT json_agg(json_build_array(proname, pg_get_function_arguments(oid)))
                    FROM pg_proc WHERE proname LIKE 'vs\_%'"""
    for name, arguments in json.loads(sql.run(overloads)):
        # The reference names the arguments of geography in its text.
        parameters = re.findall(r"(?:^|, )(\w+) [^,]*?(?: DEFAULT ([^,:]+)[^,]*)?(?=,|$)", arguments)
        actual.setdefault(name, set()).update(
            f"{parameter} = {default}" if default else parameter.replace("geog", "geom")
            for parameter, default in parameters
        )
    assert documented == actual


def test_the_reference_has_every_column_of_the_view(sql: Connection) -> None:
    columns = sql.run("SELECT attname FROM pg_attribute WHERE attrelid = 'vs_last_call'::regclass").split()
    assert columns
    assert [column for column in columns if f"`{column}`" not in REFERENCE] == []


def test_the_manual_has_every_setting_and_no_other(sql: Connection) -> None:
    def named(pattern: str, pages: list[Path]) -> set[str]:
        return {name for page in pages for name in re.findall(pattern, page.read_text(encoding="utf-8"))}

    settings = set(sql.run("SELECT name FROM pg_settings WHERE name LIKE 'vibespatial.%'").split())
    assert named(r"`(vibespatial\.\w+)`", [ROOT / "docs/settings.md"]) == settings
    assert named(r"(?m)^\| `(vibespatial\.\w+)` \|", PAGES) >= settings


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page: Path) -> None:
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
