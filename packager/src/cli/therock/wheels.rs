//! `rocpack therock wheels`, with the arguments of `build_python_packages.py`.

use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use formats::payload::Resources;
use rocpack_core::event::Observer;
use therock::Wheels;

use super::{Waivers, lines, words};
use crate::cli::console::Console;

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// The folder that holds the artifacts, as folders or archives
    #[arg(long, value_name = "DIR")]
    artifact_dir: PathBuf,
    /// The packages go into its folder dist
    #[arg(long, value_name = "DIR")]
    dest_dir: PathBuf,
    /// The packages' version, as PEP 440 writes it
    #[arg(long, value_name = "VERSION")]
    version: String,
    /// Ends the names of the payload folders
    #[arg(long, value_name = "SUFFIX", default_value = "", hide_default_value = true)]
    version_suffix: String,
    /// The GPU families of the Linux build [default: all that have artifacts]
    #[arg(long, value_name = "LIST")]
    linux_amdgpu_families: Vec<String>,
    /// The GPU families of the Windows build, which the sdist also offers
    #[arg(long, value_name = "LIST")]
    windows_amdgpu_families: Vec<String>,
    /// Write a source tree for each package, and no wheel
    #[arg(long, overrides_with = "build_packages")]
    no_build_packages: bool,
    #[arg(long, hide = true)]
    build_packages: bool,
    /// Store the wheels' files without compressing them
    #[arg(long, overrides_with = "wheel_compression")]
    no_wheel_compression: bool,
    #[arg(long, hide = true)]
    wheel_compression: bool,
    /// Compress the development wheel's tar file with xz
    #[arg(long, overrides_with = "no_devel_tarball_compression")]
    devel_tarball_compression: bool,
    #[arg(long, hide = true)]
    no_devel_tarball_compression: bool,
    /// TheRock's Python code
    #[arg(long, value_name = "DIR", default_value = "build_tools/packaging/python/templates")]
    templates: PathBuf,
    /// A TOML file that replaces some of the lists of what goes into which wheel
    #[arg(long, value_name = "FILE")]
    lists: Option<PathBuf>,
    /// Compress with fewer jobs if that is needed to stay within this much memory, such as 2GB
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
    #[command(flatten)]
    waivers: Waivers,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let platform = std::env::var("ROCM_SDK_WHEEL_PLATFORM_TAG");
        let [linux, windows] = [&self.linux_amdgpu_families, &self.windows_amdgpu_families]
            .map(|lists| words(lists).map(str::to_owned).collect::<Vec<_>>());
        let wheels = Wheels {
            artifacts: &self.artifact_dir,
            out: &self.dest_dir,
            version: &self.version,
            suffix: &self.version_suffix,
            linux_families: &linux,
            windows_families: &windows,
            templates: &self.templates,
            lists: self.lists.as_deref(),
            platform: &platform.unwrap_or(format!("linux_{}", std::env::consts::ARCH)).replace('-', "_"),
            only_sources: self.no_build_packages,
            compresses_wheels: !self.no_wheel_compression,
            compresses_devel_tar: self.devel_tarball_compression,
            resources: Resources { cache: None, max_memory: self.max_memory.map(|size| size.as_u64()) },
            allow: &self.waivers.allow,
        };
        let (written, findings) = wheels.write(console)?;
        console.findings(&findings);
        let paths: Vec<_> = written.iter().map(|path| path.display().to_string()).collect();
        console.result(&serde_json::json!({ "written": paths, "findings": findings }), || lines(&paths))
    }
}
