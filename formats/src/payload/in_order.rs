//! Hands one value from worker to worker in a fixed order, for a checksum that must see its bytes in order.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

pub struct InOrder<T>(Receiver<T>);

/// One worker's turn with the value.
pub struct Turn<T> {
    previous: Receiver<T>,
    next: SyncSender<T>,
}

impl<T> InOrder<T> {
    pub fn new(value: T) -> Self {
        let (start, receiver) = sync_channel(1);
        let _ = start.send(value);
        Self(receiver)
    }

    pub fn next_turn(&mut self) -> Turn<T> {
        let (next, receiver) = sync_channel(1);
        Turn { previous: std::mem::replace(&mut self.0, receiver), next }
    }

    /// The value, once every turn has been taken.
    pub fn finish(self) -> T {
        self.0.recv().expect("this is called only if no worker has failed")
    }
}

impl<T> Turn<T> {
    /// Waits for the turn before. If that one was dropped, its worker has failed and reports why: do nothing.
    pub fn take(self, update: impl FnOnce(&mut T)) {
        if let Ok(mut value) = self.previous.recv() {
            update(&mut value);
            let _ = self.next.send(value);
        }
    }
}
