//! Packages from a published repository.
//!
//! The system's own package manager reads the repository, checks its signatures, and downloads the named packages
//! with what they need of it. They are then verified like any others, so their scripts never have the network.

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::model::Format;
use formats::read::{Package, packages_in};
use itertools::Itertools;
use rocpack_core::error::{Refusal, bad_option};
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};
use sandbox::cache::Cache;
use sandbox::engine::{Access, Mount};
use sandbox::{Manager, Provisioner, SetupError, Step};

use super::Options;
use super::matrix::Assignment;
use super::packages::select;
use super::roots::{Location, Repo, stand_in};
use super::targets::{Target, Targets};

/// What to do about a name that the repository lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    Fail,
    Skip,
}

pub struct Downloader<'a> {
    pub options: &'a Options,
    pub cache: &'a Cache,
    /// Holds the downloads until the run ends.
    pub scratch: &'a Path,
    pub observer: &'a dyn Observer,
}

impl Downloader<'_> {
    /// Downloads `names` in each system that the options ask for.
    pub fn assign<'t>(
        &self,
        repo: &Repo,
        names: &[String],
        targets: &mut Targets<'t>,
    ) -> Result<Vec<Assignment<'t>>> {
        let mut distros = self.options.named_distros().into_iter().map(Some).collect_vec();
        distros.extend((distros.is_empty() || self.options.has_spare_root()).then_some(None));
        let mut assignments = Vec::new();
        for distro in distros {
            let no_root =
                |missing: super::targets::NoTarget| Diagnostic::new(codes::NO_ROOT, missing.skip.reason);
            for target in targets.for_distro(distro)?.map_err(no_root)? {
                assignments.extend(self.assign_in(repo, names, target)?);
            }
        }
        Ok(assignments)
    }

    fn assign_in<'t>(
        &self,
        repo: &Repo,
        names: &[String],
        target: Target<'t>,
    ) -> Result<Vec<Assignment<'t>>> {
        let Options { formats, extra_checks, .. } = self.options;
        let is_possible = |format: &Format| {
            let is_asked = formats.is_empty() || formats.contains(format);
            let suits_distro = target.distro.is_none_or(|distro| distro.format == *format);
            is_asked && suits_distro && repo.may_have(*format) && target.takes(*format)
        };
        for format in [Format::Deb, Format::Rpm].into_iter().filter(is_possible) {
            let Some(files) = self.download(repo, &target, format, names, Missing::Fail)? else { continue };
            let dependencies = files.first().map(|file| file.with_file_name(""));
            let named = tempfile::tempdir_in(self.scratch)?.keep();
            for file in &files {
                if names.contains(&Package::open(file)?.metadata.name) {
                    fs_err::rename(file, named.join(file.file_name().unwrap_or_default()))?;
                }
            }
            let dependencies = dependencies.filter(|_| files.len() > names.len()).map(Repo::folder);
            let builds = select(&[named], &[format], extra_checks, self.cache, self.observer)?.into_iter();
            let (distro, target) = (target.distro, Ok(target));
            let assign = |build| Assignment {
                build,
                distro,
                target: target.clone(),
                dependencies: dependencies.clone(),
            };
            return Ok(builds.map(assign).collect());
        }
        let cause = format!("{repo} is not a repository that {} can install from", target.system.name);
        let help = "name the folder that has Release or repodata/, or write `deb URL SUITE COMPONENT`";
        Err(Diagnostic::new(codes::BAD_REPOSITORY, cause).help(help).into())
    }

    /// The files of `names` and of what they need from `repo`. `None` if there is no repository of `format`.
    pub fn download(
        &self,
        repo: &Repo,
        target: &Target,
        format: Format,
        names: &[String],
        missing: Missing,
    ) -> Result<Option<Vec<PathBuf>>> {
        self.observer.step("Downloading", &format!("{} ({format}) from {repo}", names.join(", ")));
        let (sandbox, mut root) = (target.sandbox, target.system.root.clone());
        let folder = tempfile::tempdir_in(self.scratch)?.keep();
        let mut mounts = vec![Mount::writable("pool", &folder)];
        let url = match &repo.location {
            Location::Url(url) => url.clone(),
            Location::Folder(path) => {
                mounts.push(Mount::new("published", &fs_err::canonicalize(path)?));
                "file:///rocpack/published".to_owned()
            }
        };
        let key = self.options.key.as_deref().map(|key| copy_key(key, &folder)).transpose()?;
        if let Some(manager) = target.system.manager.filter(|_| format == Format::Rpm) {
            let provisioner = Provisioner::new(sandbox, &target.system, manager, self.observer);
            if manager == Manager::Apt {
                root = provisioner.install_all(&root, &stand_in::TOOLS, stand_in::PURPOSE)?;
            }
            if manager != Manager::Zypper {
                root = provisioner.install_any(&root, &["dnf-plugins-core"], "`dnf download`")?;
            }
        }
        let missing = if missing == Missing::Fail { "required" } else { "optional" };
        let step =
            Step::new([&format!("published-{format}"), &url, &repo.suite, key.unwrap_or_default(), missing]);
        let access = Access { mounts, network: true, ..Access::default() };
        let output =
            sandbox.perform(&root, &step.args(names), access, None).map_err(|error| match error.downcast() {
                Ok(SetupError { cause, log, .. }) => {
                    Diagnostic::new(codes::BAD_REPOSITORY, cause).details(log).into()
                }
                Err(error) => error,
            });
        let is_absent = output.map_err(|error| error.context(repo.to_string()))?.trim() == "absent";
        (!is_absent).then(|| packages_in(&folder)).transpose()
    }
}

/// Copies a public key into `folder`, under the name by which apt tells its encoding, and returns that name.
fn copy_key(key: &Path, folder: &Path) -> Result<&'static str> {
    let bytes = fs_err::read(key)?;
    let text = String::from_utf8_lossy(&bytes).replace(['\r', '\u{feff}'], "");
    // A binary key starts with the tag of a public-key packet, in the old or the new packet format.
    let (name, contents) = match bytes.first() {
        _ if text.contains("PRIVATE KEY BLOCK") => {
            return Err(bad_option(
                "--key",
                "this is a secret key; export the public one with `gpg --export --armor`",
            ));
        }
        _ if text.contains("-----BEGIN PGP PUBLIC KEY BLOCK-----") => ("key.asc", text.as_bytes()),
        Some(0x98..=0x9a | 0xc6) => ("key.gpg", &bytes[..]),
        _ => {
            let cause = format!("{} is not an OpenPGP public key", key.display());
            let help = "export one with `gpg --export --armor`";
            return Err(Refusal::usage(Diagnostic::new(codes::BAD_SIGNATURE, cause).help(help)));
        }
    };
    fs_err::write(folder.join(name), contents)?;
    Ok(name)
}
