//! Tells an install tree, which a project or a base may be given as, from any other folder.

use std::path::Path;

use components::path::IN_A_PREFIX;

/// Whether `folder` is the top of an install tree, and not a wrapper around one.
pub fn is_prefix(folder: &Path) -> bool {
    IN_A_PREFIX.iter().any(|name| folder.join(name).is_dir())
}
