//! Only what has passed reaches the stable suite.

use super::Workshop;
use super::clients::as_client;
use crate::support::Run;

#[test]
fn promotion_keeps_the_bytes_and_needs_a_passed_verification_of_them() {
    let workshop = Workshop::with_key();
    workshop.release("1.0", "--format deb,rpm");
    workshop.repo("1.0 --suite testing --sign release@").succeeds();
    for options in ["--promote kit=1.0", "1.0"] {
        workshop.repo(&format!("{options} --sign release@")).exits(1).says("not-verified");
    }
    workshop.rocpack("verify 1.0").succeeds();
    let report = workshop.read("1.0/verification.json");
    workshop.write("passed.json", &report);
    workshop.write("other.json", report.replace("\"sha256\": \"", "\"sha256\": \"0"));
    workshop.sh("rm -r 1.0");
    workshop.repo("--promote kit --verification other.json --sign release@").exits(1).says("not-verified");
    workshop
        .repo("--promote kit-dev --verification passed.json --sign release@")
        .exits(1)
        .says("still-needed");

    let printed = workshop.repo("--promote kit=1.0 --verification passed.json --sign release@").succeeds();
    assert_eq!(workshop.published("stable"), workshop.published("testing"));
    workshop.sh("diff -r repo/dnf/{testing,stable}/Packages; cmp repo/apt/dists/{testing,stable}/main/binary-all/Packages");
    workshop.repo("--suite testing --remove kit --grace 0 --sign release@").succeeds();
    as_client(
        &workshop,
        &printed.stdout,
        "update; apt-get install -y kit-dev; apt-get purge -y kit; dnf install kit-devel",
    );
}

#[test]
fn a_package_that_failed_its_verification_is_refused_even_if_it_is_packed_again() {
    let workshop = Workshop::new();
    workshop.write("tree/share/data", "");
    workshop.write(
        "rocpack.toml",
        "[[project]]\nname = 'kit'\nversion = '1'\ntree = 'tree'\n[[project.package]]\nname = 'kit'\nrest = true\nsmoke = ['false']",
    );
    workshop.rocpack("release --format deb").exits(1);
    workshop.rocpack("pack --format deb").succeeds();
    workshop.repo("out --suite testing").exits(1).says("failed-verification");
    assert!(!workshop.path("repo").exists());
}
