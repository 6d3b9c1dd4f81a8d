//! `rocpack doctor`, and the same checks ahead of a build.

use super::fixture::*;
use crate::support::{Outcome, Run, Scratch};

const GIZMO: &str =
    "{ name = 'gizmo', package = { deb = 'libgizmo-dev', rpm = 'gizmo-devel' }, header = 'gizmo/api.h' }";

fn doctor(scratch: &Scratch, arguments: &str, status: i32) -> Outcome {
    rocpack(scratch, &format!("doctor {arguments}")).exits(status)
}

/// Each finding as `severity:code`.
fn codes(outcome: &Outcome) -> Vec<String> {
    let findings = outcome.json()["findings"].take();
    let code = |it: &serde_json::Value| {
        format!("{}:{}", it["severity"].as_str().unwrap(), it["code"].as_str().unwrap())
    };
    findings.as_array().unwrap().iter().map(code).collect()
}

fn cmake_package(scratch: &Scratch, folder: &str, name: &str, version: &str) {
    scratch.write(&format!("{folder}/{name}-config.cmake"), "");
    scratch.write(
        "version.cmake",
        format!(
            "include(CMakePackageConfigHelpers)\nwrite_basic_package_version_file(
            {folder}/{name}-config-version.cmake VERSION {version} COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)"
        ),
    );
    scratch.sh("cmake -P version.cmake");
}

#[test]
fn one_run_lists_all_that_is_missing() {
    let scratch = Scratch::new();
    scratch.write(
        "widget/CMakeLists.txt",
        "\u{feff}cmake_minimum_required(VERSION 99.1...99.9)\r\nproject(widget VERSION 1 LANGUAGES C)\r\n",
    );
    cmake_package(&scratch, "base/lib/cmake/motor", "motor", "6.1.9");
    let keys = format!(
        "cxx = 'g++-1'
        options.TOOL = '${{which:absent-tool}}'
        build-depends = [{GIZMO}, {{ name = 'sprocket', program = 'sprocket' }}]
        base-depends = [{{ name = 'motor', cmake = 'motor', version = '6.2' }}, {{ name = 'gear', library = 'gear' }}]
        submodules = ['external/cog']
        downloads = [{{ name = 'Manual', url = 'https://example.org/manual.tar' }}]
        [[project]]
        name = 'gadget'
        build-depends = [{GIZMO}]"
    );
    widget(&scratch, &keys);
    for command in ["doctor", "build", "pack", "release"] {
        let outcome = rocpack(&scratch, &format!("{command} --base base --json")).exits(2);
        let expected = "error:missing-tool error:missing-tool error:missing-source error:missing-submodule \
            error:incomplete-base error:missing-build-dependency error:outdated-cmake note:downloads";
        assert_eq!(codes(&outcome).join(" "), expected);
        outcome
            .says("gizmo: no header gizmo/api.h (needed by widget, gadget)")
            .says("apt-get install libgizmo-dev sprocket")
            .says("motor is 6.1.9, and must be 6.2 or later")
            .says("gear: no library libgear")
            .says("widget needs 99.1 or later")
            .says("widget: Manual (https://example.org/manual.tar)")
            .omits("Configuring");
    }
    assert_eq!(
        doctor(&scratch, "--json", 2).json()["packages"],
        serde_json::json!(["libgizmo-dev", "sprocket"])
    );
}

#[test]
fn a_dependency_counts_wherever_a_build_could_find_it() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    widget(&scratch, &format!("build-depends = [{GIZMO}]"));
    for folder in ["my env/include", "base/lib/rocm_sysdeps/include", "home/.local/include/x86_64-linux-gnu"]
    {
        scratch.write(&format!("{folder}/gizmo/api.h"), "");
    }
    doctor(&scratch, "", 1).says("Not ready");
    let prefix = scratch.path("my env").display().to_string();
    for (name, value) in [
        ("CMAKE_PREFIX_PATH", format!("/absent:{prefix}")),
        ("CONDA_PREFIX", prefix.clone()),
        ("Gizmo_ROOT", prefix.clone()),
        ("CPATH", format!("{prefix}/include")),
        ("CXXFLAGS", format!("-O2 '-I{prefix}/include'")),
        ("PATH", format!("{prefix}/bin:{}", std::env::var("PATH").unwrap())),
        ("HOME", scratch.path("home").display().to_string()),
    ] {
        rocpack(&scratch, "doctor").env(name, value).succeeds().says("Ready to build 1 project\n");
    }
    for arguments in ["--base base", &format!("-D 'GIZMO_INCLUDE_DIR={prefix}/include'")] {
        doctor(&scratch, arguments, 0).omits("warning");
    }
    doctor(&scratch, "-D CMAKE_TOOLCHAIN_FILE=cross.cmake", 0).says("may be missing");
    for waiver in ["missing-build-dependency", "missing-build-dependency:gizmo"] {
        build(&scratch, &format!("--allow {waiver}")).says("(allowed)");
    }
}

#[test]
fn a_package_name_alone_only_warns_and_only_until_the_project_is_configured() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    // dpkg has the first, something provides the second, and the third keeps its header where only dpkg knows.
    widget(
        &scratch,
        "build-depends = ['coreutils', 'awk', { name = 'bash', header = 'unusual.h' }, 'sprocket']",
    );
    assert_eq!(doctor(&scratch, "--json", 0).json()["install"], "apt-get install sprocket");
    assert_eq!(codes(&build(&scratch, "")), ["warning:missing-build-dependency"]);
    build(&scratch, "").omits("sprocket");
    doctor(&scratch, "", 0).says("sprocket");
}

