//! Makes stripped copies of programs and libraries, and their debug files, in the work folder.
//!
//! GPU code is never stripped: the runtime reads its symbols.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use components::scan::{Entry, File, Tree};
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::error::Advise;
use rocpack_core::event::Observer;
use rocpack_core::text::count;
use rocpack_core::{Fingerprint, process};
use rpath_fixer::{ElfFacts, ElfKind, main_machine};

use super::cache::made_from;
use crate::Input;

const STRIPPED: &str = "stripped";

#[derive(Clone)]
pub struct Stripped {
    pub file: Entry,
    /// Its source has the name that the stripped file's debug link gives.
    pub debug: Option<Entry>,
}

pub fn strip(trees: &[&Tree], input: &Input, observer: &dyn Observer) -> Result<HashMap<PathBuf, Stripped>> {
    let settings = &input.settings;
    if !settings.strip && !settings.debug_packages {
        return Ok(HashMap::new());
    }
    let entries = trees.iter().flat_map(|tree| tree.iter());
    let files = entries.filter_map(|(_, entry)| entry.file().zip(entry.elf())).collect_vec();
    let machine = main_machine(files.iter().map(|&(_, facts)| facts));
    let keeps_debug = |facts: &ElfFacts| settings.debug_packages && facts.has_debug_info;
    let wanted = files.into_iter().filter(|(_, facts)| {
        let is_linked = facts.kind.takes_run_path() || facts.kind == ElfKind::StaticExecutable;
        is_linked && Some(facts.machine) == machine && (settings.strip || keeps_debug(facts))
    });
    // The names of a hard-linked file share one copy.
    let jobs = wanted.into_group_map_by(|&(file, _)| file.link_group.ok_or(&file.source));
    if jobs.is_empty() {
        return Ok(HashMap::new());
    }
    let objcopy = std::env::var("OBJCOPY").unwrap_or("objcopy".to_owned());
    let objcopy = process::require(&objcopy, "split off debug information", "binutils")?;
    observer.step("Stripping", &count(jobs.len(), "file"));
    let cache = input.work_dir.join("debug");
    let copies = jobs.par_iter().map(|(_, names)| {
        let (file, facts) = names[0];
        let stripped = strip_file(file, keeps_debug(facts), &objcopy, &cache)?;
        Ok(names.iter().map(|(file, _)| (file.source.clone(), stripped.clone())).collect_vec())
    });
    Ok(copies.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn strip_file(file: &File, keeps_debug: bool, objcopy: &Path, cache: &Path) -> Result<Stripped> {
    let source = std::path::absolute(&file.source)?;
    let debug_name = PathBuf::from(format!("./{}.debug", source.file_name().unwrap_or_default().display()));
    let folder = made_from(cache, &source, (Fingerprint::of_metadata(objcopy)?, keeps_debug), |folder| {
        let run = |options: &[&str], output: &Path| {
            process::output(Command::new(objcopy).current_dir(folder).args(options).arg(&source).arg(output))
                .with_context(|| format!("cannot strip {}", source.display()))
                .advise("set OBJCOPY to an objcopy that supports this file")
        };
        let link = format!("--add-gnu-debuglink={}", debug_name.display());
        if keeps_debug {
            run(&["--only-keep-debug"], &debug_name)?;
            run(&["--strip-unneeded", &link], Path::new(STRIPPED))?;
        } else {
            run(&["--strip-unneeded"], Path::new(STRIPPED))?;
        }
        Ok(())
    })?;
    Ok(Stripped {
        file: Entry::read_file(&folder.join(STRIPPED))?,
        debug: keeps_debug.then(|| Entry::read_file(&folder.join(debug_name))).transpose()?,
    })
}
