//! Several systems in one run.

use itertools::Itertools;
use regex::regex;

use super::{Outcome, Run, Scratch, command, make, root_archive, system, verify};

#[test]
fn several_roots_give_one_overview_with_details_only_for_failures() {
    let scratch = Scratch::new();
    make(
        &scratch,
        "script picky/DEBIAN/postinst '! command -v rpm'; deb out picky 1 'Conflicts: plain'; deb out plain 1",
    );
    let with_rpm = crate::support::Root::folder("trixie");
    let roots =
        format!("--distro 'debian-13={}' --rootfs '{}'", with_rpm.display(), root_archive().display());
    let table = command(&scratch, &format!("out {roots} --fresh --junit report.xml")).exits(1).stdout;
    assert!(regex!(r"picky +FAIL +ok *\n +plain +ok +ok").is_match(&table), "{table}");
    assert_eq!((table.matches("  picky").count(), table.matches("  plain").count()), (2, 1), "{table}");

    let junit = scratch.read("report.xml");
    let cases =
        regex!(r#"<testcase name="[^"]*" classname="[^"]*""#).find_iter(&junit).map(|case| case.as_str());
    let cases = cases.collect_vec();
    assert!(cases.len() > 8 && cases.iter().all_unique(), "{junit}");
    scratch.rocpack("report out --out page.html").succeeds();
    assert!(scratch.read("page.html").contains("2: DEB</span>"));
}

/// `tool` has a library, a dependency in a repository, and an earlier version.
#[test]
fn slow_one_command_verifies_in_every_real_system() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"tool() { library tool/opt/tool/lib/libtool.so.1; script tool/opt/tool/bin/tool "echo $1"; }
        tool 1; deb old tool 1; tool 2; deb out tool 2 'Depends: helper'; deb repo helper 1
        tool 1; rpm_of old tool 1; tool 2; rpm_of out tool 2 'Requires: helper' 'Prefix: /opt/tool'; rpm_of repo helper 1
        rpm_of wanting needy 1 'Requires: nowhere'"#,
    );
    let debians =
        ["bullseye", "trixie"].map(|suite| crate::support::Root::folder(suite).display().to_string());
    let rpm_only = ["dnf", "dnf5", "zypper"].map(system);
    let options = |roots: &[String]| roots.iter().map(|root| format!("--rootfs '{root}'")).join(" ");
    let (debians, rpm_only) = (options(&debians), options(&rpm_only));

    let arguments =
        format!("out {debians} {rpm_only} --repo repo --previous old --smoke 'tool | grep 2' --strict");
    let groups = verify(&scratch, &arguments, 0).0.groups;
    assert_eq!(groups.iter().map(|group| group.format.to_string()).join(" "), "deb deb rpm rpm rpm");
    assert!(groups.iter().all(|group| !group.stand_in));
    assert_eq!(verify(&scratch, &format!("wanting {rpm_only}"), 1).0.count(Outcome::Failed), 3);
}

/// These roots take micromamba to make.
#[test]
fn slow_an_archive_meets_the_real_glibc_of_el8_and_el9() {
    let scratch = Scratch::new();
    make(
        &scratch,
        "program tree/bin/tool; mkdir out; tar -C tree --owner=0 --group=0 -czf out/tool-1.0.tar.gz .",
    );
    let roots = format!("--distro 'rhel-8={},rhel-9={}'", system("el8"), system("el9"));
    let verdicts = verify(&scratch, &format!("out {roots} --smoke tool"), 1);
    verdicts.failed("tgz tool loads", "GLIBC_2.34' not found");
    assert_eq!(verdicts.0.groups[1].outcome(), Outcome::Passed);
}

/// It is built in Debian 11, whose files need no more than EL8 has. The RPM-only roots and EL's have no compiler.
#[test]
fn slow_the_example_stack_passes_in_every_real_system() {
    let scratch = Scratch::new();
    scratch.sh(&format!("cp -r '{}'/. .", super::checkout("examples/profiler-stack").display()));
    let compiler = "build-depends = ['clang-16', 'clang-tools-16', 'lld-16', 'llvm-16']";
    scratch.write(
        "old.toml",
        format!("extends = 'rocpack.toml'\n[[project]]\nname = 'toyprof-sdk'\n{compiler}"),
    );
    let debians =
        ["bullseye", "trixie"].map(|suite| crate::support::Root::folder(suite).display().to_string());
    let options = "--gpu-targets gfx906 --compression gzip --no-verify";
    scratch.rocpack(&format!("release old.toml {options} --build-in '{}'", debians[0])).succeeds();

    let roots = debians.into_iter().chain(["dnf", "dnf5", "zypper", "el8", "el9"].map(system));
    let roots = roots.map(|root| format!("--rootfs '{root}'")).join(" ");
    let scenarios = "install,files,loads,smoke,setup-env,relocate,reinstall,remove";
    assert_eq!(
        verify(&scratch, &format!("out {roots} --scenario {scenarios} --strict"), 0).0.groups.len(),
        19
    );
}
