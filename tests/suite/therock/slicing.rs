//! `artifact`: descriptors, and what they leave behind.

use std::process::Command;

use super::{files, sh};
use crate::support::{Run, Scratch};

fn slice(scratch: &Scratch, descriptor: &str, arguments: &str) -> Command {
    scratch.write("artifact.toml", descriptor);
    scratch.rocpack(&format!(
        "therock artifact --root-dir build --descriptor artifact.toml --artifact-name sdk {arguments}"
    ))
}

#[test]
fn each_component_takes_what_the_earlier_ones_leave() {
    let scratch = Scratch::new();
    sh(&scratch, "mkdir -p build/sdk/stage/share/sdk/empty; cd build/sdk/stage
        for file in lib/libsdk.so.1 lib/libsdk.a lib/cmake/sdk/plugin.so lib/cmake/sdk/config.cmake bin/tool bin/test-a \
          include/sdk.h share/doc/sdk/LICENSE .build-id/ab/cd.debug .kpack/sdk_lib.kpm .kpack/sdk_lib_gfx942.kpack; do put $file; done
        ln -s libsdk.so.1 lib/libsdk.so");
    let descriptor = r#"
        [components.test."sdk/stage"]
        [components.doc."sdk/stage"]
        [components.dev."sdk/stage"]
        [components.dbg."sdk/stage"]
        [components.run."sdk/stage"]
        include = ["bin/**", "share/sdk/**"]
        exclude = "bin/test-?"
        [components.lib."sdk/stage"]
    "#;
    slice(&scratch, descriptor, "--strict lib o/lib run o/run dbg o/dbg dev o/dev doc o/doc test o/test")
        .succeeds();
    for (component, expected) in [
        (
            "lib",
            ".kpack/sdk_lib.kpm .kpack/sdk_lib_gfx942.kpack lib/cmake/sdk/plugin.so lib/libsdk.so lib/libsdk.so.1",
        ),
        ("run", "bin/tool"),
        ("dbg", ".build-id/ab/cd.debug"),
        ("dev", "include/sdk.h lib/cmake/sdk/config.cmake lib/libsdk.a"),
        ("doc", "share/doc/sdk/LICENSE"),
        ("test", "bin/test-a"),
    ] {
        assert_eq!(files(&scratch, &format!("o/{component}/sdk/stage")), expected, "{component}");
    }
    assert!(scratch.path("o/run/sdk/stage/share/sdk/empty").is_dir());
}

#[test]
fn extends_force_include_and_default_patterns_change_the_shares() {
    let scratch = Scratch::new();
    sh(&scratch, "for file in lib/a.so lib/b.so lib/c.so notes; do put build/s/$file; done");
    let descriptor = r#"
        [components.lib.s]
        exclude = "lib/**"
        force_include = "lib/a.so"
        [components.run.s]
        include = "notes"
        force_include = "lib/a.so"
        [components.dev]
        extends = []
        s = { default_patterns = false }
        [components.extra]
        extends = "run"
        s = {}
    "#;
    slice(&scratch, descriptor, "lib o/lib run o/run dev o/dev extra o/extra doc o/doc").succeeds();
    assert_eq!(files(&scratch, "o/lib/s"), "lib/a.so");
    assert_eq!(files(&scratch, "o/run/s"), "notes");
    assert_eq!(files(&scratch, "o/dev/s"), "lib/a.so lib/b.so lib/c.so notes");
    assert_eq!(files(&scratch, "o/extra/s"), "lib/b.so lib/c.so");
    assert_eq!(scratch.read("o/doc/artifact_manifest.txt"), "\n");
}

#[test]
fn files_are_copied_with_their_modes_times_and_links_among_themselves() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        "put build/s/bin/a; chmod 750 build/s/bin/a; touch -d @1000000000.5 build/s/bin/a
        ln build/s/bin/a build/s/bin/b; put o/old/stage/stale; put o/artifact_manifest.txt old/stage",
    );
    slice(&scratch, "\u{feff}[components.run.s]\r\n\r\n", "run o").succeeds();
    assert_eq!(files(&scratch, "o"), "artifact_manifest.txt s/bin/a s/bin/b");
    sh(
        &scratch,
        "[[ o/s/bin/a -ef o/s/bin/b && ! o/s/bin/a -ef build/s/bin/a ]]; stat -c '%a %.1Y' o/s/bin/a",
    )
    .says("750 1000000000.5");
}

