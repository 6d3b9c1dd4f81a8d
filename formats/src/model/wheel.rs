//! Python's rules for the names, versions and requirements of wheels.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use itertools::{Itertools, iproduct};
use regex::regex;
use rocpack_core::{Prefix, TreePath};

pub use pep440_rs::Version as Pep440;

use super::{Bound, Comparison, Format, Metadata, Relation, Target};

/// The platform of a wheel without machine code.
pub const ANY_PLATFORM: &str = "any";
/// Among a wheel's further fields: the requirements that no relation can express, one to a line.
pub const REQUIRES_DIST: &str = "Requires-Dist";
pub const ROOT_IS_PURELIB: &str = "Root-Is-Purelib";
const OPERATORS: [(&str, Comparison); 5] = [
    ("==", Comparison::Equal),
    (">=", Comparison::AtLeast),
    ("<=", Comparison::AtMost),
    (">", Comparison::Greater),
    ("<", Comparison::Less),
];

/// `NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl`. Each of the last three may be several tags, joined by dots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WheelName {
    /// As [`normalized`] gives it.
    pub name: String,
    pub version: String,
    /// Tells apart packagings of one version. It starts with a digit.
    pub build: Option<String>,
    pub python: String,
    pub abi: String,
    pub platform: String,
}

impl WheelName {
    /// What the names of its `.dist-info` and `.data` folders start with.
    pub fn folder_stem(&self) -> String {
        format!("{}-{}", self.name.replace('-', "_"), self.version)
    }

    /// The member that installers put into the environment's `bin` as `command`.
    pub fn script_path(&self, command: &str) -> anyhow::Result<TreePath> {
        Ok(format!("{}.data/scripts/{command}", self.folder_stem()).parse()?)
    }

    /// The file's name less its extension.
    pub fn file_stem(&self) -> String {
        let tags = [&self.python, &self.abi, &self.platform];
        [&self.folder_stem()].into_iter().chain(&self.build).chain(tags).join("-")
    }

    pub fn tags(&self) -> impl Iterator<Item = String> {
        iproduct!(self.python.split('.'), self.abi.split('.'), self.platform.split('.'))
            .map(|(python, abi, platform)| format!("{python}-{abi}-{platform}"))
    }

    /// The oldest glibc that its manylinux tags promise to work with.
    pub fn manylinux_level(&self) -> Option<Vec<u64>> {
        let level = |tag: &str| match *tag.strip_prefix("manylinux")?.split('_').collect_vec() {
            ["1", ..] => Some(vec![2, 5]),
            ["2010", ..] => Some(vec![2, 12]),
            ["2014", ..] => Some(vec![2, 17]),
            ["", major, minor, ..] => Some(vec![major.parse().ok()?, minor.parse().ok()?]),
            _ => None,
        };
        self.platform.split('.').filter_map(level).min()
    }

    /// As RPM names it. For another system than Linux with glibc, the whole platform.
    pub fn architecture(&self) -> &str {
        let on_linux = regex!(r"^(?:linux|manylinux(?:\d+|_\d+_\d+))_(\w+)").captures(&self.platform);
        match on_linux.map(|found| found.extract()) {
            Some((_, [machine])) => machine,
            None if self.platform == ANY_PLATFORM => "noarch",
            None => &self.platform,
        }
    }
}

impl FromStr for WheelName {
    type Err = String;

    fn from_str(file_name: &str) -> Result<Self, String> {
        let parts = file_name.strip_suffix(Format::Wheel.extension()).unwrap_or_default().split('-');
        let (name, version, build, [python, abi, platform]) = match *parts.collect_vec() {
            [name, version, python, abi, platform] => (name, version, None, [python, abi, platform]),
            [name, version, build, python, abi, platform] => {
                (name, version, Some(build.to_owned()), [python, abi, platform])
            }
            _ => return Err(format!("`{file_name}` is not NAME-VERSION-PYTHON-ABI-PLATFORM.whl")),
        };
        let [version, python, abi, platform] = [version, python, abi, platform].map(str::to_owned);
        Ok(Self { name: normalized(name), version, build, python, abi, platform })
    }
}

impl fmt::Display for WheelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.file_stem(), Format::Wheel.extension())
    }
}

pub fn is_valid_name(name: &str) -> bool {
    regex!(r"^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$").is_match(name)
}

