//! The changes that no script can help with: where a link and a folder trade places, a package manager may take
//! one file for another.

use std::iter;
use std::path::Path;

use formats::model::{Artifact, FormerPackage, PathType};
use itertools::Itertools;
use rocpack_core::{Detail, TreePath};
use rpath_fixer::normalize;

use super::{Present, position};

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// dnf tests a transaction before any script runs. While an old link still stands in a new folder's place, rpm
/// takes the files in that folder for those at the link's target, and reports a conflict where they differ.
pub fn under_dnf(history: &[FormerPackage], present: &Present) -> Vec<Detail> {
    let old_paths = history.iter().flat_map(|former| &former.paths);
    let links = old_paths.filter_map(|(link, was)| Some((link, end_of(link, was)?))).collect_vec();
    let follow = &|path: &TreePath| {
        links.iter().find_map(|(link, end)| {
            Some(end.join(&path.strip_prefix(link).filter(|below| !below.is_root())?))
        })
    };
    let now_folders =
        links.iter().filter(|(link, _)| present.get(*link).is_some_and(|now| now.kind == PathType::Folder));
    let collisions = now_folders.flat_map(|&(link, ref end)| {
        let after = present.range(link.clone()..);
        after.take_while(|(path, _)| path.as_str().starts_with(link.as_str())).filter_map(
            move |(path, now)| {
                let first = end.join(&path.strip_prefix(link).filter(|below| !below.is_root())?);
                let mut twins = iter::successors(Some(first), follow).take(MOST_LINKS);
                let twin = twins.find(|twin| present.get(twin).is_some_and(|other| !now.may_equal(other)))?;
                Some(Detail::about(format!("/{path}"), format!("dnf would take it for /{twin}, and refuse")))
            },
        )
    });
    collisions.collect()
}

/// dpkg remembers a removed package's conffiles until it is purged, and then deletes them through any new link.
/// It also deletes a link to a file that has taken the place of their folder.
pub fn under_dpkg(artifacts: &[Artifact], history: &[FormerPackage], present: &Present) -> Vec<Detail> {
    let retired = history.iter().filter(|former| position(artifacts, &former.name).is_none());
    let collisions = retired.flat_map(|former| {
        let is_link_to_file = |path: &TreePath| {
            let end = present.get(path).and_then(|now| present.get(&end_of(path, &now.kind)?));
            former.paths.get(path) != Some(&PathType::Config)
                && end.is_some_and(|end| end.kind != PathType::Folder)
        };
        let conffiles = former.paths.iter().filter(|(_, was)| **was == PathType::Config);
        conffiles.flat_map(|(path, _)| path.ancestors().chain([path.clone()])).filter_map(move |path| {
            let twin =
                through_new_link(&path, present).or_else(|| is_link_to_file(&path).then(|| path.clone()))?;
            present.get(&twin).filter(|now| now.kind != PathType::Folder)?;
            let why = format!("purging {} would take it for /{path}, and delete it", former.name);
            Some(Detail::about(format!("/{twin}"), why))
        })
    });
    collisions.collect()
}

/// rpm looks for an old config file through any new link. If it finds a folder, it renames that as an edited file.
pub fn under_rpm(history: &[FormerPackage], present: &Present) -> Vec<Detail> {
    let configs =
        history.iter().flat_map(|former| &former.paths).filter(|(_, was)| **was == PathType::Config);
    let collisions = configs.filter_map(|(path, _)| {
        let twin = through_new_link(path, present)?;
        present.get(&twin).filter(|now| now.kind == PathType::Folder)?;
        Some(Detail::about(format!("/{twin}"), format!("rpm would take it for /{path}, and rename it")))
    });
    collisions.collect()
}

/// Where an old `path` leads, if a folder above it is now a link.
fn through_new_link(path: &TreePath, present: &Present) -> Option<TreePath> {
    path.ancestors()
        .find_map(|link| Some(end_of(&link, &present.get(&link)?.kind)?.join(&path.strip_prefix(&link)?)))
}

/// Where `path` leads, if it is a link.
fn end_of(path: &TreePath, kind: &PathType) -> Option<TreePath> {
    let PathType::Link(target) = kind else { return None };
    let end = normalize(Path::new("/").join(path.folder()).join(target));
    TreePath::from_path(end.strip_prefix("/").ok()?).ok()
}
