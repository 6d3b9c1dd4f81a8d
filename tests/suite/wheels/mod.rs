//! Wheels, judged by pip, uv, twine, auditwheel and Python's zipfile.

mod packing;
mod therock;
mod verifying;

use crate::support::{Outcome, Scratch, checkout};

const FUNCTIONS: &str = r#"
umask 022
PATH=$CHECKOUT/target/tools/python/bin:$PATH
export UV_CACHE_DIR=$PWD/uv-cache PIP_DISABLE_PIP_VERSION_CHECK=1
# Makes an empty environment, and installs from a folder into it.
new_env() { /usr/bin/python3 -m venv --without-pip "${1:-env}"; }
install() { pip --python env/bin/python install --quiet --no-index --find-links "$@"; }
members() { python -c 'import sys, zipfile; print(*zipfile.ZipFile(sys.argv[1]).namelist(), sep="\n")' "$1"; }
member() { python -c 'import sys, zipfile; sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read(sys.argv[2]))' "$@"; }
script() { mkdir -p "${1%/*}"; cat >"$1"; chmod 755 "$1"; }
# library FILE SONAME FLAG...: it defines the function that a program calls. A program prints its own name.
library() { mkdir -p "${1%/*}"; cc -shared -fPIC -Wl,--no-as-needed,-soname,"$2" -o "$1" "${@:3}" -xc - <<<'int answer(void) { return 42; }'; }
program() {
  mkdir -p "${1%/*}"
  cc -xc - -xnone -o "$@" <<<'#include <stdio.h>
    int answer(void); int main(int count, char **words) { return printf("%s %d %s\n", words[0], answer(), words[count - 1]) < 0; }'
}
"#;

/// Runs a script that must succeed, with the functions above.
#[track_caller]
pub fn sh(scratch: &Scratch, script: &str) -> Outcome {
    scratch.sh(&format!("CHECKOUT='{}'\n{FUNCTIONS}\n{script}", checkout("").display()))
}

/// The codes of the findings in a command's JSON, each with its lines.
fn findings(outcome: &Outcome) -> Vec<String> {
    let findings = outcome.json()["findings"].take();
    let line =
        |finding: &serde_json::Value| format!("{} {}", finding["code"].as_str().unwrap(), finding["details"]);
    findings.as_array().unwrap().iter().map(line).collect()
}
