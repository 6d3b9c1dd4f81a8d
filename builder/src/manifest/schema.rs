//! The JSON Schema of a manifest. It also finds unknown keys, and tells which type a key belongs to.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use formats::distro::DistroEntry;
use planner::{ProjectSpec, Settings};
use rocpack_core::diagnostic::closest;
use rocpack_core::{Diagnostic, codes};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value as Json, json};
use toml::Spanned;

use super::keys::{ProjectKeys, Recipe, ReleaseKeys, Strings};
use super::matrix::Matrix;
use super::sources::Sources;
use super::tree::Value;
use super::{suggest, tree};

/// A file with more unknown keys than this is no manifest.
const MAX_REPORTED: usize = 20;

/// A rocpack manifest: what to build, and how to package it.
#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "rocpack manifest")]
#[expect(dead_code, reason = "only its schema is used")]
struct File {
    /// Embedded manifests or .toml files that this one builds on.
    extends: Strings,
    release: ReleaseTable,
    /// Build keys for every project.
    build: Recipe,
    project: Vec<ProjectTable>,
    /// What `--variant NAME` changes.
    variant: BTreeMap<String, VariantTable>,
    matrix: Matrix,
    /// Distributions beyond the embedded ones, or changes to those. `rocpack distro` writes such a table.
    distro: Vec<DistroEntry>,
    /// The packages that provide each soname.
    libraries: BTreeMap<String, Json>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "only its schema is used")]
struct ReleaseTable {
    #[serde(flatten)]
    building: ReleaseKeys,
    #[serde(flatten)]
    packaging: Settings,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = allow_package_switch)]
#[expect(dead_code, reason = "only its schema is used")]
struct ProjectTable {
    #[serde(flatten)]
    project: ProjectKeys,
    #[serde(flatten)]
    recipe: Recipe,
    #[serde(flatten)]
    packaging: ProjectSpec,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "only its schema is used")]
struct VariantTable {
    /// Variants that are applied before this one.
    inherits: Strings,
    /// `false` for options that must never reach users. `pack` and `release` then refuse the variant.
    ship: bool,
    /// Changes to `[release]`.
    release: ReleaseTable,
    /// Changes to single projects.
    project: BTreeMap<String, ProjectTable>,
    #[serde(flatten)]
    recipe: Recipe,
}

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let settings = inlined().with_transform(RecursiveTransform(allow_overlay));
    settings.into_generator().into_root_schema_for::<File>()
});

pub fn schema() -> Schema {
    SCHEMA.clone()
}

fn inlined() -> SchemaSettings {
    SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true)
}

fn allow_package_switch(project: &mut Schema) {
    if let Some(package) = project.pointer_mut("/properties/package") {
        let switch =
            json!({ "type": "boolean", "description": "False builds the project without shipping it." });
        *package = json!({ "anyOf": [package.take(), switch] });
    }
}

/// Any table may only add to one that it extends, and a named one may take its namesake out.
fn allow_overlay(table: &mut Schema) {
    table.remove("required");
    if let Some(Json::Object(keys)) = table.get_mut("properties")
        && keys.contains_key("name")
    {
        let description = "Takes out the table of this name that an extended manifest has.";
        keys.insert("remove".to_owned(), json!({ "type": "boolean", "description": description }));
    }
}

/// Moves the keys that `T` has out of `table`.
pub fn take<T: JsonSchema>(table: &mut Value) -> Value {
    let schema = inlined().into_generator().into_root_schema_for::<T>();
    tree::split_off(table, |key| schema.as_value()["properties"].get(key).is_some())
}

pub fn unknown_keys(documents: &[Value], sources: &Sources) -> Vec<Diagnostic> {
    let mut unknown = vec![];
    documents.iter().for_each(|document| walk(document, SCHEMA.as_value(), &mut unknown));
    unknown.sort_by_key(|(key, _)| key.span().start);
    let reported = unknown.into_iter().take(MAX_REPORTED).map(|(key, table)| {
        sources
            .error(key.span(), codes::UNKNOWN_KEY, format!("unknown key `{key}`"))
            .help(help(key.get_ref(), table))
    });
    reported.collect()
}

/// Collects each unknown key, with the schema of its table.
fn walk<'a>(value: &'a Value, schema: &'a Json, unknown: &mut Vec<(Spanned<&'a str>, &'a Json)>) {
    let forms = forms(schema);
    if let Some(item_schema) = forms.iter().find_map(|form| form.get("items")) {
        tree::items(Some(value)).iter().for_each(|item| walk(item, item_schema, unknown));
    }
    for (key, value) in tree::entries(value) {
        let named = forms.iter().find_map(|form| form["properties"].get(key.get_ref()));
        let other = forms.iter().find_map(|form| Some((form.get("additionalProperties")?, *form)));
        match (named, other) {
            (None, Some((Json::Bool(false), table))) => unknown.push((key, table)),
            (Some(schema), _) | (None, Some((schema, _))) => walk(value, schema, unknown),
            (None, None) => {}
        }
    }
}

/// A schema and all of its alternatives.
fn forms(schema: &Json) -> Vec<&Json> {
    let alternatives = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
    std::iter::once(schema).chain(alternatives.flatten().flat_map(forms)).collect()
}

fn help(key: &str, table: &Json) -> String {
    let known = || table["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    let project = "/properties/project/items";
    let homes = [
        ("at the top of the file, before any table", String::new()),
        ("in [release]", "/properties/release".to_owned()),
        ("in [[project]]", project.to_owned()),
        ("in [project.test]", format!("{project}/properties/test")),
        ("in [[project.package]]", format!("{project}/properties/package/anyOf/0/items")),
    ];
    let home = homes.iter().find(|(_, table)| SCHEMA.pointer(&format!("{table}/properties/{key}")).is_some());
    match (closest(key, known()), home) {
        (None, Some((place, _))) => format!("`{key}` belongs {place}"),
        _ => suggest(key, known()),
    }
}
