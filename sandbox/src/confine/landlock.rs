//! Landlock, which an unprivileged process can use to give up the right to write.

use std::path::PathBuf;

use anyhow::Result;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules,
};

/// Landlock's first version forbids every rename between folders, which builds need. The second came with Linux 5.19.
pub fn is_available() -> bool {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::Refer).and_then(Ruleset::create).is_ok()
}

/// Leaves this thread and its children able to write only below `writable`.
pub fn restrict(writable: &[PathBuf]) -> Result<()> {
    let writing = AccessFs::from_write(ABI::V3);
    let ruleset = Ruleset::default().handle_access(writing)?.create()?;
    ruleset.add_rules(path_beneath_rules(writable, writing))?.restrict_self()?;
    Ok(())
}
