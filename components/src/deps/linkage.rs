//! Tells who supplies a needed library: a package of the release, the base, or neither.

use std::collections::HashMap;
use std::path::Path;

use rocpack_core::{Prefix, TreePath};
use rpath_fixer::{Dependent, ElfFacts, Found, Owner, Resolver, after_origin, normalize};

use super::LibraryTable;
use crate::checks::PathMapping;
use crate::scan::{Entry, Tree};
use crate::split::{Layout, PackageId};

pub struct Linkage<'a> {
    pub layout: &'a Layout,
    /// By installed path, as the layout's tree is.
    pub base: &'a Tree,
    pub base_prefix: &'a Prefix,
    pub resolver: Resolver,
    /// The project of each package.
    owners: Vec<Owner>,
    /// The release's files outside the prefix, by name. The resolver knows only those inside.
    outside: HashMap<&'a str, &'a TreePath>,
    system: Option<&'a LibraryTable>,
    mappings: Vec<PathMapping>,
    run_paths_are_final: bool,
}

#[derive(Debug)]
pub struct Provider<'a> {
    /// What the loader opens: the library, or a link to it.
    pub path: TreePath,
    pub facts: &'a ElfFacts,
    pub is_base: bool,
}

impl<'a> Linkage<'a> {
    /// `projects` names the project of each package.
    pub fn new(layout: &'a Layout, projects: &[&str], base: &'a Tree, base_prefix: &'a Prefix) -> Self {
        let owners: Vec<_> = projects.iter().map(|&name| Owner::Project(name.to_owned())).collect();
        let mut resolver = Resolver::new(layout.prefix.to_string());
        let mut outside = HashMap::new();
        let is_linkable = |entry: &Entry| entry.elf().is_some() || entry.link_target().is_some();
        let mut add = |path: TreePath, entry: &Entry, owner: &Owner| match (entry.elf(), entry.link_target())
        {
            (Some(facts), _) => resolver.add_file(path.as_str(), facts, owner),
            (_, Some(target)) => resolver.add_symlink(path.as_str(), target, owner),
            _ => {}
        };
        for (path, entry) in base.iter().filter(|(_, entry)| is_linkable(entry)) {
            path.strip_prefix(base_prefix.below_root())
                .into_iter()
                .for_each(|below| add(below, entry, &Owner::Base));
        }
        for (path, entry, package) in layout.owned().filter(|(_, entry, _)| is_linkable(entry)) {
            match path.strip_prefix(layout.prefix.below_root()) {
                Some(below) => add(below, entry, &owners[package]),
                None => drop(outside.insert(path.file_name(), path)),
            }
        }
        Self {
            layout,
            base,
            base_prefix,
            resolver,
            owners,
            outside,
            system: None,
            mappings: vec![],
            run_paths_are_final: false,
        }
    }

    /// Tells the folders of this machine that run paths may name.
    pub fn built_in(self, mappings: Vec<PathMapping>) -> Self {
        Self { mappings, ..self }
    }

    /// For finished packages, of which some may have a prefix of their own and their own copies of libraries.
    pub fn with_final_run_paths(self) -> Self {
        Self { run_paths_are_final: true, ..self }
    }

    /// Lets a library of the system beat the copy that another project keeps for itself.
    pub fn preferring_system(self, table: &'a LibraryTable) -> Self {
        Self { system: Some(table), ..self }
    }

    /// Whether `found` is somebody else's private copy of a system library, which `dependent` was not linked with.
    fn is_private_to_another_project(&self, soname: &str, found: &Found, dependent: Dependent) -> bool {
        let Some(library) = self.system.and_then(|table| table.system(soname)) else { return false };
        let mut versions = dependent.facts.version_needs.get(soname).into_iter().flatten();
        found.owner != dependent.owner
            && self.resolver.is_private(found, dependent)
            && versions.all(|version| library.may_define(version))
    }

    /// `facts`, with each run path entry that names a mapping turned into the place where that is installed.
    pub fn as_installed(&self, facts: &ElfFacts) -> ElfFacts {
        let mut facts = facts.clone();
        for entry in facts.run_path.iter_mut().flat_map(|run_path| &mut run_path.entries) {
            if let Some((_, installed)) = PathMapping::find(&self.mappings, &normalize(&entry)) {
                *entry = format!("/{installed}");
            }
        }
        facts
    }

    pub fn owner(&self, package: PackageId) -> &Owner {
        &self.owners[package]
    }

    /// The copy of `soname` that the file at `path` will load, unless that is the system's.
    /// `facts` come from [`Self::as_installed`].
    pub fn provider(
        &self,
        soname: &str,
        path: &TreePath,
        facts: &ElfFacts,
        package: PackageId,
    ) -> Option<Provider<'a>> {
        if self.run_paths_are_final
            && !self.layout.prefix.holds(path)
            && let Some(own) = self.on_run_path(soname, path, facts)
        {
            return Some(own);
        }
        let below = path.strip_prefix(self.layout.prefix.below_root()).unwrap_or_default();
        let dependent = Dependent { path: below.as_ref(), facts, owner: self.owner(package) };
        let found = self
            .resolver
            .resolve(soname, dependent)
            .filter(|found| !self.is_private_to_another_project(soname, found, dependent));
        let Some(found) = found else { return self.library_at((*self.outside.get(soname)?).clone(), facts) };
        let is_base = *found.owner == Owner::Base;
        let installed =
            |prefix: &Prefix, below: &Path| Some(prefix.below_root().join(&TreePath::from_path(below).ok()?));
        // A link of the release may end in the base, and the other way round.
        let places = [(&self.layout.tree, &self.layout.prefix), (self.base, self.base_prefix)];
        let facts = places
            .iter()
            .find_map(|(tree, prefix)| tree.get(installed(prefix, found.file)?.as_str())?.elf())?;
        Some(Provider { path: installed(places[usize::from(is_base)].1, found.path)?, facts, is_base })
    }

    /// The first copy in the release that the run path of the file at `path` leads to.
    fn on_run_path(&self, soname: &str, path: &TreePath, facts: &ElfFacts) -> Option<Provider<'a>> {
        let home = Path::new("/").join(path.folder());
        facts.run_path.as_ref()?.entries.iter().find_map(|entry| {
            let folder = after_origin(entry).map_or_else(|| entry.into(), |way| home.join(way));
            let candidate = normalize(folder.join(soname));
            self.library_at(TreePath::from_path(candidate.strip_prefix("/").ok()?).ok()?, facts)
        })
    }

    /// The release's library at `path`, if `user` can load it.
    fn library_at(&self, path: TreePath, user: &ElfFacts) -> Option<Provider<'a>> {
        let (_, entry) = self.layout.tree.follow(path.as_str())?;
        let facts = entry.elf().filter(|library| library.machine == user.machine)?;
        Some(Provider { path, facts, is_base: false })
    }

    /// The packages that must be installed for `path` to open: those of the links on the way, and of its end.
    pub fn packages_behind(&self, path: &str) -> impl Iterator<Item = PackageId> + use<'a> {
        let layout = self.layout;
        let resolution = layout.tree.resolve(path);
        resolution.links.into_iter().chain(resolution.end).filter_map(|step| layout.owner(step.as_str()))
    }
}
