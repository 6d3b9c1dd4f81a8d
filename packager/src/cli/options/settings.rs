//! The options that stand for keys of `[release]`.

use std::path::PathBuf;

use anyhow::Result;
use builder::build::{Base, WorkFolder};
use builder::manifest::Release;
use components::gpu::TargetList;
use formats::distro::Distro;
use formats::model::Compression;
use planner::{BasePackages, NameSuffix, RocmVersion, RunPathTag, Varying, VersionPart};
use rocpack_core::error::bad_option;
use rocpack_core::{Allow, Globs, Prefix};

use crate::cli::console::Console;

/// What overrides `[release]`, or stands in for it where there is no manifest.
#[derive(clap::Args)]
pub struct SettingsArgs {
    /// The folder for builds and stages
    #[arg(long, value_name = "DIR", default_value = planner::DEFAULT_WORK_DIR, help_heading = "Building")]
    pub work_dir: PathBuf,
    /// The ROCm to build against and to depend on
    #[arg(long, value_name = "DIR_OR_TARBALL", help_heading = "Building")]
    pub(super) base: Option<PathBuf>,
    /// Where the base lives once installed [default: the prefix]
    #[arg(long, value_name = "DIR", help_heading = "Building")]
    base_prefix: Option<Prefix>,
    /// The packages that users get the base from [default: as the base shows]
    #[arg(long, value_name = "KIND", ignore_case = true, help_heading = "Building")]
    base_packages: Option<BasePackages>,
    /// GPU targets and families, split at spaces, commas or semicolons
    #[arg(long, value_name = "LIST", help_heading = "Building")]
    gpu_targets: Option<TargetList>,
    /// The folder that the packages install into [default: /opt/rocm]
    #[arg(long, value_name = "DIR", help_heading = "Packages")]
    prefix: Option<Prefix>,
    /// The ROCm that the packages belong to: sets the prefix and the patch number, and adds versioned names
    #[arg(long, value_name = "X.Y.Z", help_heading = "Packages")]
    rocm_version: Option<RocmVersion>,
    /// The packages' release [default: 1]
    #[arg(long, value_name = "R", help_heading = "Packages")]
    release: Option<Varying<VersionPart>>,
    /// Ends every package's name, after the manifest's own suffix
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Packages")]
    name_suffix: Option<NameSuffix>,
    /// "Name <address>" [default: from DEBFULLNAME and DEBEMAIL]
    #[arg(long, value_name = "TEXT", help_heading = "Packages")]
    maintainer: Option<String>,
    /// Distributions that each get a set of packages: names, or TOML files from `rocpack distro`
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Packages")]
    distro: Vec<String>,
    /// Of DEB and RPM: zstd, gzip or xz, or `small` for the smallest packages [default: zstd]
    #[arg(long, value_name = "CODEC[:LEVEL]", help_heading = "Packages")]
    compression: Option<Compression>,
    /// Move GPU code into a package for each GPU; this needs a HIP runtime that supports kpack
    #[arg(long, help_heading = "Packages")]
    split_gpu: bool,
    /// Move debug information into dbgsym and debuginfo packages
    #[arg(long, help_heading = "Packages")]
    debug_packages: bool,
    /// Take symbols and debug information out of every program and library
    #[arg(long, help_heading = "Packages")]
    strip: bool,
    /// Names or globs of packages to merge back into the ones that they are split from
    #[arg(long, value_name = "LIST", value_parser = globs, help_heading = "Packages")]
    fold: Option<Globs>,
    /// The dynamic entry that holds run paths; LD_LIBRARY_PATH overrides runpath, but not rpath [default: runpath]
    #[arg(long, value_name = "runpath|rpath", value_parser = run_path_tag, help_heading = "Packages")]
    run_path_tag: Option<RunPathTag>,
    /// Let findings with this code pass
    #[arg(long, value_name = "CODE", value_delimiter = ',', help_heading = "Packages")]
    allow: Vec<Allow>,
}

impl SettingsArgs {
    /// The planner's input for a tree, less its project. The work folder is touched only to unpack a base.
    pub fn without_manifest(&self, console: &Console) -> Result<(planner::Input, Option<WorkFolder>)> {
        let mut release = Release::default();
        self.override_settings(&mut release)?;
        let mut input =
            planner::Input { work_dir: std::path::absolute(&self.work_dir)?, ..planner::Input::default() };
        let mut lock = None;
        if self.base.is_some() {
            let (work, base) = self.apply(&mut release, console)?;
            input.bases.extend(base.map(|base| base.for_planner(release.base_prefix())));
            lock = Some(work);
        }
        Ok((planner::Input { settings: release.settings, ..input }, lock))
    }

    /// Overrides `release`, locks the work folder and opens the base.
    pub(super) fn apply(
        &self,
        release: &mut Release,
        console: &Console,
    ) -> Result<(WorkFolder, Option<Base>)> {
        let work = self.lock(release, console)?;
        let base = release.base.as_ref().map(|path| Base::open(path, &work, console)).transpose()?;
        Ok((work, base))
    }

    /// Overrides `release`, and locks the work folder.
    pub(super) fn lock(&self, release: &mut Release, console: &Console) -> Result<WorkFolder> {
        self.override_settings(release)?;
        release.base_prefix = self.base_prefix.clone().or(release.base_prefix.take());
        release.base = self.base.clone().or(release.base.take());
        WorkFolder::lock(&self.work_dir, console)
    }

    fn override_settings(&self, Release { settings, names_prefix, .. }: &mut Release) -> Result<()> {
        fn replace<T: Clone>(setting: &mut T, given: Option<&T>) {
            given.inspect(|value| setting.clone_from(value));
        }
        settings.rocm_version = self.rocm_version.or(settings.rocm_version);
        let of_rocm = settings.rocm_version.filter(|_| !*names_prefix).map(RocmVersion::prefix);
        replace(&mut settings.prefix, self.prefix.as_ref().or(of_rocm.as_ref()));
        settings.expects_gpu_code = self.gpu_targets.as_ref().is_some_and(|targets| !targets.is_empty());
        replace(&mut settings.gpu_targets, self.gpu_targets.as_ref());
        // Only now are the manifest's own distributions known.
        let distros = self.distro.iter().map(|text| Distro::from_option(text));
        let distros = distros.collect::<Result<Vec<_>, _>>().map_err(|why| bad_option("--distro", why))?;
        replace(&mut settings.distros, Some(&distros).filter(|given| !given.is_empty()));
        settings.base_packages = self.base_packages.or(settings.base_packages);
        settings.release = self.release.clone().or(settings.release.take());
        settings.maintainer = self.maintainer.clone().or(settings.maintainer.take());
        settings.compression = self.compression.or(settings.compression);
        if let Some(suffix) = &self.name_suffix {
            let both = [&*settings.name_suffix, &**suffix].concat();
            settings.name_suffix = both.parse().expect("two suffixes make one");
        }
        replace(&mut settings.fold, self.fold.as_ref());
        settings.run_path_tag = self.run_path_tag.or(settings.run_path_tag);
        settings.debug_packages |= self.debug_packages;
        settings.split_gpu |= self.split_gpu;
        settings.strip |= self.strip;
        settings.allow.extend(self.allow.iter().cloned());
        Ok(())
    }
}

fn globs(list: &str) -> Result<Globs, String> {
    Globs::new(list.split(',').filter(|glob| !glob.is_empty()))
}

fn run_path_tag(name: &str) -> Result<RunPathTag, serde::de::value::Error> {
    serde::Deserialize::deserialize(serde::de::value::StrDeserializer::new(&name.to_lowercase()))
}
