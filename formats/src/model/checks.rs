//! What a manifest asks to be run after a package is installed.
//!
//! The release index carries all of it, down to the bytes of a check's fixtures, so that
//! a folder of packages can be verified where neither the manifest nor the sources exist. `${prefix}` is
//! expanded only then, because the same check also runs at a moved prefix.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, ensure};
use rocpack_core::{Diagnostic, TreePath, codes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Format, Waiver};

/// The index holds a copy for each format, so these are scripts and samples, not data sets.
const FIXTURE_LIMIT: u64 = 8 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Checks {
    /// Shell commands, run with the prefix's `bin/` on PATH.
    pub smoke: Vec<String>,
    pub longer: Vec<Check>,
    /// What the `files` of the longer checks named.
    #[serde(rename = "brought", skip_serializing_if = "BTreeMap::is_empty")]
    pub fixtures: BTreeMap<TreePath, Fixture>,
    /// By the manifest's name for the package that declares them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub waivers: BTreeMap<String, Vec<Waiver>>,
    /// For each soname or other RPM capability that the package needs of the system, the Debian packages of
    /// which one will do. With them a Debian root can be set up for an archive or an RPM.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub debian_packages: BTreeMap<String, Vec<String>>,
}

/// A `[[project.package.check]]` table. Its parts run in the order `find-package`, `cmake`, `run`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Check {
    /// Names the check in reports and waivers.
    pub name: String,
    /// Bash commands. They share one shell, and the first that fails ends the check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub run: Vec<String>,
    /// Files and folders of the project's source, copied to the same paths in the check's working folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<TreePath>,
    /// Packages of the distribution, or of this release, to install first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<Needed>,
    /// pip requirements to install first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pip: Vec<String>,
    /// Environment variables.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// A module of the prefix's `share/modulefiles` to load first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    /// Whether `run` needs compilers, make, CMake and pkg-config.
    #[serde(default)]
    pub build_tools: bool,
    /// Builds a program against a CMake package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub find_package: Option<FindPackage>,
    /// Builds a CMake project, and runs its tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cmake: Option<CmakeProject>,
    /// Whether the check may use the network.
    #[serde(default)]
    pub network: bool,
    /// Whether it needs a GPU. Without one it is still built, and then reported as not run.
    #[serde(default)]
    pub gpu: bool,
    /// Seconds, in place of `--timeout`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<NonZeroU32>,
}

/// A package's name, or its names in each family of distributions.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "a name, or { deb = \"name\", rpm = \"name\" }")]
pub enum Needed {
    Everywhere(String),
    ByFamily { deb: String, rpm: String },
}

impl Needed {
    pub fn name_in(&self, format: Format) -> &str {
        match self {
            Self::ByFamily { rpm, .. } if format == Format::Rpm => rpm,
            Self::Everywhere(name) | Self::ByFamily { deb: name, .. } => name,
        }
    }
}

/// A generated consumer of a CMake package, which must configure, compile, link and run.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct FindPackage {
    /// The name that `find_package` takes.
    pub name: String,
    /// The components that it asks for.
    #[serde(default)]
    pub components: Vec<String>,
    /// The targets to link. By default, every library that the package imports.
    #[serde(default)]
    pub targets: Vec<String>,
    /// The headers to include.
    #[serde(default)]
    pub headers: Vec<String>,
}

/// A CMake project to configure against the installed prefix, build, and test with ctest.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct CmakeProject {
    /// A folder that `files` names, or else one below the prefix.
    pub source: TreePath,
    /// Cache entries. `GPU_TARGETS` is by default what the package was built for.
    #[serde(default)]
    pub options: BTreeMap<String, CacheValue>,
    /// Arguments for ctest, such as `["-LE", "slow"]`.
    #[serde(default)]
    pub ctest: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a string, a whole number, true or false")]
pub enum CacheValue {
    Switch(bool),
    Number(i64),
    Text(String),
}

impl std::fmt::Display for CacheValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Switch(on) => f.write_str(if *on { "ON" } else { "OFF" }),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fixture {
    pub executable: bool,
    #[serde(flatten)]
    content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Text(String),
    Hex(String),
}

impl Fixture {
    pub fn bytes(&self) -> Result<Vec<u8>> {
        match &self.content {
            Content::Text(text) => Ok(text.clone().into_bytes()),
            Content::Hex(digits) => Ok(hex::decode(digits)?),
        }
    }
}

impl Checks {
    /// One package's checks, with the files that they name read from `source`.
    pub fn gather(smoke: &[String], longer: &[Check], source: &Path) -> Result<Self, Diagnostic> {
        let mut checks = Self { smoke: smoke.to_vec(), longer: longer.to_vec(), ..Self::default() };
        let mut room = FIXTURE_LIMIT;
        for check in longer {
            let refuse = |why| Diagnostic::new(codes::BAD_CHECK, format!("the check `{}` {why}", check.name));
            if check.run.is_empty() && check.cmake.is_none() && check.find_package.is_none() {
                return Err(refuse("tests nothing".into()).help("give it `run`, `cmake` or `find-package`"));
            }
            for path in &check.files {
                checks.add_fixtures(source, path, &mut room).map_err(|error| {
                    refuse(format!("cannot read the fixture `{path}`: {error}"))
                        .help(format!("`files` names small files and folders below {}", source.display()))
                })?;
            }
        }
        Ok(checks)
    }

    /// Adds the checks of another package of the same project, for an archive that holds both.
    pub fn extend(&mut self, other: &Self) {
        self.smoke.extend_from_slice(&other.smoke);
        self.longer.extend_from_slice(&other.longer);
        self.fixtures.extend(other.fixtures.clone());
        for (package, waivers) in &other.waivers {
            self.waivers.entry(package.clone()).or_default().extend_from_slice(waivers);
        }
        self.debian_packages.extend(other.debian_packages.clone());
    }

    /// Whether `folder` is one of the project's source, and not of the installed prefix.
    pub fn has_fixtures_in(&self, folder: &TreePath) -> bool {
        self.fixtures.keys().any(|path| path.below(folder).is_some())
    }

    fn add_fixtures(&mut self, source: &Path, path: &TreePath, room: &mut u64) -> Result<()> {
        for entry in walkdir::WalkDir::new(source.join(path)).follow_links(true) {
            let entry = entry?;
            let path = TreePath::from_path(entry.path().strip_prefix(source)?)?;
            if !entry.file_type().is_file() || self.fixtures.contains_key(&path) {
                continue;
            }
            let metadata = fs_err::metadata(entry.path())?;
            ensure!(
                metadata.len() <= *room,
                "the fixtures of one package may total at most {} MiB",
                FIXTURE_LIMIT >> 20
            );
            *room -= metadata.len();
            let content = String::from_utf8(fs_err::read(entry.path())?)
                .map_or_else(|binary| Content::Hex(hex::encode(binary.as_bytes())), Content::Text);
            let executable = metadata.permissions().mode() & 0o100 != 0;
            self.fixtures.insert(path, Fixture { executable, content });
        }
        Ok(())
    }
}
