//! No sandbox: the machine itself, which is a container that CI throws away.
//!
//! It has one root, which every change stays in. So it never has a stage, and each is made again when it
//! is asked for; and a mount is a symbolic link.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use rocpack_core::process::Exit;

use super::{Engine, Launch, PATH, Root, unusable};

pub struct Host;

impl Host {
    pub fn start() -> Result<Self> {
        if !rustix::process::geteuid().is_root() {
            return Err(unusable("--engine host installs packages, which takes root", "use --engine bwrap"));
        }
        Ok(Self)
    }
}

impl Engine for Host {
    fn flavor(&self) -> &'static str {
        "host"
    }

    fn has(&self, _: &Root) -> bool {
        false
    }

    fn import(&self, _: &Path, _: &Root) -> Result<()> {
        Err(unusable(
            "--engine host has no root but this machine",
            "leave --rootfs out, or choose another engine",
        ))
    }

    fn run(&self, _: &Root, launch: &Launch) -> Result<Exit> {
        let mounts = &launch.access.mounts;
        fs_err::create_dir_all("/rocpack")?;
        let exit = (|| {
            for mount in mounts {
                let _ = fs_err::remove_file(mount.inside());
                fs_err::os::unix::fs::symlink(&mount.folder, mount.inside())?;
            }
            launch.streams.run(Command::new("env").args(launch.command).env_clear().env("PATH", PATH))
        })();
        mounts.iter().for_each(|mount| drop(fs_err::remove_file(mount.inside())));
        let _ = fs_err::remove_dir("/rocpack");
        exit
    }

    fn discard(&self, _: &Root) {}
}
