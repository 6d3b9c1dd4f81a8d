//! A HIP program or library that still holds its GPU code.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rocpack_core::{Diagnostic, Place, TreePath, codes};
use rpath_fixer::{ElfFacts, ElfKind, SectionEdit, SectionEditor};

use super::reference::{self, FAT_MAGIC, NUMBER_OFFSET, POINTER_OFFSET, SPLIT_MAGIC, WRAPPER_BYTES};
use crate::gpu::bundle::{self, Bundle, BundleEntry};
use crate::gpu::window::Window;
use crate::gpu::{GpuTarget, Targets};

const CODE_SECTION: &str = ".hip_fatbin";

pub struct FatBinary {
    pub source: PathBuf,
    /// TheRock's stage folder, which begins the binary's keys. It may be empty.
    pub stage: TreePath,
    /// Below the prefix.
    pub path: TreePath,
    /// Where the bundles are in the file.
    pub(super) section: Range<u64>,
    pub(super) bundles: Vec<Bundle>,
    wrappers: Vec<Wrapper>,
}

struct Wrapper {
    address: u64,
    /// With `-fgpu-rdc`, many wrappers point to the same bundle.
    bundle: usize,
}

impl FatBinary {
    /// Objects and debug files keep their code, and a file is split only once.
    pub fn can_be_split(facts: &ElfFacts) -> bool {
        facts.fatbin.is_some()
            && !facts.has_kpack_ref
            && !matches!(facts.kind, ElfKind::Object | ElfKind::Debug)
    }

    /// Reads the wrappers, and the indexes of the bundles.
    pub fn read(source: &Path, stage: TreePath, path: TreePath) -> Result<Self> {
        let file = fs_err::File::open(source)?;
        let mut binary =
            Self { source: source.to_owned(), stage, path, section: 0..0, bundles: vec![], wrappers: vec![] };
        binary.read_sections(file.file()).map_err(|why| binary.cannot_split(why))?;
        Ok(binary)
    }

    fn read_sections(&mut self, file: &std::fs::File) -> Result<()> {
        let editor = SectionEditor::read(file)?;
        let (Some(code), Some(table)) = (editor.section(CODE_SECTION)?, editor.section(".hipFatBinSegment")?)
        else {
            bail!("it has no wrappers in .hipFatBinSegment, so the HIP runtime does not load its GPU code");
        };
        let size = code.addresses.end - code.addresses.start;
        self.bundles = bundle::read_all(Window::whole(file)?.part(code.offset, size)?)?;
        self.section = code.offset..code.offset + size;

        reference::wrappers_in(&editor.bytes(&table.addresses)?, FAT_MAGIC)?;
        for (number, address) in table.addresses.step_by(WRAPPER_BYTES).enumerate() {
            let offset = editor.pointer(address + POINTER_OFFSET)?.wrapping_sub(code.addresses.start);
            let Ok(bundle) = self.bundles.binary_search_by_key(&offset, |bundle| bundle.offset) else {
                bail!("wrapper {number} does not point to an offload bundle in {CODE_SECTION}");
            };
            self.wrappers.push(Wrapper { address, bundle });
        }
        for (index, bundle) in self.bundles.iter().enumerate() {
            // Other code must be reading such a bundle, and would find zeros.
            let is_wrapped = self.wrappers.iter().any(|wrapper| wrapper.bundle == index);
            ensure!(
                is_wrapped,
                "no wrapper points to the offload bundle at byte {} of {CODE_SECTION}",
                bundle.offset
            );
            let is_unknown = |entry: &&BundleEntry| entry.target.is_none() && !entry.id.starts_with("host");
            if let Some(entry) = bundle.entries.iter().find(is_unknown) {
                bail!("unknown GPU target in {:?}", entry.id);
            }
        }
        Ok(())
    }

    pub fn targets(&self) -> Targets {
        self.bundles.iter().flat_map(Bundle::targets).collect()
    }

    /// Whether the archive for `target` gets any of its code.
    pub fn has_code_for(&self, target: &GpuTarget) -> bool {
        self.bundles.iter().any(|bundle| entry_for(bundle, target).is_some())
    }

    /// Writes the binary without its GPU code, and with a reference to the archives of `group`.
    pub fn write_host(&self, group: &str, output: &Path) -> Result<()> {
        let writes = (0_u32..).zip(&self.wrappers).flat_map(|(number, &Wrapper { address, .. })| {
            [(address, SPLIT_MAGIC.to_vec()), (address + NUMBER_OFFSET, number.to_le_bytes().to_vec())]
        });
        let edit = SectionEdit {
            name: ".rocm_kpack_ref",
            contents: &reference::section(group, &self.path, self.kernel_name()),
            pointers: &self
                .wrappers
                .iter()
                .map(|wrapper| wrapper.address + POINTER_OFFSET)
                .collect::<Vec<_>>(),
            writes: &writes.collect::<Vec<_>>(),
            dropped: Some(CODE_SECTION),
        };
        fs_err::create_dir_all(output.with_file_name(""))?;
        let (input, mut output) = (fs_err::File::open(&self.source)?, fs_err::File::create(output)?);
        match SectionEditor::read(input.file()).and_then(|editor| editor.write(&edit, &mut output)) {
            Ok(()) => {}
            Err(rpath_fixer::Error::Io(error)) => bail!(error),
            Err(why) => bail!(self.cannot_split(why)),
        }
        let metadata = input.metadata()?;
        output.file().set_modified(metadata.modified()?)?;
        Ok(output.set_permissions(metadata.permissions())?)
    }

    /// The keys of the wrappers that point to a bundle.
    pub(super) fn keys_of(&self, bundle: usize) -> Vec<String> {
        let wrappers = (0..).zip(&self.wrappers).filter(|(_, wrapper)| wrapper.bundle == bundle);
        wrappers.map(|(number, _)| reference::key(&self.kernel_name(), number)).collect()
    }

    fn kernel_name(&self) -> String {
        self.stage.join(&self.path).to_string()
    }

    pub(super) fn cannot_split(&self, why: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(codes::CANNOT_SPLIT, format!("cannot split its GPU code: {why}"))
            .at(Place::file(self.source.display()))
    }
}

/// The entry of `bundle` that the archive for `target` gets, by position.
///
/// Some runtimes look only in the first archive that suits the GPU. So `gfx942:xnack+` also gets the code for plain
/// `gfx942` of the bundles that have nothing more specific, or it would hide that code.
pub(super) fn entry_for(bundle: &Bundle, target: &GpuTarget) -> Option<usize> {
    let suits = |code: &GpuTarget| {
        code.processor == target.processor
            && code.features.iter().all(|(feature, on)| target.features.get(feature) == Some(on))
    };
    let entries = bundle.entries.iter().enumerate();
    let codes = entries.filter_map(|(index, entry)| Some((index, entry.target.as_ref()?)));
    codes
        .filter(|(_, code)| suits(code))
        .rev()
        .max_by_key(|(_, code)| code.features.len())
        .map(|(index, _)| index)
}
