//! Reads relations in Debian's or RPM's syntax: `a`, `a >= 1`, `a (>= 1)`, `a | b`.

use std::sync::LazyLock;

use formats::distro::Distro;
use formats::model::{Bound, Comparison, Format, Relation, Target};
use regex::Regex;
use serde::{Deserialize, Deserializer, de};

use super::{PackageName, Relations, Spelled, Varying};
use crate::PackageSet;

static BOUNDED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(\S+?) *\(? *([<>=]+) *((?:[0-9]{1,9}:)?[0-9][A-Za-z0-9.+~_^]*(?:-[A-Za-z0-9.+~_^]+)*) *\)?$",
    )
    .expect("a valid pattern")
});

impl Spelled for Relation {
    fn parse(text: &str, format: Option<Format>) -> Result<Self, String> {
        if text.contains(',') {
            return Err(format!("{text:?} holds several relations; make each an item of the array"));
        }
        text.split('|').map(|choice| target(choice.trim(), format)).collect::<Result<_, _>>().map(Self)
    }
}

impl Varying<Relation> {
    /// The relation for `set`. Where that names no distribution, the name that any of them uses will do.
    pub fn for_any_distro(&self, set: PackageSet) -> Option<Relation> {
        let distros = Distro::all().filter(|distro| set.distro.is_none() && distro.format == set.format);
        let sets = [set].into_iter().chain(distros.map(|distro| PackageSet { distro: Some(distro), ..set }));
        Some(Relation::any(sets.filter_map(|set| self.get(set).cloned()))).filter(|any| !any.0.is_empty())
    }
}

/// Reads relations of a kind that can offer no choice.
pub(super) fn without_choices<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Relations, D::Error> {
    let relations = Relations::deserialize(deserializer)?;
    if let Some(choice) = relations.iter().flat_map(Varying::values).find(|relation| relation.0.len() > 1) {
        return Err(de::Error::custom(format!(
            "`{choice}`: only dependencies can use `|`; list each name apart"
        )));
    }
    Ok(relations)
}

pub(super) fn provided<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Relations, D::Error> {
    let relations = without_choices(deserializer)?;
    let is_range = |relation: &&Relation| {
        relation.0[0].bound.as_ref().is_some_and(|bound| bound.comparison != Comparison::Equal)
    };
    if let Some(range) = relations.iter().flat_map(Varying::values).find(is_range) {
        return Err(de::Error::custom(format!("`{range}`: a package provides one version; write `=`")));
    }
    Ok(relations)
}

fn target(text: &str, format: Option<Format>) -> Result<Target, String> {
    let (name, bound) = match BOUNDED.captures(text).map(|found| found.extract()) {
        Some((_, [name, operator, version])) => (name, Some(bound(operator, version, format)?)),
        None => (text, None),
    };
    if !name.chars().all(|c| c.is_ascii_graphic() && !"<>=".contains(c)) {
        return Err(format!("{text:?} is not a relation; write `name`, `name >= 1.2` or `one | other`"));
    }
    let is_capability = name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/');
    match format {
        Some(Format::Rpm) if is_capability => {}
        None if is_capability && name.contains(['(', '/']) => {
            return Err(format!("`{name}` is a name that only RPM knows; write {{ rpm = {text:?} }}"));
        }
        Some(Format::Deb) => drop(PackageName::parse(name.trim_end_matches(":any"), format)?),
        _ => drop(PackageName::parse(name, format)?),
    }
    Ok(Target { name: name.to_owned(), bound })
}

fn bound(operator: &str, version: &str, format: Option<Format>) -> Result<Bound, String> {
    let comparison = match operator {
        "<" | "<<" => Comparison::Less,
        "<=" => Comparison::AtMost,
        "=" | "==" => Comparison::Equal,
        ">=" => Comparison::AtLeast,
        ">" | ">>" => Comparison::Greater,
        _ => return Err(format!("`{operator}` is not a comparison; use <, <=, =, >= or >")),
    };
    if format != Some(Format::Rpm) && version.contains(['_', '^']) {
        return Err(format!("a DEB cannot name the version `{version}`; give it under the key `rpm`"));
    }
    if format != Some(Format::Deb) && version.matches('-').count() > 1 {
        return Err(format!("an RPM cannot name the version `{version}`; give it under the key `deb`"));
    }
    Ok(Bound { comparison, version: version.to_owned() })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn both_syntaxes_are_read() {
        for typed in ["cmake >= 3.16", "cmake (>= 3.16)", "cmake>=3.16", "cmake(>=3.16)"] {
            assert_eq!(Relation::parse(typed, None).unwrap().to_string(), "cmake (>= 3.16)");
        }
        assert_eq!(Relation::parse("aa < 1:2-3|bb", None).unwrap().to_string(), "aa (<< 1:2-3) | bb");
        let capability = Relation::parse("python(abi) = 3.9", Some(Format::Rpm)).unwrap();
        assert_eq!(capability.0[0].name, "python(abi)");
    }

    #[test]
    fn malformed_relations_are_refused() {
        for typed in [
            "aa, bb",
            "aa => 1",
            "aa >=",
            "aa 1.0",
            "aa >= 9999999999:1",
            "aa |",
            "Aa",
            "aa\nEssential: yes",
            "python(abi)",
        ] {
            assert!(Relation::parse(typed, None).is_err(), "{typed}");
        }
    }

    proptest! {
        #[test]
        fn what_is_accepted_reads_back_as_itself(text in "[ab]{2}[ (]{0,2}[<>=|]{0,2} ?[0-9:~.-]{0,4}[)| a]{0,3}") {
            if let Ok(relation) = Relation::parse(&text, None) {
                prop_assert_eq!(Relation::parse(&relation.to_string(), None), Ok(relation));
            }
        }
    }
}
