//! Any bytes as a DEB, RPM, STGZ or tarball: every body has the size that its member states.
#![no_main]

use formats::read::Package;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let Ok(package) = Package::open(file.path()) else { return };
    let _ = package.visit(|member, body| {
        assert_eq!(std::io::copy(body, &mut std::io::sink())?, member.size);
        Ok(())
    });
});
