//! Hands one value from worker to worker in a fixed order, for digests that must see their bytes in order.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

pub struct Relay<T>(Receiver<T>);

/// One worker's turn with the value.
pub struct Leg<T> {
    previous: Receiver<T>,
    next: SyncSender<T>,
}

impl<T> Relay<T> {
    pub fn new(value: T) -> Self {
        let (start, receiver) = sync_channel(1);
        let _ = start.send(value);
        Self(receiver)
    }

    pub fn add_leg(&mut self) -> Leg<T> {
        let (next, receiver) = sync_channel(1);
        Leg { previous: std::mem::replace(&mut self.0, receiver), next }
    }

    /// The value, once every leg has run.
    pub fn finish(self) -> T {
        self.0.recv().expect("a relay is finished only if no leg failed")
    }
}

impl<T> Leg<T> {
    /// Waits for the leg before. If that one was dropped, its worker has failed and reports why: do nothing.
    pub fn run(self, turn: impl FnOnce(&mut T)) {
        if let Ok(value) = self.previous.recv() {
            self.pass_on(value, turn);
        }
    }

    /// Runs the leg if that needs no waiting, and otherwise gives it back.
    pub fn run_if_due(self, turn: impl FnOnce(&mut T)) -> Option<Self> {
        let Ok(value) = self.previous.try_recv() else { return Some(self) };
        self.pass_on(value, turn);
        None
    }

    fn pass_on(self, mut value: T, turn: impl FnOnce(&mut T)) {
        turn(&mut value);
        let _ = self.next.send(value);
    }
}
