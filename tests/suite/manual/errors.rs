//! Every error names its cause and says what to do next: each path of each command is given wrong in each way.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rocpack_core::error::UNFORESEEN;

use super::output::with_inputs;
use crate::support::{Run, Scratch};

const MAKE_BAD_PATHS: &str = "
    : >empty-file; echo hello >text-file; echo hello >locked-file; mkfifo pipe; ln -s loop loop
    mkdir empty-folder locked-folder read-only; chmod 0 locked-file locked-folder; chmod 555 read-only";

/// Wrong for any command, each with the help that it needs.
const UNREACHABLE: [(&str, &str); 3] =
    [("loop", "symbolic link"), ("text-file/below", "needs a folder"), ("locked-folder", "owner and mode")];

const TEXT: &str = "absent text-file locked-file empty-folder";
const PACKAGE: &str = "absent empty-file text-file locked-file pipe";
const PACKAGE_OR_FOLDER: &str = "absent empty-file text-file locked-file pipe empty-folder";
const FOLDER: &str = "absent text-file";
const FULL_FOLDER: &str = "absent text-file empty-folder";
const NEW_FOLDER: &str = "text-file read-only read-only/new";
const NEW_FILE: &str = "read-only read-only/new";

/// A call, and the paths that it must refuse in place of `@`.
const CALLS: &[(&str, &str)] = &[
    ("init @ --out new.toml", FULL_FOLDER),
    ("init widget-1.0 --out @", "text-file read-only read-only/new"),
    ("matrix @", TEXT),
    ("build @", "absent empty-file text-file locked-file empty-folder"),
    ("build --work-dir @", NEW_FOLDER),
    ("build --base @", PACKAGE_OR_FOLDER),
    ("plan @", TEXT),
    ("pack @", TEXT),
    ("pack --name widget --version 1 --tree @", PACKAGE),
    ("pack --name widget --version 1 --tree widget-1.0 --out @", NEW_FOLDER),
    ("release @", TEXT),
    ("check @", PACKAGE_OR_FOLDER),
    ("check out --base @", PACKAGE),
    ("verify @", PACKAGE_OR_FOLDER),
    ("inspect @", PACKAGE_OR_FOLDER),
    ("diff @ out", FULL_FOLDER),
    ("diff out/widget-1.0-Linux.sh @", PACKAGE_OR_FOLDER),
    ("report @", FULL_FOLDER),
    ("report --previous @", FULL_FOLDER),
    ("report --out @", "text-file read-only read-only/new"),
    ("repo @", FULL_FOLDER),
    ("repo out --out @", "text-file read-only/new"),
    ("merge @ --out merged", FULL_FOLDER),
    ("merge out --out @", NEW_FOLDER),
    ("merge out --out merged --summary @", NEW_FILE),
    ("man @", NEW_FOLDER),
    ("therock artifact --artifact-name w --descriptor artifact.toml run sliced --root-dir @", FOLDER),
    ("therock artifact --artifact-name w --root-dir . run sliced --descriptor @", TEXT),
    ("therock artifact --artifact-name w --root-dir . --descriptor artifact.toml run @", NEW_FOLDER),
    ("therock artifact-archive @ -o w.tar.zst", FULL_FOLDER),
    ("therock artifact-archive parts/w_run_generic -o @", "pipe read-only read-only/new"),
    ("therock artifact-archive parts/w_run_generic -o w.tar.zst --hash-file @", NEW_FILE),
    ("therock artifact-flatten @ -o flat", PACKAGE_OR_FOLDER),
    ("therock artifact-flatten parts/w_run_generic -o @", NEW_FOLDER),
    ("therock artifact-flatten-split w --artifacts-dir @ -o flat", FOLDER),
    ("therock list @", FOLDER),
    ("therock copy copied @", FOLDER),
    ("therock copy @ widget-1.0", NEW_FOLDER),
    ("therock dist --family gfx942 --version 7.1.0 @", FULL_FOLDER),
    ("therock dist --family gfx942 --version 7.1.0 --base @", PACKAGE_OR_FOLDER),
    ("therock dist --family gfx942 --version 7.1.0 parts --overlay @", FULL_FOLDER),
    ("therock dist --family gfx942 --version 7.1.0 parts --out @", NEW_FOLDER),
    ("therock packages --pkg-type deb --rocm-version 7.1.0 --dest-dir native --artifacts-dir @", FULL_FOLDER),
    ("therock packages --pkg-type deb --rocm-version 7.1.0 --artifacts-dir parts --dest-dir @", NEW_FOLDER),
    (
        "therock packages --pkg-type deb --rocm-version 7.1.0 --artifacts-dir parts --dest-dir native --package-json @",
        TEXT,
    ),
];

/// The error of `call`, which runs without root's power over files.
fn refusal(scratch: &Scratch, call: &str) -> Result<serde_json::Value, String> {
    let mut command = scratch.command("unshare");
    command.args(["--map-user=1", "--map-group=1", env!("CARGO_BIN_EXE_rocpack"), "--json"]);
    let output = command.args(shlex::split(call).unwrap()).output().unwrap();
    let said = || format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    let document: serde_json::Value = serde_json::from_slice(&output.stdout).map_err(|_| said())?;
    let error = document["findings"].as_array().into_iter().flatten().find(|it| it["severity"] == "error");
    error.filter(|_| matches!(output.status.code(), Some(1 | 2))).cloned().ok_or_else(said)
}

