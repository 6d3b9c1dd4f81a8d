//! `rocpack check`, and the same checks and repairs within `pack`.

mod codes;
mod links;
mod modes;
mod packages;
mod programs;
mod scripts;
mod text;

use crate::support::{Outcome, Run, Scratch};

/// Runs `script` in a new folder `tree`, which has the usual folders and one file.
#[track_caller]
fn tree(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.sh(&format!(
        "umask 022; mkdir -p tree/{{bin,lib,share}}; cd tree; touch share/data\n{SHARED}\n{script}"
    ));
    scratch
}

/// `library FILE SONAME [FLAGS]` and `program FILE [FLAGS]`.
const SHARED: &str = r#"
    library() { echo 'int f(void) { return 0; }' | cc -xc - -xnone -shared -fPIC -o "$1" -Wl,-soname,"${@:2}"; }
    program() { echo 'int main(void) { return 0; }' | cc -xc - -xnone -Wl,--no-as-needed -o "$@"; }"#;

/// Asserts the errors and warnings that `rocpack check` gives, in any order, and its exit status.
#[track_caller]
fn assert_findings(scratch: &Scratch, arguments: &str, expected: &[&str]) -> Outcome {
    let status = expected.iter().any(|finding| finding.starts_with("error ")).into();
    let outcome = scratch.rocpack(&format!("check --json {arguments}")).exits(status);
    let json = outcome.json();
    let findings = json["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "note");
    let mut findings: Vec<_> =
        findings.map(|it| format!("{} {}", it["severity"], it["code"]).replace('"', "")).collect();
    let mut expected = expected.to_vec();
    findings.sort();
    expected.sort_unstable();
    assert_eq!(findings, expected, "{}", outcome.stderr);
    outcome
}

/// Packs `tree` as `demo`, unpacks it with tar into `moved`, and deletes the tree.
#[track_caller]
fn pack_and_move(scratch: &Scratch, more: &str) -> Outcome {
    let outcome = scratch.rocpack(&format!("pack --tree tree --name demo --version 1 {more}")).succeeds();
    scratch.sh("rm -rf tree; mkdir moved; tar -xpf out/*.tar.gz -C moved");
    outcome
}
