//! The environment of a project's steps.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rocpack_core::error::Advise;
use rustix::fs::Mode;

use super::digest::Digest;
use crate::manifest::{PROGRAM_FOLDERS, Project};

pub type Variables = BTreeMap<String, OsString>;

const PREFIXES: [&str; 4] = [".", "lib/llvm", "llvm", "lib/rocm_sysdeps"];

const SEARCH_PATHS: [(&str, &[&str]); 4] = [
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
const HIPCC: [&str; 5] = [
    "HIP_PLATFORM",
    "HIP_CLANG_PATH",
    "HCC_AMDGPU_TARGET",
    "HIPCC_COMPILE_FLAGS_APPEND",
    "HIPCC_LINK_FLAGS_APPEND",
];

/// The manifest's variables, and those that lead to the view, which must be made by now.
pub fn of(project: &Project, has_base: bool) -> Result<Variables> {
    let view = project.folders.view();
    let mut variables: Variables =
        project.recipe.env.iter().map(|(name, value)| (name.clone(), value.0.clone().into())).collect();
    for (name, folders) in SEARCH_PATHS {
        let in_view = folders.iter().map(|folder| view.join(folder).components().collect());
        let rest =
            variables.get(name).cloned().or_else(|| std::env::var_os(name)).filter(|rest| !rest.is_empty());
        let path = in_view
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
        point("ROCM_PATH", &view);
    }
    if has_base && std::env::var_os("HIP_PATH").is_some() {
        point("HIP_PATH", &view);
    }
    let llvm = ["lib/llvm", "llvm"].map(|folder| view.join(folder).join("lib/cmake/llvm"));
    if let Some(folder) = llvm.iter().find(|folder| folder.is_dir()) {
        point("LLVM_DIR", folder);
    }
    separate_caches(&mut variables);
    Ok(variables)
}

/// A compiler cache that did not know of hipcc's variables would hand back objects for other flags or GPUs.
fn separate_caches(variables: &mut Variables) {
    let value = |name: &str| variables.get(name).cloned().or_else(|| std::env::var_os(name));
    let hidden = HIPCC.map(value);
    if hidden.iter().any(Option::is_some) {
        let key = Digest::of(&hidden).to_string();
        let keys = ["CCACHE_NAMESPACE", "SCCACHE_C_CUSTOM_CACHE_BUSTER"].map(|name| {
            let mut own = value(name).unwrap_or_default();
            own.push(&key);
            (name.to_owned(), own)
        });
        variables.extend(keys);
    }
}

/// LD_LIBRARY_PATH outranks a build tree's run paths. So where it holds a namesake of one of the `built`
/// libraries, the built one's folder goes first, or the tests would judge the wrong library.
pub fn prefer_libraries<'a>(variables: &mut Variables, built: impl Iterator<Item = &'a Path>) -> Result<()> {
    let Some(path) = variables.get_mut("LD_LIBRARY_PATH") else { return Ok(()) };
    let folders: Vec<_> = std::env::split_paths(path).collect();
    let has_namesake = |name| folders.iter().any(|folder| folder.join(name).exists());
    let shadowed = built.filter(|library| library.file_name().is_some_and(has_namesake));
    let first: BTreeSet<_> = shadowed.filter_map(Path::parent).map(Path::to_owned).collect();
    *path = std::env::join_paths(first.iter().chain(&folders))
        .context("cannot put the built libraries on LD_LIBRARY_PATH")
        .advise("have the project build its libraries in folders without a `:`")?;
    Ok(())
}

/// The folders of a ROCm that CMake is told to search.
pub fn prefixes_in(rocm: &Path) -> impl Iterator<Item = PathBuf> {
    PREFIXES.iter().map(|folder| rocm.join(folder).components().collect())
}

pub fn toolchain() -> Vec<Option<OsString>> {
    TOOLCHAIN.iter().chain(&HIPCC).map(std::env::var_os).collect()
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
