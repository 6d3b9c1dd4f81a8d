//! The changes that no script can help with: where a link and a folder trade places, a package manager may take
//! one file for another.

use std::path::Path;

use formats::model::{Artifact, FormerPackage, PathType};
use rocpack_core::{Detail, TreePath};
use rpath_fixer::normalize;

use super::{Present, position};

/// dnf tests a transaction before any script runs. While an old link still stands in a new folder's place, rpm
/// takes the files in that folder for those at the link's target, and reports a conflict where they differ.
pub fn under_dnf(history: &[FormerPackage], present: &Present) -> Vec<Detail> {
    let links = history.iter().flat_map(|former| &former.paths).filter_map(|(link, was)| {
        present.get(link).filter(|now| now.kind == PathType::Folder)?;
        Some((link, end_of(link, was)?))
    });
    let collisions = links.flat_map(|(link, end)| {
        let after = present.range(link.clone()..);
        after.take_while(|(path, _)| path.as_str().starts_with(link.as_str())).filter_map(
            move |(path, now)| {
                let twin = end.join(&path.strip_prefix(link).filter(|below| !below.is_root())?);
                present.get(&twin).filter(|other| !now.may_equal(other))?;
                Some(Detail::about(format!("/{path}"), format!("dnf would take it for /{twin}, and refuse")))
            },
        )
    });
    collisions.collect()
}

/// dpkg remembers a removed package's conffiles until it is purged, and then deletes them through any new link.
pub fn under_dpkg(artifacts: &[Artifact], history: &[FormerPackage], present: &Present) -> Vec<Detail> {
    let retired = history.iter().filter(|former| position(artifacts, &former.name).is_none());
    let collisions = retired.flat_map(|former| {
        let conffiles = former.paths.iter().filter(|(_, was)| **was == PathType::Config);
        conffiles.flat_map(|(path, _)| path.ancestors().chain([path.clone()])).filter_map(|path| {
            let twin = through_new_link(&path, present)?;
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
