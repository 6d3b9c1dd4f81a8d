//! bubblewrap, in a user namespace whose root is the calling user.
//!
//! With overlays each stage of a root is one layer, and a sandbox starts in milliseconds. Without them each
//! stage is a whole tree, and a sandbox works on a copy: hard links would let writes through to the cache.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use rocpack_core::process;
use rocpack_core::process::Exit;

use super::devices::PrivateDevices;
use super::{Engine, GPU_DEVICES, Launch, PATH, Root, seccomp, unusable};
use crate::cache::{Cache, Key, remove_tree};

/// Enough for package managers and debuggers. Without SYS_ADMIN, a read-only mount stays read-only.
const CAPABILITIES: [&str; 10] = [
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "SETFCAP",
    "SETGID",
    "SETUID",
    "SYS_CHROOT",
    "SYS_PTRACE",
];

const ON_A_MACHINE: &[&str] = &["--proc", "/proc", "--hostname", "localhost"];
/// A container hides parts of its /proc, and the kernel then refuses to mount another. It also fixes the host name.
const IN_A_CONTAINER: &[&str] = &["--ro-bind", "/proc", "/proc"];

pub struct Bubblewrap {
    program: PathBuf,
    cache: Cache,
    filter: PathBuf,
    has_overlays: bool,
    /// The options that provide /proc and the host name.
    isolation: &'static [&'static str],
}

impl Bubblewrap {
    pub fn start(cache: &Cache) -> Result<Self> {
        let program = process::require("bwrap", "install packages in a sandbox", "bubblewrap")?;
        let filter = seccomp::filter();
        let folder = cache.entry(&Key::of(&filter), |new| Ok(fs_err::write(new.join("filter"), &filter)?))?;
        let filter = folder.join("filter");
        let mut engine =
            Self { program, cache: cache.clone(), filter, has_overlays: false, isolation: ON_A_MACHINE };
        if let Err(error) = engine.probe(&mut engine.command()) {
            engine.isolation = IN_A_CONTAINER;
            let cause = format!("bubblewrap cannot start a sandbox: {error}");
            engine.probe(&mut engine.command()).map_err(|_| unusable(cause, advice()))?;
        }
        engine.has_overlays = engine.probe_overlays().is_ok();
        Ok(engine)
    }

    /// Runs the host's own shell, since there may be no root yet.
    fn probe(&self, command: &mut Command) -> Result<()> {
        let mut arguments = vec![];
        for folder in ["/usr", "/bin", "/lib", "/lib64", "/nix"] {
            arguments.extend(["--ro-bind-try", folder, folder]);
        }
        let output =
            command.args(arguments).args(self.isolation).args(["/bin/sh", "-c", "exit 7"]).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        anyhow::ensure!(output.status.code() == Some(7), "{} ({})", said.trim(), output.status);
        Ok(())
    }

    /// They take a recent bubblewrap and kernel, and a cache on a local file system that is no overlay itself.
    fn probe_overlays(&self) -> Result<()> {
        let scratch = self.cache.scratch()?;
        let [lower, upper, work] = ["lower", "upper", "work"].map(|name| scratch.join(name));
        [&lower, &upper, &work].into_iter().try_for_each(fs_err::create_dir)?;
        let probe =
            |overlay: &[&Path]| self.probe(self.command().arg("--overlay-src").arg(&lower).args(overlay));
        probe(&["--tmp-overlay".as_ref(), "/".as_ref()])?;
        // Unmounting this kind flushes the whole disk, so its success is remembered.
        let on_disk = |_: &Path| probe(&["--overlay".as_ref(), &upper, &work, "/".as_ref()]);
        self.cache.entry(&Key::of("overlays work here"), on_disk).map(drop)
    }

