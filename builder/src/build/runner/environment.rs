//! The environment of a project's steps.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use rocpack_core::Fingerprint;
use rocpack_core::error::Advise;
use rustix::fs::Mode;

use crate::build::Step;
use crate::build::steps::dashboard;
use crate::manifest::{PROGRAM_FOLDERS, Project};

pub type Variables = BTreeMap<String, OsString>;

const PREFIXES: [&str; 4] = [".", "lib/llvm", "llvm", "lib/rocm_sysdeps"];

/// No step gets these. An outer make's jobserver and DESTDIR would undo the job limit and the stages, and
/// CMAKE_INSTALL_MODE would stage links to the sources.
pub const WITHHELD: [&str; 7] = [
    "MAKEFLAGS",
    "MFLAGS",
    "MAKELEVEL",
    "CMAKE_BUILD_PARALLEL_LEVEL",
    "DESTDIR",
    "CMAKE_INSTALL_MODE",
    dashboard::TOKEN,
];

/// These differ between two terminals, or two steps of one CI job, and say nothing of what is to be built.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?x) ^(?: _ | (OLD)?PWD | SHLVL | TMPDIR | COLUMNS | LINES | DISPLAY | WINDOWID | STY | GNUPGHOME
        | (COLOR)?TERM\w* | NO_COLOR | CLICOLOR\w* | (SSH|TMUX|GPG|DBUS|VSCODE|XDG_SESSION|ROCPACK)\w* | DEB(FULLNAME|EMAIL)
        | GITHUB_(ACTION\w*|ARTIFACTS\w*|ENV|OUTPUT|PATH|STATE|STEP_SUMMARY) | \w*_TOKEN | AWS_\w* | (?i:\w+_proxy) )$";
    Regex::new(names).expect("the pattern is valid")
});
static FOR_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(CTEST_\w+|\w+_VISIBLE_DEVICES|\w+SAN_OPTIONS)$").expect("the pattern is valid")
});

const SEARCH_PATHS: [(&str, &[&str]); 5] = [
    ("LIBRARY_PATH", &["lib", "lib64", "lib/rocm_sysdeps/lib"]),
    ("PATH", &PROGRAM_FOLDERS),
    (
        "LD_LIBRARY_PATH",
        &["lib", "lib64", "lib/llvm/lib", "llvm/lib", "lib/rocm_sysdeps/lib", "lib/host-math/lib"],
    ),
    ("CMAKE_PREFIX_PATH", &PREFIXES),
    (
        "PKG_CONFIG_PATH",
        &["lib/pkgconfig", "lib64/pkgconfig", "share/pkgconfig", "lib/rocm_sysdeps/lib/pkgconfig"],
    ),
];

/// Variables that compilers, linkers and CMake read by themselves.
const TOOLCHAIN: [&str; 17] = [
    "CC",
    "CXX",
    "HIPCXX",
    "CFLAGS",
    "CXXFLAGS",
    "HIPFLAGS",
    "LDFLAGS",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_RUN_PATH",
    "PKG_CONFIG_PATH",
    "CMAKE_PREFIX_PATH",
    "CMAKE_TOOLCHAIN_FILE",
    "ROCM_PATH",
    "HIP_PATH",
];

/// Variables that hipcc turns into flags.
pub const HIPCC: [&str; 5] = [
    "HIP_PLATFORM",
    "HIP_CLANG_PATH",
    "HCC_AMDGPU_TARGET",
    "HIPCC_COMPILE_FLAGS_APPEND",
    "HIPCC_LINK_FLAGS_APPEND",
];

