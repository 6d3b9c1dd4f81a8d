//! Has the builder configure a project, to learn what CMake makes of it.
//!
//! The project sees what it will see in a release: the base, and the projects before it, which are built first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::Prefix;
use rocpack_core::event::Observer;
use rocpack_core::interrupt;
use serde::Serialize;
use tempfile::TempDir;

use super::Request;
use super::draft::package_name;
use crate::build::{Base, Cache, Goal, InstallScripts, Step, WorkFolder, Workspace};
use crate::manifest::{DEFAULT_NAME, Selection, escape};
use crate::{build, manifest};

pub struct Configured {
    pub build: PathBuf,
    /// Each install component, and whether a plain install has it.
    pub components: BTreeMap<String, bool>,
    pub cache: Cache,
}

pub struct Probe<'a> {
    request: &'a Request,
    scratch: TempDir,
    earlier: Vec<BuildKeys>,
}

/// A `[[project]]` that is built and not packaged.
#[derive(Clone, Serialize)]
struct BuildKeys {
    name: String,
    source: String,
    after: Vec<String>,
    options: toml::Table,
    /// Spares the builder the search for one.
    version: &'static str,
    package: bool,
}

impl<'a> Probe<'a> {
    pub fn new(request: &'a Request) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("rocpack-init-").tempdir()?;
        Ok(Self { request, scratch, earlier: vec![] })
    }

    /// The names of the projects that the next one is built against.
    pub fn earlier(&self) -> Vec<String> {
        self.earlier.iter().map(|project| project.name.clone()).collect()
    }

    pub fn build_against(&mut self, name: &str, source: &Path, options: toml::Table) {
        self.earlier.push(self.keys(name.to_owned(), source, options));
    }

    pub fn configure(
        &mut self,
        source: &Path,
        options: toml::Table,
        prefix: &Prefix,
        observer: &dyn Observer,
    ) -> Result<Configured> {
        // Its real name is not known until CMake has run.
        let of_folder = package_name(&source.file_name().unwrap_or_default().to_string_lossy());
        let mut name = of_folder.map_or("project".to_owned(), |name| name.to_string());
        while self.earlier().contains(&name) {
            name.push('+');
        }
        let workspace = self.workspace(self.keys(name.clone(), source, options), prefix, observer)?;
        let request = build::Request { only: vec![name], ..Goal::UpTo(Step::Configure).into() };
        let built = workspace.build(&request, observer);
        // The error names a log, which must outlive this run.
        let has_logs = workspace.work.path().starts_with(self.scratch.path());
        self.scratch.disable_cleanup(built.is_err() && has_logs && !interrupt::is_requested());
        built?;
        let build = workspace.projects.last().expect("it comes after all others").folders.build();
        Ok(Configured {
            components: InstallScripts::read(&build)?.components,
            cache: Cache::read(&build),
            build,
        })
    }

    fn keys(&self, name: String, source: &Path, options: toml::Table) -> BuildKeys {
        let source = escape(&source.to_string_lossy());
        BuildKeys { name, source, after: self.earlier(), options, version: "0", package: false }
    }

    fn workspace(&self, project: BuildKeys, prefix: &Prefix, observer: &dyn Observer) -> Result<Workspace> {
        let Request { folders, base, work_dir, .. } = self.request;
        let path = self.scratch.path().join(DEFAULT_NAME);
        let projects = [self.earlier.as_slice(), &[project]].concat();
        fs_err::write(&path, toml::to_string(&BTreeMap::from([("project", projects)]))?)?;
        let (manifest, selection) = (manifest::load(Some(&path))?, Selection::default());
        let mut release = manifest.release(&selection)?;
        release.settings.prefix = prefix.clone();

        // What takes long, building or unpacking, is kept for the release that follows.
        let is_worth_keeping = folders.len() > 1 || base.is_some();
        let work_dir = if is_worth_keeping { work_dir.clone() } else { self.scratch.path().join("work") };
        let work = WorkFolder::lock(&work_dir, observer)?;
        let base = base.as_ref().map(|path| Base::open(path, &work, observer)).transpose()?;
        let projects =
            manifest.projects(&selection, &release, work.path(), base.as_ref().map(Base::folder))?;
        Ok(Workspace { release, projects, base, work })
    }
}
