//! The rate of false alarms: `verify` and `check` on Debian's packages. Every error must have a known cause.
//!
//! SAMPLE_SEED draws other packages, and SAMPLE_ONLY names the ones to run. Reports are kept in
//! `target/tmp/debian-sample`.

use std::path::Path;

use itertools::Itertools;
use rocpack_core::Diagnostic;

use super::sample::Archive;
use crate::support::Scratch;

/// Lines of `PACKAGE TEST WHAT IS WRONG`, where the test is a scenario of `verify` or `check:CODE`.
const DEFECTS: &str = include_str!("debian-defects.txt");

/// What is reported about `group`, less the known defects.
fn alarms(group: &[&str]) -> Vec<String> {
    let (scratch, folder) =
        (Scratch::new(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("debian-sample").join(group[0]));
    scratch.sh(&format!(
        "mkdir -p '{0}'; cd '{0}'; apt-get download -qq {1}",
        folder.display(),
        group.join(" ")
    ));
    let defects = DEFECTS.lines().filter_map(|line| line.splitn(3, ' ').collect_tuple::<(_, _, _)>());
    let defects = defects.filter(|(package, ..)| group.contains(package));
    let (of_verify, of_check): (Vec<_>, Vec<_>) =
        defects.partition(|(_, test, _)| !test.starts_with("check:"));
    let run = |command: &str, options: Vec<String>| {
        let output =
            scratch.rocpack(&format!("{command} --json")).arg(&folder).args(options).output().unwrap();
        fs_err::write(folder.join(format!("{command}.json")), &output.stdout).unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let findings: Option<Vec<Diagnostic>> = serde_json::from_value(report["findings"].clone()).unwrap();
        findings.into_iter().flatten().filter(Diagnostic::blocks).collect_vec()
    };
    let waivers =
        of_verify.iter().map(|(package, scenario, what)| format!("--waive={package}:{scenario}={what}"));
    let allowed = of_check.iter().map(|(_, code, _)| code.replace("check:", "--allow="));
    let errors = run("verify", waivers.collect()).into_iter().chain(run("check", allowed.collect()));
    let line = |error: Diagnostic| {
        let first = error.details.first().map_or("", |detail| &detail.text);
        format!("{} [{}] {}: {first}", group[0], error.code, error.cause)
    };
    errors.map(line).inspect(|line| eprintln!("{line}")).collect()
}

#[test]
#[ignore = "make gallery"]
fn slow_no_false_alarm_on_debians_packages() {
    let archive = Archive::read();
    let mut groups = archive.sample(&std::env::var("SAMPLE_SEED").unwrap_or("1".into()));
    let packages = groups.iter().flatten().unique().count();
    eprintln!("{packages} packages: {}", groups.iter().map(|group| group.join("+")).join(" "));
    assert!(packages >= 150);
    if let Ok(only) = std::env::var("SAMPLE_ONLY") {
        groups.retain(|group| only.split(' ').any(|name| group.contains(&name)));
    }
    assert_eq!(groups.iter().flat_map(|group| alarms(group)).collect_vec(), [""; 0]);
}