    fn command(&self) -> Command {
        // The filter is passed as an open file, which a shell arranges without unsafe code.
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"exec "$@" 3<"$0""#]).args([&self.filter, &self.program]);
        command.args(["--seccomp", "3", "--unshare-all", "--unshare-user", "--uid", "0", "--gid", "0"]);
        command.args(["--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
        for capability in CAPABILITIES {
            command.arg("--cap-add").arg(format!("CAP_{capability}"));
        }
        command.env_clear().env("PATH", PATH).current_dir("/");
        command
    }

    /// Mounts a copy of `root`. What the sandbox writes ends up in `scratch/top`, unless it stays in memory.
    fn mount_root(&self, command: &mut Command, root: &Root, scratch: &Path, in_memory: bool) -> Result<()> {
        let (top, work) = (scratch.join("top"), scratch.join("work"));
        if !self.has_overlays {
            let source = self.cache.path(root.key());
            process::output(Command::new("cp").args(["-a", "--reflink=auto"]).args([&source, &top]))?;
            command.arg("--bind").arg(top).arg("/");
            return Ok(());
        }
        for layer in &root.0 {
            command.arg("--overlay-src").arg(self.cache.path(layer));
        }
        if in_memory {
            command.args(["--tmp-overlay", "/"]);
        } else {
            [&top, &work].into_iter().try_for_each(fs_err::create_dir)?;
            command.arg("--overlay").args([top, work]).arg("/");
        }
        Ok(())
    }
}

impl Engine for Bubblewrap {
    fn flavor(&self) -> &'static str {
        if self.has_overlays { "bwrap with overlays" } else { "bwrap with copies" }
    }

    fn has(&self, root: &Root) -> bool {
        // A layer must count as used later than those on top of it, so that the cache drops it after them.
        let found: Vec<_> = root.0.iter().rev().map(|layer| self.cache.has(layer)).collect();
        found[0]
    }

    fn import(&self, archive: &Path, root: &Root) -> Result<()> {
        let scratch = self.cache.scratch()?;
        let mut tar = Command::new("tar");
        tar.args(["-xp", "--no-same-owner", "--anchored", "-f"]).arg(archive).arg("-C").arg(&*scratch);
        // resolv.conf is often a link that leads nowhere, on which nothing can be mounted.
        for path in ["dev/*", "etc/resolv.conf"] {
            tar.args([format!("--exclude={path}"), format!("--exclude=./{path}")]);
        }
        process::output(&mut tar)?;
        // Some distributions give /etc/shadow the mode 000, and the user must be able to copy it.
        process::output(Command::new("chmod").args(["-R", "u+rwX"]).arg(&*scratch))?;
        Ok(fs_err::rename(&*scratch, self.cache.path(root.key()))?)
    }

    fn run(&self, root: &Root, launch: &Launch) -> Result<Exit> {
        let (scratch, access) = (self.cache.scratch()?, launch.access);
        let mut command = self.command();
        self.mount_root(&mut command, root, &scratch, launch.keep_as.is_none() && !access.bulky)?;
        command.args(self.isolation).args(["--dev", "/dev", "--tmpfs", "/rocpack"]);
        // When root runs rocpack, the kernel would let a script's `sysctl -w` change the host.
        command.args(["--ro-bind-try", "/proc/sys", "/proc/sys"]);
        let devices = PrivateDevices::new(&scratch);
        for paths in devices.iter().flat_map(PrivateDevices::bindings) {
            command.arg("--dev-bind").args(paths);
        }
        for mount in &access.mounts {
            let how = if mount.writable { "--bind" } else { "--ro-bind" };
            command.arg(how).arg(&mount.folder).arg(mount.inside());
        }
        if access.network {
            command.arg("--share-net");
            command.args(
                ["/etc/resolv.conf", "/etc/hosts"].iter().flat_map(|file| ["--ro-bind-try", file, file]),
            );
        }
        if access.gpu {
            command.args(GPU_DEVICES.iter().flat_map(|device| ["--dev-bind", device, device]));
            command.args(["--ro-bind", "/sys", "/sys"]);
        }
        let exit = launch.streams.run(command.args(launch.command))?;
        if let Some(kept) = launch.keep_as.filter(|_| exit.success()) {
            fs_err::rename(scratch.join("top"), self.cache.path(kept.key()))?;
        }
        Ok(exit)
    }

    fn discard(&self, root: &Root) {
        remove_tree(&self.cache.path(root.key()));
    }
}

fn advice() -> &'static str {
    if ["/.dockerenv", "/run/.containerenv"].iter().any(|marker| Path::new(marker).exists()) {
        "this container forbids user namespaces; if it is thrown away afterwards, pass --engine host to install in \
         it, and otherwise --engine podman or docker"
    } else {
        "it needs user namespaces, which containers and Ubuntu's AppArmor policy often forbid: use \
         --engine podman or docker, or --engine host inside a disposable container"
    }
}
