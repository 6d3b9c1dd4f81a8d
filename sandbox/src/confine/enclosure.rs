//! The commands of one step, which share a policy, a temporary folder and a trace.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use rocpack_core::process;

use super::supervisor::Orders;
use super::{Confinement, Method, Policy, TMP, Trace, namespaces, supervisor};

/// bubblewrap fails before the command starts if an entry of /tmp vanishes while it is being mounted.
const MOST_STARTS: usize = 5;

pub struct Enclosure {
    confinement: Confinement,
    policy: Policy,
    trace: PathBuf,
    /// What is read-only in /tmp. The rest of it is scratch space.
    shared_tmp: Vec<PathBuf>,
}

impl Enclosure {
    /// `trace` is the file that the supervisors write to.
    pub fn new(confinement: Confinement, mut policy: Policy, trace: PathBuf) -> Result<Self> {
        fs_err::write(&trace, "")?;
        policy.caches.extend([policy.temporary.clone(), trace.clone(), "/dev".into(), "/proc".into()]);
        policy.writable.extend(policy.caches.clone());
        let shared_tmp = match confinement.method {
            Method::Namespaces => namespaces::entries_of_tmp(&policy),
            // Many programs ignore TMPDIR. Landlock cannot give them another /tmp, nor protect a folder inside it.
            _ if policy.readable.iter().any(|folder| folder.starts_with(TMP)) => vec![TMP.into()],
            _ => vec![],
        };
        Ok(Self { confinement, policy, trace, shared_tmp })
    }

    /// The command that runs `command` confined. It must have a working directory.
    fn wrap(&self, command: &Command) -> Result<Command> {
        let (Confinement { method, traces_files }, policy) = (self.confinement, &self.policy);
        let temporary = if method == Method::Namespaces { Path::new(TMP) } else { &policy.temporary };
        let variables = command.get_envs().map(|(name, value)| (name.into(), value.map(Into::into)));
        let own = ["TMPDIR", "CCACHE_TEMPDIR"].map(|name| (name.into(), Some(temporary.into())));
        let tmp = self.shared_tmp.is_empty().then(|| TMP.into());
        let orders = Orders {
            words: [command.get_program()].into_iter().chain(command.get_args()).map(Into::into).collect(),
            environment: variables.chain(own).collect(),
            directory: command.get_current_dir().expect("a step has a working directory").to_owned(),
            trace: self.trace.clone(),
            traces_files,
            landlock: (method == Method::Landlock)
                .then(|| policy.writable.iter().cloned().chain(tmp).collect()),
            refuses_connections: policy.offline && method != Method::Namespaces,
            names_downloads: policy.offline && policy.names_downloads,
            is_ninja: policy.is_ninja,
        };
        let file = self.trace.with_extension("json");
        fs_err::write(&file, serde_json::to_vec(&orders)?)?;
        let program = supervisor::own_program()?;
        let mut wrapped = match method {
            Method::Namespaces => namespaces::command(policy, &self.shared_tmp, &program)?,
            _ => Command::new(program),
        };
        wrapped.arg(supervisor::ARGUMENT).arg(file);
        Ok(wrapped)
    }

    /// What the commands have done so far.
    pub fn trace(&self) -> Result<Trace> {
        Trace::read(&self.trace, self.confinement.traces_files)
    }

    pub fn may_write(&self, path: &Path) -> bool {
        self.policy.writable.iter().any(|folder| path.starts_with(folder))
    }

    /// The policy has real paths, and `~/.cache` is often a link.
    pub fn is_cache(&self, path: &Path) -> bool {
        let path = super::tracer::real(path);
        self.policy.caches.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether `path` is in the part of /tmp that is the commands' own.
    pub fn is_scratch(&self, path: &Path) -> bool {
        let is_shared = self.shared_tmp.iter().any(|shared| path.starts_with(shared));
        path.starts_with(TMP) && !is_shared && !path.starts_with(&self.policy.work)
    }

    /// The folder that the commands see as /tmp.
    pub fn tmp(&self) -> &Path {
        if self.confinement.method == Method::Namespaces { &self.policy.temporary } else { Path::new(TMP) }
    }

    /// Runs `command` confined, appending it and its output to `log`. Tells whether it has succeeded.
    pub fn run(&self, command: &Command, log: &Path) -> Result<bool> {
        let mut log = fs_err::File::options().create(true).append(true).open(log)?.into_file();
        writeln!(log, "$ {}", process::show(command))?;
        let (logged, traced) = (log.metadata()?.len(), fs_err::metadata(&self.trace)?.len());
        for _ in 0..MOST_STARTS {
            log.set_len(logged)?;
            let mut wrapped = self.wrap(command)?;
            wrapped.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
            let exit = process::run(&mut wrapped, None)?;
            if fs_err::metadata(&self.trace)?.len() > traced {
                return Ok(exit.success());
            }
        }
        Ok(false)
    }
}
