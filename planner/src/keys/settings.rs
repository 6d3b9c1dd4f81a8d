//! The packaging keys of `[release]`.

use std::collections::BTreeMap;

use components::gpu::TargetList;
use formats::distro::Distro;
use formats::model::{Compression, Format, Relation};
use rocpack_core::{Allow, Globs, Prefix};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{NameSuffix, Relations, RocmVersion, Varying, VersionPart};

/// The keys of `[release]` that concern packages, after the command line has overridden them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The folder that the packages install into.
    pub prefix: Prefix,
    /// The ROCm that the release belongs to, such as `7.2.4`. It sets the default prefix and version suffix, and
    /// each DEB and RPM is written under its plain and its versioned name.
    pub rocm_version: Option<RocmVersion>,
    /// Counts the packagings of one version; `1` by default. It wins over a project's.
    pub release: Option<Varying<VersionPart>>,
    /// `Name <address>`.
    pub maintainer: Option<String>,
    /// The RPM's vendor.
    pub vendor: Option<String>,
    /// The URL that the packages name.
    pub homepage: Option<String>,
    /// An SPDX expression.
    pub license: Option<String>,
    /// All but `wheel`, if empty.
    pub formats: Vec<Format>,
    /// One set of packages is written for each.
    pub distros: Vec<Distro>,
    /// Of DEB and RPM: `zstd`, `gzip` or `xz`, with an optional `:LEVEL`.
    pub compression: Option<Compression>,
    /// The GPU targets and families to build for.
    pub gpu_targets: TargetList,
    /// Whether the command line gave the targets. A manifest's list may be a default for many projects.
    #[serde(skip)]
    pub expects_gpu_code: bool,
    /// Moves GPU code into a package for each GPU. The packages then need a HIP runtime that supports kpack.
    pub split_gpu: bool,
    /// Codes of findings that do not block.
    pub allow: Vec<Allow>,
    /// Ends every package's name, such as `-asan` or `7.1`.
    pub name_suffix: NameSuffix,
    /// Whether suffixed packages can be installed beside the plain ones. Otherwise they conflict.
    pub beside_plain: bool,
    /// Ends the names of the base's packages in dependencies.
    pub base_suffix: NameSuffix,
    /// The packages that users get the base from. By default a tarball is in `none`, a folder that TheRock's
    /// packages installed is in `therock`, any other folder of TheRock's is in `none`, and the rest are `classic`.
    pub base_packages: Option<BasePackages>,
    /// Dependencies of every package.
    pub depends: Relations,
    /// Names or globs of packages to merge back into the package that they are split from.
    pub fold: Globs,
    /// Moves debug information into dbgsym and debuginfo packages.
    pub debug_packages: bool,
    /// Takes symbols and debug information out of every program and library.
    pub strip: bool,
    /// The dynamic entry that holds run paths; `runpath` by default.
    pub run_path_tag: Option<RunPathTag>,
    /// The packages that hold libraries, by soname. An empty text means that none is needed.
    pub libraries: BTreeMap<String, Varying<Relation>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum BasePackages {
    /// hip-runtime-amd, hsa-rocr and so on
    Classic,
    /// amdrocm-runtime, amdrocm-base and so on
    Therock,
    /// Users install it some other way, so no dependency names it
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RunPathTag {
    /// `DT_RUNPATH`, which `LD_LIBRARY_PATH` overrides.
    Runpath,
    /// `DT_RPATH`, which overrides `LD_LIBRARY_PATH`.
    Rpath,
}

impl From<RunPathTag> for rpath_fixer::Tag {
    fn from(tag: RunPathTag) -> Self {
        match tag {
            RunPathTag::Runpath => Self::Runpath,
            RunPathTag::Rpath => Self::Rpath,
        }
    }
}
