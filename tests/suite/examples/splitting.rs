//! Splits that leave a package incomplete, as ROCm's own have done.

use crate::support::{Run, Scratch};

const PROJECT: &str = "[[project]]\nname = 'widget'\nversion = '1.0'\ntree = 'tree'";

#[test]
fn a_new_library_that_no_package_claims_stops_the_release() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -p tree/{bin,lib}
        echo 'int added(void) { return 0; }' | cc -x c - -shared -o tree/lib/libadded.so
        echo 'int added(void); int main(void) { return added(); }' | cc -x c - -Ltree/lib -ladded -o tree/bin/widget");
    let pack = |keys: &str, files: &str| {
        let package = format!("[[project.package]]\nname = 'widget'\nfiles = [{files}]");
        scratch.write("rocpack.toml", format!("{PROJECT}\n{keys}\n{package}"));
        scratch.rocpack("pack --format deb")
    };
    pack("", "'bin'").exits(1).says("lib/libadded.so");
    pack("exclude = ['lib']", "'bin'").exits(1).says("bin/widget: needs libadded.so");
    pack("", "'bin', 'lib'").succeeds();
}

#[test]
fn a_cmake_config_that_reads_a_file_of_the_tests_package_fails_verification() {
    let scratch = Scratch::new();
    scratch.write("tree/share/widget/fixtures/versions.txt", "1.0\n");
    let config = "set(share ${CMAKE_CURRENT_LIST_DIR}/../../../share)
        string(JOIN / versions ${share} widget fixtures versions.txt)
        file(READ ${versions} widget_VERSIONS)";
    scratch.write("tree/lib/cmake/widget/widget-config.cmake", config);
    let release = |keys: &str| {
        let tests = "[[project.package]]\nname = 'widget-tests'\nfiles = ['share']";
        let devel = "[[project.package]]\nname = 'widget-devel'\nfiles = ['lib/cmake']";
        scratch.write("rocpack.toml", format!("{PROJECT}\n{tests}\n{devel}\n{keys}"));
        scratch.rocpack("release --format deb")
    };
    release("").exits(1).says("widget-devel (deb)").says("versions.txt");
    release("depends = ['widget-tests']").succeeds();
}
