//! An RPM's header in the terms of the package model.

use std::collections::BTreeMap;

use anyhow::Result;
use rpm::{Dependency, DependencyFlags as Flags, IndexTag};

use super::Headers;
use crate::model::{
    Bound, ChangelogEntry, Comparison, Hook, Metadata, Relation, RelationKind, Target, Version,
};

const SCRIPTS: [(Hook, IndexTag); 6] = [
    (Hook::PreTransaction, IndexTag::RPMTAG_PRETRANS),
    (Hook::PreInstall, IndexTag::RPMTAG_PREIN),
    (Hook::PostInstall, IndexTag::RPMTAG_POSTIN),
    (Hook::PreRemove, IndexTag::RPMTAG_PREUN),
    (Hook::PostRemove, IndexTag::RPMTAG_POSTUN),
    (Hook::PostTransaction, IndexTag::RPMTAG_POSTTRANS),
];

const COMPARISONS: [(&str, Flags, Comparison); 5] = [
    ("<", Flags::LESS, Comparison::Less),
    ("<=", Flags::LE, Comparison::AtMost),
    ("=", Flags::EQUAL, Comparison::Equal),
    (">=", Flags::GE, Comparison::AtLeast),
    (">", Flags::GREATER, Comparison::Greater),
];

pub fn describe(headers: &Headers) -> Result<Metadata> {
    let text = |value: Result<&str, rpm::Error>| value.ok().map(str::to_owned);
    let script = |(hook, tag)| Some((hook, text(headers.header.get_entry_data_as_string(tag))?));
    Ok(Metadata {
        name: headers.get_name()?.to_owned(),
        version: Version {
            epoch: headers.get_epoch().ok(),
            upstream: headers.get_version()?.to_owned(),
            release: text(headers.get_release()),
        },
        architecture: text(headers.get_arch()).unwrap_or_default(),
        summary: text(headers.get_summary()).unwrap_or_default(),
        description: text(headers.get_description()).unwrap_or_default(),
        maintainer: text(headers.get_packager()).unwrap_or_default(),
        vendor: text(headers.get_vendor()),
        homepage: text(headers.get_url()),
        license: text(headers.get_license()),
        section: text(headers.get_group()).unwrap_or_default(),
        relations: relations(headers)?,
        scripts: SCRIPTS.into_iter().filter_map(script).collect(),
        relocatable: headers.header.entry_is_present(IndexTag::RPMTAG_PREFIXES),
        changelog: (headers.iter_changelog_entries()?)
            .filter_map(|entry| ChangelogEntry::from_rpm(&entry.name, entry.timestamp, &entry.description))
            .collect(),
        ..Metadata::default()
    })
}

/// Without what every RPM says: that it provides itself, and which features it needs of rpm.
fn relations(headers: &Headers) -> Result<BTreeMap<RelationKind, Vec<Relation>>> {
    let (early, requires) = (headers.get_requires()?.into_iter())
        .filter(|dependency| !dependency.name.starts_with("rpmlib("))
        .partition(|dependency| dependency.flags.intersects(Flags::PREREQ | Flags::SCRIPT_PRE));
    let name = headers.get_name()?;
    let mut provides = headers.get_provides()?;
    provides.retain(|dependency| dependency.name != name);
    let lists: [(RelationKind, Vec<Dependency>); 8] = [
        (RelationKind::PreDepends, early),
        (RelationKind::Depends, requires),
        (RelationKind::Recommends, headers.get_recommends()?),
        (RelationKind::Suggests, headers.get_suggests()?),
        (RelationKind::Enhances, headers.get_enhances()?),
        (RelationKind::Provides, provides),
        (RelationKind::Conflicts, headers.get_conflicts()?),
        (RelationKind::Replaces, headers.get_obsoletes()?),
    ];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    Ok(lists.map(|(kind, list)| (kind, list.into_iter().map(relation).collect())).collect())
}

fn relation(Dependency { name, flags, version }: Dependency) -> Relation {
    let sense = flags & (Flags::LESS | Flags::EQUAL | Flags::GREATER);
    let comparison = COMPARISONS.iter().find(|(_, flags, _)| *flags == sense);
    let bound = comparison.map(|&(_, _, comparison)| Bound { comparison, version });
    Relation(alternatives(&name).unwrap_or_else(|| vec![Target { name, bound }]))
}

/// The targets of `(a or b >= 1)`. Any other rich dependency stays one name.
fn alternatives(rich: &str) -> Option<Vec<Target>> {
    let target = |text: &str| {
        let (name, bound) = match *text.split_whitespace().collect::<Vec<_>>() {
            [name] => (name, None),
            [name, operator, version] => {
                let &(_, _, comparison) = COMPARISONS.iter().find(|(known, ..)| *known == operator)?;
                (name, Some(Bound { comparison, version: version.to_owned() }))
            }
            _ => return None,
        };
        (!name.starts_with('(')).then(|| Target { name: name.to_owned(), bound })
    };
    rich.strip_prefix('(')?.strip_suffix(')')?.split(" or ").map(target).collect()
}
