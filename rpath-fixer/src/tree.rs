//! Gives every ELF file of an install tree its run path.
//!
//! `DT_RUNPATH` is not inherited, so each library gets the folders of its own needs. Applied to all
//! files, that covers the whole closure of each.

use std::collections::HashMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{Decision, ElfFacts, Error, Note, Owner, Resolver, Rule, RunPath, Tag};
use crate::{edit, is_library_on_host, main_machine, open_regular_file, set_run_path};

#[derive(Debug, Clone)]
pub struct TreeOptions {
    /// Where the tree lives once installed.
    pub prefix: PathBuf,
    /// A tree that is installed in the same prefix. Its libraries are found, and never changed.
    pub base: Option<PathBuf>,
    pub tag: Tag,
    /// As [`Rule::extra`].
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
    /// For another machine than the tree's, and left alone.
    Foreign,
    Failed(Error),
}

/// Reports on each dynamic executable and library, and on each file that could not be read, in the order
/// of their names. One file's failure does not stop the others.
pub fn fix_tree(folder: &Path, options: &TreeOptions) -> io::Result<Vec<FileReport>> {
    let owner = Owner::Project(String::new());
    let mut resolver = Resolver::new(&options.prefix);
    let tree = Scan::of(folder)?;
    tree.add_to(&mut resolver, &owner);
    if let Some(base) = &options.base {
        Scan::of(base)?.add_to(&mut resolver, &Owner::Base);
    }
    let machine = main_machine(tree.files.iter().filter_map(|(_, facts)| facts.as_ref().ok()));
    let fixer = Fixer { root: &tree.root, resolver: &resolver, owner: &owner, options };
    let reports = tree.files.into_par_iter().with_max_len(1).filter_map(|(names, facts)| {
        let outcome = match facts {
            Ok(facts) if !facts.kind.takes_run_path() => return None,
            Ok(facts) if Some(facts.machine) != machine => Outcome::Foreign,
            Ok(facts) => fixer.fix(&names, facts).unwrap_or_else(Outcome::Failed),
            Err(error) => Outcome::Failed(error),
        };
        Some(FileReport { names, outcome })
    });
    Ok(reports.collect())
}

struct Fixer<'a> {
    root: &'a Path,
    resolver: &'a Resolver,
    owner: &'a Owner,
    options: &'a TreeOptions,
}

impl Fixer<'_> {
    fn fix(&self, names: &[PathBuf], facts: ElfFacts) -> Result<Outcome, Error> {
        let decision = self.decide(names, &facts).ok_or(Error::TakesNoRunPath(facts.kind))?;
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

    fn decide(&self, names: &[PathBuf], facts: &ElfFacts) -> Option<Decision> {
        let (borrowed, notes): (Vec<String>, Vec<Note>) = self.borrowed_from_prefix(facts).unzip();
        let rule = Rule {
            tag: self.options.tag,
            extra: &[self.options.extra.as_slice(), &borrowed].concat(),
            dropped_folders: &self.options.dropped_folders,
            tree: Some(self.root),
            ..Rule::new(self.resolver)
        };
        let mut decision = rule.decide(names, facts, self.owner)?;
        decision.notes.extend(notes);
        Some(decision)
    }

    /// The entries by which a tree that is not in the prefix gets libraries that are installed there.
    /// Made relative, they would find nothing.
    fn borrowed_from_prefix(&self, facts: &ElfFacts) -> impl Iterator<Item = (String, Note)> {
        let entries = facts.run_path.iter().flat_map(|run_path| &run_path.entries);
        entries.filter(|entry| Path::new(entry).starts_with(&self.options.prefix)).filter_map(|entry| {
            let library = facts.needed.iter().find(|name| {
                self.resolver.candidates(name, facts.machine).is_empty()
                    && is_library_on_host(&Path::new(entry).join(name), facts.machine)
            })?;
            Some((entry.clone(), Note::KeptOutside { entry: entry.clone(), library: library.clone() }))
        })
    }
}

/// The ELF files and symlinks of a tree, by their paths below it.
struct Scan {
    root: PathBuf,
    files: Vec<(Vec<PathBuf>, Result<ElfFacts, Error>)>,
    symlinks: Vec<(PathBuf, PathBuf)>,
}

impl Scan {
    fn of(folder: &Path) -> io::Result<Self> {
        let root = fs_err::canonicalize(folder)?;
        let (mut names, mut symlinks) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(&root).min_depth(1) {
            let entry = entry?;
            let name = crate::relative_path(&root, entry.path());
            if entry.file_type().is_symlink() {
                symlinks.push((name, fs_err::read_link(entry.path())?));
            } else if entry.file_type().is_file() {
                names.push(name);
            }
        }
        let mut read: Vec<_> = names
            .into_par_iter()
            .filter_map(|name| Some((read(&root.join(&name)).transpose()?, name)))
            .collect();
        read.sort_by(|(_, a), (_, b)| a.cmp(b));
        symlinks.sort();

        let mut files: Vec<(Vec<PathBuf>, _)> = Vec::new();
        let mut positions = HashMap::new();
        for (result, name) in read {
            let inode = result.as_ref().ok().map(|&(inode, _)| inode);
            match inode.map(|inode| *positions.entry(inode).or_insert(files.len())) {
                Some(position) if position < files.len() => files[position].0.push(name),
                _ => files.push((vec![name], result.map(|(_, facts)| facts))),
            }
        }
        Ok(Self { root, files, symlinks })
    }

    fn add_to(&self, resolver: &mut Resolver, owner: &Owner) {
        for (names, facts) in &self.files {
            if let Ok(facts) = facts {
                names.iter().for_each(|name| resolver.add_file(name, facts, owner));
            }
        }
        for (name, target) in &self.symlinks {
            let installed = target.strip_prefix(&self.root).map(|below| resolver.prefix().join(below));
            resolver.add_symlink(name, installed.as_ref().unwrap_or(target), owner);
        }
    }
}

/// A device and an inode number.
type Inode = (u64, u64);

fn read(path: &Path) -> Result<Option<(Inode, ElfFacts)>, Error> {
    let file = std::fs::File::open(path)?;
    let Some(facts) = ElfFacts::read(&file)? else { return Ok(None) };
    let metadata = file.metadata()?;
    Ok(Some(((metadata.dev(), metadata.ino()), facts)))
}
