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
        workshop.sh("! ls out/*");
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
