//! Which artifacts go into which wheel. `manifests/tables/therock-wheels.toml` explains the keys.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, Place, TreePath, codes, text_file};
use serde::Deserialize;
use toml::{Table, Value};

use crate::artifact::ArtifactName;

const DEFAULTS: &str = include_str!("../../manifests/tables/therock-wheels.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Lists {
    pub opened_by_name: Vec<String>,
    pub core: RuntimeList,
    pub profiler: RuntimeList,
    pub libraries: RuntimeList,
    pub device: RuntimeList,
    pub devel: DevelList,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuntimeList {
    lib: Vec<String>,
    run: Vec<String>,
    dev: Vec<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub run_path: Vec<TreePath>,
    pub copies: BTreeMap<TreePath, TreePath>,
    scripts: Vec<String>,
    functions: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DevelList {
    pub artifacts: Vec<String>,
    pub with_kpack: Vec<String>,
}

impl Lists {
    /// Each key of `overrides` replaces the same key of the defaults.
    pub fn load(overrides: Option<&Path>) -> Result<Self> {
        let mut lists: Table = toml::from_str(DEFAULTS).expect("the table of wheels is valid");
        let Some(file) = overrides else { return Ok(lists.try_into().expect("it has every list")) };
        let refuse = |error: toml::de::Error| {
            let mistake = Diagnostic::new(codes::USAGE, error.message()).at(Place::file(file.display()));
            Refusal::usage(mistake.help("write the keys that the manual's page on wheels lists"))
        };
        for (key, value) in toml::from_str::<Table>(&text_file::read(file)?).map_err(refuse)? {
            match (lists.get_mut(&key), value) {
                (Some(Value::Table(defaults)), Value::Table(keys)) => defaults.extend(keys),
                (_, value) => drop(lists.insert(key, value)),
            }
        }
        lists.try_into().map_err(refuse)
    }
}

impl RuntimeList {
    pub fn takes(&self, artifact: &ArtifactName) -> bool {
        let lists = [("lib", &self.lib), ("run", &self.run), ("dev", &self.dev)];
        lists
            .iter()
            .any(|(component, names)| artifact.component == *component && names.contains(&artifact.name))
    }

    /// Each command, with the function of the template's `_cli` that it calls.
    pub fn commands(&self) -> impl Iterator<Item = (String, String)> {
        let function =
            |script: &String| self.functions.get(script).cloned().unwrap_or(script.replace('-', "_"));
        self.scripts.iter().map(move |script| (script.clone(), function(script)))
    }
}
