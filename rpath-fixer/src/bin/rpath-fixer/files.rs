//! patchelf's flags, for named files.

use std::collections::HashMap;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;
use rpath_fixer::{ElfFacts, ElfKind, Error, RunPath};
use rpath_fixer::{copy_with_run_path, is_library_on_host, open_regular_file, set_run_path};

use crate::args::Args;
use crate::failure;

pub fn run(args: &Args, out: &mut impl Write) -> io::Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    let mut fail = |path: &Path, error: Error| {
        failure::of_file(path, &error);
        status = ExitCode::FAILURE;
    };
    let mut files = Files::default();
    for path in &args.paths {
        match read(path) {
            Ok(facts) => {
                print(args, &facts, out)?;
                if args.edits_files() {
                    files.add(path, facts).unwrap_or_else(|error| fail(path, error.into()));
                }
            }
            Err(error) => fail(path, error),
        }
    }
    let results: Vec<_> = files.all.par_iter().with_max_len(1).map(|file| edit(args, file)).collect();
    for (file, result) in files.all.iter().zip(results) {
        result.unwrap_or_else(|error| fail(file.given, error));
    }
    Ok(status)
}

struct NamedFile<'a> {
    given: &'a Path,
    /// Those of its hard links that were named, with symlinks followed.
    names: Vec<PathBuf>,
    facts: ElfFacts,
}

/// Each file once, however often it is named: `lib*.so*` names most libraries three times.
#[derive(Default)]
struct Files<'a> {
    all: Vec<NamedFile<'a>>,
    by_inode: HashMap<(u64, u64), usize>,
}

impl<'a> Files<'a> {
    fn add(&mut self, given: &'a Path, facts: ElfFacts) -> io::Result<()> {
        let (name, metadata) = (given.canonicalize()?, given.metadata()?);
        let position = *self.by_inode.entry((metadata.dev(), metadata.ino())).or_insert(self.all.len());
        match self.all.get_mut(position) {
            Some(file) if file.names.contains(&name) => {}
            Some(file) => file.names.push(name),
            None => self.all.push(NamedFile { given, names: vec![name], facts }),
        }
        Ok(())
    }
}

/// Scripts take patchelf's failure to mean that a file is not dynamic, so this fails for the same files.
fn read(path: &Path) -> Result<ElfFacts, Error> {
    let facts = ElfFacts::read(&open_regular_file(path)?)?.ok_or(Error::NotElf)?;
    if facts.kind.takes_run_path() || facts.kind == ElfKind::Loader {
        Ok(facts)
    } else {
        Err(Error::TakesNoRunPath(facts.kind))
    }
}

fn print(args: &Args, facts: &ElfFacts, out: &mut impl Write) -> io::Result<()> {
    let soname = facts.soname.clone().filter(|_| args.print_soname);
    let run_path = args.print_rpath.then(|| facts.run_path.clone().unwrap_or_default().to_string());
    let needed = facts.needed.iter().filter(|_| args.print_needed);
    soname.iter().chain(&run_path).chain(needed).try_for_each(|line| writeln!(out, "{line}"))
}

fn edit(args: &Args, file: &NamedFile) -> Result<(), Error> {
    let wanted = wanted(args, &file.facts);
    match args.output.as_ref().filter(|output| !output.canonicalize().is_ok_and(|real| real == file.names[0]))
    {
        Some(output) => copy_with_run_path(file.given, output, wanted.as_ref()),
        None => set_run_path(&file.names, wanted.as_ref()).map(drop),
    }
}

fn wanted(args: &Args, facts: &ElfFacts) -> Option<RunPath> {
    let parse = |text: &String| RunPath::parse(args.tag(), text).entries;
    let old = facts.run_path.as_ref().map(|run_path| run_path.entries.clone());
    let entries = match (&args.set_rpath, &args.add_rpath) {
        (Some(text), _) => parse(text),
        (_, Some(text)) => [old.unwrap_or_default(), parse(text)].concat(),
        _ if args.shrink_rpath => shrink(old?, facts, args.allowed_rpath_prefixes.as_deref()),
        _ => return None,
    };
    Some(RunPath { tag: args.tag(), entries })
}

/// Keeps relative entries, and each allowed one that is the first to supply some needed library.
fn shrink(mut entries: Vec<String>, facts: &ElfFacts, prefixes: Option<&str>) -> Vec<String> {
    let is_allowed = |entry: &str| {
        prefixes.is_none_or(|all| all.split_terminator(':').any(|prefix| entry.starts_with(prefix)))
    };
    let mut missing = facts.needed.clone();
    entries.retain(|entry| {
        let is_supplied = |name: &mut String| is_library_on_host(&Path::new(entry).join(name), facts.machine);
        !entry.starts_with('/') || (is_allowed(entry) && missing.extract_if(.., is_supplied).count() > 0)
    });
    entries
}
