use formats::model::Relation;
use formats::model::RelationKind::{Depends, Provides};
use rocpack_core::codes;

use super::*;
use crate::gather::ScannedBase;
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
    case.gathered.host.files.insert(("libkeyutils.so.1".into(), Machine::X86_64), data());
    assert_eq!(relations(&case.plan(), RPM, Provides), "libw.so.1()(64bit)");
}

#[test]
fn a_bundled_library_is_refused_wherever_the_loader_would_give_it_to_the_system() {
    let libz = || ("lib/libz.so.1.3", library("libz.so.1", &[]));
    let listed = "package = [{ name = 'widget', rest = true, ldconfig = true }]";
    let mut with_config = Case::new([libz()], "", "");
    let config = Entry::generated("w.conf", "# Widget\n/opt/rocm/lib/\n".into());
    with_config.gathered.projects[0].stages[0]
        .tree
        .insert("etc/ld.so.conf.d/w.conf".parse().unwrap(), config);
    for case in
        [Case::new([libz()], "", listed), Case::new([libz()], "prefix = '/usr/local'", ""), with_config]
    {
        assert_eq!(case.refused(codes::SHADOWS_SYSTEM_LIBRARY), ["lib/libz.so.1.3"]);
    }
    assert_eq!(Case::new([libz()], "", "").plan().artifacts.len(), 4);
}

#[test]
fn an_executable_stack_is_refused_from_glibc_2_41_on() {
    let case = |settings| {
        let facts = ElfFacts { needs_executable_stack: true, ..elf(ElfKind::Library, None, &[]) };
        Case::new([("lib/plugin.so", file(Content::Elf(facts.into()), 0o755))], settings, "")
    };
    assert_eq!(case("distros = ['debian-13']").refused(codes::DISTRO_CANNOT_LOAD), ["lib/plugin.so"]);
    assert_eq!(case("distros = ['debian-12']").plan().findings, []);
}

#[test]
fn a_build_machine_that_is_newer_than_the_table_vouches_for_its_symbol_versions() {
    let mut case = Case::new([("bin/w", program(&["libc.so.6@GLIBC_2.99"]))], "", "");
    let libc =
        ElfFacts { version_definitions: vec!["GLIBC_2.99".into()], ..elf(ElfKind::Library, None, &[]) };
    case.gathered
        .host
        .files
        .insert(("libc.so.6".into(), Machine::X86_64), file(Content::Elf(libc.into()), 0o755));
    assert_eq!(relations(&case.plan(), DEB, Depends), "libc6 (>= 2.99)");
}

#[test]
fn an_interpreter_that_only_the_host_knows_gets_a_dependency() {
    let mut case = Case::new([("bin/w", program(&[])), ("bin/x", script("/usr/bin/lua5.4"))], "", "");
    case.gathered.host.interpreters.insert("/usr/bin/lua5.4".into(), "lua5.4".into());
    let plan = case.plan();
    assert_eq!([DEB, RPM].map(|name| relations(&plan, name, Depends)), ["lua5.4", "/usr/bin/lua5.4"]);
}

#[test]
fn allowing_one_file_accepts_no_other() {
    for (code, needed, distros) in [
        (codes::UNRESOLVED_LIBRARY, "libgone.so.1", ""),
        (codes::BASE_LIBRARY_UNKNOWN, "libbase.so.1", ""),
        (codes::FORKED_LIBRARY, "libz.so.1@FORK_1", ""),
        (codes::FORKED_LIBRARY, "libc.so.6@GLIBC_2.99", ""),
        (codes::DISTRO_CANNOT_LOAD, "libc.so.6@GLIBC_2.34", "'rhel-8'"),
        (codes::DISTRO_CANNOT_LOAD, "libffi.so.8", "'rhel-8'"),
        (codes::DISTRO_CANNOT_LOAD, "libpython3.7m.so.1.0", "'debian-12'"),
    ] {
        let files = ["bin/a-test", "bin/product", "bin/z"].map(|path| (path, program(&[needed])));
        let mut case =
            Case::new(files, &format!("allow = ['{}:bin/*-test']\ndistros = [{distros}]", code.name), "");
        let base = [("opt/rocm/lib/libbase.so.1".parse().unwrap(), library("libbase.so.1", &[]))];
        case.gathered
            .bases
            .push(ScannedBase { tree: base.into_iter().collect(), packages: crate::BasePackages::Classic });
        assert_eq!(case.refused(code), ["bin/product", "bin/z"], "{needed}");
    }
}

#[test]
fn every_script_of_an_unknown_interpreter_is_named_but_no_module() {
    let files =
        ["bin/a", "bin/b", "lib/python3.11/cgi.py"].map(|path| (path, script("/usr/local/bin/python")));
    let plan = Case::new(files, "", "").plan();
    assert_eq!(
        paths_of(plan.findings.iter().filter(|it| it.is(codes::INTERPRETER_UNKNOWN))),
        ["bin/a", "bin/b"]
    );
}
