//! Where `packages` must do what TheRock's script, debhelper and rpmbuild do, and the file of overrides.

use super::packages::{PACKAGES, dependencies, split_by_kpack, with_runtime};
use super::{sh, words};
use crate::support::{Root, Run};

#[test]
fn a_program_for_each_python_needs_only_one_of_them() {
    let scratch = with_runtime(
        "for minor in 10 11 12 13 14; do
          library ./libpython3.$minor.so.1.0; program $run/bin/rocgdb-py3.$minor libpython3.$minor.so.1.0
        done",
    );
    sh(
        &scratch,
        &format!("{PACKAGES} --pkg-type deb; therock dist artifacts --family gfx942 --version 7.1.2"),
    );
    let depends = sh(&scratch, "dpkg-deb -f out/amdrocm-runtime7* Depends").stdout;
    let on_python: Vec<_> = depends.split(',').filter(|relation| relation.contains("python")).collect();
    assert!(on_python.iter().all(|any| any.contains("3.10") && any.contains("3.14")), "{depends}");
}

#[test]
fn debs_are_as_debhelper_makes_them_and_are_listed() {
    let scratch = with_runtime("");
    let outcome = sh(
        &scratch,
        &format!(
            "{PACKAGES} --pkg-type deb --build-variant host-asan; deb=$(ls out/amdrocm-runtime7*)
        ar t $deb; dpkg-deb -I $deb triggers; dpkg-deb -c $deb | grep -E '^-rw-r--r--.*libhsa.so.1$'"
        ),
    );
    outcome.says("data.tar.xz").says("activate-noawait ldconfig");
    let listed = scratch.read("out/built_packages.txt");
    let (built, skipped) = listed.split_once("# Skipped Packages:").unwrap();
    let built: Vec<_> = built.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert_eq!(built.join(" "), words(&sh(&scratch, "cd out; ls *.deb")));
    assert!(skipped.contains("amdrocm-unbuilt\n"), "{skipped}");
}

#[test]
fn rpms_have_the_capabilities_that_rpmbuild_finds() {
    let scratch = with_runtime(
        r#"omp=$run/lib/llvm/lib/libomp.so; library $omp -Wl,--default-symver; library $run/lib/rocm_sysdeps/lib/librocm_sysdeps_z.so.1
        program $run/bin/parallel $omp; put $run/lib/Vars.pm $'package Vars;\nuse strict;\n1;'
        put $run/bin/hipify $'#!/usr/bin/perl\nuse File::Copy;\nuse Vars;\n=pod\n\nuse Never;\n\n=cut'; chmod +x $run/bin/hipify"#,
    );
    sh(&scratch, &format!("{PACKAGES} --pkg-type rpm"));
    for (query, generator) in [("provides", "find-provides"), ("requires", "find-requires")] {
        let ours = sh(&scratch, &format!("rpm -qp --{query} out/amdrocm-runtime7*"));
        let theirs =
            sh(&scratch, &format!("find artifacts/core_* -type f | /usr/lib/rpm/{generator} | grep ^lib"));
        assert!(theirs.stdout.contains("libomp.so(libomp.so)(64bit)"), "{}", theirs.stdout);
        theirs.stdout.lines().for_each(|capability| _ = ours.says(capability));
    }
    sh(&scratch, "rpm -qp --requires out/amdrocm-runtime7*")
        .says("perl(File::Copy)")
        .says("perl(strict)")
        .omits("Never");
    sh(&scratch, "rpm -qp --provides out/amdrocm-runtime7*").says("perl(Vars)");
}

#[test]
fn a_record_without_gpu_code_in_a_split_artifact_keeps_its_host_package() {
    let scratch = split_by_kpack();
    sh(
        &scratch,
        &format!(
            "rm -r artifacts/solver_lib_gfx942; put $(artifact solver_lib_gfx942 other)/lib/other
        {PACKAGES} --pkg-type deb; {PACKAGES} --pkg-type rpm; ls out/amdrocm-solver7.1-gfx942-*.rpm"
        ),
    );
    let mut lines = dependencies(&scratch);
    lines.retain(|line| line.contains("solver") && !line.contains("gfx1100"));
    assert_eq!(
        lines,
        [
            "core7.1-gfx942: runtime7.1 (= V), fft7.1-gfx942 (= V), solver-host7.1 (= V)",
            "solver-host7.1: runtime7.1",
            "solver7.1: solver-host7.1 (= V)",
            "solver: solver7.1",
        ]
    );
    Root::sh(&scratch, "dpkg -i out/*.deb");
}

#[test]
fn overrides_apply_to_their_own_package() {
    let scratch = with_runtime(
        "fft=$(artifact fft_lib_generic rocFFT); library $fft/lib/libfft.so; program $run/bin/fft $fft/lib/libfft.so
        ln -s gone $run/bin/dangling; ln -s gone $fft/lib/loose",
    );
    let packages = |format| scratch.rocpack(&format!("{PACKAGES} --json --pkg-type {format}"));
    let overrides = "[package.amdrocm-runtime]\nallow = ['dangling-link']\n\
        omit-depends = ['amdrocm-fft', 'libstdc++6']\ndepends = [{ deb = 'zlib1g' }]\n";
    scratch.write("rocpack-overrides.toml", overrides);
    packages("deb").exits(1).says("lib/loose").says("rocpack-overrides.toml").omits("manifest");

    scratch.write(
        "rocpack-overrides.toml",
        format!("{overrides}[package.amdrocm-fft]\nallow = ['dangling-link:lib/*']"),
    );
    packages("deb").succeeds();
    assert!(dependencies(&scratch).contains(&"runtime7.1: libc6, zlib1g".to_owned()));
    packages("rpm").succeeds();
    sh(&scratch, "rpm -qpR out/amdrocm-runtime7*.rpm").omits("fft");

    scratch.write("rocpack-overrides.toml", "\n[package.amdrocm-ftt]");
    packages("deb").exits(2).says("bad-overrides").says("amdrocm-fft");
}

#[test]
fn a_misspelled_key_is_refused() {
    let scratch = with_runtime("sed -i s/DEBDepends/DebDepends/ package.json");
    scratch
        .rocpack(&format!("{PACKAGES} --pkg-type deb"))
        .exits(1)
        .says("misspelled-key")
        .says("`DEBDepends`");
}
