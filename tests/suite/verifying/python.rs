//! Modules are imported with the Python that a package's users would have.

use super::{Scratch, make, verify};

/// `module PACKAGE VERSION [GCC_ARGUMENT...]` builds `tool` for that Python. It spells out the layout of a
/// PyModuleDef, and so needs no headers. No root has Python 3.2.
const MODULE: &str = r#"
    ours=$(/usr/bin/python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    module() {
      local file=$1/opt/tool/lib/python$2/site-packages/tool.cpython-${2/./}-$(uname -m)-linux-gnu.so
      mkdir -p "${file%/*}"
      gcc -shared -fPIC -o "$file" -xc - -xnone -Wl,--no-as-needed "${@:3}" <<<'
        void *PyModuleDef_Init(void *);
        static struct { long base[5]; const char *name; long rest[7]; } definition = {{1}, "tool"};
        void *PyInit_tool(void) { return PyModuleDef_Init(&definition); }'
    }"#;

#[test]
fn a_module_needs_a_python_that_fits() {
    let scratch = Scratch::new();
    let packages = r#"
        module unfit 3.2; deb out unfit 1 'Depends: python3' 'Conflicts: several, optional'
        module optional 3.2; deb out optional 1 'Suggests: python3' 'Conflicts: several'
        module fitting $ours; deb out fitting 1 'Suggests: python3' 'Conflicts: several, optional, unfit'
        library libpython3.2.so.1.0
        module several 3.2 ./libpython3.2.so.1.0; library "libpython$ours.so.1.0"; module several $ours "./libpython$ours.so.1.0"
        deb out several 1 "Depends: python3.2 | python$ours, libpython3.2 | libpython$ours""#;
    make(&scratch, &format!("{MODULE}{packages}"));
    verify(&scratch, "out --scenario loads,python", 1)
        .failed("deb unfit python", "tool is for python3.2, and the installed Python 3.")
        .not_run("deb optional python", "tool is for python3.2")
        .passed("deb fitting python")
        .passed("deb several loads")
        .passed("deb several python");
}

#[test]
fn only_a_compiled_module_obliges_a_package_to_name_python() {
    let scratch = Scratch::new();
    let packages = r#"
        source_module() { put "$1/opt/$1/lib/python3/site-packages/tool.py" "$2"; deb out "$1" 1; }
        source_module sound 'import json'; source_module broken 'import absent'
        module compiled $ours; deb out compiled 1"#;
    make(&scratch, &format!("{MODULE}{packages}"));
    verify(&scratch, "out --scenario python", 1)
        .passed("deb sound python")
        .failed("deb broken python", "No module named 'absent'")
        .not_run("deb compiled python", "does not bring in python3.");
}

#[test]
fn a_package_that_ships_a_python_is_run_with_it() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"script tool/opt/tool/bin/python3.2 'echo its own Python ran; exit 1'
        put tool/opt/tool/lib/python3.2/site-packages/tool.py
        mkdir out; tar -C tool/opt/tool --owner=0 --group=0 -czf out/tool-1.0.tar.gz .
        deb out tool 1"#,
    );
    verify(&scratch, "out --scenario python", 1)
        .failed("deb tool python", "its own Python ran")
        .failed("tgz tool python", "its own Python ran");
}

#[test]
fn a_command_needs_its_interpreter() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"command() { put "$1/opt/$1/bin/tool" '#!/usr/bin/env python3'; chmod 755 "$1/opt/$1/bin/tool"; deb out "$1" 1 "${@:2}"; }
        command forgotten; command declared 'Depends: python3'; command optional 'Suggests: python3'"#,
    );
    let verdicts = verify(&scratch, "out --scenario loads", 1);
    verdicts.failed("deb forgotten loads", "needs the interpreter python3").passed("deb declared loads");
    assert!(verdicts.all().all(|(cell, _)| cell != "deb optional loads"));
}
