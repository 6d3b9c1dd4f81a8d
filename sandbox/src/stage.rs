//! Steps whose effect is cached: questions put to a root, and changes that make a new one.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use rocpack_core::error::failed;
use rocpack_core::{Diagnostic, codes, process};

use crate::cache::Key;
use crate::engine::{Access, Root};
use crate::{Role, Sandbox, Session, Step, StepResult};

/// Downloading and installing the rest of ROCm takes longer than any one scenario may.
const LIMIT: Duration = Duration::from_secs(2 * 3600);

/// A root cannot be given what was asked for. That fails the scenarios that asked, and no others.
#[derive(Debug)]
pub struct SetupError {
    pub cause: String,
    pub log: Vec<String>,
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for SetupError {}

impl Sandbox {
    /// Calls `make` unless `root` exists or another run is making it.
    pub fn once(&self, root: &Root, make: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.engine.has(root) {
            return Ok(());
        }
        let _lock = self.cache.lock(root.key())?;
        if self.engine.has(root) { Ok(()) } else { make() }
    }

    /// The root that `step` makes of `root`. `identity` is what it depends on, beside its own words.
    pub fn stage(
        &self,
        root: &Root,
        step: &Step,
        identity: &Key,
        access: Access,
        announce: impl FnOnce(),
    ) -> Result<Root> {
        let next = root.after((&step.words, identity));
        self.once(&next, || {
            announce();
            self.perform(root, step, access, Some(&next)).map(drop)
        })?;
        Ok(next)
    }

    pub fn ask(&self, root: &Root, step: &Step) -> Result<String> {
        self.remember(Key::of((root.key(), self.key_of(step))), || {
            self.perform(root, step, Access::default(), None)
        })
    }

    pub fn remember(&self, key: Key, find_out: impl FnOnce() -> Result<String>) -> Result<String> {
        // The host changes under us.
        if self.is_host() {
            return find_out();
        }
        let folder =
            self.cache.entry(&key, |folder| Ok(fs_err::write(folder.join("answer"), find_out()?)?))?;
        Ok(fs_err::read_to_string(folder.join("answer"))?)
    }

    /// The step's result.
    pub fn perform(
        &self,
        root: &Root,
        step: &Step,
        access: Access,
        keep_as: Option<&Root>,
    ) -> Result<String> {
        let step = Step { limit: Some(LIMIT), ..step.clone().role(Role::Required) };
        let session = Session::new(self, &[step], access)?;
        let result =
            session.run(root, keep_as)?.pop().flatten().ok_or_else(|| {
                failed("the sandbox gave no answer", "run it again, or try another --engine")
            })?;
        if result.status == 0 {
            return Ok(result.output());
        }
        let (cause, log) = (result.cause(), process::log_tail(&result.log)?);
        if result.status != StepResult::UNREACHABLE {
            return Err(SetupError { cause, log }.into());
        }
        let help =
            "the first verification needs the distribution's mirror and each --repo; check the network";
        Err(Diagnostic::new(codes::UNREACHABLE, cause).details(log).help(help).into())
    }
}
