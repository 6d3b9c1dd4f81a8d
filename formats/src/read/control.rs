//! A DEB's control file (deb-control(5)).

use anyhow::{Context, Result, bail, ensure};

use super::limits;
use crate::model::{Bound, Comparison, Metadata, Relation, RelationKind, Target, Version};

const RELATIONS: [(&str, RelationKind); 9] = [
    ("pre-depends", RelationKind::PreDepends),
    ("depends", RelationKind::Depends),
    ("recommends", RelationKind::Recommends),
    ("suggests", RelationKind::Suggests),
    ("enhances", RelationKind::Enhances),
    ("provides", RelationKind::Provides),
    ("conflicts", RelationKind::Conflicts),
    ("breaks", RelationKind::Breaks),
    ("replaces", RelationKind::Replaces),
];

pub fn parse(text: &str) -> Result<Metadata> {
    limits::within(text.len() as u64, limits::HEADER, "bytes in its control file")?;
    let mut metadata = Metadata::default();
    for (name, value) in fields(text)? {
        match name.to_ascii_lowercase().as_str() {
            "package" => metadata.name = value,
            "version" => metadata.version = Version::split(&value),
            "architecture" => metadata.architecture = value,
            "maintainer" => metadata.maintainer = value,
            "homepage" => metadata.homepage = Some(value),
            "section" => metadata.section = value,
            "description" => (metadata.summary, metadata.description) = description(&value),
            other => match RELATIONS.iter().find(|(field, _)| *field == other) {
                Some((_, kind)) => drop(metadata.relations.insert(*kind, relations(&value)?)),
                None => drop(metadata.control_fields.insert(name.to_owned(), value)),
            },
        }
    }
    ensure!(!metadata.name.is_empty(), "its control file has no Package field");
    Ok(metadata)
}

/// A line that begins with a blank continues the field before it. The deb822 crates would drop all of its
/// indentation, which in a description marks text that must be shown as it is.
pub(super) fn fields(text: &str) -> Result<Vec<(&str, String)>> {
    let mut fields: Vec<(&str, String)> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        match (line.strip_prefix([' ', '\t']), fields.last_mut(), line.split_once(':')) {
            (Some(more), Some((_, value)), _) => value.extend(["\n", more]),
            (None, _, Some((name, value))) => fields.push((name.trim(), value.trim().to_owned())),
            _ => bail!("its metadata has a line that is not a field: {line:?}"),
        }
    }
    Ok(fields)
}

fn description(value: &str) -> (String, String) {
    let mut lines = value.lines();
    let summary = lines.next().unwrap_or_default().to_owned();
    (summary, lines.map(|line| if line == "." { "" } else { line }).collect::<Vec<_>>().join("\n"))
}

fn relations(value: &str) -> Result<Vec<Relation>> {
    let relation = |text: &str| {
        let targets = text.split('|').map(target).collect::<Option<_>>();
        targets.map(Relation).with_context(|| format!("{:?} is not a relation", text.trim()))
    };
    value.split(',').filter(|text| !text.trim().is_empty()).map(relation).collect()
}

fn target(text: &str) -> Option<Target> {
    let (name, bound) = match text.split_once('(') {
        Some((name, rest)) => (name, Some(bound(rest.trim().strip_suffix(')')?)?)),
        None => (text, None),
    };
    Some(Target { name: name.trim().to_owned(), bound })
}

fn bound(text: &str) -> Option<Bound> {
    let (operator, version) = text.split_at(text.find(|c| !"<=>".contains(c))?);
    // A lone `<` or `>` is obsolete, and includes the version itself.
    let comparison = match operator {
        "<<" => Comparison::Less,
        "<=" | "<" => Comparison::AtMost,
        "=" | "" => Comparison::Equal,
        ">=" | ">" => Comparison::AtLeast,
        ">>" => Comparison::Greater,
        _ => return None,
    };
    Some(Bound { comparison, version: version.trim().to_owned() })
}

impl Version {
    /// Takes `[epoch:]upstream[-release]` apart. A version that dpkg would refuse is kept whole, so that it can be shown.
    pub(super) fn split(text: &str) -> Self {
        match text.parse() {
            Ok(debversion::Version { epoch, upstream_version: upstream, debian_revision: release }) => {
                Self { epoch, upstream, release }
            }
            Err(_) => Self { epoch: None, upstream: text.to_owned(), release: None },
        }
    }
}
