//! Where an absolute path, as the build wrote it, leads on the user's machine.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use rocpack_core::TreePath;
use rpath_fixer::{is_system_path, normalize, relative_path};

use super::{CheckedTree, PathMapping};
use crate::scan::{Entry, Node, Tree};

/// Where the system's packages keep their files, and nobody builds.
const SYSTEM_FILES: [&str; 5] = ["/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/share"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// In a stage or the base as the build saw it. Once installed, that is this path.
    Staged(TreePath),
    Prefix(TreePath),
    /// Outside the prefix, but in the release or the base.
    Provided,
    System,
    /// In a source or build folder.
    Build,
    Elsewhere,
}

pub struct Locator<'a> {
    checked: CheckedTree<'a>,
    /// The links of the release, once repaired, and of the base.
    links: Tree,
}

impl<'a> Deref for Locator<'a> {
    type Target = CheckedTree<'a>;

    fn deref(&self) -> &CheckedTree<'a> {
        &self.checked
    }
}

impl<'a> Locator<'a> {
    pub fn new(checked: CheckedTree<'a>) -> Self {
        let plain = Self { checked, links: Tree::default() };
        let of_base = checked.base.iter().filter(|(path, _)| checked.tree.get(path.as_str()).is_none());
        let links = of_base.chain(checked.tree.iter()).filter_map(|(path, entry)| {
            let target = entry.link_target()?;
            let node = Node::Symlink(plain.better_target(path, target).unwrap_or_else(|| target.to_owned()));
            Some((path.clone(), Entry { node, ..*entry }))
        });
        Self { checked, links: links.collect() }
    }

    pub fn locate(&self, absolute: &str) -> Location {
        let path = normalize(absolute);
        let Some(installed) = below(&path, Path::new("/")) else { return Location::Elsewhere };
        let depth = |folder: &PathBuf| path.starts_with(folder).then(|| folder.components().count());
        let prefix = PathBuf::from(self.prefix.to_string());
        let is_in_prefix = !self.prefix.is_shared() && path.starts_with(&prefix);
        // A build folder that holds the prefix, as `/opt` or `/` might, says nothing of the prefix or the system.
        let is_installed = is_in_prefix || is_system_path(&path);
        let build = self.build_folders.iter().filter(|folder| !(is_installed && prefix.starts_with(folder)));
        let build_depth = build.filter_map(depth).max();

        let mapping = PathMapping::find(self.mappings, &path)
            .filter(|(mapping, _)| depth(&mapping.folder) >= build_depth);
        let is_mounted = mapping.is_some();
        match mapping.map(|(_, staged)| staged) {
            Some(staged) if staged != installed => Location::Staged(staged),
            None if build_depth.is_some() && !self.holds(&installed) => Location::Build,
            _ if is_in_prefix => Location::Prefix(installed),
            _ if path == prefix => Location::Provided,
            // A top-level folder, such as /usr, is the system's whoever puts files in it.
            _ if self.holds(&installed) && installed.as_str().contains('/') => Location::Provided,
            _ if is_system_path(&path) => Location::System,
            _ if is_mounted => Location::Provided,
            _ => Location::Elsewhere,
        }
    }

    /// The length of the longest known folder that `text` starts with. Such a name may hold blanks.
    pub fn known_folder_length(&self, text: &[u8]) -> usize {
        let prefix = PathBuf::from(self.prefix.to_string());
        let folders =
            self.mappings.iter().map(|mapping| &mapping.folder).chain(self.build_folders).chain([&prefix]);
        let names = folders.map(|folder| folder.as_os_str().as_encoded_bytes());
        names.filter(|name| text.starts_with(name)).map(<[u8]>::len).max().unwrap_or(0)
    }

    /// Where `path` ends after all links. `None` if they form a loop.
    pub fn resolve(&self, path: &TreePath) -> Option<TreePath> {
        self.links.resolve(path.as_str()).end
    }

    /// Whether opening `path` reaches something of the release or the base.
    pub fn holds(&self, path: &TreePath) -> bool {
        let is_entry =
            |end: TreePath| [self.tree, self.base].iter().any(|tree| tree.get(end.as_str()).is_some());
        self.resolve(path).is_some_and(is_entry)
    }

    /// The way from the folder of `file` to `target`, if the two move together when the prefix does.
    pub fn way(&self, file: &TreePath, target: &TreePath) -> Option<String> {
        let way = relative_path(file.parent()?, target).display().to_string();
        let way = if way.is_empty() { ".".to_owned() } else { way };
        (self.prefix.holds(file) && self.prefix.holds(target)).then_some(way)
    }

    /// A target that works wherever the prefix is, for a link whose own does not.
    pub fn better_target(&self, link: &TreePath, target: &str) -> Option<String> {
        let absolute = Path::new("/").join(link.parent()?).join(target);
        if !target.starts_with('/') && !self.climbs_out(link, target) {
            return None;
        }
        if !target.starts_with('/')
            && let Some(file) = self.system_file_beside_stage(link, target)
        {
            return Some(file);
        }
        match self.locate(absolute.to_str()?) {
            Location::Staged(end) if target.starts_with('/') => {
                Some(self.way(link, &end).unwrap_or_else(|| format!("/{end}")))
            }
            Location::Prefix(end) => self.way(link, &end),
            _ => None,
        }
    }

    /// Where a relative link leads on the build machine, if its tree lies among the system's files and that is one.
    fn system_file_beside_stage(&self, link: &TreePath, target: &str) -> Option<String> {
        self.mappings.iter().find_map(|mapping| {
            let end =
                normalize(mapping.folder.join(link.parent()?.strip_prefix(&mapping.installed)?).join(target));
            let is_systems = SYSTEM_FILES.iter().any(|folder| end.starts_with(folder));
            (is_systems && !end.starts_with(&mapping.folder)).then(|| end.display().to_string())
        })
    }

    /// Whether a relative link inside the prefix goes through a folder above it.
    pub fn climbs_out(&self, link: &TreePath, target: &str) -> bool {
        let folder = link.parent().and_then(|folder| folder.strip_prefix(self.prefix.below_root()));
        !self.prefix.is_shared()
            && folder
                .is_some_and(|folder| normalize(Path::new(folder.as_str()).join(target)).starts_with(".."))
    }

    pub fn show(&self, path: &TreePath) -> String {
        self.prefix.show(path)
    }
}

fn below(path: &Path, folder: &Path) -> Option<TreePath> {
    TreePath::from_path(path.strip_prefix(folder).ok()?).ok()
}