/// What is amiss with the error of `call`, which must name `culprit` and have help that holds `advice`.
fn fault(scratch: &Scratch, call: &str, culprit: &str, advice: &str) -> Option<String> {
    let error = match refusal(scratch, call) {
        Ok(error) => error,
        Err(said) => return Some(format!("{call}: {said}")),
    };
    let helps = error["help"].as_str().is_some_and(|help| help != UNFORESEEN && help.contains(advice));
    let names_it = format!("{} {}", error["place"], error["cause"]).contains(culprit);
    (!helps || !names_it).then(|| format!("{call}: {error}"))
}

#[test]
fn a_bad_path_is_named_and_gets_help() {
    let faults_of = |scratch: &Scratch, (call, paths): &(&str, &str)| {
        let cases = paths.split(' ').map(|path| (path, "")).chain(UNREACHABLE);
        let cases = cases.map(|(path, advice)| (path, path.trim_end_matches("/new"), advice));
        let judge = |(path, culprit, advice)| fault(scratch, &call.replace('@', path), culprit, advice);
        cases.chain([("''", "value is required", "--help")]).filter_map(judge).collect::<Vec<_>>()
    };
    let scratch = with_inputs();
    scratch.sh(MAKE_BAD_PATHS);
    scratch.rocpack("pack").succeeds();
    let slice =
        "therock artifact --root-dir . --descriptor artifact.toml --artifact-name w run parts/w_run_generic";
    scratch.rocpack(slice).succeeds();
    let faults: Vec<_> = CALLS.iter().flat_map(|row| faults_of(&scratch, row)).collect();
    scratch.sh("chmod 755 locked-folder");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_bad_value_is_named_and_gets_help() {
    let scratch = with_inputs();
    scratch.write("gpus.toml", "[release]\ngpu-targets = ['gfx9422']\n[[project]]\nname = 'widget'");
    scratch.write("damaged/release.json", "{");
    scratch.write("table.toml", "project = [1]");
    let package = "[[project.package]]\nname = 'widget'\nrest = true\nfile = [{ source = 'damaged', destination = 'x' }]";
    scratch.write(
        "folder.toml",
        format!("[[project]]\nname = 'widget'\nversion = '1'\ntree = 'widget-1.0'\n{package}"),
    );
    scratch.rocpack("pack --format deb").succeeds();
    scratch.sh(r#"sed -i 's/"mtime": [0-9]*/"mtime": 999999999999999/' out/release.json"#);
    for (call, culprit, advice) in [
        ("pack widget-1.0", "widget-1.0", "--tree"),
        ("plan gpus.toml", "gfx9422", "gfx942"),
        ("plan table.toml", "table.toml", "name ="),
        ("merge damaged", "release.json", "pack"),
        ("merge out --out merged", "release.json", "pack"),
        ("plan folder.toml", "damaged", "`source`"),
        ("pack --tree widget-1.0 --name widget --version one", "one", "1.2"),
        ("therock dist . --family gfx9422 --version 7.1.0", "gfx9422", "gfx942"),
        ("therock artifact-archive . -o a.tar.zst --compression-level 99", "level", "--compression-level"),
    ] {
        assert_eq!(fault(&scratch, call, culprit, advice), None);
    }
}

#[test]
fn an_output_folder_need_not_be_utf8() {
    let scratch = with_inputs();
    scratch.rocpack("pack --format deb").succeeds();
    for (call, out) in [("repo out --out", "repo"), ("man", "man"), ("init widget-1.0 --out", "new.toml")] {
        let out = Path::new(OsStr::from_bytes(b"caf\xe9")).join(out);
        let document = scratch.rocpack(&format!("--json {call}")).arg(out).succeeds().json();
        assert!(document.to_string().contains("caf\u{fffd}/"), "{document}");
    }
}

#[test]
fn a_command_line_that_cannot_be_parsed_gives_the_usual_document() {
    let scratch = Scratch::new();
    for (call, cause, help) in [
        ("--json", "subcommand", "rocpack --help"),
        ("--json therock", "subcommand", "rocpack therock --help"),
        ("pak --json", "'pak'", "'pack'"),
        ("inspect --json", "<PACKAGE>", "rocpack inspect --help"),
        ("pack --formats deb --json", "'--formats'", "'--format'"),
        ("pack --jobs none --json", "'none'", "rocpack pack --help"),
    ] {
        let document = scratch.rocpack(call).exits(2).json();
        let [finding]: [rocpack_core::Diagnostic; 1] =
            serde_json::from_value(document["findings"].clone()).unwrap();
        assert!(finding.blocks() && finding.code == "usage" && finding.cause.contains(cause), "{document}");
        assert!(finding.help.unwrap().contains(help), "{document}");
    }
    for call in ["pak", "inspect a -- --json"] {
        assert_eq!(scratch.rocpack(call).exits(2).stdout, "");
    }
    scratch.rocpack("--json --help").succeeds().says("Usage:").omits("findings\"");
}
