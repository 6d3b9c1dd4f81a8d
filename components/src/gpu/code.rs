//! Finds the GPU code in a file: an offload bundle, a bare code object, a host ELF file, or an archive of them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use object::ReadCache;
use object::read::archive::ArchiveFile;
use rpath_fixer::ReadAt;

use super::bundle::Bundle;
use super::kpack::{ArchiveIndex, KpackFile};
use super::window::Window;
use super::{GpuTable, GpuTarget, bundle, elf, kpack};

pub type Targets = BTreeSet<GpuTarget>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GpuCode {
    /// The code that is linked with host code: how many source files were compiled for each set of targets.
    pub linked: BTreeMap<Targets, usize>,
    /// The code that a program loads by name, and of which there is often one file for each target.
    pub standalone: Targets,
    /// Set for a binary whose code kpack has moved, and for an archive that holds such code.
    pub kpack: Option<KpackFile>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is truncated")]
    Truncated,
    #[error("it has other data where an offload bundle should begin")]
    NoBundle,
    #[error("{0}")]
    Damaged(&'static str),
    #[error("its kpack data is invalid: {0}")]
    Kpack(#[from] rmp_serde::decode::Error),
    #[error("unknown {0} {1}")]
    Unsupported(&'static str, u64),
    #[error("it has more than {limit} {what}")]
    TooMany { limit: u64, what: &'static str },
    #[error("unknown GPU target in {0:?}")]
    Target(String),
    #[error(transparent)]
    Object(#[from] object::Error),
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Truncated } else { Self::Io(error) }
    }
}

impl GpuCode {
    /// Reads headers and indexes, and never the code. A file of any other kind holds none.
    pub fn read(file: &(impl ReadAt + ?Sized), table: &GpuTable) -> Result<Self, Unreadable> {
        let mut code = Self::default();
        let window = Window::whole(&file)?;
        if window.head(8)? == object::archive::MAGIC {
            for member in ArchiveFile::parse(&ReadCache::new(window.clone()))?.members() {
                let (offset, size) = member?.file_range();
                code.add(window.part(offset, size)?, table)?;
            }
        } else {
            code.add(window, table)?;
        }
        Ok(code)
    }

    /// Every target that any part of the file is for.
    pub fn targets(&self) -> Targets {
        let archived = self.kpack.iter().flat_map(KpackFile::targets);
        self.linked.keys().flatten().chain(&self.standalone).chain(archived).cloned().collect()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn add_linked(&mut self, targets: Targets) {
        if !targets.is_empty() {
            *self.linked.entry(targets).or_default() += 1;
        }
    }

    fn add(&mut self, window: Window, table: &GpuTable) -> Result<(), Unreadable> {
        let head = window.head(bundle::MAGIC.len() as u64)?;
        if head.starts_with(&object::elf::ELFMAG) {
            elf::read_into(self, &window, table)?;
        } else if bundle::is_bundle(&head) {
            self.standalone.extend(bundle::read_all(window)?.iter().flat_map(Bundle::targets));
        } else if kpack::is_archive(&head) {
            self.kpack = Some(KpackFile::Archive(ArchiveIndex::read(&window)?.into()));
        }
        Ok(())
    }
}
