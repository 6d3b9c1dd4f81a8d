//! The rest of ROCm: absent, as a base, or from a repository.

use super::{Run, Scratch, Verdicts, command, make, verify};

/// A tool that needs ROCm's runtime, in three formats, and the runtime as a tarball.
fn tool() -> Scratch {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"library dist/lib/libhsa-runtime64.so.1
        tar -czf base.tar.gz dist
        tool() { program tool/opt/rocm/bin/tool dist/lib/libhsa-runtime64.so.1 -Wl,-rpath,'$ORIGIN/../lib'; }
        tool; deb out tool 1 'Depends: hsa-rocr (>= 1.14)'
        tool; tar -C tool/opt/rocm --owner=0 --group=0 -czf out/tool-1.0.tar.gz .
        rpm_of out tool 1 'Requires: hsa-rocr >= 1.14' 'Prefix: /opt/rocm'"#,
    );
    scratch
}

#[test]
fn a_missing_part_of_rocm_needs_a_base() {
    let scratch = tool();
    verify(&scratch, "out", 1)
        .failed("deb tool install", "needs a base: hsa-rocr")
        .failed("rpm tool install", "needs a base")
        .failed("tgz tool loads", "needs a base: libhsa-runtime64.so.1");
}

#[test]
fn a_base_tarball_supplies_it() {
    let verdicts = verify(&tool(), "out --base base.tar.gz --format deb,tgz --strict", 0);
    verdicts.passed("deb tool loads").passed("deb tool remove").passed("tgz tool loads");
    assert!(verdicts.0.groups[0].notes[0].contains("base.tar.gz"));
}

#[test]
fn the_bases_old_copy_does_not_stand_in_for_a_forgotten_file() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -p base/bin tree/share; touch tree/share/data; install /bin/true base/bin/tool");
    scratch.write(
        "rocpack.toml",
        "[[project]]\nname = 'tool'\nversion = '1'\ntree = 'tree'\nreplaces = ['bin/tool']
        [[project.package]]\nname = 'tool'\nrest = true\nsmoke = ['tool']",
    );
    scratch.rocpack("pack --format deb").succeeds();
    verify(&scratch, "out --base base --scenario smoke", 1).failed("deb tool smoke", "tool");
}

#[test]
fn slow_a_base_tarball_provides_sonames_to_rpm() {
    verify(&tool(), "out --base base.tar.gz --format rpm --strict", 0)
        .passed("rpm tool loads")
        .passed("rpm tool relocate");
}

/// ROCm's runtime itself needs a package of the release, of which its repository has another version.
fn repository(scratch: &Scratch) {
    make(
        scratch,
        r#"runtime() { library hsa-rocr/opt/rocm/lib/libhsa-runtime64.so.1; }
        register() { put register/opt/rocm/version "$1"; }
        runtime; deb repo/pool hsa-rocr 1.15 'Depends: register'
        runtime; rpm_of repo hsa-rocr 1.15 'Requires: register'
        register 9; deb repo/pool register 9
        register 9; rpm_of repo register 9
        register 2; deb out register 2
        register 2; rpm_of out register 2"#,
    );
}

#[test]
fn a_repository_supplies_it_and_never_replaces_what_is_under_test() {
    let scratch = tool();
    repository(&scratch);
    let verdicts = verify(&scratch, "out --repo repo --format deb --strict", 0);
    verdicts.passed("deb tool loads").passed("deb tool remove").passed("deb (all together) files");
}

#[test]
fn slow_a_repository_supplies_it_to_dnf() {
    let scratch = tool();
    repository(&scratch);
    verify(&scratch, "out --repo repo --format rpm", 0)
        .passed("rpm tool loads")
        .passed("rpm tool remove")
        .not_run("rpm (all together) relocate", "depends on this release");
}

#[test]
fn a_warm_cache_needs_no_network_even_for_a_new_version() {
    let scratch = Scratch::new();
    make(&scratch, "deb old needy 1 'Depends: libatomic1'; deb new needy 2 'Depends: libatomic1'");
    verify(&scratch, "old", 0);
    let online = command(&scratch, "new --json");
    let mut offline = scratch.command("unshare");
    offline.args(["--map-root-user", "--net"]).arg(online.get_program()).args(online.get_args());
    Verdicts::of(&offline.succeeds()).passed("deb needy install");
}

#[test]
fn slow_the_example_stack_on_a_base_tarball() {
    let scratch = Scratch::new();
    let stack = crate::support::checkout("examples/profiler-stack");
    let stack = stack.display();
    let whole = format!("'{stack}/rocpack.toml' --gpu-targets gfx90a");
    scratch.rocpack(&format!("pack {whole} --format tgz --out first")).succeeds();
    scratch.sh("mkdir base; for it in first/*-{register,sdk,decoder}-*; do tar -xf $it -C base; done; tar -czf base.tgz base");

    // The release replaces what the base has of it.
    scratch
        .rocpack(&format!("release {whole} --base base.tgz --out whole --format deb,tgz --strict"))
        .succeeds();

    let tools = format!("name = 'toyprof-tools'\nsource = '{stack}/tools'\n");
    let package = "name = 'toyprof-tools'\nrest = true\nsmoke = ['toyprof gpus | grep gfx90a']\n";
    scratch.write("rocpack.toml", format!("[[project]]\n{tools}[[project.package]]\n{package}"));
    scratch.rocpack("pack --base base.tgz --work-dir tools").succeeds();
    verify(&scratch, "out --base base.tgz --strict", 0)
        .passed("rpm toyprof-tools smoke")
        .passed("stgz toyprof-tools smoke");
    verify(&scratch, "out --format deb", 1).failed("deb toyprof-tools loads", "libtoyprof-");
}

#[test]
fn the_system_libraries_of_the_base_are_installed() {
    let scratch = tool();
    // A private copy elsewhere in the base is of no use to the runtime.
    make(
        &scratch,
        "library dist/lib/private/libnuma.so.1; library dist/lib/libhsa-runtime64.so.1 dist/lib/private/libnuma.so.1",
    );
    verify(&scratch, "out --base dist --scenario loads", 0)
        .passed("deb tool loads")
        .passed("rpm tool loads")
        .passed("tgz tool loads");
}

#[test]
fn a_real_package_wins_over_the_base() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"put base/lib/libhsa-runtime64.so.1; put base/share/old-and-new
        register() { library rocprofiler-register/opt/rocm/lib/libreal.so.1; put rocprofiler-register/opt/rocm/share/old-and-new; }
        link() { mkdir -p dev/opt/rocm/lib; ln -s libreal.so.1 dev/opt/rocm/lib/libreal.so; }
        register; deb repo rocprofiler-register 1 'Depends: hsa-rocr7.2.4 (>= 1.14)'
        register; rpm_of repo rocprofiler-register 1 'Requires: hsa-rocr7.2.4 >= 1.14'
        link; deb out dev 1 'Depends: rocprofiler-register'
        link; rpm_of out dev 1 'Requires: rocprofiler-register'"#,
    );
    verify(&scratch, "out --repo repo --base base --strict", 0)
        .passed("deb dev files")
        .passed("rpm dev files");
}
