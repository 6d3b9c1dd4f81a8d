//! Runs the scripts of `scripts/` in a root: [`Step`]s go into a [`Session`], and each comes out as a [`Ran`].

mod cause;
pub mod network;
mod session;
mod step;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;

pub use session::{Ran, Session};
pub use step::{Role, Step, zero_terminated};

use super::cache::{Cache, Key};
use super::engine::{Engine, EngineKind};

static SCRIPTS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/verify/scripts");
/// Of all of them, since they source each other.
static SCRIPTS_KEY: LazyLock<Key> = LazyLock::new(|| {
    let files = SCRIPTS.files().chain(SCRIPTS.dirs().flat_map(include_dir::Dir::files));
    Key::of(files.map(|file| (file.path(), file.contents_utf8())).collect::<Vec<_>>())
});

/// An engine, and what all of its sessions share.
pub struct Sandbox {
    pub kind: EngineKind,
    pub engine: Box<dyn Engine>,
    pub cache: Cache,
    scripts: PathBuf,
    /// For a step that has none of its own.
    limit: Duration,
}

impl Sandbox {
    pub fn new(kind: EngineKind, cache: &Cache, limit: Duration) -> Result<Self> {
        let scripts = cache.entry(&SCRIPTS_KEY, |folder| Ok(SCRIPTS.extract(folder)?))?;
        Ok(Self { kind, engine: kind.start(cache)?, cache: cache.clone(), scripts, limit })
    }

    /// Whether what a session changes is there for the next.
    pub fn is_host(&self) -> bool {
        self.kind == EngineKind::Host
    }
}
