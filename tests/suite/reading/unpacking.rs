//! No member writes outside the destination.

use std::os::unix::fs::MetadataExt;

use formats::read::Package;
use proptest::prelude::*;
use tar::{EntryType, Header};

use crate::support::Scratch;

type Record = (EntryType, String, String);

/// A header whose names are stored as given, which the `tar` crate's own setters would refuse.
pub fn header(kind: EntryType, name: &str, link: &str, size: u64) -> Vec<u8> {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.as_old_mut().linkname[..link.len()].copy_from_slice(link.as_bytes());
    header.set_entry_type(kind);
    header.set_mode(0o6777);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

/// Unpacks into `a/b/c/in`. Beside it lies `out`, which `OUT` stands for, and which must stay as it is.
fn unpack(records: &[Record]) -> (Scratch, anyhow::Result<()>) {
    let scratch = Scratch::new();
    scratch.write("a/b/c/out/secret", "kept");
    let outside = scratch.path("a/b/c/out");
    let mut archive = Vec::new();
    for (kind, name, link) in records {
        let [name, link] = [name, link].map(|text| text.replace("OUT", outside.to_str().unwrap()));
        archive.extend(header(*kind, &name, &link, 0));
    }
    scratch.write("a.tar", [archive, vec![0; 1024]].concat());
    let state = || {
        let entries = walkdir::WalkDir::new(&outside)
            .into_iter()
            .map(|it| it.unwrap().path().symlink_metadata().unwrap());
        Vec::from_iter(entries.map(|it| (it.ino(), it.mode(), it.len(), it.nlink(), it.mtime())))
    };
    let before = state();
    let outcome =
        Package::open(&scratch.path("a.tar")).unwrap().unpack(&scratch.path("a/b/c/in"), &()).map(drop);
    assert_eq!(state(), before);
    assert_eq!(fs_err::read_dir(scratch.path("a/b/c")).unwrap().count(), 2);
    (scratch, outcome)
}

fn records(list: &[(EntryType, &str, &str)]) -> Vec<Record> {
    list.iter().map(|(kind, name, link)| (*kind, name.to_string(), link.to_string())).collect()
}

#[test]
fn every_way_out_is_refused() {
    use EntryType::{Directory, Link, Regular, Symlink};
    for list in [
        &[(Regular, "../out/secret", "")][..],
        &[(Regular, "OUT/secret", "")],
        &[(Symlink, "door", "OUT"), (Regular, "door/secret", "")],
        &[(Symlink, "door", "../out"), (Directory, "door", "")],
        &[(Directory, "door", ""), (Symlink, "door", "OUT"), (Regular, "door/secret", "")],
        &[(Link, "x", "../out/secret")],
        &[(Symlink, "door", "OUT"), (Link, "x", "door/secret")],
        &[(Symlink, "door", "OUT"), (Link, "gate", "door"), (Regular, "gate/secret", "")],
    ] {
        let error = unpack(&records(list)).1.unwrap_err();
        assert_eq!(error.downcast::<rocpack_core::Diagnostic>().unwrap().code, "unsafe-member", "{list:?}");
    }
}

#[test]
fn a_file_replaces_a_link_and_is_never_setuid() {
    let (scratch, outcome) =
        unpack(&records(&[(EntryType::Symlink, "x", "OUT/secret"), (EntryType::Regular, "x", "")]));
    outcome.unwrap();
    assert_eq!(fs_err::symlink_metadata(scratch.path("a/b/c/in/x")).unwrap().mode(), 0o100_777);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_sequence_of_members_gets_out(records in prop::collection::vec((
        prop::sample::select(vec![EntryType::Regular, EntryType::Directory, EntryType::Symlink, EntryType::Link]),
        "[pq](/[pq])?(/secret)?",
        r"(OUT|\.\./out|\.\./\.\./out|[pq])(/secret)?",
    ), 1..6)) {
        drop(unpack(&records));
    }
}
