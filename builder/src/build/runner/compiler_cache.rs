//! Sets ccache and sccache up so that they return only what the compiler would have made.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use rocpack_core::{Fingerprint, process};

use super::Runner;
use super::environment::{HIPCC, Variables};
use crate::build::Step;
use crate::build::cmake::cache::Cache;
use crate::build::rerun::State;
use crate::manifest::NO_LAUNCHER;

fn variable(runner: &Runner<'_>, name: &str) -> Option<OsString> {
    runner.environment.get(name).cloned().or_else(|| std::env::var_os(name))
}

/// The caches' folders. A project may find a cache by itself, so they are writable whichever launcher is chosen.
pub fn folders(runner: &Runner<'_>) -> Vec<PathBuf> {
    let said = process::output(runner.command("ccache").args(["--get-config", "cache_dir"])).ok();
    let ccache = said.map(|said| PathBuf::from(String::from_utf8_lossy(&said).trim_end()));
    let usual =
        || Some(variable(runner, "XDG_CACHE_HOME").map_or(std::env::home_dir()?.join(".cache"), Into::into));
    let sccache =
        variable(runner, "SCCACHE_DIR").map(PathBuf::from).or_else(|| Some(usual()?.join("sccache")));
    let folders = ccache.into_iter().chain(sccache.filter(|_| which::which("sccache").is_ok()));
    let usable = folders.filter_map(|folder| {
        if runner.project.recipe.launcher.as_deref() != Some(NO_LAUNCHER) {
            // If this fails, the cache says why.
            let _ = std::fs::create_dir_all(&folder);
        }
        folder.canonicalize().ok()
    });
    usable.collect()
}

pub fn variables(runner: &Runner<'_>, state: &State) -> Result<Variables> {
    // The caches know a compiler by its size and date, and know nothing of what a wrapper such as hipcc runs or reads.
    let programs = state.steps.get(&Step::Configure).map(|configured| configured.inputs.programs());
    let compilers = Cache::read(&runner.project.folders.build());
    let compilers = compilers.compilers().map(|path| runner.hashes.contents(&path, &path.metadata()?));
    let compilers: Vec<_> = compilers.map(Result::ok).collect();
    let key = Fingerprint::of(&(programs, compilers, HIPCC.map(|name| variable(runner, name)))).to_string();
    let file = runner.project.folders.compiler_key();
    fs_err::write(&file, &key)?;

    let extended = |name: &str, own: OsString| {
        let parts: Vec<_> = variable(runner, name).into_iter().chain([own]).collect();
        (name.to_owned(), parts.join(":".as_ref()))
    };
    Ok(Variables::from([
        extended("CCACHE_EXTRAFILES", file.into()),
        extended("SCCACHE_C_CUSTOM_CACHE_BUSTER", key.into()),
        // In direct mode ccache misses a new header that shadows another, and so would the trace.
        ("CCACHE_NODIRECT".to_owned(), "1".into()),
        ("SCCACHE_DIRECT".to_owned(), "false".into()),
        // Clang's debug information holds a digest of each source file.
        ("CCACHE_COMMENTS".to_owned(), "1".into()),
    ]))
}
