//! The embedded manifests, on projects that install the paths of ROCm's. The real sources are not built here.

use std::process::Command;

use super::monorepo;
use super::monorepo::{BASE, add_project};
use super::profiler_stack::verified_files;
use crate::support::{Outcome, Root, Run, Scratch};

const ROCM_7_2_4: [(&str, &str); 3] = [
    ("ROCM_LIBPATCH_VERSION", "70204"),
    ("CPACK_DEBIAN_PACKAGE_RELEASE", "93~24.04"),
    ("CPACK_RPM_PACKAGE_RELEASE", "93.el9"),
];

/// rocpack on the stand-in base, with the distribution's Python first on PATH, since verification has only that.
fn rocpack(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = scratch.rocpack(&format!("{arguments} --base {BASE}"));
    for (name, _) in ROCM_7_2_4 {
        command.env_remove(name);
    }
    command.env("PATH", format!("/usr/bin:{}", std::env::var("PATH").unwrap()));
    command
}

fn python_version(scratch: &Scratch) -> String {
    scratch.sh("/usr/bin/python3 -c 'import sys; print(*sys.version_info[:2], sep=\".\", end=\"\")'").stdout
}

#[track_caller]
fn pack(scratch: &Scratch, arguments: &str, environment: &[(&str, &str)]) {
    scratch.sh("rm -rf out");
    rocpack(scratch, &format!("pack {arguments} --format deb,rpm"))
        .envs(environment.iter().copied())
        .succeeds();
}

#[track_caller]
fn field(scratch: &Scratch, package: &str, name: &str) -> Outcome {
    scratch.sh(&format!("dpkg-deb --field out/{package}_*.deb {name}"))
}

/// The cache of the one build of `project` that the work folder holds.
#[track_caller]
fn cache(scratch: &Scratch, project: &str) -> Outcome {
    scratch.sh(&format!(
        "find .rocpack -path '*/{project}/*' -name CMakeCache.txt | xargs -r sed 's/:[A-Z]*=/=/'"
    ))
}

