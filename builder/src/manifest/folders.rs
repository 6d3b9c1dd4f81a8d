//! A project's places in the work folder. The manifest's variables name some of them.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Folders(pub(super) PathBuf);

impl Folders {
    pub fn build(&self) -> PathBuf {
        self.0.join("build")
    }

    /// The base and the stages that the project builds against, merged.
    pub fn sysroot(&self) -> PathBuf {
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

    /// The copy of the sources that a project which writes into them is built in.
    pub fn source_copy(&self) -> PathBuf {
        self.0.join("source")
    }

    /// A step's TMPDIR.
    pub fn temporary(&self) -> PathBuf {
        self.0.join("tmp")
    }

    /// rocpack's own CMake code.
    pub fn project_include(&self) -> PathBuf {
        self.0.join("prefix-map.cmake")
    }

    /// A file whose text tells the compiler cache which compilers are used.
    pub fn compiler_key(&self) -> PathBuf {
        self.0.join("compiler-key")
    }

    /// What the running step has used so far.
    pub fn trace(&self) -> PathBuf {
        self.0.join("trace")
    }

    /// The digests of the files that the steps have used.
    pub fn hashes(&self) -> PathBuf {
        self.0.join("hashes")
    }

    /// What the finished steps were done with.
    pub fn state(&self) -> PathBuf {
        self.0.join("state.json")
    }
}
