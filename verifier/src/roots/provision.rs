//! Builds the root that a job needs from cached layers. What most jobs have in common lies lowest, and is shared.

use anyhow::Result;
use components::tables::{LIBRARIES, MANYLINUX};
use formats::model::Format;
use itertools::Itertools;
use sandbox::cache::Key;
use sandbox::engine::{Access, Mount, Root};
use sandbox::{Fetch, Manager, Provisioner, Step, zero_terminated};

use super::{Environment, Install, Requirements, UnpackedBase, stand_in};
use crate::names;
use crate::packages::Packages;

impl Environment<'_> {
    /// Fails with [`sandbox::SetupError`] if the distribution cannot meet `needs`.
    pub fn root_for(&self, needs: &Requirements) -> Result<Root> {
        self.layers(needs, self.is_stand_in())
    }

    /// The same, less what a stand-in adds for rpm's sake. A DEB with the same dependencies gets the same root.
    pub fn root_without_rpm(&self, needs: &Requirements) -> Result<Root> {
        self.layers(needs, false)
    }

    fn layers(&self, needs: &Requirements, with_rpm: bool) -> Result<Root> {
        let mut root = self.system.root.clone();
        if self.format == Format::Wheel {
            root = self.with_pip(&root)?;
        }
        let Some(manager) = self.system.manager else { return self.with_base(&root) };
        let distribution = self.provisioner(manager);
        if needs.tools {
            root = distribution.install_any(&root, &manager.test_tools(), "compiling test programs")?;
            root = self.stage(&root, &Step::new(["prime-cmake"]), Access::default())?;
        }
        if with_rpm {
            root = distribution.install_all(&root, &stand_in::TOOLS, stand_in::PURPOSE)?;
        }
        if let Some(base) = self.externals.base {
            let libraries = base.system_libraries(&self.current).into_iter();
            let packages =
                libraries.filter_map(|soname| self.system_package(manager, soname)).sorted().dedup();
            root =
                self.with_base(&distribution.install_any(&root, &packages.collect_vec(), "the base")?)?;
        }
        let with_repos = if self.is_stand_in() { distribution.clone() } else { self.with_repos(manager) };
        root = with_repos.install_all(&root, &needs.packages, "a check")?;
        if !needs.pip.is_empty() {
            root = distribution.install_all(&root, &["python3-pip"], "a check")?;
            let online = Access { network: true, ..Access::default() };
            root = self.stage(&root, &Step::new(["pip"]).input(needs.pip.join("\n")), online)?;
        }
        for install in &needs.installs {
            let purpose = install.wanted.describe();
            if !self.format.is_native() {
                root = with_repos.install_any(
                    &root,
                    &self.archive_needs(manager, &install.closure),
                    &purpose,
                )?;
            } else if !self.is_stand_in() {
                root = self.with_dependencies(&root, manager, install)?;
            } else {
                root = distribution.install_any(
                    &root,
                    &stand_in::requested_packages(&install.closure),
                    &purpose,
                )?;
                if with_rpm {
                    root = self.with_rpm_database(&root, install)?;
                }
            }
            if self.format == Format::Wheel {
                root = self.with_requirements(&root, &install.closure)?;
            }
        }
        Ok(root)
    }

    pub(super) fn provisioner(&self, manager: Manager) -> Provisioner<'_> {
        Provisioner::new(self.sandbox, &self.system, manager, self.externals.observer)
    }

    fn with_repos(&self, manager: Manager) -> Provisioner<'_> {
        self.provisioner(manager).with_repos(self.extras.lines.clone(), self.extras.mounts.clone())
    }

    fn with_base(&self, root: &Root) -> Result<Root> {
        let Some(base) = self.externals.base else { return Ok(root.clone()) };
        let prefix = base.given.prefix.as_ref().unwrap_or(self.current.prefix());
        let access = Access { mounts: vec![Mount::new("base", &base.folder)], ..Access::default() };
        let announce = || {
            let what = format!("the base {} at {prefix}", base.given.path.display());
            self.externals.observer.step("Installing", &what);
            what
        };
        let stale = if prefix == self.current.prefix() { base.stale_files(&self.current)? } else { vec![] };
        let identity = Key::of((&base.key, &stale));
        let step = Step::new(["base"]).args([prefix]).input(zero_terminated(stale));
        self.sandbox.stage(root, &step, &identity, access, announce)
    }

    fn with_rpm_database(&self, root: &Root, install: &Install) -> Result<Root> {
        let tell_rpm = Step::new(["stand-in"]).args(stand_in::aliases(&install.closure));
        let root = self.stage(root, &tell_rpm, Access::default())?;
        if self.extras.lines.is_empty() {
            Ok(root)
        } else {
            self.with_dependencies(&root, Manager::Dnf, install)
        }
    }

    fn with_dependencies(&self, root: &Root, manager: Manager, install: &Install) -> Result<Root> {
        // A new version with the same needs takes the same packages, and so needs no network.
        let names: Vec<_> = install.closure.iter().map(|package| package.name()).sorted().collect();
        let base = self.externals.base.map(|base| &base.given.provides);
        // A repository of the user's changes without notice, so it is asked daily.
        let today = || Some(std::time::UNIX_EPOCH.elapsed().ok()?.as_secs() / (24 * 3600));
        let day = self.extras.lines.contains("http").then(today);
        let step = manager.step("fetch");
        let fetch = Fetch {
            question: Key::of((
                self.sandbox.key_of(&step),
                names,
                install.closure.outside_needs(),
                base,
                day,
            )),
            step: step.args([install.repo.name()]).args(install.wanted.pins()),
            purpose: &install.wanted.describe(),
            mounts: &|| self.mounts(),
        };
        self.with_repos(manager).install(root, &fetch)
    }

    /// An archive or a wheel declares nothing of the system, so it gets what its files are seen to need, and what its project's
    /// packages would depend on.
    fn archive_needs(&self, system: Manager, set: &Packages) -> Vec<String> {
        let has_repos = !self.extras.lines.is_empty();
        let of_library = |soname: &str| match names::rocm_package(soname, self.system.native_format()?) {
            Some(package) => has_repos.then_some(package),
            None => self.system_package(system, soname),
        };
        let libraries = set.outside_sonames().into_iter().filter(|soname| !self.base_has(soname));
        // A manylinux tag promises that the wheel needs no other.
        let is_manylinux = set.iter().all(|package| package.is_portable_wheel());
        let libraries =
            libraries.filter(|soname| !is_manylinux || MANYLINUX.allows(soname)).filter_map(of_library);
        let recorded = set.iter().flat_map(|package| package.checks.debian_packages.keys());
        let recorded = recorded.filter_map(|capability| self.system_package(system, capability));
        let recorded = recorded.filter(|choices| has_repos || !choices.split('|').any(names::is_rocm));
        let pythons = if self.format == Format::Wheel { vec![] } else { set.system_pythons() };
        libraries.chain(recorded).chain(pythons).sorted().dedup().collect()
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

    pub(super) fn stage(&self, root: &Root, step: &Step, access: Access) -> Result<Root> {
        let describe = || format!("small changes to {}", self.system.name);
        self.sandbox.stage(root, step, &self.sandbox.key_of(step), access, describe)
    }
}
