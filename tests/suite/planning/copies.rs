//! Which of several copies of a library a program gets.

use super::lab::{Lab, widget};
use crate::support::Run;

const GEAR: &str = "[[project]]\nname = 'gear'\nversion = '2'\ntree = 'gear'";

#[test]
fn the_bases_public_copy_beats_another_projects_private_one() {
    let lab = Lab::new(
        "VALUE=5 library base/lib/libamdhip64.so.7; library gear/share/gear/mocks/libamdhip64.so.7
        program tree/bin/w base/lib/libamdhip64.so.7",
    );
    lab.pack(&widget(GEAR), "--base base --format deb,tgz").succeeds();
    assert!(lab.field("widget", "Depends").starts_with("hip-runtime-amd, libc6"));
    lab.sh("for archive in out/*.tar.gz; do tar xf $archive -C base; done; base/bin/w").says("value 5");
}

#[test]
fn the_dependency_is_on_the_copy_that_the_run_path_names() {
    let lab = Lab::new(
        "library gear/lib/a/libx.so.1; VALUE=2 library gear/lib/b/libx.so.1; library gear/lib/libx.so.1
        program tree/bin/w gear/lib/b/libx.so.1 -Wl,-rpath,$PWD/gear/lib/b",
    );
    let packages = "[[project.package]]\nname = 'gear'\nrest = true
        [[project.package]]\nname = 'gear-b'\nfiles = ['lib/b']";
    lab.pack(&widget(&format!("{GEAR}\n{packages}")), "--format deb").succeeds();
    lab.root("dpkg -i out/{widget,gear-b}_*.deb; /opt/rocm/bin/w").says("value 2");
}

#[test]
fn sysroots_and_stubs_are_for_linkers_only() {
    let lab = Lab::new(
        "library tree/sysroot/lib/libc.so.6 -nostdlib; library tree/lib/stubs/libz.so.1; program tree/bin/w -l:libz.so.1",
    );
    lab.pack_tree("--format deb").succeeds();
    let depends = lab.field("widget", "Depends");
    assert!(depends.contains("libc6") && depends.contains("zlib1g"), "{depends}");
    lab.root("dpkg -i out/*.deb; /opt/rocm/bin/w").says("value 0");
}
