//! `--build-in`.

use super::fixture::*;
use crate::support::{Run, Scratch, checkout};

#[test]
fn a_system_that_cannot_be_had_is_named() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    widget(&scratch, "");
    for (system, cause) in
        [("distro", "--distro"), ("debain-12", "did you mean"), ("./root.tar", "./root.tar")]
    {
        rocpack(&scratch, &format!("build --build-in {system}")).exits(2).says(cause);
    }
}

#[test]
fn slow_a_clean_system_has_only_what_is_declared() {
    let scratch = Scratch::new();
    let body =
        "find_package(ZLIB REQUIRED)\nadd_executable(widget main.c)\ntarget_link_libraries(widget ZLIB::ZLIB)
install(TARGETS widget)\nif(FETCH)\nfile(DOWNLOAD http://localhost:9/data data)\nendif()";
    c_project(&scratch, "widget", body);
    scratch.write("widget/main.c", "#include <zlib.h>\nint main(void) { return !zlibVersion(); }");
    let pack = |keys, more: &str| {
        widget(&scratch, keys);
        rocpack(&scratch, &format!("pack --build-in debian-12 --format deb {more}"))
    };
    let log = scratch.path(".rocpack/systems/debian-12/builds/default/widget/logs/configure.log");
    pack("", "").exits(1).says(r#"build-depends = ["zlib1g-dev"]"#).says(log.to_str().unwrap());
    pack("build-depends = ['no-such-package']", "")
        .exits(1)
        .says("missing-build-dependency")
        .says("no-such-package");
    let declared = "build-depends = ['zlib1g-dev']";
    pack(declared, "-D FETCH=1").exits(1).says("http://localhost:9/data").says("downloads = ");
    pack(declared, "").succeeds();
    scratch.sh("dpkg-deb --field out/*deb12*.deb Depends").says("zlib1g");
    pack(declared, "").succeeds().says("Up to date").says("(unchanged)");
}

#[test]
fn slow_a_machine_without_a_compiler_releases_for_two_distributions_and_another_user_rebuilds() {
    let scratch = Scratch::new();
    let script = "apt-get update -qq; apt-get install -qy --no-install-recommends bubblewrap mmdebstrap fakechroot fakeroot
        apt-get install -qy --no-install-recommends dpkg-dev xz-utils; tests/get-source.sh /srv trixie rocm-cmake
        if command -v cc c++ cmake; then exit 1; fi; tests/clean-room.sh /srv/trixie/rocm-cmake";
    let mut fresh = scratch.command(checkout("dist/fresh.sh"));
    fresh
        .args(["--with", env!("CARGO_BIN_EXE_rocpack"), "bash", "-ec", script])
        .succeeds()
        .says("Reproduced");
}
