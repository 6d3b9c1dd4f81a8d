//! `packages`, with the `package.json` beside this file.

use super::{files, sh, words};
use crate::support::{Root, Run, Scratch};

pub(super) const PACKAGES: &str =
    "therock packages --artifacts-dir artifacts --dest-dir out --rocm-version 7.1.2~20260101";

pub(super) fn with_runtime(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("package.json", format!("\u{feff}{}", include_str!("package.json").replace('\n', "\r\n")));
    sh(
        &scratch,
        &format!(
            r#"lib=$(artifact core_lib_generic rocr)/lib/libhsa.so.1; library $lib
        run=$(artifact core_run_generic rocr); program $run/bin/rocminfo $lib -Wl,--enable-new-dtags,-rpath,'$ORIGIN/../lib'
        put $run/bin/rocm.cfg -Wl,--enable-new-dtags; put $(artifact fftw3_lib_generic fftw3)/lib/fftw3
        {script}"#
        ),
    );
    scratch
}

fn of_one_family() -> Scratch {
    with_runtime(
        "put $(artifact fft_lib_gfx94X-dcgpu rocFFT)/lib/fft; put $(artifact fft_dev_gfx94X-dcgpu rocFFT)/include/fft.h",
    )
}

pub(super) fn split_by_kpack() -> Scratch {
    with_runtime(
        r#"put $run/share/therock/therock_manifest.json '{"flags": {"KPACK_SPLIT_ARTIFACTS": true}}'
        put $(artifact fft_dev_generic rocFFT)/include/fft.h
        for target in generic gfx942 gfx942:xnack+ gfx1100; do put $(artifact fft_lib_$target rocFFT)/lib/fft-$target; done
        for target in generic gfx942; do put $(artifact solver_lib_$target rocSOLVER)/lib/solver-$target; done"#,
    )
}

/// Each DEB's name and dependencies, with `amdrocm-` left out.
pub(super) fn dependencies(scratch: &Scratch) -> Vec<String> {
    let listing = sh(
        scratch,
        r"for deb in out/*.deb; do dpkg-deb -W --showformat='${Package}: ${Depends}\n' $deb; done | sort",
    );
    listing
        .stdout
        .lines()
        .map(|line| line.replace("amdrocm-", "").replace("7.1.2~20260101", "V").trim().to_owned())
        .collect()
}

