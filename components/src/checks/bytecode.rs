//! Python caches that packing makes stale, since every packed file gets one and the same time.

use rocpack_core::{Detail, codes};

use super::Hits;
use super::locate::Locator;
use crate::scan::Content;

pub fn examine(locator: &Locator, hits: &mut Hits) {
    for (path, entry) in locator.tree.iter() {
        // Elsewhere a `.pyc` file is the module itself.
        if matches!(entry.content(), Some(Content::DatedBytecode)) && path.folder().ends_with("/__pycache__")
        {
            hits.add(codes::STALE_BYTECODE, Detail::file(locator.show(path)));
        }
    }
}
