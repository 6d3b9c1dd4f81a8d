//! Scans a base, and finds out which packages users get it from.

use std::process::Command;

use anyhow::Result;
use components::scan::Tree;
use components::tables::LIBRARIES;
use rocpack_core::process;

use super::ScannedBase;
use crate::{Base, BasePackages, Input};

const THEROCK_NAMES: &str = "amdrocm-";

/// `is_rocm` tells the base ROCm from the stages that follow it.
pub fn scan(base: &Base, is_rocm: bool, input: &Input) -> Result<ScannedBase> {
    let tree = Tree::scan_where(&base.folder, base.prefix.below_root(), |below| {
        !input.projects.iter().any(|project| project.spec.replaces.matches(below))
    })?;
    let chosen = input.settings.base_packages.filter(|_| is_rocm);
    Ok(ScannedBase { tree, packages: chosen.unwrap_or_else(|| packages_of(base)) })
}

fn packages_of(base: &Base) -> BasePackages {
    let is_therocks = LIBRARIES.therock_folders.iter().any(|folder| base.folder.join(folder).exists());
    match (base.packaged, is_therocks) {
        (true, false) => BasePackages::Classic,
        (true, true) if is_from_debs(base) || is_from_rpms(base) => BasePackages::Therock,
        _ => BasePackages::None,
    }
}

/// Each of TheRock's DEBs leaves its changelog in the prefix.
fn is_from_debs(base: &Base) -> bool {
    let mut documents = std::fs::read_dir(base.folder.join("share/doc")).into_iter().flatten().flatten();
    documents.any(|folder| folder.file_name().to_string_lossy().starts_with(THEROCK_NAMES))
}

fn is_from_rpms(base: &Base) -> bool {
    // Without a database, rpm would make one.
    let has_database =
        ["/var/lib/rpm", "/usr/lib/sysimage/rpm"].iter().any(|path| std::fs::exists(path).is_ok_and(|it| it));
    let owners =
        || process::output(Command::new("rpm").arg("-qf").arg(base.folder.join("lib").canonicalize()?));
    has_database && owners().is_ok_and(|names| names.starts_with(THEROCK_NAMES.as_bytes()))
}
