//! The embedded tables of GPUs and libraries. The files in `manifests/tables` explain their fields.

use std::sync::LazyLock;

use crate::deps::LibraryTable;
use crate::gpu::GpuTable;

pub static GPUS: LazyLock<GpuTable> = LazyLock::new(|| {
    toml::from_str(include_str!("../manifests/tables/gpus.toml")).expect("the table of GPUs is valid")
});

pub static LIBRARIES: LazyLock<LibraryTable> = LazyLock::new(|| {
    toml::from_str(include_str!("../manifests/tables/libraries.toml"))
        .expect("the table of libraries is valid")
});
