//! What every wheel needs, be it a package's or one of TheRock's: doing without links, and other run paths.

mod names;

use components::scan::File;
use formats::model::{Body, Entry, EntryKind, Source};
use rocpack_core::{Detail, TreePath};
use rpath_fixer::{RunPath, relative_path};

pub use names::{Names, Storage};

use crate::plan::contents::run_paths::Edit;
use crate::plan::packages::snippet;
use crate::plan::packages::user_script::quoted;

/// A file of a wheel. Installers keep only whether it can be run.
pub fn member(path: TreePath, is_executable: bool, body: Body) -> Entry {
    Entry { path, mode: if is_executable { 0o755 } else { 0o644 }, kind: EntryKind::plain_file(body, vec![]) }
}

/// The bytes of `file`, with another run path if one is given. An error names the file as `shown`.
pub fn body(file: &File, run_path: Option<&RunPath>, shown: &str) -> Result<Body, Detail> {
    if let Some(bytes) = file.in_memory() {
        return Ok(Body::generated(bytes));
    }
    let edit = run_path.map_or(Ok(None), |run_path| Edit::plan(&file.source, run_path));
    let edit = edit.map_err(|error| Detail::about(shown, error))?;
    let (size, patches) = edit.map_or((file.stamp.size, vec![]), |edit| (edit.final_size, edit.patches));
    Ok(Body { source: Source::File { path: file.source.clone(), stamp: file.stamp }, patches, size })
}

/// A script that stands for a `link` to `program`.
pub fn launcher(link: &TreePath, program: &TreePath) -> Body {
    let target = quoted(&relative_path(link.folder(), program).to_string_lossy());
    Body::generated(snippet::render(include_str!("link.sh.jinja"), minijinja::context! { target }))
}

/// A JSON string is a Python one too.
pub fn python_literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
