//! The paths in a script or a file of settings that are sure to be opened.

use std::collections::HashMap;

use regex::regex;
use rocpack_core::TreePath;

use crate::scan::{Content, Entry};

#[derive(Clone, Copy)]
enum Language {
    Shell,
    /// One path to a line, as in a `.pth` file.
    List,
    /// A systemd unit, a desktop entry or `pyvenv.cfg`.
    Keys,
}

/// Whether the file is worth reading for its `#!` line, or for [`paths`].
pub fn may_have(path: &TreePath, entry: &Entry) -> bool {
    entry.is_executable() || language(path, entry).is_some()
}

pub fn paths(path: &TreePath, entry: &Entry, text: &[u8]) -> Vec<String> {
    let Some(language) = language(path, entry) else { return vec![] };
    let text = String::from_utf8_lossy(text);
    match language {
        Language::Shell => run_by_shell(&text),
        Language::List => text.lines().map(|line| line.trim().to_owned()).collect(),
        Language::Keys => {
            let values =
                regex!(r#"(?m)^(?:Exec(?:Start|StartPre|Stop)?|home) *= *"?(/[^\s"]+)"#).captures_iter(&text);
            values.map(|found| found[1].to_owned()).collect()
        }
    }
}

/// Nothing runs a document or a sample as it is.
fn language(path: &TreePath, entry: &Entry) -> Option<Language> {
    let language = match (entry.content()?, path.file_name().rsplit('.').next()?) {
        (Content::Script(shebang), _) if regex!(r"(?:^|/)(?:ba|da|k|z)?sh$").is_match(shebang.program()) => {
            Language::Shell
        }
        (_, "sh" | "bash") => Language::Shell,
        (_, "pth" | "egg-link" | "icd") => Language::List,
        (_, "conf") if path.folder() == "etc/ld.so.conf.d" => Language::List,
        (_, "service" | "desktop") => Language::Keys,
        _ if path.file_name() == "pyvenv.cfg" => Language::Keys,
        _ => return None,
    };
    (!regex!(r"/(?:docs?|examples?|samples?)/").is_match(path.as_str())).then_some(language)
}

/// What the script runs or sources on a line that is neither indented nor guarded. pip's launchers quote their `exec`.
fn run_by_shell(text: &str) -> Vec<String> {
    let command = regex!(r#"^(?:(?:exec|'''exec'|"exec"|source|\.)[ \t]+(.*)|(.*"\$@".*))$"#);
    let (mut variables, mut paths) = (HashMap::<&str, Option<&str>>::new(), Vec::new());
    for line in text.lines() {
        if let Some(found) = regex!(r"^(\s*)(?:export +)?([A-Za-z_][A-Za-z_0-9]*)=(.*)$").captures(line) {
            let (_, [indent, name, value]) = found.extract();
            // A variable that is set twice, or under a condition, may have either value.
            let is_settled = indent.is_empty() && !variables.contains_key(name);
            variables.insert(name, first_word(value).filter(|_| is_settled));
        } else if let Some(found) = command.captures(line).filter(|_| !line.contains("||")) {
            let Some(program) = first_word(found.extract::<1>().1[0]) else { continue };
            let expanded = regex!(r"^\$\{?([A-Za-z_][A-Za-z_0-9]*)\}?(/.*|)$")
                .captures(program)
                .and_then(|found| Some(format!("{}{}", (*variables.get(&found[1])?)?, &found[2])));
            paths.push(expanded.unwrap_or(program.to_owned()));
        }
    }
    paths.retain(|path| path.starts_with('/') && !path.contains(['$', '`']));
    paths
}

/// Without its quotes.
fn first_word(text: &str) -> Option<&str> {
    Some(regex!(r#"^(?:"([^"]*)"|'([^']*)'|([^\s;"']+))"#).captures(text)?.extract::<1>().1[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_sure_to_run_is_followed() {
        for (script, followed) in [
            ("'''exec' \"/ci/my venv/python\" \"$0\" \"$@\"\n' '''", Some("/ci/my venv/python")),
            ("exec /ci/tool --flag", Some("/ci/tool")),
            ("/ci/tool \"$@\"", Some("/ci/tool")),
            ("ROOT=/ci\n. \"${ROOT}/env.sh\"", Some("/ci/env.sh")),
            ("ROOT=/ci\nif true; then\n  ROOT=/usr\nfi\nexec $ROOT/tool", None),
            ("if [ -x /ci/tool ]; then\n  exec /ci/tool\nfi", None),
            (". /ci/env.sh || true", None),
            ("echo /ci/tool \"$@\"\n# exec /ci/tool\nexec /home/$USER/tool", None),
        ] {
            assert_eq!(run_by_shell(script), Vec::from_iter(followed), "{script}");
        }
    }
}
