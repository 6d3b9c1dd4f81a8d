//! GPU code in ELF files: the header of a bare code object, and the sections of a host file.

use std::sync::LazyLock;

use object::elf::{EM_AMDGPU, FileHeader64, SHT_NOBITS};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, ReadCache};
use regex::bytes::Regex;

use super::kpack::{KpackFile, Reference};
use super::window::Window;
use super::{Feature, GpuCode, GpuTable, GpuTarget, Targets, Unreadable, bundle, offloading};

/// The size of a table of section names, and of a code object's metadata.
const MAX_TABLE_BYTES: u64 = 256 << 20;

/// The magic, then 64 bits and little-endian: ROCm has no other hosts, and its GPUs no other code.
const IDENT: &[u8] = b"\x7fELF\x02\x01";

pub(super) fn read_into(code: &mut GpuCode, file: &Window, table: &GpuTable) -> Result<(), Unreadable> {
    if file.head(IDENT.len() as u64)? != IDENT {
        return Ok(());
    }
    let headers = &ReadCache::new(file.clone());
    let header = FileHeader64::<LE>::parse(headers)?;
    if header.e_machine(LE) == EM_AMDGPU {
        // Machine 0 is no processor at all: the objects of a device library have it.
        if machine(header) != 0 {
            let target = table.target_in_header(header).map_or_else(|| target_in_note(file, header), Ok)?;
            code.standalone.insert(target);
        }
        return Ok(());
    }
    // With -fgpu-rdc an object has a section for each target, whose name is the bundle's magic and an ID.
    let mut relocatable = Targets::new();
    let (mut reference, mut wrappers) = (None, vec![]);
    for_each_section(file, header, |name, section| {
        match name {
            b".hip_fatbin" => {
                bundle::read_all(section)?.iter().for_each(|unit| code.add_linked(unit.targets()))
            }
            b".llvm.offloading" => code.add_linked(offloading::read_section(section)?),
            b".hipFatBinSegment" => wrappers = read_table(&section)?,
            b".rocm_kpack_ref" => reference = Some(read_table(&section)?),
            _ if name.starts_with(bundle::MAGIC) => relocatable.extend(bundle::target_of_id(name)?),
            _ => {}
        }
        Ok(())
    })?;
    code.add_linked(relocatable);
    if let Some(reference) = reference.filter(|_| !wrappers.is_empty()) {
        // A small section may keep its code, but the runtime no longer looks there.
        code.linked.clear();
        code.kpack = Some(KpackFile::Binary(Reference::read(&reference, &wrappers)?));
    }
    Ok(())
}

fn machine(header: &FileHeader64<LE>) -> u8 {
    header.e_flags(LE).0 as u8
}

fn for_each_section(
    file: &Window,
    header: &FileHeader64<LE>,
    mut visit: impl FnMut(&[u8], Window) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let headers = &ReadCache::new(file.clone());
    let sections = header.section_headers(LE, headers)?;
    if sections.is_empty() {
        return Ok(());
    }
    let names = sections.get(header.shstrndx(LE, headers)? as usize).ok_or(Unreadable::Truncated)?;
    // One read for all names: an archive of C++ objects has hundreds of thousands of sections.
    let names = read_table(&file.part(names.sh_offset(LE), names.sh_size(LE))?)?;
    for section in sections.iter().filter(|section| section.sh_type(LE) != SHT_NOBITS) {
        let name = names.get(section.sh_name(LE) as usize..).unwrap_or_default();
        let length = name.iter().take(bundle::MAX_ID_BYTES as usize).take_while(|&&byte| byte != 0).count();
        if length > 0 {
            visit(&name[..length], file.part(section.sh_offset(LE), section.sh_size(LE))?)?;
        }
    }
    Ok(())
}

pub(super) fn read_table(section: &Window) -> Result<Vec<u8>, Unreadable> {
    Ok(section.head(bundle::limited(section.len(), MAX_TABLE_BYTES, "bytes in a table")?)?)
}

/// A processor that is newer than the table is known only by the name in the object's metadata.
fn target_in_note(file: &Window, header: &FileHeader64<LE>) -> Result<GpuTarget, Unreadable> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("amd(gcn|gpu[.0-9a-f]*)-amd-amdhsa-[-:+0-9a-z]*").expect("a valid pattern")
    });
    let mut target = None;
    for_each_section(file, header, |name, section| {
        if name == b".note"
            && let Some(id) = ID.find(&read_table(&section)?)
        {
            target = bundle::target_of_id(id.as_bytes())?;
        }
        Ok(())
    })?;
    target.ok_or(Unreadable::Unsupported("GPU machine number", machine(header).into()))
}

impl GpuTable {
    /// LLVM's AMDGPU user guide gives the layout of `e_flags`.
    fn target_in_header(&self, header: &FileHeader64<LE>) -> Option<GpuTarget> {
        let flags = header.e_flags(LE).0;
        let (&processor, traits) =
            self.processors.iter().find(|(_, traits)| traits.machine == machine(header))?;
        let has_two_bits_a_feature = header.e_ident.abi_version >= 2;
        let setting = |feature| {
            let (two_bits, one_bit) = match feature {
                Feature::Xnack => (flags >> 8 & 3, flags >> 8 & 1),
                Feature::Sramecc => (flags >> 10 & 3, flags >> 9 & 1),
            };
            // Two bits mean unsupported, either, off and on.
            if has_two_bits_a_feature { (two_bits >= 2).then_some(two_bits == 3) } else { Some(one_bit == 1) }
        };
        let features = traits.features.iter().filter_map(|&feature| Some((feature, setting(feature)?)));
        Some(GpuTarget { processor, features: features.collect() })
    }
}
