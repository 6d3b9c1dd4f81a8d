//! The manifest of an install tree.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::install_tree::is_prefix;
use rocpack_core::{Prefix, codes};

use super::draft::{Draft, name_and_version, package_name};
use super::{Request, no_name, refusal};
use crate::manifest::read_version;

/// Where ROCm's trees state their version.
const ROCM_VERSION_FILE: &str = ".info/version";

pub fn describe(draft: &mut Draft, folder: &Path, request: &Request) -> Result<()> {
    let Some(tree) = prefix_in(folder).or_else(|| request.is_tree.then(|| folder.to_owned())) else {
        let cause =
            format!("{} has no CMakeLists.txt, and no folder such as bin, lib or share", folder.display());
        return Err(refusal(
            codes::MISSING_SOURCE,
            cause,
            "name a CMake project's folder; add --tree if this is an install tree",
        ));
    };
    if draft.folder.starts_with(&tree) {
        let cause = format!("the manifest would lie in {}, and be packaged with it", tree.display());
        return Err(refusal(
            codes::INSIDE_TREE,
            cause,
            "run `rocpack init TREE` from a folder outside the tree",
        ));
    }
    let (name, version) = name_and_version(folder);
    let name = request.name.clone().or_else(|| package_name(name)).ok_or_else(|| no_name(folder))?;
    let stated = read_version(&tree.join(ROCM_VERSION_FILE)).ok();
    let version = request.version.as_deref().or(stated.as_deref()).or(version);

    let prefix = request.prefix.clone().or_else(|| staged_prefix(folder, &tree));
    draft.set_identity(&prefix.unwrap_or_default(), None, None);
    draft.set_base(request.base.as_deref());
    draft.project.set("name", name.as_str());
    draft.set_version(&tree, version, None);
    let path = draft.path(&tree);
    draft.project.put("tree", path).comment("summary = \"What it is, in one line\"");
    draft.set_split();
    Ok(())
}

/// `folder` itself or, if that is a DESTDIR, the prefix that its only subfolders lead to.
fn prefix_in(folder: &Path) -> Option<PathBuf> {
    let only_child = |folder: &PathBuf| {
        let child = folder.read_dir().ok()?.exactly_one().ok()?.ok()?;
        child.file_type().ok()?.is_dir().then(|| child.path())
    };
    let mut chain = std::iter::successors(Some(folder.to_owned()), only_child);
    chain.find(|folder| is_prefix(folder))
}

fn staged_prefix(destdir: &Path, tree: &Path) -> Option<Prefix> {
    let below =
        tree.strip_prefix(destdir).ok().filter(|below| below.starts_with("opt") || below.starts_with("usr"));
    format!("/{}", below?.to_str()?).parse().ok()
}
