//! The `artifact` commands of `fileset_tool.py`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::model::{Codec, Compression};
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, Place, Severity, codes};
use therock::{Slicing, Strictness};

use super::{Waivers, lines, report};
use crate::cli::console::Console;

#[derive(clap::Args)]
pub struct SliceArgs {
    /// The folder that the descriptor's stage folders are relative to
    #[arg(long, value_name = "DIR")]
    root_dir: PathBuf,
    /// The artifact's TOML file
    #[arg(long, value_name = "TOML")]
    descriptor: PathBuf,
    /// Selects the artifact's kpack files, .kpack/NAME_*
    #[arg(long, value_name = "NAME")]
    artifact_name: String,
    /// Fail if a file is left out or a stage folder is missing
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    waivers: Waivers,
    /// Components, each followed by the folder that it replaces
    #[arg(required = true, value_name = "COMPONENT OUTDIR")]
    outputs: Vec<PathBuf>,
}

impl SliceArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        let (pairs, []) = self.outputs.as_chunks() else {
            let odd = Diagnostic::new(codes::USAGE, "a component has no folder");
            return Err(Refusal::usage(
                odd.help("give pairs, as in `lib out/x_lib_generic dev out/x_dev_generic`"),
            ));
        };
        let outputs: Vec<_> = pairs
            .iter()
            .map(|[component, folder]| (component.display().to_string(), folder.clone()))
            .collect();
        let slicing = Slicing {
            root: &self.root_dir,
            descriptor: &self.descriptor,
            artifact_name: &self.artifact_name,
            outputs: &outputs,
            strictness: Strictness { is_strict: self.strict, allow: &self.waivers.allow },
        };
        report(&slicing.run()?, console)
    }
}

#[derive(clap::Args)]
pub struct ArchiveArgs {
    /// Artifact folders
    #[arg(required = true, value_name = "ARTIFACT_DIR")]
    artifacts: Vec<PathBuf>,
    /// The archive to write
    #[arg(short, value_name = "FILE")]
    output: PathBuf,
    /// [default: zstd if FILE ends in .zst, else xz]
    #[arg(long, value_name = "TYPE")]
    compression_type: Option<ArchiveCodec>,
    /// [default: 1 for zstd, 6 for xz]
    #[arg(long, value_name = "N")]
    compression_level: Option<u32>,
    /// Write the archive's digest here
    #[arg(long, value_name = "FILE")]
    hash_file: Option<PathBuf>,
    /// The one that TheRock's readers check
    #[arg(long, value_name = "NAME", value_parser = ["sha256"], ignore_case = true)]
    hash_algorithm: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ArchiveCodec {
    Zstd,
    Xz,
}

impl ArchiveArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        let archive = therock::archive(
            &self.artifacts,
            &self.output,
            self.compression()?,
            self.hash_file.as_deref(),
            console,
        )?;
        console.result(&archive, String::new)
    }

    fn compression(&self) -> Result<Compression> {
        let codec = match self.compression_type {
            Some(ArchiveCodec::Zstd) => Codec::Zstd,
            None if self.output.extension().is_some_and(|extension| extension == "zst") => Codec::Zstd,
            Some(ArchiveCodec::Xz) | None => Codec::Xz,
        };
        super::compression(codec, self.compression_level)
    }
}

#[derive(clap::Args)]
pub struct FlattenArgs {
    /// Artifact folders and archives
    #[arg(required = true, value_name = "ARTIFACT")]
    artifacts: Vec<PathBuf>,
    /// The folder to add their files to
    #[arg(short, value_name = "DIR")]
    output: PathBuf,
}

impl FlattenArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        flatten(&self.artifacts, &self.output, console)
    }
}

#[derive(clap::Args)]
pub struct FlattenSplitArgs {
    /// Takes each artifact folder named PREFIX_*, as blas_lib takes blas_lib_generic and blas_lib_gfx942
    #[arg(required = true, value_name = "PREFIX")]
    prefixes: Vec<String>,
    /// The folder that holds the artifacts
    #[arg(long, value_name = "DIR")]
    artifacts_dir: PathBuf,
    /// The folder to add their files to
    #[arg(short, value_name = "DIR")]
    output: PathBuf,
}

impl FlattenSplitArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut artifacts = Vec::new();
        for prefix in &self.prefixes {
            let found = therock::split_artifacts(&self.artifacts_dir, prefix)?;
            if found.is_empty() {
                let none =
                    Diagnostic::new(codes::NO_ARTIFACTS, format!("no artifact here is named {prefix}_*"))
                        .severity(Severity::Warning);
                console.findings(&[none.at(Place::file(self.artifacts_dir.display()))]);
            }
            artifacts.extend(found);
        }
        flatten(&artifacts, &self.output, console)
    }
}

fn flatten(artifacts: &[PathBuf], output: &Path, console: &Console) -> Result<()> {
    let basedirs = therock::flatten(artifacts, output, console)?;
    let text = || if console.is_verbose() { lines(&basedirs) } else { String::new() };
    console.result(&serde_json::json!({ "stage-folders": basedirs }), text)
}
