#!/usr/bin/env bash
# Usage: load_geopackage.sh FILE.gpkg SRID
#
# Loads each layer into a table of its name, with the columns id and geom and a GiST index. Choose an SRID
# whose unit is the metre. The PG* variables name the database.

set -euo pipefail

ogr2ogr -f PostgreSQL PG: "${1:?needs a GeoPackage}" -t_srs "EPSG:${2:?needs an SRID}" -lco FID=id -lco GEOMETRY_NAME=geom
psql -Xq -c ANALYZE
