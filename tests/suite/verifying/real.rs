//! Packages and roots that are as real as can be had.

use super::{Scratch, make, verify};

#[test]
fn slow_debians_rocminfo_is_sound() {
    let scratch = Scratch::new();
    scratch.sh("mkdir out; cd out; apt-get download rocminfo libhsa-runtime64-1 libhsakmt1");
    verify(&scratch, "out --strict", 0).passed("deb rocminfo loads").passed("deb (all together) remove");
}

/// One imports GPU bitcode. The other's dependency has static and shared libraries that exclude each other.
#[test]
fn slow_debians_cmake_configs_are_sound() {
    let scratch = Scratch::new();
    scratch.sh("mkdir out; cd out; apt-get download rocm-device-libs libgoogle-glog-dev libgflags-dev");
    verify(&scratch, "out --scenario cmake", 0)
        .passed("deb rocm-device-libs cmake")
        .passed("deb libgoogle-glog-dev cmake")
        .passed("deb libgflags-dev cmake");
}

#[test]
fn slow_cpacks_googletest_works_only_where_the_loader_looks() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r"put CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'project(gtest VERSION 1.0)' \
          'add_subdirectory(/usr/src/googletest googletest)' 'set(CPACK_PACKAGE_CONTACT release@example.org)' 'include(CPack)'
        cmake -B build -DBUILD_SHARED_LIBS=ON -DCMAKE_INSTALL_PREFIX=/usr; cmake --build build --parallel 2
        cpack --config build/CPackConfig.cmake -G 'DEB;TGZ;STGZ' -B out",
    );
    let verdicts = verify(&scratch, "out", 1);
    verdicts
        .passed("deb gtest loads")
        .passed("deb gtest cmake")
        .passed("deb gtest pkg-config")
        .passed("deb gtest remove");
    // CPack gives libgmock no run path to libgtest, and the .pc files name /usr.
    verdicts
        .failed("tgz gtest-Linux loads", "needs libgtest.so")
        .failed("stgz gtest-Linux pkg-config", "-lg");
}

#[test]
fn slow_debians_cron_is_sound() {
    let scratch = Scratch::new();
    scratch.sh("mkdir out; cd out; apt-get download cron");
    verify(&scratch, "out --strict", 0).passed("deb cron files");
}
