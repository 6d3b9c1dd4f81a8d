//! `rocpack distro`: lists the known distributions, or describes a real system as one.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::Result;
use formats::distro::{Distro, DistroEntry, DistroFile};
use itertools::Itertools;
use planner::survey;
use rocpack_core::error::bad_option;
use rocpack_core::event::Observer;
use rocpack_core::interrupt::SignalGuard;
use rocpack_core::process;
use sandbox::engine::EngineKind;

use super::console::Console;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("system"))]
pub struct Args {
    /// A root file system to describe. Nothing in it is run
    #[arg(long, value_name = "TAR_OR_DIR", group = "system")]
    rootfs: Option<PathBuf>,
    /// A container image to describe, which podman or docker exports
    #[arg(long, value_name = "NAME", group = "system")]
    image: Option<String>,
    /// The entry's name [default: from the system's os-release]
    #[arg(long, requires = "system")]
    name: Option<String>,
    /// A known distribution that gives what the system does not show [default: from its os-release]
    #[arg(long, value_name = "DISTRO", requires = "system")]
    like: Option<Distro>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let _signal_guard = SignalGuard::hold();
    let scratch = tempfile::Builder::new().prefix("rocpack-distro-").tempdir()?;
    let root = match (&args.image, args.rootfs) {
        (Some(image), _) => export(image, scratch.path(), console)?,
        (None, Some(root)) => root,
        (None, None) => return list(console),
    };
    let entry = survey::describe(&root, args.name, args.like, &scratch.path().join("root"))?;
    let entry = DistroEntry { image: args.image, ..entry };
    Distro::define(entry.clone()).map_err(|why| bad_option("--name", why))?;
    let file = DistroFile { distro: vec![entry] };
    let text = file.to_toml()?;
    console.result(&file, || text)?;
    Ok(ExitCode::SUCCESS)
}

/// Writes the image's files into a tar archive in `folder`, without starting it.
fn export(image: &str, folder: &Path, console: &Console) -> Result<PathBuf> {
    let name = EngineKind::for_images().name();
    let engine = process::require(name, "export an image (or pass --rootfs)", name)?;
    console.step("Exporting", image);
    let created = process::output(Command::new(&engine).args(["create", "--", image, "true"]))?;
    let container = String::from_utf8_lossy(&created).trim().to_owned();
    let archive = folder.join("root.tar");
    let exported =
        process::output(Command::new(&engine).args(["export", "--output"]).arg(&archive).arg(&container));
    let removed = process::output(Command::new(&engine).args(["rm", &container]));
    exported.and(removed).map(|_| archive)
}

fn list(console: &Console) -> Result<ExitCode> {
    let row = |distro: Distro| {
        let ceiling =
            |soname| distro.ceilings.get(soname).and_then(|all| all.first()).map_or("", String::as_str);
        format!(
            "{distro:14} {} {:10} {:12} {:16} Python {}\n",
            distro.format,
            distro.release_tag,
            ceiling("libc.so.6"),
            ceiling("libstdc++.so.6"),
            distro.pythons.iter().join(", ")
        )
    };
    let file = DistroFile { distro: Distro::all().map(DistroEntry::from).collect() };
    console.result(&file, || Distro::all().map(row).collect())?;
    Ok(ExitCode::SUCCESS)
}
