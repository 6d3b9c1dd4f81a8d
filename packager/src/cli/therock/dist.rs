//! `rocpack therock dist`. Its aliases are the options of `build_tarballs.py`.

use std::path::PathBuf;

use anyhow::Result;
use components::gpu::TargetError;
use formats::model::Codec;
use rocpack_core::error::{Refusal, bad_option};
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};
use therock::{Dist, Family, RocmVersion, TestTarballs};

use super::{Waivers, compression, lines, words};
use crate::cli::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// Artifact folders and archives, or folders that hold them [default: build/artifacts, artifacts or
    /// OUT/.work/download-cache]
    #[arg(value_name = "ARTIFACT")]
    artifacts: Vec<PathBuf>,
    /// The same as an ARTIFACT, under the name that the other commands use
    #[arg(long, value_name = "DIR")]
    artifacts_dir: Vec<PathBuf>,
    /// GPU families or targets, such as gfx94X-dcgpu; each gets a tarball
    #[arg(
        long,
        visible_alias = "dist-amdgpu-families",
        alias = "target",
        required = true,
        value_name = "LIST"
    )]
    family: Vec<String>,
    /// The version in the tarball's name, such as 7.1.0a20260101
    #[arg(long, visible_alias = "package-version", alias = "rocm-version", value_name = "VERSION")]
    version: RocmVersion,
    /// Write only the tarball for all the families; artifacts that kpack has split always get that one too
    #[arg(long)]
    multiarch: bool,
    /// Also take test components and fftw3
    #[arg(long)]
    tests: bool,
    /// Write each tarball both without and with the tests
    #[arg(long, conflicts_with = "tests")]
    include_test_tarballs: bool,
    /// An earlier tarball to start from
    #[arg(long, value_name = "TARBALL")]
    base: Option<PathBuf>,
    /// The output folder of a rocpack release to lay on top; what its projects replace is dropped
    #[arg(long, value_name = "DIR")]
    overlay: Option<PathBuf>,
    /// gzip's level [default: 6]
    #[arg(long, value_name = "N")]
    compression_level: Option<u32>,
    #[command(flatten)]
    waivers: Waivers,
    /// The folder to write to
    #[arg(long, short, visible_alias = "output-dir", default_value = "out", value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    _ignored: IgnoredOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of build_tarballs.py that have no effect")]
struct IgnoredOptions {
    /// rocpack downloads nothing
    #[arg(long, value_name = "ID")]
    run_id: Option<String>,
    /// rocpack downloads nothing
    #[arg(long, value_name = "REPO")]
    run_github_repo: Option<String>,
    /// Only Linux is supported
    #[arg(long, value_name = "NAME", value_parser = ["linux"])]
    platform: Option<String>,
    /// rocpack has one gzip encoder
    #[arg(long, value_name = "NAME")]
    compression_backend: Option<String>,
    /// Use --jobs
    #[arg(long, value_name = "N")]
    compression_threads: Option<usize>,
    /// Use --jobs
    #[arg(long, value_name = "N")]
    compress_workers: Option<usize>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let families = self.families().map_err(|why| bad_option("--family", why))?;
        let dist = Dist {
            artifacts: &self.artifacts()?,
            base: self.base.as_deref(),
            overlay: self.overlay.as_deref(),
            families: &families,
            version: &self.version,
            only_multiarch: self.multiarch,
            tests: match (self.tests, self.include_test_tarballs) {
                (_, true) => TestTarballs::Also,
                (true, _) => TestTarballs::Only,
                _ => TestTarballs::No,
            },
            compression: compression(Codec::Gzip, self.compression_level)?,
            allow: &self.waivers.allow,
            out: &self.out,
        };
        let (tarballs, findings) = dist.write(console)?;
        console.findings(&findings);
        let text = || lines(tarballs.iter().map(|tarball| tarball.path.display()));
        console.result(&serde_json::json!({ "tarballs": tarballs, "findings": findings }), text)
    }

    fn families(&self) -> Result<Vec<Family>, TargetError> {
        let families = words(&self.family).map(Family::named).collect::<Result<Vec<_>, _>>()?;
        if families.is_empty() { Err(TargetError::Empty) } else { Ok(families) }
    }

    /// `build_tarballs.py` takes no folder of artifacts, so the places where TheRock keeps them are tried.
    fn artifacts(&self) -> Result<Vec<PathBuf>> {
        let given = [&self.artifacts[..], &self.artifacts_dir].concat();
        if !given.is_empty() || self.base.is_some() {
            return Ok(given);
        }
        let usual = ["build/artifacts".into(), "artifacts".into(), self.out.join(".work/download-cache")];
        let found = usual.iter().find(|folder| folder.is_dir()).ok_or_else(|| {
            let missing = Diagnostic::new(
                codes::NO_ARTIFACTS,
                "no artifacts were given, and these folders do not exist",
            )
            .details(usual.iter().map(|folder| folder.display()));
            Refusal::usage(
                missing.help("rocpack downloads nothing; fetch the artifacts, and pass --artifacts-dir"),
            )
        })?;
        Ok(vec![found.clone()])
    }
}