#[test]
fn the_install_line_is_that_of_the_machines_package_manager() {
    let scratch = Scratch::new();
    c_project(&scratch, "widget", "");
    widget(&scratch, &format!("build-depends = [{GIZMO}]"));
    scratch.sh("mkdir few; ln -s $(command -v cmake ctest rpm) few; ln -s /bin/true few/dnf");
    let mut command = rocpack(&scratch, "doctor");
    command.env("PATH", scratch.path("few")).exits(2).says("dnf install make gizmo-devel");
}

#[test]
fn a_compiler_is_needed_only_for_the_projects_languages() {
    let scratch = Scratch::new();
    c_project(&scratch, "widget", "");
    widget(&scratch, "");
    rocpack(&scratch, "doctor").env("CXX", "absent++").env("CC", "gcc -O2").succeeds();
    rocpack(&scratch, "doctor")
        .env("CC", "absent")
        .exits(1)
        .says("C compiler: no program absent")
        .omits("apt-get");
}

#[test]
fn options_variants_and_earlier_projects_decide_what_is_needed() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    script_project(&scratch, "motor", "");
    let keys = "after = ['motor']
        test.build-options = 'TESTS'
        base-depends = [{ name = 'motor', cmake = 'motor', unless.USE_MOTOR = false }]
        build-depends = [{ name = 'sprocket', program = 'sprocket', when.TESTS = true }]
        [[project]]
        name = 'motor'
        optional = true
        [variant.plain]
        options.USE_MOTOR = 'no'";
    widget(&scratch, keys);
    doctor(&scratch, "", 1).says("--base").says("sprocket");
    for arguments in
        ["--with motor --no-test", "--variant plain -D TESTS=0", "-D USE_MOTOR:BOOL=OFF --no-test"]
    {
        doctor(&scratch, arguments, 0);
    }
    build(&scratch, "--with motor --project motor");

    let changes = "build-depends = ['make', { name = 'sprocket', remove = true }]";
    scratch.write("mine.toml", format!("extends = 'rocpack.toml'\n[[project]]\nname = 'widget'\n{changes}"));
    doctor(&scratch, "mine.toml --with motor", 0);
}

#[test]
fn versions_are_read_from_cmake_configs_and_pkg_config_files() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "find_package(motor 6.2 REQUIRED)");
    let needs = "{ name = 'motor', cmake = 'motor', version = '6.2' }, { name = 'gear', pkg-config = 'gear', version = '2.10' }";
    widget(&scratch, &format!("base-depends = [{needs}]"));
    cmake_package(&scratch, "base/share/cmake/Motor-6", "motor", "6.10.0");
    scratch.write("base/lib/pkgconfig/gear.pc", "Name: gear\r\nVersion: 2.9\r\n");
    doctor(&scratch, "--base base", 1).says("gear is 2.9").omits("motor");
    scratch.write("host/gear.pc", "Version: 3\n");
    let mut with_host_copy = rocpack(&scratch, "doctor --base base");
    with_host_copy.env("PKG_CONFIG_PATH", scratch.path("host")).succeeds().says("this machine's own copy");
    scratch.write("base/lib/pkgconfig/gear.pc", "Name: gear\r\nVersion: 2.10.0\r\n");
    build(&scratch, "--base base");
}

#[test]
fn each_python_version_needs_its_headers() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing("${PYTHONS}"));
    // Like pyenv's, this program is not in the prefix of its headers.
    let answer = format!("case $1 in -S) echo 3.41;; *) echo 3.41 {};; esac", scratch.path("far").display());
    scratch.write("shims/python3", format!("#!/bin/sh\n{answer}\n"));
    scratch.write("far/Python.h", "");
    scratch.sh("chmod +x shims/python3");
    let keys = "env.PATH = '${source-root}/shims:${env:PATH}'
        options.PYTHONS = '${python-version:python3}'
        build-depends = [{ name = 'python3-dev', python-versions = 'PYTHONS' }]";
    widget(&scratch, keys);
    assert_eq!(seen(&build(&scratch, "")), "3.41");
    doctor(&scratch, "-D 'PYTHONS=3.41.2;3.4'", 1).says("no Python 3.4 with").omits("3.41").omits("apt-get");
}

#[test]
fn submodules_are_found_in_a_monorepo_and_the_advice_checks_them_out() {
    let scratch = Scratch::new();
    script_project(&scratch, "origin/widget", "");
    scratch.sh("sed -i s,origin/,, origin/widget/CMakeLists.txt");
    let git = "export GIT_CONFIG_COUNT=3 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always \
        GIT_CONFIG_KEY_1=user.name GIT_CONFIG_VALUE_1=A GIT_CONFIG_KEY_2=user.email GIT_CONFIG_VALUE_2=a@example.org";
    scratch.sh(&format!(
        "{git}; git init -q cog; touch cog/file; git -C cog add .; git -C cog commit -qm first
        cd origin; git init -q
        for path in widget/cog widget/docs/theme other/cog; do git submodule add -q $PWD/../cog $path; done
        git add .; git commit -qm first; git clone -q . \"../it's mine\""
    ));
    let source = "source = \"it's mine/widget\"";
    widget(&scratch, source);
    doctor(&scratch, "", 0).says("warning[missing-submodule]").says("docs/theme").omits("other");

    widget(&scratch, &format!("{source}\nsubmodules = ['cog', {{ name = 'docs', when.DOCS = true }}]"));
    let finding = doctor(&scratch, "--json", 1).omits("theme").json()["findings"][0].take();
    scratch.sh(&format!("{git}; {}", finding["help"].as_str().unwrap().strip_prefix("run: ").unwrap()));
    doctor(&scratch, "-D DOCS=ON", 0).omits("submodule");
}
