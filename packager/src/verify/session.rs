//! One visit to a sandbox: a list of steps goes in, and what each of them did comes out.
//!
//! The two sides share a folder. For step N, `N.step` holds its role, time limit, script and arguments, each
//! ended by a zero byte, so that no user's text is ever part of a script; `N.input` holds any longer input.
//! `driver.sh` answers with `N.log`, `N.status` (exit status and milliseconds) and perhaps `N.result`.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use components::TreePath;

use super::cache::{Cache, Key, Scratch};
use super::checks::BroughtFile;
use super::engine::{Access, Engine, EngineKind, Launch, Mount, Root, Streams};
use super::network;
use crate::process;

static SCRIPTS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/verify/scripts");
/// Of all of them, since they source each other.
static SCRIPTS_KEY: LazyLock<Key> = LazyLock::new(|| {
    let files = SCRIPTS.files().chain(SCRIPTS.dirs().flat_map(include_dir::Dir::files));
    Key::of(files.map(|file| (file.path(), file.contents_utf8())).collect::<Vec<_>>())
});

/// Exit statuses with a meaning of their own. `common.sh` has their other end.
pub const NOT_RUN: i32 = 77;
pub const UNREACHABLE: i32 = 75;
/// Of the driver, after a gate has failed.
const STOPPED: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// If it fails, the steps after it are pointless.
    Gate,
    Probe,
    /// Runs whatever has happened.
    Cleanup,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub role: Role,
    /// A name in `scripts/`, then its arguments.
    pub words: Vec<String>,
    pub input: String,
    pub limit: Option<Duration>,
}

impl Step {
    pub fn new(words: impl IntoIterator<Item = impl ToString>) -> Self {
        let words = words.into_iter().map(|word| word.to_string()).collect();
        Self { role: Role::Probe, words, input: String::new(), limit: None }
    }

    pub fn failing(cause: &str) -> Self {
        Self::new(["verdict", "fail", cause])
    }

    pub fn not_run(reason: &str) -> Self {
        Self::new(["verdict", "not_run", reason])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl ToString>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.to_string()));
        self
    }

    pub fn input(self, input: String) -> Self {
        Self { input, ..self }
    }

    /// Changes when what the step does could.
    pub fn key(&self) -> Key {
        Key::of((&self.words, &self.input, &*SCRIPTS_KEY))
    }

    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }
}

pub fn zero_terminated(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().flat_map(|word| [word.as_ref().to_owned(), "\0".to_owned()]).collect()
}

/// What a step did.
pub struct Ran {
    pub status: i32,
    pub time: Duration,
    pub timed_out: bool,
    pub log: PathBuf,
    result: PathBuf,
}

impl Ran {
    pub fn result(&self) -> String {
        read_left_behind(&self.result).unwrap_or_default()
    }
}

/// A sandbox could leave a link to one of the user's files, or a pipe, in place of an answer.
fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
}

fn read_left_behind(path: &Path) -> Option<String> {
    let bytes = is_plain_file(path).then(|| std::fs::read(path).ok())??;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// An engine, and what all of its sessions share.
pub struct Sandbox {
    pub kind: EngineKind,
    pub engine: Box<dyn Engine>,
    pub cache: Cache,
    scripts: PathBuf,
    limit: Duration,
}

pub struct Session<'a> {
    sandbox: &'a Sandbox,
    folder: Scratch,
    limits: Vec<Duration>,
    access: Access,
}

impl Sandbox {
    pub fn new(kind: EngineKind, cache: &Cache, limit: Duration) -> Result<Self> {
        let scripts = cache.entry(&SCRIPTS_KEY, |folder| Ok(SCRIPTS.extract(folder)?))?;
        Ok(Self { kind, engine: kind.start(cache)?, cache: cache.clone(), scripts, limit })
    }

