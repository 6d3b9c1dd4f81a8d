//! What this machine knows of the libraries and configs that the release needs from outside.

mod dpkg;
mod symbols;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use components::deps::{Config, INTERPRETER_LIBRARIES, command_name, is_module, missing_configs};
use components::scan::{Content, Entry, Tree};
use components::tables::LIBRARIES;
use formats::model::Format;
use itertools::{Itertools, chain};
use rayon::prelude::*;
use rocpack_core::PythonVersion;
use rpath_fixer::Machine;

pub use dpkg::{debian_packages_of_library, is_system_library};
pub use symbols::{Imports, Template};

use crate::Settings;
use dpkg::Owners;

/// A soname, for one processor.
pub type Library = (String, Machine);

#[derive(Default)]
pub struct HostPackages {
    /// The Debian packages of the needed libraries that no table knows.
    pub libraries: HashMap<Library, String>,
    /// The same for CMake configs and pkg-config files.
    pub configs: HashMap<Config, String>,
    /// The same for the interpreters of scripts.
    pub interpreters: HashMap<String, String>,
    /// What dpkg-shlibdeps would read, for each library whose symbol versions do not tell the minimum.
    pub templates: HashMap<Library, Template>,
    /// This machine's own copies of the libraries that the release holds or loads.
    pub files: HashMap<Library, Entry>,
}

impl HostPackages {
    pub fn look_up(trees: &[&Tree], bases: &[&Tree], settings: &Settings) -> Self {
        let (shipped, in_base) = (libraries_in(trees), libraries_in(bases));
        let mut needed = needed_by(trees);
        let facts = trees.iter().flat_map(|tree| tree.iter()).filter_map(|(_, entry)| entry.elf());
        let sonames = facts.filter_map(|facts| Some((facts.soname.clone()?, facts.machine)));
        let files = system_copies(sonames.chain(needed.keys().cloned()).collect());
        needed.retain(|(soname, _), _| !settings.libraries.contains_key(soname));
        let is_unknown = |library: &Library| {
            LIBRARIES.debian_packages(&library.0).is_none()
                && !shipped.contains(library)
                && !in_base.contains(library)
        };
        let unknown = needed.iter().filter(|(library, _)| is_unknown(library)).collect_vec();
        let (configs, programs) =
            (unknown_configs(trees, bases, settings), unknown_interpreters(trees, settings));
        let owners = Owners::search(chain!(
            unknown.iter().map(|((soname, _), _)| soname.clone()),
            configs.iter().flat_map(Config::file_names),
            programs.iter().filter_map(|program| Some(command_name(program)?.to_owned())),
        ));
        let libraries: HashMap<_, _> = (unknown.into_iter())
            .filter_map(|(library, run_path)| {
                Some((library.clone(), owners.of_library(&library.0, library.1, run_path)?))
            })
            .collect();
        let writes_deb = settings.formats.is_empty() || settings.formats.contains(&Format::Deb);
        let templates = needed.into_par_iter().filter(|_| writes_deb).filter_map(|(library, _)| {
            let template = template(&library, libraries.get(&library))?;
            Some((library, template))
        });
        Self {
            templates: templates.collect(),
            files,
            interpreters: programs
                .into_iter()
                .filter_map(|it| Some((it.to_owned(), owners.of_program(it)?)))
                .collect(),
            configs: configs.iter().filter_map(|it| Some((it.clone(), owners.of_config(it)?))).collect(),
            libraries,
        }
    }
}

/// Under every name that opens them.
fn libraries_in(trees: &[&Tree]) -> HashSet<Library> {
    let libraries = trees.iter().flat_map(|tree| {
        let named = tree.iter().filter(|(path, _)| path.file_name().contains(".so"));
        named.filter_map(|(path, _)| {
            Some((path.file_name().to_owned(), tree.follow(path.as_str())?.1.elf()?.machine))
        })
    });
    libraries.collect()
}

