//! A release's bill of materials, as SPDX 2.3 JSON with the files and the libraries of each package.
//!
//! It holds no time or path of the run, so it is as reproducible as the packages are.

mod files;
mod libraries;

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use rocpack_core::error::Advise;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use files::inventories_in;

use super::inventory::Inventories;
use crate::index;
use crate::index::{Index, Record};
use crate::model::{Format, RelationKind};

pub const FILE_NAME: &str = "sbom.spdx.json";
const DOCUMENT: &str = "SPDXRef-DOCUMENT";
const UNKNOWN: &str = "NOASSERTION";

/// A release can have a million files, which are too many to hold as loose JSON values.
#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    head: Value,
    packages: Vec<Value>,
    files: files::Numbers<'a>,
}

pub fn write(index: &Index, inventories: &Inventories) -> Result<Vec<u8>> {
    let records = &index.artifacts;
    let numbers = files::Numbers::new(records.iter().filter_map(|it| inventories.get(&it.sha256)).flatten());
    let mut packages = Vec::new();
    for (number, record) in records.iter().enumerate() {
        let mut package = package(number, record);
        if let Some(files) = inventories.get(&record.sha256) {
            package["filesAnalyzed"] = json!(true);
            package["packageVerificationCode"]["packageVerificationCodeValue"] =
                json!(files::verification_code(files));
            package["hasFiles"] = json!(numbers.identifiers(files));
        }
        packages.push(package);
    }
    let (libraries, mut relationships) = libraries::describe(records);
    packages.extend(libraries);
    relationships.extend(among_packages(records));

    let projects: BTreeSet<_> = records.iter().map(|record| record.project.as_str()).collect();
    let newest = records.iter().map(|record| record.mtime).max().unwrap_or(0);
    let created = jiff::Timestamp::from_second(newest.try_into().unwrap_or(i64::MAX))
        .with_context(|| format!("{} dates a package {newest} seconds after 1970", index::FILE_NAME))
        .advise("fetch it again; or move it away, and pack again")?;
    let digest = hex::encode(Sha256::digest(serde_json::to_vec(&packages)?));
    let head = json!({
        "spdxVersion": "SPDX-2.3",
        "dataLicense": "CC0-1.0",
        "SPDXID": DOCUMENT,
        "name": format!("Release of {}", Vec::from_iter(projects).join(", ")),
        "documentNamespace": format!("https://spdx.org/spdxdocs/rocpack-{digest}"),
        "creationInfo": {
            "created": created.to_string(),
            "creators": [concat!("Tool: rocpack-", env!("CARGO_PKG_VERSION"))],
        },
        "hasExtractedLicensingInfos": own_licenses(records),
        "relationships": relationships,
    });
    let document = Document { head, packages, files: numbers };
    Ok((serde_json::to_string(&document)? + "\n").into_bytes())
}

/// An identifier may hold only letters, digits, dots and dashes, so the number keeps names apart.
fn identifier(number: usize, record: &Record) -> String {
    let name = record.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("SPDXRef-{number}-{name}-{}", record.format)
}

fn package(number: usize, record: &Record) -> Value {
    let mut package = json!({
        "SPDXID": identifier(number, record),
        "name": record.name,
        "versionInfo": record.version.to_string(),
        "packageFileName": record.file_name,
        "summary": record.summary,
        "supplier": supplier(&record.maintainer),
        "downloadLocation": UNKNOWN,
        "filesAnalyzed": false,
        "checksums": [{ "algorithm": "SHA256", "checksumValue": record.sha256 }],
        "licenseConcluded": UNKNOWN,
        "licenseDeclared": expression(record).map_or(UNKNOWN.to_owned(), |license| license.to_string()),
        "copyrightText": UNKNOWN,
        "primaryPackagePurpose": if record.format == Format::Tgz { "ARCHIVE" } else { "INSTALL" },
    });
    // SPDX takes only a URL here.
    if let Some(homepage) = record.homepage.as_ref().filter(|url| url.contains("://") && !url.contains(' ')) {
        package["homepage"] = json!(homepage);
    }
    if let Some(license) = record.license.as_ref().filter(|_| expression(record).is_none()) {
        package["licenseComments"] = json!(format!("Declared as: {license}"));
    }
    package
}

/// SPDX writes an address in round brackets, so the name can have none.
fn supplier(maintainer: &str) -> String {
    let plain = maintainer.replace(['(', ')'], "");
    match plain.trim() {
        "" => UNKNOWN.to_owned(),
        plain => format!("Organization: {}", plain.replace('<', "(").replace('>', ")")),
    }
}

fn expression(record: &Record) -> Option<spdx::Expression> {
    let mode = spdx::ParseMode { allow_deprecated: true, ..spdx::ParseMode::STRICT };
    spdx::Expression::parse_mode(record.license.as_ref()?, mode).ok()
}

/// A `LicenseRef-` must be defined in the document that uses it.
fn own_licenses(records: &[Record]) -> Vec<Value> {
    let expressions: Vec<_> = records.iter().filter_map(expression).collect();
    let licenses =
        expressions.iter().flat_map(|expression| expression.requirements()).map(|term| &term.req.license);
    let names: BTreeSet<_> =
        licenses.filter(|license| license.id().is_none()).map(ToString::to_string).collect();
    let define = |name| json!({ "licenseId": name, "extractedText": "See the package's licence files." });
    names.into_iter().map(define).collect()
}

fn relate(from: &str, kind: &str, to: &str) -> Value {
    json!({ "spdxElementId": from, "relationshipType": kind, "relatedSpdxElement": to })
}

fn among_packages(records: &[Record]) -> Vec<Value> {
    let numbered = || records.iter().enumerate().map(|(number, record)| (identifier(number, record), record));
    let by_name: HashMap<_, _> =
        numbered().map(|(id, record)| ((record.format, &record.distro, record.name.as_str()), id)).collect();
    let mut relationships = Vec::new();
    for (id, record) in numbered() {
        relationships.push(relate(DOCUMENT, "DESCRIBES", &id));
        let needs = [RelationKind::PreDepends, RelationKind::Depends].map(|kind| record.relations.get(&kind));
        let names = needs.into_iter().flatten().flatten().filter_map(|need| need.split(' ').next());
        let siblings: BTreeSet<_> =
            names.filter_map(|name| by_name.get(&(record.format, &record.distro, name))).collect();
        relationships.extend(siblings.into_iter().map(|sibling| relate(&id, "DEPENDS_ON", sibling)));
    }
    relationships
}
