//! What a project's CMake code can see, and CMake does not watch: the names that it may glob, the files and
//! environment variables that it reads, and the commit that it asks git for.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use rocpack_core::process;

use super::digest::Digest;
use super::snapshot::Snapshot;

/// These differ between shells, and not between builds.
const INCIDENTAL_VARIABLES: [&str; 6] = ["PATH", "LD_LIBRARY_PATH", "PWD", "HOME", "USER", "DESTDIR"];

/// What the code mentions, whether or not it reaches that line.
#[derive(Default)]
struct Mentions {
    variables: BTreeSet<String>,
    file_names: BTreeSet<String>,
    git: bool,
}

pub fn digest(source: &Path, sources: &Snapshot) -> Digest {
    let names: Vec<_> = sources.paths().filter(|path| !is_litter(path)).collect();
    let mut mentions = Mentions::default();
    for path in names.iter().filter(|path| is_code(path)) {
        mentions.add(&String::from_utf8_lossy(&std::fs::read(source.join(path)).unwrap_or_default()));
    }
    let is_read = |name: &str| name.starts_with("VERSION") || mentions.file_names.contains(name);
    let read = sources.digest_of(|path| is_code(path) || is_read(file_name(path)));
    let values: Vec<_> = mentions.variables.iter().map(std::env::var_os).collect();
    let commit = mentions.git.then(|| {
        let describe = ["describe", "--always", "--tags", "--long"];
        process::output(Command::new("git").args(describe).current_dir(source)).ok()
    });
    Digest::of(&(names, read, values, commit))
}

impl Mentions {
    fn add(&mut self, code: &str) {
        let variables = code.split("ENV{").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        self.variables
            .extend(variables.filter(|name| !INCIDENTAL_VARIABLES.contains(name)).map(str::to_owned));
        let reads = ["(READ", "(STRINGS"].into_iter().flat_map(|command| code.split(command).skip(1));
        let paths = reads.filter_map(|rest| rest.split_whitespace().next());
        self.file_names.extend(paths.map(|path| file_name(path.trim_matches('"')).to_owned()));
        self.git |= ["GIT_EXECUTABLE", "COMMAND git "].iter().any(|words| code.contains(words));
    }
}

fn is_code(path: &str) -> bool {
    file_name(path) == "CMakeLists.txt" || path.ends_with(".cmake")
}

/// Editors' swap files and backups come and go.
fn is_litter(path: &str) -> bool {
    path.starts_with('.') || path.contains("/.") || path.ends_with('~')
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
