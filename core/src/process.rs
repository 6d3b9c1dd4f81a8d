//! Runs other programs, so that none outlives its time limit or an interrupt.

use std::io;
use std::io::{Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::error::{failed, io_advice};
use crate::interrupt::SignalGuard;
use crate::{Diagnostic, codes, interrupt};

const POLL: Duration = Duration::from_millis(50);
const GRACE: Duration = Duration::from_secs(3);
const TAIL_LINES: usize = 30;
const TAIL_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Ended(ExitStatus),
    TimedOut,
}

impl Exit {
    pub fn success(self) -> bool {
        matches!(self, Self::Ended(status) if status.success())
    }
}

/// Finds `tool` on PATH. `purpose` completes "… is needed to"; `package` is Debian's name for it.
pub fn require(tool: &str, purpose: &str, package: &str) -> Result<PathBuf, Diagnostic> {
    which::which(tool).map_err(|_| {
        Diagnostic::new(codes::MISSING_TOOL, format!("`{tool}` is needed to {purpose}"))
            .help(format!("install it (`apt install {package}`) or add its folder to PATH"))
    })
}

/// The command as a user could paste it into a shell.
pub fn show(command: &Command) -> String {
    let words: Vec<_> = std::iter::once(command.get_program())
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_else(|_| words.join(" "))
}

/// Runs `command` in a process group of its own, with the streams that the caller has set.
pub fn run(command: &mut Command, limit: Option<Duration>) -> Result<Exit> {
    let _signal_guard = SignalGuard::hold();
    interrupt::check()?;
    let mut child = command.process_group(0).spawn().map_err(|error| cannot_start(command, error))?;
    let group = Pid::from_child(&child);
    let (sender, ended) = mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()));

    let started = Instant::now();
    while !interrupt::is_requested() && limit.is_none_or(|limit| started.elapsed() < limit) {
        match ended.recv_timeout(POLL) {
            Err(RecvTimeoutError::Timeout) => {}
            status => return Ok(Exit::Ended(status??)),
        }
    }
    // Failing to signal means that the group has gone already.
    for signal in [Signal::TERM, Signal::KILL] {
        let _ = kill_process_group(group, signal);
        let _ = ended.recv_timeout(GRACE);
    }
    interrupt::check()?;
    Ok(Exit::TimedOut)
}

/// As [`run`], with no input, appending the command and all of its output to `log`.
pub fn run_logged(command: &mut Command, log: &Path, limit: Option<Duration>) -> Result<Exit> {
    let mut file = fs_err::File::options().create(true).append(true).open(log)?.into_file();
    writeln!(file, "$ {}", show(command))?;
    run(command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file), limit)
}

/// The standard output of a short-lived command. If it fails, the error holds its standard error.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|error| cannot_start(command, error))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        let cause = format!("`{}` failed ({}): {}", show(command), output.status, stderr.trim());
        return Err(failed(cause, "see the command's output above, or run it yourself to see more").into());
    }
    Ok(output.stdout)
}

/// The last lines of a log.
pub fn log_tail(log: &Path) -> Result<Vec<String>> {
    let mut file = fs_err::File::open(log)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let mut lines: Vec<_> = String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect();
    Ok(lines.split_off(lines.len().saturating_sub(TAIL_LINES)))
}

fn cannot_start(command: &Command, error: io::Error) -> Diagnostic {
    let help = match error.kind() {
        io::ErrorKind::NotFound => "install it, or add its folder to PATH",
        _ => io_advice(&error),
    };
    failed(format!("cannot start `{}`: {error}", command.get_program().display()), help)
}
