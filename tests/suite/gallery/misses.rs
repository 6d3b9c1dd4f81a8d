//! The rate of misses: Debian's sound packages are broken in one way each, and the first error must name the cause.

use itertools::Itertools;

use crate::support::{Run, Scratch};
use crate::verifying::make;

/// Each line has the package, a command that breaks its unpacked tree, and a part of the error's first line.
const BREAKAGES: &str = include_str!("breakages.txt");

/// `rebuild PACKAGE COMMAND` writes the broken package into `out`, with digests that match its files.
const REBUILD: &str = r#"
    rebuild() {
      rm -rf tree out; mkdir out; dpkg-deb --raw-extract sound/"$1"_*.deb tree
      lib=usr/lib/$(gcc -dumpmachine) module=usr/lib/python3/dist-packages/markupsafe
      (cd tree; eval "$2")
      [[ $2 == *md5sums* ]] || (cd tree; find . -type f ! -path './DEBIAN/*' -printf '%P\0' | xargs -0 md5sum >DEBIAN/md5sums)
      dpkg-deb --root-owner-group -Zgzip -z1 --build tree out
    }"#;

#[test]
#[ignore = "make gallery"]
fn slow_every_breakage_is_caught_with_its_cause() {
    let scratch = Scratch::new();
    let rows = BREAKAGES
        .lines()
        .map(|line| line.split(" ## ").collect_tuple::<(_, _, _)>().expect(line))
        .collect_vec();
    let packages = rows.iter().map(|(package, ..)| package).unique().collect_vec();
    scratch.sh(&format!("mkdir sound; cd sound; apt-get download -qq {}", packages.iter().join(" ")));
    let verify = |package: &str, command: &str| {
        make(&scratch, &format!("{REBUILD}\nrebuild {package} {}", shlex::try_quote(command).unwrap()));
        scratch.rocpack("verify out --json")
    };
    for package in packages {
        verify(package, "true").succeeds();
    }
    let missed = rows.iter().filter_map(|(package, command, cause)| {
        let output = verify(package, command).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let first = report["findings"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|finding| finding["severity"] == "error");
        let first = first.and_then(|error| error["cause"].as_str());
        let is_caught = output.status.code() == Some(1) && first.is_some_and(|first| first.contains(cause));
        (!is_caught).then(|| format!("{package}: {command}: {first:?}"))
    });
    let missed = missed.collect_vec();
    assert!(
        rows.len() >= 30 && missed.is_empty(),
        "{} of {} missed:\n{}",
        missed.len(),
        rows.len(),
        missed.join("\n")
    );
}
