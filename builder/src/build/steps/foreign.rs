//! Finds cache entries that lead past the sysroot, into another ROCm or to a file that the release replaces.

use std::path::Path;

use rocpack_core::{Diagnostic, Place, Severity, codes};

use crate::build::Workspace;
use crate::build::cmake::cache::{self, Cache};
use crate::manifest::Project;

/// An error where there is a base, since two ROCms are then mixed, and otherwise a warning.
pub fn finding(cache: &Cache, project: &Project, workspace: &Workspace) -> Option<Diagnostic> {
    let is_input = |name: &str| !name.contains("INSTALL_") && !name.starts_with("CPACK_");
    let entries = cache.paths().filter(|(name, path)| is_input(name) && is_foreign(path, project, workspace));
    let entries = entries.map(|(name, path)| format!("{name} = {}", path.display()));
    let (severity, what, help) = match workspace.base {
        None => (Severity::Warning, "a ROCm that is not declared", "name it with --base"),
        Some(_) => (
            Severity::Error,
            "another ROCm than its base, or with files that this release replaces",
            "point the entries into ${base} in `options`, or give the base what it lacks",
        ),
    };
    Diagnostic::new(codes::FOREIGN_ROCM, format!("{} is configured with {what}", project.name))
        .severity(severity)
        .at(Place::file(project.folders.build().join(cache::FILE_NAME).display()))
        .details(entries)
        .help(help)
        .if_any()
}

/// Whether a build that used `folder` would be refused for it.
pub fn is_barred(folder: &Path, workspace: &Workspace) -> bool {
    let Some((base, real)) = workspace.base.as_ref().zip(folder.canonicalize().ok()) else { return false };
    !real.starts_with(base.folder())
        && real.ancestors().any(is_rocm)
        && !workspace.allows(codes::FOREIGN_ROCM)
}

fn is_foreign(path: &Path, project: &Project, workspace: &Workspace) -> bool {
    let is_ours = path.starts_with(workspace.work.path()) || path.starts_with(project.origin.folder());
    let Some(real) = path.canonicalize().ok().filter(|_| !is_ours) else { return false };
    match workspace.base.as_ref().and_then(|base| real.strip_prefix(base.folder()).ok()) {
        Some(below) => workspace.projects.iter().any(|project| project.spec.replaces.matches(below)),
        None => real.ancestors().any(is_rocm),
    }
}

fn is_rocm(folder: &Path) -> bool {
    folder.join(".info/version").is_file()
        || folder.parent() == Some(Path::new("/opt")) && folder.to_string_lossy().starts_with("/opt/rocm")
}
