//! One cut of packages at one origin, with the repositories that offer them and their needs.

use anyhow::Result;
use formats::model::Format;
use rocpack_core::event::Observer;
use sandbox::cache::{Key, Scratch};
use sandbox::engine::Mount;
use sandbox::{Manager, Origin, Sandbox};

use super::repos::Extras;
use super::{LaidBase, Repo, Shelf, repos};
use crate::packages::Set;

/// What the user has put around the packages.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub base: Option<&'a LaidBase>,
    pub repos: &'a [Repo],
    /// Whether an earlier release was named, be it of any use or not.
    pub has_previous: bool,
    pub observer: &'a dyn Observer,
}

pub struct Site<'a> {
    pub sandbox: &'a Sandbox,
    pub origin: Origin,
    pub format: Format,
    pub current: Set,
    pub previous: Set,
    pub around: Surroundings<'a>,
    shelves: Scratch,
    deb_extras: Extras,
    rpm_extras: Extras,
    /// The cache entry of all that has been fetched for this origin and these repositories.
    pub(super) downloads: Key,
}

impl<'a> Site<'a> {
    pub fn open(
        sandbox: &'a Sandbox,
        origin: Origin,
        current: Set,
        previous: Set,
        around: Surroundings<'a>,
    ) -> Result<Self> {
        let format = current[0].format;
        let extras = |wanted: Format| {
            let is_used =
                if format.is_native() { format == wanted } else { Some(wanted) == origin.native_format() };
            Extras::new(sandbox, &origin, if is_used { around.repos } else { &[] }, wanted)
        };
        let (deb_extras, rpm_extras) = (extras(Format::Deb)?, extras(Format::Rpm)?);
        let downloads = Key::of(("downloads", &origin.name, &deb_extras.lines, &rpm_extras.lines));
        let shelves = sandbox.cache.scratch()?;
        let site = Self {
            sandbox,
            origin,
            format,
            current,
            previous,
            around,
            shelves,
            deb_extras,
            rpm_extras,
            downloads,
        };
        site.stock(Shelf::Current, &site.current)?;
        site.stock(Shelf::Previous, &site.previous)?;
        Ok(site)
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
        vec![Mount::new("repo", &self.shelves)]
    }

    fn stock(&self, shelf: Shelf, set: &Set) -> Result<()> {
        if set.is_empty() {
            return Ok(());
        }
        let mut files: Vec<_> = set.iter().map(|subject| subject.path.clone()).collect();
        let scratch = self.sandbox.cache.scratch()?;
        if let Some(base) = self.around.base.filter(|_| self.format.is_native()) {
            let needs: Vec<_> =
                [&self.current, &self.previous].into_iter().flat_map(Set::outside_needs).collect();
            let extras = if self.format == Format::Deb { &self.deb_extras } else { &self.rpm_extras };
            files.push(base.write_package(&needs, &extras.offered()?, self.format, &scratch)?);
        }
        repos::stock(self.sandbox, &self.origin, &self.shelves.join(shelf.name()), &files, self.format)
    }

    pub(super) fn extras(&self, manager: Manager) -> &Extras {
        if manager == Manager::Apt { &self.deb_extras } else { &self.rpm_extras }
    }
}
