//! Paths in results. JSON holds only UTF-8, and a path's odd bytes must not fail a command that has done its work.

use std::path::Path;

use serde::Serializer;

pub fn path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
