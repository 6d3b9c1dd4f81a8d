//! What `docs/commands.md` says of output, for every command.

use std::collections::BTreeSet;
use std::sync::Mutex;

use formats::read::{Package, packages_in};
use rocpack_core::event::{Event, Observer};

use crate::support::{Run, Scratch, checkout};

/// In an order in which each finds its input.
const CALLS: [&str; 29] = [
    "init widget-1.0 --out new/",
    "matrix",
    "doctor",
    "build",
    "plan",
    "pack",
    "release --format tgz --scenario install",
    "rebuild out",
    "check out",
    "verify out --format tgz --scenario install",
    "inspect out/widget-1.0-Linux.tar.gz",
    "diff out out",
    "report --out pages/",
    "repo out",
    "merge out --out merged",
    "distro",
    "explain setuid",
    "completions bash",
    "man pages",
    "therock artifact --root-dir . --descriptor artifact.toml --artifact-name w run parts/w_run_generic",
    "therock artifact-archive parts/w_run_generic -o w_run_generic.tar.zst",
    "therock artifact-flatten w_run_generic.tar.zst -o flat",
    "therock artifact-flatten-split w_run --artifacts-dir parts -o flat",
    "therock split --artifact-dir parts/w_run_generic --artifact-prefix w_run --output-dir split",
    "therock list flat",
    "therock copy copied flat",
    "therock dist parts --family gfx942 --version 7.1.0 --out dist",
    "therock packages --artifacts-dir parts --dest-dir native --pkg-type deb --rocm-version 7.1.0",
    "therock wheels --artifact-dir parts --dest-dir python --version 7.1.0 --templates templates --lists lists.toml",
];

pub fn with_inputs() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("widget-1.0/share/widget/notes", "text");
    scratch.write("rocpack.toml", "[[project]]\nname = 'widget'\nversion = '1.0'\ntree = 'widget-1.0'");
    scratch.write("artifact.toml", "[components.run.'widget-1.0/share']");
    scratch.write("lists.toml", "profiler.run = ['w']");
    scratch.write("parts/base_lib_generic/artifact_manifest.txt", "stage");
    scratch.write("parts/base_lib_generic/stage/share/therock/therock_manifest.json", "{}");
    std::os::unix::fs::symlink(checkout("tests/suite/wheels/templates"), scratch.path("templates")).unwrap();
    scratch.write(
        "package.json",
        r#"[{"Package": "amdrocm-w", "Artifactory": [
            {"Artifact": "w", "Artifact_Subdir": [{"Name": "widget-1.0", "Components": ["run"]}]}]}]"#,
    );
    scratch
}

#[test]
fn no_command_lacks_a_call() {
    let name = |call: &&'static str| call.trim_start_matches("therock ").split(' ').next().unwrap();
    let parser = rocpack::cli::command();
    let of_therock = parser.find_subcommand("therock").unwrap().get_subcommands();
    let commands = parser.get_subcommands().chain(of_therock).filter(|command| !command.has_subcommands());
    let commands: BTreeSet<_> = commands.map(clap::Command::get_name).collect();
    assert_eq!(commands, CALLS.iter().map(name).collect());
}

#[test]
fn json_is_alone_on_standard_output_and_a_log_is_plain() {
    let scratch = with_inputs();
    for call in CALLS {
        let mut command = scratch.rocpack(&format!("{call} --json --verbose"));
        command.env("GITHUB_ACTIONS", "true").succeeds().omits("\x1b").omits("\r").json();
    }
    assert!(scratch.path("new/rocpack.toml").exists() && scratch.path("pages/report.html").exists());
    let refusal = scratch.rocpack("build absent.toml --json").exits(2).json();
    assert_eq!(refusal["findings"][0]["code"], "no-manifest");
}

#[test]
fn closed_pipes_change_no_exit_status() {
    let scratch = with_inputs();
    for (call, status) in CALLS.map(|call| (call, 0)).into_iter().chain([("--help", 0), ("build absent", 2)])
    {
        let (_, closed) = std::io::pipe().unwrap();
        scratch.rocpack(call).stdout(closed.try_clone().unwrap()).stderr(closed).exits(status);
    }
}

#[test]
fn a_terminal_gets_colour_and_a_progress_bar() {
    let scratch = with_inputs();
    scratch.sh("truncate -s 20M widget-1.0/share/widget/large");
    let on_terminal = |variables: &str, arguments: &str| {
        let command = format!("TERM=xterm {variables} $ROCPACK {arguments}");
        scratch.sh(&format!("unset NO_COLOR; rm -rf out; script -qec '{command}' /dev/null"))
    };
    on_terminal("", "pack --format tgz").says("\x1b[1;32m").says("/s, ").says(" left");
    on_terminal("NO_COLOR=1", "pack --format tgz").says("Writing").omits("\x1b[1;32m");
    on_terminal("", "pack --format tgz --quiet")
        .says("widget-1.0-Linux.tar.gz")
        .omits("Writing")
        .omits(" left");
    scratch.rocpack(CALLS.iter().find(|call| call.starts_with("therock artifact ")).unwrap()).succeeds();
    scratch.sh("mv out old");
    for call in [
        "therock artifact-archive parts/w_run_generic -o w_run_generic.tar.zst",
        "therock artifact-flatten w_run_generic.tar.zst -o flat",
        "therock dist w_run_generic.tar.zst --family gfx942 --version 7.1.0",
        "inspect old/*.tar.gz",
        "diff old old",
        "report old",
        "check old",
    ] {
        on_terminal("", call).says("/s, ").says(" left");
    }
}

#[test]
fn progress_moves_inside_one_large_file_of_any_format() {
    #[derive(Default)]
    struct Tenths(Mutex<BTreeSet<u64>>);
    impl Observer for Tenths {
        fn notify(&self, event: Event<'_>) {
            if let Event::Progress { done, total } = event {
                self.0.lock().unwrap().insert(10 * done / total);
            }
        }
    }
    let scratch = with_inputs();
    scratch.sh("head -c 24M /dev/urandom >widget-1.0/share/widget/large; $ROCPACK pack --format deb,rpm");
    for package in packages_in(&scratch.path("out")).unwrap() {
        let tenths = Tenths::default();
        Package::open(&package).unwrap().unpack(&scratch.path("files"), &tenths).unwrap();
        let tenths = tenths.0.into_inner().unwrap();
        assert!(tenths.len() > 6 && tenths.last() == Some(&10), "{package:?}: {tenths:?}");
    }
}

#[test]
fn github_actions_gets_an_annotation_with_the_line() {
    let scratch = Scratch::new();
    scratch.write("rocpack.toml", "[[project]]\nnam = 'widget'");
    scratch.rocpack("build").exits(2).omits("::error");
    let outcome = scratch.rocpack("build").env("GITHUB_ACTIONS", "true").exits(2);
    outcome.says("::error title=unknown-key,file=rocpack.toml,line=2::");
}
