//! `--format wheel`.

use std::process::Command;

use super::{findings, sh};
use crate::support::{Run, Scratch};

const TREE: &str = r#"
library tree/lib/libkit.so.1.2.3 libkit.so.1; ln -s libkit.so.1.2.3 tree/lib/libkit.so.1; ln -s libkit.so.1 tree/lib/libkit.so
program tree/libexec/kit/multi tree/lib/libkit.so
mkdir tree/bin; ln -s ../libexec/kit/multi "tree/bin/kit++"; ln -s "kit++" "tree/bin/it's"
"#;

fn pack(scratch: &Scratch, options: &str) -> Command {
    scratch.rocpack(&format!("pack --tree tree --name kit --format wheel {options}"))
}

fn with_tree(more: &str) -> Scratch {
    let scratch = Scratch::new();
    sh(&scratch, &format!("{TREE}\n{more}"));
    scratch
}

#[test]
fn a_library_is_stored_once_and_a_link_keeps_its_name() {
    let scratch = with_tree(
        r#"script tree/libexec/kit/real.py <<<'#!/usr/bin/env python3
import sys, beside, kit_module; print(sys.argv[0].split("/")[-1], sys.prefix.split("/")[-1], kit_module.VALUE)'
        touch tree/libexec/kit/beside.py; ln -s ../libexec/kit/real.py tree/bin/kit-info
        script tree/lib/python3.9/site-packages/kit_module.py <<<'VALUE = 7'
        script tree/bin/python3 <<<'#!/bin/sh'"#,
    );
    pack(&scratch, "--version 1.0").succeeds().omits("warning");
    sh(&scratch, "members out/*.whl | grep libkit")
        .says("_opt_rocm/lib/libkit.so.1\n")
        .omits("so\n")
        .omits("1.2.3");
    let run = r#"new_env; install out kit; env -i env/bin/kit++ 'a b'; env/bin/it\'s; env/bin/kit-info; [ -L env/bin/python3 ]
        ln -s "$PWD"/env/lib/*/site-packages/_opt_rocm/bin/kit++ other; env -i ./other last"#;
    let said = sh(&scratch, run);
    said.says("/bin/kit++ 42 a b\n").says("/bin/it's 42").says("kit-info env 7\n").says("./other 42 last\n");
}

#[test]
fn cmake_and_dlopen_find_a_library_by_its_other_names() {
    let scratch = with_tree(
        r#"library tree/lib/libplug.so.2 libplug.so.2; ln -s libplug.so.2 tree/lib/libplug.so
        cc -o tree/bin/open -xc - <<<'#include <dlfcn.h>
          int main(void) { return !dlopen("libplug.so", RTLD_NOW); }'
        mkdir -p tree/lib/cmake/kit; cat >tree/lib/cmake/kit/kit-config.cmake <<<'add_library(kit::kit SHARED IMPORTED)
          set_target_properties(kit::kit PROPERTIES IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/../../libkit.so.1.2.3")'
        mkdir tree/lib/pkgconfig; printf 'prefix=/usr\nName: kit\nDescription: kit\nVersion: 1\nLibs: -L${prefix}/lib -lkit\n' >tree/lib/pkgconfig/kit.pc"#,
    );
    pack(&scratch, "--version 1.0 --split --prefix /usr").succeeds();
    sh(&scratch, "new_env; install out kit-devel; env/bin/open");
    // A profiler's users preload the file that a CMake target names.
    let preload = r#"cd env/lib/*/site-packages/_usr/lib
        LD_PRELOAD=$PWD/$(grep -o 'libkit[^"]*' cmake/kit/kit-config.cmake) /bin/cat /proc/self/maps"#;
    sh(&scratch, preload).says("_usr/lib/libkit.so.1\n");
    let report = scratch.rocpack("verify out --scenario cmake,pkg-config --json").succeeds();
    report.says(r#""scenario": "cmake""#).says(r#""scenario": "pkg-config""#);
}

#[test]
fn run_paths_lead_past_links_to_folders_and_into_the_base() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        r#"library base/lib/libbase.so.1 libbase.so.1; library tree/lib/own/libown.so.1 libown.so.1; ln -s lib/own tree/own
        program tree/bin/of-base base/lib/libbase.so.1; program tree/bin/of-own tree/lib/own/libown.so.1 -Wl,-rpath,'$ORIGIN/../own'"#,
    );
    let options = format!(
        "--version 1.0 --base base --prefix {} --base-packages none --json",
        scratch.path("base").display()
    );
    let found = findings(&pack(&scratch, &options).succeeds()).join("\n");
    assert!(found.contains("folder-link-left-out [\"own: leads to lib/own\"]"), "{found}");
    assert!(found.contains("not-manylinux [\"bin/of-base: needs libbase.so.1\"]"), "{found}");
    sh(&scratch, "new_env; install out kit; env/bin/of-base; env/bin/of-own; ls out").says("none-linux_");
}

