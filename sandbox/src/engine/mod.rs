//! What starts a sandbox: bubblewrap, podman, docker, or nothing but the machine itself.
//!
//! An engine does one thing: it runs a command in a throwaway copy of a root, and on request keeps the
//! copy as a new root. Every engine shows the same folders under `/rocpack`, so no script knows its engine.

mod bubblewrap;
mod container;
mod devices;
mod host;
mod seccomp;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use rocpack_core::process::Exit;
use rocpack_core::{Diagnostic, codes, process};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Key};

/// All that a sandbox gets of an environment from its engine.
const PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
pub const GPU_DEVICES: [&str; 2] = ["/dev/kfd", "/dev/dri"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    /// bubblewrap: no daemon and no root
    Bwrap,
    Podman,
    Docker,
    /// Install into this machine, which must be a disposable container
    Host,
}

impl EngineKind {
    /// The engine for an image, when the user has named none.
    pub fn for_images() -> Self {
        let only_docker = which::which("podman").is_err() && which::which("docker").is_ok();
        if only_docker { Self::Docker } else { Self::Podman }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bwrap => "bwrap",
            Self::Podman => "podman",
            Self::Docker => "docker",
            Self::Host => "host",
        }
    }

    pub fn start(self, cache: &Cache) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::Bwrap => Box::new(bubblewrap::Bubblewrap::start(cache)?),
            Self::Podman | Self::Docker => Box::new(container::Containers::start(self, cache)?),
            Self::Host => Box::new(host::Host::start()?),
        })
    }
}

/// A file system: the key of each stage of its making, from its origin to itself.
#[derive(Clone, Debug)]
pub struct Root(Vec<Key>);

impl Root {
    pub fn new(origin: Key) -> Self {
        Self(vec![origin])
    }

    pub fn key(&self) -> &Key {
        self.0.last().expect("a root has an origin")
    }

    pub fn after(&self, change: impl Serialize) -> Self {
        Self([&self.0[..], &[Key::of((self.key(), change))]].concat())
    }
}

/// A folder of the host, which the sandbox sees as `/rocpack/NAME`.
#[derive(Clone, Debug)]
pub struct Mount {
    pub name: String,
    pub folder: PathBuf,
    pub writable: bool,
}

impl Mount {
    pub fn new(name: &str, folder: &Path) -> Self {
        Self { name: name.to_owned(), folder: folder.to_owned(), writable: false }
    }

    pub fn writable(name: &str, folder: &Path) -> Self {
        Self { writable: true, ..Self::new(name, folder) }
    }

    fn inside(&self) -> String {
        format!("/rocpack/{}", self.name)
    }
}

/// What a sandbox may use, beside its root.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub mounts: Vec<Mount>,
    pub network: bool,
    pub gpu: bool,
    /// Whether it will write more than should be held in memory.
    pub bulky: bool,
}

pub struct Launch<'a> {
    pub command: &'a [&'a str],
    pub access: &'a Access,
    pub streams: Streams<'a>,
    /// What the copy becomes, if the command succeeds.
    pub keep_as: Option<&'a Root>,
}

#[derive(Clone, Copy)]
pub enum Streams<'a> {
    Logged { log: &'a Path, limit: Duration },
    Terminal,
}

impl Streams<'_> {
    fn run(self, command: &mut Command) -> Result<Exit> {
        match self {
            Self::Logged { log, limit } => process::run_logged(command, log, Some(limit)),
            // In a process group of its own it could not read the terminal.
            Self::Terminal => Ok(Exit::Ended(command.status()?)),
        }
    }
}

pub trait Engine: Sync {
    /// Differs between engines, and modes of one engine, that cannot use each other's roots.
    fn flavor(&self) -> &'static str;

    fn has(&self, root: &Root) -> bool;

    /// Makes a root of a tar archive.
    fn import(&self, archive: &Path, root: &Root) -> Result<()>;

    fn pull(&self, image: &str) -> Result<Root> {
        let cause = format!("only podman and docker can run the image {image}");
        Err(unusable(cause, "choose one with --engine, or export the image and pass it as --rootfs"))
    }

    fn run(&self, root: &Root, launch: &Launch) -> Result<Exit>;

    fn discard(&self, root: &Root);
}

fn unusable(cause: impl Into<String>, help: &str) -> anyhow::Error {
    Diagnostic::new(codes::ENGINE_UNUSABLE, cause).help(help).into()
}

/// An engine that loses exit statuses would pass everything.
pub fn prove(engine: &dyn Engine, root: &Root, log: &Path) -> Result<()> {
    let streams = Streams::Logged { log, limit: Duration::from_secs(120) };
    let command = &["bash", "-c", "exit 7"];
    let got =
        match engine.run(root, &Launch { command, access: &Access::default(), streams, keep_as: None })? {
            Exit::Ended(status) if status.code() == Some(7) => return Ok(()),
            Exit::Ended(status) => status.to_string(),
            Exit::TimedOut => "a time-out".to_owned(),
        };
    Err(Diagnostic::new(codes::ENGINE_UNUSABLE, format!("`exit 7` in the sandbox came back as {got}"))
        .details(process::log_tail(log)?)
        .help("the root must be a Linux system for this processor, with bash; or try another --engine")
        .into())
}
