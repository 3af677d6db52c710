# shellcheck shell=bash
# Takes a database to a newer server or a newer release, for scripts/test-release.

# survives_pg_upgrade OLD_PG_CONFIG NEW_PG_CONFIG. The versions differ in whether checksums are the default.
survives_pg_upgrade() {
  PG_CONFIG=$1
  create_server --data-checksums
  run_server
  psql -Xq -v ON_ERROR_STOP=1 -o /dev/null -f test/release/stored.sql
  as_server_owner "$server_programs/pg_ctl" stop --silent --pgdata="$PGDATA"
  (upgrade_to "$2")
}

# Runs in a subshell, so that each server's folder has its own exit trap.
upgrade_to() {
  local old_programs=$server_programs old_data=$PGDATA
  export PG_CONFIG=$1
  create_server --data-checksums
  (cd "$server_home" && as_server_owner "$server_programs/pg_upgrade" --no-sync --old-bindir="$old_programs" \
    --old-datadir="$old_data" --new-bindir="$server_programs" --new-datadir="$PGDATA" >upgrade.log) ||
    die "$(tail "$server_home/upgrade.log" && grep -rih -A3 'error:' "$PGDATA"/pg_upgrade_output.d/*/log)"
  run_server
  psql -XqAt -v ON_ERROR_STOP=1 -f test/release/stored_check.sql \
    -c 'SET search_path = public, gis, "Curve Tools"' -f test/release/main_job.sql
}

# survives_update OLD_RELEASE
survives_update() {
  local folder update='ALTER EXTENSION vibespatial UPDATE'
  start_server
  createdb stored
  sed "s/EXTENSION vibespatial/& VERSION '$1'/" test/release/stored.sql | psql -Xq -v ON_ERROR_STOP=1 -o /dev/null stored
  psql -Xq -v ON_ERROR_STOP=1 -f test/release/stored_check.sql -c "$update" -f test/release/stored_check.sql stored

  psql -Xq -v ON_ERROR_STOP=1 -c "CREATE EXTENSION vibespatial VERSION '$1' CASCADE" -c "$update"
  folder=$(results_folder update)
  ln -s "$root/expected" "$folder/expected"
  pg_regress --use-existing --bindir= --dbname=postgres --inputdir=test --outputdir="$folder" catalog
}
