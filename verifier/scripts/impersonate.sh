#!/bin/bash
# Makes a Debian root look like an RPM-based system to scripts that ask where they are.
#
#   impersonate.sh ID VERSION
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

rm -f /etc/debian_version /usr/bin/{apt,apt-get,dpkg,dpkg-query}
case $1 in
  sles* | opensuse*) like=suse ;;
  *)
    like="rhel fedora"
    echo "Red Hat Enterprise Linux release $2" >/etc/redhat-release
    ;;
esac
printf 'NAME="%s"\nID="%s"\nID_LIKE="%s"\nVERSION_ID="%s"\n' "$1" "$1" "$like" "$2" >/etc/os-release