/// The spelling in which installers and indexes compare names (PEP 503).
pub fn normalized(name: &str) -> String {
    regex!(r"[-_.]+").replace_all(name, "-").to_lowercase()
}

/// The folder in site-packages that stands for `prefix`. Wheels share it, as DEBs share the prefix.
pub fn prefix_folder(prefix: &Prefix) -> TreePath {
    let name = prefix.to_string().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    name.parse().expect("letters, digits and underscores make a path")
}

/// A digest as `RECORD` has it.
pub fn record_digest(sha256: &[u8; 32]) -> String {
    format!("sha256={}", URL_SAFE_NO_PAD.encode(sha256))
}

impl Target {
    /// As PEP 508 writes it.
    pub fn to_requirement(&self) -> String {
        let Some(Bound { comparison, version }) = &self.bound else { return self.name.clone() };
        let (operator, _) = OPERATORS.iter().find(|(_, it)| it == comparison).expect("all five are listed");
        // Only an exact match may name a local version.
        let public = version.split('+').next().filter(|_| *comparison != Comparison::Equal);
        format!("{}{operator}{}", self.name, public.unwrap_or(version))
    }
}

impl Metadata {
    /// A field that comes several times has a line for each value.
    pub fn add_field(&mut self, field: &str, value: &str) {
        let lines = self.control_fields.entry(field.to_owned()).or_default();
        lines.extend([if lines.is_empty() { "" } else { "\n" }, value]);
    }

    /// Takes in a line of `Requires-Dist`. One with extras, a marker or a range is also kept as it is written.
    pub(crate) fn add_requirement(&mut self, text: &str) {
        let plain = regex!(r"^([\w.-]+) *(?:\(? *([<>]=?|==) *([\w.+!]+) *\)?)?$");
        let bound = plain.captures(text).and_then(|found| {
            let (_, comparison) =
                OPERATORS.iter().find(|(it, _)| found.get(2).is_some_and(|m| m.as_str() == *it))?;
            Some(Bound { comparison: *comparison, version: found[3].to_owned() })
        });
        if !plain.is_match(text) {
            self.add_field(REQUIRES_DIST, text);
        }
        if let Some(name) = regex!(r"^[\w.-]+").find(text).filter(|_| !text.contains(';')) {
            let relation = Relation(vec![Target { name: normalized(name.as_str()), bound }]);
            self.relations.entry(super::RelationKind::Depends).or_default().push(relation);
        }
    }

    /// The requirements of a wheel that only pip can judge.
    pub fn complex_requirements(&self) -> impl Iterator<Item = &str> {
        self.control_fields.get(REQUIRES_DIST).into_iter().flat_map(|text| text.lines())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_architecture_comes_from_the_platform() {
        for (platform, architecture) in [
            ("manylinux_2_17_x86_64.manylinux2014_x86_64", "x86_64"),
            ("manylinux1_i686", "i686"),
            ("linux_aarch64", "aarch64"),
            ("any", "noarch"),
            ("musllinux_1_2_x86_64", "musllinux_1_2_x86_64"),
        ] {
            let name: WheelName = format!("A.b-1-py3-none-{platform}.whl").parse().unwrap();
            assert_eq!((name.name.as_str(), name.architecture()), ("a-b", architecture));
        }
    }

    proptest! {
        #[test]
        fn a_file_name_reads_back(
            name in "[a-z0-9]{1,5}(-[a-z0-9]{1,5}){0,2}",
            version in "([1-9]!)?[0-9]\\.[0-9](rc1)?(\\+[a-z]{1,4})?",
            build in proptest::option::of("[0-9][a-z0-9_.]{0,4}"),
            python in "py3|cp310\\.cp311",
        ) {
            let wheel = WheelName { name, version, build, python, abi: "none".into(), platform: "any".into() };
            prop_assert_eq!(wheel.to_string().parse(), Ok(wheel));
        }

        #[test]
        fn a_requirement_reads_back(text in "[a-z]{1,6}((==|>=|<=|<|>)[0-9]\\.[0-9](rc1)?)?") {
            let mut metadata = Metadata::default();
            metadata.add_requirement(&text);
            prop_assert_eq!(metadata.needs().map(|need| need.0[0].to_requirement()).collect_vec(), [text]);
            prop_assert_eq!(metadata.complex_requirements().next(), None);
        }
    }
}
