//! The libraries that packages need from outside their release, and the copies of such libraries that they bundle.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{UNKNOWN, identifier, relate};
use crate::index::Record;

/// An SPDX package for each soname, and the relationships of `records` to them.
pub fn describe(records: &[Record]) -> (Vec<Value>, Vec<Value>) {
    let (mut packages, mut relationships) = (Vec::new(), Vec::new());
    type Sonames = fn(&Record) -> &BTreeSet<String>;
    let kinds: [(_, _, _, Sonames); 2] = [
        ("Needed", "DEPENDS_ON", "Comes from the system or from ROCm.", |record| &record.libraries.needed),
        ("Bundled", "CONTAINS", "A library that the package holds for its own use.", |record| {
            &record.libraries.bundled
        }),
    ];
    for (kind, relationship, comment, sonames) in kinds {
        for (number, soname) in BTreeSet::from_iter(records.iter().flat_map(sonames)).into_iter().enumerate()
        {
            let id = format!("SPDXRef-{kind}-{number}");
            let users = records.iter().enumerate().filter(|(_, record)| sonames(record).contains(soname));
            relationships
                .extend(users.map(|(number, record)| relate(&identifier(number, record), relationship, &id)));
            packages.push(json!({
                "SPDXID": id,
                "name": soname,
                "comment": comment,
                "downloadLocation": UNKNOWN,
                "filesAnalyzed": false,
                "primaryPackagePurpose": "LIBRARY",
            }));
        }
    }
    (packages, relationships)
}
