//! The process between rocpack and a confined command. No process of the command outlives it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{self, Pid, Signal, WaitOptions};
use serde::{Deserialize, Serialize};

use super::trace::Recorder;
use super::tracer::Tracer;
use super::{landlock, proxy, seccomp};

pub const ARGUMENT: &str = "--supervise";
/// The variable that names rocpack where /proc/self/exe does not, as when it is started through a loader.
pub const OWN_PROGRAM: &str = "ROCPACK_PROGRAM";
/// How long a command that is told to end has to remove its unfinished files.
const GRACE: Duration = Duration::from_secs(2);

/// What the supervisor is told.
#[derive(Serialize, Deserialize)]
pub struct Orders {
    pub words: Vec<OsString>,
    /// Applied only to the command, since an LD_PRELOAD must reach neither bubblewrap nor the supervisor.
    pub environment: Vec<(OsString, Option<OsString>)>,
    pub directory: PathBuf,
    pub trace: PathBuf,
    pub traces_files: bool,
    /// The folders that Landlock leaves writable, if it is used.
    pub landlock: Option<Vec<PathBuf>>,
    pub refuses_connections: bool,
    pub names_downloads: bool,
    pub is_ninja: bool,
}

pub fn own_program() -> std::io::Result<PathBuf> {
    std::env::var_os(OWN_PROGRAM).map_or_else(std::env::current_exe, |path| Ok(path.into()))
}

/// A program that confines commands calls this first, and exits if it returns a status.
pub fn supervise_if_asked() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == ARGUMENT)?;
    let outcome = supervise(arguments.next()?.as_ref());
    kill_descendants();
    // Standard error is the step's log.
    let succeeded = outcome.inspect_err(|error| eprintln!("rocpack: {error:#}")).unwrap_or(false);
    Some(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn supervise(orders: &Path) -> Result<bool> {
    let orders: Orders = serde_json::from_slice(&fs_err::read(orders)?)?;
    let (sender, events) = mpsc::channel();
    let mut signals = signal_hook::iterator::Signals::new([libc::SIGTERM, libc::SIGHUP])?;
    let parent = process::getppid();
    process::set_child_subreaper(Some(process::getpid()))?;
    // It only arrives if rocpack is killed outright. An orderly stop is a SIGTERM to the whole process group.
    process::set_parent_process_death_signal(Some(Signal::HUP))?;
    anyhow::ensure!(process::getppid() == parent, "rocpack has ended");

    let (command, ended) = (start(orders)?, sender.clone());
    std::thread::spawn(move || {
        // Orphans are reaped too, or a test that waits for its daemon to go would wait for ever.
        while let Ok(Some((pid, status))) = process::wait(WaitOptions::empty()) {
            if pid == command {
                // A SIGTERM to the group may end the command before it reaches us.
                let is_stopped = status.terminating_signal() == Some(libc::SIGTERM);
                let succeeded = status.exit_status() == Some(0);
                return drop(ended.send(if is_stopped {
                    Event::Signal(libc::SIGTERM)
                } else {
                    Event::Ended(succeeded)
                }));
            }
        }
    });
    std::thread::spawn(move || signals.forever().try_for_each(|signal| sender.send(Event::Signal(signal))));
    Ok(match events.recv()? {
        Event::Ended(succeeded) => succeeded,
        Event::Signal(libc::SIGTERM) => {
            // Ninja outlives `cmake --build`, and cleans up.
            let deadline = Instant::now() + GRACE;
            while Instant::now() < deadline && process::wait(WaitOptions::NOHANG).is_ok() {
                std::thread::sleep(Duration::from_millis(10));
            }
            false
        }
        Event::Signal(_) => false,
    })
}

enum Event {
    Ended(bool),
    Signal(i32),
}

/// Landlock and seccomp bind only the calling thread and its children, so a thread of its own starts the command.
fn start(orders: Orders) -> Result<Pid> {
    let recorder = Arc::new(Recorder::open(&orders.trace)?);
    let mut command = Command::new(&orders.words[0]);
    command.args(&orders.words[1..]).current_dir(&orders.directory).env_remove(OWN_PROGRAM);
    for (name, value) in &orders.environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    if orders.names_downloads {
        proxy::start(&mut command, recorder.clone())?;
    }
    let (sender, listener) = mpsc::channel();
    let tracer = Tracer::new(recorder, orders.is_ninja.then(|| orders.directory.clone()));
    std::thread::spawn(move || listener.recv().map(|listener| tracer.serve(&listener)));
    let starter = std::thread::spawn(move || {
        orders.landlock.as_deref().map(landlock::restrict).transpose()?;
        if orders.traces_files {
            let _ = sender.send(seccomp::Listener::install(orders.refuses_connections)?);
        }
        let child = command.spawn().with_context(|| format!("cannot start {}", orders.words[0].display()))?;
        Ok(Pid::from_child(&child))
    });
    starter.join().expect("starting a command does not panic")
}

/// The children of each one that is killed become ours in turn, since we are their subreaper.
fn kill_descendants() {
    while process::wait(WaitOptions::NOHANG).is_ok() {
        let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = processes.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
        for child in pids.filter(|&pid| parent_of(pid) == Some(process::getpid())) {
            let _ = process::kill_process(child, Signal::KILL);
        }
    }
}

fn parent_of(pid: Pid) -> Option<Pid> {
    let status = std::fs::read(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
    // The program's name, in parentheses, may hold anything. The state and the parent follow it.
    Pid::from_raw(
        String::from_utf8_lossy(&status).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?,
    )
}
