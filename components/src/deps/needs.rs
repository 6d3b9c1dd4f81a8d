//! Collects, for each package, what its ELF files, scripts, links and configs need.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rocpack_core::{Detail, Diagnostic, PythonVersion, TreePath, codes};
use rpath_fixer::{ElfFacts, ElfKind, Machine, is_library_folder, main_machine};

use super::configs::{Config, Reference};
use super::{Linkage, Provider, PythonNeeds, PythonUse, configs};
use crate::scan::{Content, Entry, Shebang, Tree};
use crate::split::{Layout, PackageId};

#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// `None` where the package holds no host code.
    pub machine: Option<Machine>,
    /// Other packages of the release.
    pub packages: BTreeSet<PackageId>,
    /// By soname, with the installed path.
    pub base_libraries: BTreeMap<String, (TreePath, LibraryNeed)>,
    /// Each with its installed path.
    pub base_configs: BTreeMap<Config, (TreePath, Users)>,
    /// Those that neither the release nor the base has.
    pub system_configs: BTreeMap<Config, Users>,
    /// By soname: all that neither the release nor the base has.
    pub system_libraries: BTreeMap<String, LibraryNeed>,
    /// Interpreters from outside the release.
    pub interpreters: BTreeMap<String, Users>,
    /// Its libraries that need an executable stack.
    pub executable_stack: Users,
    /// The versions of Python that its files are made for. Their interpreters are not among the others.
    pub python: PythonNeeds,
    /// The sonames of its public libraries, with the symbol versions that they define.
    pub provides: BTreeMap<String, Vec<String>>,
}

/// All the files that need something. A finding names each, so that one can be allowed without the others.
pub type Users = Vec<TreePath>;

#[derive(Clone, Debug, Default)]
pub struct LibraryNeed {
    pub users: Users,
    /// By symbol version.
    pub versions: BTreeMap<String, Users>,
}

/// The needs of each package of the layout.
pub fn derive(linkage: &Linkage) -> (Vec<Needs>, Vec<Diagnostic>) {
    let layout = linkage.layout;
    let mut collector = Collector {
        linkage,
        configs: configs::index(&layout.tree),
        base_configs: configs::index(linkage.base),
        needs: machines(layout).into_iter().map(|machine| Needs { machine, ..Needs::default() }).collect(),
        own_pythons: pythons_in(linkage.base).chain(pythons_in(&layout.tree)).collect(),
        launchers: vec![],
        settled: HashSet::new(),
        foreign: vec![],
        undefined_versions: vec![],
    };
    for (path, entry, package) in layout.owned() {
        collector.add(path, entry, package);
    }
    collector.finish()
}

/// The interpreters and copies of libpython in `tree`.
fn pythons_in(tree: &Tree) -> impl Iterator<Item = (PythonVersion, &TreePath)> {
    tree.iter().filter_map(|(path, _)| {
        let name = Some(path.file_name()).filter(|name| name.contains("python3."))?;
        let version = PythonVersion::of_interpreter(name).or_else(|| PythonVersion::of_library(name))?;
        tree.follow(path.as_str()).is_some_and(|(_, end)| !end.is_directory()).then_some((version, path))
    })
}

fn machines(layout: &Layout) -> Vec<Option<Machine>> {
    let mut linked = vec![vec![]; layout.package_count()];
    let mut unlinked = vec![vec![]; layout.package_count()];
    for (_, entry, package) in layout.owned() {
        match entry.content() {
            Some(Content::Elf(facts)) if matches!(facts.kind, ElfKind::Object | ElfKind::Debug) => {
                unlinked[package].push(facts.machine);
            }
            Some(Content::Elf(facts)) => linked[package].push(&**facts),
            Some(Content::Archive(Some(machine))) => unlinked[package].push(*machine),
            _ => {}
        }
    }
    let as_libraries = |machines: Vec<Machine>| {
        main_machine(
            &machines.into_iter().map(|machine| ElfFacts::new(ElfKind::Library, machine)).collect::<Vec<_>>(),
        )
    };
    linked
        .into_iter()
        .zip(unlinked)
        .map(|(linked, unlinked)| main_machine(linked).or_else(|| as_libraries(unlinked)))
        .collect()
}

