//! A real project that was not written for rocpack.

use super::profiler_stack::verified_files;
use crate::support::{Run, Scratch, checkout};

#[test]
fn googletest_is_released_and_a_test_links_against_it() {
    let scratch = Scratch::new();
    let manifest = checkout("examples/googletest/rocpack.toml");
    // Without optimisation it compiles in half the time, and packages the same.
    scratch.rocpack("release -D CMAKE_CXX_FLAGS_RELEASE=-O0").arg(manifest).succeeds();
    assert_eq!(verified_files(&scratch).len(), 6);

    scratch.sh("dpkg-deb --contents out/googletest-shared_*.deb").says("lib/libgmock.so.1.").omits("include");
    scratch.sh("dpkg-deb --field out/googletest-shared-devel_*.deb Depends").says("googletest-shared (= ");
    scratch.write("sum.cc", "#include <gtest/gtest.h>\nTEST(Sum, Adds) { EXPECT_EQ(1 + 1, 2); }\n");
    let script = "mkdir moved; tar -xf out/*.tar.gz -C moved
        c++ sum.cc $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs gtest_main) -Wl,-rpath,moved/lib
        ./a.out";
    scratch.sh(script).says("[  PASSED  ] 1 test");
}
