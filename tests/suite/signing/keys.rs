//! Keys that sign, and keys that must not.

use super::Workshop;
use crate::support::{Root, Run};

#[test]
fn a_signed_release_passes_gpg_and_rpm() {
    let workshop = Workshop::with_key();
    workshop.gpg("--passphrase '' --quick-generate-key curve@example.org ed25519 sign never");
    workshop.write("gnupg/gpg.conf", "armor\ntextmode\npersonal-digest-preferences SHA1\n");
    for key in ["release", "curve"] {
        workshop.pack(&format!("--sign {key}@example.org --out {key}")).succeeds();
        workshop.gpg(&format!("--verify {key}/SHA256SUMS.asc {key}/SHA256SUMS"));
    }
    workshop.write("keys.asc", workshop.gpg("--export release") + &workshop.gpg("--export curve"));
    Root::sh(&workshop, "rpmkeys --import keys.asc; rpmkeys -Kv release/*.rpm curve/*.rpm")
        .says("Header V4 RSA/SHA256 Signature")
        .says("Header V4 EdDSA/SHA256 Signature")
        .says("Payload SHA256 digest: OK")
        .omits("MD5");
}

#[test]
fn an_unusable_key_stops_the_run_before_anything_is_written() {
    let workshop = Workshop::new();
    for key in ["one@example.org ed25519 sign never", "two@example.org ed25519 sign never"] {
        workshop.gpg(&format!("--passphrase '' --quick-generate-key {key}"));
    }
    workshop.gpg("--passphrase '' --quick-generate-key certify@example.net ed25519 cert never");
    workshop.gpg("--passphrase '' --faked-system-time 20200101T000000 --quick-generate-key old@example.net ed25519 sign 1d");
    for (key, reason) in [
        ("nobody", "No secret key"),
        ("example.org", "several secret keys"),
        ("certify@", "Unusable secret key"),
        ("old@", "expired"),
    ] {
        workshop.pack(&format!("--sign {key}")).exits(1).says("unusable-key").says(reason);
        assert!(!workshop.path("out").exists());
    }
}

#[test]
fn a_passphrase_reaches_gpg_and_nothing_else() {
    let workshop = Workshop::new();
    workshop.gpg("--passphrase 'open sesame' --quick-generate-key locked@example.org ed25519 sign never");
    workshop.sh(r#"
        gpgconf --homedir gnupg --reload gpg-agent; mkdir spy
        printf '#!/bin/sh\n{ echo "$@"; env; } >> %s/seen\nexec %s "$@"\n' "$PWD" "$(command -v gpg)" > spy/gpg
        chmod +x spy/gpg"#);
    let path = format!("{}:{}", workshop.path("spy").display(), std::env::var("PATH").unwrap());
    let pack = |file: &str| {
        let mut command = workshop.pack("--sign locked@ --verbose");
        command.env("PATH", &path).env("ROCPACK_PASSPHRASE_FILE", file);
        command
    };
    workshop.write("wrong", "close sesame\n");
    workshop.write("right", "\u{feff}open sesame\r\n");
    pack("wrong").exits(1).says("Bad passphrase").omits("sesame");
    pack("right").succeeds().omits("sesame");
    workshop.sh("grep -q detach-sign seen && ! grep -r sesame seen out");
    pack("open sesame").exits(1).says("must name a readable").omits("sesame");
}

#[test]
fn a_key_is_judged_against_the_systems_that_must_accept_it() {
    let workshop = Workshop::new();
    for key in ["small@ rsa1024", "dsa@ dsa2048", "p256@ nistp256", "p384@ nistp384", "curve@ ed25519"] {
        workshop.gpg(&format!(
            "--passphrase '' --quick-generate-key {} sign never",
            key.replace('@', "@example.org")
        ));
    }
    workshop.gpg(
        "--passphrase '' --cert-digest-algo SHA1 --quick-generate-key sha1@example.org rsa2048 sign never",
    );
    for (options, reason) in [
        ("small@ --format deb", "RSA-1024"),
        ("dsa@ --format deb", "DSA"),
        ("sha1@ --format deb", "SHA-1"),
        ("curve@ --distro rhel-8", "rhel-8"),
        ("p256@ --distro sles-15.6", "sles-15.6"),
        ("p384@", "P-384"),
    ] {
        workshop.pack(&format!("--sign {options}")).exits(1).says("unsuitable-key").says(reason);
        assert!(!workshop.path("out").exists());
    }
    workshop.pack("--distro rhel-8 --out old").succeeds();
    workshop.repo("old --sign curve@").exits(1).says("unsuitable-key");
    workshop.rocpack("merge old --sign curve@").exits(1).says("unsuitable-key");
    workshop.pack("--sign p384@ --distro debian-13,rhel-10").succeeds();
    workshop.gpg("--verify out/SHA256SUMS.asc out/SHA256SUMS");

    workshop.write("CMakeLists.txt", "message(FATAL_ERROR reached)");
    workshop.write(
        "rocpack.toml",
        "[release]\ndistros = ['rhel-8']\n[[project]]\nname = 'demo'\nversion = '1'\nsource = '.'",
    );
    for command in ["pack", "release"] {
        workshop
            .rocpack(&format!("{command} --sign curve@"))
            .exits(1)
            .says("unsuitable-key")
            .omits("reached");
    }
}

#[test]
fn a_merge_signs_the_rpms_and_keeps_their_files_in_the_bill_of_materials() {
    let workshop = Workshop::with_key();
    workshop.pack("--format rpm --out cell").succeeds();
    workshop.rocpack("merge cell --sign release@").succeeds();
    workshop.write("key.asc", workshop.gpg("--armor --export"));
    Root::sh(&workshop, "rpmkeys --import key.asc; cd out; sha256sum -c SHA256SUMS; rpmkeys -K *.rpm")
        .says("signatures OK");
    assert!(workshop.read("out/sbom.spdx.json").contains("./opt/rocm/bin/demo"));
}
