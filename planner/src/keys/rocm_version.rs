//! The version of ROCm that a release belongs to, and all that AMD's packages derive from it.

use std::fmt;
use std::str::FromStr;

use regex::regex;
use rocpack_core::Prefix;
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

/// A version of ROCm with all three numbers, such as `7.2.4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
pub struct RocmVersion([u8; 3]);

impl RocmVersion {
    /// What ROCm's builds call `ROCM_LIBPATCH_VERSION`: 7.2.4 gives 70204.
    pub fn patch_number(self) -> String {
        let [major, minor, patch] = self.0;
        format!("{major}{minor:02}{patch:02}")
    }

    pub fn prefix(self) -> Prefix {
        format!("{}-{self}", Prefix::default()).parse().expect("digits and dots keep a prefix valid")
    }

    /// `suffix` with this version, as in `hsa-rocr-asan7.2.4`. The version never runs into another number: it
    /// goes before `-gfx942`, and a suffix that is a version already stays as it is.
    pub fn with_suffix(self, suffix: &str) -> String {
        let is_digit = |c: char| c.is_ascii_digit();
        if suffix.starts_with(is_digit) {
            suffix.to_owned()
        } else if suffix.ends_with(is_digit) {
            format!("{self}{suffix}")
        } else {
            format!("{suffix}{self}")
        }
    }
}

impl FromStr for RocmVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = regex!(r"^([1-9][0-9]?)\.([1-9]?[0-9])\.([1-9]?[0-9])$").captures(text);
        let found = found.ok_or_else(|| {
            format!("invalid ROCm version {text:?}; write three numbers below 100, as in 7.2.0")
        })?;
        Ok(Self(found.extract().1.map(|number| number.parse().expect("two digits"))))
    }
}

impl fmt::Display for RocmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_version_stays_apart_from_other_numbers() {
        let version: RocmVersion = "7.2.4".parse().unwrap();
        let suffixes = ["", "-asan", "-gfx942", "7.1"].map(|suffix| version.with_suffix(suffix));
        assert_eq!(suffixes, ["7.2.4", "-asan7.2.4", "7.2.4-gfx942", "7.1"]);
        for text in ["7.2", "7.2.4.1", "7.100.0", "07.2.4", "7.2.4rc1", ""] {
            assert!(text.parse::<RocmVersion>().is_err(), "{text}");
        }
    }

    proptest! {
        #[test]
        fn the_patch_number_has_two_digits_for_each_part(a in 1..100_u32, b in 0..100_u32, c in 0..100_u32) {
            let version: RocmVersion = format!("{a}.{b}.{c}").parse().unwrap();
            prop_assert_eq!(version.patch_number(), (a * 10_000 + b * 100 + c).to_string());
            prop_assert_eq!(version.prefix().to_string(), format!("/opt/rocm-{a}.{b}.{c}"));
        }
    }
}
