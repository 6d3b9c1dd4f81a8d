//! The main job on the example stack. It is released once, and everything is then asked of that release.

use std::process::Command;

use formats::index::{Index, Outcome};

use crate::support::{Root, Run, Scratch, checkout};

pub fn manifest() -> String {
    format!("'{}'", checkout("examples/profiler-stack/rocpack.toml").display())
}

/// Asserts that every artifact passed its verification, and gives their file names.
#[track_caller]
pub fn verified_files(scratch: &Scratch) -> Vec<String> {
    let records = Index::read(&scratch.path("out")).unwrap().unwrap().artifacts;
    for record in &records {
        assert_eq!(record.verification, Outcome::Passed, "{}", record.file_name);
    }
    records.into_iter().map(|record| record.file_name).collect()
}

#[test]
fn the_stack_is_released_and_works_once_installed() {
    let scratch = Scratch::new();
    let targets = Command::new(checkout("examples/profiler-stack/usable-gpu-targets.sh")).succeeds().stdout;
    let arguments = format!("{} --gpu-targets '{}'", manifest(), targets.trim());
    scratch.rocpack(&format!("release {arguments}")).succeeds().omits("warning");

    has_every_package_in_every_format(&scratch);
    has_derived_dependencies(&scratch);
    profiles_a_program_after_apt_installs_it(&scratch, &targets);
    runs_from_a_moved_archive(&scratch);
    installs_with_pip_and_uv(&scratch, &arguments);
    is_refused_if_the_sdk_ignores_its_targets(&scratch, &arguments);
}

fn has_every_package_in_every_format(scratch: &Scratch) {
    let mut expected = vec![];
    for (project, version, parts) in [
        ("toyprof-register", "0.6.0", &[""][..]),
        ("toyprof-sdk", "1.1.0", &["", "-devel", "-tests", "-roctx", "-rocpd"]),
        ("toyprof-decoder", "0.2.7", &["", "-devel"]),
        ("toyprof-tools", "1.3.0", &[""]),
    ] {
        expected.extend(["tar.gz", "sh"].map(|suffix| format!("{project}-{version}-Linux.{suffix}")));
        for part in parts {
            expected.push(format!("{project}{part}_{version}-1_amd64.deb"));
            expected.push(format!("{project}{part}-{version}-1.x86_64.rpm"));
        }
    }
    expected.sort();
    assert_eq!(verified_files(scratch), expected);
    let index = Index::read(&scratch.path("out")).unwrap().unwrap();
    assert!(index.artifacts.iter().all(|record| record.tests == Outcome::Passed));
}

fn installs_with_pip_and_uv(scratch: &Scratch, arguments: &str) {
    scratch.rocpack(&format!("release {arguments} --format wheel --out wheels")).succeeds().omits("warning");
    let script = r#"twine check --strict wheels/*.whl; $ROCPACK check wheels; $ROCPACK repo wheels --out repo
        new_env; index=file://$PWD/repo/pypi/stable/simple; before=$(find env | sort)
        for installer in 'pip --python env/bin/python' 'uv pip'; do
          export VIRTUAL_ENV=$PWD/env
          $installer install --index-url $index toyprof-tools toyprof-sdk-tests
          env/bin/toyprof record trace.gz env/bin/toyprof-workload
          env/bin/python -c 'from toyprof import rocpd; assert "saxpy" in [it.name for it in rocpd.read("trace.gz")]'
          $installer freeze | cut -d= -f1 | xargs $installer uninstall $([[ $installer == uv* ]] || echo --yes)
          diff <(echo "$before") <(find env ! -name .lock | sort)
        done"#;
    crate::wheels::sh(scratch, script);
}

fn has_derived_dependencies(scratch: &Scratch) {
    let depends = |name| scratch.sh(&format!("dpkg-deb --field out/{name}_*.deb Depends"));
    depends("toyprof-sdk")
        .says("toyprof-register (>= 0.6.0")
        .says("toyprof-sdk-rocpd (= 1.1.0-1)")
        .omits("zlib");
    depends("toyprof-sdk-rocpd").says("zlib1g").omits("toyprof");
    depends("toyprof-sdk-devel").says("toyprof-sdk (= 1.1.0-1)").says("toyprof-sdk-roctx (= 1.1.0-1)");
    scratch.sh("rpm -qpR out/toyprof-decoder-0*.rpm").says("libz.so.1()(64bit)");
}

