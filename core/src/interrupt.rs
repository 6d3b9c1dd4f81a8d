//! Ctrl-C and SIGTERM.
//!
//! A signal ends the process at once, unless a [`SignalGuard`] is alive. Then it only sets a flag, and the
//! guard's owner unwinds through [`check`], so that destructors stop children and remove temporary files.
//! A second signal always ends the process.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock, Mutex};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static UNGUARDED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
static GUARDS: Mutex<usize> = Mutex::new(0);

pub fn watch() -> std::io::Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        flag::register_conditional_default(signal, UNGUARDED.clone())?;
        flag::register_conditional_default(signal, INTERRUPTED.clone())?;
        flag::register(signal, INTERRUPTED.clone())?;
    }
    Ok(())
}

pub fn is_requested() -> bool {
    INTERRUPTED.load(SeqCst)
}

pub fn check() -> anyhow::Result<()> {
    anyhow::ensure!(!is_requested(), "interrupted");
    Ok(())
}

/// Held by whatever must clean up before the process ends.
#[must_use]
pub struct SignalGuard(());

impl SignalGuard {
    pub fn hold() -> Self {
        count_guards(1);
        Self(())
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        count_guards(-1);
    }
}

fn count_guards(change: isize) {
    let mut guards = GUARDS.lock().expect("nothing panics under this lock");
    *guards = guards.strict_add_signed(change);
    UNGUARDED.store(*guards == 0, SeqCst);
}
