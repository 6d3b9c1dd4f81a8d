//! What a split binary holds in place of its GPU code.
//!
//! ```text
//! .hipFatBinSegment  for each wrapper: magic, u32 version, u64 pointer, u32 number, 4 bytes unused
//! .rocm_kpack_ref    a MessagePack map, to which every wrapper points
//! ```

use rocpack_core::TreePath;
use serde::{Deserialize, Serialize};

use crate::gpu::{GpuTarget, Unreadable};

pub(super) const WRAPPER_BYTES: usize = 24;
pub(super) const POINTER_OFFSET: u64 = 8;
pub(super) const NUMBER_OFFSET: u64 = 16;
pub(super) const FAT_MAGIC: &[u8] = b"FPIH";
pub(super) const SPLIT_MAGIC: &[u8] = b"HIPK";
/// Stands for the GPU target in a search path.
pub(super) const PLACEHOLDER: &str = "@GFXARCH@";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Reference {
    /// The archives, relative to the binary's folder.
    pub search_paths: Vec<String>,
    /// Begins the binary's keys in those archives.
    pub kernel_name: String,
    /// The number that each wrapper looks up.
    pub wrappers: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Section {
    kpack_search_paths: Vec<String>,
    kernel_name: String,
}

impl Reference {
    pub(in crate::gpu) fn read(section: &[u8], wrappers: &[u8]) -> Result<Self, Unreadable> {
        let Section { kpack_search_paths, kernel_name } = super::decode(section)?;
        let number = |wrapper: &[u8; WRAPPER_BYTES]| {
            u32::from_le_bytes(std::array::from_fn(|byte| wrapper[NUMBER_OFFSET as usize + byte]))
        };
        let wrappers = wrappers_in(wrappers, SPLIT_MAGIC)?.iter().map(number).collect();
        Ok(Self { search_paths: kpack_search_paths, kernel_name, wrappers })
    }

    /// Early versions of kpack named a manifest of archives, which is not read.
    pub fn can_be_followed(&self) -> bool {
        !self.search_paths.iter().any(|path| path.ends_with(".kpm"))
    }
}

/// The contents of `.rocm_kpack_ref` for a binary at `path` below the prefix.
pub(super) fn section(group: &str, path: &TreePath, kernel_name: String) -> Vec<u8> {
    let pattern = "../".repeat(path.ancestors().count()) + &archive_file(group, PLACEHOLDER);
    let section = Section { kpack_search_paths: vec![pattern], kernel_name };
    rmp_serde::to_vec_named(&section).expect("texts can be encoded")
}

/// Where a group's archive for `target` lies below the prefix.
pub fn archive_path(group: &str, target: &GpuTarget) -> String {
    archive_file(group, &target.to_string())
}

fn archive_file(group: &str, target: &str) -> String {
    format!(".kpack/{group}_{target}.kpack")
}

pub(super) fn key(kernel_name: &str, wrapper: u32) -> String {
    format!("{kernel_name}#{wrapper}")
}

pub(super) fn wrappers_in<'a>(
    section: &'a [u8],
    magic: &[u8],
) -> Result<&'a [[u8; WRAPPER_BYTES]], Unreadable> {
    let (wrappers, []) = section.as_chunks::<WRAPPER_BYTES>() else {
        return Err(Unreadable::Damaged("the size of .hipFatBinSegment is not a multiple of 24"));
    };
    if wrappers.iter().any(|wrapper| !wrapper.starts_with(&[magic, &1_u32.to_le_bytes()].concat())) {
        return Err(Unreadable::Damaged("a wrapper in .hipFatBinSegment has an unknown magic or version"));
    }
    Ok(wrappers)
}
