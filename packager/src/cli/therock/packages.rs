//! `rocpack therock packages`, with the arguments of `build_package.py`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;
use formats::model::{Compression, Format};
use formats::payload::Resources;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, Prefix, codes};
use therock::{Packaged, Packaging, RocmVersion};

use super::{Waivers, lines, words};
use crate::cli::console::Console;

/// As seen from TheRock's checkout, and from the script's own folder.
const PACKAGE_LISTS: [&str; 2] = ["build_tools/packaging/linux/package.json", "package.json"];

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds the artifacts, as folders or archives
    #[arg(long, value_name = "DIR")]
    artifacts_dir: PathBuf,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    dest_dir: PathBuf,
    /// The package format
    #[arg(long, value_name = "TYPE", ignore_case = true)]
    pkg_type: PackageType,
    /// The packages' version, such as 7.1.0 or 7.1.0~20260101
    #[arg(long, value_name = "VERSION")]
    rocm_version: RocmVersion,
    /// The packages' release, such as a CI run's number [default: none in a DEB, 1 in an RPM]
    #[arg(long, value_name = "SUFFIX", num_args = 0..=1)]
    version_suffix: Option<String>,
    /// One family, or with kpack any number of targets [default: all that have artifacts]
    #[arg(long, num_args = 1.., value_name = "LIST")]
    target: Vec<String>,
    /// The default one gains -X.Y; any other is used as it is
    #[arg(long, value_name = "DIR", default_value = Packaging::DEFAULT_PREFIX)]
    install_prefix: Prefix,
    /// The build variant; only asan changes the names and the prefix
    #[arg(long, value_name = "NAME")]
    build_variant: Option<String>,
    /// Keep DT_RUNPATH, which otherwise becomes DT_RPATH
    #[arg(long)]
    runpath_pkg: bool,
    /// Write host and per-GPU packages, even if therock_manifest.json does not ask for them
    #[arg(long)]
    enable_kpack: bool,
    /// Has no effect, since no build folder is left behind
    #[arg(long)]
    clean_build: bool,
    /// Write only the packages of these records
    #[arg(long, num_args = 1.., value_name = "NAME")]
    pkg_names: Vec<String>,
    /// The list of packages [default: build_tools/packaging/linux/package.json, else package.json]
    #[arg(long, value_name = "FILE")]
    package_json: Option<PathBuf>,
    /// zstd, gzip or xz, with an optional :LEVEL, or small [default: small for DEB, zstd:9 for RPM]
    #[arg(long, value_name = "CODEC")]
    compression: Option<Compression>,
    /// Compress with fewer jobs if that is needed to stay within this much memory, such as 2GB
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
    #[command(flatten)]
    waivers: Waivers,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PackageType {
    Deb,
    Rpm,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let packaging = Packaging {
            package_list: self.package_list()?,
            artifacts: &self.artifacts_dir,
            out: &self.dest_dir,
            format: match self.pkg_type {
                PackageType::Deb => Format::Deb,
                PackageType::Rpm => Format::Rpm,
            },
            targets: &words(&self.target).map(str::to_owned).collect::<Vec<_>>(),
            version: &self.rocm_version,
            version_suffix: self.version_suffix.as_deref(),
            install_prefix: &self.install_prefix,
            is_asan: self.build_variant.as_deref() == Some("asan"),
            keeps_runpath: self.runpath_pkg,
            is_split: self.enable_kpack,
            only: &self.pkg_names,
            compression: self.compression,
            resources: Resources { cache: None, max_memory: self.max_memory.map(|size| size.as_u64()) },
            allow: &self.waivers.allow,
        };
        let Packaged { packages, targets, findings } = packaging.write(console)?;
        console.findings(&findings);
        tell_workflow(&targets)?;
        let text = || {
            lines(
                packages
                    .iter()
                    .map(|package| self.dest_dir.join(&package.record.file_name).display().to_string()),
            )
        };
        console.result(&serde_json::json!({ "artifacts": packages, "findings": findings }), text)
    }

    fn package_list(&self) -> Result<&Path> {
        let found = || PACKAGE_LISTS.map(Path::new).into_iter().find(|path| path.exists());
        self.package_json.as_deref().or_else(found).ok_or_else(|| {
            let missing =
                Diagnostic::new(codes::USAGE, format!("there is no {}", PACKAGE_LISTS.join(" and no ")));
            Refusal::usage(missing.help("run this in TheRock's checkout, or pass --package-json"))
        })
    }
}

/// Later steps of TheRock's workflow read this output.
fn tell_workflow(targets: &[String]) -> Result<()> {
    if let Some(path) =
        std::env::var_os("GITHUB_OUTPUT").filter(|path| !path.is_empty() && !targets.is_empty())
    {
        let mut outputs = fs_err::File::options().append(true).create(true).open(path)?;
        writeln!(outputs, "PACKAGING_ARCH_LIST={}", targets.join(","))?;
    }
    Ok(())
}
