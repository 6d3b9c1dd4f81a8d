//! Configures a project in a throwaway folder, to learn what CMake makes of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use components::Diagnostic;

use super::Request;
use crate::build::{Cache, InstallScripts};
use crate::process;

pub struct Configured {
    pub cmake: PathBuf,
    pub build: PathBuf,
    /// Each install component, and whether a plain install has it.
    pub components: BTreeMap<String, bool>,
    pub cache: Cache,
}

impl Configured {
    pub fn new(source: &Path, build: PathBuf, request: &Request) -> Result<Self> {
        let cmake = process::require("cmake", "ask a project about itself", "cmake")?;
        let mut command = Command::new(&cmake);
        command.arg("-S").arg(source).arg("-B").arg(&build).arg("-DCMAKE_BUILD_TYPE=Release");
        command.args(which::which("ninja").is_ok().then_some("-GNinja"));
        command.arg(format!("-DCMAKE_INSTALL_PREFIX={}", request.prefix.clone().unwrap_or_default()));
        command.args(request.defines.iter().map(|define| format!("-D{}={}", define.key, define.value)));
        let log = build.join("configure.log");
        if !process::run_logged(&mut command, &log, None)?.success() {
            let failure = Diagnostic::error("configure-failed", "CMake cannot configure the project");
            let help = "install what it lacks, or give it the options that it needs with -D KEY=VALUE";
            return Err(failure.details(process::log_tail(&log)?).help(help).into());
        }
        Ok(Self {
            cmake,
            components: InstallScripts::read(&build)?.components,
            cache: Cache::read(&build),
            build,
        })
    }
}
