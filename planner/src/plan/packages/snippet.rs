//! Pieces of maintainer scripts that stand alone, and the quoting for those in Lua.

use std::collections::BTreeMap;

use formats::model::Hook;
use minijinja::{Environment, Value};
use rocpack_core::{Prefix, TreePath};

const SHELL_HEAD: &str = "#!/bin/sh\nset -e\n";

/// The values must be quoted already.
pub fn render(template: &str, values: Value) -> String {
    let text = Environment::new().render_str(template, values);
    text.expect("an embedded template is valid") + "\n"
}

/// Makes `step` the first thing that a shell script does, whatever its arguments.
pub fn prepend(scripts: &mut BTreeMap<Hook, String>, hook: Hook, step: &str) {
    let script = scripts.entry(hook).or_insert_with(|| SHELL_HEAD.to_owned());
    let after_first_line = script.find('\n').map_or(0, |end| end + 1);
    let start = if script.starts_with(SHELL_HEAD) { SHELL_HEAD.len() } else { after_first_line };
    let gap = if script[start..].starts_with('\n') || script.len() == start { "" } else { "\n" };
    script.insert_str(start, &format!("\n{step}{gap}"));
}

pub fn lua_string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03}", c as u8),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// An installed path as an expression that follows the variable `prefix` wherever rpm puts that.
pub fn lua_path(path: &TreePath, prefix: &Prefix) -> String {
    match path.strip_prefix(prefix.below_root()).filter(|_| !prefix.below_root().is_root()) {
        Some(below) if below.is_root() => "prefix".to_owned(),
        Some(below) => format!("prefix .. {}", lua_string(&format!("/{below}"))),
        None => lua_string(&format!("/{path}")),
    }
}
