//! The run path that a file should have. A pure function: the one question about the host is asked
//! through [`Rule::is_library`].

mod draft;

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::paths::{entry_below_prefix, folder_of, normalize, origin_entry};
use crate::{ElfFacts, Found, Machine, Owner, Resolver, RunPath, Tag};
use draft::Draft;

const MAX_ROUNDS: usize = 8;

#[derive(Debug, Clone)]
pub struct Rule<'a> {
    pub resolver: &'a Resolver,
    pub tag: Tag,
    /// Entries to add. One that starts with `$ORIGIN` or `/` is taken as it is; any other is a folder
    /// below the prefix.
    pub extra: &'a [String],
    /// Build, source and stage folders, as absolute paths. Entries that lead into them go.
    pub dropped_folders: &'a [PathBuf],
    /// Where the files are now, if entries that name that place mean the prefix.
    pub tree: Option<&'a Path>,
    /// Where the base is installed, if not in the prefix. Its folders then get absolute entries.
    pub base_prefix: Option<&'a Path>,
    /// Whether there is a library for a machine at an absolute path outside the prefix.
    pub is_library: fn(&Path, Machine) -> bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Decision {
    pub run_path: RunPath,
    pub notes: Vec<Note>,
}

/// What became of an old entry that does not lead into the prefix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "note", rename_all = "kebab-case")]
pub enum Note {
    KeptOutside { entry: String, library: String },
    Dropped { entry: String, reason: DropReason },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DropReason {
    /// Empty or relative, so that whoever chooses the working directory chooses the libraries.
    WorkingDirectory,
    BuildFolder,
    Unused,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KeptOutside { entry, library } => {
                write!(f, "{entry:?} is outside the prefix, and stays because it supplies {library}")
            }
            Self::Dropped { entry, reason } => {
                let reason = match reason {
                    DropReason::WorkingDirectory => "depends on the working directory",
                    DropReason::BuildFolder => "is a build, source or stage folder",
                    DropReason::Unused => "is outside the prefix and supplies no needed library",
                };
                write!(f, "{entry:?} goes, because it {reason}")
            }
        }
    }
}

/// Whether this machine has, at `path`, an ELF file for `machine`.
pub fn is_library_on_host(path: &Path, machine: Machine) -> bool {
    let facts = || ElfFacts::read(&File::open(path).ok()?).ok()?;
    path.is_file() && facts().is_some_and(|facts| facts.machine == machine)
}

impl<'a> Rule<'a> {
    /// The rule with `DT_RUNPATH` and nothing added or dropped, which looks on this host for outside libraries.
    pub fn new(resolver: &'a Resolver) -> Self {
        Self {
            resolver,
            tag: Tag::Runpath,
            extra: &[],
            dropped_folders: &[],
            tree: None,
            base_prefix: None,
            is_library: is_library_on_host,
        }
    }

    /// The run path of the file that has all the names `paths` below the prefix (more than one for hard
    /// links). `None` for a kind of file that is never touched.
    pub fn decide(&self, paths: &[impl AsRef<Path>], facts: &ElfFacts, owner: &Owner) -> Option<Decision> {
        let mut paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        // Shallowest first: from there, the entries of a deeper name may climb out of the prefix.
        paths.sort_by_key(|path| (path.components().count(), *path));
        let mut decision = Draft::decide(self, &paths, facts, owner)?;
        // The choice between equal copies follows the present order. Where no order gives every chosen
        // copy, the new one leads to other choices, so they are settled now and not by the next run.
        let mut facts = facts.clone();
        for _ in 0..MAX_ROUNDS {
            if facts.run_path.as_ref() == Some(&decision.run_path) {
                break;
            }
            facts.run_path = Some(decision.run_path);
            decision.run_path = Draft::decide(self, &paths, &facts, owner)?.run_path;
        }
        Some(decision)
    }

    fn entry_for(&self, found: &Found, home: &Path) -> String {
        match self.separate_base().filter(|_| *found.owner == Owner::Base) {
            Some(base) => normalize(base.join(folder_of(found.path))).display().to_string(),
            None => origin_entry(home, folder_of(found.path)),
        }
    }

    fn separate_base(&self) -> Option<&Path> {
        self.base_prefix.filter(|base| *base != self.resolver.prefix())
    }

    /// Whether `entry` lies in a dropped folder, and not in a prefix that lies within that folder.
    fn is_dropped(&self, entry: &str) -> bool {
        let path = normalize(entry);
        let kept = [Some(self.resolver.prefix()), self.tree, self.base_prefix];
        let holders = || kept.iter().flatten().filter(|root| path.starts_with(root));
        let mut dropped = self.dropped_folders.iter().filter(|folder| path.starts_with(folder));
        dropped.any(|folder| !holders().any(|root| root.starts_with(folder)))
    }

    fn below_prefix(&self, entry: &str, home: &Path) -> Option<PathBuf> {
        let mut roots = self.tree.into_iter().chain([self.resolver.prefix()]);
        roots.find_map(|root| entry_below_prefix(entry, home, root))
    }
}
