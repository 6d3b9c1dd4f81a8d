//! A ROCm version in any of TheRock's spellings: `7.1.0`, `7.1.0a20260101`, `7.1.0~rc1`, `7.1.0.dev0+1a2b`.

use std::fmt;
use std::str::FromStr;

use regex::Regex;

#[derive(Clone, Debug)]
pub struct RocmVersion {
    text: String,
    pub major: u16,
    pub minor: u16,
    pub patch: u16,
}

impl RocmVersion {
    /// `X.Y`, which ends the names of versioned packages and of the prefix.
    pub fn series(&self) -> String {
        format!("{}.{}", self.major, self.minor)
    }

    /// `X.Y.Z`.
    pub fn release(&self) -> String {
        format!("{}.{}", self.series(), self.patch)
    }
}

impl FromStr for RocmVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pattern =
            Regex::new(r"^([0-9]+)\.([0-9]+)(?:\.([0-9]+))?[0-9A-Za-z.+~_-]*$").expect("a valid pattern");
        let parse = || {
            let parts = pattern.captures(text)?;
            let number = |group| parts.get(group).map_or(Some(0), |digits| digits.as_str().parse().ok());
            Some(Self { text: text.to_owned(), major: number(1)?, minor: number(2)?, patch: number(3)? })
        };
        parse().ok_or_else(|| "write a ROCm version such as 7.1.0, 7.1.0a20260101 or 7.1.0~rc1".to_owned())
    }
}

impl fmt::Display for RocmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_its_release() {
        for text in
            ["7.10.0", "7.10", "7.10.0a20260101", "7.10.0~dev20260101", "7.10.0.dev0+1a2b", "7.10.0rc1"]
        {
            assert_eq!(text.parse::<RocmVersion>().unwrap().release(), "7.10.0", "{text}");
        }
        for text in ["7", "v7.1.0", "7.1.0/../x", "7.99999.0"] {
            assert!(text.parse::<RocmVersion>().is_err(), "{text}");
        }
    }
}
