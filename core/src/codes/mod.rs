//! Every kind of finding and error that rocpack reports. `--allow`, `rocpack explain` and `docs/checks.md` all
//! come from here.
//!
//! To add one, give it an entry in the file of its topic: a constant, a kind, a name, what it means and what to
//! do. The kind is `note`, `warning`, `error`, or `failure` for an error that `--allow` cannot let through.

/// Users write a code's name in their manifests and scripts, so it never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Code {
    #[serde(rename = "code")]
    pub name: &'static str,
    /// What a finding has, unless the place that raises it knows better.
    pub severity: Severity,
    pub can_be_allowed: bool,
    pub meaning: &'static str,
    pub help: &'static str,
}

/// The codes of one part of rocpack.
pub struct Topic {
    pub title: &'static str,
    pub codes: &'static [Code],
}

macro_rules! codes {
    (@kind note) => { (crate::Severity::Note, true) };
    (@kind warning) => { (crate::Severity::Warning, true) };
    (@kind error) => { (crate::Severity::Error, true) };
    (@kind failure) => { (crate::Severity::Error, false) };
    ($title:literal; $($constant:ident: $kind:ident $name:literal, $meaning:literal, $help:literal;)+) => {
        $(
            #[doc = $meaning]
            pub const $constant: super::Code = {
                let (severity, can_be_allowed) = codes!(@kind $kind);
                super::Code { name: $name, severity, can_be_allowed, meaning: $meaning, help: $help }
            };
        )+
        pub(super) const TOPIC: super::Topic = super::Topic { title: $title, codes: &[$($constant),+] };
    };
}

mod archives;
mod building;
mod dependencies;
mod files;
mod general;
mod gpu;
mod manifest;
mod packages;
mod packing;
mod publishing;
mod therock;
mod verifying;
mod wheels;

pub use archives::*;
pub use building::*;
pub use dependencies::*;
pub use files::*;
pub use general::*;
pub use gpu::*;
pub use manifest::*;
pub use packages::*;
pub use packing::*;
pub use publishing::*;
pub use therock::*;
pub use verifying::*;
pub use wheels::*;

use itertools::Itertools;

use crate::{Detail, Diagnostic, Severity};

pub const TOPICS: &[Topic] = &[
    files::TOPIC,
    packages::TOPIC,
    dependencies::TOPIC,
    gpu::TOPIC,
    packing::TOPIC,
    wheels::TOPIC,
    publishing::TOPIC,
    archives::TOPIC,
    manifest::TOPIC,
    building::TOPIC,
    verifying::TOPIC,
    therock::TOPIC,
    general::TOPIC,
];

pub fn all() -> impl Iterator<Item = Code> {
    TOPICS.iter().flat_map(|topic| topic.codes).copied()
}

impl Code {
    /// One finding for each code among `lines`, in the order in which the codes first come. Repeated lines count once.
    pub fn findings(lines: Vec<(Self, Detail)>) -> Vec<Diagnostic> {
        let codes = lines.iter().map(|(code, _)| *code).unique_by(|code| code.name);
        let of =
            |code: Self| lines.iter().filter(move |(other, _)| *other == code).map(|(_, line)| line.clone());
        codes.filter_map(|code| code.finding(of(code).unique())).collect()
    }

    /// One finding for all of `hits`, if there are any. Its headline is the code's meaning.
    pub fn finding(self, hits: impl IntoIterator<Item = impl Into<Detail>>) -> Option<Diagnostic> {
        Diagnostic::new(self, self.meaning).details(hits).if_any()
    }
}

/// Letter case does not count, and `_` is taken for `-`.
impl std::str::FromStr for Code {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase().replace('_', "-");
        all().find(|code| code.name == name).ok_or_else(|| {
            let help = crate::error::did_you_mean(&name, all().map(|code| code.name));
            let help = help.as_deref().unwrap_or("`rocpack explain` lists the codes");
            format!("unknown code `{text}`; {help}")
        })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    #[test]
    fn no_two_codes_have_the_same_name() {
        assert_eq!(super::all().map(|code| code.name).duplicates().next(), None);
    }
}
