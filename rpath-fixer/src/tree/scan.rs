//! Finds the ELF files and symlinks of a tree.

use std::collections::HashMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::commit::has_privileges;
use crate::{ElfFacts, Error, Owner, Resolver};

/// Paths are below `root`.
pub struct Scan {
    pub root: PathBuf,
    /// Each with its names, of which hard links have several.
    pub files: Vec<(Vec<PathBuf>, Result<ElfFile, Error>)>,
    symlinks: Vec<(PathBuf, PathBuf)>,
}

pub struct ElfFile {
    pub facts: ElfFacts,
    pub is_privileged: bool,
    /// The device and the inode number.
    inode: (u64, u64),
}

impl Scan {
    pub fn of(folder: &Path) -> io::Result<Self> {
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
            let inode = result.as_ref().ok().map(|file| file.inode);
            match inode.map(|inode| *positions.entry(inode).or_insert(files.len())) {
                Some(position) if position < files.len() => files[position].0.push(name),
                _ => files.push((vec![name], result)),
            }
        }
        Ok(Self { root, files, symlinks })
    }

    pub fn add_to(&self, resolver: &mut Resolver, owner: &Owner) {
        for (names, file) in &self.files {
            if let Ok(ElfFile { facts, .. }) = file {
                names.iter().for_each(|name| resolver.add_file(name, facts, owner));
            }
        }
        for (name, target) in &self.symlinks {
            let installed = target.strip_prefix(&self.root).map(|below| resolver.prefix().join(below));
            resolver.add_symlink(name, installed.as_ref().unwrap_or(target), owner);
        }
    }
}

fn read(path: &Path) -> Result<Option<ElfFile>, Error> {
    let file = std::fs::File::open(path)?;
    let Some(facts) = ElfFacts::read(&file)? else { return Ok(None) };
    let metadata = file.metadata()?;
    Ok(Some(ElfFile {
        facts,
        is_privileged: has_privileges(&file, &metadata),
        inode: (metadata.dev(), metadata.ino()),
    }))
}
