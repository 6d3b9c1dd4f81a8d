use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Outcome, Run};

/// A temporary folder that commands run in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("rocpack-test-").tempdir().unwrap())
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs_err::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs_err::write(self.path(path), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs_err::read_to_string(self.path(path)).unwrap()
    }

    /// A program, with none of the variables that would change rocpack's output.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for variable in ["SOURCE_DATE_EPOCH", "GITHUB_ACTIONS", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command.env("DEBFULLNAME", "Release Team").env("DEBEMAIL", "release@example.org");
        command.env("LC_ALL", "C.UTF-8").env("ROCPACK", env!("CARGO_BIN_EXE_rocpack"));
        // All tests share one cache of roots, and leave the user's alone.
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.current_dir(self.0.path());
        command
    }

    /// rocpack, with `arguments` split as a shell would.
    pub fn rocpack(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_rocpack"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// Runs a bash script that must succeed. `$ROCPACK` is the binary.
    #[track_caller]
    pub fn sh(&self, script: &str) -> Outcome {
        self.command("bash").args(["-euo", "pipefail", "-c", script]).succeeds()
    }
}
