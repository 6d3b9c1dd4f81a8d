//! The run paths that the files of a tree should have. This is the only place that decides them.
//!
//! The invariant: whatever library of the tree the loader found for a file before, through `DT_NEEDED` or `dlopen`, it
//! finds afterwards. [`inheritance`] works out what each file got from the `DT_RPATH` of others, [`draft`] collects the
//! entries of one file, and [`order`] sorts them so that no entry hides the copy that a file used to load.
//!
//! The rule is a pure function: it asks about the host only through the functions in [`Rule`].

mod draft;
mod inheritance;
mod note;
mod order;

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::paths::{after_origin, entry_below_prefix, folder_of, normalize, origin_entry};
use crate::{ElfFacts, ElfKind, Error, Found, Machine, Owner, Resolver, RunPath, Tag};
use draft::{Additions, Request};
use inheritance::Inherited;
pub use note::{DropReason, Note};

#[derive(Clone, Copy)]
pub struct Rule<'a> {
    pub resolver: &'a Resolver,
    pub tag: Tag,
    /// Build, source and stage folders, as absolute paths. Entries that lead into them are dropped.
    pub dropped_folders: &'a [PathBuf],
    /// Where the files are now, if entries that name that place mean the prefix.
    pub tree: Option<&'a Path>,
    /// Where the base is installed, if not in the prefix. Its folders then get absolute entries.
    pub base_prefix: Option<&'a Path>,
    /// Whether an absolute entry outside the prefix leads to a folder that is installed along with the tree.
    pub is_shipped: &'a (dyn Fn(&str) -> bool + Sync),
    /// Whether there is a library for a machine at an absolute path outside the prefix.
    pub is_library: fn(&Path, Machine) -> bool,
    /// Whether there is a folder at an absolute path outside the prefix.
    pub is_folder: fn(&Path) -> bool,
}

/// A dynamic executable or shared library.
#[derive(Debug, Clone)]
pub struct InstalledFile<'a> {
    /// Absolute, and more than one for hard links.
    pub paths: Vec<PathBuf>,
    pub facts: ElfFacts,
    pub owner: &'a Owner,
    /// Whether it is setuid or setgid, or has capabilities. The loader then ignores `$ORIGIN`.
    pub is_privileged: bool,
    /// Whether it keeps its run path. It still counts for the files that it loads or is loaded by.
    pub is_kept: bool,
    /// Entries to add. One that starts with `$ORIGIN` or `/` is taken as it is; any other is a folder below the prefix.
    pub extra: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    pub run_path: RunPath,
    pub notes: Vec<Note>,
}

/// Whether this machine has, at `path`, an ELF file for `machine`.
pub fn is_library_on_host(path: &Path, machine: Machine) -> bool {
    let machine_of = || Some(crate::elf::Image::read(&File::open(path).ok()?).ok()??.machine());
    path.is_file() && machine_of() == Some(machine)
}

impl<'a> Rule<'a> {
    /// The rule with `DT_RUNPATH` and nothing dropped, which looks on this host for outside libraries.
    pub fn new(resolver: &'a Resolver) -> Self {
        Self {
            resolver,
            tag: Tag::Runpath,
            dropped_folders: &[],
            tree: None,
            base_prefix: None,
            is_shipped: &|_| false,
            is_library: is_library_on_host,
            is_folder: Path::is_dir,
        }
    }

    /// One result for each of `files`, which are all that a tree has. `None` means that the file stays as it is.
    pub fn decide(&self, files: &[InstalledFile]) -> Vec<Result<Option<Decision>, Error>> {
        let all = inheritance::trace(self, files);
        // A library takes what it inherited into its own run path. If one cannot, inheritance has to stay.
        let mut pairs = files.iter().zip(&all);
        let heir =
            pairs.find(|(file, it)| !it.is_empty() && (file.is_kept || !it.fits_one_run_path(self, file)));
        let decisions = files.par_iter().zip(&all).map(|(file, inherited)| match heir {
            _ if file.is_kept => Ok(None),
            Some((heir, _)) if file.has_rpath() || !inherited.is_empty() => {
                self.keep_inheritance(file, inherited, &all, heir)
            }
            _ => {
                let additions = if file.facts.has_appended_data {
                    Additions::Only(&file.facts.needed)
                } else {
                    Additions::All
                };
                Ok(self.decide_file(file, with_entries(&file.facts, inherited.folders.iter()), additions))
            }
        });
        decisions.collect()
    }

    /// Leaves `file` a `DT_RPATH`. A library's comes before those that it inherits, so it gets only what it must have.
    fn keep_inheritance(
        &self,
        file: &InstalledFile,
        inherited: &Inherited,
        all: &[Inherited],
        heir: &InstalledFile,
    ) -> Result<Option<Decision>, Error> {
        let rule = Self { tag: Tag::Rpath, ..*self };
        let outside = inherited.folders.iter().filter(|folder| !folder.starts_with(self.resolver.prefix()));
        // Others search this run path, for names that are as unknown here as those of `dlopen`.
        let facts = ElfFacts { calls_dlopen: true, ..with_entries(&file.facts, outside) };
        let decide = |additions| {
            let Some(mut decision) = rule.decide_file(file, facts.clone(), additions) else {
                return Ok(None);
            };
            if file.facts.kind == ElfKind::Library
                && let Some(library) = inheritance::hidden_name(self, all, file, &decision.run_path)
            {
                return Err(Error::ConflictingCopies(library.to_owned()));
            }
            let library = heir.paths[0].file_name().unwrap_or_default().to_string_lossy().into_owned();
            decision.notes.extend((self.tag != Tag::Rpath).then_some(Note::StaysRpath { library }));
            Ok(Some(decision))
        };
        if file.facts.kind == ElfKind::Executable && !file.facts.has_appended_data {
            return decide(Additions::All);
        }
        let [certain, likely] = inherited.missing();
        decide(Additions::Only(&likely)).or_else(|_| decide(Additions::Only(&certain)))
    }

