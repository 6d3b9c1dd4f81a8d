//! One call of a script in `scripts/`, as a value.

use std::time::Duration;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Role {
    /// If it fails, the steps after it are pointless.
    Required,
    Optional,
    /// Runs whatever has happened.
    Cleanup,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub role: Role,
    /// A name in `scripts/`, then its arguments.
    pub words: Vec<String>,
    pub input: String,
    pub limit: Option<Duration>,
}

impl Step {
    pub fn new(words: impl IntoIterator<Item = impl ToString>) -> Self {
        let words = words.into_iter().map(|word| word.to_string()).collect();
        Self { role: Role::Optional, words, input: String::new(), limit: None }
    }

    pub fn failing(cause: &str) -> Self {
        Self::new(["verdict", "fail", cause])
    }

    pub fn not_run(reason: &str) -> Self {
        Self::new(["verdict", "not_run", reason])
    }

    pub fn needs_hardware(reason: &str) -> Self {
        Self::new(["verdict", "needs_hardware", reason])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl ToString>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.to_string()));
        self
    }

    pub fn input(self, input: String) -> Self {
        Self { input, ..self }
    }

    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }
}

pub fn zero_terminated(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| format!("{}\0", word.as_ref())).collect()
}
