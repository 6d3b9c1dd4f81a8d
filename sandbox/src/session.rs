//! One run of a sandbox: a list of steps goes in, and what each of them did comes out.
//!
//! The two sides share a folder. For step N, `N.step` holds its role, time limit, script and arguments, each
//! ended by a zero byte, so that no user's text is ever part of a script; `N.input` holds any longer input.
//! `driver.sh` answers with `N.log`, `N.status` (exit status and milliseconds) and perhaps `N.result`.

use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use formats::model::Fixture;
use rocpack_core::TreePath;
use rocpack_core::process::Exit;

use super::{Sandbox, Step, StepResult, network, zero_terminated};
use crate::cache::Scratch;
use crate::engine::{Access, Launch, Mount, Root, Streams};

const DRIVER: &str = "/rocpack/scripts/driver.sh";
const ENVIRONMENT: [&str; 4] = [
    "HOME=/tmp/.rocpack-verify/home",
    "STATE=/tmp/.rocpack-verify",
    "LC_ALL=C.UTF-8",
    // Python and the programs that verification builds load sanitized libraries without being sanitized.
    "ASAN_OPTIONS=verify_asan_link_order=0",
];
/// The driver's exit status after a required step has failed.
const STOPPED: i32 = 3;
/// Of a longer log, the end is kept.
const LOG_LIMIT: u64 = 16 << 20;

pub struct Session<'a> {
    sandbox: &'a Sandbox,
    folder: Scratch,
    limits: Vec<Duration>,
    access: Access,
}

impl<'a> Session<'a> {
    pub fn new(sandbox: &'a Sandbox, steps: &[Step], access: Access) -> Result<Self> {
        let limits = steps.iter().map(|step| step.limit.unwrap_or(sandbox.limit)).collect();
        let mut session = Self { sandbox, folder: sandbox.cache.scratch()?, limits, access };
        let shared = session.shared();
        fs_err::create_dir(&shared)?;
        steps.iter().enumerate().try_for_each(|(number, step)| session.write_step(number, step))?;
        session.write_environment()?;
        let own_mounts = [Mount::new("scripts", &sandbox.scripts), Mount::writable("session", &shared)];
        session.access.mounts.extend(own_mounts);
        Ok(session)
    }

    pub fn add_fixture(&self, path: &TreePath, file: &Fixture) -> Result<()> {
        let folder = self.shared().join("fixtures");
        fs_err::create_dir_all(folder.join(path.folder()))?;
        fs_err::write(folder.join(path), file.bytes()?)?;
        let mode = if file.executable { 0o755 } else { 0o644 };
        Ok(fs_err::set_permissions(folder.join(path), std::fs::Permissions::from_mode(mode))?)
    }

    /// For each step what it did, or nothing if a required step before it failed.
    pub fn run(&self, root: &Root, keep_as: Option<&Root>) -> Result<Vec<Option<StepResult>>> {
        let log = self.folder.join("engine.log");
        // The driver limits each step. This is for a driver that has itself been stopped.
        let limit = self.limits.iter().sum::<Duration>() + Duration::from_secs(60);
        let streams = Streams::Logged { log: &log, limit };
        let launch = Launch { command: &["bash", DRIVER], access: &self.access, streams, keep_as };
        let exit = self.sandbox.engine.run(root, &launch)?;
        let mut answers: Vec<_> = (0..self.limits.len()).map(|number| self.answer(number)).collect();
        let was_stopped = matches!(exit, Exit::Ended(status) if status.code() == Some(STOPPED))
            && answers.iter().flatten().any(|result| result.status != 0);
        // A sandbox that broke down fails the step that it had come to.
        if !was_stopped && let Some(next) = answers.iter_mut().find(|answer| answer.is_none()) {
            let timed_out = exit == Exit::TimedOut;
            let (status, log) = (StepResult::SANDBOX_DIED, read_end(&log, LOG_LIMIT).unwrap_or_default());
            *next = Some(StepResult { status, time: Duration::ZERO, timed_out, log, output: String::new() });
        }
        Ok(answers)
    }

    /// Runs the steps, and then hands the terminal to a shell.
    pub fn open_shell(&self, root: &Root) -> Result<()> {
        let command = &["bash", DRIVER, "shell"];
        let launch = Launch { command, access: &self.access, streams: Streams::Terminal, keep_as: None };
        self.sandbox.engine.run(root, &launch).map(drop)
    }

    fn shared(&self) -> PathBuf {
        self.folder.join("session")
    }

    fn file(&self, number: usize, extension: &str) -> PathBuf {
        self.shared().join(format!("{number:06}.{extension}"))
    }

    fn write_step(&self, number: usize, step: &Step) -> Result<()> {
        let head = [format!("{:?}", step.role).to_lowercase(), self.limits[number].as_secs().to_string()];
        fs_err::write(self.file(number, "step"), zero_terminated(head.iter().chain(&step.words)))?;
        Ok(fs_err::write(self.file(number, "input"), &step.input)?)
    }

    fn write_environment(&self) -> Result<()> {
        let mut variables = vec![format!("JOBS={}", rayon::current_num_threads())];
        variables.extend(ENVIRONMENT.map(String::from));
        if self.access.network {
            variables.extend(network::share_settings(&self.shared())?);
        }
        Ok(fs_err::write(self.shared().join("environment"), zero_terminated(variables))?)
    }

    fn answer(&self, number: usize) -> Option<StepResult> {
        let answer = read_end(&self.file(number, "status"), LOG_LIMIT)?;
        let (status, milliseconds) = answer.trim().split_once(' ')?;
        let (status, time) = (status.parse().ok()?, Duration::from_millis(milliseconds.parse().ok()?));
        let timed_out = status != 0 && time >= self.limits[number];
        let log = read_end(&self.file(number, "log"), LOG_LIMIT)?;
        let output = read_end(&self.file(number, "result"), u64::MAX).unwrap_or_default();
        Some(StepResult { status, time, timed_out, log, output })
    }
}

/// The last `limit` bytes of a file that a sandbox wrote.
fn read_end(path: &Path, limit: u64) -> Option<String> {
    // It could leave a link to one of the user's files, or a pipe.
    let size = path.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let (mut file, mut bytes) = (std::fs::File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(size.saturating_sub(limit))).and_then(|_| file.read_to_end(&mut bytes)).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
