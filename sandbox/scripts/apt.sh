#!/bin/bash
# apt and dpkg. `manager.rs` lists the verbs.
# shellcheck source-path=SCRIPTDIR source=manager.sh
source /rocpack/scripts/manager.sh

export DEBIAN_FRONTEND=noninteractive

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
  echo "deb [trusted=yes] file:$shelf ./" >"$STATE/sources.list"
  options+=(-o Dir::Etc::Preferences="$shelf/preferences")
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

# download AT_HAND APT_ARGUMENT...: what an install would take, less the NAME=VERSION lines of the file AT_HAND.
download() {
  local wanted missing=() name file version
  online --simulate "${@:2}" | tee "$STATE/plan"
  mapfile -t wanted < <(sed -n 's/^Inst \([^ ]*\) \(\[[^]]*\] \)\?(\([^ ]*\) .*/\1=\3/p' "$STATE/plan" | grep -vxFf "$1")
  for name in "${wanted[@]}"; do
    version=${name#*=}
    file=${name%%=*}_${version//:/%3a}.deb
    echo "$file" >>"$RESULT"
    [[ -e $downloads/pool/$file ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  enter_new_folder
  online download "${missing[@]}" || { rm "$downloads/stamp"; unreachable "apt cannot download packages"; }
  for file in *.deb; do add_to_pool "$file" "${file%_*}.deb"; done
}

installed() { dpkg-query -W -f '${db:Status-Status} ${binary:Package}\n' | sed -n '/^not-installed/!s/^[^ ]* //p' | sort; }

can_add() {
  : >"$STATE/sources.list"
  offline --simulate install -- "$@" >/dev/null 2>&1
}

add() { offline install "$@"; }

files_of() { dpkg-query --listfiles "$@"; }

erase() { offline purge "$@"; }

verb_index() {
  local file digest
  cd /rocpack/index/.
  touch Packages preferences versions
  for file in *.deb; do
    dpkg-deb --field "$file" | sed '/^$/d' >>Packages
    digest=$(sha256sum <"$file")
    printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' "$file" "$(stat -c %s "$file")" "${digest%% *}" >>Packages
  done
  awk '$1 == "Package:" { name = $2 } $1 == "Version:" { version = $2 } /^$/ { print name "=" version }' Packages >versions
  sed 's/\(.*\)=\(.*\)/Package: \1\nPin: version \2\nPin-Priority: 1001\n/' versions >preferences
}

verb_fetch() {
  # A real package of the user's repositories wins over the one that stands for the base.
  [[ ! -s $INPUT ]] && offline --simulate install "$@" >/dev/null 2>&1 && return
  update_lists
  download "$shelf/versions" --with-source "$shelf/Packages" --allow-downgrades install "$@"
}

verb_fetch_all() {
  can_add "$@" && return
  update_lists
  download /dev/null install -- "$@"
}

verb_fetch_any() {
  local choices name wanted=() names=()
  for choices; do
    grep -qxFf <(tr '|' '\n' <<<"$choices") <(installed | cut -d: -f1) || wanted+=("$choices")
  done
  ((${#wanted[@]})) || return 0
  update_lists
  for choices in "${wanted[@]}"; do
    for name in ${choices//|/ }; do
      if grep -qxF -e "$name" "$downloads/names"; then names+=("$name") && break; fi
    done
  done
  ((${#names[@]} == 0)) || download /dev/null install "${names[@]}"
}

verb_install() { offline --allow-downgrades --reinstall install "$@" "$deferred"/*.deb; }

verb_reinstall() { offline --reinstall install "$@"; }

# A refusal for a declared Conflicts or Pre-Depends only asks for another order, and is no fault.
verb_unpack() {
  local clash
  dpkg --unpack --auto-deconfigure --force-depends "$@" 2>&1 | tee "$STATE/unpacked" || true
  clash=$(grep -m 1 -B 1 'trying to overwrite' "$STATE/unpacked") || return 0
  [[ $clash =~ ([^/]*\.deb)\ .*(trying.*) ]] || fail "$clash"
  fail "\`dpkg -i ${BASH_REMATCH[1]}\` fails: ${BASH_REMATCH[2]}; it needs Replaces and Breaks for that version"
}

verb_verify() {
  dpkg --verify "$@" | tee "$STATE/differences"
  [[ ! -s $STATE/differences ]] || fail "dpkg --verify objects: $(head -n 1 "$STATE/differences")"
}

run_verb "$@"
