use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Outcome, Run, Scratch};

/// A minimal Debian with apt, rpm, dnf and gpg, and no network.
pub struct Root;

impl Root {
    /// The suite of most tests. Only its root has dnf and gpg.
    pub const SUITE: &str = "bookworm";

    /// Made once for all runs, and independently of `rocpack verify`, which it is used to judge.
    pub fn folder(suite: &str) -> PathBuf {
        let name =
            if suite == Self::SUITE { "debian-root".to_owned() } else { format!("debian-root-{suite}") };
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        if !root.is_dir() {
            Command::new(super::checkout("tests/make-root.sh")).arg(&root).arg(suite).succeeds();
        }
        root
    }

    /// Runs a bash script that must succeed, as root in a throwaway copy, in `/work`, which is `scratch`.
    #[track_caller]
    pub fn sh(scratch: &Scratch, script: &str) -> Outcome {
        Self::sh_in(Self::SUITE, scratch, script)
    }

    #[track_caller]
    pub fn sh_in(suite: &str, scratch: &Scratch, script: &str) -> Outcome {
        Command::new("bwrap")
            .args(["--unshare-all", "--die-with-parent", "--uid", "0", "--gid", "0", "--cap-add", "ALL"])
            .arg("--overlay-src")
            .arg(Self::folder(suite))
            .args(["--tmp-overlay", "/", "--proc", "/proc", "--dev", "/dev", "--bind"])
            .arg(scratch.path(""))
            .args(["/work", "--chdir", "/work", "bash", "-euo", "pipefail", "-c", script])
            .env_clear()
            .envs([("PATH", "/usr/sbin:/usr/bin:/sbin:/bin"), ("HOME", "/root"), ("LC_ALL", "C.UTF-8")])
            .env("DEBIAN_FRONTEND", "noninteractive")
            .succeeds()
    }
}
