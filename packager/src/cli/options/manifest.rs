//! The options that choose a manifest, and the projects and variants of it.

use std::path::PathBuf;

use anyhow::Result;
use builder::build::{Base, Built, Goal, Step, Workspace};
use builder::manifest;
use builder::manifest::{Define, Selection};

use super::{SettingsArgs, TestArgs};
use crate::cli::console::Console;

/// Which manifest, and what of it.
#[derive(clap::Args)]
pub struct ManifestArgs {
    /// A manifest, its folder, or the name of an embedded one [default: rocpack.toml]
    #[arg(value_name = "MANIFEST")]
    pub manifest: Option<PathBuf>,
    /// The folder that the projects' sources are relative to [default: the manifest's]
    #[arg(long, value_name = "DIR", help_heading = "Building")]
    source_root: Option<PathBuf>,
    /// Optional projects to build too
    #[arg(long, value_name = "PROJECTS", value_delimiter = ',', help_heading = "Building")]
    with: Vec<String>,
    /// The manifest's variants to apply, from left to right
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Building")]
    variant: Vec<String>,
    /// A CMake cache entry, for one project or for all
    #[arg(short = 'D', value_name = "[PROJECT:]KEY=VALUE", help_heading = "Building")]
    define: Vec<Define>,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

impl ManifestArgs {
    /// Builds what is out of date, with the tests that `tests` asks for, or with none.
    pub fn build(&self, tests: Option<&TestArgs>, console: &Console) -> Result<Built> {
        let workspace = self.open(console)?;
        let request = tests.map_or(Goal::UpTo(Step::Stage).into(), |tests| tests.request(&workspace));
        workspace.into_built(&request, console)
    }

    /// What is staged already. Nothing is run.
    pub fn staged(&self, console: &Console) -> Result<Built> {
        self.open(console)?.into_built(&Goal::AsStaged.into(), console)
    }

    /// The base as it was given: a folder or a tarball.
    pub fn base(&self) -> Result<Option<PathBuf>> {
        let release = manifest::load(self.manifest.as_deref())?.release(&self.selection()?)?;
        Ok(self.settings.base.clone().or(release.base))
    }

    fn selection(&self) -> Result<Selection> {
        Ok(Selection {
            variants: self.variant.clone(),
            with: self.with.clone(),
            defines: self.define.clone(),
            source_root: self.source_root.as_ref().map(std::path::absolute).transpose()?,
        })
    }

    /// Resolves the manifest, and locks the work folder.
    pub fn open(&self, console: &Console) -> Result<Workspace> {
        let (manifest, selection) = (manifest::load(self.manifest.as_deref())?, self.selection()?);
        let mut release = manifest.release(&selection)?;
        let (work, base) = self.settings.apply(&mut release, console)?;
        let projects =
            manifest.projects(&selection, &release, work.path(), base.as_ref().map(Base::folder))?;
        Ok(Workspace { release, projects, base, work })
    }
}
