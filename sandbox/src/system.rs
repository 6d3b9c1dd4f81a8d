//! Where a root begins: an image, a given file system, or a minimal system like the host's from mmdebstrap.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use formats::distro::Distro;
use formats::model::Format;
use rocpack_core::error::failed;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes, process};

use super::Manager;
use crate::cache::Key;
use crate::engine::Root;
use crate::{Sandbox, Step, engine, network};

/// For a host that is neither Debian nor Ubuntu.
const FALLBACK_SUITE: &str = "bookworm";
const SUITES: [(&str, &str); 5] = [
    ("debian-12", "bookworm"),
    ("debian-13", "trixie"),
    ("ubuntu-22.04", "jammy"),
    ("ubuntu-24.04", "noble"),
    ("ubuntu-26.04", "resolute"),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SystemSource {
    LikeHost,
    /// Another release of the host's distribution, by its code name.
    Suite(&'static str),
    Image(String),
    /// A tar archive or a folder.
    Rootfs(PathBuf),
}

impl SystemSource {
    /// mmdebstrap can make the releases of the host's own family, whose mirror and keys the host has.
    pub fn of_distro(distro: Distro) -> Self {
        let suite = SUITES.iter().find(|(name, _)| *name == distro.name()).map(|(_, suite)| *suite);
        match suite.filter(|_| os_release("ID").as_deref() == Some(distro.family())) {
            _ if Some(distro) == host_distro() => Self::LikeHost,
            Some(suite) if which::which("mmdebstrap").is_ok() => Self::Suite(suite),
            _ => Self::Image(distro.image.clone()),
        }
    }
}

#[derive(Clone)]
pub struct System {
    pub root: Root,
    pub manager: Option<Manager>,
    /// What it calls itself.
    pub name: String,
}

impl System {
    pub fn open(sandbox: &Sandbox, source: &SystemSource, observer: &dyn Observer) -> Result<Self> {
        let root = match source {
            SystemSource::Image(image) => sandbox.engine.pull(image)?,
            SystemSource::LikeHost if sandbox.is_host() => Root::new(Key::of("host")),
            SystemSource::LikeHost => like_host(sandbox, None, observer)?,
            SystemSource::Suite(suite) => like_host(sandbox, Some(suite), observer)?,
            SystemSource::Rootfs(path) => rootfs(sandbox, path, observer)?,
        };
        engine::prove(&*sandbox.engine, &root, &sandbox.cache.scratch()?.join("log"))?;
        let said = sandbox.ask(&root, &Step::new(["identify"]))?;
        let (program, name) = said.trim().split_once('\n').ok_or_else(|| {
            failed("the root has no /etc/os-release", "give --rootfs or --image a whole Linux system")
        })?;
        Ok(Self { root, manager: Manager::of_program(program), name: name.to_owned() })
    }

    pub fn native_format(&self) -> Option<Format> {
        self.manager.map(|manager| if manager == Manager::Apt { Format::Deb } else { Format::Rpm })
    }
}

/// `archive` returns a tar archive, which it may write into the folder that it is given.
fn import(
    sandbox: &Sandbox,
    key: Key,
    name: &str,
    archive: impl FnOnce(&Path) -> Result<PathBuf>,
) -> Result<Root> {
    let root = Root::new(Key::of((sandbox.engine.flavor(), key)));
    sandbox.once(&root, || {
        sandbox.engine.import(&archive(&sandbox.cache.scratch()?)?, &root)?;
        sandbox.cache.describe(root.key(), &format!("the root {name}"))
    })?;
    Ok(root)
}

fn rootfs(sandbox: &Sandbox, path: &Path, observer: &dyn Observer) -> Result<Root> {
    let name = path.display().to_string();
    import(sandbox, Key::of_files(path)?, &name, |scratch| {
        observer.step("Importing", &name);
        if !path.is_dir() {
            return Ok(std::path::absolute(path)?);
        }
        let archive = scratch.join("root.tar");
        let mut tar = Command::new("tar");
        tar.args(["--create", "--one-file-system", "--owner=0", "--group=0", "--file"]).arg(&archive);
        process::output(tar.arg("--directory").arg(path).arg("."))?;
        Ok(archive)
    })
}

fn like_host(sandbox: &Sandbox, suite: Option<&str>, observer: &dyn Observer) -> Result<Root> {
    let family = os_release("ID").filter(|id| id == "debian" || id == "ubuntu");
    let own = family.and(os_release("VERSION_CODENAME")).unwrap_or(FALLBACK_SUITE.to_owned());
    let suite = suite.unwrap_or(&own).to_owned();
    let of_suite = |line: &String| line.replace(&format!(" {own}"), &format!(" {suite}"));
    let mirror: Vec<_> = network::mirror(&own).iter().map(of_suite).collect();
    let key = Key::of(("mmdebstrap", &suite, &mirror));
    import(sandbox, key, &format!("{suite}, from mmdebstrap"), |scratch| {
        let cache = sandbox.cache.folder().display();
        observer.step("Making", &format!("a minimal {suite} system to install in; {cache} keeps its 170 MB"));
        bootstrap(&suite, &mirror, scratch)?;
        Ok(scratch.join("root.tar"))
    })
}

fn bootstrap(suite: &str, mirror: &[String], folder: &Path) -> Result<()> {
    let program = process::require("mmdebstrap", "make a root (or pass --image or --rootfs)", "mmdebstrap")?;
    let log = folder.join("log");
    // A user without subordinate ids needs the second mode, which mmdebstrap does not always see.
    for mode in ["auto", "fakechroot"] {
        let mut command = Command::new(&program);
        command.args(["--variant=apt", "--format=tar", "--dpkgopt=force-unsafe-io", "--mode", mode]);
        command.args((os_release("ID").as_deref() == Some("ubuntu")).then_some("--components=main,universe"));
        command.args([suite, "-"]).args(mirror).envs(network::proxy_variables()).stdin(Stdio::null());
        command.stdout(fs_err::File::create(folder.join("root.tar"))?.into_file());
        command.stderr(fs_err::File::options().create(true).append(true).open(&log)?.into_file());
        if process::run(&mut command, None)?.success() {
            return Ok(());
        }
    }
    Err(Diagnostic::new(codes::NO_ROOT, format!("mmdebstrap cannot make a {suite} root"))
        .details(process::log_tail(&log)?)
        .help("it needs the mirror, and uidmap with subordinate ids (fakechroot does for this machine's own release); \
             or pass a root as --image or --rootfs")
        .into())
}

fn os_release(key: &str) -> Option<String> {
    let text = std::fs::read_to_string("/etc/os-release").ok()?;
    let value = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))?;
    Some(value.trim_matches('"').to_owned())
}

/// The distribution that needs no image.
pub fn host_distro() -> Option<Distro> {
    let distro: Distro = format!("{}-{}", os_release("ID")?, os_release("VERSION_ID")?).parse().ok()?;
    (distro.format == Format::Deb).then_some(distro)
}

impl fmt::Display for SystemSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LikeHost => f.write_str("a system like the host's"),
            Self::Suite(suite) => f.write_str(suite),
            Self::Image(name) => f.write_str(name),
            Self::Rootfs(path) => path.display().fmt(f),
        }
    }
}
