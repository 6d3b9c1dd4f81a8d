//! Writes a first manifest for CMake projects or for an install tree.
//!
//! Nothing here parses CMake code: each project is configured, and CMake is asked. What is
//! learnt goes into a [`Draft`], which takes a value only if the manifest's own types do. So a setting that
//! cannot be carried over becomes a warning, and never a manifest that does not load.

mod cpack;
mod draft;
mod options;
mod packages;
mod probe;
mod project;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::Result;
use planner::PackageName;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, Prefix, codes, save};
use serde::Serialize;

use crate::manifest;
use crate::manifest::Define;
use draft::Draft;

/// Lies beside the manifest, whose first line points editors at it.
const SCHEMA_FILE: &str = "rocpack.schema.json";

/// The optional values override what the project says of itself.
pub struct Request {
    /// Each is built against those before it.
    pub folders: Vec<PathBuf>,
    /// Whether the only folder is an install tree, whatever it looks like.
    pub is_tree: bool,
    pub manifest: PathBuf,
    pub name: Option<PackageName>,
    pub version: Option<String>,
    pub prefix: Option<Prefix>,
    /// Absolute.
    pub base: Option<PathBuf>,
    pub work_dir: PathBuf,
    pub defines: Vec<Define>,
}

#[derive(Serialize)]
pub struct Written {
    #[serde(serialize_with = "rocpack_core::json::path")]
    pub manifest: PathBuf,
    #[serde(serialize_with = "rocpack_core::json::path")]
    pub schema: PathBuf,
    pub text: String,
    /// What the user should look at.
    pub findings: Vec<Diagnostic>,
}

pub fn write(request: &Request, observer: &dyn Observer) -> Result<Written> {
    let Request { manifest, .. } = request;
    if manifest.symlink_metadata().is_ok() {
        let cause = format!("{} exists already", manifest.display());
        return Err(refusal(codes::EXISTS, cause, "edit it, move it away, or name another file with --out"));
    }
    let folders: Vec<_> = request.folders.iter().map(|folder| real_folder(folder)).collect::<Result<_>>()?;
    let mut draft = Draft::new(real_folder_of(manifest)?);
    let tree = folders.iter().find(|folder| request.is_tree || !folder.join("CMakeLists.txt").is_file());
    let is_overridden = request.name.is_some() || request.version.is_some();
    match tree {
        Some(tree) if folders.len() == 1 => tree::describe(&mut draft, tree, request)?,
        Some(tree) => {
            let cause = format!("{} is one of several folders, but is not a CMake project", tree.display());
            return Err(refusal(codes::MISSING_SOURCE, cause, "name the folder that holds CMakeLists.txt"));
        }
        None if folders.len() > 1 && is_overridden => {
            let cause = "--name and --version are for a single project".to_owned();
            return Err(refusal(codes::USAGE, cause, "leave them out, and edit the manifest afterwards"));
        }
        None => project::describe(&mut draft, &folders, request, observer)?,
    }

    let text = format!("#:schema ./{SCHEMA_FILE}\n{draft}");
    save::create(manifest, &text)?;
    let schema = manifest.with_file_name(SCHEMA_FILE);
    if schema.symlink_metadata().is_err() {
        save::create(&schema, schema_text()? + "\n")?;
    }
    Ok(Written { manifest: manifest.clone(), schema, text, findings: draft.into_findings() })
}

pub fn schema_text() -> Result<String> {
    Ok(serde_json::to_string_pretty(&manifest::schema())?)
}

fn real_folder(folder: &Path) -> Result<PathBuf> {
    if !folder.is_dir() {
        let cause = format!("there is no folder {}", folder.display());
        return Err(refusal(
            codes::MISSING_SOURCE,
            cause,
            "name a CMake project's folder, or an install tree",
        ));
    }
    Ok(fs_err::canonicalize(folder)?)
}

/// Without symbolic links, which would send a `..` astray. The folder need not exist yet.
fn real_folder_of(file: &Path) -> Result<PathBuf> {
    let folder = std::path::absolute(file)?.with_file_name("");
    let real = |above: &Path| Some(above.canonicalize().ok()?.join(folder.strip_prefix(above).ok()?));
    Ok(folder.ancestors().find_map(real).unwrap_or_else(|| folder.clone()))
}

fn refusal(code: codes::Code, cause: String, help: &str) -> anyhow::Error {
    Refusal::usage(Diagnostic::new(code, cause).help(help))
}

fn no_name(folder: &Path) -> anyhow::Error {
    refusal(
        codes::NO_NAME,
        format!("{} has no name that a package could have", folder.display()),
        "give one with --name",
    )
}