    fn decide_file(&self, file: &InstalledFile, facts: ElfFacts, additions: Additions) -> Option<Decision> {
        let names: Option<Vec<&Path>> =
            file.paths.iter().map(|path| Some(self.split_at_root(path)?.1)).collect();
        let request = Request { names: Vec::new(), facts, owner: file.owner, extra: &file.extra, additions };
        let decision = match names.filter(|_| !file.is_privileged) {
            Some(names) => Request { names, ..request }.decide(self),
            None => self.decide_absolute(file, request),
        };
        (file.facts.run_path.is_some() || !decision.run_path.entries.is_empty()).then_some(decision)
    }

    /// The same entries made absolute, for a file that is privileged or does not move with the prefix.
    fn decide_absolute(&self, file: &InstalledFile, mut request: Request) -> Decision {
        let path = &file.paths[0];
        if let Some(old) = &mut request.facts.run_path {
            let from_each_name = file.paths.iter().map(|path| made_absolute(&old.entries, folder_of(path)));
            old.entries = from_each_name.flatten().collect();
        }
        // A file outside the prefix gets the entries of one at the top of it.
        let at_the_top = (self.resolver.prefix(), Path::new(path.file_name().unwrap_or_default()));
        let (root, name) = self.split_at_root(path).unwrap_or(at_the_top);
        let mut decision = Request { names: vec![name], ..request }.decide(self);
        decision.run_path.entries = made_absolute(&decision.run_path.entries, &root.join(folder_of(name)));
        decision
            .notes
            .extend(file.is_privileged.then(|| Note::Absolute { prefix: root.display().to_string() }));
        decision
    }

    fn entry_for(&self, found: &Found, origin: &Path) -> String {
        match self.separate_base().filter(|_| *found.owner == Owner::Base) {
            Some(base) => normalize(base.join(folder_of(found.path))).display().to_string(),
            None => origin_entry(origin, folder_of(found.path)),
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

    /// The folder below the prefix to which `entry` leads a file in the folder `origin`.
    fn below_prefix(&self, entry: &str, origin: &Path) -> Option<PathBuf> {
        self.roots().find_map(|root| entry_below_prefix(entry, origin, root))
    }

    /// The path below the prefix that the loader opens for `name`, for a file in `origin` with these entries. It may be
    /// a symlink, which matters: its folder becomes the library's `$ORIGIN`.
    fn first_copy(&self, entries: &[String], origin: &Path, name: &str, machine: Machine) -> Option<PathBuf> {
        let usable = entries.iter().filter(|entry| !self.is_dropped(entry));
        let folders = usable.filter_map(|entry| self.resolver.follow(&self.below_prefix(entry, origin)?));
        folders.map(|folder| folder.join(name)).find(|path| self.resolver.library_at(path, machine).is_some())
    }

    /// All that `$ORIGIN` can mean for a file: the folders of its `names`, and for a library those of the symlinks to it.
    fn origins<'p>(&self, names: &[&'p Path], facts: &ElfFacts) -> Vec<&'p Path>
    where
        'a: 'p,
    {
        let libraries = names.iter().filter(|_| facts.kind == ElfKind::Library);
        let mut links: Vec<&Path> = libraries.flat_map(|name| self.resolver.links_to(name)).collect();
        links.sort();
        let mut seen = HashSet::new();
        names.iter().copied().chain(links).map(folder_of).filter(|folder| seen.insert(*folder)).collect()
    }

    /// The innermost root that holds the absolute `path`, and the rest of it.
    fn split_at_root<'p>(&self, path: &'p Path) -> Option<(&Path, &'p Path)> {
        self.roots().filter_map(|root| Some((root, path.strip_prefix(root).ok()?))).max()
    }

    /// The folders that stand for the prefix.
    fn roots(&self) -> impl Iterator<Item = &Path> {
        self.tree.into_iter().chain([self.resolver.prefix()])
    }
}

impl InstalledFile<'_> {
    fn has_rpath(&self) -> bool {
        self.facts.run_path.as_ref().is_some_and(|run_path| run_path.tag == Tag::Rpath)
    }
}

/// `facts`, with `folders` at the end of the run path.
fn with_entries<'a>(facts: &ElfFacts, folders: impl Iterator<Item = &'a PathBuf>) -> ElfFacts {
    let mut facts = facts.clone();
    for folder in folders {
        facts.run_path.get_or_insert_default().entries.push(folder.display().to_string());
    }
    facts
}

fn made_absolute(entries: &[String], origin: &Path) -> Vec<String> {
    let absolute = |entry: &String| match after_origin(entry) {
        Some(rest) => normalize(origin.join(rest)).display().to_string(),
        None => entry.clone(),
    };
    let mut seen = HashSet::new();
    entries.iter().map(absolute).filter(|entry| seen.insert(entry.clone())).collect()
}
