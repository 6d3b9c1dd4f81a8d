//! Inventories and differences as text for a terminal, and the wording that the page shares with it.

mod changes;
mod inventory;
mod style;

use indicatif::HumanBytes;
use serde::Serialize;

pub use changes::{caveats, file_size, package_diff, release_diff, tally};
pub use inventory::{Detail, inventory};

use super::Inventory;

/// `+1.50 KiB`, `-3 B`.
pub fn growth(old: u64, new: u64) -> String {
    format!("{}{}", if new < old { '-' } else { '+' }, HumanBytes(old.abs_diff(new)))
}

/// An enum's variant, spelt as in JSON and in the manifest.
pub fn name_of(variant: &impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}

/// The one-line fields that a package has, besides its name, version, architecture and summary.
pub fn fields(package: &Inventory) -> impl Iterator<Item = (String, String)> {
    let metadata = &package.metadata;
    let common = [
        ("prefix", package.prefix.as_ref().map(ToString::to_string)),
        ("maintainer", Some(metadata.maintainer.clone())),
        ("vendor", metadata.vendor.clone()),
        ("homepage", metadata.homepage.clone()),
        ("license", metadata.license.clone()),
        ("section", Some(metadata.section.clone())),
    ];
    let common = common.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    let further = metadata.control_fields.iter().map(|(name, value)| (name.to_lowercase(), value.clone()));
    // Tools round the installed size each in their own way, and the inventory has the true one.
    common.chain(further).filter(|(name, value)| !value.is_empty() && name != "installed-size")
}
