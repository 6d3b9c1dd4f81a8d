//! The processor that a file is for. Two files can be loaded together only if their machines are equal.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use object::elf;
use serde::Serialize;

use crate::{ElfFacts, ElfKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Machine {
    pub e_machine: u16,
    pub is_64_bit: bool,
    pub is_big_endian: bool,
}

impl Machine {
    pub const X86_64: Self = Self::little_endian(elf::EM_X86_64, true);
    pub const I386: Self = Self::little_endian(elf::EM_386, false);
    pub const AARCH64: Self = Self::little_endian(elf::EM_AARCH64, true);

    const fn little_endian(machine: elf::Machine, is_64_bit: bool) -> Self {
        Self { e_machine: machine.0, is_64_bit, is_big_endian: false }
    }

    pub(crate) fn is_gpu(self) -> bool {
        const EM_CUDA: elf::Machine = elf::Machine(190);
        const EM_INTELGT: elf::Machine = elf::Machine(205);
        matches!(elf::Machine(self.e_machine), elf::EM_AMDGPU | EM_CUDA | EM_INTELGT)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (elf::Machine(self.e_machine), self.is_64_bit, self.is_big_endian) {
            (elf::EM_X86_64, true, false) => "x86_64",
            (elf::EM_X86_64, false, false) => "x32",
            (elf::EM_386, false, false) => "i386",
            (elf::EM_AARCH64, true, false) => "aarch64",
            (elf::EM_ARM, false, false) => "arm",
            (elf::EM_PPC64, true, false) => "ppc64le",
            (elf::EM_PPC64, true, true) => "ppc64",
            (elf::EM_RISCV, true, false) => "riscv64",
            (elf::EM_S390, true, true) => "s390x",
            (elf::EM_LOONGARCH, true, false) => "loongarch64",
            (elf::EM_AMDGPU, ..) => "amdgpu",
            (_, is_64_bit, is_big_endian) => {
                let bits = if is_64_bit { 64 } else { 32 };
                let order = if is_big_endian { "big" } else { "little" };
                return write!(f, "ELF machine {} ({bits}-bit, {order}-endian)", self.e_machine);
            }
        })
    }
}

/// The architecture of a set of files: that of most executables, else of most libraries.
/// A tie goes to 64 bits, since 32-bit runtimes come as the companions of 64-bit ones.
pub fn main_machine<'a>(files: impl IntoIterator<Item = &'a ElfFacts>) -> Option<Machine> {
    let mut counts = BTreeMap::<Machine, (usize, usize)>::new();
    for facts in files {
        match facts.kind {
            ElfKind::Executable | ElfKind::StaticExecutable => {
                counts.entry(facts.machine).or_default().0 += 1
            }
            ElfKind::Library | ElfKind::Loader => counts.entry(facts.machine).or_default().1 += 1,
            _ => {}
        }
    }
    let most =
        counts.into_iter().max_by_key(|&(machine, count)| (count, machine.is_64_bit, Reverse(machine)));
    most.map(|(machine, _)| machine)
}
