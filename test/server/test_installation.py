"""CREATE EXTENSION in databases as people have them."""

from psql import Connection

CALLS = """
    SELECT VS_HausdorffDistance('POINT(0 0)', 'POINT(3 4)'),
           VS_FrechetMatrix('{POINT(0 0)}', '{POINT(3 4):POINT(6 8)}')"""


def test_cascade_brings_postgis_and_drop_leaves_nothing(bare_sql: Connection) -> None:
    bare_sql.run("CREATE EXTENSION vibespatial CASCADE; SET vibespatial.engine = cpu")
    assert bare_sql.run(CALLS) == "5|{{5,10}}"
    bare_sql.run("DROP EXTENSION vibespatial")
    assert bare_sql.run("SELECT count(*) FROM pg_proc WHERE proname ~ '^_?vs_'") == "0"


def test_postgis_may_be_off_the_search_path(bare_sql: Connection) -> None:
    bare_sql.run(
        "CREATE SCHEMA gis; CREATE EXTENSION postgis SCHEMA gis; CREATE EXTENSION vibespatial CASCADE"
    )
    assert bare_sql.run("SELECT to_regtype('geometry') IS NULL") == "t"
    assert bare_sql.run(f"SET vibespatial.engine = cpu; {CALLS}") == "5|{{5,10}}"

    bare_sql.run('DROP EXTENSION vibespatial; CREATE SCHEMA "Curve Tools"')
    bare_sql.run('CREATE EXTENSION vibespatial SCHEMA "Curve Tools"')
    join = "VS_FrechetJoin('{POINT(0 0)}', '{POINT(3 4)}', k => 1)"
    assert bare_sql.run(f'SELECT distance FROM "Curve Tools".{join}') == "5"
    assert bare_sql.run(f'SET search_path = "Curve Tools"; {CALLS}') == "5|{{5,10}}"
    assert bare_sql.last_engine() == "cpu"


def test_within_finds_an_index_with_nothing_on_the_search_path(bare_sql: Connection) -> None:
    bare_sql.run("""
        CREATE SCHEMA gis; CREATE EXTENSION postgis SCHEMA gis;
        CREATE SCHEMA curves; CREATE EXTENSION vibespatial SCHEMA curves;
        CREATE TABLE stops AS SELECT gis.ST_Point(x, 0) AS geom FROM generate_series(1, 1000) x;
        CREATE INDEX stops_by_box ON stops USING gist (geom); ANALYZE stops; SET search_path = ''""")
    count = "SELECT count(*) FROM public.stops WHERE curves.VS_FrechetWithin(geom, 'POINT(10 0)', 2)"
    assert "stops_by_box" in bare_sql.run(f"EXPLAIN {count}")
    assert bare_sql.run(count) == "5"


def test_points_are_read_with_nothing_on_the_search_path(bare_sql: Connection) -> None:
    bare_sql.run("""
        CREATE SCHEMA "G I S"; CREATE EXTENSION postgis SCHEMA "G I S";
        CREATE SCHEMA vs; CREATE EXTENSION vibespatial SCHEMA vs;
        SET search_path = ''; SET vibespatial.engine = cpu""")
    join = "SELECT round(distance) FROM vs.VS_DistanceJoin('{{POINT(0 0)}}', '{{POINT(1 0)}}', k => 1{})"
    assert bare_sql.run(join.format("")) == "1"
    assert bare_sql.run(join.format(", use_spheroid => true")) == "111319"
