//! Findings for a tree, or for anybody's packages.
//!
//! A tree is planned as `pack --tree` would plan it, so the two cannot disagree. Packages are unpacked and
//! judged as they are, together with the others that they would be installed with.

mod relations;
mod sets;
mod shipped;
mod wheels;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, Prefix};

pub use sets::{InstallSet, sets};
pub use shipped::packages;

use crate::{Base, Input, Project, ProjectSpec, Settings, Stage};

pub struct Options {
    /// Its prefix is not read.
    pub settings: Settings,
    /// Without one, a tree gets the default, and packages get the one that their contents show.
    pub prefix: Option<Prefix>,
    /// A folder that holds what the prefix will have besides.
    pub base: Option<PathBuf>,
}

pub fn tree(folder: &Path, options: &Options, observer: &dyn Observer) -> Result<Vec<Diagnostic>> {
    let prefix = options.prefix.clone().unwrap_or_default();
    let base = |folder: &PathBuf| Base { folder: folder.clone(), prefix: prefix.clone(), packaged: true };
    let project = Project {
        spec: ProjectSpec { name: "tree".parse().expect("it is a plain name"), ..ProjectSpec::default() },
        version: "0".to_owned(),
        stages: vec![Stage { folder: folder.to_owned(), ..Stage::default() }],
        ..Project::default()
    };
    // The metadata is not under test, so it is given values that raise no finding.
    let maintainer = Some("Nobody <nobody@example.org>".to_owned());
    let input = Input {
        bases: options.base.iter().map(base).collect(),
        settings: Settings { prefix, maintainer, ..options.settings.clone() },
        projects: vec![project],
        ..Input::default()
    };
    match crate::plan(&input, observer).map_err(anyhow::Error::downcast) {
        Ok(plan) => Ok(plan.findings),
        Err(Ok(Refusal::Blocked(findings))) => Ok(findings),
        Err(Ok(usage)) => Err(usage.into()),
        Err(Err(error)) => Err(error),
    }
}
