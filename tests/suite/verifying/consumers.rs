//! What users build against a package, and the scripts that they source.

use super::{Run, Scratch, command, make, verify};

#[test]
fn only_what_a_program_could_link_is_linked() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"lib=kit/opt/kit/lib
        imported() { echo "add_library($1 $2 IMPORTED)
          set_target_properties($1 PROPERTIES IMPORTED_LOCATION \${CMAKE_CURRENT_LIST_DIR}/../../$3)"; }
        put $lib/ocml.bc 'BC not for the host'
        put $lib/cmake/helper/helper-config.cmake "$(imported helper::unbuilt SHARED libunbuilt.so)"
        put $lib/cmake/kit/kit-config.cmake 'find_package(helper REQUIRED)' "$(imported kit::ocml STATIC ocml.bc)" \
          "$(imported kit::plain SHARED libplain.so)" "$(imported kit::threaded SHARED libthreaded.so)"
        for it in plain threaded; do
          gcc -shared -fPIC -o $lib/lib$it.so -Wl,-soname,lib$it.so -xc - <<<'
            int copies; __attribute__((constructor)) static void once(void) { if (copies++) __builtin_abort(); }'
        done
        mv $lib/cmake/helper .; mkdir -p helper-dev/opt/kit/lib/cmake; mv helper helper-dev/opt/kit/lib/cmake
        deb out helper-dev 1; deb out kit 1 'Depends: helper-dev'"#,
    );
    verify(&scratch, "out --scenario cmake", 1)
        .passed("deb kit cmake")
        .failed("deb helper-dev cmake", "libunbuilt.so");
}

#[test]
fn a_development_package_that_users_need_must_be_declared() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"kit() {
          put "$1/opt/$1/lib/cmake/kit/kit-config.cmake" 'find_package(ZLIB REQUIRED)'
          put "$1/opt/$1/lib/pkgconfig/kit.pc" 'Name: kit' 'Description: A test' 'Version: 1' 'Requires: zlib'
          deb out "$1" 1 "${@:2}"
        }
        kit forgotten; kit declared 'Depends: zlib1g-dev'"#,
    );
    verify(&scratch, "out --scenario cmake,pkg-config", 1)
        .failed("deb forgotten cmake", "its users need ZLIB, but it declares no dependency that supplies it")
        .failed("deb forgotten pkg-config", "its users need zlib, but it declares no dependency")
        .passed("deb declared cmake")
        .passed("deb declared pkg-config");
}

#[test]
fn what_works_only_at_the_archives_own_prefix_is_a_warning() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"script tree/bin/tool
        put tree/share/tool/setup-env.sh 'ROOT=$(realpath $(dirname ${BASH_SOURCE[0]})/../..)' \
          '[ -d "$ROOT" ] || return 1' 'export PATH=$ROOT/bin:$PATH'"#,
    );
    scratch.rocpack("pack --tree tree --name tool --version 1 --format tgz,stgz").succeeds();
    command(&scratch, "out --strict")
        .succeeds()
        .says("not-relocatable")
        .says("tool, setup-env: /opt/rocm moved/");
}

#[test]
fn every_format_gets_the_system_packages_that_pack_found() {
    let scratch = Scratch::new();
    // No table has these libraries. This machine has libpopt for rpm's sake, and the manifest names the others.
    make(
        &scratch,
        r#"library libpopt.so.0; library libdeflate.so.0; library libjansson.so.4
        program tree/bin/tool ./libpopt.so.0 ./libdeflate.so.0 ./libjansson.so.4
        put tree/lib/cmake/tool/tool-config.cmake 'add_library(tool::tool INTERFACE IMPORTED)' \
          'set_target_properties(tool::tool PROPERTIES INTERFACE_LINK_LIBRARIES -lbz2)'"#,
    );
    scratch.write(
        "rocpack.toml",
        "[libraries]\n'libdeflate.so.0' = 'libdeflate0'\n'libjansson.so.4' = { deb = 'libjansson4', rpm = 'jansson' }
        [[project]]\nname = 'tool'\nversion = '1'\ntree = 'tree'
        [[project.package]]\nname = 'tool'\nrest = true\ndepends = [{ deb = 'libbz2-dev', rpm = 'bzip2-devel' }]",
    );
    scratch.rocpack("pack --format deb,rpm,tgz").succeeds();
    let verdicts = verify(&scratch, "out --scenario loads,cmake", 0);
    for format in ["deb", "rpm", "tgz"] {
        verdicts.passed(&format!("{format} tool loads")).passed(&format!("{format} tool cmake"));
    }
}

#[test]
fn one_rocm_version_gives_two_sets_that_are_both_verified() {
    let scratch = Scratch::new();
    make(
        &scratch,
        "library tree/lib/libtool.so.1; put tree/include/tool.h; program tree/bin/tool tree/lib/libtool.so.1",
    );
    scratch.rocpack("pack --tree tree --name tool --version 1 --split --rocm-version 7.2.4").succeeds();
    let verdicts = verify(&scratch, "out --strict", 0);
    for format in ["deb", "rpm"] {
        verdicts
            .passed(&format!("{format} (all together) remove"))
            .passed(&format!("{format} (all together 2) remove"));
    }
    verdicts.passed("rpm tool relocate").passed("rpm tool7.2.4 relocate");
}
