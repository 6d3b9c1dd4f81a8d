//! patchelf's flags, beside patchelf.

use crate::readelf::ElfReport;
use crate::support::{LIBRARY, Scratch};

#[test]
fn each_flag_does_what_patchelf_does() {
    let scratch = Scratch::with_pair("", "");
    scratch.library("again/libanswer.so", LIBRARY, "");
    scratch.library("foreign/libanswer.so", LIBRARY, "-m32");
    let folders = "/missing:$PWD/foreign:$PWD/lib:'$ORIGIN/x':$PWD/again";
    let calls = [
        "--set-rpath /a:/b",
        "--set-rpath /first --set-rpath /last",
        "--force-rpath --set-rpath /a",
        "--add-rpath '$ORIGIN/more'",
        "--add-rpath /more --force-rpath",
        "--remove-rpath",
        "--shrink-rpath",
        "--shrink-rpath --allowed-rpath-prefixes /usr:$PWD/ag",
        "--print-rpath",
        "--print-needed",
        "--print-soname",
    ];
    for link in
        [String::new(), format!("-Wl,-rpath,{folders}"), format!("-Wl,--disable-new-dtags,-rpath,{folders}")]
    {
        scratch.library(
            "user.so",
            "int answer(); int f() { return answer(); }",
            &format!("-Llib -lanswer {link}"),
        );
        for call in calls {
            let [ours, theirs] = ["fix", "patchelf"].map(|tool| {
                scratch.sh(&format!(
                    "cp user.so copy; {tool} {call} copy; readelf -d copy | grep -o '(R.*PATH).*' || echo none"
                ))
            });
            assert_eq!(ours, theirs, "{call} after {link}");
        }
    }
}

#[test]
fn an_empty_run_path_is_kept_as_one() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,/old");
    scratch.sh("fix --set-rpath '' program");
    assert_eq!(ElfReport::of(&scratch, "program").run_paths, ["RUNPATH "]);
    assert_eq!(scratch.sh("fix --add-rpath /only program; fix --print-rpath program"), "/only\n");
}

#[test]
fn output_leaves_the_input_alone() {
    let scratch = Scratch::with_pair("", "");
    let before = scratch.read("program");
    scratch.sh("fix --set-rpath '$ORIGIN/lib' --output edited program; ./edited");
    scratch.sh("fix --remove-rpath --output same program; cmp same program");
    assert!(
        scratch.fails(1, "fix --remove-rpath --output no/folder program").contains("cannot write no/folder")
    );
    assert!(scratch.read("program") == before);
}

#[test]
fn a_file_that_is_named_twice_is_edited_once_and_links_stay_links() {
    let scratch = Scratch::with_pair("", "");
    scratch
        .sh("ln -s program link; fix --add-rpath /once link program ./program lib/libanswer.so; [ -L link ]");
    assert_eq!(scratch.sh("fix --print-rpath program lib/libanswer.so"), "/once\n/once\n");
}

#[test]
fn a_bad_file_is_named_and_does_not_stop_the_others() {
    let scratch = Scratch::with_pair("", "");
    let said = scratch.fails(1, "mkfifo pipe; fix --set-rpath /new source.c missing pipe lib program");
    for complaint in
        ["source.c: not an ELF file", "missing: No such file", "pipe: not an ELF", "lib: not an ELF"]
    {
        assert!(said.contains(complaint), "{said}");
    }
    assert_eq!(ElfReport::of(&scratch, "program").run_paths, ["RUNPATH /new"]);
}

#[test]
fn a_run_path_from_a_file_is_read_as_editors_save_it() {
    let scratch = Scratch::with_pair("", "");
    scratch.write("path.txt", "\u{feff}/a:/b\r\n");
    assert_eq!(scratch.sh("fix --set-rpath @path.txt program; fix --print-rpath program"), "/a:/b\n");
}

#[test]
fn wrong_usage_says_what_is_wrong() {
    let scratch = Scratch::with_pair("", "");
    for (call, message) in [
        ("--set-interpreter /x program", "--set-interpreter is a patchelf flag"),
        ("--set-rpath /x --add-needed libx.so program", "--add-needed is a patchelf flag"),
        ("--set-rpath /x --remove-rpath program", "cannot be used with"),
        ("--check --set-rpath /x program", "cannot be used with"),
        ("--remove-rpath --output x program program", "one input file"),
        ("program", "program is a file"),
        ("nowhere", "no such folder"),
        ("lib .", "one tree at a time"),
    ] {
        let said = scratch.fails(2, &format!("fix {call}"));
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn with_json_wrong_usage_is_a_document() {
    let scratch = Scratch::new();
    for (call, cause) in
        [("--json", "<DIR_OR_FILE>"), ("--chekc --json .", "'--chekc'"), ("--json nowhere", "nowhere")]
    {
        let said = scratch.fails(2, &format!("fix {call} 2>/dev/null"));
        let finding = &serde_json::from_str::<serde_json::Value>(&said).unwrap()["findings"][0];
        assert!(finding["cause"].as_str().unwrap().contains(cause), "{said}");
        assert!(finding["code"] == "usage" && finding["help"].is_string(), "{said}");
    }
    assert_eq!(scratch.fails(2, "fix -- --json 2>/dev/null"), "");
}

#[test]
fn the_systems_errors_come_with_advice() {
    let said = Scratch::new().fails(1, "fix --print-rpath missing");
    assert!(said.contains("; check that the path"), "{said}");
}

#[test]
fn the_man_page_and_the_completions_have_the_flags() {
    let scratch = Scratch::new();
    let page = scratch.sh("fix --man");
    assert!(page.contains(".TH rpath-fixer 1") && page.contains(r"\-\-shrink\-rpath"), "{page}");
    let complete = ". ./script; COMP_WORDS=(rpath-fixer --shr) COMP_CWORD=1; \
        $(complete -p rpath-fixer | grep -o \"_rpath[^ ]*\") rpath-fixer --shr rpath-fixer; echo $COMPREPLY";
    assert_eq!(
        scratch.sh(&format!("fix --completions bash >script; bash -c '{complete}'")),
        "--shrink-rpath\n"
    );
}
