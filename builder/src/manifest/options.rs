//! CMake cache entries, from the manifest and from `-D`.

use std::collections::BTreeMap;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

const CMAKE_TYPES: [&str; 6] = ["BOOL", "FILEPATH", "PATH", "STRING", "INTERNAL", "UNINITIALIZED"];
const FALSE_VALUES: [&str; 8] = ["", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"];

/// A value as CMake spells it: booleans are ON and OFF, and lists are joined with semicolons.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(from = "Written")]
pub struct Text(pub String);

/// There are no fractions, since TOML would read the Python version 3.10 as 3.1.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text in quotes, true, false, a whole number or a list of texts")]
enum Written {
    Text(String),
    Switch(bool),
    Number(i64),
    List(Vec<String>),
}

impl From<Written> for Text {
    fn from(written: Written) -> Self {
        Self(match written {
            Written::Text(text) => text,
            Written::Switch(on) => if on { "ON" } else { "OFF" }.to_owned(),
            Written::Number(number) => number.to_string(),
            Written::List(items) => items.join(";"),
        })
    }
}

/// Cache entries. A key is a name, or `NAME:TYPE`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Options(BTreeMap<String, Text>);

impl Options {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(key, _)| untyped(key) == name).map(|(_, value)| value)
    }

    pub fn set(&mut self, key: &str, value: impl Into<String>) {
        self.0.retain(|other, _| untyped(other) != untyped(key));
        self.0.insert(key.to_owned(), Text(value.into()));
    }

    pub fn set_default(&mut self, key: &str, value: impl Into<String>) {
        if self.get(untyped(key)).is_none() {
            self.set(key, value);
        }
    }

    /// Whether CMake would take `value` for `wanted`. ON and OFF stand for every true and every false value.
    pub fn agrees(wanted: &str, value: &str) -> bool {
        let upper = value.to_uppercase();
        let is_false = FALSE_VALUES.contains(&upper.as_str()) || upper.ends_with("-NOTFOUND");
        match wanted {
            "ON" => !is_false,
            "OFF" => is_false,
            text => text == value,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.0.as_str()))
    }
}

pub fn untyped(key: &str) -> &str {
    key.split_once(':').map_or(key, |(name, _)| name)
}

/// `-D [PROJECT:]KEY[:TYPE]=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Define {
    pub project: Option<String>,
    pub key: String,
    pub value: String,
}

impl FromStr for Define {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write KEY=VALUE, or PROJECT:KEY=VALUE";
        let (left, value) = text.split_once('=').ok_or(FORM)?;
        let (project, key) = match left.split_once(':') {
            Some((project, key)) if !CMAKE_TYPES.contains(&key) => (Some(project.to_owned()), key),
            _ => (None, left),
        };
        match untyped(key) {
            "" => Err(FORM),
            "CMAKE_INSTALL_PREFIX" => Err("use --prefix, so that the packages follow"),
            _ => Ok(Self { project, key: key.to_owned(), value: value.to_owned() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cmake_type_is_not_taken_for_a_project() {
        for (text, project, key, value) in [
            ("A=b:c=d", None, "A", "b:c=d"),
            ("A:BOOL=ON", None, "A:BOOL", "ON"),
            ("sdk:A=", Some("sdk"), "A", ""),
            ("sdk:A:PATH=lib", Some("sdk"), "A:PATH", "lib"),
        ] {
            let define = Define { project: project.map(str::to_owned), key: key.into(), value: value.into() };
            assert_eq!(text.parse(), Ok(define));
        }
        assert!(["A", "=1", "sdk:=1"].iter().all(|text| text.parse::<Define>().is_err()));
    }
}
