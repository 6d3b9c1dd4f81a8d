#!/usr/bin/env bash
# Makes a root file system for `rocpack verify --rootfs` in FOLDER/NAME, unless it is there already.
#
#   make-system.sh FOLDER dnf5|dnf|zypper|el8|el9
#
# No RPM-based distribution can be had from Debian's mirror. The first three are Debian's testing suite with one RPM
# package manager, and without apt and dpkg. el8 and el9 have those systems' real glibc and no package manager, and
# need micromamba.
set -euo pipefail
mkdir -p "${1:?usage: make-system.sh FOLDER NAME}"
cd "$1"
name=$2

bootstrap_rpm_managers() {
  mmdebstrap --quiet --variant=apt --include=rpm,dnf5,dnf,zypper,gpg --aptopt='APT::Sandbox::User "root"' \
    --aptopt='Acquire::Check-Valid-Until "false"' --dpkgopt=force-unsafe-io --format=tar testing - |
    tar -x -C "$1" --no-same-owner --exclude='./dev/*' --exclude='./usr/share/locale' --exclude='./usr/share/doc/*'
  rm -r "$1"/usr/bin/{apt,dpkg}* "$1"/etc/{apt,debian_version} "$1/var/lib/dpkg"
  mkdir -p "$1"/etc/{rpm,dnf/vars} "$1"/usr/{lib/debug,libexec,share/licenses}
  # Debian turns off rpm 6's refusal of unsigned packages.
  printf '%s\n' '%_dbpath /var/lib/rpm' '%_pkgverify_level all' >"$1/etc/rpm/macros"
  echo 0 >"$1/etc/dnf/vars/releasever"
  ln -sf bash "$1/usr/bin/sh"
  # The RPM database must know the libraries and programs that are there.
  bwrap --unshare-user --uid 0 --gid 0 --bind "$1" / --proc /proc --dev /dev --tmpfs /tmp --chdir /tmp bash -e <<'END'
    {
      printf '%s\n' 'Name: system' 'Version: 1' 'Release: 1' 'License: none' 'Summary: What is installed'
      { realpath /usr/lib/*-linux-gnu/*.so.* | /usr/lib/rpm/elfdeps --provides
        printf '%s\n' glibc 'rtld(GNU_HASH)' /bin/sh /usr/bin/env /sbin/ldconfig {,/usr/bin/}python3; } | sort -u | sed 's/^/Provides: /'
      printf '%s\n' %description %files
    } >system.spec
    rpmbuild --quiet -bb --define '_topdir /tmp' system.spec
    rpm -i --nosignature RPMS/*/*.rpm
END
}

keep_one_manager() {
  make_once rpm-managers bootstrap_rpm_managers
  cp -al rpm-managers/. "$1"
  for manager in dnf5 dnf zypper; do [[ $manager == "$name" ]] || rm -f "$1/usr/bin/$manager"; done
  name_system "$1" "RPM-only system with $name"
}

enterprise_glibc() {
  local version=2.28
  [[ $name == el8 ]] || version=2.34
  micromamba create --quiet --yes --always-copy --prefix "$PWD/$1/opt/conda" --relocate-prefix /opt/conda \
    --channel conda-forge "sysroot_linux-64=$version" bash coreutils findutils grep sed gawk tar gzip diffutils libzlib
  cp -a "$1"/opt/conda/*-conda-linux-gnu/sysroot/. "$1"
  rm -r "$1"/opt/conda/*-conda-linux-gnu
  mkdir -p "$1"/{tmp,etc,usr/bin,usr/local}
  [[ -e $1/bin ]] || ln -s usr/bin "$1/bin"
  ln -s /opt/conda/bin "$1/usr/local/bin"
  ln -sf /opt/conda/bin/bash "$1/bin/sh"
  ln -sf /opt/conda/bin/{bash,env} "$1/usr/bin"
  cp "$1/opt/conda/lib/libz.so.1" "$1/lib64"
  echo 'root:x:0:0::/root:/bin/sh' >"$1/etc/passwd"
  echo 'root:x:0:' >"$1/etc/group"
  name_system "$1" "glibc $version of $name"
}

name_system() {
  rm -f "$1/etc/os-release"
  printf 'ID=%s\nVERSION_ID=0\nPRETTY_NAME="%s"\n' "$name" "$2" >"$1/etc/os-release"
}

# make_once FOLDER FUNCTION
make_once() (
  exec 9>"$1.lock"
  flock 9
  [[ -d $1 ]] && exit
  rm -rf "$1.partial"
  mkdir "$1.partial"
  "$2" "$1.partial"
  mv "$1.partial" "$1"
)

case $name in
  dnf5 | dnf | zypper) make_once "$name" keep_one_manager ;;
  el8 | el9) make_once "$name" enterprise_glibc ;;
  *) echo "unknown system $name" >&2 && exit 2 ;;
esac
