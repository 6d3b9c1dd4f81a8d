//! The registry of codes, as `explain` and `--allow` use it.

use crate::support::{Run, Scratch};

#[test]
fn explain_knows_a_code_and_suggests_one_for_a_typo() {
    let scratch = Scratch::new();
    let code = scratch.rocpack("explain setuid --json").succeeds().json();
    assert_eq!((&code["code"], &code["severity"]), (&"setuid".into(), &"error".into()));
    scratch.rocpack("explain setiud").exits(2).says("did you mean `setuid`?");
}

#[test]
fn every_allow_option_refuses_an_unknown_code() {
    let scratch = Scratch::new();
    for command in ["pack --tree .", "check .", "release", "therock dist", "therock packages"] {
        scratch.rocpack(&format!("{command} --allow dangling-lnk")).exits(2).says("`dangling-link`");
    }
    scratch.write(
        "rocpack.toml",
        "[release]\nallow = [\"dangling-lnk\"]\n[[project]]\nname = \"tool\"\ntree = \".\"\n",
    );
    scratch.rocpack("plan").exits(2).says("`dangling-link`").says("rocpack.toml:2");
}
