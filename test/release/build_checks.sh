# shellcheck shell=bash
# Quick checks of what make builds and installs, for scripts/test.

# CUDA's runtime is linked statically by default, so the symbols matter as much as the libraries.
library_is_free_of_cuda() {
  local contents
  contents=$(readelf --wide --dynamic --syms "$BUILD/pg$(server_major)/vibespatial.so")
  ! grep -E 'NEEDED.*lib(cuda|nv)| _*cuda[A-Z]| cu[A-Z][a-z]' <<<"$contents"
}

# kernels/library.cu says why. No test on a card would notice reliably.
cub_never_overlaps_kernels() {
  local source
  source=$("${NVCC:-nvcc}" -std=c++20 -Isrc -I. -E kernels/library.cu)
  [[ $source == *DeviceMergeSortMergeKernel* && $source != *'programmaticStreamSerializationAllowed = 1'* ]]
}

# works_on_the_cpu_alone PROBLEM: the main job is right, and the version and the devices tell the truth.
works_on_the_cpu_alone() {
  local answer
  answer=$(psql -XqAt -f test/release/main_job.sql -c 'SELECT usable, problem FROM VS_Devices()')
  echo "$answer"
  [[ $answer == *'no CUDA'*'|cpu|'*$'\nf|'*"$1"* ]]
}

# Builds beside the real build, starting from copies of its plain C++ objects, which are the same.
works_without_nvcc() {
  local folder=$BUILD/without-nvcc
  rm -rf "$folder"
  mkdir -p "$folder"
  cp -a "$BUILD"/{src,"pg$(server_major)"} "$folder"
  BUILD=$folder NVCC='' start_server
  works_on_the_cpu_alone "built without CUDA"
}

# As with the first Debian package alone.
works_without_service() {
  start_server
  rm "$server_home/stage$("$PG_CONFIG" --pkglibdir)"/vibespatial-service*
  works_on_the_cpu_alone "vibespatial-service"
}

# sudo gives make no variables of ours, and a PATH that usually has no nvcc.
install_keeps_cuda() {
  local folder work
  folder=$(results_folder install)
  work=$(env -i PATH=/usr/bin:/bin make install BUILD="$BUILD" PG_CONFIG="$(command -v "$PG_CONFIG")" DESTDIR="$folder")
  if grep -e ' -o ' <<<"$work"; then die "make install built again"; fi
  grep '^CUDA' "$folder$("$PG_CONFIG" --pkglibdir)/vibespatial-service.cuda"
}

uninstall_leaves_nothing() {
  local folder
  folder=$(results_folder uninstall)
  build all install DESTDIR="$folder"
  find "$folder" -name vibespatial.so | grep .
  build uninstall DESTDIR="$folder"
  ! find "$folder" ! -type d | grep .
}

# make_names WORDS [VARIABLE=VALUE]...: make fails, with one line that has the words.
make_names() {
  local output
  if output=$(make --dry-run "${@:2}" 2>&1); then die "make ${*:2} did not fail"; fi
  echo "$output"
  [[ $output == *"$1"* && $output != *$'\n'* ]]
}

missing_dependencies_are_named() {
  local folder compiler
  folder=$(results_folder dependencies)
  # Answers as PG_CONFIG does, but for one option.
  pg_config_with() {
    # shellcheck disable=SC2016 # The new script expands it.
    printf '#!/bin/sh\nif [ "$1" = %s ]; then echo %s; else %q "$1"; fi\n' "$1" "$2" "$PG_CONFIG" >"$folder/pg_config"
    chmod +x "$folder/pg_config"
    echo "PG_CONFIG=$folder/pg_config"
  }
  make_names "pg_config is missing" PG_CONFIG="$folder/pg_config"
  make_names "server headers are missing" "$(pg_config_with --includedir-server "$folder")"
  make_names "PostgreSQL 15 or later" "$(pg_config_with --version 'PostgreSQL 14.9')"

  make_names "none is missing, or is not nvcc" NVCC="$folder/none"
  install -m 755 <(printf '#!/bin/sh\necho Cuda compilation tools, release 11.8, V11.8.89\n') "$folder/nvcc"
  make_names "CUDA 12.0 or later" NVCC="$folder/nvcc"

  # This compiler sees only the headers in the folder.
  compiler="CXX=g++ -nostdinc -isystem $folder"
  make_names "C++20 compiler is missing" "$compiler"
  touch "$folder/span"
  make_names "64-bit target is needed" "$compiler -U__SIZEOF_POINTER__ -D__SIZEOF_POINTER__=4"
  make_names "Highway is missing" "$compiler"
  install -D /dev/null "$folder/hwy/highway.h"
  make_names "PROJ is missing" "$compiler"
}

# Made-up tools stand for the driver and for a toolkit that knows three architectures.
demo_builds_for_the_card() {
  local tools
  tools=$(realpath "$(results_folder card)")
  install -m 755 <(printf '#!/bin/sh\nprintf "sm_%%s\\n" 90 70 75 80\n') "$tools/nvcc"
  architectures_with() {
    install -m 755 <(printf '#!/bin/sh\n%s\n' "$1") "$tools/nvidia-smi"
    PATH=$tools:$PATH NVCC=nvcc card_architectures
  }
  [[ $(architectures_with 'echo 9.0; echo 7.5; echo 9.0') == "75 90" ]]
  [[ $(architectures_with 'echo 8.6') == 80 ]]
  [[ $(architectures_with 'echo 12.0') == 90 ]]
  [[ -z $(architectures_with 'echo 7.0') ]]
  [[ -z $(architectures_with 'echo No devices were found; exit 6') ]]
}

versions_agree() {
  "$PYTHON" - <<'PYTHON'
import json, pathlib, re

release = re.search(r"default_version = '(.*)'", pathlib.Path("vibespatial.control").read_text())[1]
meta = json.loads(pathlib.Path("META.json").read_bytes())
extension = meta["provides"]["vibespatial"]
assert meta["version"] == extension["version"] == release, "META.json"
assert extension["file"] == f"sql/vibespatial--{release}.sql" and pathlib.Path(extension["file"]).exists(), "the script"
assert pathlib.Path("debian/changelog").read_text().startswith(f"vibespatial ({release})"), "debian/changelog"
print(release)
PYTHON
}
