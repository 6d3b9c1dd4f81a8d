//! The prose of a package: what the manifest says, or a plain default.

use components::split::PackageId;
use formats::model::{Metadata, one_line};

use super::changelog;
use crate::plan::by_format::NativeFormat;
use crate::plan::release::{Release, Status};
use crate::{Architecture, PackageSet};

/// lintian and rpmlint both want lines of fewer than 80 columns.
const COLUMNS: usize = 78;

/// All of a package's metadata that does not follow from its files.
pub fn describe(
    release: &Release,
    package: PackageId,
    architecture: Architecture,
    maintainer: &str,
    set: PackageSet,
) -> Metadata {
    let (settings, project) = (release.settings(), &release.project_of(package).spec);
    let (spec, facts) = (&release.packages[package].spec, release.facts_of(package));
    let is_debug = matches!(release.packages[package].status, Status::Debug { .. });
    let line = |own: &Option<String>, fallback: &Option<String>| {
        [own, fallback].into_iter().flatten().map(|text| one_line(text)).find(|text| !text.is_empty())
    };

    let of_project =
        line(&project.summary, &None).unwrap_or_else(|| format!("Files of the {} project", project.name));
    let part = spec
        .name
        .strip_prefix(project.name.as_str())
        .map(|part| part.trim_start_matches('-'))
        .filter(|part| !part.is_empty());
    let summary = part.map_or(of_project.clone(), |part| format!("{of_project} ({part})"));
    let written =
        [&spec.description, &project.description].into_iter().flatten().find(|text| !text.trim().is_empty());
    let format = NativeFormat::of(set.format);
    let default_section = if is_debug { format.debug_section } else { format.section };
    let (version, maintainer) =
        (release.version(release.packages[package].project, set), one_line(maintainer));
    Metadata {
        name: release.name(package, set),
        changelog: changelog::of_package(facts, &version, &maintainer),
        version,
        architecture: architecture.spelled(set.format).to_owned(),
        summary: line(&spec.summary, &None).unwrap_or(summary),
        description: written.map_or_else(|| default_description(release, package), |text| paragraphs(text)),
        maintainer,
        vendor: line(&settings.vendor, &None),
        homepage: line(&project.homepage, &settings.homepage),
        license: line(&project.license, &settings.license),
        license_text: facts.license_text.clone(),
        section: line(&spec.section, &None).unwrap_or(default_section.to_owned()),
        relocatable: !is_debug && !release.prefix().below_root().is_root(),
        ..Metadata::default()
    }
}

fn default_description(release: &Release, package: PackageId) -> String {
    let (project, version) = (&release.project_of(package).spec.name, &release.facts_of(package).version);
    let what = match release.packages[package].status {
        Status::Debug { .. } => "holds debug information for",
        _ if !release.packages[package].spec.claims_files() => "brings in the packages of",
        _ => "holds files of",
    };
    paragraphs(&format!("This package {what} {project} {version}, which installs in {}.", release.prefix()))
}

/// Breaks long lines between words. Indented ones are shown as they are, so they stay whole.
fn paragraphs(text: &str) -> String {
    let text = text.trim_matches(['\r', '\n']).replace(|c: char| c.is_control() && c != '\n', " ");
    let mut lines = Vec::new();
    for mut line in text.lines().map(str::trim_end) {
        while let Some(space) = break_in(line) {
            lines.push(&line[..space]);
            line = line[space..].trim_start();
        }
        lines.push(line);
    }
    lines.join("\n")
}

/// The last space that leaves a short line, or else the one after a long first word.
fn break_in(line: &str) -> Option<usize> {
    if line.len() <= COLUMNS || line.starts_with(' ') {
        return None;
    }
    line.as_bytes()[..=COLUMNS].iter().rposition(|&byte| byte == b' ').or_else(|| line.find(' '))
}
