//! What a package says about others.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Format, Version};

/// Named as in Debian. In an RPM `Replaces` is Obsoletes, and `Breaks` is one more Conflicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RelationKind {
    PreDepends,
    Depends,
    Recommends,
    Suggests,
    Enhances,
    Provides,
    Conflicts,
    Breaks,
    Replaces,
}

/// Holds if any one of its targets does. It has at least one, and is shown in Debian's syntax.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "String")]
pub struct Relation(pub Vec<Target>);

/// A package, or in an RPM any capability, such as `libc.so.6(GLIBC_2.34)(64bit)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub name: String,
    pub bound: Option<Bound>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bound {
    pub comparison: Comparison,
    pub version: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

impl Bound {
    pub fn admits(&self, version: &Version, format: Format) -> bool {
        let mut version = version.clone();
        // To rpm, a version without a release stands for every release.
        version.release.take_if(|_| format == Format::Rpm && !self.version.contains('-'));
        let order = format.compare_versions(&version.to_string(), &self.version);
        match self.comparison {
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Equal => order.is_eq(),
            Comparison::AtLeast => order.is_ge(),
            Comparison::Greater => order.is_gt(),
        }
    }
}

impl Relation {
    pub fn on(name: impl Into<String>) -> Self {
        Self(vec![Target { name: name.into(), bound: None }])
    }

    pub fn bounded(name: impl Into<String>, comparison: Comparison, version: impl ToString) -> Self {
        Self(vec![Target {
            name: name.into(),
            bound: Some(Bound { comparison, version: version.to_string() }),
        }])
    }

    /// Holds if any of `choices` does.
    pub fn any(choices: impl IntoIterator<Item = Self>) -> Self {
        Self(choices.into_iter().flat_map(|choice| choice.0).unique_by(Target::to_string).collect())
    }

    /// RPM's names for a library and for some of its symbol versions.
    pub fn sonames<'a>(
        soname: &str,
        versions: impl IntoIterator<Item = &'a String>,
        is_64_bit: bool,
    ) -> impl Iterator<Item = Self> {
        let width = if is_64_bit { "(64bit)" } else { "" };
        let bare = if is_64_bit { format!("{soname}(){width}") } else { soname.to_owned() };
        [bare]
            .into_iter()
            .chain(versions.into_iter().map(move |version| format!("{soname}({version}){width}")))
            .map(Self::on)
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().join(" | "))
    }
}

impl From<Relation> for String {
    fn from(relation: Relation) -> Self {
        relation.to_string()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Bound { comparison, version }) = &self.bound else { return f.write_str(&self.name) };
        let operator = match comparison {
            Comparison::Less => "<<",
            Comparison::AtMost => "<=",
            Comparison::Equal => "=",
            Comparison::AtLeast => ">=",
            Comparison::Greater => ">>",
        };
        write!(f, "{} ({operator} {version})", self.name)
    }
}
