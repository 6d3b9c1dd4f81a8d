//! The list of known distributions.
//!
//! It belongs to the process, because names of distributions are keys and values all over a manifest and an
//! index, and serde gives their readers no context.

use std::path::Path;
use std::sync::{LazyLock, PoisonError, RwLock};

use itertools::Itertools;
use rocpack_core::text_file;
use serde::Deserialize;

use super::{Distro, DistroEntry, DistroFacts, DistroFile};
use crate::model::Artifact;

static EMBEDDED: LazyLock<Vec<Distro>> = LazyLock::new(|| {
    let table: DistroFile = toml::from_str(include_str!("../../manifests/tables/distros.toml"))
        .expect("the embedded table of distributions is valid");
    let mut known = Vec::<Distro>::new();
    for entry in table.distro {
        let like = known.iter().copied().find(|distro| entry.like.as_ref() == Some(&distro.name));
        known.push(Distro::keep(entry.resolve(like).expect("each embedded distribution is valid")));
    }
    known
});

static KNOWN: LazyLock<RwLock<Vec<Distro>>> = LazyLock::new(|| RwLock::new(EMBEDDED.clone()));

impl Distro {
    fn keep(facts: DistroFacts) -> Self {
        Self(Box::leak(Box::new(facts)))
    }

    pub fn embedded() -> impl DoubleEndedIterator<Item = Self> {
        EMBEDDED.iter().copied()
    }

    /// The embedded ones, then the user's.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        KNOWN.read().unwrap_or_else(PoisonError::into_inner).clone().into_iter()
    }

    /// Makes `entry` known from now on, in place of any distribution with its name.
    pub fn define(entry: DistroEntry) -> Result<Self, String> {
        let amended = Self::embedded().find(|distro| distro.name == entry.name);
        let like = match &entry.like {
            Some(like) if *like != entry.name || amended.is_none() => Some(like.parse()?),
            _ => amended,
        };
        let distro = Self::keep(DistroFacts { definition: Some(entry.clone()), ..entry.resolve(like)? });
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        match known.iter_mut().find(|other| other.name == distro.name) {
            Some(other) => *other = distro,
            None => known.push(distro),
        }
        Ok(distro)
    }

    /// What `--distro` takes: a name, or a TOML file whose last `[[distro]]` is meant.
    pub fn from_option(text: &str) -> Result<Self, String> {
        if !text.ends_with(".toml") {
            return text.parse();
        }
        let contents = text_file::read(Path::new(text)).map_err(|error| error.to_string())?;
        let file: DistroFile = toml::from_str(&contents).map_err(|error| format!("{text}: {error}"))?;
        let defined: Vec<_> = file.distro.into_iter().map(Self::define).try_collect()?;
        defined.last().copied().ok_or_else(|| format!("{text} has no [[distro]] table"))
    }

    /// The user's entries that a reader of the artifact's record needs, less their long lists of libraries.
    pub(crate) fn definitions(artifact: &Artifact) -> Vec<DistroEntry> {
        let scopes = artifact.checks.waivers.values().flatten().flat_map(|waiver| &waiver.scopes);
        let names = artifact.distro.iter().cloned().chain(scopes.map(ToString::to_string));
        let named =
            names.filter_map(|name| Self::all().find(|distro| distro.names().contains(name.as_str())));
        let needed = named.flat_map(|distro| distro.lineage().collect_vec().into_iter().rev());
        let entries = needed.filter_map(|distro| distro.0.definition.as_ref()).unique_by(|entry| &entry.name);
        let shortened = |entry| DistroEntry { libraries: [].into(), packages: [].into(), ..entry };
        entries.cloned().map(shortened).collect()
    }

    /// Defines the entries that the JSON of an index has kept, bar those whose names the user has defined since.
    pub(crate) fn recall(index: &[u8]) -> Result<(), String> {
        let index: serde_json::Value = serde_json::from_slice(index).map_err(|error| error.to_string())?;
        let records = index["artifacts"].as_array().into_iter().flatten();
        for entry in records.filter_map(|record| record["distro-entries"].as_array()).flatten() {
            let entry = DistroEntry::deserialize(entry).map_err(|error| error.to_string())?;
            if !Self::all().any(|distro| distro.name == entry.name && distro.definition.is_some()) {
                Self::define(entry)?;
            }
        }
        Ok(())
    }
}
