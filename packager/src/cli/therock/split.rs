//! `rocpack therock split`, with the arguments of `split_artifacts.py`.

use std::path::PathBuf;

use anyhow::Result;
use components::tables;
use itertools::Itertools;
use rocpack_core::error::bad_option;
use rocpack_core::event::Observer;
use therock::{SplitInput, Splitting};

use super::{Waivers, lines, words};
use crate::cli::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// The artifact folder to split
    #[arg(long, value_name = "DIR", requires = "artifact_prefix")]
    #[arg(required_unless_present = "batch_artifact_parent_dir")]
    artifact_dir: Option<PathBuf>,
    /// Begins the names of the new artifacts, such as blas_lib
    #[arg(long, value_name = "PREFIX")]
    artifact_prefix: Option<String>,
    /// Split every artifact in this folder whose name does not end in _generic
    #[arg(long, value_name = "DIR", conflicts_with_all = ["artifact_dir", "artifact_prefix"])]
    batch_artifact_parent_dir: Option<PathBuf>,
    /// The folder to write the new artifacts to
    #[arg(long, value_name = "DIR")]
    output_dir: PathBuf,
    /// Kernel databases whose files go to their GPU's artifact, such as rocblas or miopen
    #[arg(long, num_args = 0.., value_name = "NAME")]
    split_databases: Vec<String>,
    /// Drop the code and the database files for all other GPUs
    #[arg(long, num_args = 0.., value_name = "TARGET")]
    gpu_targets: Vec<String>,
    /// Ends the name of the artifact for the host
    #[arg(long, value_name = "NAME", default_value = "generic")]
    host_artifact_target: String,
    #[command(flatten)]
    waivers: Waivers,
    /// Has no effect, since rocpack reads offload bundles itself
    #[arg(long, value_name = "PATH")]
    clang_offload_bundler: Option<PathBuf>,
    /// Has no effect, since nothing is unpacked
    #[arg(long, value_name = "DIR")]
    tmp_dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let targets = words(&self.gpu_targets).map(|word| tables::GPUS.parse_list(word)).flatten_ok();
        let targets: Vec<_> = targets.try_collect().map_err(|why| bad_option("--gpu-targets", why))?;
        let inputs = match &self.batch_artifact_parent_dir {
            Some(parent) => SplitInput::all_in(parent)?,
            None => {
                let given = self.artifact_dir.zip(self.artifact_prefix);
                Vec::from_iter(given.map(|(folder, prefix)| SplitInput { folder, prefix }))
            }
        };
        let splitting = Splitting {
            inputs: &inputs,
            out: &self.output_dir,
            databases: &words(&self.split_databases).map(str::to_owned).collect_vec(),
            processors: &targets.iter().map(|target| target.processor).unique().collect_vec(),
            host_target: &self.host_artifact_target,
            allow: &self.waivers.allow,
        };
        let (folders, findings) = splitting.run(console)?;
        console.findings(&findings);
        let folders = folders.iter().map(|folder| folder.display().to_string()).collect_vec();
        console.result(&serde_json::json!({ "artifacts": folders, "findings": findings }), || lines(&folders))
    }
}