#[test]
fn each_python_gets_its_own_modules() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        r#"own=$(/usr/bin/python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
        for version in 3.8 $own 3.99; do script tree/lib/python$version/site-packages/which.py <<<"NAME = '$version'"; done
        $ROCPACK pack --tree tree --name kit --version 1 --format wheel; ls out/kit-1-cp38.cp${own/./}.cp399-*-any.whl
        new_env; install out kit; [ "$(env/bin/python -c 'import which; print(which.NAME)')" = $own ]"#,
    );
}

#[test]
fn the_platform_tag_is_the_one_that_auditwheel_finds() {
    for (flags, code, tag) in [
        ("", "int f(void) { return 0; }", "manylinux_2_"),
        ("-xc", "#include <dlfcn.h>\nvoid *f(void) { return dlopen(0, 1); }", "manylinux_2_34"),
        ("-xc++", "#include <sstream>\nvoid f() { std::stringstream s; s << 1; }", "manylinux_2_"),
        ("-l:libpopt.so.0", "int f(void) { return 0; }", "linux_"),
    ] {
        let scratch = Scratch::new();
        scratch.write("f.c", code);
        let script = format!(
            r#"mkdir -p tree/lib; c++ -shared -fPIC -o tree/lib/libf.so -Wl,--no-as-needed {flags} f.c
            $ROCPACK pack --tree tree --name kit --version 1 --format wheel --quiet >&2; $ROCPACK check out >&2
            name=$(basename out/*.whl .whl); echo "${{name##*-}}"
            auditwheel show out/*.whl | tr '\n' ' ' | grep "following  *platform  *tag: *\"${{name##*-}}\"" >&2"#
        );
        assert!(sh(&scratch, &script).stdout.starts_with(tag), "{flags}");
    }
}

#[test]
fn versions_follow_pep_440() {
    let scratch = Scratch::new();
    scratch.write("tree/share/kit/data", "");
    for (options, name) in [
        ("--version v1.2.0-rc1", "kit-1.2.0rc1-py3"),
        ("--version 1.3dev0", "kit-1.3.dev0-py3"),
        ("--version 1.0b2.dev3", "kit-1.0b2.dev3-py3"),
        ("--version 1.0.post1", "kit-1.0.post1-py3"),
        ("--version 7.10.0a20251021", "kit-7.10.0a20251021-py3"),
        ("--version 7.10.0.dev0+1a2b", "kit-7.10.0.dev0+1a2b-py3"),
        ("--version 1.2-3-gabc", "kit-1.2+git3.gabc-py3"),
        ("--version 2 --release 3", "kit-2-3-py3"),
    ] {
        pack(&scratch, options).succeeds().says(&format!("out/{name}-none-any.whl"));
    }
    sh(
        &scratch,
        "twine check --strict out/*.whl; for file in out/*.whl; do wheel unpack -d files $file; done",
    );
    for version in ["1.0-snapshot", "1.0~foo"] {
        let refused = pack(&scratch, &format!("--version {version} --json")).exits(2);
        assert_eq!(refused.says(version).json()["findings"][0]["code"], "bad-version");
    }
}

#[test]
fn the_manifest_names_wheels_and_their_requirements() {
    let scratch = with_tree("echo Text >COPYING");
    scratch.write(
        "rocpack.toml",
        r#"release = { formats = ["wheel"], license = "MIT" }
        [[project]]
        name = "kit"
        version = "1.0+x"
        epoch = 2
        tree = "tree"
        license-file = "COPYING"
        summary = "One\nRequires-Dist: injected"
        package = [
          { name = "kit++", rename.wheel = "Kit_Tools", rest = true, depends = ["python3", { wheel = "numpy >= 1.20" }] },
          { name = "libkit", files = ["lib"] },
        ]"#,
    );
    scratch.rocpack("pack").succeeds();
    let metadata = "member out/kit_tools-*.whl 'kit_tools-2!1.0+x.dist-info/METADATA' | grep '^Requires'";
    assert_eq!(sh(&scratch, metadata).stdout, "Requires-Dist: numpy>=1.20\nRequires-Dist: libkit==2!1.0+x\n");
    let from_index = r#"twine check --strict out/*.whl; $ROCPACK repo out --out repo; new_env
        pip --python env/bin/python install --no-deps --index-url file://$PWD/repo/pypi/stable/simple Kit.Tools"#;
    sh(&scratch, from_index).omits("unsigned-repository");
    scratch.sh("sed -i 's/rename.wheel = \"Kit_Tools\",//' rocpack.toml");
    scratch.rocpack("pack").exits(2).says("`kit++` cannot be the name of a wheel");
}

#[test]
fn what_a_wheel_would_lose_is_refused() {
    for (change, finding) in [
        (
            "library tree/lib/liblost.so.1.0 liblost.so.1",
            "library-would-vanish [\"lib/liblost.so.1.0: has the soname",
        ),
        ("ln -s /bin/sh tree/bin/shell", "link-leaves-wheel [\"bin/shell: leads to /bin/sh"),
        ("ln -s absent tree/bin/nowhere", "dangling-link [\"bin/nowhere"),
    ] {
        let scratch = with_tree(change);
        let found = findings(&pack(&scratch, "--version 1 --json").exits(1));
        assert!(found.iter().any(|line| line.starts_with(finding)), "{found:?}");
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn the_bytes_are_reproducible_and_large_files_are_deflated_once() {
    let scratch = with_tree(
        "mkdir tree/share; seq 900000 >tree/share/large; seq 3000 >tree/share/ünï,\\\"code; touch tree/share/empty",
    );
    sh(
        &scratch,
        r#"export SOURCE_DATE_EPOCH=1700000000; pack() { $ROCPACK pack --tree tree --name kit --version 1 "$@"; }
        pack --format wheel --out a --jobs 1 --cache-size 0; pack --format tgz --out b --jobs 3
        large_runs() { find .rocpack -type f -size +100k | wc -l; }
        before=$(large_runs); pack --format tgz,wheel --out b; (( before > 2 && $(large_runs) == before )); cmp {a,b}/*.whl
        pack --format wheel --out c; cmp {a,c}/*.whl
        wheel unpack -d files a/*.whl; diff -r tree/share files/*/_opt_rocm/share"#,
    );
}

#[test]
fn a_wheel_does_not_outlive_the_contents_of_its_version() {
    let scratch = with_tree("");
    let pack = |formats: &str| {
        scratch.rocpack(&format!("pack --tree tree --name kit --version 1 --format {formats}")).succeeds()
    };
    pack("wheel");
    pack("deb");
    scratch.sh("ls out/*.whl; mkdir tree/share; echo new >tree/share/file");
    pack("deb");
    scratch.sh("ls out").omits(".whl");
}

#[test]
fn slow_zip64_holds_large_files_and_many() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        r#"mkdir -p tree/share/many; (cd tree/share/many; seq 70000 | xargs touch); truncate -s 4100M tree/share/large
        $ROCPACK pack --tree tree --name kit --version 1 --format wheel; $ROCPACK inspect --summary out/*.whl
        new_env; uv pip install --python env out/*.whl; wheel unpack -d files out/*.whl
        for copy in files/* env/lib/*/site-packages; do diff -r -x .kit tree $copy/_opt_rocm; done"#,
    );
}
