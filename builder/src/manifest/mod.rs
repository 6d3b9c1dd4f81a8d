//! Reads a manifest, and resolves it into the concrete values that the builder and the planner take.
//!
//! The TOML stays a tree of values with spans for as long as it can: `extends`, variants and variables all
//! work on that tree. Only then is each table parted between the builder's types and the planner's, by their
//! schemas. So a key that is added to either is known here at once, and every error has its line.

mod distros;
mod expand;
mod file;
mod folders;
mod keys;
mod matrix;
mod needs;
mod options;
mod order;
mod project;
mod recipe;
mod revision;
mod schema;
mod scope;
mod sources;
mod tree;
mod variants;
mod version;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use planner::Settings;
use rocpack_core::error::{Refusal, suggest};
use rocpack_core::{Diagnostic, Place, Prefix};

pub use expand::escape;
pub use file::{DEFAULT_NAME, embedded_names};
pub use folders::Folders;
pub use keys::{Filter, Generator, Recipe, Sanitizer, Tests};
pub use matrix::Cell;
pub use needs::{Dependency, Expectation, Version};
pub use options::{Define, Options};
pub use project::{Origin, Project};
pub use recipe::NO_LAUNCHER;
pub use revision::{Revision, checkout_of};
pub use schema::schema;
pub use scope::PROGRAM_FOLDERS;
pub use version::{is_in_cmake as has_cmake_version, missing as no_version, read as read_version};

use keys::ReleaseKeys;
use scope::Scope;
use sources::Sources;
use tree::Value;

/// A manifest and all that it extends, merged. Every key in it is known.
pub struct Manifest {
    sources: Sources,
    root: Value,
}

/// What the command line chooses of a manifest. Paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub variants: Vec<String>,
    /// Optional projects.
    pub with: Vec<String>,
    pub defines: Vec<Define>,
    pub source_root: Option<PathBuf>,
    /// Where projects' sources are, whatever the manifest says. `--build-in` mounts them elsewhere.
    pub moved: BTreeMap<String, MovedSource>,
    /// What git would say of them, where there is no git to ask.
    pub revisions: BTreeMap<String, Revision>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct MovedSource {
    pub folder: PathBuf,
    /// See [`Project::root`].
    pub root: PathBuf,
}

/// `[release]`, as the chosen variants leave it.
#[derive(Clone, Debug, Default)]
pub struct Release {
    pub settings: Settings,
    pub base: Option<PathBuf>,
    pub base_prefix: Option<Prefix>,
    /// Whether the manifest sets `prefix`, which then wins over the one that a ROCm version gives.
    pub names_prefix: bool,
    /// The chosen variants, joined by `+`.
    variant: Option<String>,
    /// Added to the packages' release: the chosen variants, less the one that sets `name-suffix`.
    pub mark: Option<String>,
    /// The chosen variant that forbids packages, if one does.
    pub unshippable: Option<Place>,
    with: Vec<String>,
}

impl Release {
    pub fn variant_name(&self) -> &str {
        self.variant.as_deref().unwrap_or(variants::DEFAULT)
    }

    pub fn base_prefix(&self) -> &Prefix {
        self.base_prefix.as_ref().unwrap_or(&self.settings.prefix)
    }
}

/// Reads the manifest at `path`, the `rocpack.toml` in that folder, or the embedded manifest of that name.
pub fn load(path: Option<&Path>) -> Result<Manifest> {
    let path = path.unwrap_or(Path::new(DEFAULT_NAME));
    let (sources, documents) = Sources::read(path).map_err(Refusal::usage)?;
    let unknown = schema::unknown_keys(&documents, &sources);
    if !unknown.is_empty() {
        return Err(Refusal::Usage(unknown).into());
    }
    let mut root = tree::empty(documents.last().map_or(0..0, Value::span));
    for mut document in documents {
        needs::spell_out(&mut document);
        tree::merge(&mut root, document, &sources).map_err(Refusal::usage)?;
    }
    needs::prune(&mut root);
    let manifest = Manifest { sources, root };
    manifest.define_distros().map_err(Refusal::usage)?;
    manifest.check_outline().and_then(|()| manifest.check_variants()).map_err(Refusal::usage)?;
    manifest.cells().map_err(Refusal::usage)?;
    Ok(manifest)
}

impl Manifest {
    pub fn release(&self, selection: &Selection) -> Result<Release> {
        self.resolve_release(selection).map_err(Refusal::usage)
    }

    /// The files that it was read from, the named one first. Embedded ones are left out.
    pub fn paths(&self) -> Vec<&Path> {
        self.sources.files().map(|file| &*file.identity).filter(|path| path.is_absolute()).collect()
    }

    /// Whether the named manifest is an embedded one.
    pub fn is_embedded(&self) -> bool {
        self.sources.files().next().is_some_and(|file| file.identity.is_relative())
    }

    /// The environment variables that its values read.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let uses = self.sources.files().flat_map(|file| file.text.split("${env:").skip(1));
        uses.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
    }

    fn resolve_release(&self, selection: &Selection) -> Result<Release, Diagnostic> {
        let mut table = self.table("release");
        if let Some(libraries) = self.root.get_ref().get("libraries") {
            tree::insert(&mut table, "libraries", libraries.clone());
        }
        let variants = self.variants(&selection.variants)?;
        for variant in &variants {
            if let Some(changes) = variant.get_ref().get("release") {
                tree::merge(&mut table, changes.clone(), &self.sources)?;
            }
        }
        Scope::outside_projects(&self.sources, selection).expand(&mut table)?;
        if let Some(base) = tree::get_mut(&mut table, "base") {
            self.sources.anchor(base, None);
        }
        tree::strings(table.get_ref().get("with")).try_for_each(|name| self.expect_project(&name))?;
        let keys: ReleaseKeys = self.sources.deserialize(schema::take::<ReleaseKeys>(&mut table))?;
        Ok(Release {
            names_prefix: table.get_ref().get("prefix").is_some(),
            settings: self.sources.deserialize(table)?,
            base: keys.base,
            base_prefix: keys.base_prefix,
            variant: variants::label(&selection.variants),
            mark: self.mark(&selection.variants, &variants),
            unshippable: variants::forbids_packages(&variants).map(|span| self.sources.place(span)),
            with: keys.with,
        })
    }

    /// A copy of a top-level table, which is empty if the manifest has none.
    fn table(&self, key: &str) -> Value {
        self.root.get_ref().get(key).cloned().unwrap_or_else(|| tree::empty(self.root.span()))
    }
}

/// Whether `name` can name a folder and a job in a CI matrix.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
}
