#!/usr/bin/env bash
# Builds rocpack's own DEB, RPM and tarball into target/dist.
#
# The binaries are linked statically, so they run whatever glibc the host has.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PWD/target/tools/bin:$PATH
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
umask 022

for tool in cargo-deb cargo-generate-rpm; do
  command -v $tool >/dev/null || cargo install --locked --debug --root target/tools $tool
done

# Naming the target keeps the flag from build scripts and macros, which cannot be static.
target=$(rustc --print host-tuple)
RUSTFLAGS='-C target-feature=+crt-static' cargo build --release --locked --target "$target" --workspace

# The manifests of both packagers take their files from this tree.
tree=target/dist/tree
rm -rf target/dist
install -Dt $tree/bin "target/$target/release/"{rocpack,rpath-fixer}
install -m 644 -Dt $tree/share/doc/rocpack README.md CHANGELOG.md LICENSE
install -m 644 -Dt $tree/share/doc/rocpack/docs docs/*.md
rocpack=$tree/bin/rocpack
fixer=$tree/bin/rpath-fixer
$rocpack man $tree/share/man/man1
$fixer --man >$tree/share/man/man1/rpath-fixer.1
gzip -9n $tree/share/man/man1/*
for place in bash:bash-completion/completions/NAME zsh:zsh/site-functions/_NAME fish:fish/vendor_completions.d/NAME.fish; do
  shell=${place%:*} file=$tree/share/${place#*:}
  mkdir -p "$(dirname "$file")"
  $rocpack completions "$shell" >"${file/NAME/rocpack}"
  $fixer --completions "$shell" >"${file/NAME/rpath-fixer}"
done

cargo deb --quiet -p rocpack --no-build --no-strip --output target/dist/
cargo generate-rpm -p packager --output target/dist/
name=$($rocpack --version | tr ' ' -)-$(uname -m)-linux
tar -C target/dist -czf "target/dist/$name.tar.gz" --transform "s|^tree|$name|" \
  --sort=name --owner=0 --group=0 --mtime="@$SOURCE_DATE_EPOCH" tree
rm -r $tree
ls -1 target/dist/*
