//! Steps whose effect is cached: questions put to a root, and changes that make a new one.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use rocpack_core::error::failed;
use rocpack_core::{Diagnostic, codes, interrupt};

use crate::cache::Key;
use crate::engine::{Access, Root};
use crate::{Inconclusive, Role, Sandbox, Session, Step, StepResult};

/// What `rocpack cache list` calls the entries of [`Sandbox::remember`].
pub(crate) const ANSWERS: &str = "facts about roots, and resolved dependencies";
/// Downloading and installing the rest of ROCm takes longer than any one scenario may.
const LIMIT: Duration = Duration::from_secs(2 * 3600);
/// The pause before each further attempt to reach a repository.
const RETRIES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];

/// A root cannot be given what was asked for. That fails the scenarios that asked, and no others.
#[derive(Debug)]
pub struct SetupError {
    pub cause: String,
    pub log: Vec<String>,
    /// Whether the resolver refused the request. Otherwise a tool or a dependency is broken.
    pub is_unresolvable: bool,
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for SetupError {}

impl SetupError {
    /// Marks `error`, if it is one of these, as a resolver's refusal.
    pub fn unresolvable(mut error: anyhow::Error) -> anyhow::Error {
        error.downcast_mut().into_iter().for_each(|error: &mut Self| error.is_unresolvable = true);
        error
    }
}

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
    /// `announce` is called if the root must be made, and returns its description for `rocpack cache list`.
    pub fn stage(
        &self,
        root: &Root,
        step: &Step,
        identity: &Key,
        access: Access,
        announce: impl FnOnce() -> String,
    ) -> Result<Root> {
        let next = root.after((&step.words, identity));
        self.once(&next, || {
            let description = announce();
            self.perform(root, step, access, Some(&next))?;
            self.cache.describe(next.key(), &description)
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
        let _lock = self.cache.lock(&key)?;
        if let Some(answer) = self.cache.load(&key) {
            return Ok(answer);
        }
        let answer = find_out()?;
        self.cache.store(&key, ANSWERS, &answer)?;
        Ok(answer)
    }

    /// The step's output. A step that cannot reach a repository is tried again.
    pub fn perform(
        &self,
        root: &Root,
        step: &Step,
        access: Access,
        keep_as: Option<&Root>,
    ) -> Result<String> {
        let step = Step { limit: Some(LIMIT), ..step.clone().role(Role::Required) };
        let attempt = || -> Result<StepResult> {
            let mut results =
                Session::new(self, std::slice::from_ref(&step), access.clone())?.run(root, keep_as)?;
            let silent = || failed("the sandbox gave no answer", "run it again, or try another --engine");
            Ok(results.pop().flatten().ok_or_else(silent)?)
        };
        let mut result = attempt()?;
        for pause in RETRIES {
            if result.inconclusive() == Some(Inconclusive::Unreachable) {
                std::thread::sleep(pause);
                interrupt::check()?;
                result = attempt()?;
            }
        }
        if result.status == 0 {
            return Ok(result.output);
        }
        let (cause, log) = (result.cause(), result.log_tail());
        let code = match result.inconclusive() {
            Some(Inconclusive::Unreachable) => codes::UNREACHABLE,
            Some(Inconclusive::BadSignature) => codes::BAD_SIGNATURE,
            Some(Inconclusive::BadRepository) => codes::BAD_REPOSITORY,
            _ => return Err(SetupError { cause, log, is_unresolvable: false }.into()),
        };
        Err(Diagnostic::new(code, cause).details(log).into())
    }
}
