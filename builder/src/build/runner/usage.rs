//! Sorts a step's trace into its inputs, its writes to the sources, and what it was refused.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rocpack_core::fingerprint::changed_at;
use rocpack_core::{Detail, Diagnostic, codes};
use sandbox::confine::{Access, Enclosure, Method, Trace};
use walkdir::WalkDir;

use super::{Runner, source_copy};
use crate::build::Step;
use crate::build::rerun::Inputs;

/// Programs try to write these in passing, and do without.
const INCIDENTAL_NAMES: [&str; 2] = ["__pycache__", "index.lock"];

#[derive(Default)]
pub struct Usage {
    pub is_complete: bool,
    pub inputs: BTreeMap<PathBuf, Access>,
    pub written_sources: BTreeMap<PathBuf, Access>,
    pub reads_own_outputs: bool,
    written_outside: BTreeSet<PathBuf>,
    downloads: BTreeSet<String>,
}

impl Usage {
    pub fn sort(
        trace: Trace,
        runner: &Runner<'_>,
        step: Step,
        enclosure: &Enclosure,
        started: SystemTime,
    ) -> Self {
        let (folders, prefix) = (&runner.project.folders, real_prefix(runner));
        let (build, sources) = (folders.build(), source_copy::originals(runner.project));
        let in_checkout = |path: &PathBuf| runner.copy.as_ref().and_then(|copy| copy.original_of(path));
        let mut usage =
            Self { is_complete: trace.is_complete, downloads: trace.downloads, ..Self::default() };

        for written in &trace.written {
            let path = in_checkout(written).unwrap_or_else(|| written.clone());
            // A prefix may lie among the sources, as the sources may lie below /usr.
            let is_in_prefix =
                path.starts_with(&prefix) && !runner.project.origin.folder().starts_with(&prefix);
            let is_in_work = path.starts_with(runner.shared.workspace.work.path());
            if enclosure.may_write(&path)
                || path.iter().any(|name| INCIDENTAL_NAMES.iter().any(|it| name == *it))
            {
                continue;
            } else if !is_in_prefix && !is_in_work && sources.iter().any(|folder| path.starts_with(folder)) {
                usage.written_sources.insert(path, Access::Read);
            } else if is_in_prefix || !enclosure.is_scratch(&path) {
                usage.written_outside.insert(path);
            }
        }
        if runner.shared.confinement.method == Method::Off && !trace.is_complete {
            usage.written_outside.extend(changed_since(
                &prefix,
                runner.shared.workspace.work.path(),
                started,
            ));
        }

        let bookkeeping = [build.join("Testing"), folders.logs(), folders.stage(), folders.compiler_key()];
        for (used, access) in trace.used {
            let path = in_checkout(&used).unwrap_or(used);
            let is_input = match step {
                _ if bookkeeping.iter().any(|folder| path.starts_with(folder)) => false,
                _ if !path.starts_with(&build) => {
                    !trace.written.contains(&path)
                        && !enclosure.is_scratch(&path)
                        && !enclosure.is_cache(&path)
                }
                Step::Configure => false,
                // Ninja itself reads the compilers' `.d` files.
                Step::Build => {
                    let is_output =
                        trace.compiled.contains(&path) && path.extension().is_none_or(|it| it != "d");
                    usage.reads_own_outputs |= is_output && access >= Access::Read;
                    usage.inputs.extend(path.is_file().then(|| (path.clone(), Access::LookedUp)));
                    false
                }
                Step::Test | Step::Stage => !trace.written.contains(&path),
            };
            if is_input {
                let known = usage.inputs.entry(path).or_insert(access);
                *known = access.max(*known);
            }
        }
        usage
    }

    /// Adds what an earlier run has used, since its results are still in the build folder.
    pub fn include(&mut self, earlier: &Inputs) {
        self.is_complete &= earlier.are_known;
        for (path, access) in earlier.used() {
            let known = self.inputs.entry(path.to_owned()).or_insert(access);
            *known = access.max(*known);
        }
    }

    /// A step that has gone on without a file may have left it out of the package. That is not so for a cache, nor
    /// for a test, which may well check that a write fails.
    pub fn refusals(&self, runner: &Runner<'_>, step: Step, has_succeeded: bool) -> Vec<Diagnostic> {
        let home = std::env::home_dir().map(|home| home.join(".cache"));
        let caches =
            ["XDG_CACHE_HOME", "XDG_RUNTIME_DIR"].into_iter().filter_map(std::env::var_os).map(Into::into);
        let (caches, prefix): (Vec<PathBuf>, _) = (caches.chain(home).collect(), real_prefix(runner));
        let matters = |path: &&PathBuf| {
            let is_harmless = step == Step::Test || caches.iter().any(|cache| path.starts_with(cache));
            !has_succeeded || !is_harmless || path.starts_with(&prefix)
        };
        let is_innermost = |path: &&PathBuf| {
            self.written_outside
                .range::<PathBuf, _>(*path..)
                .nth(1)
                .is_none_or(|next| !next.starts_with(path))
        };
        let paths = self.written_outside.iter().filter(is_innermost).filter(matters);
        let doing = format!("{} {}", step.doing().to_lowercase(), runner.project.name);
        let network = match runner.shared.request.isolation.offline {
            true => "supply the file beforehand, or leave out --offline",
            false => "declare it in the project's table: downloads = [\"NAME\"]",
        };
        let findings = [
            Diagnostic::new(codes::WRITE_OUTSIDE, format!("{doing} tried to write outside the work folder"))
                .details(paths.map(|path| Detail::file(path.display()))),
            Diagnostic::new(codes::OFFLINE, format!("{doing} tried to download while the network is off"))
                .details(self.downloads.iter().map(|address| Detail::from(address).name(address)))
                .help(network),
        ];
        findings.into_iter().filter_map(Diagnostic::if_any).collect()
    }
}

fn real_prefix(runner: &Runner<'_>) -> PathBuf {
    let prefix = &runner.shared.workspace.release.settings.prefix;
    let prefix =
        PathBuf::from(if prefix.below_root().is_root() { "/usr".to_owned() } else { prefix.to_string() });
    prefix.canonicalize().unwrap_or(prefix)
}

/// All that can be done for a step that was neither confined nor traced.
fn changed_since(prefix: &Path, work: &Path, time: SystemTime) -> Vec<PathBuf> {
    let entries = WalkDir::new(prefix).into_iter().filter_entry(|entry| entry.path() != work).flatten();
    let paths = entries.map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.symlink_metadata().is_ok_and(|file| changed_at(&file) >= time)).collect()
}
