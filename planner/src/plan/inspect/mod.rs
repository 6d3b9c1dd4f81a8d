//! Runs the checks that judge the release's files, and applies their repairs.

pub mod gpu_code;

use components::checks;
use components::checks::CheckedTree;
use components::tables::LAYOUT;
use rocpack_core::{Detail, Diagnostic, TreePath, codes};

use super::base::Bases;
use super::release::Release;
use crate::PackageSet;

pub fn private_files(release: &Release) -> Option<Diagnostic> {
    // Some projects install into the home folder of whoever builds them.
    let is_in_a_home = |path: &TreePath| {
        ["root/", "home/"].iter().any(|top| path.as_str().starts_with(top)) && !release.prefix().holds(path)
    };
    let private = release.layout.tree.iter().filter(|(path, entry)| match entry.is_directory() {
        true => LAYOUT.private.folders.contains(path.file_name()),
        false => LAYOUT.private.files.contains(path.file_name()) || is_in_a_home(path),
    });
    codes::PRIVATE_FILE.finding(private.map(|(path, _)| Detail::file(release.layout.show(path))))
}

pub fn check_and_repair(release: &mut Release, bases: &Bases) -> Vec<Diagnostic> {
    let (layout, prefix) = (&release.layout, release.prefix());
    let setuid = |path: &TreePath| {
        let mut specs = layout.owner(path.as_str()).into_iter().flat_map(|package| release.specs(package));
        specs.any(|spec| spec.setuid.matches_installed(path, prefix))
    };
    let (mappings, build_folders) = (&release.mappings, &release.build_folders);
    let report = checks::run(&CheckedTree {
        tree: &layout.tree,
        base: &bases.tree,
        prefix,
        mappings,
        build_folders,
        setuid: &setuid,
    });
    report.repair(&mut release.layout.tree);
    report.findings
}

pub fn alternatives(release: &Release, bases: &Bases) -> Option<Diagnostic> {
    let (layout, prefix) = (&release.layout, release.prefix());
    let alternatives =
        release.written().flat_map(|package| release.specs(package)).flat_map(|spec| &spec.alternatives);
    let faults = alternatives.filter_map(|alternative| {
        let [link, path] = [&alternative.link, &alternative.path].map(|location| location.installed(prefix));
        let is_there = [&layout.tree, &bases.tree].iter().any(|tree| tree.follow(path.as_str()).is_some());
        // What a metapackage points at comes from its dependencies, which need not be of this release.
        if !is_there && !layout.tree.is_empty() && prefix.holds(&path) {
            return Some(Detail::about(layout.show(&path), "is not shipped"));
        }
        layout
            .tree
            .get(link.as_str())
            .map(|_| Detail::about(layout.show(&link), "is shipped, so it cannot become a link"))
    });
    codes::BAD_ALTERNATIVE.finding(faults)
}

pub fn outside_archives(release: &Release, sets: &[PackageSet]) -> Option<Diagnostic> {
    let has_archive = sets.iter().any(|set| !set.format.is_native());
    let paths = release.layout.tree.iter().filter(|(_, entry)| has_archive && !entry.is_directory());
    let outside = paths.filter(|(path, _)| !release.prefix().holds(path));
    codes::OUTSIDE_PREFIX.finding(outside.map(|(path, _)| Detail::file(release.layout.show(path))))
}
