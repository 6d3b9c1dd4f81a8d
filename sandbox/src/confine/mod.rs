//! Runs a build's commands on this machine, where they can read what the user can and write only where they are let.
//!
//! Each command runs below a supervisor, which is rocpack started again. The supervisor ends all of the command's
//! processes when it or rocpack ends, and records which files they use. Writes are stopped by bubblewrap's read-only
//! mounts, or by Landlock where namespaces are forbidden, as they are in an unprivileged container.

mod calls;
mod enclosure;
mod landlock;
mod namespaces;
mod proxy;
mod seccomp;
mod supervisor;
mod trace;
mod tracer;

use std::path::PathBuf;

use rocpack_core::{Diagnostic, codes};
use serde::Serialize;

pub use enclosure::Enclosure;
pub use supervisor::{OWN_PROGRAM, supervise_if_asked};
pub use trace::{Access, Trace};

const TMP: &str = "/tmp";

/// What keeps a command from writing elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Read-only mounts and a private /tmp, made by bubblewrap
    Namespaces,
    /// The kernel's Landlock, which also works in an unprivileged container
    Landlock,
    /// Nothing is stopped or watched, so every run builds from scratch
    Off,
}

/// What is in force on this machine.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Confinement {
    pub method: Method,
    /// Whether the files that a command uses are recorded. It takes Linux 5.5.
    pub traces_files: bool,
}

/// What a command may do.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The work folder, which it can read.
    pub work: PathBuf,
    pub writable: Vec<PathBuf>,
    /// Writable folders whose contents cannot change the result.
    pub caches: Vec<PathBuf>,
    /// Folders that stay visible and read-only even if they lie in /tmp.
    pub readable: Vec<PathBuf>,
    /// Pairs of a copy and its original, which the copy covers. Only namespaces can do that.
    pub covers: Vec<(PathBuf, PathBuf)>,
    /// Its private temporary folder.
    pub temporary: PathBuf,
    pub offline: bool,
    /// Whether a download while offline goes to a proxy that records its address, and refuses it.
    pub names_downloads: bool,
    /// Whether it is a Ninja build that CMake generated, whose custom commands are to be told from the others.
    pub is_ninja: bool,
}

impl Confinement {
    /// The `wanted` method, or else the best that works here.
    pub fn detect(wanted: Option<Method>) -> Result<Self, Diagnostic> {
        let unusable = |cause: String| {
            Diagnostic::new(codes::ENGINE_UNUSABLE, cause)
                .help("leave out --confinement to use what works here")
        };
        let method = match wanted {
            Some(Method::Off) => return Ok(Self { method: Method::Off, traces_files: false }),
            Some(Method::Namespaces) => namespaces::probe()
                .map(|()| Method::Namespaces)
                .map_err(|error| unusable(format!("bubblewrap cannot confine a build here: {error:#}")))?,
            None if namespaces::probe().is_ok() => Method::Namespaces,
            _ if landlock::is_available() => Method::Landlock,
            Some(Method::Landlock) => return Err(unusable("this kernel has no usable Landlock".to_owned())),
            None => Method::Off,
        };
        Ok(Self { method, traces_files: seccomp::is_available() })
    }
}
