//! `rocpack therock wheels`, with stand-ins for TheRock's templates.

use std::path::Path;
use std::process::Command;

use super::{findings, sh};
use crate::support::{Run, Scratch, checkout};

/// `stage ARTIFACT` starts an artifact, and prints its stage folder.
const STAGE: &str = r#"
stage() { mkdir -p "artifacts/$1/sub/stage"; echo sub/stage >"artifacts/$1/artifact_manifest.txt"; echo "artifacts/$1/sub/stage"; }
put() { mkdir -p "${1%/*}"; echo "${2-}" >"$1"; }
mkdir -p build_tools/packaging/python; cp -rL "$CHECKOUT/tests/suite/wheels/templates" build_tools/packaging/python
put $(stage base_lib_generic)/share/therock/therock_manifest.json '{"flags": {"KPACK_SPLIT_ARTIFACTS": true}}'
"#;

const ARTIFACTS: &str = r#"
lib=$(stage core-hip_lib_generic)/lib; library $lib/libhip.so.7.1 libhip.so.7; ln -s libhip.so.7.1 $lib/libhip.so.7; ln -s libhip.so.7 $lib/libhip.so
dev=$(stage core-hip_dev_generic); put $dev/include/hip.h; put $dev/lib/cmake/hip/hip-config.cmake
llvm=$(stage amd-llvm_run_generic); program $llvm/lib/llvm/bin/clang $lib/libhip.so -Wl,-rpath,'$ORIGIN/../..'
base=$(stage base_run_generic); mkdir $base/bin; ln -s ../lib/llvm/bin/clang $base/bin/amdclang++; ln -s lib/llvm $base/llvm
profiler=$(stage rocprofiler-compute_run_generic); program $profiler/libexec/rocprofiler-compute/rocprof-compute $lib/libhip.so
put $profiler/share/other/file
library $(stage blas_lib_generic)/lib/libblas.so.5 libblas.so.5 $lib/libhip.so; put $(stage blas_test_generic)/bin/blas-test
for target in gfx942 gfx942:xnack+ gfx1100; do put $(stage blas_lib_$target)/.kpack/blas_$target.kpack; done
"#;

const INSTALL: &str = r#"
pip download --quiet --dest out/dist setuptools wheel; new_env
install out/dist 'rocm[libraries,devel,device,profiler]'; site=$(echo env/lib/*/site-packages)
"#;

fn wheels(scratch: &Scratch, options: &str) -> Command {
    scratch.rocpack(&format!(
        "therock wheels --artifact-dir artifacts --dest-dir out --version 7.1.0a20260101 {options}"
    ))
}

fn with_artifacts(more: &str) -> Scratch {
    let scratch = Scratch::new();
    sh(&scratch, &format!("{STAGE}{ARTIFACTS}{more}"));
    scratch
}

#[test]
fn the_set_installs_and_has_therocks_layout() {
    let scratch = with_artifacts("");
    wheels(
        &scratch,
        "--linux-amdgpu-families='gfx94X-dcgpu;gfx1100' --windows-amdgpu-families= --version-suffix=",
    )
    .succeeds();
    let list = |wheel: &str| {
        sh(&scratch, &format!("members out/dist/{wheel}-7*.whl | grep -v dist-info | xargs")).stdout
    };
    assert_eq!(
        list("rocm_sdk_core"),
        "_rocm_sdk_core/__init__.py _rocm_sdk_core/bin/amdclang++ _rocm_sdk_core/include/hip.h \
         _rocm_sdk_core/lib/libhip.so.7 _rocm_sdk_core/lib/llvm/bin/clang _rocm_sdk_core/share/therock/therock_manifest.json \
         rocm_sdk_core-7.1.0a20260101.data/scripts/amdclang++ \
         rocm_sdk_core/__init__.py rocm_sdk_core/_cli.py rocm_sdk_core/_dist_info.py\n"
    );
    assert_eq!(
        list("rocm_sdk_device_gfx942"),
        "_rocm_sdk_libraries/.devel_links/gfx942.json _rocm_sdk_libraries/.kpack/blas_gfx942.kpack \
         _rocm_sdk_libraries/.kpack/blas_gfx942:xnack+.kpack\n"
    );
    let used = sh(
        &scratch,
        &format!(
            r#"twine check out/dist/*.whl out/dist/*.tar.gz; {INSTALL}
            env/bin/amdclang++ a; env/bin/rocprof-compute b; readelf -d $site/_rocm_sdk_core/lib/llvm/bin/clang
            tail -n 11 $site/rocm_sdk_core/_dist_info.py; cat $site/_rocm_sdk_libraries/.devel_links/*
            env/bin/rocm-sdk; cd $site/_rocm_sdk_devel; llvm/bin/clang c; find . ! -type d -printf '%P>%l\n'"#
        ),
    );
    used.says("/amdclang++ 42 a").says("/rocprof-compute 42 b").says("llvm/bin/clang 42 c");
    used.says("rpath: [$ORIGIN/../..:$ORIGIN/../../../../_rocm_sdk_core/lib/llvm/lib:$ORIGIN/../../../../_rocm_sdk_core/lib/rocm_sysdeps/lib]");
    used.says("DEFAULT_TARGET_FAMILY = \"gfx1100\"\nAVAILABLE_TARGET_FAMILIES.append(\"gfx1100\")");
    used.says(r#""target": "../../_rocm_sdk_libraries/.kpack/blas_gfx1100.kpack""#);
    used.says("lib/libhip.so>libhip.so.7\n").says("lib/libhip.so.7>../../_rocm_sdk_core/lib/libhip.so.7\n");
    used.says("lib/cmake/hip/hip-config.cmake>\n").omits("blas-test").omits("rocprofiler");

    let from_index = r#"$ROCPACK repo out/dist --out repo; new_env other
        uv pip install --python other --index-url file://$PWD/repo/pypi/stable/simple --prerelease allow 'rocm[device]'"#;
    sh(&scratch, from_index).says("rocm-sdk-libraries==7.1.0a20260101");
}

#[test]
fn without_kpack_each_family_has_its_own_packages() {
    let scratch = with_artifacts(
        r#"echo {} >artifacts/base_lib_generic/sub/stage/share/therock/therock_manifest.json; rm -r artifacts/blas_lib_gfx*
        for family in gfx94X-dcgpu gfx110X-all; do put $(stage blas_lib_$family)/lib/kernels $family; done"#,
    );
    let written =
        wheels(&scratch, "--version-suffix _7 --no-wheel-compression --devel-tarball-compression").succeeds();
    written.says("dist/gfx110X-all/rocm-7").says("dist/gfx94X-dcgpu/rocm_sdk_devel-7").omits("device");
    let install = "pip download --quiet --dest out/dist setuptools wheel; new_env
        install out/dist --find-links out/dist/gfx94X-dcgpu 'rocm[libraries,devel]'; env/bin/rocm-sdk; env/bin/amdclang++
        cd env/lib/*/site-packages; ls _rocm_sdk_devel_7/bin rocm_sdk_devel; cat _rocm_sdk_devel_7/lib/kernels";
    sh(&scratch, install).says("blas-test").says("_devel.tar.xz").says("gfx94X-dcgpu\n");
}

