//! podman and docker. A root is an image named `localhost/rocpack-verify:KEY`.
//!
//! A container is started detached, entered with `exec` and removed by name. `run --rm` is avoided because
//! the docker client loses its exit status on podman's socket, and leaves the container running when it is
//! killed. For the same pair, `export` and `import` stand in for `commit`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use rocpack_core::process::Exit;
use rocpack_core::{Diagnostic, codes, process};

use super::{Engine, EngineKind, GPU_DEVICES, Launch, PATH, Root, Streams, unusable};
use crate::cache::{Cache, Key};

const LABEL: &str = "rocpack-verify";
const SHELL_LIMIT: Duration = Duration::from_secs(24 * 3600);

pub struct Containers {
    kind: EngineKind,
    program: PathBuf,
    cache: Cache,
    /// Spares a call of the client for each stage of each root.
    seen: Mutex<HashSet<Key>>,
}

/// Removes the container when it is dropped.
struct Container<'a> {
    engine: &'a Containers,
    name: String,
}

impl Drop for Container<'_> {
    fn drop(&mut self) {
        let _ = self.engine.client(&["rm", "--force", &self.name]).output();
    }
}

fn image(root: &Root) -> String {
    format!("localhost/{LABEL}:{}", root.key())
}

impl Containers {
    pub fn start(kind: EngineKind, cache: &Cache) -> Result<Self> {
        let package = if kind == EngineKind::Docker { "docker.io" } else { "podman" };
        let program = process::require(kind.name(), "run a container image", package)?;
        let engine = Self { kind, program, cache: cache.clone(), seen: Mutex::default() };
        process::output(&mut engine.client(&["version"])).map_err(|error| {
            unusable(
                format!("{error:#}"),
                "start its service or point DOCKER_HOST at one; or use --engine bwrap",
            )
        })?;
        Ok(engine)
    }

    fn client(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments);
        command
    }

    fn image_id(&self, image: &str) -> Result<Vec<u8>> {
        process::output(&mut self.client(&["image", "inspect", "--format", "{{.Id}}", "--", image]))
    }

    fn start_command(&self, name: &str, root: &Root, launch: &Launch) -> Command {
        let access = launch.access;
        let mut command =
            self.client(&["run", "--detach", "--name", name, "--label", LABEL, "--pull", "never"]);
        command.args(["--user", "0:0", "--stop-signal", "KILL", "--security-opt", "label=disable"]);
        command.args(["--network", if access.network { "host" } else { "none" }]);
        if self.kind == EngineKind::Podman {
            command.arg("--http-proxy=false").args(own_limits());
        }
        for mount in &access.mounts {
            let how = if mount.writable { "rw" } else { "ro" };
            command.arg("--volume").arg(format!("{}:{}:{how}", mount.folder.display(), mount.inside()));
        }
        if access.gpu {
            command.args(GPU_DEVICES.iter().flat_map(|device| ["--device", device]));
        }
        // It ends by itself even if rocpack is killed outright.
        let lifetime = match launch.streams {
            Streams::Logged { limit, .. } => limit,
            Streams::Terminal => SHELL_LIMIT,
        };
        command.args(["--entrypoint", "sleep", &image(root), &lifetime.as_secs().to_string()]);
        command
    }
}

/// By default podman raises these limits, which fails where even root may not. It lowers its own limit of
/// processes to the kernel's first.
fn own_limits() -> impl Iterator<Item = String> {
    use rustix::process::{Resource, getrlimit};
    let most_processes = std::fs::read_to_string("/proc/sys/kernel/pid_max").unwrap_or_default();
    let processes = getrlimit(Resource::Nproc).maximum.into_iter().chain(most_processes.trim().parse()).min();
    let limits = [("nofile", getrlimit(Resource::Nofile).maximum), ("nproc", processes)];
    limits
        .into_iter()
        .filter_map(|(name, limit)| limit.map(|limit| format!("--ulimit={name}={limit}:{limit}")))
}

impl Engine for Containers {
    fn flavor(&self) -> &'static str {
        "containers"
    }

    fn has(&self, root: &Root) -> bool {
        let mut seen = self.seen.lock().expect("nothing panics under this lock");
        seen.contains(root.key()) || self.image_id(&image(root)).is_ok() && seen.insert(root.key().clone())
    }

    fn import(&self, archive: &Path, root: &Root) -> Result<()> {
        process::output(self.client(&["import"]).arg(archive).arg(image(root))).map(drop)
    }

    fn pull(&self, name: &str) -> Result<Root> {
        if self.image_id(name).is_err() {
            let scratch = self.cache.scratch()?;
            let log = scratch.join("log");
            if !process::run_logged(&mut self.client(&["pull", "--quiet", "--", name]), &log, None)?.success()
            {
                let failure = Diagnostic::new(codes::NO_ROOT, format!("cannot get the image {name}"));
                let help = "log in to its registry, load the image beforehand, or pass a root as --rootfs";
                return Err(failure.details(process::log_tail(&log)?).help(help).into());
            }
        }
        let root = Root::new(Key::of(self.image_id(name)?));
        process::output(&mut self.client(&["tag", "--", name, &image(&root)]))?;
        Ok(root)
    }

    fn run(&self, root: &Root, launch: &Launch) -> Result<Exit> {
        let scratch = self.cache.scratch()?;
        let container = Container { engine: self, name: format!("{LABEL}-{}", scratch.unique_key()?) };
        process::output(&mut self.start_command(&container.name, root, launch)).map_err(|error| {
            unusable(format!("{error:#}"), "check that it can run any container here, or use --engine bwrap")
        })?;
        let mut exec = self.client(&["exec"]);
        if matches!(launch.streams, Streams::Terminal) {
            exec.arg("--interactive")
                .args(std::io::IsTerminal::is_terminal(&std::io::stdin()).then_some("--tty"));
        }
        exec.args([&container.name, "env", "-i", &format!("PATH={PATH}")]).args(launch.command);
        let exit = launch.streams.run(&mut exec)?;
        if let Some(kept) = launch.keep_as.filter(|_| exit.success()) {
            let archive = scratch.join("root.tar");
            process::output(self.client(&["export", &container.name, "--output"]).arg(&archive))?;
            self.import(&archive, kept)?;
        }
        Ok(exit)
    }

    fn discard(&self, root: &Root) {
        let _ = self.client(&["rmi", &image(root)]).output();
    }
}
