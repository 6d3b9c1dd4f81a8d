//! Which files hold code for which GPU targets.

use std::cmp::Reverse;

use components::gpu::GpuTarget;
use itertools::Itertools;
use serde::Serialize;

use super::Opened;
use crate::report::File;

/// A math library has thousands of code objects. The search in the treemap finds them all.
const FILES_SHOWN: usize = 12;

#[derive(Serialize)]
pub struct Table<'a> {
    targets: Vec<&'a GpuTarget>,
    packages: Vec<Group<'a>>,
}

#[derive(Serialize)]
struct Group<'a> {
    name: &'a str,
    /// For each target, how many of the package's files hold it.
    counts: Vec<usize>,
    /// The largest files.
    rows: Vec<Row>,
    left_out: usize,
}

#[derive(Serialize)]
struct Row {
    path: String,
    holds: Vec<bool>,
}

pub fn table<'a>(sample: &'a [Opened]) -> Table<'a> {
    let targets =
        sample.iter().flat_map(|package| &package.inventory.gpu_targets).sorted().dedup().collect_vec();
    let with_code = sample.iter().filter(|package| !package.inventory.gpu_targets.is_empty());
    Table { packages: with_code.map(|package| group(package, &targets)).collect(), targets }
}

fn group<'a>(package: &'a Opened, targets: &[&GpuTarget]) -> Group<'a> {
    let files =
        package.inventory.files.iter().filter(|file| file.gpu_targets().next().is_some()).collect_vec();
    let row = |file: &&File| Row {
        path: package.inventory.show(&file.member.path),
        holds: targets.iter().map(|target| file.gpu_targets().contains(target)).collect(),
    };
    let largest =
        files.iter().k_smallest_by_key(FILES_SHOWN, |file| (Reverse(file.member.size), &file.member.path));
    let counts = files.iter().flat_map(|file| file.gpu_targets()).counts();
    Group {
        name: &package.listed.name,
        counts: targets.iter().map(|target| counts.get(target).copied().unwrap_or(0)).collect(),
        rows: largest.sorted_by_key(|file| &file.member.path).map(row).collect(),
        left_out: files.len().saturating_sub(FILES_SHOWN),
    }
}
