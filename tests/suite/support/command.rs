use std::process::{Command, Stdio};

pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.mentions(text), "no {text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn omits(&self, text: &str) -> &Self {
        assert!(!self.mentions(text), "{text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}", self.stdout))
    }

    fn mentions(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

pub trait Run {
    /// Runs the command and asserts its exit status.
    fn exits(&mut self, status: i32) -> Outcome;

    #[track_caller]
    fn succeeds(&mut self) -> Outcome {
        self.exits(0)
    }
}

impl Run for Command {
    #[track_caller]
    fn exits(&mut self, status: i32) -> Outcome {
        let output = self.stdin(Stdio::null()).output();
        let output = output.unwrap_or_else(|error| panic!("{self:?}: {error}; run dist/setup.sh test"));
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        assert_eq!(output.status.code(), Some(status), "{self:?}\n{stdout}\n{stderr}");
        Outcome { stdout, stderr }
    }
}
