//! Grows a site's origin, stage by stage, into the root that a job needs.

use anyhow::Result;
use itertools::Itertools;

use super::{Install, Manager, Needs, Site, Unsupplied, stand_in};
use crate::verify::cache::Key;
use crate::verify::engine::{Access, Mount, Root};
use crate::verify::names;
use crate::verify::packages::Set;
use crate::verify::sandbox::{Step, zero_terminated};

impl Site<'_> {
    /// Fails with [`Unsupplied`] if the distribution cannot meet `needs`.
    pub fn root_for(&self, needs: &Needs) -> Result<Root> {
        let mut root = self.with_base(&self.origin.root)?;
        let Some(system) = self.origin.manager else { return Ok(root) };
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
        let Some(base) = self.around.base else { return Ok(root.clone()) };
        let prefix = base.given.prefix.as_ref().unwrap_or(self.current.prefix());
        let access = Access { mounts: vec![Mount::new("base", &base.folder)], ..Access::default() };
        let announce = || self.around.observer.step("Laying", &format!("the base at {prefix}"));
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
                &self.archive_wishes(system, &install.closure),
            );
        };
        if self.is_stand_in() {
            root = self.with_packages(&root, system, "fetch-any", &stand_in::wishes(&install.closure))?;
            let tell_rpm = Step::new(["stand-in"]).args(stand_in::aliases(&install.closure));
            root = self.stage(&root, &tell_rpm, Access::default())?;
            if self.extras(manager).lines.is_empty() {
                return Ok(root);
            }
        }
        // A new version with the same needs takes the same packages, and so needs no network.
        let names: Vec<_> = install.closure.iter().map(|subject| subject.name()).sorted().collect();
        let base = self.around.base.map(|base| &base.given.provides);
        let question = Key::of((manager.step("fetch").key(), names, install.closure.outside_needs(), base));
        let fetch = manager.step("fetch").args([install.shelf.name()]).args(install.wanted.pins());
        self.supply(&root, manager, fetch, &question)
    }

    /// An archive declares nothing, so it gets what its files are seen to need.
    fn archive_wishes(&self, system: Manager, set: &Set) -> Vec<String> {
        let has_repos = !self.extras(system).lines.is_empty();
        let package = |soname: &str| match names::rocm_package(soname, self.origin.native_format()?) {
            Some(package) => has_repos.then_some(package),
            None if system == Manager::Apt => names::debs_of_library(soname),
            None => Some(format!("{soname}()(64bit)")),
        };
        let python = set.iter().any(|subject| subject.runs_python || !subject.python_modules().is_empty());
        let libraries = set.outside_sonames().into_iter().filter_map(package);
        libraries.chain(python.then(|| "python3".to_owned())).sorted().dedup().collect()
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
        self.supply(root, manager, fetch.clone(), &fetch.key())
    }

    /// Runs `fetch`, whose answer depends on no more than `question`, and installs what it lists.
    fn supply(&self, root: &Root, manager: Manager, fetch: Step, question: &Key) -> Result<Root> {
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
        let subject = format!("a root of {} (packages to add: {})", self.origin.name, files.lines().count());
        let announce = || self.around.observer.step("Preparing", &subject);
        self.sandbox.stage(root, &install, &self.downloads, access, announce).map_err(blame_a_dependency)
    }

    fn stage(&self, root: &Root, step: &Step, access: Access) -> Result<Root> {
        self.sandbox.stage(root, step, &step.key(), access, || ())
    }
}

fn blame_a_dependency(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(Unsupplied { cause, .. }) = error.downcast_mut() {
        *cause = format!("a dependency does not install: {cause}");
    }
    error
}
