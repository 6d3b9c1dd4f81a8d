//! Edits a copy of every dynamic executable and library under /usr, and asks the loader about each.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rpath_fixer::{ElfFacts, Machine, open_regular_file};
use walkdir::WalkDir;

use crate::readelf::{self, ElfReport};
use crate::support::{Scratch, long_path};

/// On larger files readelf and eu-elflint take minutes, and the loader alone decides.
const LARGEST_LINTED: u64 = 2 << 20;

#[test]
fn slow_no_edit_changes_how_a_file_under_usr_loads() {
    let mut inodes = HashSet::new();
    let entries = WalkDir::new("/usr").into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let files: Vec<(PathBuf, ElfFacts)> = entries
        .filter(|entry| entry.path().metadata().is_ok_and(|metadata| inodes.insert(metadata.ino())))
        .filter_map(|entry| {
            Some((entry.path().to_owned(), ElfFacts::read(&open_regular_file(entry.path()).ok()?).ok()??))
        })
        .filter(|(_, facts)| facts.kind.takes_run_path())
        .collect();
    let failed: Vec<_> =
        files.par_iter().filter(|(path, facts)| catch_unwind(|| sweep(path, facts)).is_err()).collect();
    println!("swept {} files", files.len());
    assert!(files.len() > 100);
    assert!(failed.is_empty(), "{:#?}", failed.iter().map(|(path, _)| path).collect::<Vec<_>>());
}

fn sweep(path: &Path, facts: &ElfFacts) {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(path, scratch.path("original")).unwrap();
    let fresh_copy = || scratch.sh("cat original > file; chmod +x file");
    fresh_copy();
    let loading = trace(&scratch, path, facts);
    let reading = (scratch.size("file") <= LARGEST_LINTED).then(|| ElfReport::of(&scratch, "file"));
    let most_growth = most_growth(&scratch);
    for wanted in [Some("/n".into()), Some(long_path(2000)), None] {
        let flags = wanted.as_ref().map_or("--remove-rpath".into(), |path| format!("--set-rpath '{path}'"));
        scratch.sh(&format!("fix {flags} --output copied file"));
        match &reading {
            Some(old) => drop(readelf::edit(
                &scratch,
                "file",
                old,
                &flags,
                wanted.map(|it| format!("RUNPATH {it}")).as_deref(),
            )),
            None => drop(scratch.sh(&format!("fix {flags} file"))),
        }
        assert_eq!(trace(&scratch, path, facts), loading, "{} {flags}", path.display());
        scratch.sh("cmp file copied");
        let growth = scratch.size("file") - scratch.size("original");
        assert!(growth <= most_growth, "{} {flags}: {growth} > {most_growth}", path.display());
        if reading.is_some() && [Machine::X86_64, Machine::I386].contains(&facts.machine) {
            scratch.sh("strip file");
            assert_eq!(trace(&scratch, path, facts), loading, "{} {flags}, stripped", path.display());
        }
        fresh_copy();
    }
}

/// What patchelf adds. In a program that is not PIE it shifts the whole file instead of copying tables, and some files
/// it refuses. There, the bound is the size of the tables that may move.
fn most_growth(scratch: &Scratch) -> u64 {
    let path = long_path(2000);
    let is_fixed = scratch.sh("readelf -h original").contains("EXEC (");
    let by_patchelf = if is_fixed { None } else { readelf::patchelf_growth(scratch, "original", &path) };
    let tables = || {
        let sizes =
            scratch.sh(r"llvm-size -A original | awk '/^\.(dyn|interp|note|hash|gnu\.hash)/ { print $2 }'");
        sizes.lines().map(|size| size.parse::<u64>().unwrap()).sum::<u64>() + 4096
    };
    by_patchelf.unwrap_or_else(tables) + readelf::PADDING
}

/// What the loader says when it maps and relocates the copy, and runs none of it. The old run path is
/// given as `LD_LIBRARY_PATH`, so that files which depend on it can be compared too.
fn trace(scratch: &Scratch, original: &Path, facts: &ElfFacts) -> String {
    let loader =
        if facts.machine == Machine::I386 { "/lib/ld-linux.so.2" } else { "/lib64/ld-linux-x86-64.so.2" };
    let through = if facts.interpreter.as_deref() == Some(loader) { "" } else { loader };
    let folder = original.parent().unwrap().to_string_lossy();
    let old = facts.run_path.clone().unwrap_or_default().to_string();
    let folders = old.replace("$ORIGIN", &folder).replace("${ORIGIN}", &folder);
    let script = format!(
        "LD_LIBRARY_PATH=$FOLDERS LD_TRACE_LOADED_OBJECTS=1 LD_BIND_NOW=1 LD_WARN=1 {through} ./file 2>&1"
    );
    let output = scratch.command(&script).env("FOLDERS", folders).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    let without_addresses: Vec<&str> = said.lines().flat_map(|line| line.split(" (0x").next()).collect();
    format!("{}\n{}", output.status, without_addresses.join("\n"))
}
