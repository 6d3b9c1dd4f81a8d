//! `rpath-fixer DIR`, judged by running the tree from another place with an empty environment.

use serde_json::{Value, json};

use crate::readelf::ElfReport;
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
         bin/tool: note: \"/build/lib\" is dropped, because it is outside the prefix and supplies no needed library\n\
         bin/tool: note: \"\" is dropped, because it depends on the working directory\n\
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
        ElfReport::of(&scratch, "tree/lib/private/librelay.so").run_paths,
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
        assert!(said.contains("is kept because it supplies libanswer.so"), "{said}");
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

#[test]
fn a_setgid_program_gets_absolute_entries() {
    let scratch = Scratch::new();
    scratch.library("tree/lib/private/libanswer.so", LIBRARY, "");
    scratch.cc("tree/bin/tool", PROGRAM, "-Ltree/lib/private -lanswer -Wl,-rpath,$PWD/tree/lib/private");
    // The loader is strict only where the group changes, and only root can choose any group.
    scratch.sh("[ $(id -u) != 0 ] || chgrp 34 tree/bin/tool; chmod 2755 tree/bin/tool");
    for (flags, prefix) in [("", "tree"), ("--prefix installed", "installed")] {
        scratch.sh(&format!(
            "fix tree {flags}; fix --check tree {flags}; cp -a tree/. installed; {prefix}/bin/tool"
        ));
        let lib = scratch.path(prefix).join("lib").display().to_string();
        let expected = format!("RUNPATH {lib}:{lib}/llvm/lib:{lib}/private");
        assert_eq!(ElfReport::of(&scratch, "tree/bin/tool").run_paths, [expected]);
    }
}

#[test]
fn a_program_with_appended_data_gets_only_what_it_needs_or_is_refused() {
    let scratch = Scratch::new();
    scratch.library("tree/lib/libanswer.so", LIBRARY, "");
    scratch.cc("tree/bin/plain", "int main(void) {}", "-Wl,--no-as-needed -lz");
    scratch.cc("tree/bin/linked", PROGRAM, "-Ltree/lib -lanswer -Wl,-rpath,$PWD/tree/lib");
    scratch.cc("cramped", PROGRAM, "-Ltree/lib -lanswer");
    scratch.sh("for file in tree/bin/* cramped; do echo payload >> $file; done; cp -a tree before
         fix tree; fix --check tree; cmp before/bin/plain tree/bin/plain; mv tree moved; moved/bin/linked");
    assert!(scratch.read("moved/bin/linked").ends_with(b"payload\n"));
    assert!(scratch.fails(1, "cp cramped moved/bin; fix moved").contains("cramped: data is appended"));
}

#[test]
fn a_system_folder_is_kept_only_for_a_file_that_calls_dlopen() {
    let scratch = Scratch::new();
    let opens = "#include <dlfcn.h>\nint main(void) { return !dlopen(\"UTF-16.so\", RTLD_NOW); }";
    let flags = "-Wl,-rpath,/usr/lib/x86_64-linux-gnu/gconv:/usr/no/such/folder:/tmp";
    scratch.cc("tree/host", opens, flags);
    scratch.cc("tree/plain", "int main(void) {}", flags);
    scratch.sh("fix tree; tree/host");
    let standard = "RUNPATH $ORIGIN/lib:$ORIGIN/lib/llvm/lib";
    assert_eq!(
        ElfReport::of(&scratch, "tree/host").run_paths,
        [format!("{standard}:/usr/lib/x86_64-linux-gnu/gconv")]
    );
    assert_eq!(ElfReport::of(&scratch, "tree/plain").run_paths, [standard]);
}

#[test]
fn rpath_stays_only_where_programs_lead_one_library_to_different_copies() {
    let scratch = Scratch::new();
    scratch.library("tree/a/libanswer.so", LIBRARY, "");
    scratch.library("tree/b/libanswer.so", "int answer(void) { return 7; }", "");
    scratch.library("tree/lib/librelay.so", RELAY, "-Ltree/a -lanswer");
    for copy in ["a", "b"] {
        let flags = format!(
            "-Ltree/lib -lrelay -Wl,-rpath-link,tree/a,--disable-new-dtags,-rpath,$PWD/tree/lib:$PWD/tree/{copy}"
        );
        scratch.cc(
            &format!("tree/bin/{copy}"),
            "int relay(void); int main(void) { return relay(); }",
            &flags,
        );
    }
    scratch.sh("cp -a tree before; fix tree; fix --check tree; mv tree both");
    scratch.fails(42, "both/bin/a");
    scratch.fails(7, "both/bin/b");

    scratch.sh("cp -a before tree; rm tree/bin/a; fix tree; mv tree one");
    scratch.fails(7, "one/bin/b");
    assert!(ElfReport::of(&scratch, "one/bin/b").run_paths[0].starts_with("RUNPATH"));

    // A third program finds no copy, and the library cannot be given one without hiding the other.
    scratch.sh("cp -a before tree");
    scratch.cc("tree/bin/c", RELAY_USER, "-Ltree/lib -lrelay -Wl,-rpath-link,tree/a,-rpath,$PWD/tree/lib");
    assert!(scratch.fails(1, "fix tree").contains("would hide the copy of libanswer.so"));
}
