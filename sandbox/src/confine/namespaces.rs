//! bubblewrap over the machine's own file system, mounted read-only.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::process;

use super::{Policy, TMP, supervisor};

/// Each costs a mount, and bubblewrap reads the table of mounts again for each.
const MOST_TMP_ENTRIES: usize = 100;

pub fn probe() -> Result<()> {
    process::output(base()?.args(["--unshare-net", "/bin/sh", "-c", ":"])).map(drop)
}

/// bubblewrap would die of the SIGTERM that is meant for the command, and take the command with it at once.
fn base() -> Result<Command> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"trap '' TERM; exec "$0" "$@""#]);
    command.arg(process::require("bwrap", "confine a build", "bubblewrap")?);
    // All of /dev is there, so that tests reach the GPUs.
    command.args(["--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev"]);
    command.args(["--unshare-pid", "--proc", "/proc", "--die-with-parent"]);
    Ok(command)
}

/// What of the real /tmp is shown in the private one: all that the policy names, and the newest of the rest.
pub fn entries_of_tmp(policy: &Policy) -> Vec<PathBuf> {
    let program = supervisor::own_program().ok();
    let named = policy.readable.iter().chain([&policy.work]).chain(&program);
    let named =
        named.filter_map(|path| Some(Path::new(TMP).join(path.strip_prefix(TMP).ok()?.iter().next()?)));
    let entries = std::fs::read_dir(TMP).into_iter().flatten().flatten();
    let dated =
        entries.filter_map(|entry| Some((Reverse(entry.metadata().ok()?.modified().ok()?), entry.path())));
    let newest = dated.sorted().map(|(_, path)| path).take(MOST_TMP_ENTRIES);
    named.chain(newest).unique().filter(|path| path.exists()).collect()
}

pub fn command(policy: &Policy, shared_tmp: &[PathBuf], program: &Path) -> Result<Command> {
    let mut command = base()?;
    command.args(policy.offline.then_some("--unshare-net"));
    command.arg("--bind").arg(&policy.temporary).arg(TMP);
    let mut mounts = shared_tmp.iter().map(|path| ("--ro-bind-try", path, path)).collect_vec();
    mounts.extend(policy.covers.iter().map(|(copy, original)| ("--bind", copy, original)));
    // The work folder often lies among the sources, and must show through their copy.
    let is_covered = policy.covers.iter().any(|(_, original)| policy.work.starts_with(original));
    mounts.extend(is_covered.then_some(("--ro-bind", &policy.work, &policy.work)));
    let writable =
        policy.writable.iter().filter(|path| !["/dev", "/proc"].iter().any(|own| path.starts_with(own)));
    mounts.extend(writable.map(|path| ("--bind-try", path, path)));
    // Each mount covers the earlier ones below it.
    for (how, source, target) in mounts.into_iter().sorted_by_key(|(.., target)| target.iter().count()) {
        command.arg(how).arg(source).arg(target);
    }
    command.arg("--").arg(program);
    Ok(command)
}
