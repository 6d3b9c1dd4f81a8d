#!/bin/bash
# apt and dpkg. `manager.rs` lists the verbs.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

export DEBIAN_FRONTEND=noninteractive
downloads=/rocpack/downloads
deferred=/var/lib/rocpack/deferred

# Container images leave documentation out and discard apt's caches; a user's machine does neither.
cat >"$STATE/apt.conf" <<'END'
APT::Get::Assume-Yes "true";
APT::Install-Recommends "false";
APT::Sandbox::User "root";
Acquire::Languages "none";
Acquire::Retries "3";
Dpkg::Use-Pty "false";
Dpkg::Options { "--path-include=*"; "--force-confold"; };
#clear APT::Update::Post-Invoke;
#clear DPkg::Post-Invoke;
END
options=(-q -c "$STATE/apt.conf")

apt_get() { apt-get "${options[@]}" "$@"; }

# With no other source, apt starts in milliseconds and needs no network.
offline() {
  mkdir -p "$STATE/lists/partial"
  apt_get -o Dir::Etc::SourceList="$STATE/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$STATE/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= "$@"
}

online() {
  apt_get -c /rocpack/session/apt.conf -o Dir::Etc::SourceParts="$STATE/sources" \
    -o Dir::State::Lists="$downloads/lists" -o Dir::Cache="$downloads" \
    -o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Cache::srcpkgcache=srcpkgcache.bin "$@"
}

offer() {
  echo "deb [trusted=yes] file:/rocpack/repo/$1 ./" >"$STATE/sources.list"
  options+=(-o Dir::Etc::Preferences="/rocpack/repo/$1/preferences")
  offline -qq update
}

# The lists are renewed daily, and when the sources change.
update_lists() {
  local url suite components stamp
  mkdir -p "$downloads"/{lists/partial,archives/partial,pool} "$STATE/sources"
  find /etc/apt/sources.list.d -type f -exec cp -t "$STATE/sources" {} +
  while read -r url suite components; do
    echo "deb [trusted=yes] ${url/#file:/copy:} ${suite:-./} $components"
  done <"$INPUT" >"$STATE/sources/rocpack.list"
  stamp=$(date +%F; cat /etc/apt/sources.lis[t] "$STATE"/sources/* | cksum)
  [[ -e $downloads/names && -e $downloads/stamp && $(<"$downloads/stamp") == "$stamp" ]] && return
  online update --error-on=any || unreachable "apt cannot read its repositories"
  /usr/lib/apt/apt-helper cat-file "$downloads"/lists/*Packages* | grep '^Package: ' | cut -c 10- >"$downloads/names"
  echo "$stamp" >"$downloads/stamp"
}

# Reads apt's simulation of an install, and downloads what it takes from the repositories.
download() {
  local wanted missing=() name file version
  mapfile -t wanted < <(sed -n 's/^Inst \([^ ]*\) \(\[[^]]*\] \)\?(\([^ ]*\) .*/\1=\3/p' | grep -vxFf "$1")
  for name in "${wanted[@]}"; do
    version=${name#*=}
    file=${name%%=*}_${version//:/%3a}.deb
    echo "$file" >>"$RESULT"
    [[ -e $downloads/pool/$file ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  enter_new_folder
  online download "${missing[@]}" || { rm "$downloads/stamp"; unreachable "apt cannot download packages"; }
  for file in *.deb; do
    mv "$file" "$downloads/pool/partial" && mv "$downloads/pool/partial" "$downloads/pool/${file%_*}.deb"
  done
}

installed() { dpkg-query -W -f '${db:Status-Status} ${binary:Package}\n' | sed -n '/^not-installed/!s/^[^ ]* //p' | sort; }

verb=$1
shift
case $verb in
  index)
    cd /rocpack/index/.
    touch Packages preferences versions
    for file in *.deb; do
      dpkg-deb --field "$file" | sed '/^$/d' >>Packages
      digest=$(sha256sum <"$file")
      printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' "$file" "$(stat -c %s "$file")" "${digest%% *}" >>Packages
    done
    awk '$1 == "Package:" { name = $2 } $1 == "Version:" { version = $2 } /^$/ { print name "=" version }' Packages >versions
    sed 's/\(.*\)=\(.*\)/Package: \1\nPin: version \2\nPin-Priority: 1001\n/' versions >preferences
    ;;
  fetch)
    repo=/rocpack/repo/$1
    offer "$1"
    shift
    offline --simulate install "$@" >/dev/null 2>&1 && exit
    update_lists
    online --with-source "$repo/Packages" --simulate --allow-downgrades install "$@" | tee "$STATE/plan"
    download "$repo/versions" <"$STATE/plan"
    ;;
  fetch-any)
    wanted=()
    for choices; do
      grep -qxFf <(tr '|' '\n' <<<"$choices") <(installed | cut -d: -f1) || wanted+=("$choices")
    done
    ((${#wanted[@]})) || exit 0
    update_lists
    names=()
    for choices in "${wanted[@]}"; do
      for name in ${choices//|/ }; do
        if grep -qxF -e "$name" "$downloads/names"; then names+=("$name") && break; fi
      done
    done
    ((${#names[@]})) || exit 0
    online --simulate install "${names[@]}" | tee "$STATE/plan"
    download /dev/null <"$STATE/plan"
    ;;
  fetch-all)
    : >"$STATE/sources.list"
    offline --simulate install -- "$@" >/dev/null 2>&1 && exit
    update_lists
    online --simulate install -- "$@" | tee "$STATE/plan"
    download /dev/null <"$STATE/plan"
    ;;
  supply)
    : >"$STATE/sources.list"
    files=("${@/#//rocpack/pool/}")
    if offline --simulate install "${files[@]}" >/dev/null; then
      offline install "${files[@]}"
    else
      mkdir -p "$deferred" && cp "${files[@]}" "$deferred"
    fi
    ;;
  install)
    offer "$1"
    offline --allow-downgrades --reinstall install "${@:2}" "$deferred"/*.deb
    ;;
  reinstall)
    offer "$1"
    offline --reinstall install "${@:2}"
    ;;
  verify)
    dpkg --verify "$@" | tee "$STATE/differences"
    [[ ! -s $STATE/differences ]] || fail "dpkg --verify objects: $(head -n 1 "$STATE/differences")"
    ;;
  mark) installed >"$STATE/installed" ;;
  remove)
    (($#)) || { mapfile -t added < <(installed | comm -13 "$STATE/installed" -) && set -- "${added[@]}"; }
    offline purge "$@"
    ;;
esac
