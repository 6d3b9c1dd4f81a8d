//! Every mistake shows its line and what to do, and exits with 2 before anything is built.

use super::fixture::*;
use crate::support::{Run, Scratch};

/// What follows the two lines that define `widget`, then the mistake's line, its cause and its help.
const MISTAKES: &[(&str, usize, &str, &str)] = &[
    ("verison = '1'", 3, "unknown key `verison`", "did you mean `version`?"),
    ("build_type = 'Debug'", 3, "unknown key", "did you mean `build-type`?"),
    ("maintainer = 'A'", 3, "unknown key", "belongs in [release]"),
    ("[[project.package]]\nname = 'widget'\nsmok = []", 5, "unknown key", "did you mean `smoke`?"),
    ("[variant.unused.project.widget.test]\nretrys = 1", 4, "unknown key", "did you mean `retries`?"),
    ("version = 1.2.3", 3, "", "text needs quotes"),
    ("version = 1.2", 3, "expected a string", "in quotes"),
    ("version = 'one two'", 3, "one two", "such as \"1.2.0\""),
    ("version-file = 'NONE'", 3, "there is no file", "relative to the project's source"),
    ("options.PYTHON = 3.10", 3, "expected text in quotes", ""),
    ("options.CMAKE_INSTALL_PREFIX = '/usr'", 3, "would not follow", "set `prefix`"),
    ("options = { A = 1, 'A:BOOL' = 0 }", 3, "with another type", "one way"),
    ("after = 'gadget'", 3, "expected a sequence", "square brackets"),
    ("after = ['widgte']", 3, "no project `widgte`", "did you mean `widget`?"),
    (
        "after = ['b']\n[[project]]\nname = 'b'\nafter = ['widget']",
        6,
        "widget -> b -> widget",
        "take one out",
    ),
    ("[[project]]\nname = 'widget'", 4, "defined twice", "rename"),
    ("[[project]]\nname = '../up'", 4, "no usable name", "letters"),
    ("[[project]]\nsource = 'widget'", 3, "no usable name", "write name"),
    ("[[project]]\nname = 'widgets'\nremove = true", 4, "no `widgets` to remove", "did you mean"),
    ("source = 'nowhere'", 3, "there is no folder", "--source-root"),
    ("source = '.'", 3, "has no CMakeLists.txt", "submodules"),
    ("source = 'widget'\ntree = 'widget'", 4, "not both", "keep `source`"),
    ("tree = 'widget'", 1, "has no version", "add version"),
    ("source = 'unversioned'", 1, "has no version", "a VERSION file"),
    ("license-file = 'NONE'", 2, "NONE", ""),
    ("source = '${build}'", 3, "not known yet", "${source-root}"),
    ("env.A = '${env:NOT_SET}'", 3, "NOT_SET is not set", "${env:NOT_SET:-DEFAULT}"),
    ("options.A = '${which:no-such-program}'", 3, "no program", "install it"),
    ("options.A = '${compiler-file:libnone.so}'", 3, "has no file", "install"),
    ("cxx = 'g++-1'", 3, "no program `g++-1`", "install it"),
    ("clang-tidy = ['no-such-tidy']", 3, "no program", "install it"),
    ("sanitizers = ['adress']", 3, "adress", "did you mean `address`?"),
    ("sanitizers = ['thread', 'address']", 3, "cannot be combined", "variant"),
    ("sanitizers = ['leak']\nsuppressions.leak = 'none'", 4, "there is no file", "relative to the manifest"),
    ("build-depends = ['Two Words']", 3, "not a package's name", "`package`"),
    ("build-depends = [{ name = 'aa', heder = 'a.h' }]", 3, "unknown key", "did you mean `header`?"),
    ("build-depends = [{ name = 'aa', header = 'a.h', version = '1' }]", 3, "cannot be checked", "`cmake`"),
    ("base-depends = [{ name = 'aa', cmake = 'a', version = '>= 1' }]", 3, "not a version", "such as"),
    ("base-depends = ['hip']", 3, "what to look for", "`library`"),
    ("expect = [{ name = 'aa', links = ['libm.*'] }]", 3, "cannot be checked", "`files`"),
    ("[release]\ngpu-targets = ['gfx924']", 4, "gfx924", "did you mean `gfx942`?"),
    ("[release]\nwith = ['widgt']", 4, "no project", "did you mean `widget`?"),
    ("[[release]]", 3, "expected a table", "write [release]"),
    ("[variant.a]\ninherits = ['b']", 4, "no variant `b`", ""),
    ("[variant.a]\ninherits = ['a']", 4, "a -> a", "of its own"),
    ("[variant.a]\ncoverage = 'yes'", 4, "expected a boolean", "true or false"),
    ("[variant.a.project.widgt]", 3, "no project", "did you mean `widget`?"),
    ("[variant.'a/b']", 3, "cannot name a variant", "letters"),
    ("[matrix]\nvariants = ['asan']", 4, "no variant `asan`", "defines none"),
    ("[matrix]\ngpu-targets = ['gfx94Y']", 4, "gfx94Y", "did you mean"),
];

