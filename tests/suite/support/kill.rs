//! Kills rocpack at each system call by which it changes what a folder's names lead to.

use std::os::unix::process::ExitStatusExt;

use super::Scratch;

/// Runs rocpack once for each such call, on `folder` as it is now, and calls `check` after each kill.
pub fn at_every_step(scratch: &Scratch, folder: &str, arguments: &str, mut check: impl FnMut()) {
    scratch.sh(&format!("cp -a {folder} {folder}.start"));
    // strace counts each kind of call by itself. Only the main thread commits, so it follows no other.
    for calls in ["/^rename", "?unlink"] {
        for step in 1.. {
            scratch.sh(&format!("rm -r {folder}; cp -a {folder}.start {folder}"));
            let mut traced = scratch.command("strace");
            traced.args(["-o", "/dev/null", "-e", &format!("inject={calls}:signal=KILL:when={step}")]);
            let run = traced.arg(env!("CARGO_BIN_EXE_rocpack")).args(arguments.split(' ')).output().unwrap();
            if run.status.success() {
                break;
            }
            assert_eq!(run.status.signal(), Some(9), "{run:?}");
            check();
        }
    }
}