fn profiles_a_program_after_apt_installs_it(scratch: &Scratch, targets: &str) {
    let session = Root::sh(
        scratch,
        "apt-get install -y ./out/*.deb >&2; cd /tmp
        source /opt/rocm/share/toyprof-tools/setup-env.sh; unset LD_LIBRARY_PATH
        toyprof record trace.gz toyprof-workload
        PYTHONPATH=/opt/rocm/lib/python3/site-packages python3 -c \
          'from toyprof import rocpd; print(*(entry.name for entry in rocpd.read(\"trace.gz\")))'
        toyprof gpus",
    );
    let mut lines: Vec<_> = session.stdout.lines().collect();
    assert_eq!(lines.remove(0), "saxpy saxpy saxpy workload");
    let mut targets: Vec<_> = targets.split_whitespace().collect();
    lines.sort();
    targets.sort();
    assert_eq!(lines, targets);
}

fn runs_from_a_moved_archive(scratch: &Scratch) {
    scratch.sh("mkdir 'a b'; for installer in out/*.sh; do sh $installer --prefix='a b' --exclude-subdir --skip-license; done");
    scratch.sh("env -i 'a b/bin/toyprof' --version").says("toyprof 1.3.0, SDK 1.1.0");
    for (file, run_path) in [
        ("lib/libtoyprof-sdk.so", "$ORIGIN:$ORIGIN/llvm/lib"),
        ("bin/toyprof", "$ORIGIN/../lib:$ORIGIN/../lib/llvm/lib:$ORIGIN/../lib/toyprof-tools"),
    ] {
        scratch.sh(&format!("readelf -d 'a b/{file}'")).says(&format!("runpath: [{run_path}]"));
    }
}

fn is_refused_if_the_sdk_ignores_its_targets(scratch: &Scratch, arguments: &str) {
    let stubborn = format!("pack {arguments} -D toyprof-sdk:GPU_TARGETS=gfx906 --out refused");
    let refusal = scratch.rocpack(&stubborn).exits(1);
    refusal.says("lib/libtoyprof-sdk.so.1.1.0").says("it has no code for gfx908").says("it holds gfx906");
}

#[test]
fn slow_the_sanitized_variant_is_verified_and_has_packages_of_its_own() {
    let scratch = Scratch::new();
    let arguments = format!("{} --variant asan --gpu-targets gfx90a:xnack+", manifest());
    scratch.rocpack(&format!("release {arguments} --format deb,tgz")).succeeds();
    scratch
        .sh("dpkg-deb --field out/toyprof-sdk-asan_*.deb Depends")
        .says("libasan")
        .says("toyprof-register-asan");
}

#[test]
fn an_older_clang_is_given_the_targets_that_it_knows() {
    let scratch = Scratch::new();
    // Debian 12's hipcc brings this clang along.
    let script = format!(
        "mkdir bin; ln -s $(type -P sh seq sed grep dirname) bin
        ln -s $(type -P clang-15) bin/clang
        PATH=$PWD/bin '{}'",
        checkout("examples/profiler-stack/usable-gpu-targets.sh").display()
    );
    let outcome = scratch.sh(&script);
    outcome.says("does not know gfx942 gfx950 gfx1201");
    assert_eq!(outcome.stdout, "gfx906 gfx908 gfx90a gfx1030 gfx1100 gfx1101 gfx1102\n");
}

#[test]
fn slow_the_stack_is_verified_with_its_gpu_code_split() {
    let scratch = Scratch::new();
    scratch.rocpack(&format!("release {} --gpu-targets gfx906,gfx90a --split-gpu", manifest())).succeeds();
    assert!(verified_files(&scratch).contains(&"toyprof-sdk-gfx90a_1.1.0-1_amd64.deb".to_owned()));
    let install =
        "apt-get install -y $(ls ./out/*.deb | grep -v -e gfx906 -e sdk_) >&2; /opt/rocm/bin/toyprof gpus";
    assert_eq!(Root::sh(&scratch, install).stdout, "gfx90a\n");
}
