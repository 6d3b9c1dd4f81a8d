//! The embedded tables of GPUs, libraries and folders. The files in `manifests/tables` explain their fields.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::deps::{LibraryTable, ManylinuxTable};
use crate::gpu::GpuTable;

pub static GPUS: LazyLock<GpuTable> = LazyLock::new(|| {
    toml::from_str(include_str!("../manifests/tables/gpus.toml")).expect("the table of GPUs is valid")
});

pub static LIBRARIES: LazyLock<LibraryTable> = LazyLock::new(|| {
    toml::from_str(include_str!("../manifests/tables/libraries.toml"))
        .expect("the table of libraries is valid")
});

pub static MANYLINUX: LazyLock<ManylinuxTable> = LazyLock::new(|| {
    toml::from_str(include_str!("../manifests/tables/manylinux.toml"))
        .expect("the table of manylinux levels is valid")
});

pub static LAYOUT: LazyLock<LayoutTable> = LazyLock::new(|| {
    toml::from_str(include_str!("../manifests/tables/layout.toml")).expect("the table of folders is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct LayoutTable {
    pub public_folders: Vec<String>,
    pub interpreted_extensions: HashSet<String>,
    pub split: SplitGlobs,
    pub private: PrivateNames,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SplitGlobs {
    pub devel: Vec<String>,
    pub tests: Vec<String>,
    pub doc: Vec<String>,
    pub licenses: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrivateNames {
    pub folders: HashSet<String>,
    pub files: HashSet<String>,
}
