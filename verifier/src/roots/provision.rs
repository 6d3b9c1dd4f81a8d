//! Grows an environment's origin, stage by stage, into the root that a job needs.

use anyhow::Result;
use components::tables::LIBRARIES;
use itertools::Itertools;
use sandbox::cache::Key;
use sandbox::engine::{Access, Mount, Root};
use sandbox::{Manager, SetupError, Step, zero_terminated};

use super::{Environment, Install, Requirements, UnpackedBase, stand_in};
use crate::names;
use crate::packages::Packages;

impl Environment<'_> {
    /// Fails with [`SetupError`] if the distribution cannot meet `needs`.
    pub fn root_for(&self, needs: &Requirements) -> Result<Root> {
        let mut root = self.with_base(&self.origin.root)?;
        let Some(system) = self.origin.manager else { return Ok(root) };
        if let Some(base) = self.externals.base {
            let libraries = base.system_libraries(&self.current).into_iter();
            let packages =
                libraries.filter_map(|soname| self.system_package(system, soname)).sorted().dedup();
            root = self.with_packages(&root, system, "fetch-any", &packages.collect_vec())?;
        }
        if self.is_stand_in() {
            root = self.with_packages(&root, system, "fetch-all", &stand_in::TOOLS)?;
        }
        if needs.tools {
            root = self.with_packages(&root, system, "fetch-any", &system.test_tools())?;
            root = self.stage(&root, &Step::new(["prime-cmake"]), Access::default())?;
        }
        root = self.with_packages(&root, system, "fetch-all", &needs.packages)?;
        if !needs.pip.is_empty() {
            root = self.with_packages(&root, system, "fetch-all", &["python3-pip"])?;
            let online = Access { network: true, ..Access::default() };
            root = self.stage(&root, &Step::new(["pip"]).input(needs.pip.join("\n")), online)?;
        }
        needs.installs.iter().try_fold(root, |root, install| self.with_needs_of(root, system, install))
    }

    fn with_base(&self, root: &Root) -> Result<Root> {
        let Some(base) = self.externals.base else { return Ok(root.clone()) };
        let prefix = base.given.prefix.as_ref().unwrap_or(self.current.prefix());
        let access = Access { mounts: vec![Mount::new("base", &base.folder)], ..Access::default() };
        let announce = || self.externals.observer.step("Laying", &format!("the base at {prefix}"));
        let stale = if prefix == self.current.prefix() { base.stale_files(&self.current)? } else { vec![] };
        let identity = Key::of((&base.key, &stale));
        let step = Step::new(["base"]).args([prefix]).input(zero_terminated(stale));
        self.sandbox.stage(root, &step, &identity, access, announce)
    }

    fn with_needs_of(&self, mut root: Root, system: Manager, install: &Install) -> Result<Root> {
        let Some(manager) = self.manager() else {
            return self.with_packages(
                &root,
                system,
                "fetch-any",
                &self.archive_needs(system, &install.closure),
            );
        };
        if self.is_stand_in() {
            root = self.with_packages(
                &root,
                system,
                "fetch-any",
                &stand_in::requested_packages(&install.closure),
            )?;
            let tell_rpm = Step::new(["stand-in"]).args(stand_in::aliases(&install.closure));
            root = self.stage(&root, &tell_rpm, Access::default())?;
            if self.extras(manager).lines.is_empty() {
                return Ok(root);
            }
        }
        // A new version with the same needs takes the same packages, and so needs no network.
        let names: Vec<_> = install.closure.iter().map(|package| package.name()).sorted().collect();
        let base = self.externals.base.map(|base| &base.given.provides);
        let question = Key::of((
            self.sandbox.key_of(&manager.step("fetch")),
            names,
            install.closure.outside_needs(),
            base,
        ));
        let fetch = manager.step("fetch").args([install.repo.name()]).args(install.wanted.pins());
        self.provision(&root, manager, fetch, &question)
    }

    /// An archive declares nothing, so it gets what its files are seen to need, and what its project's
    /// packages would depend on.
    fn archive_needs(&self, system: Manager, set: &Packages) -> Vec<String> {
        let has_repos = !self.extras(system).lines.is_empty();
        let of_library = |soname: &str| match names::rocm_package(soname, self.origin.native_format()?) {
            Some(package) => has_repos.then_some(package),
            None => self.system_package(system, soname),
        };
        let libraries =
            set.outside_sonames().into_iter().filter(|soname| !self.base_has(soname)).filter_map(of_library);
        let recorded = set.iter().flat_map(|package| package.checks.debian_packages.keys());
        let recorded = recorded.filter_map(|capability| self.system_package(system, capability));
        let recorded = recorded.filter(|choices| has_repos || !choices.split('|').any(names::is_rocm));
        libraries.chain(recorded).chain(set.system_pythons()).sorted().dedup().collect()
    }

    /// Whether the base supplies a library that is not one of the system's.
    fn base_has(&self, soname: &str) -> bool {
        let is_own = |base: &UnpackedBase| base.has_file(soname) && LIBRARIES.system(soname).is_none();
        self.externals.base.is_some_and(is_own)
    }

    /// What to ask the root's package manager for, to get a library or another RPM capability.
    fn system_package(&self, system: Manager, capability: &str) -> Option<String> {
        match system {
            Manager::Apt => self.current.debs_of(capability),
            _ if names::soname_of(capability) == Some(capability) => Some(format!("{capability}()(64bit)")),
            _ => Some(capability.to_owned()),
        }
    }

    fn with_packages(
        &self,
        root: &Root,
        manager: Manager,
        verb: &str,
        names: &[impl ToString],
    ) -> Result<Root> {
        if names.is_empty() {
            return Ok(root.clone());
        }
        let fetch = manager.step(verb).args(names.iter().map(ToString::to_string));
        self.provision(root, manager, fetch.clone(), &self.sandbox.key_of(&fetch))
    }

    /// Runs `fetch`, whose answer depends on no more than `question`, and installs what it lists.
    fn provision(&self, root: &Root, manager: Manager, fetch: Step, question: &Key) -> Result<Root> {
        let (cache, extras) = (&self.sandbox.cache, self.extras(manager));
        let downloads = cache.entry(&self.downloads, |new| Ok(fs_err::create_dir(new.join("pool"))?))?;
        let files = self.sandbox.remember(Key::of((root.key(), &self.downloads, question)), || {
            let _alone = cache.lock(&self.downloads)?;
            let mounts =
                [self.mounts(), extras.mounts.clone(), vec![Mount::writable("downloads", &downloads)]];
            let access = Access { mounts: mounts.concat(), network: true, ..Access::default() };
            self.sandbox.perform(root, &fetch.input(extras.lines.clone()), access, None)
        })?;
        if files.is_empty() {
            return Ok(root.clone());
        }
        let install = manager.step("supply").args(files.lines().sorted());
        let access =
            Access { mounts: vec![Mount::new("pool", &downloads.join("pool"))], ..Access::default() };
        let what = format!("a root of {} (packages to add: {})", self.origin.name, files.lines().count());
        let announce = || self.externals.observer.step("Preparing", &what);
        self.sandbox.stage(root, &install, &self.downloads, access, announce).map_err(blame_a_dependency)
    }

    fn stage(&self, root: &Root, step: &Step, access: Access) -> Result<Root> {
        self.sandbox.stage(root, step, &self.sandbox.key_of(step), access, || ())
    }
}

fn blame_a_dependency(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(SetupError { cause, .. }) = error.downcast_mut() {
        *cause = format!("a dependency does not install: {cause}");
    }
    error
}