/// The manifest's variables, and those that lead to the sysroot, which must be made by now.
pub fn of(project: &Project, has_base: bool, date: u64) -> Result<Variables> {
    let sysroot = project.folders.sysroot();
    let mut variables: Variables =
        project.recipe.env.iter().map(|(name, value)| (name.clone(), value.0.clone().into())).collect();
    for (name, folders) in SEARCH_PATHS {
        let in_sysroot = folders.iter().map(|folder| sysroot.join(folder).components().collect());
        let rest =
            variables.get(name).cloned().or_else(|| std::env::var_os(name)).filter(|rest| !rest.is_empty());
        let path = in_sysroot
            .filter(|folder: &PathBuf| folder.is_dir())
            .chain(rest.iter().flat_map(std::env::split_paths));
        let path = std::env::join_paths(path)?;
        variables.extend((!path.is_empty()).then(|| (name.to_owned(), path)));
    }
    let mut point = |name: &str, folder: &Path| {
        variables.entry(name.to_owned()).or_insert(folder.into());
    };
    // Without a base, the machine's own HIP must stay the one that its compiler finds.
    if has_base {
        point("ROCM_PATH", &sysroot);
    }
    if has_base && std::env::var_os("HIP_PATH").is_some() {
        point("HIP_PATH", &sysroot);
    }
    let llvm = ["lib/llvm", "llvm"].map(|folder| sysroot.join(folder).join("lib/cmake/llvm"));
    if let Some(folder) = llvm.iter().find(|folder| folder.is_dir()) {
        point("LLVM_DIR", folder);
    }
    variables.entry("SOURCE_DATE_EPOCH".to_owned()).or_insert(date.to_string().into());
    // A script whose `.pyc` is used is not read, and would be missing from the trace.
    variables.entry("PYTHONDONTWRITEBYTECODE".to_owned()).or_insert("1".into());
    Ok(variables)
}

/// LD_LIBRARY_PATH outranks a build tree's run paths. So where it holds a namesake of one of the `built`
/// libraries, the built one's folder goes first, or the tests would judge the wrong library.
pub fn library_path<'a>(
    variables: &Variables,
    built: impl Iterator<Item = &'a Path>,
) -> Result<Option<OsString>> {
    let Some(path) = variables.get("LD_LIBRARY_PATH") else { return Ok(None) };
    let folders: Vec<_> = std::env::split_paths(path).collect();
    let has_namesake = |name| folders.iter().any(|folder| folder.join(name).exists());
    let shadowed = built.filter(|library| library.file_name().is_some_and(has_namesake));
    let first: BTreeSet<_> = shadowed.filter_map(Path::parent).map(Path::to_owned).collect();
    let path = std::env::join_paths(first.iter().chain(&folders))
        .context("cannot put the built libraries on LD_LIBRARY_PATH")
        .advise("have the project build its libraries in folders without a `:`")?;
    Ok(Some(path))
}

/// Any variable may shape a step, so all count but those that are known not to.
pub fn fingerprint(own: &Variables, step: Step) -> Fingerprint {
    let inherited = std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value));
    let mut all: Variables = inherited.filter(|(name, _)| !WITHHELD.contains(&name.as_str())).collect();
    all.retain(|name, _| !INCIDENTAL.is_match(name) && (step == Step::Test || !FOR_TESTS.is_match(name)));
    Fingerprint::of(&(all, own))
}

/// The folders of a ROCm that CMake is told to search.
pub fn prefixes_in(rocm: &Path) -> impl Iterator<Item = PathBuf> {
    PREFIXES.iter().map(|folder| rocm.join(folder).components().collect())
}

/// Those that are set of the variables that tools read by themselves, for the build record.
pub fn recorded() -> BTreeMap<String, String> {
    recorded_names().filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?))).collect()
}

pub fn recorded_names() -> impl Iterator<Item = &'static str> {
    TOOLCHAIN.into_iter().chain(HIPCC).chain([
        "SOURCE_DATE_EPOCH",
        "ROCM_LIBPATCH_VERSION",
        "DEBFULLNAME",
        "DEBEMAIL",
    ])
}

/// Keeps the user's umask out of the modes that packages get, for as long as it lives.
pub struct Umask(Mode);

impl Umask {
    pub fn standard() -> Self {
        Self(rustix::process::umask(Mode::WGRP | Mode::WOTH))
    }
}

impl Drop for Umask {
    fn drop(&mut self) {
        rustix::process::umask(self.0);
    }
}