#[test]
fn what_is_left_behind_is_a_warning_or_with_strict_an_error() {
    let scratch = Scratch::new();
    sh(&scratch, "put build/z/lib/x.so first; put build/a/lib/x.so second; put build/z/lib/same.so; put build/a/lib/same.so
        put build/a/bin/forgotten; put build/a/meant.txt");
    let descriptor = r#"options.unmatched_exclude = "*.txt"
        [components.lib]
        z = {}
        a = {}
        absent = { optional = "windows" }
        elsewhere = { optional = ["Linux"] }
    "#;
    slice(&scratch, descriptor, "--strict lib o").exits(1).says("unclaimed-file");
    assert!(!scratch.path("o").exists());

    let outcome = slice(&scratch, descriptor, "lib o").succeeds();
    outcome.says("build/a/bin/forgotten").omits("meant.txt");
    outcome.says("`absent` does not exist").says("artifact.toml:5").omits("`elsewhere`");
    outcome.says("build/a/lib/x.so is hidden by build/z/lib/x.so").omits("same.so");
    assert_eq!(scratch.read("o/artifact_manifest.txt"), "z\na\nabsent\nelsewhere\n");
    assert_eq!(files(&scratch, "o"), "artifact_manifest.txt z/lib/same.so z/lib/x.so");
}

#[test]
fn a_wrong_descriptor_shows_its_line() {
    let scratch = Scratch::new();
    scratch.write("build/s/x", "");
    for (descriptor, line, cause) in [
        ("\n[component.lib.s]", 2, "unknown field `component`"),
        ("[options]\nunmatched = 'x'", 2, "unknown field `unmatched`"),
        ("[components.lib.s]\n\ninclud = 'x'", 3, "unknown field `includ`"),
        ("[components.lib]\ninclude = 'x'", 2, "unknown key `include`"),
        ("[components.lib.s]\ninclude = 3", 2, "a string or a list of strings"),
        ("[components]\nlib = 3", 2, "expected a map"),
        ("\n[components.lib.'../s']", 2, "without `..`"),
        ("[components.run]\nextends = 'libs'", 2, "did you mean `lib`?"),
        ("[components.doc.s]\n[components.lib]\nextends = 'dbg'", 3, "lib -> dbg -> run -> lib"),
        ("[components.own]\nextends = 'own'", 2, "own -> own"),
        ("[components.lib.s]\noptional\u{a0}= true", 2, "no-break space"),
        ("[components.lib.s", 1, "expected `]`"),
    ] {
        slice(&scratch, descriptor, "lib o").exits(2).says(&format!("artifact.toml:{line}")).says(cause);
    }
}

#[test]
fn wrong_outputs_are_refused_before_anything_is_replaced() {
    let scratch = Scratch::new();
    sh(&scratch, "put build/s/x.so; put o/kept");
    for (arguments, cause) in [
        ("lib o run", "a component has no folder"),
        ("lib o tests t", "did you mean `test`?"),
        ("lib o run build", "would delete"),
        ("lib o run .", "would delete"),
        ("lib o run o", "would delete"),
        ("lib new run new", "would delete"),
        ("lib new/inner run new", "would delete"),
        ("lib build/s", "would delete"),
        ("lib build/s/new", "output-in-input"),
        ("lib missing/../build/s/new", "output-in-input"),
    ] {
        slice(&scratch, "[components.lib.s]", arguments).exits(2).says(cause);
        assert_eq!(files(&scratch, "."), "artifact.toml build/s/x.so o/kept");
    }
}

#[test]
fn only_an_earlier_artifact_is_replaced() {
    let scratch = Scratch::new();
    sh(&scratch, "put build/s/lib/x.so; put documents/thesis; mkdir home; ln -s build/s/lib alias");
    let slice = |arguments| slice(&scratch, "[components.lib.s]", arguments);
    slice("lib o").succeeds();
    sh(&scratch, "put o/notes; put build/s/lib/y.so");
    let before = files(&scratch, ".");
    slice("run new lib documents").exits(1).says("foreign-output").says("thesis");
    slice("lib o").exits(1).says("foreign-output").says("notes").omits("x.so");
    slice("lib home").env("HOME", scratch.path("home")).exits(2).says("output-holds-input");
    slice("lib alias").exits(2).says("output-in-input");
    assert_eq!(files(&scratch, "."), before);
}

#[test]
fn runs_into_one_folder_take_turns() {
    let scratch = Scratch::new();
    scratch.write("artifact.toml", "[components.run]\ns = {}\nt = {}");
    sh(
        &scratch,
        r#"mkdir -p build/{s/a,t/b}{1..10}; touch build/{s/a,t/b}{1..10}/{1..10}
        slice() {
            therock artifact --root-dir build --descriptor artifact.toml --artifact-name a run o
            flock o diff -r --exclude='.rocpack-partial-*' --exclude=artifact_manifest.txt build o
        }
        for round in {1..5}; do
            pids=(); for run in {1..4}; do slice & pids+=($!); done
            for pid in "${pids[@]}"; do wait $pid; done
        done"#,
    );
    assert_eq!(sh(&scratch, "ls -A o").stdout, "artifact_manifest.txt\ns\nt\n");
}

#[test]
fn a_descriptor_from_windows_reads_as_any_other_unless_it_is_utf_16() {
    let scratch = Scratch::new();
    scratch.write("build/s/x.so", "");
    slice(&scratch, "\u{feff}\r\n[components.lib.s]\r\n", "lib o").succeeds();
    assert_eq!(files(&scratch, "o"), "artifact_manifest.txt s/x.so");
    scratch.write("wide.toml", b"\xff\xfe[\0");
    let arguments = "therock artifact --root-dir build --descriptor wide.toml --artifact-name a lib o";
    scratch.rocpack(arguments).exits(2).says("save it as UTF-8");
}

#[test]
fn an_empty_descriptor_or_a_lost_stage_folder_does_not_pass_for_an_artifact() {
    let scratch = Scratch::new();
    sh(&scratch, "put build/s/lib/x.so; put build/s/notes");
    slice(&scratch, "", "--strict lib o").exits(1).says("empty-descriptor");
    slice(&scratch, "[components.lib.s]", "--strict --allow unclaimed-file:notes lib o").succeeds();
    sh(&scratch, "rm -r build/s");
    slice(&scratch, "[components.lib.s]", "lib o").exits(1).says("missing-folder");
    assert_eq!(files(&scratch, "o/s"), "lib/x.so");
}
