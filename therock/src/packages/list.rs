//! TheRock's `package.json`. Keys that have no effect on a package are ignored, as TheRock ignores them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use formats::model::{Format, Relation, RelationKind};
use planner::{PackageName, Spelled};
use rocpack_core::diagnostic::closest;
use rocpack_core::error::Refusal;
use rocpack_core::{Detail, Diagnostic, Place, codes, text_file};
use serde::Deserialize;
use serde_json::Value;

const TRUE_WORDS: [&str; 9] = ["1", "true", "t", "yes", "y", "on", "enable", "enabled", "found"];
/// Keys that are read in any letter case.
const FLAGS: [&str; 4] = ["Gfxarch", "Metapackage", "Postinstall", "DisablePackaging"];
const KEYS: &str = "Artifactory Architecture BuildArch Description_Short Description_Long Maintainer Homepage License \
    Vendor Section Group DEBDepends RPMRequires DEBRecommends RPMRecommends DEBSuggests RPMSuggests Provides \
    Conflicts Replaces Obsoletes";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct PackageRecord {
    pub package: PackageName,
    #[serde(rename = "Description_Short")]
    pub summary: Option<String>,
    #[serde(rename = "Description_Long")]
    pub description: Option<String>,
    pub maintainer: Option<String>,
    pub homepage: Option<String>,
    pub license: Option<String>,
    pub vendor: Option<String>,
    pub section: Option<String>,
    pub group: Option<String>,
    pub architecture: Option<String>,
    pub build_arch: Option<String>,
    #[serde(default)]
    pub artifactory: Vec<ArtifactUse>,
    /// Flags, whose keys have any letter case, and relations, whose keys depend on the format.
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

/// What a package takes of one artifact.
#[derive(Debug, Deserialize)]
pub struct ArtifactUse {
    #[serde(rename = "Artifact")]
    pub artifact: String,
    #[serde(rename = "Artifact_Gfxarch")]
    per_gpu: Option<Value>,
    #[serde(rename = "Artifact_Subdir")]
    pub subprojects: Vec<Subproject>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Subproject {
    pub name: String,
    pub components: Vec<String>,
}

pub fn load(path: &Path) -> Result<Vec<PackageRecord>> {
    let text = &text_file::read(path).map_err(Refusal::usage)?;
    serde_json::from_str(text).map_err(|error| {
        let lines_before: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = lines_before + error.column().saturating_sub(1);
        let place = Place::in_text(path.display(), text, at..at + 1);
        Refusal::usage(
            Diagnostic::new(codes::BAD_PACKAGE_LIST, error.to_string())
                .at(place)
                .help("the file is a JSON list of records, each with a `Package`"),
        )
    })
}

impl PackageRecord {
    pub fn flag(&self, key: &str) -> bool {
        self.others.iter().any(|(name, value)| name.eq_ignore_ascii_case(key) && is_true(value))
    }

    /// The keys that have no effect and look like one that has.
    pub fn misspelled_keys(&self) -> impl Iterator<Item = Detail> {
        let known = || KEYS.split_whitespace().chain(FLAGS);
        let is_known = move |key: &&String| {
            known().any(|name| name == *key) || FLAGS.iter().any(|flag| flag.eq_ignore_ascii_case(key))
        };
        self.others.keys().filter(move |key| !is_known(key)).filter_map(move |key| {
            let line = format!("{}: `{key}`; did you mean `{}`?", self.package, closest(key, known())?);
            Some(Detail::from(line).name(&self.package).name(key))
        })
    }

    pub fn is_meta(&self) -> bool {
        self.flag("Metapackage")
    }

    pub fn relations(&self, kind: RelationKind, format: Format) -> Result<Vec<Relation>> {
        let key = match (kind, format) {
            (RelationKind::Depends, Format::Deb) => "DEBDepends",
            (RelationKind::Depends, _) => "RPMRequires",
            (RelationKind::Recommends, Format::Deb) => "DEBRecommends",
            (RelationKind::Recommends, _) => "RPMRecommends",
            (RelationKind::Suggests, Format::Deb) => "DEBSuggests",
            (RelationKind::Suggests, _) => "RPMSuggests",
            (RelationKind::Replaces, Format::Deb) => "Replaces",
            (RelationKind::Replaces, _) => "Obsoletes",
            (RelationKind::Provides, _) => "Provides",
            (RelationKind::Conflicts, _) => "Conflicts",
            (RelationKind::PreDepends | RelationKind::Enhances | RelationKind::Breaks, _) => {
                return Ok(vec![]);
            }
        };
        parse_relations(self.others.get(key).unwrap_or(&Value::Null), format)
            .map_err(|why| self.invalid(key, why, r#"write a list such as ["libc6", "zlib1g (>= 1.2)"]"#))
    }

    pub fn invalid(&self, key: &str, why: impl std::fmt::Display, help: &str) -> anyhow::Error {
        let wrong = Diagnostic::new(codes::BAD_PACKAGE_LIST, format!("{key}: {why}"));
        Refusal::usage(wrong.at(Place::package(&self.package)).help(help))
    }
}

impl ArtifactUse {
    /// Overrides the record's `Gfxarch`.
    pub fn is_per_gpu(&self) -> Option<bool> {
        self.per_gpu.as_ref().map(is_true)
    }
}

fn is_true(value: &Value) -> bool {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    TRUE_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
}

/// TheRock pastes the items into a control or spec file, so one may be several relations, or RPM's `(a or b)`.
fn parse_relations(list: &Value, format: Format) -> Result<Vec<Relation>, String> {
    let items =
        Option::<Vec<String>>::deserialize(list).map_err(|error| error.to_string())?.unwrap_or_default();
    let texts = items.iter().flat_map(|item| item.split(',')).map(str::trim).filter(|text| !text.is_empty());
    texts
        .map(|text| {
            let choices = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text);
            Relation::parse(&choices.replace(" or ", "|"), Some(format))
        })
        .collect()
}
