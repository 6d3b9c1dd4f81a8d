//! `rpath-fixer DIR`, judged by running the tree from another place with an empty environment.

use serde_json::{Value, json};

use crate::judge::Reading;
use crate::support::{LIBRARY, PROGRAM, Scratch};

const RELAY: &str = "int answer(void); int relay(void) { return answer(); }";
const RELAY_USER: &str = "int relay(void); int main(void) { return relay() != 42; }";

/// `bin/tool` needs a private library, which needs one in `lib/llvm/lib`.
fn chain() -> Scratch {
    let scratch = Scratch::new();
    scratch.library("tree/lib/llvm/lib/libanswer.so", LIBRARY, "");
    scratch.library("tree/lib/private/librelay.so", RELAY, "-Ltree/lib/llvm/lib -lanswer");
    let flags =
        "-Ltree/lib/private -lrelay -Wl,-rpath-link,tree/lib/llvm/lib,-rpath,/build/lib::/opt/rocm/plugins";
    scratch.cc("tree/bin/tool", RELAY_USER, flags);
    scratch
}

#[test]
fn the_whole_closure_loads_after_a_move_and_a_second_run_changes_nothing() {
    let scratch = chain();
    scratch.sh("cp -a tree before");
    let listed = scratch.fails(1, "fix --check tree");
    scratch.sh("diff -r before tree");
    assert_eq!(scratch.sh("fix tree"), listed.replace("would change", "changed"));
    assert_eq!(
        listed,
        "bin/tool: RUNPATH /build/lib::/opt/rocm/plugins -> RUNPATH \
         $ORIGIN/../lib:$ORIGIN/../lib/llvm/lib:$ORIGIN/../lib/private:$ORIGIN/../plugins\n\
         bin/tool: note: \"/build/lib\" goes, because it is outside the prefix and supplies no needed library\n\
         bin/tool: note: \"\" goes, because it depends on the working directory\n\
         lib/llvm/lib/libanswer.so: none -> RUNPATH $ORIGIN/../..:$ORIGIN\n\
         lib/private/librelay.so: none -> RUNPATH $ORIGIN/..:$ORIGIN/../llvm/lib\n\
         3 would change, 0 already right\n"
    );
    scratch.sh("cp -a tree moved; env -i moved/bin/tool");
    assert_eq!(
        scratch.sh("fix --check tree; fix tree; diff -r tree moved").matches("3 already right").count(),
        2
    );
}

#[test]
fn a_deeply_nested_module_finds_a_bundled_library() {
    let scratch = Scratch::new();
    scratch.library("tree/lib/rocm_sysdeps/lib/libanswer.so", LIBRARY, "");
    scratch.library(
        "tree/lib/python3.12/site-packages/p/m.so",
        RELAY,
        "-Ltree/lib/rocm_sysdeps/lib -lanswer",
    );
    let opens =
        "#include <dlfcn.h>\nint main(int count, char **words) { return !dlopen(words[1], RTLD_NOW); }";
    scratch.cc("open", opens, "");
    scratch.fails(1, "./open tree/lib/python3.12/site-packages/p/m.so");
    scratch.sh("fix tree; mv tree moved; env -i ./open moved/lib/python3.12/site-packages/p/m.so");
}

#[test]
fn rpath_beats_a_decoy_on_the_library_path_and_runpath_does_not() {
    let scratch = chain();
    scratch.library("decoy/libanswer.so", "int answer(void) { return 0; }", "");
    scratch.fails(1, "fix tree > /dev/null; LD_LIBRARY_PATH=decoy tree/bin/tool");
    scratch.sh("fix --force-rpath tree; LD_LIBRARY_PATH=decoy tree/bin/tool");
    assert_eq!(
        Reading::of(&scratch, "tree/lib/private/librelay.so").run_paths,
        ["RPATH $ORIGIN/..:$ORIGIN/../llvm/lib"]
    );
}

#[test]
fn hard_links_work_from_each_place_and_one_outside_is_spared() {
    let scratch = chain();
    let before = scratch.read("tree/bin/tool");
    scratch.sh(
        "mkdir -p tree/libexec/a; ln tree/bin/tool tree/libexec/a/tool; ln tree/bin/tool outside
         fix tree; fix --check tree; tree/bin/tool; tree/libexec/a/tool; [ tree/bin/tool -ef tree/libexec/a/tool ]",
    );
    assert!(scratch.read("outside") == before);
}

#[test]
fn a_library_that_is_opened_through_a_symlink_elsewhere_finds_its_needs() {
    let scratch = chain();
    scratch.sh("mkdir -p tree/deep/down/here; mv tree/lib/private/librelay.so tree/deep/down/here
         ln -s ../deep/down/here/librelay.so tree/lib; fix tree; fix --check tree; env -i tree/bin/tool");
}

#[test]
fn a_base_supplies_libraries_and_is_not_changed() {
    let scratch = Scratch::new();
    scratch.library("base/lib/deps/libanswer.so", LIBRARY, "");
    scratch.cc("tree/bin/tool", PROGRAM, "-Lbase/lib/deps -lanswer");
    let before = scratch.read("base/lib/deps/libanswer.so");
    scratch.sh("fix tree --base base; cp -r base/lib tree; tree/bin/tool");
    assert!(scratch.read("base/lib/deps/libanswer.so") == before);
}

#[test]
fn an_outside_entry_stays_while_it_supplies_a_library_unless_it_is_dropped() {
    let scratch = Scratch::new();
    scratch.library("vendor/libanswer.so", LIBRARY, "");
    scratch.cc("tree/bin/tool", PROGRAM, "-Lvendor -lanswer -Wl,-rpath,$PWD/vendor");
    for flags in ["", "--prefix vendor"] {
        let said = scratch.sh(&format!("fix tree {flags}; fix --check tree {flags}; tree/bin/tool"));
        assert!(said.contains("stays because it supplies libanswer.so"), "{said}");
    }
    assert!(scratch.sh("fix tree --drop .").contains("is a build, source or stage folder"));
    scratch.fails(127, "tree/bin/tool");
}

#[test]
fn json_tells_of_changed_foreign_and_damaged_files() {
    let scratch = Scratch::with_pair("", "");
    scratch.library("lib/i386/libanswer.so", LIBRARY, "-m32");
    let foreign = scratch.read("lib/i386/libanswer.so");
    let output = scratch.output("head -c 3000 program > cut; fix . --json --extra plugins");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("./cut: truncated ELF file"));

    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["counts"], json!({ "changed": 2, "unchanged": 0, "foreign": 1, "failed": 1 }));
    let entries = ["$ORIGIN/lib", "$ORIGIN/lib/llvm/lib", "$ORIGIN/plugins"];
    assert_eq!(
        report["files"][3],
        json!({ "path": "program", "hard_links": [], "status": "changed", "old": null,
                "new": { "tag": "runpath", "entries": entries }, "notes": [] })
    );
    assert!(scratch.read("lib/i386/libanswer.so") == foreign);
}
