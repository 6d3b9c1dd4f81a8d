//! `--build-in`: has `build`, `pack` or `release` done by a rocpack in each of the chosen systems.

use std::path::{Path, PathBuf};

use anyhow::Result;
use builder::build::{Request, WorkFolder};
use builder::clean_room::{BuildIn, CleanRoom, Target, Visit, advice_on_undeclared};
use builder::manifest::Release;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};
use serde_json::Value;

use super::console::Console;
use super::options::ManifestArgs;
use super::typed;

/// Options that name places on this machine, or that only this process can act on.
const NOT_PASSED: [&str; 7] = ["build_in", "work_dir", "base", "source_root", "out", "sign", "json"];

#[derive(clap::Args)]
pub struct BuildInArgs {
    /// Build in a clean system that has only the manifest's build-depends; `distro` means each of --distro
    #[arg(long, value_name = "DISTRO|IMAGE|ROOTFS", help_heading = "Building")]
    pub build_in: Option<BuildIn>,
}

/// The rocpack in a system has failed, and has said why.
#[derive(Debug)]
pub struct Reported {
    pub status: u8,
    pub findings: Vec<Diagnostic>,
}

/// What the systems have done. The work folder stays locked while it lives.
pub struct Done {
    pub release: Release,
    pub targets: Vec<Target>,
    /// For each target, its JSON result and its output folder.
    pub results: Vec<(Value, PathBuf)>,
    _work: WorkFolder,
}

impl Done {
    /// The first system's result, with the lists of all.
    pub fn joined(&self) -> Value {
        let mut joined = self.results[0].0.clone();
        for (name, list) in joined.as_object_mut().into_iter().flatten() {
            let later = self.results[1..].iter().filter_map(|(result, _)| result[name].as_array()).flatten();
            list.as_array_mut().into_iter().for_each(|list| list.extend(later.clone().cloned()));
        }
        joined
    }
}

/// `command` is the first words of the command line. `request` tells which dependencies and downloads apply.
pub fn run(
    place: &BuildIn,
    args: &ManifestArgs,
    command: &[&str],
    request: &Request,
    console: &Console,
) -> Result<Done> {
    let (manifest, mut release, projects, work) = args.resolve_without_base(console)?;
    let absent =
        projects.iter().flat_map(|project| &project.absent).filter(|it| it.is(codes::MISSING_SOURCE));
    if let absent @ [_, ..] = absent.cloned().collect::<Vec<_>>().as_slice() {
        return Err(Refusal::Usage(absent.to_vec()).into());
    }
    let network =
        request.dashboard.is_some() || !args.offline && projects.iter().any(|it| request.downloads(it));
    let targets = place.targets(&release.settings.distros)?;
    release.settings.distros = targets.iter().flat_map(|target| target.distros.clone()).collect();
    let mut results = vec![];
    for target in &targets {
        let room = CleanRoom::prepare(target, &projects, request, console)?;
        let folder = work.path().join("systems").join(target.folder_name());
        let mut visit = Visit::new(&room, &manifest, &projects, &folder, network)?;
        visit.handover.skips_archives = !results.is_empty();
        let mut words: Vec<_> =
            command.iter().chain(&["--json", "--work-dir", Visit::WORK]).map(ToString::to_string).collect();
        if command[0] != "build" {
            WorkFolder::clear(&folder.join("out"))?;
            words.push(format!("--out={}/out", Visit::WORK));
        }
        words.extend(
            release
                .base
                .as_ref()
                .map(|base| visit.share("base", base))
                .transpose()?
                .map(|it| format!("--base={it}")),
        );
        words.extend(target.distros.iter().map(|distro| format!("--distro={distro}")));
        words.extend(passed_options(command[0], &mut visit)?);
        console.step("Entering", &room.name);
        match visit.run(&words)? {
            (0, result) => results.push((result, folder.join("out"))),
            (status, mut result) => return Err(reported(status, result["findings"].take(), console)?.into()),
        }
    }
    Ok(Done { release, targets, results, _work: work })
}

fn passed_options(command: &str, visit: &mut Visit<'_>) -> Result<Vec<String>> {
    // Of the options of `release`, those for verifying stay here.
    let commands = if command == "release" { &["pack", "build"][..] } else { &[command] };
    let (mut words, mut last) = (vec![], vec!["--".to_owned()]);
    for (number, option) in typed::options(commands, &NOT_PASSED).into_iter().enumerate() {
        match option.id.as_str() {
            "distro" => {}
            "manifest" if visit.manifest.is_some() => {}
            _ if option.is_last => last.push(option.word()),
            id if id != "manifest" && option.is_path && Path::new(&option.value).exists() => {
                words.push(
                    option.with_value(&visit.share(&format!("option-{number}"), option.value.as_ref())?),
                );
            }
            _ => words.push(option.word()),
        }
    }
    words.extend(visit.manifest.clone());
    words.extend(Some(last).filter(|last| last.len() > 1).into_iter().flatten());
    Ok(words)
}

/// Adds the advice that only this machine can give, since it may have the package that the system lacks.
fn reported(status: u8, findings: Value, console: &Console) -> Result<Reported> {
    let mut findings: Vec<Diagnostic> = serde_json::from_value(findings)?;
    let failures = findings.iter().filter(|it| it.is(codes::CONFIGURE_FAILED) || it.is(codes::BUILD_FAILED));
    let advice =
        failures.filter_map(|failure| advice_on_undeclared(failure.details.iter().map(|line| &*line.text)));
    let advice: Vec<_> = advice.collect();
    console.findings(&advice);
    findings.extend(advice);
    Ok(Reported { status, findings })
}

impl std::fmt::Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.findings.iter().try_for_each(|finding| writeln!(f, "{finding}"))
    }
}

impl std::error::Error for Reported {}
