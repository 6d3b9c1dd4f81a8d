//! `rocpack rebuild`: builds a release again from its record, and compares the bytes.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::Result;
use builder::build::recorded_variables;
use builder::clean_room::Handover;
use builder::manifest::Revision;
use formats::build_record::BuildRecord;
use formats::index::Index;
use itertools::Itertools;
use rocpack_core::error::{Refusal, failed};
use rocpack_core::event::Observer;
use rocpack_core::text::count;
use rocpack_core::{Diagnostic, codes, process};
use serde::Serialize;

use super::console::Console;
use super::typed;
use crate::report::rebuild::{Comparison, changed_inputs};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 the same bytes, 1 they differ or the build failed, 2 there is no build record."
)]
pub struct Args {
    /// The output folder of `pack` or `release`
    #[arg(default_value = "out", value_name = "DIR")]
    release: PathBuf,
    /// The folder to run the recorded command in [default: the recorded one, relative to DIR, or else this one]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Where to make the temporary work folder, which is kept if anything differs [default: TMPDIR]
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,
}

#[derive(Serialize)]
struct Rebuilt {
    same: bool,
    files: Vec<Comparison>,
    findings: Vec<Diagnostic>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let index = Index::read(&args.release)?.unwrap_or_default();
    if index.builds.is_empty() {
        let cause = format!("{} has no release.json with a build record", args.release.display());
        return Err(Refusal::usage(Diagnostic::new(codes::NO_BUILD_RECORD, cause)));
    }
    let parent = std::path::absolute(args.work_dir.clone().unwrap_or_else(std::env::temp_dir))?;
    fs_err::create_dir_all(&parent)?;
    let mut scratch = tempfile::Builder::new().prefix("rocpack-rebuild-").tempdir_in(parent)?;
    let (mut files, mut findings) = (vec![], vec![]);
    // With `--build-in distro`, one command has left a record for each system.
    let commands =
        index.builds.iter().chunk_by(|build| (&build.directory, &build.arguments, &build.environment));
    for (number, (_, builds)) in commands.into_iter().enumerate() {
        let (builds, work) = (builds.collect_vec(), scratch.path().join(number.to_string()));
        let built = args.build_again(builds[0], &work, console);
        scratch.disable_cleanup(
            built.is_err() && !rocpack_core::interrupt::is_requested() && work.join("work").exists(),
        );
        let again = built?;
        for build in builds {
            let twin =
                again.builds.iter().find(|twin| twin.files.iter().any(|file| build.files.contains(file)));
            findings.extend(twin.or(again.builds.first()).and_then(|twin| changed_inputs(build, twin)));
            for record in index.artifacts.iter().filter(|record| build.files.contains(&record.file_name)) {
                files.push(Comparison::of(record, &args.release, &work.join("out"), console)?);
            }
        }
    }
    let unrecorded = index.artifacts.iter().filter(|it| !files.iter().any(|file| file.file == it.file_name));
    files.extend(unrecorded.map(Comparison::unrecorded).collect_vec());
    console.findings(&findings);
    let differing = files.iter().filter(|file| !file.same).count();
    scratch.disable_cleanup(differing > 0);
    let verdict = match differing {
        0 => format!("Reproduced {}, byte for byte", count(files.len(), "file")),
        _ => format!(
            "Not reproduced: {differing} of {}. The rebuild is in {}",
            count(files.len(), "file"),
            scratch.path().display()
        ),
    };
    let rebuilt = Rebuilt { same: differing == 0, files, findings };
    console
        .result(&rebuilt, || rebuilt.files.iter().map(Comparison::describe).chain([verdict]).join("\n"))?;
    Ok(if rebuilt.same { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    /// Runs the recorded command with a new work folder and no compiler cache, and gives the index that it writes.
    fn build_again(&self, build: &BuildRecord, work: &Path, console: &Console) -> Result<Index> {
        let mut command = Command::new(std::env::current_exe()?);
        command.current_dir(self.directory(build)?).arg("pack").args(&build.arguments);
        command.arg("--work-dir").arg(work.join("work")).arg("--out").arg(work.join("out"));
        command.args(typed::options(&["explain"], &["json"]).iter().map(typed::Typed::word));
        for name in recorded_variables() {
            command.env_remove(name);
        }
        let revisions = build.projects.iter().filter_map(|project| {
            Some((
                project.name.clone(),
                Revision { commit: project.commit.clone()?, date: project.source_date_epoch },
            ))
        });
        let handover = Handover { revisions: revisions.collect(), ..Handover::default() };
        command.envs(&build.environment).env(Handover::VARIABLE, handover.to_json()?);
        command
            .env("CCACHE_DISABLE", "1")
            .env("SCCACHE_RECACHE", "1")
            .stdin(Stdio::null())
            .stdout(Stdio::null());
        let assignments = build.environment.iter().map(|(name, value)| format!("{name}={value}"));
        let words = assignments.chain(["rocpack pack".to_owned()]).chain(build.arguments.clone());
        console.step("Rebuilding", &words.collect_vec().join(" "));
        if !process::run(&mut command, None)?.success() {
            return Err(failed("the recorded build has failed", "see its messages above").into());
        }
        Ok(Index::read(&work.join("out"))?.unwrap_or_default())
    }

    /// The first folder in which the recorded manifest is found.
    fn directory(&self, build: &BuildRecord) -> Result<PathBuf> {
        let manifest = build.arguments.iter().find(|word| !word.starts_with('-'));
        let manifest = manifest.map_or(builder::manifest::DEFAULT_NAME, String::as_str);
        let usual = [self.release.join(&build.directory), ".".into()];
        let candidates = self.from.clone().map_or(usual.to_vec(), |from| vec![from]);
        let is_embedded = builder::manifest::embedded_names().any(|name| name == manifest);
        candidates.into_iter().find(|it| it.join(manifest).exists() || is_embedded && it.is_dir()).ok_or_else(
            || {
                let missing = Diagnostic::new(
                    codes::NO_BUILD_RECORD,
                    format!("cannot find the recorded manifest {manifest}"),
                );
                Refusal::usage(
                    missing.help("check out the recorded sources, and name their folder with --from"),
                )
            },
        )
    }
}

/// Adds what only the command line knows. `variables` are those that the manifest reads.
pub fn complete(record: &mut BuildRecord, out: &Path, variables: &[String]) -> Result<()> {
    const NO_EFFECT: [&str; 7] = ["out", "sign", "work_dir", "jobs", "json", "quiet", "verbose"];
    record.arguments = typed::options(&["pack"], &NO_EFFECT).iter().map(typed::Typed::word).collect();
    let is_secret =
        |name: &&String| ["TOKEN", "SECRET", "PASSWORD", "KEY"].iter().any(|word| name.contains(word));
    let values = variables.iter().filter(|name| !is_secret(name));
    record.environment.extend(values.filter_map(|name| Some((name.clone(), std::env::var(name).ok()?))));
    let (here, out) = (std::env::current_dir()?, out.canonicalize().or_else(|_| std::path::absolute(out))?);
    let common = out.ancestors().position(|folder| here.starts_with(folder)).expect("both start at the root");
    let below = here.iter().skip(out.iter().count() - common);
    record.directory =
        std::iter::repeat_n("..".as_ref(), common).chain(below).collect::<PathBuf>().display().to_string();
    Ok(())
}
