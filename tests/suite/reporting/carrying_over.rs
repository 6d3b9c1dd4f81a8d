//! `rocpack init` on projects with the habits of ROCm's: scripts, a base, and builds against each other.

use crate::support::{Run, Scratch};

/// Two components, and one pair of scripts for both. `prefix` is the line that sets CPack's prefix.
fn monitor(prefix: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("monitor/postinst.in", "#!/bin/sh\necho 'set up @CPACK_PACKAGING_INSTALL_PREFIX@/lib'\n");
    scratch.write("monitor/prerm", "#!/bin/sh\necho 'taken down'\n");
    scratch.write(
        "monitor/CMakeLists.txt",
        format!(
            r#"cmake_minimum_required(VERSION 3.20)
            project(monitor VERSION 1.0.0 LANGUAGES NONE)
            install(FILES prerm DESTINATION share/monitor COMPONENT dev)
            install(FILES postinst.in DESTINATION share/monitor COMPONENT tests)
            {prefix}
            configure_file(postinst.in postinst @ONLY)
            set(CPACK_DEB_COMPONENT_INSTALL ON)
            set(CPACK_DEBIAN_DEV_PACKAGE_NAME monitor)
            set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${{PROJECT_BINARY_DIR}}/postinst;${{PROJECT_SOURCE_DIR}}/prerm")
            set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Watches devices")
            set(CPACK_COMPONENT_DEV_DISPLAY_NAME "Development Component")
            set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
            set(CPACK_DEBIAN_ASAN_PACKAGE_DEPENDS monitor-asan)
            set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
            set(CPACK_RPM_PACKAGE_AUTOREQ 0)
            set(CPACK_RPM_SPEC_MORE_DEFINE "%undefine __brp_mangle_shebangs")
            include(CPack)"#
        ),
    );
    scratch
}

const CACHED_PREFIX: &str = r#"set(CPACK_PACKAGING_INSTALL_PREFIX /opt/monitor CACHE PATH "")"#;

#[test]
fn components_get_the_general_scripts_and_summary_and_nothing_harmless_is_listed() {
    let scratch = monitor(CACHED_PREFIX);
    assert_eq!(scratch.rocpack("init monitor --json").succeeds().json()["findings"], serde_json::json!([]));
    scratch.rocpack("pack --format deb").succeeds();
    for deb in ["out/monitor_*.deb", "out/monitor-tests_*.deb"] {
        scratch.sh(&format!("dpkg-deb -I {deb} postinst")).says("set up /opt/monitor/lib");
        scratch.sh(&format!("dpkg-deb -I {deb} prerm")).says("taken down");
        let description = scratch.sh(&format!("dpkg-deb -f {deb} Description")).stdout;
        assert_eq!(description.lines().next(), Some("Watches devices"));
    }
}

#[test]
fn scripts_follow_the_prefix() {
    let scratch = monitor(CACHED_PREFIX);
    scratch.rocpack("init monitor").succeeds();
    scratch.rocpack("pack --format deb --prefix /opt/elsewhere").succeeds();
    let script = scratch.sh("dpkg-deb -I out/monitor_*.deb postinst");
    script.says("set up /opt/elsewhere/lib").omits("/opt/monitor");
}

#[test]
fn scripts_that_cannot_follow_the_prefix_are_reported() {
    let scratch = monitor("set(CPACK_PACKAGING_INSTALL_PREFIX /opt/monitor)");
    let written = scratch.rocpack("init monitor --json").succeeds().json();
    assert!(
        super::item(&written["findings"], "code", "not-carried-over").to_string().contains("/opt/monitor")
    );
}

#[test]
fn an_rpm_still_obsoletes_the_name_that_the_deb_has() {
    let scratch = monitor(
        "set(CPACK_RPM_COMPONENT_INSTALL ON)\nset(CPACK_RPM_DEV_PACKAGE_NAME monitor-devel)
        set(CPACK_RPM_DEV_PACKAGE_OBSOLETES monitor)",
    );
    scratch.rocpack("init monitor").succeeds();
    scratch.rocpack("pack --format deb,rpm").succeeds();
    assert_eq!(scratch.sh("rpm -qp --obsoletes out/monitor-devel-*.rpm").stdout, "monitor\n");
    assert_eq!(scratch.sh("dpkg-deb -f out/monitor_*.deb Package").stdout, "monitor\n");
}

/// Installs `NAME-config.cmake`, which sets `NAME_COLOR` to the option `COLOR`.
fn add_project(scratch: &Scratch, name: &str, lines: &str) {
    scratch.write(
        &format!("{name}/CMakeLists.txt"),
        format!(
            r#"cmake_minimum_required(VERSION 3.20)
            project({name} VERSION 1.0.0 LANGUAGES NONE)
            {lines}
            file(WRITE ${{PROJECT_BINARY_DIR}}/{name}-config.cmake "set({name}_COLOR ${{COLOR}})")
            install(FILES ${{PROJECT_BINARY_DIR}}/{name}-config.cmake DESTINATION share/cmake/{name})"#
        ),
    );
}

#[test]
fn a_base_is_found_and_kept() {
    let scratch = Scratch::new();
    scratch.write("rocm/lib/cmake/runtime/runtime-config.cmake", "");
    add_project(&scratch, "tool", "find_package(runtime REQUIRED)");
    scratch.rocpack("init tool").env("TMPDIR", scratch.path("")).exits(1).says("runtime");
    scratch.rocpack("init tool --base rocm").succeeds();
    scratch.rocpack("build").succeeds().says("tool 1.0.0: staged");
}

#[test]
fn each_of_several_projects_is_built_against_those_before_it_with_its_own_options() {
    let scratch = Scratch::new();
    add_project(&scratch, "lower", "set(CPACK_INSTALL_SCRIPTS extra.cmake)\ninclude(CPack)");
    add_project(
        &scratch,
        "upper",
        "find_package(lower REQUIRED)\nset(COLOR ${lower_COLOR}-${COLOR}-${SHADE})",
    );
    let started =
        scratch.rocpack("init lower upper -D lower:COLOR=red -D upper:COLOR=blue -D SHADE=dark").succeeds();
    started.says("lower: CPACK_INSTALL_SCRIPTS");
    scratch.rocpack("pack --format tgz").succeeds();
    let configs =
        scratch.sh("for archive in out/*.tar.gz; do tar -xOf $archive --wildcards '*-config.cmake'; done");
    configs.says("set(lower_COLOR red)").says("set(upper_COLOR red-blue-dark)");
}
