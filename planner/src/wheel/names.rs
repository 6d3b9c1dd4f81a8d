//! What a wheel, which holds no links, stores under each name of a tree.

use std::collections::{HashMap, HashSet};

use components::scan::{Entry, Tree};
use components::split::are_identical;
use rocpack_core::TreePath;
use rpath_fixer::ElfKind;

pub enum Storage<'a> {
    /// The bytes of this file, which is the entry itself or the end of its link.
    File(&'a TreePath, &'a Entry),
    /// A link to this ELF program, which may go by the name that it is called by.
    Program(&'a TreePath, &'a Entry),
    /// A further name of the library that is stored at this path.
    Alias(&'a TreePath),
    /// A library that nothing stores under this soname, so that the loader could not find it.
    Unnamed(&'a str, &'a TreePath, &'a Entry),
    FolderLink,
    /// A link to something that the tree lacks.
    Dangling,
}

pub struct Names<'a> {
    tree: &'a Tree,
    /// The libraries under their sonames, by soname.
    stored: HashMap<&'a str, Vec<(&'a TreePath, &'a Entry)>>,
    needed: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        let (mut stored, mut needed) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for (path, entry) in tree.iter() {
            needed.extend(entry.elf().iter().flat_map(|facts| &facts.needed).map(String::as_str));
            let end =
                if entry.link_target().is_some() { tree.follow(path.as_str()) } else { Some((path, entry)) };
            if let Some((_, end)) = end.filter(|(_, end)| soname_of(end) == Some(path.file_name())) {
                stored.entry(path.file_name()).or_default().push((path, end));
            }
        }
        Self { tree, stored, needed }
    }

    /// For the file or link at `path`. A name that `dlopen` is given keeps a copy of its library.
    pub fn storage(&self, path: &TreePath, is_opened_by_name: impl FnOnce() -> bool) -> Storage<'a> {
        let Some((end, entry)) = self.tree.follow(path.as_str()) else { return Storage::Dangling };
        let (name, kind) = (path.file_name(), entry.elf().map(|facts| facts.kind));
        let Some(soname) = soname_of(entry).filter(|soname| *soname != name && !self.needed.contains(name))
        else {
            return match kind {
                _ if entry.is_directory() => Storage::FolderLink,
                Some(ElfKind::Executable | ElfKind::StaticExecutable) if end != path => {
                    Storage::Program(end, entry)
                }
                _ => Storage::File(end, entry),
            };
        };
        let copies = self.stored.get(soname).into_iter().flatten();
        let same = copies.filter(|(_, copy)| std::ptr::eq(*copy, entry) || are_identical(copy, entry));
        match same.min_by_key(|(stored, _)| stored.folder() != path.folder()) {
            // A name of another shape, such as a Python module's, is not one for the linker.
            Some((stored, _)) if name.starts_with("lib") && !is_opened_by_name() => Storage::Alias(stored),
            // A plug-in is opened by its path, whatever its soname.
            None if end == path && !name.ends_with(".so") => Storage::Unnamed(soname, end, entry),
            _ => Storage::File(end, entry),
        }
    }
}

fn soname_of(entry: &Entry) -> Option<&str> {
    entry.elf().filter(|facts| facts.kind == ElfKind::Library)?.soname.as_deref()
}
