//! The options that choose a manifest, and the projects and variants of it.

use std::path::PathBuf;

use anyhow::Result;
use builder::build::{Base, Built, Goal, Isolation, Request, Step, WorkFolder, Workspace};
use builder::clean_room::Handover;
use builder::manifest;
use builder::manifest::{Define, Manifest, Project, Release, Selection};

use sandbox::confine::Method;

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
    /// Turn the network off for every build step
    #[arg(long, help_heading = "Building")]
    pub offline: bool,
    /// What keeps builds from writing outside the work folder [default: the first that works here]
    #[arg(long, value_name = "METHOD", ignore_case = true, help_heading = "Building")]
    confinement: Option<Method>,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

impl ManifestArgs {
    /// Builds what is out of date, with the tests that `tests` asks for, or with none.
    pub fn build(&self, tests: Option<&TestArgs>, console: &Console) -> Result<Built> {
        let workspace = self.open(console)?;
        let request = tests.map_or(Goal::UpTo(Step::Stage).into(), |tests| tests.request(&workspace.release));
        workspace.into_built(&self.isolated(request), console)
    }

    /// What is staged already. Nothing is run.
    pub fn staged(&self, console: &Console) -> Result<Built> {
        self.open(console)?.into_built(&self.isolated(Goal::AsStaged.into()), console)
    }

    pub fn isolated(&self, request: Request) -> Request {
        let isolation = Isolation {
            method: self.confinement,
            offline: self.offline,
            is_clean_system: Handover::received().is_clean_room,
        };
        Request { isolation, ..request }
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
            moved: Handover::received().moved.clone(),
            revisions: Handover::received().revisions.clone(),
        })
    }

    /// The environment variables that the manifest reads.
    pub fn variables(&self) -> Result<Vec<String>> {
        Ok(manifest::load(self.manifest.as_deref())?.variables().map(str::to_owned).collect())
    }

    /// As [`Self::open`], for a build elsewhere, which opens the base itself.
    pub fn resolve_without_base(
        &self,
        console: &Console,
    ) -> Result<(Manifest, Release, Vec<Project>, WorkFolder)> {
        let (manifest, selection) = (manifest::load(self.manifest.as_deref())?, self.selection()?);
        let mut release = manifest.release(&selection)?;
        let work = self.settings.lock(&mut release, console)?;
        let projects = manifest.projects(&selection, &release, work.path(), None)?;
        Ok((manifest, release, projects, work))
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