#[test]
fn every_path_goes_to_its_package() {
    let scratch = monorepo::checkout();
    pack(&scratch, "rocm-profiler", &[]);
    let listing = scratch.sh("for deb in out/*.deb; do
          dpkg-deb --fsys-tarfile $deb | tar -t | sed \"s|^./opt/rocm/|$(dpkg-deb --field $deb Package) |\"
        done");
    let python = python_version(&scratch);
    for file in monorepo::installed() {
        let path = file.path.replace("@PY@", &python).replace("@ABI@", &python.replace('.', ""));
        let owners: Vec<_> =
            listing.stdout.lines().filter_map(|line| line.strip_suffix(&path)?.strip_suffix(' ')).collect();
        assert_eq!(owners, Vec::from_iter(file.package), "{}", file.path);
    }
    listing.says("rocprofiler-sdk lib/librocprofiler-sdk.so\n");
    assert_eq!(
        scratch.sh("ls .rocpack/builds/*/rocprofiler-sdk/stage/roctx/opt/rocm/lib | grep python").stdout,
        format!("python{python}\n")
    );
    for project in ["rocprofiler-register", "rocprofiler-sdk", "rocprof-trace-decoder", "rocprofiler-systems"]
    {
        listing.says(&format!("{project} share/doc/{project}/LICENSE"));
        scratch
            .sh(&format!("rpm -qp --qf '%{{VENDOR}}' out/{project}-[0-9]*.rpm"))
            .says("Advanced Micro Devices");
    }
}

#[test]
fn file_names_and_versions_are_todays() {
    let scratch = monorepo::checkout();
    pack(&scratch, "rocm-profiler", &ROCM_7_2_4);
    scratch.sh("cd out; ls rocprofiler-register_0.6.0.70204-93~24.04_amd64.deb \
        rocprofiler-sdk-roctx_1.1.0-93~24.04_amd64.deb rocprofiler-sdk-1.1.0.70204-93.el9.x86_64.rpm \
        rocprofiler-systems_1.3.0~~dev0.70204-93~24.04_amd64.deb rocprofiler-sdk-devel-1.1.0.70204-93.el9.x86_64.rpm \
        rocprof-trace-decoder-devel_0.2.7_amd64.deb rocprof-trace-decoder-0.2.7-1.x86_64.rpm");

    pack(&scratch, "rocprofiler-sdk", &[]);
    scratch.sh("cd out; ls rocprofiler-sdk_1.1.0_amd64.deb rocprofiler-sdk-1.1.0.99999-1.x86_64.rpm \
        rocprofiler-register_0.6.0-Linux_amd64.deb");
    scratch.sh("ls out").omits("systems").omits("decoder").omits("docs");
}

#[test]
fn one_rocm_version_gives_the_prefix_the_patch_number_and_both_names() {
    let scratch = monorepo::checkout();
    let habit = "message(WARNING \"patch $ENV{ROCM_LIBPATCH_VERSION} in ${CMAKE_INSTALL_PREFIX}\")";
    scratch.write("projects/rocprofiler-register/habits.cmake", habit);
    let mut command =
        rocpack(&scratch, "pack rocm-profiler --rocm-version 7.2.4 --release 93 --format deb,rpm");
    command.env("ROCM_LIBPATCH_VERSION", "60400").succeeds().says("patch 70204 in /opt/rocm-7.2.4");
    scratch.sh("cd out; ls rocprofiler-register{,7.2.4}_0.6.0.70204-93_amd64.deb rocprofiler-sdk{,7.2.4}_1.1.0-93_amd64.deb \
        rocprofiler-sdk{,7.2.4}-1.1.0.70204-93.x86_64.rpm rocprofiler-systems{,7.2.4}-1.3.0~~dev0.70204-93.x86_64.rpm \
        rocprof-trace-decoder{,7.2.4}_0.2.7-93_amd64.deb");
}

#[test]
fn relations_are_todays_and_the_maintainer_is_the_users() {
    let scratch = monorepo::checkout();
    scratch.write("projects/rocprofiler-sdk/install/rocattach/share/rocprofiler-sdk-rocattach/readme", "");
    scratch.write("rocpack.toml", "extends = 'rocm-profiler'\n[release]\ndepends = ['rocm-core']");
    pack(&scratch, "", &[]);

    let sdk = field(&scratch, "rocprofiler-sdk", "Depends Recommends Maintainer");
    for text in
        ["rocm-core", "sdk-roctx (", "sdk-rocpd (", "sdk-rocattach (", "Recommends: rocprofiler-sdk-dev"]
    {
        sdk.says(text);
    }
    sdk.says("release@example.org");
    field(&scratch, "rocprofiler-sdk-roctx", "Depends").says("rocprofiler-register");
    field(&scratch, "rocprof-trace-decoder", "Depends").omits("rocm-core");
    for name in ["Provides", "Replaces", "Breaks"] {
        field(&scratch, "rocprofiler-systems", name).says("omnitrace");
    }
    scratch.sh("rpm -qp --obsoletes out/rocprofiler-systems-1*.rpm").says("omnitrace <= 1.13.0");
    scratch.sh("rpm -qp --conflicts out/rocprofiler-systems-1*.rpm").says("omnitrace");
}

#[test]
fn devel_folds_into_runtime_and_takes_its_files_over_on_upgrade() {
    let scratch = monorepo::checkout();
    scratch.write("rocpack.toml", "extends = 'rocm-profiler'\n[release]\nfold = ['rocprofiler-*-devel']");
    let build = |number| [("CPACK_DEBIAN_PACKAGE_RELEASE", number)];
    pack(&scratch, "", &build("92"));
    scratch.sh("ls out").says("rocprof-trace-decoder-devel").omits("sdk-dev").omits("systems-dev");
    scratch.sh("mv out today");

    pack(&scratch, "rocm-profiler", &build("93"));
    // The root has no network, so one empty package provides all that the release needs of the system.
    scratch.sh(r#"names=$(for deb in out/*.deb; do dpkg-deb --field $deb Depends; done | tr ',|' '\n' |
          awk '$1 && $1 !~ /^rocprof/ { print $1 " (= 9:9)" }' | sort -u | paste -sd,)
        mkdir -p system/DEBIAN
        printf 'Package: system\nVersion: 1\nArchitecture: all\nProvides: %s\n' "$names" >system/DEBIAN/control
        dpkg-deb --build system today/system.deb"#);
    let owner = "dpkg --search /opt/rocm/include/rocprofiler-sdk/rocprofiler.h | cut -d: -f1";
    let script = format!(
        "apt-get install -y ./today/*.deb >&2; {owner}; apt-get install -y ./out/*.deb >&2; {owner}; dpkg --verify rocprofiler-sdk"
    );
    assert_eq!(Root::sh(&scratch, &script).stdout, "rocprofiler-sdk\nrocprofiler-sdk-dev\n");
}

#[test]
fn the_workflows_options_reach_only_the_ci_variant_which_does_not_ship() {
    let scratch = monorepo::checkout();
    pack(&scratch, "rocm-profiler", &ROCM_7_2_4);
    cache(&scratch, "rocprofiler-sdk")
        .says("ROCPROFILER_BUILD_TESTS=OFF")
        .says("gfx1201")
        .omits("RCCL_API_TRACE");
    cache(&scratch, "rocprofiler-systems")
        .says("ROCPROFSYS_MAX_THREADS=2048")
        .says("CMAKE_BUILD_TYPE=Release");

    scratch.sh("rm -rf .rocpack");
    for variant in ["ci", "ci,asan", "sanitizer-ci"] {
        rocpack(&scratch, &format!("pack rocm-profiler --variant {variant}"))
            .exits(2)
            .says("unshippable-variant");
    }
    pack(&scratch, "rocm-profiler --variant ci --allow unshippable-variant", &ROCM_7_2_4);
    cache(&scratch, "rocprofiler-sdk").says("ROCPROFILER_INTERNAL_RCCL_API_TRACE=ON");
    cache(&scratch, "rocprofiler-systems").says("ROCPROFSYS_MAX_THREADS=64");
    field(&scratch, "rocprofiler-sdk", "Version").says("ci");
}

#[test]
fn optional_projects_are_built_on_request_and_not_shipped() {
    let scratch = monorepo::checkout();
    for folder in ["projects/rocr-runtime", "projects/clr", "projects/aqlprofile", "rocDecode", "rocJPEG"] {
        add_project(&scratch, folder, "1.0.0");
        scratch.write(&format!("{folder}/install/binary/share/{folder}/readme"), "");
    }
    scratch.write(
        "projects/hip/VERSION",
        "#HIP_VERSION_MAJOR\n7\n#HIP_VERSION_MINOR\n2\n#HIP_VERSION_PATCH\n0\n",
    );
    // What these projects replace is hidden from the SDK, which must then find theirs.
    scratch.sh(&format!(
        "move() {{ mkdir -p projects/$1/install/binary/lib/cmake; mv {BASE}/lib/cmake/$2 projects/$1/install/binary/lib/cmake; }}
        move clr hip; move rocr-runtime hsa-runtime64"
    ));
    pack(&scratch, "rocprofiler-sdk --with rocr-runtime,hip,aqlprofile,rocdecode,rocjpeg", &[]);
    cache(&scratch, "hip").says("/projects/hip\n").says("HIP_PLATFORM=amd");
    cache(&scratch, "rocjpeg").says("bin/amdclang++");
    assert_eq!(scratch.sh("ls out | grep -E 'deb$|rpm$' | cut -d- -f1 | uniq").stdout, "rocprofiler\n");
}

#[test]
fn every_variant_of_every_manifest_resolves() {
    let scratch = monorepo::checkout();
    for name in [
        "rocprofiler-register",
        "rocprofiler-sdk",
        "rocprof-trace-decoder",
        "rocprofiler-systems",
        "rocm-profiler",
    ] {
        let matrix = scratch.rocpack(&format!("matrix {name}")).succeeds().json();
        assert!(matrix["include"].as_array().unwrap().len() >= 3, "{matrix}");
    }
    for variant in
        ["tsan", "lsan", "ubsan", "sanitizer-ci,asan,llvm-disasm", "coverage,pythons,no-rocm,no-disasm"]
    {
        rocpack(&scratch, &format!("build rocm-profiler --variant {variant} --step configure")).succeeds();
    }
    cache(&scratch, "rocprofiler-sdk").says("MEMCHECK=ThreadSanitizer").says("PYTHON_VERSIONS=3.8;3.9");
    cache(&scratch, "rocprofiler-systems").says("libasan.so.").says("SANITIZER_TYPE=undefined");
    cache(&scratch, "rocprof-trace-decoder").says("USE_LLVM_DISASM=ON").says("DISABLE_COMGR=ON");
}

#[test]
fn the_sdks_tests_and_samples_are_built_only_to_be_run_and_for_the_chosen_gpus() {
    let scratch = monorepo::checkout();
    rocpack(&scratch, "build rocprofiler-sdk --gpu-targets gfx942").succeeds();
    cache(&scratch, "rocprofiler-sdk").says("BUILD_SAMPLES=ON").says("OPENMP_GPU_TARGETS=gfx942\n");
    rocpack(&scratch, "pack rocprofiler-sdk --gpu-targets gfx942").succeeds().omits("Configuring");

    scratch.sh(&format!("rm {BASE}/bin/amdclang++"));
    rocpack(&scratch, "build rocprofiler-sdk").exits(1).says("no program amdclang++").omits("Configuring");
    rocpack(&scratch, "build rocprofiler-sdk --no-test").succeeds();
    rocpack(&scratch, "doctor rocprofiler-sdk --no-test").succeeds().says("OTF2").omits("trace processor");
}

#[test]
fn the_decoder_is_refused_without_the_disassembler_that_was_asked_for() {
    let scratch = monorepo::checkout();
    let decoder = |arguments: &str| rocpack(&scratch, &format!("build rocprof-trace-decoder {arguments}"));
    decoder("--variant llvm-disasm").succeeds();
    scratch.sh(&format!("rm -r {BASE}/lib/llvm"));
    decoder("--variant llvm-disasm").exits(1).says("built without LLVM's disassembler");

    scratch.sh(&format!("rm {BASE}/lib/libamd_comgr.so*"));
    decoder("--work-dir new").exits(1).says("comgr: no library libamd_comgr");
    decoder("--allow incomplete-base").exits(1).says("no disassembler").says("--variant no-disasm");
    decoder("--variant no-disasm").succeeds();
}

#[test]
fn doctor_names_all_that_the_stack_needs_of_a_base() {
    let scratch = monorepo::checkout();
    rocpack(&scratch, "doctor rocm-profiler")
        .succeeds()
        .omits("warning")
        .says("Boost, TBB, elfutils, binutils");
    scratch.sh(&format!(
        "cd {BASE}/lib; sed -i s/7.2.0/6.1.2/ cmake/hip/*; rm -r cmake/{{hsa*,amd_comgr,rocprofiler-sdk}} lib{{amd_smi,hsa-amd}}*"
    ));
    let outcome = rocpack(&scratch, "doctor rocm-profiler").exits(1);
    for part in
        ["hip is 6.1.2", "hsa-runtime64 1.14 or later", "hsakmt:", "comgr:", "aqlprofile:", "amd-smi:"]
    {
        outcome.says(part);
    }
    outcome.omits("rocprofiler-sdk: no");
    rocpack(&scratch, "doctor rocprofiler-systems").exits(1).says("rocprofiler-sdk: no");
    rocpack(&scratch, "doctor rocprofiler-systems --variant no-rocm").succeeds();
}

#[test]
fn modules_for_several_pythons_need_only_one_of_them() {
    let scratch = monorepo::checkout();
    pack(&scratch, "rocprofiler-sdk --variant pythons", &[]);
    scratch.sh("dpkg-deb --contents out/rocprofiler-sdk-roctx_*.deb").says("cpython-38").says("cpython-313");
    let depends = field(&scratch, "rocprofiler-sdk-roctx", "Depends").stdout;
    let of_python: Vec<_> = depends.split(',').filter(|relation| relation.contains("python")).collect();
    assert!(!of_python.is_empty() && of_python.iter().all(|relation| relation.contains('|')), "{depends}");
}

/// Slow because every package is installed in every format, with the system's libraries and the checks' packages.
#[test]
fn slow_the_sdk_is_released_with_no_option_but_a_maintainer() {
    let scratch = monorepo::checkout();
    scratch.sh("mkdir rocm-systems; mv projects rocm-systems");
    let arguments = "--source-root rocm-systems --no-test --maintainer 'Release Team <release@example.org>'";
    let mut release = rocpack(&scratch, &format!("release rocprofiler-sdk {arguments}"));
    release.env_remove("DEBFULLNAME").env_remove("DEBEMAIL").succeeds();
    let files = verified_files(&scratch);
    for ending in ["_amd64.deb", ".x86_64.rpm", "-Linux.tar.gz", "-Linux.sh"] {
        assert!(
            files.iter().any(|name| name.starts_with("rocprofiler-sdk") && name.ends_with(ending)),
            "{files:?}"
        );
    }
}

/// Slow because the checks fetch their distribution and pip packages.
#[test]
fn slow_the_install_checks_run_and_those_that_need_a_gpu_say_so() {
    let scratch = monorepo::checkout();
    let script =
        "test $# = 6; rocprof-sys-avail; test -f examples/python/source.py; python3 -c 'import numpy'";
    scratch.write("projects/rocprofiler-systems/scripts/test-install.sh", script);
    pack(&scratch, "rocm-profiler", &[]);
    let outcome = scratch.sh("$ROCPACK verify out/*.deb --base rocm --json");
    let results: String = outcome.stdout.split_whitespace().collect();
    for check in ["installed-tests", "test-install", "user-api"] {
        assert!(results.contains(&format!(r#"{check}","outcome":"passed""#)), "{check}: {results}");
    }
    for check in ["installed-samples", "installed-tests"] {
        outcome.says(&format!("{check} was not run: it builds, but its tests need a GPU"));
    }
}
