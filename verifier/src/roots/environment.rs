//! One build of packages at one origin, with the repositories that offer them and their needs.

use anyhow::Result;
use formats::model::Format;
use rocpack_core::event::Observer;
use sandbox::cache::{Key, Scratch};
use sandbox::engine::Mount;
use sandbox::{Manager, Sandbox, System};

use super::repos::ExtraRepos;
use super::{LocalRepo, Repo, UnpackedBase, repos};
use crate::packages::Packages;

/// What the user has put around the packages.
#[derive(Clone, Copy)]
pub struct Externals<'a> {
    pub base: Option<&'a UnpackedBase>,
    pub repos: &'a [Repo],
    /// Whether an earlier release was named, be it of any use or not.
    pub has_previous: bool,
    pub observer: &'a dyn Observer,
}

pub struct Environment<'a> {
    pub sandbox: &'a Sandbox,
    pub origin: System,
    pub format: Format,
    pub current: Packages,
    pub previous: Packages,
    pub externals: Externals<'a>,
    local_repos: Scratch,
    deb_extras: ExtraRepos,
    rpm_extras: ExtraRepos,
    /// The cache entry of all that has been fetched for this origin and these repositories.
    pub(super) downloads: Key,
}

impl<'a> Environment<'a> {
    pub fn open(
        sandbox: &'a Sandbox,
        origin: System,
        current: Packages,
        previous: Packages,
        externals: Externals<'a>,
    ) -> Result<Self> {
        let format = current[0].format;
        let extras = |wanted: Format| {
            let is_used =
                if format.is_native() { format == wanted } else { Some(wanted) == origin.native_format() };
            ExtraRepos::new(sandbox, &origin, if is_used { externals.repos } else { &[] }, wanted)
        };
        let (deb_extras, rpm_extras) = (extras(Format::Deb)?, extras(Format::Rpm)?);
        let downloads = Key::of(("downloads", &origin.name, &deb_extras.lines, &rpm_extras.lines));
        let local_repos = sandbox.cache.scratch()?;
        let env = Self {
            sandbox,
            origin,
            format,
            current,
            previous,
            externals,
            local_repos,
            deb_extras,
            rpm_extras,
            downloads,
        };
        env.populate(LocalRepo::Current, &env.current)?;
        env.populate(LocalRepo::Previous, &env.previous)?;
        Ok(env)
    }

    pub fn is_stand_in(&self) -> bool {
        self.format == Format::Rpm && self.origin.manager == Some(Manager::Apt)
    }

    /// What installs the packages, if they are of a native format.
    pub fn manager(&self) -> Option<Manager> {
        if self.is_stand_in() {
            Some(Manager::Dnf)
        } else {
            self.origin.manager.filter(|_| self.format.is_native())
        }
    }

    pub fn mounts(&self) -> Vec<Mount> {
        vec![Mount::new("repo", &self.local_repos)]
    }

    fn populate(&self, repo: LocalRepo, set: &Packages) -> Result<()> {
        if set.is_empty() {
            return Ok(());
        }
        let mut files: Vec<_> = set.iter().map(|package| package.path.clone()).collect();
        let scratch = self.sandbox.cache.scratch()?;
        if let Some(base) = self.externals.base.filter(|_| self.format.is_native()) {
            let needs: Vec<_> =
                [&self.current, &self.previous].into_iter().flat_map(Packages::outside_needs).collect();
            let extras = if self.format == Format::Deb { &self.deb_extras } else { &self.rpm_extras };
            files.push(base.write_package(&needs, &extras.offered()?, self.format, &scratch)?);
        }
        repos::populate(self.sandbox, &self.origin, &self.local_repos.join(repo.name()), &files, self.format)
    }

    pub(super) fn extras(&self, manager: Manager) -> &ExtraRepos {
        if manager == Manager::Apt { &self.deb_extras } else { &self.rpm_extras }
    }
}
