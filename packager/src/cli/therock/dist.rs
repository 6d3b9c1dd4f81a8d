//! `rocpack therock dist`. Its aliases are the options of `build_tarballs.py`.

use std::path::PathBuf;

use anyhow::Result;
use components::gpu::TargetError;
use formats::model::Codec;
use rocpack_core::Allow;
use rocpack_core::error::bad_option;
use rocpack_core::event::Observer;
use therock::{Dist, Family, RocmVersion};

use super::{compression, lines, words};
use crate::cli::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// Artifact folders and archives, or folders that hold them
    #[arg(value_name = "ARTIFACT", required_unless_present_any = ["artifacts_dir", "base"])]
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
    /// Write one tarball for all the families
    #[arg(long)]
    multiarch: bool,
    /// Also take test components and fftw3
    #[arg(long)]
    tests: bool,
    /// An earlier tarball to start from
    #[arg(long, value_name = "TARBALL")]
    base: Option<PathBuf>,
    /// The output folder of a rocpack release to lay on top; what its projects replace is dropped
    #[arg(long, value_name = "DIR")]
    overlay: Option<PathBuf>,
    /// gzip's level [default: 6]
    #[arg(long, value_name = "N")]
    compression_level: Option<u32>,
    /// Let a finding pass as a warning
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<Allow>,
    /// The folder to write to
    #[arg(long, short, visible_alias = "output-dir", default_value = "out", value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let families = self.families().map_err(|why| bad_option("--family", why))?;
        let dist = Dist {
            artifacts: &[self.artifacts, self.artifacts_dir].concat(),
            base: self.base.as_deref(),
            overlay: self.overlay.as_deref(),
            families: &families,
            version: &self.version,
            with_tests: self.tests,
            compression: compression(Codec::Gzip, self.compression_level)?,
            allow: &self.allow,
            out: &self.out,
        };
        let (tarballs, findings) = dist.write(console)?;
        console.findings(&findings);
        let text = || lines(tarballs.iter().map(|tarball| tarball.path.display()));
        console.result(&serde_json::json!({ "tarballs": tarballs, "findings": findings }), text)
    }

    fn families(&self) -> Result<Vec<Family>, TargetError> {
        let families = words(&self.family).map(Family::named).collect::<Result<Vec<_>, _>>()?;
        match families.as_slice() {
            [] => Err(TargetError::Empty),
            families if self.multiarch => Ok(vec![Family::multiarch(families)]),
            _ => Ok(families),
        }
    }
}
