//! File capabilities. Like a setuid bit they give privileges to every user, so only the manifest can grant them.

use std::collections::BTreeMap;

use components::scan::Entry;
use components::split::PackageId;
use rocpack_core::{Detail, Diagnostic, TreePath, codes};
use rpath_fixer::ElfKind;

use crate::plan::release::Release;
use crate::{CapabilitySpec, PackageSet};

/// The programs of `package` that get capabilities, each with its set.
pub fn of_package(release: &Release, package: PackageId) -> BTreeMap<TreePath, String> {
    let granted = specs(release, package).flat_map(|spec| {
        programs(release, package, spec).map(|path| (path.clone(), spec.set.as_str().to_owned()))
    });
    granted.collect()
}

/// Whether the manifest grants capabilities to the file at `path`.
pub fn are_granted(release: &Release, package: PackageId, path: &TreePath, entry: &Entry) -> bool {
    specs(release, package).any(|spec| applies(release, spec, path, entry))
}

/// Runs before stripping, whose copies have no capabilities.
pub fn check(release: &Release, sets: &[PackageSet]) -> impl Iterator<Item = Diagnostic> + use<> {
    let shown = |path: &TreePath| Detail::file(release.layout.show(path));
    let lost = release.layout.owned().filter(|&(path, entry, package)| {
        entry.file().is_some_and(|file| file.has_capabilities) && !are_granted(release, package, path, entry)
    });
    let unmatched = release.written().flat_map(|package| {
        let unused =
            specs(release, package).filter(move |spec| programs(release, package, spec).next().is_none());
        unused.map(move |spec| {
            Detail::about(spec.files.patterns().join(", "), format!("in {}", release.layout.name(package)))
        })
    });
    let has_archive = sets.iter().any(|set| !set.format.is_native());
    let in_archives =
        release.written().filter(|_| has_archive).flat_map(|package| of_package(release, package));
    let findings = [
        codes::FILE_CAPABILITIES.finding(lost.map(|(path, ..)| shown(path))),
        codes::CAPABILITIES_UNMATCHED.finding(unmatched),
        codes::CAPABILITIES_NOT_IN_ARCHIVE.finding(in_archives.map(|(path, _)| shown(&path))),
    ];
    findings.into_iter().flatten()
}

fn specs<'a>(release: &'a Release, package: PackageId) -> impl Iterator<Item = &'a CapabilitySpec> {
    release.specs(package).flat_map(|spec| &spec.capabilities)
}

fn programs<'a>(
    release: &'a Release,
    package: PackageId,
    spec: &'a CapabilitySpec,
) -> impl Iterator<Item = &'a TreePath> {
    let owned = release.layout.owned();
    owned
        .filter(move |&(path, entry, owner)| owner == package && applies(release, spec, path, entry))
        .map(|(path, ..)| path)
}

/// The kernel ignores the capabilities of a script or a library.
fn applies(release: &Release, spec: &CapabilitySpec, path: &TreePath, entry: &Entry) -> bool {
    entry.elf().is_some_and(|facts| matches!(facts.kind, ElfKind::Executable | ElfKind::StaticExecutable))
        && spec.files.matches_installed(path, release.prefix())
}
