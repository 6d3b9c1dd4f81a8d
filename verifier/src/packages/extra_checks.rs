//! Tests that the user adds to anybody's packages, with `--smoke` and `--checks`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::model::{Check, Checks, Waiver};
use regex::regex;
use rocpack_core::error::{Refusal, bad_option, suggest};
use rocpack_core::{Diagnostic, Globs, Place, codes, text_file};
use serde::Deserialize;

use super::TestPackage;

#[derive(Clone, Debug, Default)]
pub struct ExtraChecks {
    /// Run with all packages installed.
    pub for_all: Checks,
    /// Each for the packages that a pattern matches.
    by_package: Vec<(String, Globs, Checks)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ChecksFile {
    smoke: Vec<String>,
    check: Vec<Check>,
    package: Vec<PackageTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PackageTable {
    name: String,
    #[serde(default)]
    smoke: Vec<String>,
    #[serde(default)]
    check: Vec<Check>,
    #[serde(default)]
    waiver: Vec<Waiver>,
}

impl ExtraChecks {
    /// Each of `smoke` is `COMMAND` or `PACKAGE:COMMAND`.
    pub fn read(smoke: &[String], files: &[PathBuf]) -> Result<Self> {
        let mut extra = Self::default();
        for text in smoke {
            let scoped = regex!(r"(?s)^([\w.+*?-]+):(.*)").captures(text).map(|parts| parts.extract::<2>().1);
            let command = scoped.map_or(text.as_str(), |[_, command]| command).trim();
            if command.is_empty() {
                return Err(bad_option("--smoke", "the command is empty; write COMMAND or PACKAGE:COMMAND"));
            }
            let checks = Checks { smoke: vec![command.to_owned()], ..Checks::default() };
            match scoped {
                Some([pattern, _]) => extra.add(pattern, checks).map_err(Refusal::usage)?,
                None => extra.for_all.extend(&checks),
            }
        }
        files.iter().try_for_each(|file| extra.add_file(file)).map_err(Refusal::usage)?;
        Ok(extra)
    }

    pub(super) fn add_to(&self, mut package: TestPackage) -> TestPackage {
        for (_, glob, checks) in &self.by_package {
            if glob.matches(package.name()) {
                package.checks.extend(checks);
            }
        }
        package
    }

    /// A mistyped name would leave its tests out in silence.
    pub(crate) fn ensure_all_match(&self, names: &[&str]) -> Result<()> {
        let unmatched =
            self.by_package.iter().find(|(_, glob, _)| !names.iter().any(|name| glob.matches(name)));
        let Some((pattern, ..)) = unmatched else { return Ok(()) };
        let cause = format!("there are tests for `{pattern}`, but no such package is being verified");
        Err(Refusal::usage(
            Diagnostic::new(codes::BAD_CHECK, cause).help(suggest(pattern, names.iter().copied())),
        ))
    }

    fn add(&mut self, pattern: &str, checks: Checks) -> Result<(), Diagnostic> {
        let glob = Globs::new([pattern]).map_err(|why| Diagnostic::new(codes::BAD_CHECK, why))?;
        self.by_package.push((pattern.to_owned(), glob, checks));
        Ok(())
    }

    fn add_file(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let text = text_file::read(path)?;
        let help =
            "the file has `smoke`, `[[check]]` and `[[package]]`, as the manual's page on verification shows";
        let refusal = |cause: &str, place| Diagnostic::new(codes::BAD_CHECK, cause).at(place).help(help);
        let file: ChecksFile = toml::from_str(&text).map_err(|error| {
            refusal(error.message(), Place::in_text(path.display(), &text, error.span().unwrap_or_default()))
        })?;
        if file.smoke.is_empty() && file.check.is_empty() && file.package.is_empty() {
            return Err(refusal("the file has no test", Place::file(path.display())));
        }
        let folder = Path::new(".").join(path).with_file_name("");
        self.for_all.extend(&Checks::gather(&file.smoke, &file.check, &folder)?);
        file.package.into_iter().try_for_each(|PackageTable { name, smoke, check, waiver }| {
            let waivers =
                [(name.clone(), waiver)].into_iter().filter(|(_, waivers)| !waivers.is_empty()).collect();
            self.add(&name, Checks { waivers, ..Checks::gather(&smoke, &check, &folder)? })
        })
    }
}
