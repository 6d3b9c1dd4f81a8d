use super::lab::{Lab, widget};
use crate::support::Run;

/// A program that needs the base's HIP, a private library of the base, and its own project's library.
const ON_BASE: &str = "
    VALUE=5 library base/lib/libamdhip64.so.7
    library base/lib/private/libhelper.so.1
    library base/lib/libw.so.1 && library tree/lib/libw.so.1
    program tree/bin/w base/lib/libamdhip64.so.7 base/lib/private/libhelper.so.1 tree/lib/libw.so.1 -Wl,-rpath,$PWD/base/lib
    put base/lib/cmake/hip/hip-config.cmake '' && put tree/lib/cmake/w/w-config.cmake 'find_dependency(hip)'
";

#[test]
fn a_packaged_base_gives_rocms_package_names() {
    let lab = Lab::new(ON_BASE);
    lab.pack_tree("--base base")
        .exits(1)
        .says("error[base-library-unknown]")
        .says("bin/w: needs libhelper.so.1");
    let keys = "[release]\nbase-suffix = '7.1'\n[libraries]\n'libhelper.so.1' = ''";
    lab.pack(&widget(keys), "--base base --format deb,rpm").succeeds();
    assert!(lab.field("widget", "Depends").starts_with("hip-runtime-amd7.1, hip-dev7.1, libc6"));
    lab.query("widget", "--requires")
        .says("hip-runtime-amd7.1")
        .says("hip-devel7.1")
        .says("libamdhip64.so.7()(64bit)")
        .omits("libhelper");
}

#[test]
fn packages_install_over_a_base_tarball_in_another_prefix() {
    let lab = Lab::new(ON_BASE);
    lab.sh("program tree/bin/w base/lib/libamdhip64.so.7 base/lib/private/libhelper.so.1; tar czf base.tar.gz -C base .");
    lab.pack(&widget(""), "--base base.tar.gz --base-prefix /opt/base --format deb,rpm")
        .succeeds()
        .says("base-unpackaged");
    for install in ["apt install ./out/*.deb", "seed_rpm; rpm -i out/*.rpm"] {
        lab.root(&format!("cp -r base /opt/base; {install}; /opt/rocm/bin/w")).says("value 5");
    }
}

#[test]
fn without_a_base_the_error_names_rocms_package() {
    let lab = Lab::new(ON_BASE);
    lab.sh("program tree/bin/w base/lib/libamdhip64.so.7");
    lab.pack(&widget(""), "").exits(1).says("--base").says("\"libamdhip64.so.7\" = \"hip-runtime-amd\"");
}

#[test]
fn a_config_needs_each_package_of_the_base_and_reports_an_unknown_one() {
    let lab = Lab::new(
        "
        for name in hip AMDDeviceLibs Odd; do
          put base/lib/cmake/$name/${name}Config.cmake '' && echo \"find_dependency($name)\" >>needs
        done
        put tree/lib/cmake/w/w-config.cmake \"$(cat needs)\"
    ",
    );
    lab.pack_tree("--base base --format deb").succeeds().says("w-config.cmake: needs cmake(Odd)");
    assert_eq!(lab.field("widget", "Depends"), "rocm-device-libs, hip-dev");
}

#[test]
fn the_base_gives_minimums_where_it_tells_its_versions() {
    let lab = Lab::new(
        "
        for name in rocprofiler-sdk amd_smi rocblas; do library base/lib/lib$name.so.1; done
        program tree/bin/w base/lib/*.so.1
        put version.cmake 'include(CMakePackageConfigHelpers)
            write_basic_package_version_file(base/lib/cmake/rocprofiler-sdk/rocprofiler-sdk-config-version.cmake
                                             VERSION 1.1.0 COMPATIBILITY SameMinorVersion)'
        cmake -P version.cmake
    ",
    );
    lab.pack_tree("--base base --format deb,rpm").succeeds();
    assert!(lab.field("widget", "Depends").starts_with("amd-smi-lib, rocblas, rocprofiler-sdk (>= 1.1.0), "));
    // The RPMs that rocm-cmake makes provide no sonames.
    lab.query("widget", "--requires").says("rocprofiler-sdk >= 1.1.0").says("rocblas\n").omits("librocblas");
}
