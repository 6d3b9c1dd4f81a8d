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

# All sets of repositories share one folder of lists.
online() {
  "${program-apt-get}" "${options[@]}" -c /rocpack/session/apt.conf -o Dir::Etc::SourceParts="$STATE/sources" \
    -o Dir::State::Lists="$lists/apt" -o APT::Get::List-Cleanup=0 -o Dir::Cache="$lists" \
    -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=srcpkgcache.bin "$@"
}

offer() {
  echo "deb [trusted=yes] file:$local_repo ./" >"$STATE/sources.list"
  options+=(-o Dir::Etc::Preferences="$local_repo/preferences")
  offline -qq update
}

# The lists of each set of sources are renewed daily.
update_lists() {
  local url suite components
  mkdir -p "$lists"/{apt,archives}/partial "$STATE/sources"
  find /etc/apt/sources.list.d -type f -exec cp -t "$STATE/sources" {} +
  while read -r url suite components; do
    echo "deb [trusted=yes] ${url/#file:/copy:} ${suite:-./} $components"
  done <"$INPUT" >"$STATE/sources/rocpack.list"
  stamp=$lists/updated-$(cat /etc/apt/sources.lis[t] "$STATE"/sources/* | cksum | tr ' ' -)
  [[ -e $stamp && $(<"$stamp") == "$(date +%F)" ]] && return
  online update --error-on=any || unreachable "apt cannot read its repositories"
  date +%F >"$stamp"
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
    [[ -e $pool/$file ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  enter_new_folder
  online download "${missing[@]}" || { rm "$stamp"; unreachable "apt cannot download packages"; }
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
  while read -r digest file; do
    dpkg-deb --field "$file" | sed '/^$/d' >>Packages
    printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' "$file" "$(stat -c %s "$file")" "$digest" >>Packages
  done <"$INPUT"
  awk '$1 == "Package:" { name = $2 } $1 == "Version:" { version = $2 } /^$/ { print name "=" version }' Packages >versions
  sed 's/\(.*\)=\(.*\)/Package: \1\nPin: version \2\nPin-Priority: 1001\n/' versions >preferences
}

verb_fetch() {
  # A real package of the user's repositories wins over the one that stands for the base.
  [[ ! -s $INPUT ]] && offline --simulate install "$@" >/dev/null 2>&1 && return
  update_lists
  # A mirror's package of the same name and version would bring its own dependencies, and hide a forgotten one.
  sed 's/\(.*\)=.*/Package: \1\nPin: origin *\nPin-Priority: -1\n/' "$local_repo/versions" |
    cat - "$local_repo/preferences" >"$STATE/preferences"
  options+=(-o Dir::Etc::Preferences="$STATE/preferences")
  # apt would take the mirror's identical package for this one, and shun both. Another size keeps them apart.
  sed '/^Installed-Size:/d; s/^Filename:/Installed-Size: 0\n&/' "$local_repo/Packages" >"$STATE/Packages"
  download "$local_repo/versions" --with-source "$STATE/Packages" --allow-downgrades install "${@%%=*}"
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
  program=apt-cache online pkgnames >"$STATE/names"
  for choices in "${wanted[@]}"; do
    for name in ${choices//|/ }; do
      if grep -qxF -e "$name" "$STATE/names"; then names+=("$name") && break; fi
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
  [[ ! -s $STATE/differences ]] || fail "dpkg --verify reports a difference: $(head -n 1 "$STATE/differences")"
}

run_verb "$@"
