//! A `.kpack` file.
//!
//! ```text
//! header  "KPAK", u32 version, u64 offset of the table, zeros up to byte 64
//! data    u32 count, then for each code object: u32 length, one zstd frame
//! table   a MessagePack map, to the end of the file
//! ```
//!
//! Archives with uncompressed data are read too.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use anyhow::Result;
use fs_err::File;
use rocpack_core::error::failed;
use serde::{Deserialize, Serialize};

use crate::gpu::bundle::BundleEntry;
use crate::gpu::elf::read_table;
use crate::gpu::window::{Window, number};
use crate::gpu::{GpuTarget, Unreadable};

const MAGIC_AND_VERSION: &[u8] = b"KPAK\x01\0\0\0";
const DATA_OFFSET: u64 = 64;
const ZSTD: &str = "zstd-per-kernel";

pub fn is_archive(head: &[u8]) -> bool {
    head.starts_with(MAGIC_AND_VERSION)
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Table {
    format_version: u32,
    group_name: String,
    gfx_arch_family: String,
    gfx_arches: Vec<String>,
    /// By key, and then by target.
    toc: BTreeMap<String, BTreeMap<String, TableEntry>>,
    compression_scheme: String,
    #[serde(skip_serializing)]
    blobs: Vec<serde::de::IgnoredAny>,
    zstd_offset: u64,
    zstd_size: u64,
}

#[derive(Serialize, Deserialize)]
struct TableEntry {
    #[serde(rename = "type", default)]
    kind: String,
    ordinal: u32,
    #[serde(default)]
    original_size: u64,
    #[serde(skip_deserializing)]
    metadata: BTreeMap<&'static str, String>,
}

/// The keys that an archive has code for, by target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArchiveIndex(pub(super) BTreeMap<GpuTarget, BTreeSet<String>>);

impl ArchiveIndex {
    pub(in crate::gpu) fn read(file: &Window) -> Result<Self, Unreadable> {
        let table_offset = number(&mut file.after(MAGIC_AND_VERSION.len() as u64)?, 8)?;
        let table: Table = super::decode(&read_table(&file.after(table_offset)?)?)?;
        let count = match table.compression_scheme.as_str() {
            ZSTD => number(&mut file.part(0, table_offset)?.part(table.zstd_offset, table.zstd_size)?, 4)?,
            "none" => table.blobs.len() as u64,
            _ => return Err(Unreadable::Damaged("its compression scheme is unknown")),
        };
        if table.toc.values().flat_map(BTreeMap::values).any(|entry| u64::from(entry.ordinal) >= count) {
            return Err(Unreadable::Damaged("its table lists more code objects than it holds"));
        }
        let keys_of = |name: &String| {
            let keys = table.toc.iter().filter(|(_, targets)| targets.contains_key(name));
            let target = name.parse().map_err(|_| Unreadable::Target(name.clone()))?;
            Ok((target, keys.map(|(key, _)| key.clone()).collect()))
        };
        table.gfx_arches.iter().map(keys_of).collect::<Result<_, _>>().map(Self)
    }
}

pub(super) struct ArchiveWriter {
    out: BufWriter<File>,
    table: Table,
    count: u32,
}

impl ArchiveWriter {
    pub fn create(path: &Path, group: &str, target: &GpuTarget) -> Result<Self> {
        fs_err::create_dir_all(path.with_file_name(""))?;
        let mut out = BufWriter::new(File::create(path)?);
        // The header and the count are written last.
        out.write_all(&[0; DATA_OFFSET as usize + 4])?;
        let table = Table {
            format_version: 1,
            group_name: group.to_owned(),
            gfx_arch_family: target.to_string(),
            gfx_arches: vec![target.to_string()],
            compression_scheme: ZSTD.to_owned(),
            zstd_offset: DATA_OFFSET,
            ..Table::default()
        };
        Ok(Self { out, table, count: 0 })
    }

    /// Adds the compressed code of `entry`, which came from the stage folder `stage`, under each of `keys`.
    pub fn add(&mut self, frame: &[u8], entry: &BundleEntry, stage: &str, keys: &[String]) -> Result<()> {
        let length = u32::try_from(frame.len()).map_err(|_| {
            failed("a code object is larger than 4 GiB when compressed", "divide its source file")
        })?;
        self.out.write_all(&length.to_le_bytes())?;
        self.out.write_all(frame)?;
        for key in keys {
            let metadata = [("target", entry.id.clone()), ("source_prefix", stage.to_owned())].into();
            let listed =
                TableEntry { kind: "hsaco".into(), ordinal: self.count, original_size: entry.size, metadata };
            self.table.toc.insert(key.clone(), [(self.table.gfx_arch_family.clone(), listed)].into());
        }
        self.count += 1;
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let table_offset = self.out.stream_position()?;
        self.table.zstd_size = table_offset - DATA_OFFSET;
        self.out.write_all(&rmp_serde::to_vec_named(&self.table)?)?;
        let mut header = [MAGIC_AND_VERSION, &table_offset.to_le_bytes()].concat();
        header.resize(DATA_OFFSET as usize, 0);
        header.extend(self.count.to_le_bytes());
        self.out.rewind()?;
        self.out.write_all(&header)?;
        Ok(self.out.flush()?)
    }
}
