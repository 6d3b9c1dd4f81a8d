#!/bin/bash
# Tells rpm what this Debian root holds: its sonames, programs, pkg-config modules and packages.
#
#   stand-in.sh [RPM_NAME=DEBIAN_NAME|DEBIAN_NAME...]...
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

mkdir -p /etc/rpm /etc/dnf/vars
echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros.rocpack
printf '[main]\nreleasever=0\n' >/etc/dnf/dnf.conf
echo 0 >/etc/dnf/vars/releasever
# RPM-based systems have these, so packages rightly do not bring them.
mkdir -p /usr/lib/debug /usr/lib64 /usr/libexec /usr/share/licenses
[[ -e /usr/sbin/update-alternatives ]] || ln -s /usr/bin/update-alternatives /usr/sbin
# Their /bin/sh is bash, and scriptlets rely on it.
ln -sf bash /bin/sh
# An upgrade needs the names of both releases.
mkdir -p /var/lib/rocpack
printf '%s\n' "$@" >>/var/lib/rocpack/aliases
mapfile -t aliases < <(grep . /var/lib/rocpack/aliases)
enter_new_folder

dpkg-query -W -f '${db:Status-Status} ${Package} ${source:Upstream-Version}\n' |
  awk '$1 == "installed" { gsub(/[^A-Za-z0-9.+~]/, "_", $3); print $2, "=", $3 }' >packages

provides() {
  local alias
  cat packages
  for alias; do
    awk -v name="${alias%%=*}" -v choices="|${alias#*=}|" 'index(choices, "|" $1 "|") { print name, "=", $3 }' packages
  done
  ldconfig -p | sed -n 's/.* => //p' | xargs realpath -m | sort -u | /usr/lib/rpm/elfdeps --provides
  echo 'rtld(GNU_HASH)'
  printf '%s\n' {,/usr}/{bin,sbin}/* | grep -x '[A-Za-z0-9/._+-]*'
  printf '%s\n' /usr/{lib/*,share}/pkgconfig/*.pc | sed -n 's|.*/\(.*\)\.pc|pkgconfig(\1)|p'
  sed -n 's/^python3 = \([0-9]*\.[0-9]*\).*/python(abi) = \1/p' packages
}

{
  printf '%s\n' 'Name: rocpack-stand-in' 'Version: 1' 'Release: 1' 'License: none' 'BuildArch: noarch'
  echo 'Summary: What this Debian root holds'
  provides "${aliases[@]}" | sort -u | sed 's/^/Provides: /'
  printf '%s\n' %description %files
} >stand-in.spec
rpmbuild --quiet -bb --define "_topdir $PWD" stand-in.spec
rpm -U --replacepkgs RPMS/noarch/*.rpm
