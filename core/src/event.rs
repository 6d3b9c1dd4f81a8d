//! How long-running work tells the command line what it is doing.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::Diagnostic;

#[derive(Debug)]
pub enum Event<'a> {
    /// A step that the user waits for, shown as a verb and its subject: `Compiling`, `rocprofiler-sdk`.
    Step(&'a str, &'a str),
    /// Shown only with `--verbose`.
    Detail(&'a str),
    Finding(&'a Diagnostic),
    /// Sent by a [`Progress`]. The work is over when `done` reaches `total`.
    Progress {
        done: u64,
        total: u64,
    },
}

pub trait Observer: Sync {
    fn notify(&self, event: Event<'_>);

    fn step(&self, verb: &str, subject: &str) {
        self.notify(Event::Step(verb, subject));
    }

    fn detail(&self, text: &str) {
        self.notify(Event::Detail(text));
    }

    fn findings(&self, findings: &[Diagnostic]) {
        findings.iter().for_each(|finding| self.notify(Event::Finding(finding)));
    }
}

/// Observes nothing.
impl Observer for () {
    fn notify(&self, _: Event<'_>) {}
}

/// Counts the bytes of one piece of work, from any number of threads. The work ends when this is dropped.
pub struct Progress<'a> {
    done: AtomicU64,
    total: u64,
    observer: &'a dyn Observer,
}

impl<'a> Progress<'a> {
    pub fn new(total: u64, observer: &'a dyn Observer) -> Self {
        observer.notify(Event::Progress { done: 0, total });
        Self { done: AtomicU64::new(0), total, observer }
    }

    /// For work that nobody watches.
    pub fn unseen() -> Self {
        Self::new(0, &())
    }

    pub fn advance(&self, bytes: u64) {
        if bytes > 0 {
            let done = self.done.fetch_add(bytes, Ordering::Relaxed) + bytes;
            self.observer.notify(Event::Progress { done, total: self.total });
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.observer.notify(Event::Progress { done: self.total, total: self.total });
    }
}
