//! Install tests: packages that dpkg-deb, rpmbuild and CPack have made are given to `rocpack verify`.

mod checks;
mod consumers;
mod engines;
mod faults;
mod gate;
mod matrix;
mod published;
mod python;
mod real;
mod rest_of_rocm;
mod results;
mod reuse;
mod safety;
mod upgrades;
mod waivers;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use formats::index::Outcome;
use verifier::{Report, Verdict};

use crate::support;
use crate::support::{Run, Scratch, checkout};

const ALL: &str = "(all together)";

/// Runs a script that has the functions of `packages.sh` and `faults.sh`.
#[track_caller]
pub fn make(scratch: &Scratch, script: &str) -> support::Outcome {
    let folder = checkout("tests/suite/verifying");
    let folder = shlex::try_quote(folder.to_str().unwrap()).unwrap();
    scratch.sh(&format!("source {folder}/packages.sh; source {folder}/faults.sh\n{script}"))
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
fn root_archive() -> PathBuf {
    static ARCHIVE: LazyLock<PathBuf> = LazyLock::new(|| {
        let (scratch, archive) =
            (Scratch::new(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("minimal-root.tar"));
        if !archive.exists() {
            let made = r#""$0.$$" && mv "$0.$$" "$0""#;
            let script = format!("mmdebstrap --quiet --variant=apt --format=tar bookworm {made}");
            scratch.command("sh").args(["-c", &script]).arg(&archive).succeeds();
        }
        archive
    });
    ARCHIVE.clone()
}

/// A root of `tests/make-system.sh`.
fn system(name: &str) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("systems");
    Command::new(checkout("tests/make-system.sh")).arg(&folder).arg(name).succeeds();
    folder.join(name).display().to_string()
}

/// The code of the error that ends a run.
#[track_caller]
fn refusal(scratch: &Scratch, arguments: &str, status: i32) -> String {
    let findings = command(scratch, &format!("{arguments} --json")).exits(status).json();
    eprintln!("{arguments}: {}", findings["findings"][0]["cause"]);
    findings["findings"][0]["code"].as_str().unwrap().to_owned()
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

    /// The codes of the findings that fail the run.
    fn errors(&self) -> Vec<&str> {
        self.0
            .findings
            .iter()
            .filter(|finding| finding.blocks())
            .map(|finding| finding.code.as_str())
            .collect()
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
