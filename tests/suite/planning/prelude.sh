# shellcheck shell=bash
# Shell functions for the planner's tests, on the host and in the root alike.

# put FILE [TEXT]
put() { mkdir -p "$(dirname "$1")" && printf '%b\n' "${2-$1}" >"$1"; }

# script FILE TEXT
script() { put "$@" && chmod 755 "$1"; }

# library FILE [CC ARGUMENTS]: its soname is its name, and it defines `value`.
library() {
  mkdir -p "$(dirname "$1")"
  cc -x c - -x none -shared -fPIC -o "$1" -Wl,-soname,"${1##*/}",--no-as-needed "${@:2}" \
    <<<"int value(void) { return ${VALUE-1}; }"
}

# program FILE [CC ARGUMENTS]: prints the `value` of the libraries that it is linked with, or 0.
program() {
  mkdir -p "$(dirname "$1")"
  cc -x c - -x none -o "$1" -Wl,--no-as-needed,--allow-shlib-undefined "${@:2}" <<'C'
#include <stdio.h>
int value(void) __attribute__((weak));
int main(void) { printf("value %d\n", value ? value() : 0); }
C
}

# versioned FILE VERSION: a library whose `value` has a symbol version.
versioned() { library "$1" -Wl,--version-script=<(echo "$2 { value; };"); }

# same EXPECTED ACTUAL
same() { [[ $1 == "$2" ]] || { printf 'line %s: expected\n%s\nbut got\n%s\n' "${BASH_LINENO[0]}" "$1" "$2" && false; }; }

# fails COMMAND...: unlike `!`, this ends the script.
fails() { if "$@"; then echo "line ${BASH_LINENO[0]}: succeeded: $*" && false; fi; }

# Everything that packages could leave behind. dpkg removes an empty /opt, which no package of Debian owns.
snapshot() { find /opt/* /etc /usr/{bin,lib/debug,lib64,local,share/doc} /usr/share/widget* 2>/dev/null | sort || true; }

# serve FOLDER: makes it apt's only source.
serve() {
  for deb in "$1"/*.deb; do
    dpkg-deb -f "$deb"
    printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "${deb##*/}" "$(stat -c %s "$deb")" "$(sha256sum <"$deb")"
  done >"$1/Packages"
  echo "deb [trusted=yes] file:$PWD/$1 ./" >/etc/apt/sources.list
  apt-get -qq update 2>/dev/null
}

apt() { apt-get -q -y --allow-downgrades "$@"; }
dnf() { command dnf -q -y --releasever=1 --noplugins --nogpgcheck "$@"; }

# Tells rpm's empty database of the Debian system that it runs on.
seed_rpm() { rpm -i --quiet system.rpm 2>/dev/null; }

# layout none | classic | therock: a ROCm whose links update-alternatives has made, as the real ones' are.
layout() {
  local real=/opt/rocm-7.2.0 folder
  [[ $1 == therock ]] && real=/opt/rocm/core-7.12
  put /opt/other
  [[ $1 == none ]] && return
  for folder in bin include lib share; do put "$real/$folder/rocm"; done
  if [[ $1 == classic ]]; then
    update-alternatives --quiet --install /opt/rocm rocm $real 1
  else
    for folder in bin include lib share; do update-alternatives --quiet --install /opt/rocm/$folder rocm-$folder $real/$folder 1; done
  fi
}

# Types, modes, targets and contents of all that the upgrade tests can touch.
state() {
  find /opt /etc/widget* /var/lib/widget* -printf '%p %y %m %l\n' -type f -exec cat {} \; 2>/dev/null | sort || true
  dpkg-divert --list '*rocpack*'
}

# unchanged STATE
unchanged() { same "" "$(diff <(echo "$1") <(state))"; }

# use deb | rpm: defines `install FOLDER`, which also upgrades, and `remove`.
# shellcheck disable=SC2317 # The tests call what it defines.
use() {
  ours() { dpkg-query -W -f '${db:Status-Abbrev} ${Package}\n' 'widget*' | awk "/^$1/ { print \$2 }"; }
  if [[ $1 == deb ]]; then
    unpack() { find "$1" -name '*.deb' | sort "${ORDER:--s}" | xargs dpkg --unpack 2>&1 | tee /tmp/dpkg.log; }
    install() {
      # Where dpkg declines to replace a package, apt removes that first.
      unpack "$1" || {
        grep -q 'conflicting packages' /tmp/dpkg.log
        sed -n 's/.* conflicts with \([^ ]*\).*/\1/p' /tmp/dpkg.log | sort -u | xargs dpkg -r --force-depends
        unpack "$1"
      }
      dpkg --configure --pending
      ours .c | xargs -r dpkg -P
    }
    remove() { ours ii | xargs dpkg -r && ours .c | xargs -r dpkg -P; }
  else
    rpm -q --quiet system || seed_rpm
    # dnf tests first.
    install() { { [[ -e untestable ]] || rpm -U --test "$1"/*.rpm; } && rpm -U "$1"/*.rpm; }
    remove() { rpm -qa 'widget*' | xargs rpm -e; }
  fi
}
