//! The keys that concern building. Their doc comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use rocpack_core::text_file::OneOrMany;
use rocpack_core::{Globs, Prefix};
use schemars::JsonSchema;
use serde::Deserialize;

use super::needs::{Dependency, Download, Expectation, NameOr, Submodule};
use super::options::{Options, Text};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ReleaseKeys {
    /// The base ROCm to build against: a folder or a tarball.
    pub base: Option<PathBuf>,
    /// Where the base lives once installed. By default, the prefix.
    pub base_prefix: Option<Prefix>,
    /// Optional projects to build.
    pub with: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ProjectKeys {
    /// The folder of CMakeLists.txt, below `--source-root` if that is given. By default, the project's name.
    pub source: Option<PathBuf>,
    /// An install tree that is built already, in place of `source`. Build keys do not apply to it.
    pub tree: Option<PathBuf>,
    /// By default, that of the version file, or else CMake's.
    pub version: Option<String>,
    /// A file in the source that starts with the version; by default VERSION, if there is one. Comment lines are
    /// skipped, and lines of one number each are joined.
    pub version_file: Option<PathBuf>,
    /// The projects that this one builds against. An optional one counts only when it is built.
    pub after: Vec<String>,
    /// Built only when `--with` names it.
    pub optional: bool,
}

/// How a project is built and tested.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Recipe {
    /// CMAKE_BUILD_TYPE. By default, Release.
    pub build_type: Option<String>,
    /// The C compiler: a path, or a name to look for in the base and on PATH.
    pub cc: Option<String>,
    /// The C++ compiler.
    pub cxx: Option<String>,
    /// The compiler of CMake's HIP language.
    pub hip_compiler: Option<String>,
    /// By default Ninja, if it is installed.
    pub generator: Option<Generator>,
    /// A compiler launcher, or "none". By default ccache or sccache, if one is installed.
    pub launcher: Option<String>,
    /// CMake cache entries. `true` and `false` become `ON` and `OFF`, and a list is joined with `;`.
    pub options: Options,
    /// Environment variables for every step.
    pub env: BTreeMap<String, Text>,
    /// Further C and C++ compiler flags.
    pub flags: Vec<String>,
    /// The cache entries that get the GPU targets. By default `GPU_TARGETS`, `AMDGPU_TARGETS` and
    /// `CMAKE_HIP_ARCHITECTURES`.
    pub gpu_target_options: Option<Vec<String>>,
    /// A report from one of these fails the tests.
    pub sanitizers: Vec<Sanitizer>,
    /// False where the project adds -fsanitize through an option of its own.
    pub sanitizer_flags: Option<bool>,
    /// A suppression file for each sanitizer: `{ leak = "${source}/lsan.supp" }`.
    pub suppressions: BTreeMap<Sanitizer, PathBuf>,
    /// Runs clang-tidy while compiling: `true`, or the command as a list.
    pub clang_tidy: Option<ClangTidy>,
    /// Compile with --coverage, and report the lines that the tests ran.
    pub coverage: bool,
    /// What the build machine must have.
    #[schemars(with = "Vec<NameOr<Dependency>>")]
    pub build_depends: Vec<Dependency>,
    /// What the base must hold.
    #[schemars(with = "Vec<NameOr<Dependency>>")]
    pub base_depends: Vec<Dependency>,
    /// The git submodules that the build uses.
    #[schemars(with = "Vec<NameOr<Submodule>>")]
    pub submodules: Vec<Submodule>,
    /// What the project fetches while it is built.
    #[schemars(with = "Vec<NameOr<Download>>")]
    pub downloads: Vec<Download>,
    /// Folders outside the work folder that the build may write to, such as a download cache.
    pub writable: Vec<PathBuf>,
    /// Features that the build must turn out to have.
    pub expect: Vec<Expectation>,
    /// What ctest runs, and how.
    pub test: Tests,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Generator {
    #[serde(alias = "Ninja")]
    Ninja,
    #[serde(alias = "Unix Makefiles")]
    Make,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sanitizer {
    Address,
    Thread,
    Leak,
    Undefined,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false or a command as a list")]
pub enum ClangTidy {
    Enabled(bool),
    Command(Vec<String>),
}

impl Recipe {
    /// The clang-tidy command, which is empty if there is to be none.
    pub fn clang_tidy_command(&self) -> Vec<String> {
        match &self.clang_tidy {
            Some(ClangTidy::Command(command)) => command.clone(),
            Some(ClangTidy::Enabled(true)) => vec!["clang-tidy".to_owned()],
            _ => vec![],
        }
    }
}

/// What ctest runs, and how.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tests {
    /// False never runs ctest.
    pub run: Option<bool>,
    /// The cache entries that build the tests. They are ON when tests will run, and otherwise OFF, unless
    /// `options` sets them.
    pub build_options: Strings,
    /// ctest patterns for the names of tests to run. An empty pattern is ignored.
    include: Strings,
    /// Patterns for the names of tests to leave out.
    exclude: Strings,
    /// The same as `include`, for labels.
    include_labels: Strings,
    /// The same as `exclude`, for labels.
    exclude_labels: Strings,
    /// Environment variables for the tests alone.
    env: BTreeMap<String, Text>,
    /// What `--test-gpu NAME` changes.
    gpu: BTreeMap<String, Filter>,
    /// How often a failed test is run again.
    pub retries: u32,
    /// Seconds for each test that sets no TIMEOUT.
    pub timeout: Option<u32>,
    /// Tests at once, within `--jobs`. By default, one.
    pub parallel: Option<NonZeroUsize>,
    /// Globs, absolute or below the build folder, of files that the tests must not leave behind.
    pub leftovers: Globs,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Filter {
    /// Replaces the general `include`.
    pub include: Strings,
    /// Adds to the general `exclude`.
    pub exclude: Strings,
    /// Replaces the general `include-labels`.
    pub include_labels: Strings,
    /// Adds to the general `exclude-labels`.
    pub exclude_labels: Strings,
    /// Adds to the general `env`.
    pub env: BTreeMap<String, Text>,
}

impl Tests {
    /// The tests to run on a machine with this GPU.
    pub fn filter(&self, gpu: Option<&str>) -> Filter {
        let chosen = self.gpu.iter().find(|(name, _)| gpu.is_some_and(|gpu| gpu.eq_ignore_ascii_case(name)));
        let own = chosen.map(|(_, filter)| filter.clone()).unwrap_or_default();
        let both = |general: &Strings, own: Strings| Strings([general.0.clone(), own.0].concat());
        let either = |general: &Strings, own: Strings| if own.0.is_empty() { general.clone() } else { own };
        Filter {
            include: either(&self.include, own.include),
            exclude: both(&self.exclude, own.exclude),
            include_labels: either(&self.include_labels, own.include_labels),
            exclude_labels: both(&self.exclude_labels, own.exclude_labels),
            env: self.env.clone().into_iter().chain(own.env).collect(),
        }
    }
}

/// One string, or a list of them. Empty ones are dropped.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(from = "OneOrMany")]
pub struct Strings(pub Vec<String>);

impl From<OneOrMany> for Strings {
    fn from(written: OneOrMany) -> Self {
        Self(written.into_vec().into_iter().filter(|string| !string.is_empty()).collect())
    }
}
