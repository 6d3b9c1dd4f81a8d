//! `rocpack therock`, judged by tar, Python's tarfile, the loader, dpkg and rpm.

mod archives;
mod dist;
mod drop_in;
mod filesets;
mod packages;
mod real_binaries;
mod releases;
mod slicing;

use crate::support::{Outcome, Scratch, checkout};

const FUNCTIONS: &str = r#"
umask 022
therock() { "$ROCPACK" therock "$@"; }
# Writes the text, by default the file's own name.
put() { mkdir -p "$(dirname "$1")"; echo "${2:-${1##*/}}" >"$1"; }
# Starts an artifact folder with one stage folder, and prints the path of that.
artifact() { mkdir -p "artifacts/$1/${2:-sub}/stage"; echo "${2:-sub}/stage" >>"artifacts/$1/artifact_manifest.txt"; echo "artifacts/$1/${2:-sub}/stage"; }
archive_all() {
  for folder in artifacts/*; do
    name=archives/${folder##*/}.tar.zst
    therock artifact-archive "$folder" -o "$name" --compression-type zstd --hash-file "$name.sha256sum"
  done
}
# Each takes an output and further flags. A library defines the function that a program calls.
library() { mkdir -p "${1%/*}"; cc -shared -fPIC -Wl,--no-as-needed,-soname,"${1##*/}" -o "$@" -xc - <<<'int answer(void) { return 42; }'; }
program() { mkdir -p "${1%/*}"; cc -xc - -xnone -o "$@" <<<'int answer(void); int main(void) { return answer() != 42; }'; }
"#;

/// Runs a script that must succeed, with the functions above.
#[track_caller]
fn sh(scratch: &Scratch, script: &str) -> Outcome {
    scratch.sh(&format!("CHECKOUT='{}'\n{FUNCTIONS}\n{script}", checkout("").display()))
}

/// The files and links below `folder`, sorted and joined by spaces.
#[track_caller]
fn files(scratch: &Scratch, folder: &str) -> String {
    words(&sh(scratch, &format!("find {folder} ! -type d -printf '%P\\n' | sort")))
}

fn words(outcome: &Outcome) -> String {
    outcome.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}
