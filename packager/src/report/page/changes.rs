//! What has changed since an earlier release.

use std::cmp::Reverse;

use anyhow::Result;
use formats::read::progress_through;
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::event::Observer;
use serde::Serialize;

use super::Opened;
use crate::report::diff::{Change, FileChange, PackageDiff, Side, Status};
use crate::report::{Inventory, Listed, ReleaseFolder, diff, text};

/// Of each package. `rocpack diff` lists them all.
const FILES_SHOWN: usize = 200;

#[derive(Serialize)]
pub struct Changes {
    previous: String,
    tally: String,
    growth: String,
    /// Those that differ.
    packages: Vec<Package>,
}

#[derive(Serialize)]
struct Package {
    name: String,
    status: Status,
    growth: String,
    caveats: Vec<String>,
    changes: Vec<Change>,
    tally: String,
    files: Vec<Row>,
    left_out: usize,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    file: FileChange,
    size: Option<String>,
}

pub fn since(previous: &ReleaseFolder, sample: &[Opened], observer: &dyn Observer) -> Result<Changes> {
    let earlier = previous.sample();
    let progress = progress_through(&earlier, observer);
    let compare = |(old, new): (Option<&Listed>, Option<&Listed>)| {
        let name = old.into_iter().chain(new).map(|package| &package.name).dedup().join(" → ");
        observer.step("Comparing", &name);
        let old = old.map(|old| Inventory::read(&old.path, &progress)).transpose()?;
        let new = new.and_then(|new| sample.iter().find(|opened| opened.listed.path == new.path));
        Ok((name, PackageDiff::new(old.as_ref(), new.map(|new| &new.inventory))))
    };
    let pairs = diff::pair(earlier, sample.iter().map(|opened| opened.listed).collect());
    let diffs = pairs.into_par_iter().map(compare).collect::<Result<Vec<_>>>()?;
    let old_size = diffs.iter().map(|(_, diff)| installed(&diff.old)).sum();
    let new_size = diffs.iter().map(|(_, diff)| installed(&diff.new)).sum();
    Ok(Changes {
        previous: previous.name(),
        tally: text::tally(diffs.iter().map(|(_, diff)| diff.status)),
        growth: text::growth(old_size, new_size),
        packages: diffs.into_iter().filter(|(_, diff)| diff.status != Status::Same).map(package).collect(),
    })
}

fn installed(side: &Option<Side>) -> u64 {
    side.as_ref().map_or(0, |side| side.installed_size)
}

fn package((name, diff): (String, PackageDiff)) -> Package {
    // A changed soname or mode matters more than any number of bytes.
    let weight = |file: &FileChange| {
        Reverse((!file.changes.is_empty(), file.old_size.unwrap_or(0).abs_diff(file.new_size.unwrap_or(0))))
    };
    let row = |file| Row { size: text::file_size(&file), file };
    Package {
        name,
        status: diff.status,
        growth: text::growth(installed(&diff.old), installed(&diff.new)),
        caveats: text::caveats(&diff).collect(),
        tally: text::tally(diff.files.iter().map(|file| file.status)),
        left_out: diff.files.len().saturating_sub(FILES_SHOWN),
        changes: diff.changes,
        files: (diff.files.into_iter().sorted_by_key(weight).take(FILES_SHOWN))
            .sorted_by(|a, b| a.path.cmp(&b.path))
            .map(row)
            .collect(),
    }
}
