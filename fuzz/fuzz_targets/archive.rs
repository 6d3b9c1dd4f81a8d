//! Any tar, unpacked: nothing appears beside the destination.
#![no_main]

use formats::read::Package;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    let (file, parent) = (scratch.path().join("a.tar"), scratch.path().join("parent"));
    std::fs::write(&file, with_checksums(bytes)).unwrap();
    let Ok(package) = Package::open(&file) else { return };
    let _ = package.unpack(&parent.join("destination"), &());
    assert_eq!([scratch.path(), &parent].map(|folder| folder.read_dir().unwrap().count()), [2, 1]);
});

/// Without them, nearly every change to a header would be refused at once.
fn with_checksums(bytes: &[u8]) -> Vec<u8> {
    let mend = |block: &[u8]| {
        let mut header = tar::Header::from_byte_slice(block).clone();
        if header.as_gnu().is_some() || header.as_ustar().is_some() {
            header.set_cksum();
        }
        *header.as_bytes()
    };
    bytes.chunks_exact(512).flat_map(mend).collect()
}
