//! A project's places in the work folder. The manifest's variables name some of them.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Folders(pub(super) PathBuf);

impl Folders {
    pub fn build(&self) -> PathBuf {
        self.0.join("build")
    }

    /// The base and the stages that the project builds against, merged.
    pub fn view(&self) -> PathBuf {
        self.0.join("view")
    }

    /// Holds a DESTDIR for each install component.
    pub fn stage(&self) -> PathBuf {
        self.0.join("stage")
    }

    /// Each step's output, the tests' results and the sanitizers' reports.
    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    /// What the finished steps were done with.
    pub fn state(&self) -> PathBuf {
        self.0.join("state.json")
    }
}