    pub fn session(&self, steps: &[Step], mut access: Access) -> Result<Session<'_>> {
        let folder = self.cache.scratch()?;
        let shared = folder.join("session");
        fs_err::create_dir(&shared)?;
        let limits: Vec<_> = steps.iter().map(|step| step.limit.unwrap_or(self.limit)).collect();
        for (number, (step, limit)) in steps.iter().zip(&limits).enumerate() {
            let head = [format!("{:?}", step.role).to_lowercase(), limit.as_secs().to_string()];
            fs_err::write(
                step_file(&shared, number, "step"),
                zero_terminated(head.iter().chain(&step.words)),
            )?;
            fs_err::write(step_file(&shared, number, "input"), &step.input)?;
        }
        let mut environment = vec![format!("JOBS={}", rayon::current_num_threads())];
        environment.extend(
            ["HOME=/tmp/.rocpack-verify/home", "STATE=/tmp/.rocpack-verify", "LC_ALL=C.UTF-8"]
                .map(String::from),
        );
        if access.network {
            environment.extend(network::share_settings(&shared)?);
        }
        fs_err::write(shared.join("environment"), zero_terminated(environment))?;
        access.mounts.extend([Mount::new("scripts", &self.scripts), Mount::writable("session", &shared)]);
        Ok(Session { sandbox: self, folder, limits, access })
    }
}

fn step_file(shared: &Path, number: usize, extension: &str) -> PathBuf {
    shared.join(format!("{number:06}.{extension}"))
}

impl Session<'_> {
    pub fn bring(&self, path: &TreePath, file: &BroughtFile) -> Result<()> {
        let folder = self.folder.join("session/brought");
        fs_err::create_dir_all(folder.join(path.parent().unwrap_or_default()))?;
        fs_err::write(folder.join(path), file.bytes()?)?;
        let mode = if file.executable { 0o755 } else { 0o644 };
        Ok(fs_err::set_permissions(folder.join(path), std::fs::Permissions::from_mode(mode))?)
    }

    /// For each step what it did, or nothing if a gate kept it from running.
    pub fn run(&self, root: &Root, keep_as: Option<&Root>) -> Result<Vec<Option<Ran>>> {
        let log = self.folder.join("engine.log");
        // The driver limits each step. This is for a driver that has itself been stopped.
        let limit = self.limits.iter().sum::<Duration>() + Duration::from_secs(60);
        let (command, streams) =
            (&["bash", "/rocpack/scripts/driver.sh"], Streams::Logged { log: &log, limit });
        let exit =
            self.sandbox.engine.run(root, &Launch { command, access: &self.access, streams, keep_as })?;
        let mut steps: Vec<_> = (0..self.limits.len()).map(|number| self.answer(number)).collect();
        // A sandbox that broke down, and was not stopped by a gate, fails the step that it had come to.
        let next = steps.iter().position(Option::is_none);
        let stopped = matches!(exit, process::Exit::Ended(status) if status.code() == Some(STOPPED))
            && steps.iter().flatten().any(|ran| ran.status != 0);
        if let Some(next) = next.filter(|_| !stopped) {
            let timed_out = exit == process::Exit::TimedOut;
            steps[next] =
                Some(Ran { status: 1, time: Duration::ZERO, timed_out, log, result: PathBuf::new() });
        }
        Ok(steps)
    }

    /// Runs the steps, and then hands the terminal to a shell.
    pub fn open_shell(&self, root: &Root) -> Result<()> {
        let command = &["bash", "/rocpack/scripts/driver.sh", "shell"];
        let launch = Launch { command, access: &self.access, streams: Streams::Terminal, keep_as: None };
        self.sandbox.engine.run(root, &launch).map(drop)
    }

    fn answer(&self, number: usize) -> Option<Ran> {
        let file = |extension| step_file(&self.folder.join("session"), number, extension);
        let answer = read_left_behind(&file("status"))?;
        let (status, milliseconds) = answer.trim().split_once(' ')?;
        let (status, time) = (status.parse().ok()?, Duration::from_millis(milliseconds.parse().ok()?));
        let timed_out = status != 0 && time >= self.limits[number];
        let log = Some(file("log")).filter(|log| is_plain_file(log))?;
        Some(Ran { status, time, timed_out, log, result: file("result") })
    }
}