/// Each needed library, with the absolute run path entries of the files that need it.
fn needed_by(trees: &[&Tree]) -> HashMap<Library, Vec<String>> {
    let mut needed = HashMap::<_, Vec<_>>::new();
    for facts in trees.iter().flat_map(|tree| tree.iter()).filter_map(|(_, entry)| entry.elf()) {
        let entries = facts.run_path.iter().flat_map(|run_path| &run_path.entries);
        let absolute = entries.filter(|entry| entry.starts_with('/'));
        for soname in facts.needed.iter().filter(|_| facts.kind.takes_run_path()) {
            needed.entry((soname.clone(), facts.machine)).or_default().extend(absolute.clone().cloned());
        }
    }
    needed
}

fn template((soname, machine): &Library, of_host: Option<&String>) -> Option<Template> {
    let is_fully_versioned = LIBRARIES.system(soname).is_some_and(|library| library.fully_versioned);
    if is_fully_versioned || PythonVersion::of_library(soname).is_some() {
        return None;
    }
    let of_table = LIBRARIES.debian_packages(soname).unwrap_or_default();
    of_table.iter().chain(of_host).find_map(|package| dpkg::template(package, soname, *machine))
}

fn unknown_configs(trees: &[&Tree], bases: &[&Tree], settings: &Settings) -> Vec<Config> {
    let unknown = missing_configs(trees, bases, &settings.prefix).into_iter().filter(|config| {
        let key = config.to_string();
        // A distribution's build of a part of ROCm is no substitute for a base that was not given.
        let is_rocm = LIBRARIES.rocm_config(config).or(LIBRARIES.rocm_package(&key)).is_some();
        !is_rocm && !settings.libraries.contains_key(&key) && LIBRARIES.development(config).is_none()
    });
    unknown.collect()
}

fn unknown_interpreters<'a>(trees: &[&'a Tree], settings: &Settings) -> Vec<&'a str> {
    let programs =
        trees.iter().flat_map(|tree| tree.iter()).filter_map(|(path, entry)| match entry.content()? {
            Content::Script(shebang) if entry.is_executable() && !is_module(path) => Some(shebang.program()),
            _ => None,
        });
    let unknown = programs.unique().filter(|program| {
        let own = format!("{}/bin/{program}", settings.prefix);
        LIBRARIES.interpreter(program).is_none()
            && !settings.libraries.contains_key(*program)
            && trees.iter().all(|tree| tree.follow(&own).is_none())
    });
    unknown.collect()
}

/// Those of `libraries` that this machine has, and all that they need in turn.
fn system_copies(libraries: Vec<Library>) -> HashMap<Library, Entry> {
    let (folders, mut pending) = (host_folders(), libraries);
    let machines = pending.iter().map(|(_, machine)| *machine).unique().collect_vec();
    pending.extend(INTERPRETER_LIBRARIES.map(str::to_owned).into_iter().cartesian_product(machines));
    let (mut copies, mut seen) = (HashMap::new(), HashSet::new());
    while let Some((soname, machine)) = pending.pop() {
        if !seen.insert((soname.clone(), machine)) {
            continue;
        }
        let mut files = folders.iter().filter_map(|folder| Entry::read_file(&folder.join(&soname)).ok());
        if let Some(copy) = files.find(|file| file.elf().is_some_and(|facts| facts.machine == machine)) {
            pending.extend(
                copy.elf().iter().flat_map(|facts| &facts.needed).map(|name| (name.clone(), machine)),
            );
            copies.insert((soname, machine), copy);
        }
    }
    copies
}

/// Where this machine's own packages keep libraries.
fn host_folders() -> Vec<PathBuf> {
    let subfolders = std::fs::read_dir("/usr/lib").into_iter().flatten().flatten();
    let multiarch = subfolders.filter(|folder| folder.file_name().to_string_lossy().contains("-linux-"));
    multiarch.map(|folder| folder.path()).chain(["/usr/lib64", "/usr/lib"].map(PathBuf::from)).collect_vec()
}
