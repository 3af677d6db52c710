# shellcheck shell=bash
# Builds the Debian packages and tries them in a minimal Debian root, for scripts/test-release.

# Its mounts and processes end with the command.
in_debian_root() {
  as_root unshare --pid --fork --kill-child --mount-proc="$debian_root/proc" chroot "$debian_root" \
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "$@"
}

# Makes $debian_root, which lasts until the shell exits and starts no service. It is of this machine's release, whose
# libraries the packages are built against.
make_debian_root() {
  debian_root=$(mktemp -d /var/tmp/vibespatial-root.XXXXXX)
  trap 'as_root rm -rf --one-file-system "$debian_root"' EXIT
  chmod 755 "$debian_root"
  as_root debootstrap --variant=minbase "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$debian_root" >/dev/null
  printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$debian_root/usr/sbin/policy-rc.d"
}

# Builds the packages from the source archive, and puts them and what tries them into the root's /release.
build_packages() {
  make_work_folder
  unpack_archive
  (cd "$work/source" && pg_buildext updatecontrol && dpkg-buildpackage -b -uc >../log 2>&1) || die "$(tail "$work/log")"
  as_root rm -rf "$debian_root/release"
  as_root mkdir "$debian_root/release"
  copy_trial "$work/trial"
  as_root cp -r "$work"/*.deb "$work"/trial/* "$debian_root/release"
}

apt_in_root() {
  in_debian_root apt-get -qq --no-install-recommends "$@" &>"$work/apt.log" || die "$(tail "$work/apt.log")"
}

# install_package SUFFIX
install_package() {
  local files=("$work/postgresql-$(server_major)-vibespatial$1"_*.deb)
  apt_in_root install "/release/${files[0]##*/}"
}

# with_installed_server [-c SETTING]... COMMAND...
with_installed_server() {
  in_debian_root VS_PREBUILT=1 PG_CONFIG="/usr/lib/postgresql/$(server_major)/bin/pg_config" \
    env --chdir=/release scripts/with-server "$@"
}

# demo_works [-c SETTING]... Python comes only now, so that it cannot hide a dependency that the package lacks.
demo_works() {
  apt_in_root install python3
  with_installed_server "$@" "${DEMO[@]}"
}

# main_job_prints PATTERN [-c SETTING]...
main_job_prints() {
  local answer
  answer=$(with_installed_server "${@:2}" psql -XqAt -f test/release/main_job.sql)
  echo "$answer"
  [[ $answer =~ $1 ]]
}

purge_leaves_nothing() {
  apt_in_root purge '?name(vibespatial)'
  ! in_debian_root find /usr /etc -name '*vibespatial*' | grep .
}

one_package_works() {
  NVCC='' build_packages
  if compgen -G "$work/*-gpu_*.deb"; then die "there is a GPU package without nvcc"; fi
  install_package ''
  main_job_prints 'no CUDA'
  demo_works
  purge_leaves_nothing
}

two_packages_work() {
  build_packages
  install_package ''
  main_job_prints 'no CUDA'
  install_package -gpu
  main_job_prints ', CUDA .*[|]gpu[|]' -c vibespatial.engine=gpu -c vibespatial.gpu_stand_in=on
  demo_works -c vibespatial.engine=gpu -c vibespatial.gpu_stand_in=on
  apt_in_root remove "postgresql-$(server_major)-vibespatial-gpu"
  main_job_prints 'no CUDA'
  purge_leaves_nothing
}
