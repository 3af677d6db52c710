# shellcheck shell=bash
# Takes a database to a newer server or a newer release, for scripts/test-release.

UPDATE='ALTER EXTENSION vibespatial UPDATE'

strict_psql() { psql -XqAt -v ON_ERROR_STOP=1 "$@"; }

stop_server() { as_server_owner "$server_programs/pg_ctl" stop --silent --pgdata="$PGDATA"; }

earlier_releases() { printf '%s\n' sql/* | sed -n 's/^sql.vibespatial--\([0-9.]*\)\.sql$/\1/p' | sort -V | head -n -1; }

# store_in DATABASE [RELEASE]
store_in() {
  createdb "$1"
  sed "s/EXTENSION vibespatial/&${2:+ VERSION \'$2\'}/" test/release/stored.sql | strict_psql -o /dev/null "$1"
}

is_whole() {
  strict_psql -f test/release/stored_check.sql "$1"
  echo "$1 is whole, with the definitions of $(strict_psql -c "SELECT extversion FROM pg_extension WHERE extname = 'vibespatial'" "$1")."
}

dump_is_whole() {
  createdb "dump_of_$1"
  pg_dump "$1" | strict_psql -o /dev/null "dump_of_$1"
  is_whole "dump_of_$1"
  dropdb "dump_of_$1"
}

# Each function is still there under its identity, with its parameters, defaults and result.
update_keeps_functions() {
  local before functions="SELECT oid, pg_get_function_arguments(oid), pg_get_function_result(oid), provolatile, proparallel
                          FROM pg_proc WHERE proname ~ '^_?vs_'"
  before=$(strict_psql -c "$functions" "$1")
  [[ -n $before ]]
  strict_psql -c "$UPDATE" "$1"
  if grep -vxFf <(strict_psql -c "$functions" "$1") <<<"$before"; then die "the update changed these functions"; fi
}

# The database and its dump are whole on both sides of the update.
stays_whole() {
  is_whole "$1"
  dump_is_whole "$1"
  update_keeps_functions "$1"
  is_whole "$1"
  dump_is_whole "$1"
}

# survives_update RELEASE: needs only the release's script, which it runs on today's library.
survives_update() {
  local folder
  start_server
  store_in stored "$1"
  stays_whole stored

  strict_psql -c "CREATE EXTENSION vibespatial VERSION '$1' CASCADE" -c "$UPDATE"
  folder=$(results_folder update)
  ln -s "$root/expected" "$folder/expected"
  pg_regress --use-existing --bindir= --dbname=postgres --inputdir=test --outputdir="$folder" catalog
}

# Prints a folder that has the release's source, from the history.
release_source() {
  local folder
  folder=$(built "release/$1")
  if [[ ! -d $folder ]]; then
    mkdir -p "$folder.new"
    git archive "$(<"test/release/$1/commit")" | tar --extract --directory="$folder.new" || return
    mv "$folder.new" "$folder"
  fi
  echo "$folder"
}

# survives_new_library RELEASE: the release's own library computes what is stored, and today's is installed over it.
survives_new_library() {
  local source
  source=$(release_source "$1")
  root=$source BUILD=build NVCC='' start_server
  store_in stored
  [[ $(strict_psql -c 'SELECT "Curve Tools".VS_Version()' stored) == "vibespatial $1,"* ]]
  stop_server
  build all install DESTDIR="$server_home/stage"
  run_server
  stays_whole stored
}

# old_tests_pass RELEASE before|after: the release's own SQL tests run on today's library, on that side of the update.
# The release's changes.diff has all that may differ.
old_tests_pass() {
  local folder name tests=()
  folder=$(realpath "$(results_folder "tests of $1 $2 the update")")
  cp -r "$(release_source "$1")"/{test,expected} "$folder"
  patch --silent --strip=1 --directory="$folder" <"test/release/$1/changes.diff"
  for name in "$folder"/test/sql/*.sql; do
    name=$(basename "$name" .sql)
    # survives_update compares the updated catalog with today's.
    [[ $2/$name == after/catalog ]] || tests+=("$name")
  done

  start_server
  createdb contrib_regression
  strict_psql -c "CREATE EXTENSION vibespatial VERSION '$1' CASCADE" contrib_regression
  [[ $2 == before ]] || strict_psql -c "$UPDATE" contrib_regression
  cd "$folder" || return
  pg_regress --use-existing --bindir= --dbname=contrib_regression --inputdir=test "${tests[@]}" ||
    die "$(head -n 100 regression.diffs)"
}

# survives_pg_upgrade OLD_PG_CONFIG NEW_PG_CONFIG, with a database of today's release, and for each earlier one a
# database that is updated before pg_upgrade and one that is updated after it.
# The servers differ in whether checksums are the default.
survives_pg_upgrade() {
  local release
  PG_CONFIG=$1
  create_server --data-checksums
  run_server
  store_in fresh
  for release in $(earlier_releases); do
    store_in "kept_at_$release" "$release"
    store_in "updated_from_$release" "$release"
    strict_psql -c "$UPDATE" "updated_from_$release"
  done
  stop_server
  (upgrade_to "$2")
}

# Runs in a subshell, so that each server's folder has its own exit trap.
upgrade_to() {
  local release old_programs=$server_programs old_data=$PGDATA
  export PG_CONFIG=$1
  create_server --data-checksums
  (cd "$server_home" && as_server_owner "$server_programs/pg_upgrade" --no-sync --old-bindir="$old_programs" \
    --old-datadir="$old_data" --new-bindir="$server_programs" --new-datadir="$PGDATA" >upgrade.log) ||
    die "$(tail "$server_home/upgrade.log" && grep -rih -A3 'error:' "$PGDATA"/pg_upgrade_output.d/*/log)"
  run_server
  is_whole fresh
  for release in $(earlier_releases); do
    is_whole "updated_from_$release"
    stays_whole "kept_at_$release"
  done

  # The manual's step after pg_upgrade.
  strict_psql -c "$(grep '^UPDATE pg_type' docs/upgrading.md)" -c 'SET search_path = public, gis, "Curve Tools"' \
    -c "SELECT VS_FrechetPairwise(ARRAY['POINT(0 0)'], ARRAY['POINT(3 4)'])" -f test/release/main_job.sql fresh
}
