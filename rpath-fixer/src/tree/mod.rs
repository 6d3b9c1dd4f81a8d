//! Applies the [`Rule`] to an install tree on disk.

mod scan;

use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{Decision, ElfFacts, Error, InstalledFile, Note, Owner, Resolver, Rule, RunPath, Tag};
use crate::{edit, is_library_on_host, main_machine, open_regular_file, set_run_path};
use scan::{ElfFile, Scan};

const DEFAULT_PREFIX: &str = "/opt/rocm";

#[derive(Debug, Clone)]
pub struct TreeOptions {
    /// Where the tree lives once installed; by default `/opt/rocm`.
    pub prefix: Option<PathBuf>,
    /// A tree that is installed in the same prefix. Its libraries are found, and never changed.
    pub base: Option<PathBuf>,
    pub tag: Tag,
    /// As [`InstalledFile::extra`].
    pub extra: Vec<String>,
    /// As [`Rule::dropped_folders`].
    pub dropped_folders: Vec<PathBuf>,
    /// Find out what would change, and write nothing.
    pub dry_run: bool,
}

#[derive(Debug)]
pub struct FileReport {
    /// The file's names below the tree: more than one for hard links.
    pub names: Vec<PathBuf>,
    pub outcome: Outcome,
}

#[derive(Debug)]
pub enum Outcome {
    Changed {
        old: Option<RunPath>,
        decision: Decision,
    },
    Unchanged(Decision),
    /// It has no run path, and is better left without.
    Untouched,
    /// For another machine than the tree's, and left alone.
    Foreign,
    Failed(Error),
}

/// Reports on each dynamic executable and library, and on each file that could not be read, in the order
/// of their names. One file's failure does not stop the others.
pub fn fix_tree(folder: &Path, options: &TreeOptions) -> io::Result<Vec<FileReport>> {
    let owner = Owner::Project(String::new());
    let mut resolver = Resolver::new(options.prefix.as_deref().unwrap_or(Path::new(DEFAULT_PREFIX)));
    let tree = Scan::of(folder)?;
    tree.add_to(&mut resolver, &owner);
    if let Some(base) = &options.base {
        Scan::of(base)?.add_to(&mut resolver, &Owner::Base);
    }
    let machine = main_machine(tree.files.iter().filter_map(|(_, file)| Some(&file.as_ref().ok()?.facts)));
    let fixer = Fixer { root: &tree.root, resolver: &resolver, options };
    let (mut reports, mut names_of, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for (names, file) in tree.files {
        match file {
            Ok(file) if !file.facts.kind.takes_run_path() => {}
            Ok(file) if Some(file.facts.machine) != machine => {
                reports.push(FileReport { names, outcome: Outcome::Foreign })
            }
            Ok(file) => {
                files.push(fixer.installed(&names, file, &owner));
                names_of.push(names);
            }
            Err(error) => reports.push(FileReport { names, outcome: Outcome::Failed(error) }),
        }
    }
    let rule = Rule {
        tag: options.tag,
        dropped_folders: &options.dropped_folders,
        tree: Some(&tree.root),
        ..Rule::new(&resolver)
    };
    let decided = (rule.decide(&files), files, names_of).into_par_iter().with_max_len(1);
    reports.par_extend(decided.map(|(decision, file, names)| {
        let outcome = decision.and_then(|decision| fixer.apply(&names, file.facts, decision));
        FileReport { names, outcome: outcome.unwrap_or_else(Outcome::Failed) }
    }));
    reports.sort_by(|a, b| a.names.cmp(&b.names));
    Ok(reports)
}

struct Fixer<'a> {
    root: &'a Path,
    resolver: &'a Resolver,
    options: &'a TreeOptions,
}

impl Fixer<'_> {
    fn installed<'a>(&self, names: &[PathBuf], file: ElfFile, owner: &'a Owner) -> InstalledFile<'a> {
        let ElfFile { facts, is_privileged, .. } = file;
        // Unless the user names a prefix, a file whose run path names the tree by its absolute path runs from there.
        let names_the_tree =
            facts.run_path_entries().iter().any(|entry| Path::new(entry).starts_with(self.root));
        let top =
            if names_the_tree && self.options.prefix.is_none() { self.root } else { self.resolver.prefix() };
        let borrowed = self.borrowed_from_prefix(&facts).map(|(entry, _)| entry);
        let extra = self.options.extra.iter().chain(borrowed).cloned().collect();
        let paths = names.iter().map(|name| top.join(name)).collect();
        InstalledFile { paths, facts, owner, is_privileged, is_kept: false, extra }
    }

    fn apply(
        &self,
        names: &[PathBuf],
        facts: ElfFacts,
        decision: Option<Decision>,
    ) -> Result<Outcome, Error> {
        let Some(mut decision) = decision else { return Ok(Outcome::Untouched) };
        let borrowed = self.borrowed_from_prefix(&facts);
        decision.notes.extend(
            borrowed
                .map(|(entry, library)| Note::KeptOutside { entry: entry.clone(), library: library.clone() }),
        );
        let paths: Vec<PathBuf> = names.iter().map(|name| self.root.join(name)).collect();
        let changes = if self.options.dry_run {
            edit::is_needed(&open_regular_file(&paths[0])?, Some(&decision.run_path))?
        } else {
            set_run_path(&paths, Some(&decision.run_path))?
        };
        Ok(if changes {
            Outcome::Changed { old: facts.run_path, decision }
        } else {
            Outcome::Unchanged(decision)
        })
    }

    /// The entries by which a tree that is not in the prefix gets libraries that are installed there, each with such a
    /// library. Made relative, they would find nothing.
    fn borrowed_from_prefix<'a>(
        &self,
        facts: &'a ElfFacts,
    ) -> impl Iterator<Item = (&'a String, &'a String)> {
        let entries = facts.run_path_entries().iter();
        entries.filter(|entry| Path::new(entry).starts_with(self.resolver.prefix())).filter_map(|entry| {
            let library = facts.needed.iter().find(|name| {
                !self.resolver.has(name, facts.machine)
                    && is_library_on_host(&Path::new(entry).join(name), facts.machine)
            })?;
            Some((entry, library))
        })
    }
}
