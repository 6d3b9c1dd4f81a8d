//! CMake projects that have nothing to do with ROCm.

use super::release::Release;

fn project<'a>(sources: &'a [&'a str], init_options: &'a str) -> Release<'a> {
    Release { sources, init_options, ..Release::default() }
}

#[test]
#[ignore = "make gallery"]
fn c_ares() {
    project(&["c-ares"], "--prefix /usr").matches_cpack();
}

#[test]
#[ignore = "make gallery"]
fn cli11() {
    project(&["cli11"], "-D CLI11_BUILD_TESTS=OFF -D CLI11_BUILD_EXAMPLES=OFF").matches_cpack();
}

#[test]
#[ignore = "make gallery"]
fn cxxopts() {
    project(&["cxxopts"], "-D CXXOPTS_BUILD_TESTS=OFF -D CXXOPTS_BUILD_EXAMPLES=OFF").matches_cpack();
}

#[test]
#[ignore = "make gallery"]
fn gflags() {
    // By default it installs a file into the home folder of whoever builds it, which rocpack refuses to ship.
    project(&["gflags"], "-D REGISTER_INSTALL_PREFIX=OFF -D BUILD_PACKAGING=ON -D BUILD_SHARED_LIBS=ON")
        .matches_cpack();
}

#[test]
#[ignore = "make gallery"]
fn hiredis() {
    project(&["hiredis"], "-D DISABLE_TESTS=ON").matches_cpack();
}

#[test]
#[ignore = "make gallery"]
fn libcbor() {
    project(&["libcbor"], "--prefix /usr -D BUILD_SHARED_LIBS=ON").matches_cpack();
}

#[test]
#[ignore = "make gallery"]
fn paho_mqtt_c() {
    project(&["paho.mqtt.c"], "-D PAHO_BUILD_DEB_PACKAGE=ON -D PAHO_ENABLE_TESTING=OFF").matches_cpack();
}

#[test]
#[ignore = "make gallery"]
fn spdlog() {
    project(&["spdlog"], "-D SPDLOG_FMT_EXTERNAL=ON -D SPDLOG_BUILD_SHARED=ON -D SPDLOG_BUILD_EXAMPLE=OFF")
        .matches_cpack();
}

#[test]
fn quick_cjson() {
    project(&["cjson"], "").matches_install();
}

#[test]
#[ignore = "make gallery"]
fn cmark() {
    project(&["cmark"], "").matches_install();
}

#[test]
#[ignore = "make gallery"]
fn json_c() {
    project(&["json-c"], "").matches_install();
}

#[test]
#[ignore = "make gallery"]
fn libdeflate() {
    project(&["libdeflate"], "").matches_install();
}

#[test]
#[ignore = "make gallery"]
fn libogg() {
    project(&["libogg"], "-D BUILD_SHARED_LIBS=ON").matches_install();
}

#[test]
#[ignore = "make gallery"]
fn tinyxml2() {
    project(&["tinyxml2"], "").matches_install();
}

#[test]
#[ignore = "make gallery"]
fn utf8proc() {
    project(&["utf8proc"], "-D BUILD_SHARED_LIBS=ON").matches_install();
}
