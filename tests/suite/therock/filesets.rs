//! `list` and `copy`.

use super::{files, sh, words};
use crate::support::{Run, Scratch};

fn two_trees() -> Scratch {
    let scratch = Scratch::new();
    sh(
        &scratch,
        "put a/bin/x old; put a/.info/version; put a/lib/y.a; ln -s lib a/lib64; put b/bin/x new; put out/stale",
    );
    scratch
}

#[test]
fn list_prints_folders_too_and_follows_no_link() {
    let scratch = two_trees();
    assert_eq!(words(&sh(&scratch, "cd a; therock list")), ".info .info/version bin bin/x lib lib/y.a lib64");
    assert_eq!(
        words(&sh(&scratch, "therock list a b --include 'bin/**' 'lib*/**' --exclude lib '**/x'")),
        "bin lib/y.a lib64"
    );
    scratch.rocpack("therock list absent").exits(1).says("absent");
}

#[test]
fn copy_links_and_replaces_unless_told_otherwise() {
    let scratch = two_trees();
    sh(
        &scratch,
        "therock copy out a --always-copy --no-remove-dest; [[ -e out/stale && ! out/bin/x -ef a/bin/x ]]",
    );
    sh(&scratch, "therock copy out a --exclude '**/*.a'; [[ out/bin/x -ef a/bin/x && -L out/lib64 ]]");
    assert_eq!(files(&scratch, "out"), ".info/version bin/x lib64");
}

#[test]
fn the_later_folder_wins_and_the_earlier_file_is_neither_changed_nor_lost_silently() {
    let scratch = two_trees();
    scratch.rocpack("therock copy out a b --strict").exits(1).says("shadowed-file");
    assert_eq!(files(&scratch, "out"), "stale");
    scratch.rocpack("therock copy out a b").succeeds().says("a/bin/x is hidden by");
    assert_eq!(scratch.read("out/bin/x"), "new\n");
    sh(&scratch, "therock copy out a --no-remove-dest --always-copy");
    assert_eq!([scratch.read("out/bin/x"), scratch.read("b/bin/x")], ["old\n", "new\n"]);
}

#[test]
fn copy_neither_deletes_its_input_nor_copies_its_output() {
    let scratch = two_trees();
    scratch.rocpack("therock copy a a/bin").exits(2).says("would delete");
    scratch.rocpack("therock copy a/lib a").exits(2).says("would delete").says("y.a");
    scratch.rocpack("therock copy out a").env("HOME", scratch.path("out")).exits(2).says("would delete");
    assert_eq!([files(&scratch, "a/lib"), files(&scratch, "out")], ["y.a", "stale"]);
    sh(&scratch, "cd b; therock copy inner; therock copy inner");
    sh(&scratch, "cd b; put inner/stale; therock copy inner --exclude 'inner/**'");
    assert_eq!(files(&scratch, "b"), "bin/x inner/bin/x");
}

#[test]
fn what_a_killed_run_has_left_goes_and_what_a_live_one_holds_stays() {
    let scratch = two_trees();
    sh(
        &scratch,
        "put out/.rocpack-partial-killed/half; put out/.rocpack-partial-live/half
        flock out/.rocpack-partial-live \"$ROCPACK\" therock copy out b",
    );
    assert_eq!(files(&scratch, "out"), ".rocpack-partial-live/half bin/x");
}
