//! A project's changelog: from the file or the text that its manifest gives, and from the previous release.

mod markdown;
mod previous;

use std::path::PathBuf;

use anyhow::Result;
use formats::model::{ChangelogEntry, one_line};
use rocpack_core::{Diagnostic, Place, codes, text_file};

use crate::{Input, Project, Upstream};

const UNRELEASED: &str = "unreleased";

#[derive(Default)]
pub struct Changelog {
    /// What is new in this version.
    pub changes: Vec<String>,
    /// Newest first. Their authors and times may be missing, and their times out of order.
    pub earlier: Vec<ChangelogEntry>,
}

pub fn read(project: &Project, input: &Input) -> Result<Changelog> {
    let value = project.spec.changelog.as_deref().unwrap_or_default().trim();
    let Some(file) = file_named(value, project)? else {
        let changes = value.lines().map(|line| one_line(line.trim().trim_start_matches(['-', '*'])));
        let earlier = previous::entries(&input.previous, &project.spec.name)?;
        return Ok(Changelog { changes: changes.filter(|change| !change.is_empty()).collect(), earlier });
    };
    let text = text_file::read(&file)?;
    let mut entries = ChangelogEntry::parse_debian(&text);
    if entries.is_empty() {
        entries = markdown::parse(&text);
    }
    if entries.is_empty() {
        let empty = Diagnostic::new(codes::BAD_CHANGELOG, "this changelog has no entry for any version");
        return Err(empty.at(Place::file(file.display())).into());
    }
    Ok(from_version(entries, &project.version))
}

/// The file that `value` names, unless it is the changes themselves.
fn file_named(value: &str, project: &Project) -> Result<Option<PathBuf>, Diagnostic> {
    let folders = [&project.manifest_dir].into_iter().chain(&project.source);
    let file = folders.map(|folder| folder.join(value)).find(|file| file.is_file());
    let name = value.to_lowercase();
    let has_file_name =
        name.contains('/') || [".md", ".txt", "changelog"].iter().any(|end| name.ends_with(end));
    if file.is_none() && has_file_name && !value.contains(char::is_whitespace) {
        let cause = format!("the changelog `{value}` of the project {} does not exist", project.spec.name);
        let help = "give its path from the manifest's folder or from the project's sources";
        return Err(Diagnostic::new(codes::BAD_CHANGELOG, cause).help(help));
    }
    Ok(file)
}

/// The entry for `version` is this release's, or else the one for what is unreleased. Those above it are yet to come.
fn from_version(mut entries: Vec<ChangelogEntry>, version: &str) -> Changelog {
    let is_this = |entry: &ChangelogEntry| {
        let written = entry.version.split_once(':').map_or(&*entry.version, |(_epoch, rest)| rest);
        let without_release = written.rsplit_once('-').map(|(upstream, _)| upstream);
        let upstream = written.parse::<Upstream>().ok().or_else(|| without_release?.parse().ok());
        upstream.is_some() && upstream == version.parse().ok()
    };
    let current =
        entries.iter().position(is_this).or_else(|| entries.iter().position(|it| it.version == UNRELEASED));
    let changes = current.and_then(|index| entries.drain(..=index).next_back()).map(|entry| entry.changes);
    entries.retain(|entry| entry.version != UNRELEASED);
    for entry in entries.iter_mut().filter(|entry| entry.author.is_empty()) {
        // Markdown has the project's own spelling, such as `1.0-rc1`.
        if let Ok(upstream) = entry.version.parse::<Upstream>() {
            entry.version = upstream.to_string();
        }
    }
    Changelog { changes: changes.unwrap_or_default(), earlier: entries }
}
