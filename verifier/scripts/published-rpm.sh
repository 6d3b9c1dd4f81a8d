#!/bin/bash
# Has zypper or dnf download from a published repository. published.sh has the arguments.
# shellcheck source-path=SCRIPTDIR source=published.sh
source /rocpack/scripts/published.sh

mkdir -p "$STATE"/{repos,keys,fetched}
if command -v zypper >/dev/null; then
  manager=(zypper --non-interactive --reposd-dir "$STATE/repos" --cache-dir "$STATE/cache" --pkg-cache-dir "$STATE/fetched")
  refresh() { "${manager[@]}" refresh; }
  providers() {
    { "${manager[@]}" --no-refresh --xmlout search --type package --repo published ${1+--provides --match-exact} "$@" || true; } |
      sed -n 's/.*<solvable .* name="\([^"]*\)".*/\1/p'
  }
  download() { "${manager[@]}" --no-refresh download "${@/#/published:}"; }
else
  manager=("$(command -v dnf5 || command -v dnf)" --assumeyes --releasever=0 --setopt={reposdir="$STATE/repos",cachedir="$STATE/cache"})
  refresh() { "${manager[@]}" makecache; }
  providers() { "${manager[@]}" --quiet repoquery --queryformat $'%{name}\n' ${1+--whatprovides="$(IFS=, && echo "$*")"}; }
  download() { "${manager[@]}" download --destdir="$STATE/fetched" --arch={"$(uname -m)",noarch} "$@"; }
fi

# configure 1|0: whether the metadata must be signed.
configure() {
  printf '%s\n' '[published]' name=published "baseurl=$url" type=rpm-md skip_if_unavailable=0 "gpgcheck=$((${#key} > 0))" \
    "repo_gpgcheck=$1" ${key:+"gpgkey=file://$key"} >"$STATE/repos/published.repo"
}

if [[ $key ]]; then
  [[ $key == *.asc ]] || bad_signature "rpm reads only armored keys; export the key with \`gpg --export --armor\`"
  # The first database has no other key. zypper trusts those of the second.
  rpm --dbpath "$STATE/keys" --import "$key" || bad_signature "rpm cannot import the key"
  [[ ${manager[0]} != zypper ]] || rpm --import "$key"
fi
absent="(code: 404|couldn.t (open|read)|could not (open|read)).*repomd\.xml([^.]|$)|valid metadata not found|can.t find.*repomd|repomd\.xml' not found"
configure $((${#key} > 0))
if ! logged refresh; then
  # Many repositories sign only their packages, which dnf accepts and zypper does not.
  if ! { [[ ${manager[0]} != zypper ]] && grep -qF repomd.xml.asc "$log" && configure 0 && logged refresh; }; then
    blame "${manager[0]##*/} rejects the repository" "$absent"
  fi
fi
providers >"$STATE/available"
choose_names

# What the downloaded packages need of the repository. Names settle which of several providers is meant.
unmet() {
  local files needs
  mapfile -t files < <(find "$STATE/fetched" -name '*.rpm')
  of() { rpm -qp --nosignature "$1" "${files[@]}" | cut -d' ' -f1 | sort -u; }
  mapfile -t needs < <(comm -23 <(of --requires) <(of --provides) | grep -Ev '^(rpmlib)?\(|^/')
  ((${#needs[@]})) || return 0
  printf '%s\n' "${needs[@]}" | grep -xFf "$STATE/available" || providers "${needs[@]}"
}

# zypper skips a file that it cannot get or that fails its digest, and still succeeds.
all_arrived() {
  find "$STATE/fetched" -name '*.rpm' -exec rpm -qp --nosignature --qf '%{NAME}\n' {} + >"$STATE/arrived"
  ! printf '%s\n' "${names[@]}" | grep -vxFf "$STATE/arrived" >/dev/null
}

: >"$STATE/taken"
while ((${#names[@]})); do
  { logged download "${names[@]}" && all_arrived; } || blame "${manager[0]##*/} cannot download a package"
  printf '%s\n' "${names[@]}" >>"$STATE/taken"
  mapfile -t names < <(unmet | grep . | sort -u | grep -vxFf "$STATE/taken")
done

while IFS= read -r file; do
  if [[ $key ]] && ! rpm --dbpath "$STATE/keys" --checksig "$file" | grep 'signatures OK$'; then
    bad_signature "${file##*/} is not signed with the key"
  fi
  mv "$file" /rocpack/pool/
done < <(find "$STATE/fetched" -name '*.rpm')
