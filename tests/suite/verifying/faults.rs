//! Each fault of `faults.sh` is caught by its scenario and named, and its repaired twin passes.

use super::{ALL, Outcome, Scratch, make, verify};

/// `expected` is every failure of the broken packages, as a cell and a part of its cause.
#[track_caller]
fn twins(function: &str, arguments: &str, expected: &[(&str, &str)]) {
    let scratch = Scratch::new();
    make(&scratch, &format!("STATE=broken {function}; STATE=repaired {function}"));
    let broken = verify(&scratch, &arguments.replace("STATE", "broken"), 1);
    let repaired = verify(&scratch, &format!("{} --strict", arguments.replace("STATE", "repaired")), 0);
    for (cell, cause) in expected {
        broken.failed(cell, cause);
        repaired.passed(cell);
    }
    for (cell, verdict) in broken.all().filter(|(cell, _)| !cell.contains(ALL)) {
        let is_expected = expected.iter().any(|(expected, _)| *expected == cell);
        assert!(is_expected || verdict.outcome != Outcome::Failed, "{cell}: {verdict:#?}");
    }
}

#[test]
fn of_debs() {
    let expected = [
        ("deb unknown-dependency install", "libnowhere1 but it is not installable"),
        ("deb failing-script install", "post-installation script"),
        ("deb changed-mode files", "/opt/mode/data has the mode 666"),
        ("deb dangling-link files", "/opt/link/link is a link to @NAME@, which does not exist"),
        ("deb forgotten-sibling loads", "/opt/sibling/bin/tool needs libsibling.so.1"),
        ("deb system-copy loads", "and not from /opt/copy/lib/libz.so.1"),
        ("deb hidden-by-tools loads", "needs libatomic.so.1"),
        ("deb failing-import python", "No module named 'left_out'"),
        ("deb staged-include pkg-config", "staged.pc names /build/stage/include"),
        ("deb staged-environment module", "/build/stage/bin"),
        ("deb staged-environment setup-env", "/build/stage/bin"),
        ("deb failing-sample samples", "first (Failed)"),
        ("deb litter remove", "/etc/litter.conf is left behind"),
        ("deb same-size-edit remove", "/etc/nsswitch.conf has been changed"),
    ];
    twins("debs", "STATE", &expected);
}

#[test]
fn of_rpms() {
    let expected = [
        ("rpm unknown-soname install", "nothing provides libnowhere.so.1"),
        ("rpm failing-script install", "scriptlet failed, exit status 3"),
        ("rpm hidden-by-rpm loads", "needs libpopt.so.0, which the package does not require"),
        ("rpm fixed-run-path relocate", "/opt/fixed moved/bin/tool needs libfixed.so.1"),
    ];
    twins("rpms", "STATE", &expected);
}

#[test]
fn a_script_that_works_only_once() {
    twins("once_only", "STATE", &[("deb once-only reinstall", "post-installation script")]);
}

#[test]
fn a_setup_script_that_ends_the_users_shell() {
    twins("sourced_exit", "STATE --scenario setup-env", &[("deb leaving setup-env", "ends the shell")]);
}

#[test]
fn a_folder_whose_mode_a_script_changes() {
    let cause = "/opt/tool/lib has the mode 777, and the package says 755";
    let expected = [
        ("deb tool files", cause),
        ("rpm tool files", cause),
        ("deb opening files", "/etc has the mode 777"),
    ];
    twins("folder_modes", "STATE --scenario files", &expected);
}

#[test]
fn what_only_root_can_use() {
    let expected = [
        ("deb closed-library files", "libtool.so.1 has the mode 600, so only root can use it"),
        ("deb closed-command files", "bin/tool has the mode 700"),
        ("deb closed-prefix files", "bin/tool is below a folder of the mode 750"),
    ];
    twins("root_only", "STATE --scenario files", &expected);
}

#[test]
fn a_folder_that_an_upgrade_leaves_closed() {
    let expected = [("deb tool upgrade", "/opt/tool has the mode 700")];
    twins("closed_folder", "STATE-2 --previous STATE-1 --scenario upgrade", &expected);
}

#[test]
fn a_deb_that_names_the_user_who_packed_it() {
    twins("packers_name", "STATE --scenario files", &[("deb named files", "belongs to builder:root")]);
}

#[test]
fn a_file_that_an_upgrade_deletes() {
    let expected = [("rpm tool upgrade", "the upgrade loses /etc/tool.conf")];
    twins("upgrade", "STATE-2 --previous STATE-1 --scenario upgrade", &expected);
}

#[test]
fn a_path_that_two_versions_share() {
    let expected = [("deb tool7.2 side-by-side", "trying to overwrite '/usr/share/tool/id'")];
    twins("side_by_side", "STATE-2 --previous STATE-1 --scenario side-by-side", &expected);
}

#[test]
fn a_path_that_two_packages_share() {
    let expected = [("deb (all together) install", "trying to overwrite '/opt/shared/data'")];
    twins("shared_path", "STATE --scenario install", &expected);
}

#[test]
fn files_of_the_user_who_packed_them() {
    twins("foreign_owner", "STATE", &[("tgz owned files", "belongs to 1004:")]);
}

#[test]
fn a_cmake_config_that_needs_another_component() {
    twins("cpack_components", "STATE", &[("deb widget-devel cmake", "helper.cmake")]);
}

#[test]
fn a_package_that_the_mirror_also_has_gets_its_dependencies() {
    let scratch = Scratch::new();
    scratch.sh("mkdir out; cd out; apt-get download -qq sl");
    verify(&scratch, "out --scenario install,loads", 0).passed("deb sl loads");
}
