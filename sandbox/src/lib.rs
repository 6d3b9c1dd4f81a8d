//! Runs commands in throwaway copies of a Linux system.
//!
//! A root begins at a [`System`], and grows by cached changes. An [`engine`] starts it. [`Step`]s, which call
//! the shell scripts in `scripts/`, go into a [`Session`], and each comes out as a [`StepResult`].

pub mod cache;
pub mod confine;
pub mod engine;
mod manager;
mod memory;
pub mod network;
mod provision;
mod result;
mod session;
mod stage;
mod step;
mod system;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use include_dir::Dir;

pub use manager::Manager;
pub use memory::fits_in_memory;
pub use provision::{Fetch, Provisioner};
pub use result::{Inconclusive, StepResult};
pub use session::Session;
pub use stage::SetupError;
pub use step::{Role, Step, zero_terminated};
pub use system::{System, SystemSource, host_distro};

use cache::{Cache, Key};
use engine::{Engine, EngineKind, Root};

static SCRIPTS: Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/scripts");

/// An engine, and what all of its sessions share.
pub struct Sandbox {
    pub kind: EngineKind,
    pub engine: Box<dyn Engine>,
    pub cache: Cache,
    scripts: PathBuf,
    /// Of all the scripts, since they source each other.
    scripts_key: Key,
    /// For a step that has none of its own.
    limit: Duration,
}

impl Sandbox {
    /// Steps can call the caller's `own_scripts` as well as this crate's.
    pub fn new(kind: EngineKind, cache: &Cache, own_scripts: &Dir, limit: Duration) -> Result<Self> {
        let sets = [&SCRIPTS, own_scripts];
        let files = sets.iter().flat_map(|set| set.files().chain(set.dirs().flat_map(Dir::files)));
        let scripts_key = Key::of(files.map(|file| (file.path(), file.contents_utf8())).collect::<Vec<_>>());
        let scripts =
            cache.entry(&scripts_key, |folder| Ok(sets.iter().try_for_each(|set| set.extract(folder))?))?;
        Ok(Self { kind, engine: kind.start(cache)?, cache: cache.clone(), scripts, scripts_key, limit })
    }

    /// Changes when what `step` does could.
    pub fn key_of(&self, step: &Step) -> Key {
        Key::of((&step.words, &step.input, &self.scripts_key))
    }

    /// Changes when what a session of `steps` does in `root` could, apart from what it is given to read.
    pub fn key_of_session(&self, root: &Root, steps: &[Step]) -> Key {
        Key::of((env!("CARGO_PKG_VERSION"), self.kind, &self.scripts_key, self.limit, root.key(), steps))
    }

    /// Whether what a session changes is there for the next.
    pub fn is_host(&self) -> bool {
        self.kind == EngineKind::Host
    }
}
