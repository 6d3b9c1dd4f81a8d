use super::lab::{Lab, widget, widget_package};
use crate::support::Run;

/// `module MINOR [CC ARGUMENTS]`, and `libpython MINOR`, which makes that library outside the tree and names it.
const TOOLS: &str = r#"
    module() { library "tree/lib/python3.$1/site-packages/w/m.cpython-3$1-x86_64-linux-gnu.so" "${@:2}"; }
    libpython() { library "elsewhere/libpython3.$1.so.1.0" && echo "elsewhere/libpython3.$1.so.1.0"; }
"#;

fn lab(setup: &str) -> Lab {
    Lab::new(&format!("{TOOLS}{setup}"))
}

fn python_depends(lab: &Lab, name: &str) -> String {
    let depends = lab.field(name, "Depends");
    depends.split(", ").filter(|relation| relation.contains("python")).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_compiled_module_needs_its_own_python() {
    let lab = lab("module 11");
    lab.pack_tree("--format deb,rpm")
        .succeeds()
        .says("suit ubuntu-22.04, debian-12, rhel-8, rhel-9, sles-15.6");
    assert_eq!(python_depends(&lab, "widget"), "python3.11");
    lab.query("widget", "--requires").says("/usr/bin/python3.11");
    lab.pack_tree("--distro debian-13").exits(1).says("needs Python 3.11, and debian-13 has 3.13");

    lab.pack(&widget("[libraries]\n'python3.11' = 'conda-python'"), "--distro debian-13 --out named")
        .succeeds();
    lab.sh("dpkg-deb -f named/*.deb Depends").says("conda-python");
    lab.pack(&widget_package("omit-depends = ['python3']"), "--format deb").succeeds();
    assert_eq!(python_depends(&lab, "widget"), "");
}

#[test]
fn modules_for_several_pythons_need_one_with_its_library() {
    let lab = lab("for minor in {8..13}; do module $minor $(libpython $minor); done");
    lab.pack_tree("--format deb,rpm").env("PATH", "/nowhere").succeeds();
    assert_eq!(
        python_depends(&lab, "widget"),
        "python3.8 | python3.9 | python3.10 | python3.11 | python3.12 | python3.13, libpython3.8 | libpython3.9 | \
         libpython3.10 | libpython3.11 | libpython3.12 | libpython3.12t64 | libpython3.13"
    );
    lab.rocpack("check out").succeeds();

    // One Python with its library is enough. The root has Debian's.
    lab.sh(r#"
        put py.spec 'Name: py\nVersion: 1\nRelease: 1\nSummary: s\nLicense: MIT\n%description\n%files'
        sed -i '1i Provides: /usr/bin/python3.9 libpython3.9.so.1.0()(64bit)' py.spec
        HOME=$PWD rpmbuild --quiet -bb --define "_rpmdir $PWD" --define '_rpmfilename py.rpm' py.spec
    "#);
    lab.root("dpkg -i out/*.deb");
    lab.root("seed_rpm; fails rpm -i out/*.rpm; rpm -i py.rpm out/*.rpm");

    lab.pack_tree("--format deb,rpm --distro ubuntu-24.04,rhel-9 --out distros").succeeds();
    lab.sh("dpkg-deb -f distros/*.deb Depends").says("python3.12, libpython3.12t64\n").omits("3.11");
    lab.sh("HOME=$PWD rpm -qpR distros/*.rpm")
        .says("(/usr/bin/python3.9 or /usr/bin/python3.11 or /usr/bin/python3.12)");
    lab.rocpack("check distros").succeeds().omits("libpython");
}

#[test]
fn copies_of_a_program_are_alternatives_and_other_programs_are_not() {
    let lab = lab("
        for minor in {10..14}; do program tree/bin/gdb-py3.$minor $(libpython $minor); done
        script tree/bin/w-3.12 '#!/usr/bin/python3.12' && script tree/bin/w-3.13 '#!/usr/bin/env python3.13'
    ");
    lab.pack_tree("--format deb").succeeds();
    assert_eq!(
        python_depends(&lab, "widget"),
        "libpython3.10 | libpython3.11 | libpython3.12 | libpython3.12t64 | libpython3.13 | libpython3.14, \
         python3.12 | python3.13"
    );
    lab.pack_tree("--distro debian-12").exits(1).says("bin/w-3.12: needs Python 3.12 or 3.13").omits("gdb");
}

#[test]
fn a_launcher_of_the_modules_needs_the_default_python_to_fit() {
    let lab = lab("module 11; script tree/bin/other '#!/usr/bin/env python3\\nimport os'");
    lab.pack_tree("--distro rhel-9 --out other").succeeds();

    lab.sh("script tree/bin/w '#!/usr/bin/env python3\\nfrom w import m'");
    lab.pack_tree("--distro rhel-9").exits(1).says("bin/w: imports modules for Python 3.11").says("is 3.9");
    lab.pack_tree("--format deb").succeeds().says("suit debian-12\n");
    assert_eq!(python_depends(&lab, "widget"), "python3 (>= 3.11~), python3 (<< 3.12), python3.11");
}

#[test]
fn a_python_of_the_release_serves_its_modules() {
    let lab = lab("module 7; program tree/bin/python3.7");
    let packages = "[[project.package]]\nname = 'widget'\nrest = true
                    [[project.package]]\nname = 'widget-python'\nfiles = ['bin']";
    lab.pack(&widget(packages), "--format deb --distro debian-13").succeeds();
    assert_eq!(python_depends(&lab, "widget"), "widget-python (= 1.0-1~deb13)");
}

#[test]
fn a_module_is_refused_exactly_when_python_cannot_import_it() {
    let lab = lab(r#"
        put m.c 'void *PyModule_Create2(void *, int); int sqlite3_libversion_number(void); int value(void);
            static void *definition[16] = {(void *)1, 0, 0, 0, 0, "m"};
            void *PyInit_m(void) { return CALL ? PyModule_Create2(definition, 1013) : 0; }'
        library tree/lib/libw.so.1"#);
    for (flags, works) in [
        ("-DCALL='sqlite3_libversion_number()'", false),
        ("-DCALL='value()' tree/lib/libw.so.1", true),
        ("-DCALL='sqlite3_libversion_number()' -l:libsqlite3.so.0", true),
    ] {
        lab.sh(&format!("cc -w -shared -fPIC m.c -o tree/lib/m.abi3.so -Wl,-rpath,'$ORIGIN' {flags}"));
        let import = lab.sh("cd tree/lib; /usr/bin/python3 -c 'import m' 2>&1 || true");
        assert_eq!(import.stdout.contains("undefined symbol"), !works, "{}", import.stdout);
        let checked = lab.rocpack("check tree").exits((!works).into());
        assert_eq!(checked.stderr.contains("lib/m.abi3.so: needs sqlite3_libversion_number"), !works);
    }
}

#[test]
fn a_shell_script_that_runs_the_modules_is_a_launcher_too() {
    let lab = lab(r"module 11; script tree/bin/w '#!/bin/sh\nexec python3 -m w'");
    lab.pack_tree("--distro rhel-9").exits(1).says("bin/w: imports modules for Python 3.11");
}
