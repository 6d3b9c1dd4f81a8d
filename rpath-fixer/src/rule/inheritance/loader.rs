//! Follows the loader from each program. What `dlopen` is given is unknown, so a file that calls it is taken to open
//! every library that it can find by name. In a program, it is also taken to open every plugin by its path.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Inherited;
use crate::paths::{folder_of, normalize};
use crate::rule::{InstalledFile, Rule, made_absolute};
use crate::{Dependent, ElfKind, Machine};

/// Plugins that load plugins are followed this far. Each level can multiply the work.
const MAX_PLUGIN_DEPTH: usize = 3;

/// One for each of `files`.
pub fn trace(rule: &Rule, files: &[InstalledFile]) -> Vec<Inherited> {
    let inherited = vec![Inherited::default(); files.len()];
    if !files.iter().any(InstalledFile::has_rpath) {
        return inherited;
    }
    let starts: Vec<Load> = files
        .iter()
        .enumerate()
        .flat_map(|(file, it)| it.paths.iter().map(move |path| Load::first(rule, file, path)))
        .collect();
    let paths = files
        .iter()
        .enumerate()
        .flat_map(|(index, file)| file.paths.iter().map(move |path| (installed(rule, path), index)));
    let mut loader = Loader {
        rule,
        files,
        by_path: paths.collect(),
        inherited,
        copies: HashMap::new(),
        seen: HashSet::new(),
        opened: Vec::new(),
    };
    let (programs, libraries): (Vec<Load>, Vec<Load>) =
        starts.into_iter().partition(|load| files[load.file].facts.kind == ElfKind::Executable);

    let needed: HashSet<&str> =
        files.iter().flat_map(|file| &file.facts.needed).map(String::as_str).collect();
    let is_plugin =
        |load: &&Load| !files[load.file].facts.soname.as_deref().is_some_and(|name| needed.contains(name));
    let hosts: BTreeSet<Folders> = programs.into_iter().flat_map(|program| loader.start(program)).collect();
    for passed_on in hosts {
        let plugins = libraries.iter().filter(is_plugin);
        loader.opened.extend(plugins.map(|plugin| Load { inherited: passed_on.clone(), ..plugin.clone() }));
    }
    // A program from elsewhere, such as Python, may open any library.
    loader.opened.extend(libraries);
    for _ in 0..MAX_PLUGIN_DEPTH {
        loader.open_plugins();
    }
    loader.inherited
}

type Folders = Rc<[Rc<Path>]>;

/// A file as the loader meets it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Load {
    file: usize,
    origin: Rc<Path>,
    inherited: Folders,
}

impl Load {
    fn first(rule: &Rule, file: usize, path: &Path) -> Self {
        Self { file, origin: folder_of(&installed(rule, path)).into(), inherited: Folders::default() }
    }
}

/// Where the loader looks on behalf of one file.
struct Search {
    folders: Folders,
    /// How many of them are the file's own.
    own: usize,
    passed_on: Folders,
}

/// A folder, and the name and the processor of a library to look for in it.
type Lookup<'a> = (Rc<Path>, &'a str, Machine);

struct Loader<'a> {
    rule: &'a Rule<'a>,
    files: &'a [InstalledFile<'a>],
    by_path: HashMap<PathBuf, usize>,
    inherited: Vec<Inherited>,
    /// Remembers [`Self::copy_in`].
    copies: HashMap<Lookup<'a>, Option<Rc<Path>>>,
    seen: HashSet<Load>,
    /// What `dlopen` may load, and has not been followed yet.
    opened: Vec<Load>,
}

impl<'a> Loader<'a> {
    /// Loads a program and its libraries, each name once. Returns what those that call `dlopen` pass on.
    fn start(&mut self, program: Load) -> Vec<Folders> {
        let (mut queue, mut loaded, mut hosts) = (VecDeque::from([program]), HashSet::new(), Vec::new());
        while let Some(load) = queue.pop_front() {
            let (facts, search) = (&self.files[load.file].facts, self.search(&load));
            let names = facts.needed.iter().map(String::as_str).filter(|name| loaded.insert(*name));
            self.note_plugins(&load, &search);
            queue.extend(self.find_all(&load, &search, names, true));
            hosts.extend(facts.calls_dlopen.then_some(search.passed_on));
        }
        hosts
    }

    /// What is loaded already is unknown here, so every needed library is looked up.
    fn open_plugins(&mut self) {
        let mut pending = std::mem::take(&mut self.opened);
        while let Some(load) = pending.pop() {
            if self.seen.insert(load.clone()) {
                let (facts, search) = (&self.files[load.file].facts, self.search(&load));
                self.note_plugins(&load, &search);
                pending.extend(self.find_all(&load, &search, facts.needed.iter().map(String::as_str), false));
            }
        }
    }

