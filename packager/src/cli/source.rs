//! What `pack` and `plan` start from: a manifest, or a tree that is built already.

use std::path::PathBuf;

use anyhow::Result;
use builder::build;
use builder::build::{Built, WorkFolder};
use planner::{PackageName, ProjectSpec, Stage, generate};
use rocpack_core::error::Refusal;
use rocpack_core::install_tree::is_destdir;
use rocpack_core::{Diagnostic, codes};

use super::console::Console;
use super::options::{ManifestArgs, SettingsArgs};

#[derive(clap::Args)]
pub struct SourceArgs {
    #[command(flatten)]
    manifest: ManifestArgs,
    #[command(flatten)]
    tree: Option<TreeArgs>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Without a manifest")]
#[group(requires_all = ["tree", "name", "version"], conflicts_with_all = MANIFEST_OPTIONS)]
struct TreeArgs {
    /// An install tree, with bin/, lib/ and so on at its top, or a tarball of one
    #[arg(long, value_name = "DIR_OR_TARBALL", required = false)]
    tree: PathBuf,
    /// The package's name
    #[arg(long, required = false)]
    name: PackageName,
    /// The package's version
    #[arg(long, value_name = "V", required = false)]
    version: String,
    /// Make runtime, devel, tests and doc packages instead of one
    #[arg(long)]
    split: bool,
    /// One line about the package
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// An SPDX expression, such as MIT
    #[arg(long, value_name = "SPDX")]
    license: Option<String>,
    /// Files to add, unless the tree has them
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    generate: Vec<generate::Kind>,
}

const MANIFEST_OPTIONS: [&str; 5] = ["manifest", "source_root", "with", "variant", "define"];

impl SourceArgs {
    /// Builds what is out of date, without running tests.
    pub fn build(&self, console: &Console) -> Result<Built> {
        match &self.tree {
            Some(tree) => tree.open(&self.manifest.settings, console),
            None => self.manifest.build(None, console),
        }
    }

    pub fn manifest(&self) -> Option<&ManifestArgs> {
        self.tree.is_none().then_some(&self.manifest)
    }

    /// Builds nothing.
    pub fn staged(&self, console: &Console) -> Result<Built> {
        match &self.tree {
            Some(tree) => tree.open(&self.manifest.settings, console),
            None => self.manifest.staged(console),
        }
    }
}

impl TreeArgs {
    fn open(&self, settings: &SettingsArgs, console: &Console) -> Result<Built> {
        let tree = self.tree.canonicalize().map_err(|error| {
            let cause = format!("cannot open the tree {}: {error}", self.tree.display());
            Refusal::usage(
                Diagnostic::new(codes::INVALID_TREE, cause).help("name a folder, or a tarball of one"),
            )
        })?;
        let (mut input, mut work) = settings.without_manifest(console)?;
        let folder = if tree.is_dir() {
            tree
        } else {
            let locked = work.map_or_else(|| WorkFolder::lock(&settings.work_dir, console), Ok)?;
            let unpacked = build::unpacked(&tree, &locked, console)?;
            Refusal::unless_blocking(Vec::from_iter(
                codes::UNFIT_FILE.finding(unpacked.losses.lines().map(str::to_owned)),
            ))?;
            work = Some(locked);
            let installs_as_it_is =
                input.settings.prefix.below_root().is_root() && is_destdir(&unpacked.root);
            if installs_as_it_is { unpacked.root } else { unpacked.prefix }
        };
        let spec = ProjectSpec {
            name: self.name.clone(),
            summary: self.summary.clone(),
            license: self.license.clone(),
            split: self.split,
            generate: generate::Spec { files: self.generate.clone(), ..generate::Spec::default() },
            ..ProjectSpec::default()
        };
        input.build_folders.push(folder.clone());
        let stages = vec![Stage { folder, ..Stage::default() }];
        input.projects.push(planner::Project {
            spec,
            version: self.version.clone(),
            stages,
            ..planner::Project::default()
        });
        Ok(Built { input, work, ..Built::default() })
    }
}
