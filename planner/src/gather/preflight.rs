//! Finds the mistakes in a manifest that no single value shows, and that need no built file to be seen.

use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, Place, Prefix, codes};

use super::environment;
use crate::input::package_set;
use crate::plan::packages::user_script::UserScript;
use crate::{Input, PackageSpec, Project};

/// Looks at no stage, so it can run before the build does.
pub fn preflight(input: &Input) -> Result<()> {
    package_set::chosen(&input.settings)?;
    environment::source_date_epoch()?;
    let packages = || input.projects.iter().flat_map(|project| &project.spec.packages);
    refuse_duplicates(packages().map(|spec| spec.name.as_str()))?;
    let mut mistakes = Vec::new();
    for project in &input.projects {
        let place = Place::package(&project.spec.name);
        let of_project = project_mistakes(project).chain(missing_license(project, input));
        mistakes.extend(of_project.map(|mistake| mistake.at(place.clone())));
        for spec in &project.spec.packages {
            let place = Place::package(&spec.name);
            mistakes.extend(
                package_mistakes(spec, &input.settings.prefix)
                    .into_iter()
                    .map(|mistake| mistake.at(place.clone())),
            );
            let scripts = spec.scripts.by_hook().into_iter().flat_map(|(_, files)| files.values());
            let scripts = scripts.filter_map(|file| unless_unbuilt(file, project, input));
            mistakes.extend(scripts.filter_map(|file| UserScript::read(&file).err()));
        }
    }
    if mistakes.is_empty() { Ok(()) } else { Err(Refusal::Usage(mistakes).into()) }
}

pub fn refuse_duplicates<'a>(names: impl Iterator<Item = &'a str>) -> Result<()> {
    let Some(name) = names.duplicates().next() else { return Ok(()) };
    let mistake = Diagnostic::new(codes::DUPLICATE_PACKAGE, format!("two packages are named `{name}`"));
    Err(Refusal::usage(mistake.help("rename one of them")))
}

fn mistake(cause: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::new(codes::BAD_PACKAGE, cause).help(help)
}

/// Where `file` is, unless the build has yet to make it. The step that reads it says if it never came.
fn unless_unbuilt(file: &Path, project: &Project, input: &Input) -> Option<PathBuf> {
    let file = project.manifest_dir.join(file);
    let is_built = absolute(&input.work_dir).is_ok_and(|work_dir| file.starts_with(work_dir));
    (!is_built || file.exists()).then_some(file)
}

fn missing_license(project: &Project, input: &Input) -> Option<Diagnostic> {
    let file = unless_unbuilt(project.spec.license_file.as_ref()?, project, input)?;
    let cause = format!("there is no licence file {}", file.display());
    (!file.is_file()).then(|| mistake(cause, "`license-file` is relative to the manifest"))
}

fn project_mistakes(project: &Project) -> impl Iterator<Item = Diagnostic> {
    let spec = &project.spec;
    let rests = spec
        .packages
        .iter()
        .filter(|package| package.rest && package.exclude.is_empty())
        .map(|package| &package.name)
        .collect_vec();
    [
        (spec.split && !spec.packages.is_empty()).then(|| {
            mistake("`split = true` and package tables both say how to split", "keep one of the two")
        }),
        (rests.len() > 1).then(|| {
            mistake(format!("{} all have `rest = true`", rests.iter().join(", ")), "keep it in one")
        }),
        spec.packages
            .iter()
            .any(|package| package.name.is_empty())
            .then(|| mistake("a package has no name", "give each a `name`")),
        (spec.epoch > i32::MAX as u32)
            .then(|| mistake("the epoch is more than dpkg can hold", "count it from 1")),
        spec.package_version.values().find(|version| !version.to_string().starts_with(char::is_numeric)).map(
            |version| {
                mistake(
                    format!("the package version `{version}` does not start with a digit"),
                    "write one such as 1.2.0",
                )
            },
        ),
    ]
    .into_iter()
    .flatten()
}

fn package_mistakes(spec: &PackageSpec, prefix: &Prefix) -> Vec<Diagnostic> {
    let mut mistakes = Vec::new();
    // In ld.so.conf the first starts a comment and the second a library type, and neither can be quoted.
    if let Some(special) = prefix.to_string().chars().find(|c| spec.ldconfig && "#=".contains(*c)) {
        let cause = format!("ldconfig cannot read the prefix {prefix}, because it has a `{special}`");
        mistakes.push(mistake(cause, "choose another prefix, or leave out `ldconfig`"));
    }
    if spec.split_from.as_ref() == Some(&spec.name) {
        mistakes.push(mistake("it is split from itself", "name the package that used to hold its files"));
    }
    for alternative in &spec.alternatives {
        let name = alternative.name();
        if name.is_empty()
            || name.starts_with('-')
            || name.contains(|c: char| c == '/' || c.is_whitespace() || c.is_control())
        {
            mistakes.push(mistake(
                format!("{name:?} cannot name an alternative"),
                "give it a `name` without spaces or slashes",
            ));
        }
    }
    mistakes
}
