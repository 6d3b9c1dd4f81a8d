//! Copies of the system's libraries in the release. They serve the release, and must not serve the system.

use components::deps::Needs;
use components::split::PackageId;
use components::tables::LIBRARIES;
use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, TreePath, codes};
use rpath_fixer::{Machine, is_library_folder};

use crate::gather::host::HostPackages;
use crate::plan::release::Release;

/// Takes the bundled copies out of what each package provides, and refuses those that the loader would give to other
/// programs. A package for `/usr` is part of the system, and bundles nothing.
pub fn withdraw(release: &Release, host: &HostPackages, needs: &mut [Needs]) -> Option<Diagnostic> {
    if matches!(release.prefix().below_root().as_str(), "" | "usr") {
        return None;
    }
    let is_bundled = |soname: &str, machine: Machine, package| {
        let is_hosts = || host.files.contains_key(&(soname.to_owned(), machine));
        let is_in_table = LIBRARIES.system(soname).is_some() && LIBRARIES.rocm_package(soname).is_none();
        is_in_table || (is_hosts() && !is_own(soname, release, package))
    };
    for (package, Needs { provides, machine, .. }) in needs.iter_mut().enumerate() {
        provides.retain(|soname, _| !machine.is_some_and(|machine| is_bundled(soname, machine, package)));
    }

    let (layout, searched) = (&release.layout, searched_folders(release));
    // ldconfig goes by sonames, and makes the links that are missing.
    let files = searched
        .iter()
        .flat_map(|folder| layout.tree.below(folder).filter(|(path, _)| path.folder() == folder.as_str()));
    let shadowing = files.filter_map(|(path, entry)| {
        let (library, facts) =
            layout.tree.follow(path.as_str()).and_then(|(end, entry)| Some((end, entry.elf()?)))?;
        let soname = facts.soname.as_ref()?;
        is_bundled(soname, facts.machine, entry.package?)
            .then(|| Detail::about(layout.show(library), soname).name(soname))
    });
    codes::SHADOWS_SYSTEM_LIBRARY.finding(shadowing.unique())
}

/// The release's folders that the loader will search for every program, whichever package tells it to.
fn searched_folders(release: &Release) -> Vec<TreePath> {
    let (tree, prefix) = (&release.layout.tree, release.prefix());
    let configs = tree.below(&"etc/ld.so.conf.d".parse().expect("a valid path"));
    let texts = configs.filter_map(|(path, _)| tree.follow(path.as_str())?.1.file()?.read().ok());
    let text = texts.map(|text| String::from_utf8_lossy(&text).into_owned()).join("\n");
    let listed = text.lines().filter_map(|line| Some(tree.follow(line.split('#').next()?.trim())?.0));
    let asks = release.written().flat_map(|package| release.specs(package)).any(|spec| spec.ldconfig);
    let folders =
        (asks || prefix.is_shared()).then(|| tree.iter().map(|(path, _)| path)).into_iter().flatten();
    let public = folders.filter(|path| path.below(prefix.below_root()).is_some_and(is_library_folder));
    listed.chain(public).cloned().collect()
}

/// A distribution may also package ROCm's libraries, or this very project's.
pub fn is_own(soname: &str, release: &Release, package: PackageId) -> bool {
    let letters = |name: &str| {
        name.strip_prefix("lib")
            .unwrap_or(name)
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphabetic(), "")
    };
    let library = letters(soname.split(".so").next().unwrap_or(soname));
    let project = letters(&release.project_of(package).spec.name);
    LIBRARIES.rocm_package(soname).is_some()
        || library == project
        || (library.len().min(project.len()) > 2
            && (library.starts_with(&project) || project.starts_with(&library)))
}
