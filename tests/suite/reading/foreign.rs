use formats::model::{Format, Hook, RelationKind};
use formats::read::{Kind, Member, Package, packages_in};

use super::samples;
use super::samples::listing;
use crate::support::Scratch;

/// Opens the package, and asserts that it unpacks to the tree that it was made of.
#[track_caller]
fn faithful(scratch: &Scratch, name: &str) -> Package {
    let package = Package::open(&scratch.path(name)).unwrap();
    let unpacked = tempfile::tempdir_in(scratch.path("")).unwrap();
    package.unpack(unpacked.path(), &()).unwrap();
    assert_eq!(
        listing(scratch, unpacked.path().join("opt/demo")),
        listing(scratch, "root/opt/demo"),
        "{name}"
    );
    package
}

fn relations(package: &Package, kind: RelationKind) -> Vec<String> {
    package.metadata.relations[&kind].iter().map(ToString::to_string).collect()
}

fn members(package: &Package) -> anyhow::Result<Vec<Member>> {
    let mut members = Vec::new();
    package.visit(|member, _| {
        members.push(member.clone());
        Ok(())
    })?;
    Ok(members)
}

#[test]
fn tarballs_are_told_by_content() {
    let scratch = samples::tree();
    for options in ["--format=gnu", "--format=pax -z", "--zstd", "-J"] {
        scratch.sh(&format!("tar {options} -C root -cf demo.bin ."));
        assert_eq!(faithful(&scratch, "demo.bin").format, Format::Tgz);
    }
}

#[test]
fn joined_streams_are_one_archive() {
    let scratch = samples::tree();
    for tool in ["gzip", "zstd", "xz"] {
        scratch.sh(&format!("tar -C root -c . | split -b 5000 --filter={tool} > joined"));
        faithful(&scratch, "joined");
    }
}

#[test]
fn a_sparse_file_stays_sparse() {
    let scratch = samples::tree();
    scratch.sh("cd root/opt/demo; truncate -s 8M holes; echo x >> holes; truncate -s 16M holes");
    scratch.sh("tar --format=gnu -S -C root -cf gnu.tar . && tar --format=pax -S -C root -cf pax.tar .");
    faithful(&scratch, "gnu.tar").unpack(&scratch.path("out"), &()).unwrap();
    scratch.sh("test $(du -k out/opt/demo/holes | cut -f1) -lt 1024");
    let error = members(&Package::open(&scratch.path("pax.tar")).unwrap()).unwrap_err();
    assert!(error.to_string().contains("PAX sparse"), "{error}");
}

#[test]
fn owners_are_reported() {
    let scratch = samples::tree();
    scratch.sh("tar --owner=root:1004 --group=staff:50 -C root -cf demo.tar opt");
    let members = members(&Package::open(&scratch.path("demo.tar")).unwrap()).unwrap();
    assert_eq!(members[0].owner.to_string(), "1004:staff");
}

#[test]
fn a_deb_is_read_in_every_compression() {
    let scratch = samples::tree();
    for compression in ["none", "gzip", "xz", "zstd"] {
        samples::deb(&scratch, compression);
        let package = faithful(&scratch, "demo.deb");
        let metadata = &package.metadata;
        assert_eq!((metadata.version.epoch, metadata.version.upstream.as_str()), (Some(2), "1.0-rc1"));
        assert_eq!([&metadata.summary, &metadata.description], ["A demo", "One.\n\nTwo."]);
        assert_eq!(relations(&package, RelationKind::Depends), ["base-files (>= 1)", "dash | bash (<< 9)"]);
        assert_eq!(metadata.scripts[&Hook::PostInstall], "#!/bin/sh\ntrue\n");
        assert_eq!(metadata.control_fields["Priority"], "optional");
        assert!(package.config_files.contains("opt/demo/etc/demo.conf"));
    }
}

#[test]
fn an_rpm_is_read_in_every_compression() {
    let scratch = samples::tree();
    for payload in ["w.ufdio", "w1.gzdio", "w1.xzdio", "w1.zstdio"] {
        samples::rpm(&scratch, payload, "");
        let package = faithful(&scratch, "demo.rpm");
        assert_eq!(package.metadata.version.to_string(), "2:1.0-3");
        assert_eq!(relations(&package, RelationKind::Recommends), ["dash | bash (<< 9)", "base (>= 1)"]);
        assert_eq!(relations(&package, RelationKind::Replaces), ["old"]);
        assert!(!package.metadata.relations.contains_key(&RelationKind::Depends));
        assert_eq!(package.prefix.unwrap().to_string(), "/opt/demo");
        assert!(package.config_files.contains("opt/demo/etc/demo.conf"));
    }
}

#[test]
fn slow_an_rpm_with_a_file_over_4_gib_is_read() {
    let scratch = samples::tree();
    samples::rpm(&scratch, "w1.zstdio", "truncate -s 4294967297 %{buildroot}/opt/demo/big");
    let package = Package::open(&scratch.path("demo.rpm")).unwrap();
    package.unpack(&scratch.path("out"), &()).unwrap();
    scratch.sh("test $(stat -c %s out/opt/demo/big) = 4294967297; rm out/opt/demo/big");
    assert_eq!(listing(&scratch, "out/opt/demo"), listing(&scratch, "root/opt/demo"));
}

#[test]
fn cpacks_installer_is_read_without_being_run() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "notes");
    scratch.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(demo VERSION 1.2.3 LANGUAGES NONE)\n\
         install(FILES notes.txt DESTINATION share)\ninclude(CPack)\n",
    );
    scratch.sh("cmake -B build && cd build && cpack -G STGZ && echo '#!/bin/sh' > other.sh");
    let [path] = packages_in(&scratch.path("build")).unwrap().try_into().unwrap();
    let package = Package::open(&path).unwrap();
    assert_eq!(package.format, Format::Stgz);
    assert_eq!([&package.metadata.name, &package.metadata.version.upstream], ["demo", "1.2.3"]);
    let file = members(&package).unwrap().pop().unwrap();
    assert_eq!((file.path.as_str(), file.kind, file.size), ("share/notes.txt", Kind::File, 5));
}
