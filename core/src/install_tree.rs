//! Tells an install tree, which a project or a base may be given as, from any other folder, and finds it in
//! a tarball or a package.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::path::IN_A_PREFIX;
use crate::{Prefix, TreePath};

/// Whether `folder` is the top of an install tree, and not a wrapper around one.
pub fn is_prefix(folder: &Path) -> bool {
    IN_A_PREFIX.iter().any(|name| folder.join(name).is_dir())
}

/// Whether `folder` stands for `/`, as a DESTDIR does, and not for a prefix.
pub fn is_destdir(folder: &Path) -> bool {
    let has_any = |names: [&str; 2]| names.iter().any(|name| folder.join(name).is_dir());
    has_any(["opt", "usr"]) && !has_any(["bin", "lib"])
}

/// The install tree in an unpacked tarball, which may wrap it in `rocm-7.1/` or `opt/rocm/`.
pub fn unwrapped(folder: PathBuf) -> io::Result<PathBuf> {
    let wrapper = find_wrapper(|below| {
        let entries = fs_err::read_dir(folder.join(below))?;
        entries
            .map(|entry| entry.and_then(|entry| Ok((entry.file_name().into(), entry.file_type()?.is_dir()))))
            .collect()
    })?;
    Ok(folder.iter().chain(&wrapper).collect())
}

/// The folder that [`unwrapped`] would step into, from a tarball's members and whether each is a folder.
pub fn wrapper<'a>(members: impl Iterator<Item = (&'a TreePath, bool)> + Clone) -> TreePath {
    let wrapper = find_wrapper(|below| {
        let children = members.clone().filter_map(|(path, is_folder)| {
            let mut names = Path::new(path.as_str()).strip_prefix(below).ok()?.iter();
            Some((names.next()?, is_folder || names.next().is_some()))
        });
        Ok(children.unique().map(|(name, is_folder)| (name.into(), is_folder)).collect())
    });
    wrapper.ok().and_then(|wrapper| TreePath::from_path(&wrapper).ok()).unwrap_or_default()
}

/// A wrapper is a folder with nothing beside it, so stepping into it drops nothing. `list` gives the names in a
/// folder, and whether each is a folder.
fn find_wrapper(list: impl Fn(&Path) -> io::Result<Vec<(PathBuf, bool)>>) -> io::Result<PathBuf> {
    let is_conventional = |name: &Path| IN_A_PREFIX.iter().any(|known| name == Path::new(known));
    let mut wrapper = PathBuf::new();
    loop {
        match &list(&wrapper)?[..] {
            entries if entries.iter().any(|(name, is_folder)| *is_folder && is_conventional(name)) => {
                return Ok(wrapper);
            }
            [(only, true)] => wrapper.push(only),
            // With no `bin` or the like to mark the top of the tree, the inner folders may be part of it.
            _ => return Ok(wrapper.iter().take(1).collect()),
        }
    }
}

/// The prefix of a DEB or RPM that does not state one: the folder above its `bin`, `lib` or the like.
pub fn likely_prefix<'a>(files: impl Iterator<Item = &'a TreePath>) -> Option<Prefix> {
    let above = |file: &TreePath| {
        let conventional = file.ancestors().filter(|folder| IN_A_PREFIX.contains(&folder.file_name()));
        let in_opt = || file.ancestors().find(|folder| folder.folder() == "opt");
        conventional.last().and_then(|folder| folder.parent()).or_else(in_opt).filter(|it| !it.is_root())
    };
    let counts = files.filter_map(above).counts();
    // A package in /opt has its changelog in /usr, and one in /usr has its state in /var.
    let rank = |folder: &TreePath| (folder.as_str().starts_with("opt/"), !folder.as_str().starts_with("var"));
    let (fullest, _) = counts.iter().max_by_key(|&(folder, count)| (rank(folder), count, folder))?;
    let outermost = fullest.ancestors().filter(|folder| counts.contains_key(folder)).last();
    format!("/{}", outermost.as_ref().unwrap_or(fullest)).parse().ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn paths(files: &str) -> Vec<TreePath> {
        files.split(' ').map(|path| path.parse().unwrap()).collect()
    }

    fn wrapper_of(files: &[TreePath]) -> TreePath {
        wrapper(files.iter().map(|path| (path, false)))
    }

    #[test]
    fn only_a_folder_with_nothing_beside_it_is_a_wrapper() {
        for (files, expected) in [
            ("x-1.0/tool x-1.0/LICENSE x-1.0/completions/a", "x-1.0"),
            ("x-1.0/completions/a", "x-1.0"),
            ("opt/rocm/bin/x opt/rocm/README", "opt/rocm"),
            ("README x/bin/x", ""),
            ("lib/x/libx.so", ""),
            ("tool", ""),
        ] {
            assert_eq!(wrapper_of(&paths(files)).as_str(), expected, "{files}");
        }
    }

    #[test]
    fn the_prefix_lies_above_the_conventional_folders() {
        for (files, expected) in [
            ("usr/share/doc/x/a usr/share/doc/x/b opt/rocm/core-7.1/bin/x", Some("/opt/rocm/core-7.1")),
            ("opt/kit/bin/x opt/kit/jre/lib/a opt/kit/jre/lib/b", Some("/opt/kit")),
            ("opt/kit/tool usr/share/doc/x/a", Some("/opt/kit")),
            ("usr/bin/x var/lib/x/a var/lib/x/b etc/x", Some("/usr")),
            ("bin/x etc/x", None),
        ] {
            let prefix = likely_prefix(paths(files).iter()).map(|prefix| prefix.to_string());
            assert_eq!(prefix.as_deref(), expected, "{files}");
        }
    }

    proptest! {
        #[test]
        fn a_listing_and_its_unpacked_files_agree_and_lose_nothing(files in "(((a|b|lib)/){0,3}f ){1,3}") {
            let (files, folder) = (paths(files.trim()), tempfile::tempdir().unwrap());
            for file in &files {
                fs_err::create_dir_all(folder.path().join(file.folder())).unwrap();
                fs_err::write(folder.path().join(file), "").unwrap();
            }
            let wrapper = wrapper_of(&files);
            prop_assert_eq!(unwrapped(folder.path().to_owned()).unwrap(), folder.path().join(&wrapper));
            prop_assert!(files.iter().all(|file| file.strip_prefix(&wrapper).is_some()));
        }
    }
}
