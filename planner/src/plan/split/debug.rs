//! Puts the stripped copies in place of their files, and the debug files into packages of their own.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use components::scan::{Entry, Node};
use components::split::PackageId;
use itertools::Itertools;
use rocpack_core::{Diagnostic, TreePath, codes};

use crate::PackageSpec;
use crate::gather::Stripped;
use crate::plan::release::{Release, Status};

pub fn split_off(release: &mut Release, copies: &HashMap<PathBuf, Stripped>) -> Result<Option<Diagnostic>> {
    let mut debug_files = Vec::new();
    for (path, entry) in release.layout.tree.iter_mut().filter(|_| !copies.is_empty()) {
        let (Some(package), Some(file), Some(facts)) = (entry.package, entry.file(), entry.elf()) else {
            continue;
        };
        let Some(stripped) = copies.get(&file.source) else { continue };
        if let Some(debug) = &stripped.debug {
            let (folder, build_id) = (path.parent().unwrap_or_default(), facts.build_id.clone());
            debug_files.push(DebugFile { package, folder, build_id, entry: debug });
        }
        let link_group = file.link_group;
        entry.node = stripped.file.node.clone();
        if let Node::File(file) = &mut entry.node {
            Arc::make_mut(file).link_group = link_group;
        }
    }
    if debug_files.is_empty() && release.settings().debug_packages {
        let cause = "no file has debug information, so there is no debug package";
        return Ok(Some(Diagnostic::new(codes::NO_DEBUG_INFO, cause)));
    }
    place(release, debug_files)?;
    Ok(release.layout.take_conflicts())
}

/// The debug information of a file in `folder`.
struct DebugFile<'a> {
    package: PackageId,
    folder: TreePath,
    build_id: Option<String>,
    entry: &'a Entry,
}

fn place(release: &mut Release, files: Vec<DebugFile>) -> Result<()> {
    let is_side_by_side =
        !release.settings().name_suffix.is_empty() || release.settings().rocm_version.is_some();
    let (mut debug_packages, mut taken) = (HashMap::new(), HashSet::new());
    let files = files.into_iter().filter_map(|file| Some((&file.entry.file()?.source, file)));
    // The names of a hard-linked file share one debug file.
    for (source, DebugFile { package, folder, build_id, entry }) in files.unique_by(|(source, _)| *source) {
        let holder = *debug_packages.entry(package).or_insert_with(|| add_package(release, package));
        // Packages that install side by side may hold the same build, and dpkg lets only one of them have its
        // build-id's path. gdb also looks under the file's own path, by the name in its debug link.
        let is_free = |id: &String| id.len() > 2 && !is_side_by_side && taken.insert(id.clone());
        let path = match build_id.filter(is_free) {
            Some(id) => {
                let path = format!(".build-id/{}/{}.debug", &id[..2], &id[2..]);
                if let Status::Debug { build_ids, .. } = &mut release.packages[holder].status {
                    build_ids.push(id);
                }
                path.parse()?
            }
            None => folder.join(&TreePath::from_path(source.file_name().unwrap_or_default().as_ref())?),
        };
        let path = "usr/lib/debug".parse::<TreePath>()?.join(&path);
        release.layout.place(path, Entry { mode: 0o644, ..entry.clone() }, holder);
    }
    Ok(())
}

fn add_package(release: &mut Release, of: PackageId) -> PackageId {
    let parent = &release.packages[of];
    let spec = PackageSpec {
        name: parent.spec.name.with_suffix("-dbgsym"),
        summary: Some(format!("Debug information for {}", parent.spec.name)),
        ..PackageSpec::default()
    };
    release.add_package(spec, parent.project, Status::Debug { of, build_ids: vec![] })
}
