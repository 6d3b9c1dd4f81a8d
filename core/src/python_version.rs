//! Versions of Python, as the names of interpreters, libraries and modules spell them.

use std::fmt;
use std::str::FromStr;

use regex::{Regex, regex};
use serde_with::{DeserializeFromStr, SerializeDisplay};

/// A version of Python 3 whose binary interface is its own, such as 3.11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct PythonVersion {
    pub minor: u8,
    /// The build without the global interpreter lock, such as 3.13t, loads no module of the usual one.
    is_free_threaded: bool,
}

impl PythonVersion {
    /// Of a soname such as `libpython3.11.so.1.0`.
    pub fn of_library(soname: &str) -> Option<Self> {
        Self::found(regex!(r"^libpython3\.([0-9]+)([a-z]*)\.so(?:\.[0-9.]+)?$"), soname)
    }

    /// Of a program such as `python3.11`, by its name or its path in one of the system's folders.
    pub fn of_interpreter(program: &str) -> Option<Self> {
        Self::found(regex!(r"^(?:(?:/usr)?/bin/)?python3\.([0-9]+)(t?)$"), program)
    }

    /// Of the shared library at `path`, if it is a module for one version. The tag in its name says so, or else
    /// its folder. Modules for the stable ABI, and the libraries that modules bring along, are for any version.
    pub fn of_module(path: &str) -> Option<Self> {
        let name = path.rsplit('/').next()?;
        let is_untagged =
            name.strip_suffix(".so").is_some_and(|stem| !stem.contains('.') && !stem.starts_with("lib"));
        if is_untagged {
            Self::found(regex!(r"(?:^|/)python3\.([0-9]+)(t?)/(?:site|dist)-packages/"), path)
        } else {
            Self::found(regex!(r"\.cpython-3([0-9]+)([a-z]*)(?:-[^.]*)?\.so$"), name)
        }
    }

    /// `pattern` captures the minor version and the ABI flags.
    fn found(pattern: &Regex, text: &str) -> Option<Self> {
        let (_, [minor, flags]) = pattern.captures(text)?.extract();
        Some(Self { minor: minor.parse().ok()?, is_free_threaded: flags.contains('t') })
    }

    /// As a wheel's name has it, such as `cp311`.
    pub fn abi_tag(self) -> String {
        // Before 3.8, the usual build had the flag `m`.
        format!("cp{self}{}", if self.minor < 8 { "m" } else { "" }).replace('.', "")
    }

    /// The interpreter's name, which is also that of its Debian package.
    pub fn interpreter(self) -> String {
        format!("python{self}")
    }
}

impl FromStr for PythonVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::of_interpreter(&format!("python{text}"))
            .ok_or_else(|| format!("unknown Python version `{text}`"))
    }
}

impl fmt::Display for PythonVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "3.{}{}", self.minor, if self.is_free_threaded { "t" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_a_module_for_one_version_has_one() {
        for (path, version) in [
            ("lib/python/site-packages/p/m.cpython-36m-x86_64-linux-gnu.so", Some("3.6")),
            ("lib/python3.12/site-packages/libm.cpython-313t-x86_64-linux-gnu.so", Some("3.13t")),
            ("lib/python3.12/site-packages/p/m.so", Some("3.12")),
            ("lib/python3.12/site-packages/p/m.abi3.so", None),
            ("lib/python3.12/site-packages/p/libhelper.so", None),
            ("lib/python3/site-packages/m.so", None),
        ] {
            assert_eq!(PythonVersion::of_module(path), version.map(|text| text.parse().unwrap()), "{path}");
        }
        assert_eq!(PythonVersion::of_library("libpython3.so"), None);
        assert_eq!(PythonVersion::of_interpreter("/opt/conda/bin/python3.11"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_spelling_gives_the_same_version(minor: u8, flag in "t?") {
            let version: PythonVersion = format!("3.{minor}{flag}").parse().unwrap();
            prop_assert_eq!(PythonVersion::of_interpreter(&version.interpreter()), Some(version));
            prop_assert_eq!(PythonVersion::of_library(&format!("libpython{version}.so.1.0")), Some(version));
            let module = format!("m.cpython-3{minor}{flag}-aarch64-linux-gnu.so");
            prop_assert_eq!(PythonVersion::of_module(&module), Some(version));
        }
    }
}
