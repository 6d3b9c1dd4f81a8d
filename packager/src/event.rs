//! How long-running work tells the command line what it is doing.

use components::Diagnostic;

#[derive(Debug)]
pub enum Event<'a> {
    /// A step that the user waits for, shown as a verb and its subject: `Compiling`, `rocprofiler-sdk`.
    Step(&'a str, &'a str),
    /// Shown only with `--verbose`.
    Detail(&'a str),
    Finding(&'a Diagnostic),
    /// Bytes handled so far. The bar goes away when `done` reaches `total`.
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
