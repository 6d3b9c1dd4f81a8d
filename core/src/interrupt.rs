//! Ctrl-C and SIGTERM.
//!
//! A signal ends the process at once, unless a [`Shield`] is alive. Then it only sets a flag, and the
//! shield's owner unwinds through [`check`], so that destructors stop children and remove litter.
//! A second signal always ends the process.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock, Mutex};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static UNSHIELDED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
static SHIELDS: Mutex<usize> = Mutex::new(0);

pub fn watch() -> std::io::Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        flag::register_conditional_default(signal, UNSHIELDED.clone())?;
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
pub struct Shield(());

impl Shield {
    pub fn raise() -> Self {
        count_shields(1);
        Self(())
    }
}

impl Drop for Shield {
    fn drop(&mut self) {
        count_shields(-1);
    }
}

fn count_shields(change: isize) {
    let mut shields = SHIELDS.lock().expect("nothing panics under this lock");
    *shields = shields.strict_add_signed(change);
    UNSHIELDED.store(*shields == 0, SeqCst);
}
