//! Files that are truncated, altered or built to exhaust their reader.

use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use formats::read::Package;
use proptest::prelude::*;
use proptest::sample::Index;
use tar::EntryType;

use super::samples;
use super::unpacking::header;
use crate::support::Scratch;

/// Each has a checksum over all of its files' bytes.
static PACKAGES: LazyLock<[Vec<u8>; 5]> = LazyLock::new(|| {
    let scratch = samples::tree();
    samples::deb(&scratch, "none");
    samples::rpm(&scratch, "w.ufdio", "");
    scratch.sh("for end in gz xz zst; do tar -C root -caf demo.tar.$end .; done");
    ["deb", "rpm", "tar.gz", "tar.xz", "tar.zst"]
        .map(|end| fs_err::read(scratch.path(format!("demo.{end}"))).unwrap())
});

fn bodies(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Package::open(path)?.visit(|_, body| Ok(body.read_to_end(&mut bytes).map(drop)?))?;
    Ok(bytes)
}

fn read(package: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(package).unwrap();
    bodies(file.path())
}

#[track_caller]
fn assert_refused(package: &[u8], reason: &str) {
    let error = read(package).map(drop).unwrap_err().to_string();
    assert!(error.contains(reason), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_package_that_is_cut_anywhere_is_refused(package: Index, at: Index) {
        let package = package.get(&*PACKAGES);
        prop_assert!(read(&package[..at.index(package.len())]).is_err());
    }

    #[test]
    fn a_changed_byte_never_gives_other_contents(package: Index, at: Index, change in 1..=255_u8) {
        let package = package.get(&*PACKAGES);
        let mut changed = package.clone();
        *at.get_mut(&mut changed) ^= change;
        if let Ok(contents) = read(&changed) {
            prop_assert!(contents == read(package).unwrap());
        }
    }
}

#[test]
fn a_plain_tar_that_ends_between_members_is_truncated() {
    assert_refused(&header(EntryType::Regular, "a", "", 0), "truncated");
    assert_refused(
        &[header(EntryType::Regular, "a", "", 9), b"abc".to_vec()].concat(),
        "truncated inside `a`",
    );
}

#[test]
fn other_files_are_named_as_such() {
    assert_refused(b"", "not a package or a tarball");
    assert_refused("<html>Not found</html>".repeat(50).as_bytes(), "not a package or a tarball");
    assert_refused(b"#!/bin/sh\necho\n", "a script with no tar.gz");
    assert_refused(b"BZh91AY&SY", "bzip2");
}

/// A tar that starts with `head` and goes on with 64 GiB of zeros, in a few hundred KiB.
fn bomb(head: &[u8]) -> Vec<u8> {
    let zeros = zstd::encode_all(vec![0; 64 << 20].as_slice(), 1).unwrap();
    [zstd::encode_all(head, 1).unwrap(), zeros.repeat(1024)].concat()
}

#[test]
fn bombs_are_refused_by_their_headers() {
    assert_refused(&bomb(&header(EntryType::Regular, "a", "", 60 << 30)), "bytes of contents");
    assert_refused(&bomb(&header(EntryType::GNULongName, "a", "", 60 << 30)), "bytes in one member's header");
    assert_refused(&bomb(&header(EntryType::XHeader, "a", "", 60 << 30)), "bytes in one member's header");
    assert_refused(&bomb(&header(EntryType::XGlobalHeader, "a", "", 60 << 30)), "bytes of headers");
    assert_refused(&bomb(&header(EntryType::Regular, "a", "", 0)), "bytes after its last member");

    let mut rpm = PACKAGES[1].clone();
    rpm[108..112].fill(0xff);
    assert_refused(&rpm, "bytes in its header");
}

#[test]
fn deep_nesting_is_refused() {
    let scratch = Scratch::new();
    scratch.sh(r#"touch f; tar -cf deep.tar --transform "s|^|$(printf 'd/%.0s' {1..300})|" f"#);
    assert!(bodies(&scratch.path("deep.tar")).unwrap_err().to_string().contains("256 nested folders"));
}
