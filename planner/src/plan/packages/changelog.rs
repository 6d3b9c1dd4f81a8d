//! A package's changelog: an entry for its own version, and then the project's earlier ones.

use formats::model::{ChangelogEntry, Version};

use crate::plan::release::ProjectFacts;

pub fn of_package(project: &ProjectFacts, version: &Version, maintainer: &str) -> Vec<ChangelogEntry> {
    let current = ChangelogEntry {
        version: version.to_string(),
        author: maintainer.to_owned(),
        time: project.mtime.try_into().unwrap_or(u32::MAX),
        changes: project.changelog.changes.clone(),
    };
    let mut entries = vec![current];
    for earlier in project.changelog.earlier.iter().filter(|earlier| earlier.version != version.to_string()) {
        // Both formats want an author with an address, and dates that fall from each entry to the next.
        let author = if earlier.author.ends_with('>') { &earlier.author } else { maintainer };
        let time = earlier.time.min(entries[entries.len() - 1].time.saturating_sub(1));
        entries.push(ChangelogEntry { author: author.to_owned(), time, ..earlier.clone() });
    }
    for (index, entry) in entries.iter_mut().enumerate().filter(|(_, entry)| entry.changes.is_empty()) {
        let version = if index == 0 { project.version.to_string() } else { entry.version.clone() };
        entry.changes.push(format!("Release {version}."));
    }
    entries
}
