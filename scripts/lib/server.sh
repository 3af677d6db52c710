# shellcheck shell=bash
# A throwaway PostgreSQL server with the extension, reachable only through a socket in its own folder.

# The server refuses to run as root. It starts from its own folder because the checkout may be closed to it.
as_server_owner() {
  if ((EUID == 0)); then
    (cd "$server_home" && runuser -u postgres -- "$@")
  else
    "$@"
  fi
}

# relocate_as_conda COPY PROGRAM...: conda's programs keep to the folders that conda wrote into them, wherever they lie.
# It leaves room after each name, so the copy's can go in the same way.
relocate_as_conda() {
  "$PYTHON" - "$("$PG_CONFIG" --sharedir)" "$("$PG_CONFIG" --pkglibdir)" "$@" <<'PYTHON'
import os, sys

shared, libraries, copy, *programs = map(os.fsencode, sys.argv[1:])
for program in programs:
    with open(program, "r+b") as file:
        code = file.read()
        for folder in shared, libraries:
            code = code.replace(folder + bytes(len(copy) + 1), copy + folder + bytes(1))
        file.seek(0)
        file.write(code)
PYTHON
}

# Makes a copy of PG_CONFIG's installation under the given folder, mostly of links, for `make install DESTDIR=`.
# The server and its tools look for everything relative to their own files, so those few are real copies.
copy_installation() {
  local copy=$1 programs shared folder
  programs=$("$PG_CONFIG" --bindir) shared=$("$PG_CONFIG" --sharedir)
  for folder in "$programs" "$("$PG_CONFIG" --pkglibdir)" "$shared" "$shared/extension"; do
    mkdir -p "$copy$folder"
    find "$folder/" -mindepth 1 -maxdepth 1 ! -name extension ! -name 'vibespatial*' -exec ln -s -t "$copy$folder" {} +
  done
  cp --remove-destination "$programs"/{postgres,pg_ctl,initdb,pg_config} "$copy$programs"
  is_relocated() { [[ $("$copy$programs/pg_config" --sharedir) -ef $copy$shared ]]; }
  is_relocated || relocate_as_conda "$copy" "$copy$programs"/{postgres,pg_config}
  is_relocated || die "this server does not run from a copy: install the extension into it, and set VS_PREBUILT=1"
}

# Settings go into postgresql.conf, not onto the command line, so that ALTER SYSTEM can override them.
write_settings() {
  local setting
  echo "listen_addresses = ''"
  echo "unix_socket_directories = '$server_home'"
  echo "jit = off"
  echo "fsync = off"
  for setting; do echo "${setting%%=*} = '${setting#*=}'"; done
}

remove_server() {
  trap '' INT TERM HUP
  if [[ -f $server_home/data/postmaster.pid ]]; then
    as_server_owner "$server_programs/pg_ctl" stop --silent --mode=immediate --pgdata="$server_home/data" || true
  fi
  rm -rf "$server_home"
}

# Creates a cluster, with the given options of initdb, and points the environment at it until the shell exits.
# shellcheck disable=SC2120 # Other scripts pass them.
create_server() {
  local proj_data
  PG_CONFIG=$(command -v "$PG_CONFIG") # The one on the PATH is soon the copy, which has no headers.
  server_programs=$("$PG_CONFIG" --bindir)
  server_home=$(mktemp -d -t vibespatial.XXXXXX)
  trap remove_server EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM

  if ! is_prebuilt; then
    copy_installation "$server_home/stage"
    build all install DESTDIR="$server_home/stage"
    server_programs=$server_home/stage$server_programs
  fi
  ((EUID != 0)) || chown -R -h postgres "$server_home"

  # conda-forge's PROJ finds its database only through this variable.
  proj_data=$("$PG_CONFIG" --sharedir)/proj
  if [[ -d $proj_data ]]; then export PROJ_DATA=$proj_data; fi

  unset PGHOSTADDR PGSERVICE # Either would take precedence over PGHOST.
  export PGHOST=$server_home PGPORT=5432 PGUSER=postgres PGDATABASE=postgres PGDATA=$server_home/data
  PATH=$server_programs:$(dirname "$("$PG_CONFIG" --pgxs)")/../test/regress:$PATH

  as_server_owner "$server_programs/initdb" --username="$PGUSER" --auth=trust --encoding=UTF8 --locale=C \
    --no-sync "$@" >/dev/null
}

# Runs the created cluster with the given NAME=VALUE settings.
run_server() {
  write_settings "$@" >>"$PGDATA/postgresql.conf"
  as_server_owner "$server_programs/pg_ctl" start --silent --log="$PGDATA/server.log" ||
    die "the server did not start:"$'\n'"$(cat "$PGDATA/server.log")"
}

# start_server [NAME=VALUE]...
start_server() {
  create_server
  run_server "$@"
}

# Starts a server that can keep the benchmark's tables in memory and every core busy.
start_timing_server() {
  start_server shared_buffers=2GB max_wal_size=8GB autovacuum=off \
    max_parallel_workers="$(nproc)" max_worker_processes=$(($(nproc) + 8))
}
