# shellcheck shell=bash
# Signed repositories, made with the distributions' own tools.
export GNUPGHOME=$PWD/gnupg
trap 'gpgconf --kill all' EXIT

# key NAME: makes NAME.asc.
key() {
  mkdir -p "$GNUPGHOME" && chmod 700 "$GNUPGHOME"
  gpg --batch --passphrase '' --quick-generate-key "$1 <$1@example.org>" rsa2048 sign never
  gpg --armor --export "$1@" >"$1.asc"
}

# publish_debs FOLDER KEY [RELEASE_LINE...]
publish_debs() (
  cd "$1" || exit
  apt-ftparchive packages . >Packages
  { (($# < 3)) || printf '%s\n' "${@:3}"; apt-ftparchive release .; } >../Release
  gpg --yes --local-user "$2@" --clearsign --output InRelease ../Release
)

# publish_rpms FOLDER KEY_OF_METADATA [KEY_OF_PACKAGES]
publish_rpms() {
  [[ ! ${3-} ]] || rpmsign --define "__gpg $(command -v gpg)" --define "_gpg_name $3@" --addsign "$1"/*.rpm
  createrepo_c --quiet "$1"
  [[ ! $2 ]] || gpg --yes --local-user "$2@" --armor --detach-sign "$1/repodata/repomd.xml"
}

# kit deb|rpm_of FOLDER VERSION: `tool` needs the library of `core`, and nothing needs `other`.
kit() {
  library core/opt/kit/lib/libcore.so.1
  # shellcheck disable=SC2016 # It is for the loader.
  program tool/opt/kit/bin/tool core/opt/kit/lib/libcore.so.1 -Wl,-rpath,'$ORIGIN/../lib'
  "$1" "$2" core "$3"
  "$1" "$2" other "$3"
  if [[ $1 == deb ]]; then deb "$2" tool "$3" "Depends: core (= $3)"; else rpm_of "$2" tool "$3"; fi
}
