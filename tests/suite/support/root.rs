use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{Outcome, Run, Scratch};

/// Made once for all runs, and independently of `rocpack verify`, which it is used to judge.
static DEBIAN: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("debian-root");
    Command::new(super::checkout("tests/make-root.sh")).arg(&root).succeeds();
    root
});

/// A minimal Debian with apt, rpm, dnf and gpg, and no network.
pub struct Root;

impl Root {
    /// Runs a bash script that must succeed, as root in a throwaway copy, in `/work`, which is `scratch`.
    #[track_caller]
    pub fn sh(scratch: &Scratch, script: &str) -> Outcome {
        Command::new("bwrap")
            .args(["--unshare-all", "--die-with-parent", "--uid", "0", "--gid", "0", "--cap-add", "ALL"])
            .arg("--overlay-src")
            .arg(&*DEBIAN)
            .args(["--tmp-overlay", "/", "--proc", "/proc", "--dev", "/dev", "--bind"])
            .arg(scratch.path(""))
            .args(["/work", "--chdir", "/work", "bash", "-euo", "pipefail", "-c", script])
            .env_clear()
            .envs([("PATH", "/usr/sbin:/usr/bin"), ("HOME", "/root"), ("LC_ALL", "C.UTF-8")])
            .env("DEBIAN_FRONTEND", "noninteractive")
            .succeeds()
    }
}
