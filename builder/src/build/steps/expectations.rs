//! Holds a build to the manifest's `expect` tables. A project that lacks a library often goes on without it, and
//! would ship under the usual name with a feature missing.

use std::path::Path;

use planner::Stage;
use rocpack_core::{Diagnostic, Globs, codes};
use rpath_fixer::ElfFacts;
use walkdir::WalkDir;

use crate::build::cmake::cache::Cache;
use crate::build::cmake::options;
use crate::manifest::{Expectation, Options, Project};

pub fn of_cache(project: &Project, with_tests: bool, cache: &Cache) -> Vec<Diagnostic> {
    findings(project, with_tests, |expectation| {
        let unmet = expectation.cache.iter().filter_map(|(name, wanted)| {
            let found = cache.get(name);
            let wanted_as = match wanted {
                "ON" => "a true value",
                "OFF" => "a false value",
                "" => "no value",
                text => text,
            };
            let line = format!("{name} is {}; expected {wanted_as}", found.unwrap_or("not set"));
            (!Options::agrees(wanted, found.unwrap_or_default())).then_some(line)
        });
        unmet.collect()
    })
}

pub fn of_links(project: &Project, with_tests: bool, stages: &[Stage]) -> Vec<Diagnostic> {
    findings(project, with_tests, |expectation| {
        if expectation.links.is_empty() {
            return vec![];
        }
        let binaries: Vec<_> =
            stages.iter().flat_map(|stage| binaries(&stage.folder, &expectation.files)).collect();
        if binaries.is_empty() {
            return vec![format!(
                "no program or library matches {}",
                expectation.files.patterns().join(", ")
            )];
        }
        let mut unmet = vec![];
        for pattern in expectation.links.patterns() {
            let soname = Globs::new([pattern]).expect("it is one of a valid list");
            let lacking =
                binaries.iter().filter(|(_, facts)| !facts.needed.iter().any(|it| soname.matches(it)));
            unmet.extend(lacking.map(|(path, _)| format!("{path} does not link {pattern}")));
        }
        unmet
    })
}

fn findings(
    project: &Project,
    with_tests: bool,
    unmet: impl Fn(&Expectation) -> Vec<String>,
) -> Vec<Diagnostic> {
    let options = options::with_test_options(project, with_tests);
    let chosen = project.recipe.expect.iter().filter(|expectation| expectation.condition.holds(&options));
    let findings = chosen.filter_map(|expectation| {
        let help = expectation.help.as_deref().unwrap_or("install what it needs, and see CMake's output");
        let cause = format!("{} is built without {}", project.name, expectation.name);
        Diagnostic::new(codes::MISSING_FEATURE, cause).details(unmet(expectation)).help(help).if_any()
    });
    findings.collect()
}

/// The ELF files of a stage that match, with their paths below it.
fn binaries(stage: &Path, globs: &Globs) -> Vec<(String, ElfFacts)> {
    let entries = WalkDir::new(stage).sort_by_file_name().into_iter().flatten();
    let binaries = entries.filter(|entry| !entry.file_type().is_dir()).filter_map(|entry| {
        let below = entry.path().strip_prefix(stage).ok().filter(|below| globs.matches(below))?;
        let facts = ElfFacts::read(&std::fs::File::open(entry.path()).ok()?).ok()??;
        Some((below.display().to_string(), facts))
    });
    binaries.collect()
}
