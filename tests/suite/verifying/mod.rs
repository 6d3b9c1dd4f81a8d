//! Install tests: packages that dpkg-deb, rpmbuild and CPack have made are given to `rocpack verify`.

mod checks;
mod consumers;
mod engines;
mod faults;
mod python;
mod real;
mod results;
mod safety;
mod surroundings;
mod upgrades;
mod waivers;

use std::path::Path;
use std::process::Command;

use formats::index::Outcome;
use verifier::{Report, Verdict};

use crate::support;
use crate::support::{Run, Scratch, checkout};

const ALL: &str = "(all together)";

/// Runs a script that has the functions of `packages.sh` and `faults.sh`.
#[track_caller]
fn make(scratch: &Scratch, script: &str) -> support::Outcome {
    let folder = checkout("tests/suite/verifying");
    let folder = shlex::try_quote(folder.to_str().unwrap()).unwrap();
    scratch.sh(&format!("source {folder}/packages.sh; source {folder}/faults.sh\n{script}"))
}

fn cache() -> std::path::PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

fn command(scratch: &Scratch, arguments: &str) -> Command {
    scratch.rocpack(&format!("verify {arguments}"))
}

#[track_caller]
fn verify(scratch: &Scratch, arguments: &str, status: i32) -> Verdicts {
    Verdicts::of(&command(scratch, &format!("{arguments} --json")).exits(status))
}

/// Verifies what must fail, and has the shell that opens read `typed`.
#[track_caller]
fn with_shell(scratch: &Scratch, arguments: &str, typed: &str) -> support::Outcome {
    scratch.write("typed", format!("{typed}\nexit\n"));
    scratch.command("sh").args(["-c", &format!("\"$ROCPACK\" verify {arguments} --shell <typed")]).exits(1)
}

/// The archive of the minimal root, for tests that need a root of their own.
fn root_archive() -> std::path::PathBuf {
    let scratch = Scratch::new();
    make(&scratch, "deb out empty 1");
    verify(&scratch, "out --scenario install", 0);
    let entries =
        fs_err::read_dir(cache().join("rocpack/verify")).unwrap().map(|entry| entry.unwrap().path());
    let finished = entries.filter(|path| !path.file_name().unwrap().to_string_lossy().starts_with("scratch"));
    finished.map(|path| path.join("root.tar")).find(|path| path.exists()).unwrap()
}

struct Verdicts(Report);

impl Verdicts {
    fn of(run: &support::Outcome) -> Self {
        Self(serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}\n{}", run.stdout, run.stderr)))
    }

    /// Each as `FORMAT PACKAGE SCENARIO`.
    fn all(&self) -> impl Iterator<Item = (String, &Verdict)> {
        self.0.verdicts().map(|(group, row, verdict)| {
            (format!("{} {} {}", group.format, row.package, verdict.name()), verdict)
        })
    }

    #[track_caller]
    fn has(&self, cell: &str, outcome: Outcome, cause: &str) -> &Self {
        let found = self.all().find(|(name, _)| name == cell).map(|(_, verdict)| verdict);
        let is_so = found.is_some_and(|verdict| {
            verdict.outcome == outcome && verdict.cause.as_deref().unwrap_or("").contains(cause)
        });
        assert!(is_so, "{cell} is not {outcome:?} with {cause:?}: {found:#?}\n{}", self.0.table());
        self
    }

    #[track_caller]
    fn passed(&self, cell: &str) -> &Self {
        self.has(cell, Outcome::Passed, "")
    }

    #[track_caller]
    fn failed(&self, cell: &str, cause: &str) -> &Self {
        self.has(cell, Outcome::Failed, cause)
    }

    #[track_caller]
    fn not_run(&self, cell: &str, cause: &str) -> &Self {
        self.has(cell, Outcome::NotRun, cause)
    }
}
