//! Generated files, judged by the programs that read them, after a move to a path with a space.

use crate::support::{Run, Scratch};

const ALL: &str = "files = ['cmake', 'pkg-config', 'modulefile', 'setup-env']";
const SUMMARY: &str = r#"Costs $5 [exit 3] "or" #1 {${x}"#;

/// Packs a tree with a shared and a static library, and unpacks it at `moved here/`.
fn install(keys: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tree/include/widget.h", "int widget(void);\nint extra(void);\n");
    scratch.write("main.c", "#include <widget.h>\nint main(void) { return widget() + extra() - 42; }\n");
    scratch.write("tree/bin/widget-tool", "#!/bin/sh\necho tool ran\n");
    scratch.sh("chmod +x tree/bin/*; mkdir tree/lib; cd tree/lib
        echo 'int widget(void) { return 40; }' | cc -x c - -shared -Wl,-soname,libwidget.so.1 -o libwidget.so.1
        echo 'int extra(void) { return 2; }' | cc -x c - -c -o extra.o; ar rc libextra.a extra.o; rm extra.o
        ours=$(python3 -c 'import sys; print(*sys.version_info[:2], sep=\".\")')
        for v in 3.6 $ours; do mkdir -p python$v/site-packages; echo \"v = '$v'\" >python$v/site-packages/widget.py; done");
    repack(&scratch, keys);
    scratch
}

fn write_manifest(scratch: &Scratch, keys: &str) {
    let project = format!("name = 'my-widget'\nversion = '1.2.3'\nsummary = '{SUMMARY}'\ntree = 'tree'");
    scratch.write("rocpack.toml", format!("[[project]]\n{project}\n[project.generate]\n{keys}"));
}

fn repack(scratch: &Scratch, keys: &str) {
    write_manifest(scratch, keys);
    scratch.sh("rm -rf out 'moved here'; $ROCPACK pack --format tgz
        mkdir 'moved here'; tar -xf out/*.tar.gz -C 'moved here'");
}

fn configure(body: &str) -> String {
    format!(
        "mkdir -p app; cat >app/CMakeLists.txt <<'END'\ncmake_minimum_required(VERSION 3.19)\n{body}\nEND
        cmake -S app -B build -DCMAKE_PREFIX_PATH=\"$PWD/moved here\""
    )
}

#[test]
fn cmake_links_the_imported_targets() {
    let scratch = install(&format!("{ALL}\nrequires = [{{ cmake = 'ZLIB', targets = ['ZLIB::ZLIB'] }}]"));
    let configure = configure(
        "project(app C)
        find_package(my-widget 1.0 REQUIRED COMPONENTS widget)
        find_package(my-widget REQUIRED)
        file(WRITE ${PROJECT_BINARY_DIR}/z.c \"#include <zlib.h>\\nvoid z(void) { zlibVersion(); }\")
        add_executable(whole ../main.c ${PROJECT_BINARY_DIR}/z.c)
        target_link_libraries(whole my-widget::my-widget)
        add_executable(each ../main.c)
        target_link_libraries(each my-widget::widget my-widget::extra)
        find_package(my-widget QUIET COMPONENTS absent)
        message(STATUS \"with an absent component: ${my-widget_FOUND}\")",
    );
    scratch
        .sh(&format!("{configure}; cmake --build build; build/whole; build/each"))
        .says("absent component: 0");
}

#[test]
fn versions_are_accepted_as_cmakes_own_version_file_accepts_them() {
    let scratch = install(ALL);
    for rule in ["SameMajorVersion", "SameMinorVersion"] {
        repack(&scratch, &format!("{ALL}\ncompatibility = '{rule}'"));
        let verdicts = scratch.sh(&configure(&format!(
            r#"project(app NONE)
            include(CMakePackageConfigHelpers)
            write_basic_package_version_file(oracle/oracle-config-version.cmake VERSION 1.2.3 COMPATIBILITY {rule})
            file(TOUCH ${{PROJECT_BINARY_DIR}}/oracle/oracle-config.cmake)
            foreach(request 0.9 1 1.1 1.2 1.2.3 1.2.4 1.3 2 "1.2 EXACT" "1.2.3 EXACT" 1...1.9 1...2 1...<2
                1.2...1.2.3 1.2...<1.2.3 1.2...<1.3 1.2...1.3 0.5...1.9)
              separate_arguments(words UNIX_COMMAND ${{request}})
              find_package(oracle ${{words}} QUIET PATHS ${{PROJECT_BINARY_DIR}})
              find_package(my-widget ${{words}} QUIET)
              message(STATUS "${{request}}: ${{oracle_FOUND}} ${{my-widget_FOUND}}.")
            endforeach()"#
        )));
        verdicts.says(": 1 1.").says(": 0 0.").omits(": 0 1.").omits(": 1 0.");
    }
}

#[test]
fn pkg_config_gives_flags_that_link() {
    let scratch = install(&format!("{ALL}\nrequires = [{{ pkg-config = 'zlib' }}]"));
    let script = "export PKG_CONFIG_PATH=\"$PWD/moved here/lib/pkgconfig\"
        pkg-config --exact-version=1.2.3 my-widget
        eval \"cc main.c $(pkg-config --cflags --libs my-widget)\"
        LD_LIBRARY_PATH='moved here/lib' ./a.out
        pkg-config --libs my-widget; pkg-config --list-all | grep my-widget";
    scratch.sh(script).says("-lz").says(r#"Costs $5 [exit 3] "or" #1"#);
}

const USE_IT: &str = r#"widget-tool
    test "$my_widget_ROOT" -ef "moved here"
    pkg-config --exists my-widget
    python3 -B -c 'import sys, widget; assert sys.version.startswith(widget.v)'"#;

#[test]
fn the_module_loads_and_unloads() {
    let script = format!(
        "set +u; source /usr/share/modules/init/bash; before=$PATH
        module use \"$PWD/moved here/share/modulefiles\"; module whatis my-widget; module load my-widget
        {USE_IT}
        module unload my-widget; test \"$PATH\" = \"$before\"; test -z \"$my_widget_ROOT\""
    );
    install(ALL).sh(&script).says("tool ran").says(SUMMARY);
}

#[test]
fn every_shell_can_source_the_script() {
    let scratch = install(ALL);
    let source = ". './moved here/share/my-widget/setup-env.sh'";
    scratch.write(
        "use.sh",
        format!(
            "set -eu; unset LD_LIBRARY_PATH; {source}; {source}\n{USE_IT}
            test \"$LD_LIBRARY_PATH\" = \"$my_widget_ROOT/lib\""
        ),
    );
    for shell in ["bash", "dash", "zsh", "busybox sh"] {
        scratch.sh(&format!("{shell} use.sh")).says("tool ran");
    }
}

#[test]
fn what_the_project_ships_is_kept() {
    let scratch = install(ALL);
    let own = "Name: own\nDescription: Its own\nVersion: 9\n";
    scratch.write("tree/lib/pkgconfig/my-widget.pc", own);
    repack(&scratch, ALL);
    assert_eq!(scratch.read("moved here/lib/pkgconfig/my-widget.pc"), own);
}

#[test]
fn keys_that_name_nothing_are_refused() {
    let scratch = install(ALL);
    for (key, status, cause) in [
        ("libraries = ['lib/libother.so']", 1, "matches no library: lib/libother.so"),
        ("include = ['headers']", 1, "`headers`, which is not installed"),
        ("name = 'a b)'", 2, "must start with a letter or digit"),
    ] {
        write_manifest(&scratch, &format!("{ALL}\n{key}"));
        scratch.rocpack("pack").exits(status).says(cause);
    }
}