#[test]
fn a_mistake_shows_its_line_and_a_way_out() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    scratch.write(
        "unversioned/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(a)\n# project(a VERSION 1)",
    );
    for (keys, line, cause, help) in MISTAKES {
        widget(&scratch, keys);
        let outcome = rocpack(&scratch, "build").exits(2);
        outcome.says(&format!("rocpack.toml:{line}:")).says(cause).says(help).omits("Configuring");
    }
}

#[test]
fn a_wrong_name_on_the_command_line_gets_a_suggestion() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    rocpack(&scratch, "build").exits(2).says("no manifest at rocpack.toml").says("rocpack init");
    widget(&scratch, "[variant.asan]");
    for (arguments, meant) in [
        ("--variant ASAN", "asan"),
        ("--with widgte", "widget"),
        ("-D widgte:A=1", "widget"),
        ("--project widgte", "widget"),
    ] {
        rocpack(&scratch, &format!("build {arguments}")).exits(2).says(&format!("did you mean `{meant}`?"));
    }
}

#[test]
fn files_that_are_no_manifest_or_past_a_limit_are_refused() {
    let scratch = Scratch::new();
    let many: String = (0..1001).map(|number| format!("[[project]]\nname = 'p{number}'\n")).collect();
    let nested = |depth| format!("a = {}{}", "[".repeat(depth), "]".repeat(depth));
    let axes = "['default', 'default'],".repeat(70);
    for (text, cause) in [
        (vec![], "no list of projects"),
        (b"[project]\nname = 'widget'".to_vec(), "double brackets"),
        (b"\xff\xfe[\0".to_vec(), "save it as UTF-8"),
        (b"[[project]]\rname = 'widget'\r".to_vec(), "LF or CRLF"),
        ("[[project]]\nname\u{a0}= 'widget'".into(), "no-break space"),
        ("[[project]]\nname = “widget”".into(), "curly quotes"),
        (b"extends = 'rocpack.toml'".to_vec(), "extends this manifest in turn"),
        (b"extends = 'rocprofiler-skd'".to_vec(), "did you mean `rocprofiler-sdk`?"),
        (vec![b'#'; (1 << 20) + 1], "larger than 1 MiB"),
        (nested(40).into(), "nest 32 deep"),
        (nested(100_000).into(), "recurse"),
        (many.into(), "1000 projects"),
        (format!("[[project]]\nname = 'a'\n[matrix]\nvariants = [{axes}]").into(), "256 cells"),
    ] {
        scratch.write("rocpack.toml", text);
        rocpack(&scratch, "build").exits(2).says(cause);
    }
}

#[test]
fn a_project_or_an_unusable_work_folder_on_the_command_line_gets_advice() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    rocpack(&scratch, "build widget").exits(2).says("rocpack init");
    widget(&scratch, "");
    for project in ["widget", "widget/CMakeLists.txt"] {
        rocpack(&scratch, &format!("build {project}")).exits(2).says("leave it out");
    }
    rocpack(&scratch, "build --work-dir rocpack.toml").exits(1).says("choose another with --work-dir");
}
