use formats::model::Relation;
use formats::model::RelationKind::{Depends, Provides};
use rocpack_core::codes;

use super::*;
use crate::{Declared, Policy};

const DEB: &str = "widget_1.0-1_amd64.deb";
const RPM: &str = "widget-1.0-1.x86_64.rpm";

#[test]
fn a_deb_names_packages_and_an_rpm_capabilities() {
    let files = [("bin/w", program(&["libc.so.6@GLIBC_2.34"])), ("bin/x", script("/usr/bin/perl"))];
    let plan = Case::new(files, "", "").plan();
    assert_eq!(relations(&plan, DEB, Depends), "libc6 (>= 2.34), perl");
    assert_eq!(
        relations(&plan, RPM, Depends),
        "libc.so.6()(64bit), libc.so.6(GLIBC_2.34)(64bit), /usr/bin/perl"
    );
}

#[test]
fn the_manifest_comes_before_the_host() {
    let case = |settings| {
        let mut case = Case::new([("bin/w", program(&["libodd.so.1"]))], settings, "");
        case.gathered.host.libraries.insert(("libodd.so.1".into(), Machine::X86_64), "libodd1".into());
        relations(&case.plan(), DEB, Depends)
    };
    assert_eq!(case(""), "libodd1");
    assert_eq!(case("libraries.'libodd.so.1' = 'odd >= 2'"), "odd (>= 2)");
}

#[test]
fn a_policy_declares_relations_and_the_files_add_what_is_missing() {
    let mut case = Case::new([("bin/w", program(&["libc.so.6", "libz.so.1", "libnuma.so.1"]))], "", "");
    let depending_on =
        |name| Declared { relations: [(Depends, vec![Relation::on(name)])].into(), ..Declared::default() };
    let declared =
        [("widget".into(), depending_on("runtime")), ("runtime".into(), depending_on("zlib1g"))].into();
    case.input.policy = Policy { declared, stays_in_prefix: true, ..Policy::default() };
    let plan = case.plan();
    assert_eq!(relations(&plan, DEB, Depends), "runtime, libnuma1");
    assert_eq!(files(&plan, DEB), "bin/w share/doc/widget/changelog.Debian.gz");
}

#[test]
fn a_bundled_library_is_not_provided() {
    let files = ["lib/libkeyutils.so.1", "lib/libw.so.1", "lib/libz.so.1"]
        .map(|path| (path, library(&path[4..], &[])));
    let mut case = Case::new(files, "", "");
    case.gathered.host.bundled.insert(("libkeyutils.so.1".into(), Machine::X86_64));
    assert_eq!(relations(&case.plan(), RPM, Provides), "libw.so.1()(64bit)");
}

#[test]
fn allowing_one_file_accepts_no_other() {
    for (code, needed, settings) in [(codes::UNRESOLVED_LIBRARY, "libgone.so.1", "")] {
        let files = ["bin/a-test", "bin/product", "bin/z"].map(|path| (path, program(&[needed])));
        let case = Case::new(files, &format!("allow = ['{}:bin/*-test']\n{settings}", code.name), "");
        assert_eq!(case.refused(code), ["bin/product", "bin/z"], "{needed}");
    }
}
