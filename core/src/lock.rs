//! Locks that runs of rocpack wait for. Each lasts as long as its file stays open.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::event::Observer;
use crate::interrupt;

const POLL: Duration = Duration::from_millis(20);

/// Locks `file`, which stands for `folder`. It polls, because a blocking call would not notice Ctrl-C.
pub fn wait_for(file: &File, folder: &Path, observer: &dyn Observer) -> io::Result<()> {
    let mut has_waited = false;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => interrupt::check().map_err(io::Error::other)?,
            locked => return Ok(locked?),
        }
        if !std::mem::replace(&mut has_waited, true) {
            observer.step("Waiting", &format!("for another run in {}", folder.display()));
        }
        std::thread::sleep(POLL);
    }
}
