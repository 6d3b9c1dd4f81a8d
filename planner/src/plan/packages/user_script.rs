//! A user's own maintainer script. It runs in a process of its own, so that its `exit` and its options leave
//! the steps around it alone.

use std::path::Path;

use components::scan::Shebang;
use itertools::Itertools;
use rocpack_core::{Diagnostic, Place, Prefix, TreePath, codes};

/// A script is one argument of its interpreter, and Linux takes at most 128 KiB for one.
const MAX_SCRIPT_BYTES: usize = 120 << 10;
const INTERPRETERS: [&str; 3] = ["sh", "bash", "python3"];

pub struct UserScript {
    pub interpreter: &'static str,
    options: Vec<String>,
    text: String,
}

/// `text` as one word of a shell script.
pub fn quoted(text: &str) -> String {
    shlex::try_quote(text).expect("no path, name or script holds a NUL").into_owned()
}

/// An installed path as a word that follows `$ROCPACK_PREFIX` wherever rpm puts that.
pub fn installed_word(path: &TreePath, prefix: &Prefix) -> String {
    match path.strip_prefix(prefix.below_root()) {
        Some(below) if below.is_root() => "\"$ROCPACK_PREFIX\"".to_owned(),
        Some(below) => format!("\"${{ROCPACK_PREFIX%/}}\"/{}", quoted(below.as_str())),
        None => quoted(&format!("/{path}")),
    }
}

impl UserScript {
    pub fn read(file: &Path) -> Result<Self, Diagnostic> {
        let refuse = |cause: String, help| {
            Diagnostic::new(codes::BAD_SCRIPT, cause).at(Place::file(file.display())).help(help)
        };
        let text = std::fs::read_to_string(file).map_err(|error| {
            refuse(format!("cannot read this script: {error}"), "name a UTF-8 file, relative to the manifest")
        })?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let text = if text.trim_end().contains('\n') { text } else { text.replace('\r', "\n") };
        if text.len() > MAX_SCRIPT_BYTES || text.contains('\0') {
            let cause = format!("it is no text of at most {} KiB", MAX_SCRIPT_BYTES >> 10);
            return Err(refuse(cause, "ship it as a file, and call that from a short script"));
        }
        let shebang = text.strip_prefix("#!").and_then(|line| Shebang::parse(line.as_bytes()));
        let program = shebang.as_ref().map_or("sh", Shebang::program);
        let Some(interpreter) =
            INTERPRETERS.into_iter().find(|&known| program.rsplit('/').next() == Some(known))
        else {
            return Err(refuse(
                format!("rocpack cannot embed a script for `{program}`"),
                "write it for sh, bash or python3",
            ));
        };
        let arguments = shebang.as_ref().map_or(&[][..], |shebang| &shebang.arguments);
        let options = arguments.rsplit(|word| word == program).next().unwrap_or_default().to_vec();
        Ok(Self { interpreter, options, text })
    }

    /// Runs it with the package manager's arguments and standard input. Its text stands as it was written.
    pub fn step(&self) -> String {
        let mut marks = (0..).map(|more| format!("END_OF_SCRIPT{}", "_".repeat(more)));
        let end = marks.find(|mark| !self.text.contains(mark)).expect("the text is finite");
        // A shell takes its first argument for `$0`.
        let name = if self.interpreter == "python3" { "" } else { "\"$0\" " };
        let options = self.options.iter().map(|option| quoted(option) + " ").join("");
        format!(
            "own_script() {{\n  cat <<'{end}'\n{}\n{end}\n}}\nscript=$(own_script)\n{} {options}-c \"$script\" {name}\"$@\"",
            self.text.trim_end_matches('\n'),
            self.interpreter
        )
    }
}
