//! What a file in a package's stream holds: its digest and, where it is machine code, what that is for.
//!
//! ELF files and GPU bundles are read by jumping around in them, which a stream cannot do. So those alone are
//! set aside, one at a time: in memory, or in a nameless temporary file if they are large.

use std::collections::BTreeSet;
use std::io::{Read, Write};

use anyhow::Result;
use components::gpu::kpack::KpackFile;
use components::gpu::{GpuCode, GpuTarget};
use components::scan::is_code;
use components::tables;
use rocpack_core::error::failed;
use rpath_fixer::{ElfFacts, ElfKind, ReadAt, RunPath};
use serde::Serialize;

/// The most of a file that is in memory at once.
const BLOCK: u64 = 16 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Code {
    pub elf: Option<Elf>,
    /// For a binary that kpack has split, those that it finds in the archives of the same package.
    pub gpu_targets: BTreeSet<GpuTarget>,
    /// Where such a binary looks for its archives.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kpack_search_paths: Vec<String>,
    #[serde(skip)]
    pub kpack: Option<KpackFile>,
    /// Why the file cannot be read as what its first bytes say it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Elf {
    pub kind: ElfKind,
    pub machine: String,
    pub soname: Option<String>,
    pub needed: Vec<String>,
    pub run_path: Option<RunPath>,
    pub build_id: Option<String>,
}

impl From<ElfFacts> for Elf {
    fn from(ElfFacts { kind, machine, soname, needed, run_path, build_id, .. }: ElfFacts) -> Self {
        Self { kind, machine: machine.to_string(), soname, needed, run_path, build_id }
    }
}

impl Code {
    /// `None` if there is nothing to tell, as of a static library without GPU code.
    fn read(bytes: &(impl ReadAt + ?Sized)) -> Option<Self> {
        let mut code = Self::default();
        code.fault = code.fill(bytes).err().map(|error| format!("{error:#}"));
        (code != Self::default()).then_some(code)
    }

    fn fill(&mut self, bytes: &(impl ReadAt + ?Sized)) -> Result<()> {
        self.elf = ElfFacts::read(bytes)?.map(Elf::from);
        let code = GpuCode::read(bytes, &tables::GPUS)?;
        if let Some(KpackFile::Binary(reference)) = &code.kpack {
            self.kpack_search_paths.clone_from(&reference.search_paths);
        }
        (self.gpu_targets, self.kpack) = (code.targets(), code.kpack);
        Ok(())
    }
}

/// Reads one body after another, through the same buffer.
#[derive(Default)]
pub(super) struct Probe {
    block: Vec<u8>,
}

impl Probe {
    pub fn read(&mut self, body: &mut dyn Read, size: u64) -> Result<(blake3::Hash, Option<Code>)> {
        let first = self.next_block(body, size)?;
        let is_code = is_code(first);
        if size <= BLOCK {
            return Ok((blake3::hash(first), is_code.then(|| Code::read(first)).flatten()));
        }
        let no_room = |error| {
            let cause = format!("cannot write a temporary copy of a large binary: {error}");
            failed(cause, "point TMPDIR at a folder with room for it")
        };
        let mut spool = is_code.then(tempfile::tempfile).transpose().map_err(no_room)?;
        let mut digest = blake3::Hasher::new();
        let mut block = first;
        while !block.is_empty() {
            digest.update(block);
            spool.as_mut().map(|spool| spool.write_all(block)).transpose().map_err(no_room)?;
            block = self.next_block(body, size - digest.count())?;
        }
        Ok((digest.finalize(), spool.and_then(|spool| Code::read(&spool))))
    }

    fn next_block(&mut self, body: &mut dyn Read, left: u64) -> Result<&[u8]> {
        let length = left.min(BLOCK) as usize;
        if self.block.len() < length {
            self.block = vec![0; length];
        }
        body.read_exact(&mut self.block[..length])?;
        Ok(&self.block[..length])
    }
}
