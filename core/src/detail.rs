//! One line of a finding's list, and what that line is about.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// What `--allow CODE:GLOB` matches.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    /// An installed path: relative to the prefix, or absolute if it lies outside.
    Path(String),
    /// A library's soname, a package or a build dependency.
    Name(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Detail {
    pub text: String,
    pub subjects: Vec<Subject>,
}

impl Detail {
    /// A line that is only a path.
    pub fn file(path: impl Display) -> Self {
        Self::from(&path).path(path)
    }

    /// The line `PATH: WHAT`.
    pub fn about(path: impl Display, what: impl Display) -> Self {
        Self::from(format!("{path}: {what}")).path(path)
    }

    /// The line `PATH: needs NAME`.
    pub fn needs(path: impl Display, name: impl Display) -> Self {
        Self::about(path, format_args!("needs {name}")).name(name)
    }

    pub fn path(mut self, path: impl Display) -> Self {
        self.subjects.push(Subject::Path(path.to_string()));
        self
    }

    pub fn name(mut self, name: impl Display) -> Self {
        self.subjects.push(Subject::Name(name.to_string()));
        self
    }
}

/// A line that is about nothing in particular, such as one from a log.
impl<T: Display> From<T> for Detail {
    fn from(text: T) -> Self {
        Self { text: text.to_string(), subjects: vec![] }
    }
}

/// In JSON, `details` is a list of texts, and `subjects` has an entry for each if any of them has subjects.
pub(crate) mod as_two_lists {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Detail, Subject};

    #[derive(Serialize, Deserialize)]
    struct Lists {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        details: Vec<String>,
        #[serde(default, skip_serializing_if = "are_empty")]
        subjects: Vec<Vec<Subject>>,
    }

    fn are_empty(subjects: &[Vec<Subject>]) -> bool {
        subjects.iter().all(Vec::is_empty)
    }

    pub fn serialize<S: Serializer>(details: &[Detail], serializer: S) -> Result<S::Ok, S::Error> {
        let (details, subjects) = details.iter().cloned().map(|line| (line.text, line.subjects)).unzip();
        Lists { details, subjects }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Detail>, D::Error> {
        let Lists { details, subjects } = Lists::deserialize(deserializer)?;
        let subjects = subjects.into_iter().chain(std::iter::repeat(vec![]));
        Ok(details.into_iter().zip(subjects).map(|(text, subjects)| Detail { text, subjects }).collect())
    }
}
