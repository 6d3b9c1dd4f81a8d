//! Strips files, and moves debug information into packages of its own.
//!
//! objcopy writes copies into the work folder, before any run path is edited. GPU code is never stripped: the
//! runtime reads its symbols.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use components::scan::{Entry, Node};
use components::split::PackageId;
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::error::Advise;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, Fingerprint, TreePath, codes, interrupt, process};
use rpath_fixer::{ElfFacts, ElfKind, main_machine};

use crate::PackageSpec;
use crate::plan::contents;
use crate::plan::contents::FileGroup;
use crate::plan::release::{Release, Status};

const STRIPPED: &str = "stripped";

struct Split {
    package: PackageId,
    names: Vec<TreePath>,
    build_id: Option<String>,
    stripped: Entry,
    debug: Option<Entry>,
}

pub fn split_off(release: &mut Release, observer: &dyn Observer) -> Result<Option<Diagnostic>> {
    let groups = contents::file_groups(release);
    let machine = main_machine(groups.iter().filter_map(|group| group.entry.elf()));
    let settings = release.settings();
    let is_linked = |facts: &ElfFacts| facts.kind.takes_run_path() || facts.kind == ElfKind::StaticExecutable;
    let jobs = groups.iter().filter_map(|group| {
        let facts = group.entry.elf().filter(|facts| is_linked(facts) && Some(facts.machine) == machine)?;
        let keeps_debug = settings.debug_packages && facts.has_debug_info;
        (keeps_debug || settings.strip).then_some((group, keeps_debug))
    });
    let jobs = jobs.collect_vec();
    let lack = (settings.debug_packages && !jobs.iter().any(|&(_, keeps_debug)| keeps_debug)).then(|| {
        Diagnostic::new(codes::NO_DEBUG_INFO, "no file has debug information, so there is no debug package")
    });
    if jobs.is_empty() {
        return Ok(lack);
    }
    let objcopy = std::env::var("OBJCOPY").unwrap_or("objcopy".to_owned());
    let objcopy = process::require(&objcopy, "split off debug information", "binutils")?;
    observer.step("Stripping", &format!("{} files", jobs.len()));
    let cache = release.input.work_dir.join("debug");
    fs_err::create_dir_all(&cache)?;
    let splits: Vec<_> = jobs
        .par_iter()
        .map(|&(group, keeps_debug)| split(group, keeps_debug, &objcopy, &cache))
        .collect::<Result<_>>()?;
    place(release, splits)?;
    Ok(release.layout.take_conflicts().or(lack))
}

/// The cache has a folder for each source path, and in it one for the file's present state.
fn split(group: &FileGroup, keeps_debug: bool, objcopy: &Path, cache: &Path) -> Result<Split> {
    interrupt::check()?;
    let source = std::path::absolute(&group.file.source)?;
    let home = cache.join(Fingerprint::of(&source).to_string());
    let inputs = (Fingerprint::of_contents(&source)?, Fingerprint::of_metadata(objcopy)?, keeps_debug);
    let folder = home.join(Fingerprint::of(&inputs).to_string());
    let debug_name = PathBuf::from(format!("./{}.debug", group.names[0].file_name()));
    if !folder.exists() {
        let partial = tempfile::tempdir_in(cache)?;
        let run = |options: &[&str], output: &Path| {
            process::output(
                Command::new(objcopy).current_dir(&partial).args(options).arg(&source).arg(output),
            )
            .with_context(|| format!("cannot split {}", source.display()))
            .advise("set OBJCOPY to an objcopy that can")
        };
        let link = format!("--add-gnu-debuglink={}", debug_name.display());
        if keeps_debug {
            run(&["--only-keep-debug"], &debug_name)?;
            run(&["--strip-unneeded", &link], Path::new(STRIPPED))?;
        } else {
            run(&["--strip-unneeded"], Path::new(STRIPPED))?;
        }
        if home.exists() {
            fs_err::remove_dir_all(&home)?;
        }
        fs_err::create_dir_all(&home)?;
        fs_err::rename(partial.keep(), &folder)?;
    }
    let mut stripped = Entry { mode: group.entry.mode, ..Entry::read_file(&folder.join(STRIPPED))? };
    if let Node::File(file) = &mut stripped.node {
        Arc::make_mut(file).link_group = group.file.link_group;
    }
    Ok(Split {
        package: group.package,
        names: group.names.iter().map(|&name| name.clone()).collect(),
        build_id: group.entry.elf().and_then(|facts| facts.build_id.clone()),
        stripped,
        debug: keeps_debug.then(|| Entry::read_file(&folder.join(debug_name))).transpose()?,
    })
}

fn place(release: &mut Release, splits: Vec<Split>) -> Result<()> {
    let is_side_by_side =
        !release.settings().name_suffix.is_empty() || release.settings().rocm_version.is_some();
    let (mut debug_packages, mut taken) = (HashMap::new(), HashSet::new());
    for Split { package, names, build_id, stripped, debug } in splits {
        for name in &names {
            release.layout.tree.insert(name.clone(), Entry { package: Some(package), ..stripped.clone() });
        }
        let Some(debug) = debug else { continue };
        let holder = *debug_packages.entry(package).or_insert_with(|| add_package(release, package));
        // Packages that install side by side may hold the same build, and dpkg lets only one of them have its
        // build-id's path. gdb also looks under the file's own path, by the name in its debug link.
        let is_free = |id: &String| id.len() > 2 && !is_side_by_side && taken.insert(id.clone());
        let path = match build_id.filter(is_free) {
            Some(id) => {
                let path = format!(".build-id/{}/{}", &id[..2], &id[2..]);
                if let Status::Debug { build_ids, .. } = &mut release.packages[holder].status {
                    build_ids.push(id);
                }
                path
            }
            None => names[0].to_string(),
        };
        release.layout.place(
            format!("usr/lib/debug/{path}.debug").parse()?,
            Entry { mode: 0o644, ..debug },
            holder,
        );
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