#[test]
fn the_lists_can_be_replaced_and_source_trees_written() {
    let scratch = with_artifacts("printf '\\xef\\xbb\\xbf[profiler]\\r\\ninclude = []\\r\\n' >lists.toml");
    for _ in 0..2 {
        wheels(&scratch, "--lists lists.toml --no-build-packages").succeeds();
    }
    scratch
        .sh("cd out; ls rocm/setup.py rocm-profiler/platform/_rocm_profiler/share/other/file; [ ! -e dist ]");
    scratch.sh("rm -r out/rocm/src; echo 'profiler.includes = []' >lists.toml");
    wheels(&scratch, "--no-build-packages").exits(1).says("foreign-output");
    wheels(&scratch, "--lists lists.toml").exits(2).says("unknown field `includes`");
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    for (change, options, status, finding, name) in [
        (":", "--version 7.1.0~nightly", 2, "bad-version", "7.1.0~nightly"),
        (":", "--linux-amdgpu-families gfx950", 1, "family-missing", "gfx950"),
        ("library $lib/libx.so.1.0 libx.so.1", "", 1, "library-would-vanish", "lib/libx.so.1.0"),
        ("ln -s absent $base/bin/nowhere", "", 1, "dangling-link", "bin/nowhere"),
        ("put $base/lib/libhip.so.7.1", "", 1, "artifact-collision", "lib/libhip.so.7.1"),
        ("rm -r build_tools/*/*/*/rocm-sdk-devel", "", 2, "missing-template", "rocm-sdk-devel"),
        ("rm -r artifacts/rocprofiler*", "", 1, "no-artifacts", "rocm-profiler"),
        ("rm -r artifacts/base_lib*", "", 1, "no-artifacts", "therock_manifest.json"),
    ] {
        let scratch = with_artifacts(change);
        let refused = wheels(&scratch, &format!("{options} --json")).exits(status);
        assert!(findings(refused.says(name))[0].starts_with(finding), "{}", refused.stdout);
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn slow_debians_rocm_is_split_and_installed_by_pip() {
    let corpus = Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus-medium");
    Command::new(checkout("dist/corpus.sh")).arg("medium").arg(&corpus).succeeds();
    let scratch = Scratch::new();
    let script = format!(
        r#"{STAGE}
        take() {{ $ROCPACK therock copy $(stage $1) '{}' "${{@:2}}"; }}
        take amd-llvm_run_generic --include 'lib/llvm/**' llvm
        take core-hip_lib_generic --exclude 'lib/llvm/**' llvm 'lib/*rand*' 'include/**'; take prim_dev_generic --include 'include/**'
        take rand_lib_all --include 'lib/*rand*'; mv artifacts/rand_lib_all whole
        $ROCPACK therock split --artifact-dir whole --artifact-prefix rand_lib --output-dir artifacts
        script $(stage rocprofiler-compute_run_generic)/bin/rocprof-compute <<<'#!/bin/sh'
        $ROCPACK therock wheels --artifact-dir artifacts --dest-dir out --version 5.2.3; {INSTALL}
        env/bin/rocminfo || true; env/bin/rocm-sdk; $site/_rocm_sdk_devel/llvm/bin/clang++ --version
        $site/_rocm_sdk_core/lib/llvm/bin/ld.lld --version; ldd $site/_rocm_sdk_libraries/lib/librocrand.so.1
        $ROCPACK verify out/dist/rocm_*.whl --scenario install,files,python,smoke,remove"#,
        corpus.display()
    );
    let used = sh(&scratch, &script);
    used.says("ROCk module")
        .says("clang version 15")
        .says("LLD 15")
        .says("_rocm_sdk_core/lib/libamdhip64.so.5");
}
