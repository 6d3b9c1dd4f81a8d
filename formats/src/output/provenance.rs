//! A release's provenance: in-toto statements with SLSA's predicate, one to a line.
//!
//! It is a function of the index alone. Each build that wrote packages of the release has a statement, and the
//! packages that were made from finished trees share one.

use anyhow::Result;
use serde_json::{Value, json};

use crate::build_record::{BuildRecord, ProjectRecord};
use crate::index::{Index, Record};

pub const FILE_NAME: &str = "provenance.intoto.jsonl";

pub fn write(index: &Index) -> Result<Vec<u8>> {
    let build_of =
        |record: &Record| index.builds.iter().find(|build| build.files.contains(&record.file_name));
    let mut lines = Vec::new();
    for build in index.builds.iter().map(Some).chain([None]) {
        let records: Vec<_> = index.artifacts.iter().filter(|record| build_of(record) == build).collect();
        if !records.is_empty() {
            serde_json::to_writer(&mut lines, &statement(&records, build))?;
            lines.push(b'\n');
        }
    }
    Ok(lines)
}

fn statement(records: &[&Record], build: Option<&BuildRecord>) -> Value {
    let subject =
        |record: &&Record| json!({ "name": record.file_name, "digest": { "sha256": record.sha256 } });
    let version = build.map_or(env!("CARGO_PKG_VERSION"), |build| &build.rocpack);
    json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": records.iter().map(subject).collect::<Vec<_>>(),
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": build.map_or_else(|| of_tree(records), of_build),
            "runDetails": { "builder": { "id": "urn:rocpack:builder", "version": { "rocpack": version } } },
        },
    })
}

/// rocpack did not see these files being built, so it claims only that it packed them.
fn of_tree(records: &[&Record]) -> Value {
    let projects: std::collections::BTreeSet<_> = records.iter().map(|record| &record.project).collect();
    json!({ "buildType": "urn:rocpack:pack:v1", "externalParameters": { "projects": projects } })
}

fn of_build(build: &BuildRecord) -> Value {
    let base = build.base.iter().map(|base| json!({ "name": "base", "digest": { "rocpackTree": base } }));
    let system = build.system.packages.iter().map(|(name, version)| {
        json!({ "name": name, "uri": format!("pkg:generic/{}@{}", escape(name), escape(version)) })
    });
    let dependencies: Vec<_> = build.projects.iter().filter_map(sources).chain(base).chain(system).collect();
    json!({
        "buildType": "urn:rocpack:build:v1",
        "externalParameters": { "arguments": build.arguments, "environment": build.environment },
        "internalParameters": { "system": build.system.name, "clean": build.system.clean, "projects": build.projects },
        "resolvedDependencies": dependencies,
    })
}

/// The commit alone would hide changes that were not committed.
fn sources(project: &ProjectRecord) -> Option<Value> {
    let commit = project.commit.iter().map(|commit| ("gitCommit".to_owned(), json!(commit)));
    let tree = project.sources.iter().map(|tree| ("rocpackTree".to_owned(), json!(tree)));
    let digest: serde_json::Map<_, _> = commit.chain(tree).collect();
    (!digest.is_empty()).then(|| json!({ "name": project.name, "digest": digest }))
}

/// For a package URL.
fn escape(text: &str) -> String {
    text.replace('+', "%2B").replace('^', "%5E")
}