    /// Comes before the search for needed libraries, so that the folders are recorded in their order.
    fn note_plugins(&mut self, load: &Load, search: &Search) {
        if !self.files[load.file].facts.calls_dlopen {
            return;
        }
        let resolver = self.rule.resolver;
        let inside = search.folders.iter().filter_map(|folder| folder.strip_prefix(resolver.prefix()).ok());
        let mut plugins =
            self.find_all(load, search, inside.flat_map(|folder| resolver.names_in(folder)), false);
        plugins.retain(|plugin| !self.seen.contains(plugin));
        self.opened.extend(plugins);
    }

    fn search(&self, load: &Load) -> Search {
        let file = &self.files[load.file];
        let entries = made_absolute(file.facts.run_path_entries(), &load.origin);
        let usable = entries.iter().filter(|entry| entry.starts_with('/') && !self.rule.is_dropped(entry));
        let own: Folders = usable.map(|entry| installed(self.rule, &normalize(entry)).into()).collect();
        if file.facts.run_path.is_some() && !file.has_rpath() {
            return Search { own: own.len(), folders: own, passed_on: load.inherited.clone() };
        }
        let folders: Folders =
            own.iter().chain(load.inherited.iter().filter(|it| !own.contains(it))).cloned().collect();
        Search { own: own.len(), passed_on: folders.clone(), folders }
    }

    /// Looks `names` up for `load`, records the outcome, and returns those that are files of the tree.
    fn find_all(
        &mut self,
        load: &Load,
        search: &Search,
        names: impl Iterator<Item = &'a str>,
        at_start: bool,
    ) -> Vec<Load> {
        let machine = self.files[load.file].facts.machine;
        let (mut loads, mut used) = (Vec::new(), BTreeSet::new());
        for name in names {
            let mut folders = search.folders.iter().enumerate();
            let found =
                folders.find_map(|(position, folder)| Some((position, self.copy_in(folder, name, machine)?)));
            let inherited = &mut self.inherited[load.file];
            let Some((position, copy)) = found else {
                *inherited.missed.entry(name.to_owned()).or_default() |= at_start;
                loads.extend(at_start.then(|| self.once_repaired(load, search, name)).flatten());
                continue;
            };
            if position >= search.own {
                used.insert(position);
                inherited
                    .copies
                    .entry(name.to_owned())
                    .or_default()
                    .insert(search.folders[position].join(name));
            }
            let (origin, inherited) = (search.folders[position].clone(), search.passed_on.clone());
            loads.extend(self.by_path.get(&*copy).map(|&file| Load { file, origin, inherited }));
        }
        self.inherited[load.file].add_folders(used.into_iter().map(|position| &*search.folders[position]));
        loads
    }

    /// The copy of a missing library that the rule will lead `load` to. It has needs of its own.
    fn once_repaired(&self, load: &Load, search: &Search, name: &str) -> Option<Load> {
        let (InstalledFile { paths, facts, owner, .. }, resolver) =
            (&self.files[load.file], self.rule.resolver);
        let path = self.rule.split_at_root(&paths[0]).map_or(Path::new(""), |(_, below)| below);
        let found = resolver.resolve(name, Dependent { path, facts, owner })?;
        Some(Load {
            file: *self.by_path.get(&resolver.prefix().join(found.file))?,
            origin: resolver.prefix().join(folder_of(found.path)).into(),
            inherited: search.passed_on.clone(),
        })
    }

    /// The library that `folder` has under `name`. A folder outside the prefix counts only if the tree has no copy.
    fn copy_in(&mut self, folder: &Rc<Path>, name: &'a str, machine: Machine) -> Option<Rc<Path>> {
        let (rule, resolver) = (self.rule, self.rule.resolver);
        let look = || {
            let path = folder.join(name);
            let copy = match path.strip_prefix(resolver.prefix()) {
                Ok(below) => resolver.prefix().join(resolver.library_at(below, machine)?),
                Err(_) if !resolver.has(name, machine) && (rule.is_library)(&path, machine) => path,
                Err(_) => return None,
            };
            Some(copy.into())
        };
        self.copies.entry((folder.clone(), name, machine)).or_insert_with(look).clone()
    }
}

/// The absolute `path` once the tree is in the prefix, with the tree's symlinks resolved.
fn installed(rule: &Rule, path: &Path) -> PathBuf {
    let below = rule.split_at_root(path).and_then(|(_, below)| rule.resolver.follow(below));
    below.map_or_else(|| path.to_owned(), |below| rule.resolver.prefix().join(below))
}