struct Collector<'a> {
    linkage: &'a Linkage<'a>,
    configs: HashMap<Config, Vec<&'a TreePath>>,
    base_configs: HashMap<Config, Vec<&'a TreePath>>,
    needs: Vec<Needs>,
    /// The Pythons that the release or its base brings along.
    own_pythons: HashMap<PythonVersion, &'a TreePath>,
    /// The scripts that may start plain `python3`.
    launchers: Vec<(PackageId, TreePath)>,
    /// The folders that a package is known to get. It spares a walk for each further link to one.
    settled: HashSet<(PackageId, &'a TreePath)>,
    foreign: Vec<Detail>,
    undefined_versions: Vec<Detail>,
}

impl Collector<'_> {
    fn add(&mut self, path: &TreePath, entry: &Entry, package: PackageId) {
        match entry.content() {
            Some(Content::Elf(facts)) if facts.kind.takes_run_path() => self.add_elf(path, facts, package),
            Some(Content::Script(shebang)) if entry.is_executable() => {
                self.add_script(path, shebang, package)
            }
            Some(Content::Text(text)) => self.add_config(path, text, package),
            None if !entry.is_directory() => self.need_path(path.as_str(), package),
            _ => {}
        }
        self.add_provided(path, package);
    }

    /// A library is provided under the name in a public folder that is its soname.
    fn add_provided(&mut self, path: &TreePath, package: PackageId) {
        let (layout, needs) = (self.linkage.layout, &mut self.needs[package]);
        let folder = path.below(layout.prefix.below_root()).and_then(|below| below.rsplit_once('/'));
        if let Some((_, name)) =
            folder.filter(|(folder, name)| name.contains(".so") && is_library_folder(folder))
            && let Some(facts) = layout.tree.follow(path.as_str()).and_then(|(_, entry)| entry.elf())
            && facts.kind == ElfKind::Library
            && Some(facts.machine) == needs.machine
            && facts.soname.as_deref() == Some(name)
        {
            needs.provides.insert(name.to_owned(), facts.version_definitions.clone());
        }
    }

    fn add_elf(&mut self, path: &TreePath, facts: &ElfFacts, package: PackageId) {
        let layout = self.linkage.layout;
        if Some(facts.machine) != self.needs[package].machine {
            return self.foreign.push(Detail::about(layout.show(path), format!("is for {}", facts.machine)));
        }
        if facts.kind == ElfKind::Library && facts.needs_executable_stack {
            self.needs[package].executable_stack.push(path.clone());
        }
        let facts = &self.linkage.as_installed(facts);
        for soname in &facts.needed {
            let versions = facts.version_needs.get(soname).map_or(&[][..], Vec::as_slice);
            let provider = self.linkage.provider(soname, path, facts, package);
            if let Some(provider) = &provider {
                self.check_versions(path, versions, provider);
            }
            let needs = &mut self.needs[package];
            let need = match provider {
                None => needs.system_libraries.entry(soname.clone()).or_default(),
                Some(base) if base.is_base => {
                    &mut needs
                        .base_libraries
                        .entry(soname.clone())
                        .or_insert_with(|| (base.path, Default::default()))
                        .1
                }
                Some(sibling) => {
                    self.need_path(sibling.path.as_str(), package);
                    continue;
                }
            };
            need.users.push(path.clone());
            for version in versions {
                need.versions.entry(version.clone()).or_default().push(path.clone());
            }
        }
        self.add_python(path, facts, package);
    }

    fn add_python(&mut self, path: &TreePath, facts: &ElfFacts, package: PackageId) {
        let used = |interpreter, library| PythonUse { users: vec![path.clone()], interpreter, library };
        for soname in facts.needed.iter().filter(|soname| soname.starts_with("libpython")) {
            let Some(version) = PythonVersion::of_library(soname) else { continue };
            let is_system = self.linkage.provider(soname, path, facts, package).is_none();
            self.needs[package].python.add(version, used(None, is_system.then(|| soname.clone())));
        }
        if let Some(version) = PythonVersion::of_module(path.as_str()) {
            let own = self.own_pythons.get(&version).copied();
            own.inspect(|own| self.need_path(own.as_str(), package));
            self.needs[package].python.add(version, used(own.is_none().then(|| version.interpreter()), None));
        }
    }

    /// The loader only warns of a library that has no versions at all.
    fn check_versions(&mut self, path: &TreePath, versions: &[String], provider: &Provider) {
        let (layout, defined) = (self.linkage.layout, &provider.facts.version_definitions);
        for version in versions.iter().filter(|version| !defined.is_empty() && !defined.contains(version)) {
            let (user, library) = (layout.show(path), layout.show(&provider.path));
            self.undefined_versions
                .push(Detail::about(user, format!("needs {version}, which {library} does not define")));
        }
    }

    /// A script among the documents is an example, and worth no dependency.
    fn add_script(&mut self, path: &TreePath, shebang: &Shebang, package: PackageId) {
        let (layout, program) = (self.linkage.layout, shebang.program());
        let own = if program.starts_with('/') {
            program.to_owned()
        } else {
            format!("{}/bin/{program}", layout.prefix)
        };
        let is_example = path.as_str().contains("/share/doc/");
        if !is_example && shebang.interpreter == "/usr/bin/env" {
            self.needs[package]
                .interpreters
                .entry(shebang.interpreter.clone())
                .or_default()
                .push(path.clone());
        }
        if layout.tree.follow(&own).is_some() {
            self.need_path(&own, package);
        } else if !is_example && self.linkage.base.follow(&own).is_none() {
            if let Some(version) = PythonVersion::of_interpreter(program) {
                let used = PythonUse {
                    users: vec![path.clone()],
                    interpreter: Some(program.to_owned()),
                    library: None,
                };
                return self.needs[package].python.add(version, used);
            }
            if matches!(program, "python3" | "/usr/bin/python3") || program.ends_with("sh") {
                self.launchers.push((package, path.clone()));
            }
            self.needs[package].interpreters.entry(program.to_owned()).or_default().push(path.clone());
        }
    }

    fn add_config(&mut self, path: &TreePath, text: &[u8], package: PackageId) {
        let layout = self.linkage.layout;
        for reference in configs::references(path, text) {
            match reference {
                Reference::Path(below) => self.need_path(&format!("{}/{below}", layout.prefix), package),
                Reference::Config(config) => self.need_config(config, path, package, true),
                Reference::Conditional(config) => self.need_config(config, path, package, false),
            }
        }
    }

    /// That the release or the base has a config speaks for a need of it. The system has much else, so only what
    /// every consumer needs is asked of it.
    fn need_config(&mut self, config: Config, user: &TreePath, package: PackageId, is_certain: bool) {
        let (layout, key) = (self.linkage.layout, config.folded());
        if let Some(copies) = self.configs.get(&key) {
            let is_own = |copy: &&&TreePath| layout.owner(copy.as_str()) == Some(package);
            // The linker takes a shared library before a static one.
            let shared = || copies.iter().find(|copy| copy.as_str().ends_with(".so"));
            self.need_path(
                shared().or_else(|| copies.iter().find(is_own)).unwrap_or(&copies[0]).as_str(),
                package,
            );
        } else if let Some(copies) = self.base_configs.get(&key) {
            let need = self.needs[package].base_configs.entry(config);
            need.or_insert_with(|| (copies[0].clone(), vec![])).1.push(user.clone());
        } else if is_certain && configs::is_public(user, &layout.prefix) {
            self.needs[package].system_configs.entry(config).or_default().push(user.clone());
        }
    }

    /// Any package with something in a folder supplies it: best `package` itself, then one of its project.
    fn need_path(&mut self, path: &str, package: PackageId) {
        let layout = self.linkage.layout;
        self.needs[package].packages.extend(self.linkage.packages_behind(path));
        if let Some((folder, _)) = layout.tree.follow(path).filter(|(_, entry)| entry.is_directory()) {
            let holders = || layout.tree.below(folder).filter_map(|(_, entry)| entry.package);
            let is_sibling = |holder: &PackageId| self.linkage.owner(*holder) == self.linkage.owner(package);
            if self.settled.insert((package, folder)) && !holders().any(|holder| holder == package) {
                self.needs[package].packages.extend(holders().find(is_sibling).or_else(|| holders().next()));
            }
        }
    }

    fn finish(mut self) -> (Vec<Needs>, Vec<Diagnostic>) {
        for (package, path) in &self.launchers {
            let script = self.linkage.layout.tree.get(path.as_str()).and_then(Entry::file);
            self.needs[*package].python.add_launcher(path, || fs_err::read_to_string(&script?.source).ok());
        }
        for (package, needs) in self.needs.iter_mut().enumerate() {
            needs.packages.remove(&package);
        }
        let findings = [
            codes::FOREIGN_LIBRARY.finding(self.foreign),
            codes::UNDEFINED_VERSION.finding(self.undefined_versions),
        ];
        (self.needs, findings.into_iter().flatten().collect())
    }
}
