//! `rocpack check` on finished packages.

use super::{assert_findings, tree};
use crate::support::{Run, Scratch};

/// Makes `NAME.deb` with dpkg-deb, of the given paths below `tree`.
fn deb(scratch: &Scratch, name: &str, depends: &str, paths: &str) {
    let control =
        format!("Package: {name}\nVersion: 1\nArchitecture: all\nDepends: {depends}\nDescription: d\n");
    scratch.write(&format!("{name}/DEBIAN/control"), control);
    scratch.sh(&format!(
        "umask 022; mkdir -p {name}/opt/kit; chmod 755 {name} {name}/DEBIAN; tar -C tree -c {paths} | tar -xpC {name}/opt/kit
         dpkg-deb -Znone --root-owner-group -b {name}"
    ));
}

const LINKED: &str =
    "library lib/libx.so.1 libx.so.1; ln -s libx.so.1 lib/libx.so; program bin/x lib/libx.so.1";

#[test]
fn rocpacks_own_packages_are_clean() {
    let scratch = tree(LINKED);
    scratch
        .rocpack("pack --tree tree --name demo --version 1 --split --distro debian-12,debian-13,rhel-10")
        .succeeds();
    assert_findings(&scratch, "out", &[]).says("(deb, debian-13)").says("(rpm, rhel-10)").says("(stgz");
}

#[test]
fn packages_must_declare_what_they_use() {
    let scratch = tree(LINKED);
    deb(&scratch, "libs", "libc6", "lib");
    deb(&scratch, "tool", "dash", "bin");
    assert_findings(
        &scratch,
        "tool.deb libs.deb",
        &["error undeclared-package", "warning undeclared-library"],
    )
    .says("tool needs libs")
    .says("tool: bin/x needs libc.so.6");
    deb(&scratch, "tool", "libs", "bin");
    assert_findings(&scratch, "tool.deb libs.deb", &[]);
    // A dependency that is not at hand may hold the library, if it is a library package.
    assert_findings(&scratch, "tool.deb", &["warning undeclared-library"]);
    deb(&scratch, "tool", "dash", "bin");
    assert_findings(&scratch, "tool.deb", &["error unresolved-library", "warning undeclared-library"]);
}

#[test]
fn two_packages_with_one_file_conflict() {
    let scratch = tree("");
    deb(&scratch, "one", "dash", "share");
    deb(&scratch, "two", "dash", "share");
    assert_findings(&scratch, "one.deb two.deb", &["error file-conflict"])
        .says("share/data: in both one and two");
}

#[test]
fn what_pack_would_have_repaired_is_a_fault_in_a_package() {
    let scratch =
        tree("program bin/x -Wl,-rpath,/build/lib:; chmod 4755 bin/x; chmod 777 lib; mkfifo share/pipe");
    scratch.sh("tar --owner=ci:1004 -czf demo.tar.gz tree");
    let expected = [
        "error foreign-owner",
        "error setuid",
        "error special-file",
        "error unsafe-run-path",
        "error world-writable",
    ];
    assert_findings(&scratch, "demo.tar.gz", &expected).says("= bin/x: \"/build/lib\"").says("bin/x: \"\"");
}

#[test]
fn a_path_that_is_no_package_is_named() {
    let scratch = tree("");
    scratch.rocpack("check nowhere").exits(1).says("cannot open nowhere: No such file");
    scratch.rocpack("check tree/share/data").exits(1).says("not a package or a tarball");
}

#[test]
fn a_library_is_declared_by_the_name_that_debian_gives_its_package() {
    let scratch = tree(
        "for name in libhsa-runtime64.so.1 libOdd_One.so.3; do library ../$name $name; done; program bin/x ../lib*",
    );
    deb(&scratch, "tool", "libc6, libhsa-runtime64-1, libodd-one3", "bin");
    assert_findings(&scratch, "tool.deb", &[]);
}

#[test]
fn nothing_beside_the_one_folder_of_a_tarball_is_dropped() {
    let scratch = Scratch::new();
    scratch.sh(
        r"umask 022; mkdir -p x-1.0/completions; cd x-1.0; touch LICENSE completions/a; printf '#!/bin/sh\r\n' > tool
          chmod +x tool; tar --owner=root -czf ../x.tar.gz -C .. x-1.0",
    );
    assert_findings(&scratch, "x.tar.gz", &["error bad-shebang"]);
    scratch
        .rocpack("pack --tree x.tar.gz --name demo --version 1 --format tgz --allow bad-shebang")
        .succeeds();
    assert_eq!(
        scratch.sh("tar tf out/*.tar.gz | sort | xargs").stdout,
        "LICENSE completions/ completions/a tool\n"
    );
}
