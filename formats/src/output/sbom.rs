//! A release's bill of materials, as SPDX 2.3 JSON with one package for each file of the release.
//!
//! It is a function of the index alone, so it is as reproducible as the packages are.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use rocpack_core::error::Advise;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::index::{FILE_NAME, Index, Record};
use crate::model::{Format, RelationKind};

const DOCUMENT: &str = "SPDXRef-DOCUMENT";
const UNKNOWN: &str = "NOASSERTION";

pub fn sbom(index: &Index) -> Result<Vec<u8>> {
    let records = &index.artifacts;
    let packages: Vec<_> =
        records.iter().enumerate().map(|(number, record)| package(number, record)).collect();
    let projects: BTreeSet<_> = records.iter().map(|record| record.project.as_str()).collect();
    let newest = records.iter().map(|record| record.mtime).max().unwrap_or(0);
    let created = jiff::Timestamp::from_second(newest.try_into().unwrap_or(i64::MAX))
        .with_context(|| format!("{FILE_NAME} dates a package {newest} seconds after 1970"))
        .advise("fetch it again; or move it away, and pack again")?;
    let digest = hex::encode(Sha256::digest(serde_json::to_vec(&packages)?));
    let document = json!({
        "spdxVersion": "SPDX-2.3",
        "dataLicense": "CC0-1.0",
        "SPDXID": DOCUMENT,
        "name": format!("Release of {}", Vec::from_iter(projects).join(", ")),
        "documentNamespace": format!("https://spdx.org/spdxdocs/rocpack-{digest}"),
        "creationInfo": {
            "created": created.to_string(),
            "creators": [concat!("Tool: rocpack-", env!("CARGO_PKG_VERSION"))],
        },
        "packages": packages,
        "hasExtractedLicensingInfos": own_licenses(records),
        "relationships": relationships(records),
    });
    Ok((serde_json::to_string_pretty(&document)? + "\n").into_bytes())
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

fn relationships(records: &[Record]) -> Vec<Value> {
    let relate = |from: &str, kind: &str, to: &str| json!({ "spdxElementId": from, "relationshipType": kind, "relatedSpdxElement": to });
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
