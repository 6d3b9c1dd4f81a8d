//! A `[[distro]]` table, as the embedded table, a manifest and `rocpack distro` write it.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Regex, regex};
use rocpack_core::PythonVersion;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Distro, DistroFacts, bare};
use crate::model::{Codec, Format};

/// They select values in a manifest, as the names of distributions do.
const RESERVED_NAMES: [&str; 5] = ["default", "deb", "rpm", "tgz", "stgz"];

/// A file of nothing but distributions.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DistroFile {
    pub distro: Vec<DistroEntry>,
}

impl DistroFile {
    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(self)
    }
}

/// A distribution that packages can be built for. An entry with the name of an embedded one amends that one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DistroEntry {
    /// What `--distro` calls it, such as `fedora-42`.
    pub name: String,
    /// An earlier entry, which gives every value that this one leaves out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub like: Option<String>,
    /// Selects a manifest's value for all of its versions. By default, the name up to its last `-`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    /// `deb` or `rpm`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    /// Follows the packages' release, such as `.el9` or `~24.04`. By default it is made from the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release_tag: Option<String>,
    /// What its dpkg or rpm can unpack. The first is the default; without this key, gzip and xz.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<String>>")]
    pub codecs: Option<Vec<Codec>>,
    /// The container image that `verify` uses. By default, the name with its last `-` as `:`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The versions of Python in its own repositories. The first is its `python3`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<String>>")]
    pub pythons: Option<Vec<PythonVersion>>,
    /// Whether its libraries have the names that Debian gave them for a 64-bit `time_t`, such as `libelf1t64`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time64_names: Option<bool>,
    /// Whether its rpm can check Ed25519 and ECDSA signatures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elliptic_keys: Option<bool>,
    /// Sonames that it has, beyond those of rocpack's table of libraries. An RPM requires the soname itself.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub libraries: BTreeSet<String>,
    /// By soname, the newest symbol version of each series that it has.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub ceilings: BTreeMap<String, Vec<String>>,
    /// By soname, symbol versions above a ceiling that its updates have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub backported: BTreeMap<String, Vec<String>>,
    /// By soname, the DEB that holds it, or what an RPM must require in its place. `{arch}` is RPM's architecture.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub packages: BTreeMap<String, String>,
}

impl DistroEntry {
    /// Checks the entry, and fills in what it leaves to `like` or to the defaults.
    pub(super) fn resolve(self, like: Option<Distro>) -> Result<DistroFacts, String> {
        let base = match (like, self.format) {
            (Some(like), Some(format)) if format != like.format => {
                return Err(format!("`{}` uses {format}, so it cannot be like `{like}`", self.name));
            }
            (Some(like), _) => (*like).clone(),
            (None, Some(format)) if format.is_native() => defaults(&self.name, format),
            (None, _) => {
                return Err(format!("`{}` needs `like`, or a `format` of \"deb\" or \"rpm\"", self.name));
            }
        };
        // A new ceiling is the whole truth about its library.
        let inherited = base.backported.into_iter().filter(|(soname, _)| !self.ceilings.contains_key(soname));
        let backported = inherited.chain(self.backported).collect();
        let facts = DistroFacts {
            name: self.name,
            like,
            family: self.family.unwrap_or(base.family),
            format: base.format,
            release_tag: self.release_tag.unwrap_or(base.release_tag),
            codecs: self.codecs.unwrap_or(base.codecs),
            image: self.image.unwrap_or(base.image),
            pythons: self.pythons.unwrap_or(base.pythons),
            time64_names: self.time64_names.unwrap_or(base.time64_names),
            elliptic_keys: self.elliptic_keys.unwrap_or(base.elliptic_keys),
            backported,
            ceilings: base.ceilings.into_iter().chain(self.ceilings).collect(),
            libraries: base.libraries.into_iter().chain(self.libraries).collect(),
            packages: base.packages.into_iter().chain(self.packages).collect(),
            definition: None,
        };
        check(&facts).map(|()| facts)
    }
}

impl From<Distro> for DistroEntry {
    fn from(distro: Distro) -> Self {
        let facts = (*distro).clone();
        Self {
            name: facts.name,
            like: facts.like.map(|like| like.name.clone()),
            family: Some(facts.family),
            format: Some(facts.format),
            release_tag: Some(facts.release_tag),
            codecs: Some(facts.codecs),
            image: Some(facts.image),
            pythons: Some(facts.pythons),
            time64_names: Some(facts.time64_names),
            elliptic_keys: Some(facts.elliptic_keys),
            libraries: facts.libraries,
            ceilings: facts.ceilings,
            backported: facts.backported,
            packages: facts.packages,
        }
    }
}

fn defaults(name: &str, format: Format) -> DistroFacts {
    let (family, version) = name.rsplit_once('-').unwrap_or((name, "latest"));
    DistroFacts {
        name: name.to_owned(),
        like: None,
        family: family.to_owned(),
        format,
        release_tag: format!("{}{}", if format == Format::Deb { '~' } else { '.' }, bare(name)),
        codecs: vec![Codec::Gzip, Codec::Xz],
        image: format!("{family}:{version}"),
        pythons: vec![],
        time64_names: false,
        elliptic_keys: false,
        ceilings: BTreeMap::new(),
        backported: BTreeMap::new(),
        libraries: BTreeSet::new(),
        packages: BTreeMap::new(),
        definition: None,
    }
}

/// These values end up in file names, control files and command lines.
fn check(facts: &DistroFacts) -> Result<(), String> {
    let expect = |what: &str, text: &str, pattern: &Regex, example: &str| match pattern.is_match(text) {
        true => Ok(()),
        false => Err(format!("{text:?} is not a valid {what}; write one such as {example:?}")),
    };
    for name in [&facts.name, &facts.family] {
        expect("name of a distribution", name, regex!(r"^[a-z][a-z0-9._-]*$"), "fedora-42")?;
        if RESERVED_NAMES.contains(&name.as_str()) {
            return Err(format!("a distribution cannot be called `{name}`; choose another name"));
        }
    }
    expect("release tag", &facts.release_tag, regex!(r"^([.~+][A-Za-z0-9.~+]+)?$"), ".fc42")?;
    expect("image", &facts.image, regex!(r"^[A-Za-z0-9][[:graph:]]*$"), "docker.io/library/fedora:42")?;
    let package = match facts.format {
        Format::Deb => regex!(r"^[a-z0-9][a-z0-9.+-]+$"),
        _ => regex!(r"^[A-Za-z0-9/][A-Za-z0-9/._+(){}-]*$"),
    };
    facts.packages.values().try_for_each(|name| expect("package name", name, package, "libfmt9"))?;
    for ceiling in facts.ceilings.values().flatten() {
        expect("ceiling", ceiling, regex!(r"^.+_[0-9][^_]*$"), "GLIBC_2.39")?;
    }
    if facts.codecs.is_empty() {
        return Err(format!("`{}` has no codecs; list at least \"gzip\"", facts.name));
    }
    Ok(())
}
