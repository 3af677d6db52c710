# shellcheck shell=bash
# Installs from a source tree of the user's into a copy of PG_CONFIG's server, for scripts/test-release.

# Makes $work, a folder outside the checkout that lasts until the shell exits.
make_work_folder() {
  work=$(mktemp -d -t vibespatial-release.XXXXXX)
  trap 'rm -rf "$work"' EXIT
  chmod 755 "$work"
  # So that ccache takes a source tree in there for the checkout, and accepts the precompiled header.
  export CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros
}

# Prints the path of the source archive.
make_archive() {
  rm -f "$BUILD"/vibespatial-*.tar.gz
  build dist
  realpath "$BUILD"/vibespatial-*.tar.gz
}

# Unpacks the source archive as $work/source.
unpack_archive() {
  tar --extract --file="$(make_archive)" --directory="$work"
  mv "$work"/vibespatial-* "$work/source"
}

# Copies what tries an installation into the folder. It has none of the extension's sources.
copy_trial() {
  mkdir -p "$1"
  git archive HEAD scripts test/bench test/server/psql.py test/release/main_job.sql | tar --extract --directory="$1"
}

DEMO=(/usr/bin/python3 test/bench/demo.py --points 20000 --tracks 20)

# Tries the server in DESTDIR, with no source tree where it was built.
installation_works() (
  copy_trial "$work/trial"
  if [[ -d $work/source ]]; then
    mv "$work/source" "$work/moved"
    trap 'mv "$work/moved" "$work/source"' EXIT
  fi
  with_server=(env --chdir="$work/trial" --unset=PYTHONPATH VS_PREBUILT=1
    PG_CONFIG="$DESTDIR$("$PG_CONFIG" --bindir)/pg_config" scripts/with-server)
  "${with_server[@]}" psql -XqAt -f test/release/main_job.sql
  "${with_server[@]}" "${DEMO[@]}"
)

# installs_and_leaves COMMAND...: `COMMAND install` and `COMMAND uninstall` work on a copy of the server in DESTDIR.
installs_and_leaves() {
  local before
  export DESTDIR=$work/server
  copy_installation "$DESTDIR"
  before=$(find "$DESTDIR" | sort)
  BUILD=build "$@" install
  installation_works
  BUILD=build "$@" uninstall
  diff <(echo "$before") <(find "$DESTDIR" | sort)
}

source_tree_works() {
  BUILD=build make -C "$work/source" --silent --jobs="$(nproc)"
  installs_and_leaves make -C "$work/source" --silent
}

archive_works() {
  make_work_folder
  unpack_archive
  source_tree_works
}

clone_works() {
  make_work_folder
  git clone --quiet "file://$root" "$work/source"
  source_tree_works
}

# pgxn_client ARCHIVE ACTION
pgxn_client() { TMPDIR=$work MAKEFLAGS="-sj$(nproc)" pgxn "$2" --nosudo --pg_config="$PG_CONFIG" "$1"; }

pgxn_works() {
  make_work_folder
  installs_and_leaves pgxn_client "$(make_archive)"
}
