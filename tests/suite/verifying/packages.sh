# shellcheck shell=bash
# Makes small packages with dpkg-deb and rpmbuild. The files of package NAME are put in the folder NAME first.
umask 022

# put PATH [LINE...]
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

script() {
  put "$1" '#!/bin/sh -e' "${@:2}"
  chmod 755 "$1"
}

# library PATH [GCC_ARGUMENT...]: its soname is its file name.
library() {
  mkdir -p "$(dirname "$1")"
  gcc -shared -fPIC -o "$1" -Wl,-soname,"${1##*/}" -xc - -xnone -Wl,--no-as-needed "${@:2}" <<<'int answer(void) { return 0; }'
}

# program PATH [GCC_ARGUMENT...]
program() {
  mkdir -p "$(dirname "$1")"
  gcc -o "$1" -xc - -xnone -Wl,--no-as-needed "${@:2}" <<<'int main(void) { return 0; }'
}

# cmake_project FOLDER [LINE...]
cmake_project() {
  put "$1/CMakeLists.txt" 'cmake_minimum_required(VERSION 3.16)' 'project(suite NONE)' 'enable_testing()' "${@:2}"
}

# deb FOLDER NAME VERSION [CONTROL_LINE...]
deb() {
  mkdir -p "$1"
  put "$2/DEBIAN/control" "Package: $2" "Version: $3" "Architecture: ${ARCH-$(dpkg --print-architecture)}" \
    'Maintainer: Release Team <release@example.org>' "${@:4}" 'Description: A test'
  dpkg-deb --root-owner-group -Zgzip --build "$2" "$1/$2_$3.deb" >/dev/null
  rm -r "$2"
}

# rpm_of FOLDER NAME VERSION [SPEC_LINE...]: it owns the folders below /opt. Scripts come after tags.
rpm_of() {
  mkdir -p "$1" "$2"
  {
    printf '%s\n' "Name: $2" "Version: $3" "Release: ${RELEASE-1}" 'License: MIT' 'Summary: A test' "${@:4}"
    printf '%s\n' %description %install "cp -a '$PWD/$2/.' %{buildroot}" %files
    (cd "$2" && find . -mindepth 2 \( -type d -path './opt/*' -printf '%%dir "/%P"\n' -o ! -type d -printf '"/%P"\n' \))
  } >"$2.spec"
  rpmbuild --quiet -bb "$2.spec" --define "_topdir $PWD/rpmbuild" --define "_dbpath $PWD/rpmbuild/db" \
    --define "_rpmdir $PWD/$1" --define '_rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.rpm' \
    --define '_build_id_links none' --define '__os_install_post %{nil}' 2>&1
  rm -r "$2"
}
