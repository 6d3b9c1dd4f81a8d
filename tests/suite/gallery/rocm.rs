//! ROCm's own projects.

use super::release::Release;
use crate::support::Scratch;

const THUNK_DEFECTS: [&str; 1] = ["hsakmt*:pkg-config=Debian's patch gives libhsakmt.pc the folder usr//lib"];
const SMI_DEFECT: &str = "rocm-smi-lib:cmake=its CMake config names the folder {OAM_NAME}/include";

/// The runtime assembles code for gfx940, which clang 20 dropped. Its image support needs device libraries that
/// match the compiler, and Debian 12 has them only for clang 15, which is too old.
const RUNTIME_OPTIONS: &str = "-D rocr-runtime/src:IMAGE_SUPPORT=OFF \
    -D rocr-runtime/src:Clang_DIR=/usr/lib/llvm-19/lib/cmake/clang \
    -D rocr-runtime/src:LLVM_DIR=/usr/lib/llvm-19/lib/cmake/llvm";

/// CPack cannot make roctracer's RPMs without these. rocpack does not need them.
const RPM_TOOLS: &str = "-D CPACK_STRIP_EXECUTABLE=strip -D CPACK_OBJCOPY_EXECUTABLE=objcopy \
    -D CPACK_OBJDUMP_EXECUTABLE=objdump -D CPACK_READELF_EXECUTABLE=readelf";

#[test]
fn quick_rocm_smi_lib() {
    Release { sources: &["rocm-smi-lib"], defects: &[SMI_DEFECT], ..Release::default() }.matches_cpack();
}

#[test]
#[ignore = "make gallery"]
fn the_runtime_and_its_tools_in_one_release_and_as_a_base() {
    let runtime = Release {
        sources: &["roct-thunk-interface", "rocr-runtime/src", "rocminfo", "rocm-smi-lib"],
        init_options: RUNTIME_OPTIONS,
        defects: &[THUNK_DEFECTS[0], SMI_DEFECT],
        ..Release::default()
    };
    let runtime = runtime.matches_cpack();
    rocminfo_runs(&runtime);

    runtime.sh("mkdir base; for archive in out/hsa*.tar.gz; do tar -xf $archive -C base; done");
    let base = format!("--base={}", runtime.path("base").display());
    Release { sources: &["rocminfo"], init_options: &base, ..Release::default() }.matches_cpack();
    // As Debian builds it. The tracer itself needs HIP 5.7, and Debian 12 has 5.2.
    let roctx =
        format!("{base} -D BUILD_ROCTRACER64=OFF -D FILE_REORG_BACKWARD_COMPATIBILITY=OFF {RPM_TOOLS}");
    Release { sources: &["roctracer"], init_options: &roctx, ..Release::default() }.matches_cpack();
}

/// Without a GPU it gets as far as asking for the kernel driver.
fn rocminfo_runs(release: &Scratch) {
    release.sh("for deb in out/*.deb; do dpkg-deb -x $deb root; done");
    let libraries = release.sh("env -i /usr/bin/ldd root/opt/rocm/bin/rocminfo");
    libraries.says("root/opt/rocm/bin/../lib/libhsa-runtime64.so.1").omits("not found");
    release.sh("root/opt/rocm/bin/rocminfo || [ $? = 1 ]").says("ROCk module");
}

#[test]
#[ignore = "make gallery"]
fn rocm_cmake() {
    // Some of its tests need Sphinx or a git checkout.
    Release {
        sources: &["rocm-cmake"],
        init_options: "-D ROCM_DEP_ROCMCORE=OFF",
        release_options: "--no-test",
        ..Release::default()
    }
    .matches_cpack();
}
