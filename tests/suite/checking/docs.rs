//! The registry of codes, as `explain`, `--allow` and the manual show it.

use itertools::Itertools;
use rocpack_core::codes::{Code, TOPICS, Topic};

use crate::support::{Run, Scratch, generated};

fn row(code: &Code) -> String {
    let kind = if code.can_be_allowed { code.severity.to_string() } else { "failure".to_owned() };
    let [meaning, help] = [code.meaning, code.help].map(|text| text.replace('|', "\\|"));
    format!("| `{}` | {kind} | {meaning} | {help} |\n", code.name)
}

#[test]
fn the_list_of_codes_is_generated() {
    let section = |topic: &Topic| {
        let rows = topic.codes.iter().map(row).join("");
        format!("\n### {}\n\n| Code | Kind | Meaning | What to do |\n|---|---|---|---|\n{rows}", topic.title)
    };
    generated::page_ends_with("docs/checks.md", &TOPICS.iter().map(section).join(""));
}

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
