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

# Prints the settings that make the server find an extension installed under the given folder.
staged_extension_settings() {
  local stage=$1
  echo "dynamic_library_path = '$stage$("$PG_CONFIG" --pkglibdir):\$libdir'"
  if (($(server_major) >= 18)); then
    echo "extension_control_path = '$stage$("$PG_CONFIG" --sharedir):\$system'"
  else
    echo "extension_destdir = '$stage'"
  fi
}

# Settings go into postgresql.conf, not onto the command line, so that ALTER SYSTEM can override them.
write_settings() {
  local setting
  echo "listen_addresses = ''"
  echo "unix_socket_directories = '$server_home'"
  echo "jit = off"
  echo "fsync = off"
  is_prebuilt || staged_extension_settings "$server_home/stage"
  for setting; do echo "${setting%%=*} = '${setting#*=}'"; done
}

remove_server() {
  trap '' INT TERM HUP
  if [[ -f $server_home/data/postmaster.pid ]]; then
    as_server_owner "$server_programs/pg_ctl" stop --silent --mode=immediate --pgdata="$server_home/data" || true
  fi
  rm -rf "$server_home"
}

# Starts a server with the given NAME=VALUE settings and points the environment at it, until the shell exits.
start_server() {
  server_programs=$("$PG_CONFIG" --bindir)
  server_home=$(mktemp -d -t vibespatial.XXXXXX)
  trap remove_server EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM

  stage_extension "$server_home/stage"
  ((EUID != 0)) || chown -R postgres "$server_home"

  # conda-forge's PROJ finds its database only through this variable.
  local proj_data
  proj_data=$("$PG_CONFIG" --sharedir)/proj
  if [[ -d $proj_data ]]; then export PROJ_DATA=${PROJ_DATA:-$proj_data}; fi

  unset PGHOSTADDR PGSERVICE # Either would take precedence over PGHOST.
  export PGHOST=$server_home PGPORT=5432 PGUSER=postgres PGDATABASE=postgres PGDATA=$server_home/data
  PATH=$server_programs:$(dirname "$("$PG_CONFIG" --pgxs)")/../test/regress:$PATH

  as_server_owner "$server_programs/initdb" --username="$PGUSER" --auth=trust --encoding=UTF8 --locale=C \
    --no-sync >/dev/null
  write_settings "$@" >>"$PGDATA/postgresql.conf"
  as_server_owner "$server_programs/pg_ctl" start --silent --log="$PGDATA/server.log" ||
    die "the server did not start:"$'\n'"$(cat "$PGDATA/server.log")"
}

# Starts a server that can keep the benchmark's tables in memory and every core busy.
start_timing_server() {
  start_server shared_buffers=2GB max_wal_size=8GB autovacuum=off \
    max_parallel_workers="$(nproc)" max_worker_processes=$(($(nproc) + 8))
}
