//! The files that only an RPM has.

use anyhow::Result;

use super::{Draft, NativeFormat};
use crate::plan::packages::extras;

pub const FORMAT: NativeFormat = NativeFormat {
    debug_suffix: "-debuginfo",
    section: "Development/Tools",
    debug_section: "Development/Debug",
    file_stem: |name, version, architecture| format!("{name}-{version}.{}", architecture.rpm),
    complete,
};

fn complete(draft: &mut Draft) -> Result<()> {
    let (metadata, prefix) = (&draft.metadata, draft.release.prefix().below_root());
    if let Some(lines) = draft.loader_config.take() {
        draft.extras.add_file(&extras::loader_config(&metadata.name), lines)?;
    }
    // rpm relocates a package, and tells its scripts of `--prefix`, only if it has something there to move.
    match draft.release.input.policy.stays_in_prefix {
        _ if !metadata.relocatable => {}
        true if draft.contents.entries.is_empty() => draft.extras.add_lone_folder(prefix.clone()),
        false if !metadata.scripts.is_empty() => draft.extras.add_folder(prefix),
        _ => {}
    }
    Ok(())
}
