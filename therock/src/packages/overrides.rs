//! `rocpack-overrides.toml`, beside `package.json`: what the artifacts alone cannot tell about a package.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use formats::model::Relation;
use planner::{Relations, Varying};
use rocpack_core::codes::Code;
use rocpack_core::error::{Refusal, suggest};
use rocpack_core::{Allow, Diagnostic, Place, codes, text_file};
use serde::Deserialize;
use toml::Spanned;

const FILE_NAME: &str = "rocpack-overrides.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overrides {
    /// The system packages that hold libraries, by soname, as in a manifest.
    pub libraries: BTreeMap<String, Varying<Relation>>,
    /// By the name of a record.
    package: BTreeMap<Spanned<String>, PackageOverrides>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PackageOverrides {
    pub allow: Vec<Allow>,
    pub depends: Relations,
    /// Records, system packages or sonames.
    pub omit_depends: Vec<String>,
}

impl Overrides {
    /// The file is optional. `records` are the names that it may have tables for.
    pub fn beside(package_list: &Path, records: &[&str]) -> Result<Self> {
        let path = package_list.with_file_name(FILE_NAME);
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = text_file::read(&path).map_err(Refusal::usage)?;
        let invalid = |cause: &str, span| {
            Diagnostic::new(codes::BAD_OVERRIDES, cause).at(Place::in_text(path.display(), &text, span))
        };
        let overrides: Self = toml::from_str(&text)
            .map_err(|error| Refusal::usage(invalid(error.message(), error.span().unwrap_or_default())))?;
        match overrides.package.keys().find(|name| !records.contains(&name.get_ref().as_str())) {
            Some(name) => {
                let unknown = invalid(&format!("package.json has no record `{name}`"), name.span());
                Err(Refusal::usage(unknown.help(suggest(name.get_ref(), records.iter().copied()))))
            }
            None => Ok(overrides),
        }
    }

    pub fn of(&self, record: &str) -> PackageOverrides {
        self.package.get(record).cloned().unwrap_or_default()
    }
}

/// The planner's help names manifest keys and options of `pack`, which this command does not have.
pub fn with_own_help(finding: Diagnostic) -> Diagnostic {
    let Ok(code @ Code { can_be_allowed: true, .. }) = finding.code.parse() else { return finding };
    let help = match code {
        codes::UNDECLARED_DEPENDENCY => return finding,
        _ if !finding.blocks() => None,
        codes::UNRESOLVED_LIBRARY => Some(format!(
            "add the artifact that has the library, or name its system package under [libraries] in {FILE_NAME}"
        )),
        Code { name, .. } => Some(format!(
            "fix the artifact; to accept this, pass `--allow {name}`, or write allow = [\"{name}\"] under \
             [package.RECORD] in {FILE_NAME}, beside package.json"
        )),
    };
    Diagnostic { help, ..finding }
}
