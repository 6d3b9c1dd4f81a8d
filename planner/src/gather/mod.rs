//! The first half of planning: the scan, and everything that runs a program or writes a file.

mod base;
mod cache;
pub mod changelog;
pub mod environment;
pub mod host;
pub mod preflight;
mod previous;
mod project;
mod split_gpu;
mod strip;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use components::checks::PathMapping;
use components::scan::Tree;
use formats::model::FormerPackage;
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, TreePath};
use rpath_fixer::normalize;

pub use project::GatheredProject;
pub use split_gpu::GpuArchive;
pub use strip::Stripped;

use crate::{BasePackages, Input};
use host::HostPackages;

/// All that a plan needs besides its [`Input`].
#[derive(Default)]
pub struct Gathered {
    /// In the order of the input's.
    pub projects: Vec<GatheredProject>,
    pub bases: Vec<ScannedBase>,
    /// By the path on this machine of the file that was stripped.
    pub stripped: HashMap<PathBuf, Stripped>,
    pub host: HostPackages,
    /// The paths of the input's previous packages, where they are needed.
    pub previous: Vec<Option<FormerPackage>>,
    /// The folders of this machine that stand for installed ones.
    pub mappings: Vec<PathMapping>,
    /// The input's, absolute and in every spelling.
    pub build_folders: Vec<PathBuf>,
    /// The one that the environment names.
    pub maintainer: Option<String>,
    pub findings: Vec<Diagnostic>,
}

pub struct ScannedBase {
    /// Less what the release replaces.
    pub tree: Tree,
    pub packages: BasePackages,
}

pub fn gather(input: &Input, observer: &dyn Observer) -> Result<Gathered> {
    preflight::preflight(input)?;
    let (mut projects, mut findings) = (Vec::new(), Vec::new());
    for project in &input.projects {
        observer.detail(&format!("scanning {}", project.spec.name));
        projects.push(project::gather(project, input, &mut findings)?);
    }
    let bases: Vec<_> =
        input.bases.iter().enumerate().map(|(index, it)| base::scan(it, index == 0, input)).try_collect()?;
    findings.extend(split_gpu::split(&mut projects, &bases, input, observer)?);
    let extra_files = projects.iter().flat_map(|project| project.extra_files.values().flatten());
    let extra_files: Tree = extra_files.cloned().collect();
    let stages = projects.iter().flat_map(|project| &project.stages);
    let trees = stages.map(|stage| &stage.tree).chain([&extra_files]).collect_vec();
    let base_trees = bases.iter().map(|base| &base.tree).collect_vec();
    Ok(Gathered {
        stripped: strip::strip(&trees, input, observer)?,
        host: HostPackages::look_up(&trees, &base_trees, &input.settings),
        previous: previous::listings(input)?,
        mappings: mappings(input)?,
        build_folders: input
            .build_folders
            .iter()
            .map(|folder| spellings(folder))
            .flatten_ok()
            .try_collect()?,
        maintainer: environment::maintainer(),
        projects,
        bases,
        findings,
    })
}

fn mappings(input: &Input) -> io::Result<Vec<PathMapping>> {
    let (prefix, root) = (input.settings.prefix.below_root(), &TreePath::default());
    let stages = || input.projects.iter().flat_map(|project| &project.stages);
    let folders = (stages().map(|stage| (&stage.folder, prefix)))
        .chain(stages().filter_map(|stage| Some((stage.destdir.as_ref()?, root))))
        .chain(input.sysroots.iter().map(|sysroot| (sysroot, prefix)))
        .chain(input.bases.iter().map(|base| (&base.folder, base.prefix.below_root())));
    let mut mappings = Vec::new();
    for (folder, installed) in folders {
        mappings.extend(
            spellings(folder)?.into_iter().map(|folder| PathMapping { folder, installed: installed.clone() }),
        );
    }
    Ok(mappings)
}

/// A linker may have been given a folder with its symbolic links resolved, or without.
fn spellings(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let written = normalize(absolute(folder)?);
    let real = folder.canonicalize().ok().filter(|real| *real != written);
    Ok([written].into_iter().chain(real).collect())
}