#[test]
fn a_family_gives_versioned_unversioned_and_meta_packages() {
    let scratch = of_one_family();
    let outcome = sh(&scratch, &format!("cp -a artifacts before; GITHUB_OUTPUT=outputs {PACKAGES} --pkg-type DEB --version-suffix 42 --clean-build
        diff -r before artifacts; dpkg-deb -f out/amdrocm-runtime7.1_7.1.2~20260101-42_amd64.deb; dpkg-deb -f out/amdrocm-runtime_*"));
    for field in [
        "Maintainer: Runtime Team",
        "Recommends: python3 (>= 3.6)",
        "Provides: old-runtime-dev\n",
        "Section: devel",
    ] {
        outcome.says(field);
    }
    assert_eq!(
        dependencies(&scratch),
        [
            "core-gfx94x: core7.1-gfx94x (= V-42)",
            "core7.1-gfx94x: runtime7.1 (= V-42), fft7.1-gfx94x (= V-42)",
            "fft-dev-gfx94x: fft-dev7.1-gfx94x",
            "fft-dev7.1-gfx94x: fft7.1-gfx94x",
            "fft-gfx94x: fft7.1-gfx94x",
            "fft7.1-gfx94x: runtime7.1",
            "runtime7.1: libc6, libstdc++6 | libstdc++8",
            "runtime: runtime7.1",
        ]
    );
    assert_eq!(scratch.read("outputs"), "PACKAGING_ARCH_LIST=gfx94X-dcgpu\n");
    sh(&scratch, "dpkg-deb -x out/amdrocm-fft7.1-* fft");
    assert_eq!(
        files(&scratch, "fft/opt/rocm/core-7.1"),
        "lib/fft lib/fftw3 share/doc/amdrocm-fft7.1-gfx94x/changelog.Debian.gz"
    );
}

#[test]
fn split_artifacts_give_host_device_and_umbrella_packages() {
    let scratch = split_by_kpack();
    sh(
        &scratch,
        &format!(
            "archive_all; rm -r artifacts; mv archives artifacts; {PACKAGES} --pkg-type deb
        dpkg-deb -x out/amdrocm-fft7.1-gfx942_* device; dpkg-deb -x out/amdrocm-fft-host7.1_* host"
        ),
    );
    assert_eq!(
        dependencies(&scratch),
        [
            "core7.1-gfx1100: runtime7.1 (= V), fft7.1-gfx1100 (= V)",
            "core7.1-gfx942: runtime7.1 (= V), fft7.1-gfx942 (= V), solver7.1-gfx942 (= V)",
            "core7.1: core7.1-gfx1100 (= V), core7.1-gfx942 (= V)",
            "core: core7.1 (= V)",
            "fft-dev7.1: fft-host7.1",
            "fft-dev: fft-dev7.1",
            "fft-host7.1: runtime7.1",
            "fft7.1-gfx1100: fft-host7.1",
            "fft7.1-gfx942: fft-host7.1",
            "fft7.1: fft-host7.1 (= V), fft7.1-gfx1100 (= V), fft7.1-gfx942 (= V)",
            "fft: fft7.1",
            "runtime7.1: libc6, libstdc++6 | libstdc++8",
            "runtime: runtime7.1",
            "solver-host7.1: runtime7.1",
            "solver7.1-gfx942: solver-host7.1, fft7.1-gfx942",
            "solver7.1: solver-host7.1 (= V), solver7.1-gfx942 (= V)",
            "solver: solver7.1",
        ]
    );
    assert_eq!(files(&scratch, "device/opt/rocm/core-7.1/lib"), "fft-gfx942 fft-gfx942:xnack+");
    assert_eq!(files(&scratch, "host/opt/rocm/core-7.1/lib"), "fft-generic fftw3");
}

#[test]
fn the_links_stay_until_the_last_package_that_shares_them_goes() {
    let scratch = split_by_kpack();
    sh(&scratch, &format!("{PACKAGES} --pkg-type deb"));
    Root::sh(&scratch, "dpkg -i out/*.deb; dpkg -i out/amdrocm-core*.deb
        rocminfo; [[ $(realpath /opt/rocm/core /opt/rocm/core-7 /opt/rocm/lib/.. | uniq) == /opt/rocm/core-7.1 ]]
        update-alternatives --query rocminfo | grep -E '^Priority: 8[0-9]{8}$'
        dpkg -r amdrocm-core amdrocm-core7.1 amdrocm-core7.1-gfx1100; rocminfo
        apt-get -y purge 'amdrocm*'; [[ ! -L /usr/bin/rocminfo && ! -e /opt/rocm && ! -e /var/lib/amdrocm ]]");
}

#[test]
fn rpms_state_their_relations_and_move_with_their_links() {
    let scratch = of_one_family();
    let outcome = sh(&scratch, &format!("{PACKAGES} --pkg-type rpm --version-suffix 42 --target gfx94x-dcgpu
        ls out/amdrocm-fft-devel7.1-gfx94x-7.1.2~20260101-42.x86_64.rpm; rpm -qp --obsoletes out/amdrocm-runtime-7*
        rpm -qp --requires --recommends --provides --qf '%{{license}}|%{{vendor}}|%{{prefixes}}\\n' out/amdrocm-runtime7*
        rpm -qp --requires out/amdrocm-core7*"));
    outcome.says("ASL 2.0 with exceptions|Example, Inc|/opt/rocm/core-7.1\n").says("old-runtime\n");
    outcome.says("(python3 or python311)").says("libc.so.6(").says("amdrocm-runtime7.1 = 7.1.2~20260101-42");
    Root::sh(&scratch, "rpm -i --nodeps --prefix /srv/rocm out/*7.1-*.rpm; rpm -U --nodeps --force --prefix /srv/rocm out/amdrocm-core7*
        rocminfo; [[ $(realpath /opt/rocm/core) == /srv/rocm ]]
        rpm -e $(rpm -qa 'amdrocm*'); [[ ! -L /usr/bin/rocminfo && ! -e /opt/rocm ]]");
}

#[test]
fn run_paths_keep_their_text_and_become_rpath_unless_asked_not_to() {
    let scratch = with_runtime("program $run/bin/lost $lib");
    sh(
        &scratch,
        &format!(
            r#"{PACKAGES} --pkg-type deb; dpkg-deb -x out/amdrocm-runtime7* x; cd x/opt/rocm/core-7.1/bin
        ./lost; readelf -d rocminfo; cat rocm.cfg"#
        ),
    )
    .says("Library rpath: [$ORIGIN/../lib]")
    .omits("RUNPATH")
    .says("-Wl,--disable-new-dtags");
    sh(
        &scratch,
        &format!(
            "{PACKAGES} --pkg-type deb --runpath-pkg; dpkg-deb -x out/amdrocm-runtime7* y
        diff -r -x lost artifacts/core_run_generic/rocr/stage/bin y/opt/rocm/core-7.1/bin"
        ),
    );
}

#[test]
fn asan_and_a_custom_prefix_and_a_choice_of_records() {
    let scratch = of_one_family();
    let only = "--pkg-type deb --build-variant asan --pkg-names amdrocm-fft";
    sh(&scratch, &format!("{PACKAGES} {only}; dpkg-deb -c out/*asan7*"))
        .says("./opt/rocm/core-asan-7.1/lib/fft\n");
    assert_eq!(
        dependencies(&scratch),
        ["fft-asan-gfx94x: fft-asan7.1-gfx94x", "fft-asan7.1-gfx94x: runtime-asan7.1"]
    );
    sh(&scratch, &format!("{PACKAGES} {only} --install-prefix /srv/r; dpkg-deb -c out/*asan7*"))
        .says("./srv/r/lib/fft\n");
}

#[test]
fn what_the_list_forgets_is_reported() {
    let scratch = with_runtime("library $(artifact fft_lib_generic rocFFT)/lib/libfft.so; put $(artifact extra_lib_generic)/lib/x
        program $run/bin/fft artifacts/fft_lib_generic/rocFFT/stage/lib/libfft.so; put $(artifact extra_dbg_generic)/x.debug");
    let outcome = sh(&scratch, &format!("{PACKAGES} --pkg-type deb"));
    outcome
        .says("amdrocm-runtime7.1 needs amdrocm-fft7.1")
        .says("extra_lib_generic (sub/stage)")
        .omits("extra_dbg");
    outcome.says("record-skipped").says("amdrocm-unbuilt");
    assert!(words(&sh(&scratch, "dpkg-deb -f out/amdrocm-runtime7* Depends")).contains("amdrocm-fft7.1"));
}

#[test]
fn wrong_requests_are_refused_with_their_cause() {
    let scratch =
        with_runtime("for gpu in gfx942 gfx950; do put $(artifact fft_lib_$gpu rocFFT)/lib/fft; done");
    scratch.write("broken.json", "[\n  {\"Package\": \"amdrocm-x\",}\n]");
    for (arguments, cause) in [
        ("", "one run packages one family, not gfx942, gfx950"),
        ("--target gfx90a", "no artifact is for gfx90a"),
        ("--target gfx492", "unknown GPU target"),
        ("--target gfx942 --pkg-names amdrocm-ftt", "did you mean `amdrocm-fft`?"),
        ("--target gfx942 --pkg-names amdrocm-unbuilt", "the artifacts of `amdrocm-unbuilt` are missing"),
        ("--target gfx942 --version-suffix a/b", "no version or release can"),
        ("--package-json broken.json", "broken.json:2"),
    ] {
        scratch.rocpack(&format!("{PACKAGES} --pkg-type deb {arguments}")).exits(2).says(cause);
        assert!(!scratch.path("out").exists());
    }
}
