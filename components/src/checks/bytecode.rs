//! Python caches that packing makes stale, since every packed file gets one and the same time.

use rocpack_core::Severity;

use super::locate::Locator;
use super::{Check, Hits};
use crate::scan::Content;

const STALE_BYTECODE: Check = Check {
    code: "stale-bytecode",
    severity: Severity::Warning,
    cause: "these caches go by their modules' times, so Python will ignore them, or rewrite them as root",
    fix: "run `python3 -m compileall -f --invalidation-mode checked-hash` on the tree, or leave them out",
};

pub fn examine(locator: &Locator, hits: &mut Hits) {
    for (path, entry) in locator.tree.iter() {
        // Elsewhere a `.pyc` file is the module itself.
        if matches!(entry.content(), Some(Content::DatedBytecode)) && path.folder().ends_with("/__pycache__")
        {
            hits.add(&STALE_BYTECODE, locator.show(path));
        }
    }
}
