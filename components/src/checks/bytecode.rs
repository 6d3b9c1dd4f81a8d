//! Python caches that are out of date. Those that are not get the time of their package when they are packed.

use rocpack_core::{Detail, TreePath, codes};

use super::Hits;
use super::locate::Locator;
use crate::scan::{Content, Tree};

pub fn examine(locator: &Locator, hits: &mut Hits) {
    for (path, _) in locator.tree.iter().filter(|(path, _)| is_current(locator.tree, path) == Some(false)) {
        hits.add(codes::STALE_BYTECODE, Detail::file(locator.show(path)));
    }
}

/// Whether Python would use the cache at `path`. `None` unless it is one that goes by its module's time.
pub fn is_current(tree: &Tree, path: &TreePath) -> Option<bool> {
    // Elsewhere a `.pyc` file is the module itself.
    let folder = path.folder().strip_suffix("/__pycache__")?;
    let &Content::DatedBytecode { mtime, size } = tree.get(path.as_str())?.content()? else { return None };
    let (_, module) = tree.follow(&format!("{folder}/{}.py", path.file_name().split('.').next()?))?;
    let file = module.file()?;
    Some(file.rewritten.is_none() && (module.mtime, file.stamp.size) == (mtime.into(), size.into()))
}
