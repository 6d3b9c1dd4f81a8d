//! The packages of one build in one system, with the repositories that offer them and what they need.

use std::sync::Mutex;

use anyhow::Result;
use formats::distro::Distro;
use formats::model::Format;
use formats::payload::sha256_of;
use itertools::Itertools;
use rocpack_core::event::Observer;
use sandbox::cache::Scratch;
use sandbox::engine::Mount;
use sandbox::{Manager, Sandbox, System};

use super::repos::ExtraRepos;
use super::{LocalRepo, Repo, UnpackedBase, repos};
use crate::packages::Packages;
use crate::targets::Target;

/// What the user has given beside the packages.
#[derive(Clone)]
pub struct Externals<'a> {
    pub base: Option<&'a UnpackedBase>,
    pub repos: Vec<Repo>,
    /// Whether an earlier release was named, be it of any use or not.
    pub has_previous: bool,
    /// Whether `--scenario` names `beside-rocm`.
    pub asks_beside_rocm: bool,
    pub observer: &'a dyn Observer,
}

pub struct Environment<'a> {
    pub sandbox: &'a Sandbox,
    pub system: System,
    pub distro: Option<Distro>,
    pub format: Format,
    pub current: Packages,
    pub previous: Packages,
    pub externals: Externals<'a>,
    /// Where wheels are installed. It is empty for other formats.
    pub site_packages: String,
    pub(super) extras: ExtraRepos,
    /// Made when a sandbox first needs them, which a run that reuses every result never does.
    local_repos: Mutex<Option<Scratch>>,
}

impl<'a> Environment<'a> {
    pub fn open(
        target: &Target<'a>,
        current: Packages,
        previous: Packages,
        externals: Externals<'a>,
    ) -> Result<Self> {
        let (format, sandbox, system) = (current[0].format, target.sandbox, target.system.clone());
        let extras = match Some(format).filter(|format| format.is_native()).or(system.native_format()) {
            Some(format) => ExtraRepos::new(sandbox, &system, &externals.repos, format)?,
            None => ExtraRepos::default(),
        };
        let (distro, local_repos) = (target.distro, Mutex::default());
        let site_packages = String::new();
        let env = Self {
            sandbox,
            system,
            distro,
            format,
            current,
            previous,
            externals,
            site_packages,
            extras,
            local_repos,
        };
        Ok(if format == Format::Wheel {
            Self { site_packages: env.find_site_packages()?, ..env }
        } else {
            env
        })
    }

    /// Whether RPMs are installed in a Debian system.
    pub fn is_stand_in(&self) -> bool {
        self.format == Format::Rpm && self.system.manager == Some(Manager::Apt)
    }

    /// What installs the packages, if they are of a native format.
    pub fn manager(&self) -> Option<Manager> {
        if self.is_stand_in() {
            Some(Manager::Dnf)
        } else {
            self.system.manager.filter(|_| self.format.is_native())
        }
    }

    pub fn mounts(&self) -> Result<Vec<Mount>> {
        let mut made = self.local_repos.lock().expect("nothing panics under this lock");
        let folder = match &*made {
            Some(folder) => folder,
            None => made.insert(self.make_local_repos()?),
        };
        Ok(vec![Mount::new("repo", folder)])
    }

    fn make_local_repos(&self) -> Result<Scratch> {
        let folder = self.sandbox.cache.scratch()?;
        let stub = self.externals.base.filter(|_| self.format.is_native()).map(|base| -> Result<_> {
            let needs =
                [&self.current, &self.previous].into_iter().flat_map(Packages::outside_needs).collect_vec();
            let file =
                base.write_package(&needs, &self.extras.offered()?, self.format, &folder.join("base"))?;
            Ok((sha256_of(&file)?, file))
        });
        let stub = stub.transpose()?;
        for (repo, packages) in [(LocalRepo::Current, &self.current), (LocalRepo::Previous, &self.previous)] {
            let files = packages.iter().map(|package| (&package.sha256, &package.path));
            let files = files.chain(stub.iter().map(|(sha256, file)| (sha256, file)));
            let files = files.map(|(sha256, file)| (file.as_path(), sha256.as_str())).collect_vec();
            if !packages.is_empty() {
                repos::populate(self.sandbox, &self.system, &folder.join(repo.name()), &files, self.format)?;
            }
        }
        Ok(folder)
    }
}
