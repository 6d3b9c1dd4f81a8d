//! Tells what a file is from its first bytes and its name.

use std::fs::File;
use std::io;
use std::io::Read;

use bstr::ByteSlice;
use object::read::archive::ArchiveFile;
use object::{ReadCache, ReadRef, archive, elf};
use rpath_fixer::{ElfFacts, Machine};

use crate::gpu::{is_bundle, kpack};

/// As much of a `#!` line as Linux reads.
const HEAD_BYTES: u64 = 256;
/// CMake and pkg-config files above this size count as data. LLVM's largest has 80 KiB.
const TEXT_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug)]
pub enum Content {
    Elf(Box<ElfFacts>),
    /// Starts as an ELF file does, but cannot be read as one, for the given reason.
    BrokenElf(String),
    /// A static library, with the machine of its first member that is host code.
    Archive(Option<Machine>),
    /// A clang offload bundle, plain or compressed.
    OffloadBundle,
    /// GPU code that kpack has moved out of binaries.
    KpackArchive,
    Script(Shebang),
    /// A whole `.pc` or `.cmake` file.
    Text(Vec<u8>),
    /// A `.pyc` file that holds only while its module has this time and size (PEP 552).
    DatedBytecode {
        mtime: u32,
        size: u32,
    },
    /// In PEM format.
    PrivateKey,
    Data,
}

/// A `#!` line. It counts only in an executable file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shebang {
    pub interpreter: String,
    pub arguments: Vec<String>,
    /// Why the kernel or the shell cannot start the script.
    pub flaw: Option<&'static str>,
}

impl Content {
    pub fn read(mut file: &File, name: &str, size: u64) -> io::Result<Self> {
        let is_text = is_config(name) && size <= TEXT_BYTES;
        let mut head = vec![0; if is_text { size } else { size.min(HEAD_BYTES) } as usize];
        file.read_exact(&mut head)?;
        Ok(match head.as_slice() {
            [0x7f, b'E', b'L', b'F', ..] => match ElfFacts::read(file) {
                Ok(facts) => facts.map_or(Self::Data, |facts| Self::Elf(Box::new(facts))),
                Err(rpath_fixer::Error::Io(error)) => return Err(error),
                Err(error) => Self::BrokenElf(error.to_string()),
            },
            _ if is_text => Self::Text(head),
            [b'#', b'!', line @ ..] => Shebang::parse(line).map_or(Self::Data, Self::Script),
            [0xef, 0xbb, 0xbf, b'#', b'!', line @ ..] => Shebang::parse(line).map_or(Self::Data, |shebang| {
                Self::Script(Shebang { flaw: Some("follows a byte order mark"), ..shebang })
            }),
            &[_, _, b'\r', b'\n', 0, 0, 0, 0, a, b, c, d, e, f, g, h, ..] if name.ends_with(".pyc") => {
                Self::DatedBytecode {
                    mtime: u32::from_le_bytes([a, b, c, d]),
                    size: u32::from_le_bytes([e, f, g, h]),
                }
            }
            _ if head.contains_str("PRIVATE KEY-----") => Self::PrivateKey,
            _ if head.starts_with(&archive::MAGIC) => Self::Archive(archive_machine(file)),
            _ if is_bundle(&head) => Self::OffloadBundle,
            _ if kpack::is_archive(&head) => Self::KpackArchive,
            _ => Self::Data,
        })
    }
}

pub fn is_config(name: &str) -> bool {
    name.ends_with(".pc") || name.ends_with(".cmake")
}

/// Whether a file that begins with `head` is an ELF file, a static library or a container of GPU code.
pub fn is_code(head: &[u8]) -> bool {
    head.starts_with(&elf::ELFMAG)
        || head.starts_with(&archive::MAGIC)
        || is_bundle(head)
        || kpack::is_archive(head)
}

fn archive_machine(file: &File) -> Option<Machine> {
    let bytes = &ReadCache::new(file);
    ArchiveFile::parse(bytes).ok()?.members().map_while(Result::ok).find_map(|member| {
        let header = bytes.read_bytes_at(member.file_range().0, 20).ok()?;
        let (is_big_endian, e_machine) = (header[5] == 2, [header[18], header[19]]);
        let e_machine =
            if is_big_endian { u16::from_be_bytes(e_machine) } else { u16::from_le_bytes(e_machine) };
        (header.starts_with(&elf::ELFMAG) && e_machine != elf::EM_AMDGPU.0).then_some(Machine {
            e_machine,
            is_64_bit: header[4] == 2,
            is_big_endian,
        })
    })
}

impl Shebang {
    /// `text` is what follows the `#!`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(text.split(|&byte| byte == b'\n').next()?);
        let mut words = line.split('\r').next()?.split_whitespace().map(str::to_owned);
        let interpreter = words.next()?;
        let flaw = match line.find('\r') {
            Some(at) if at + 1 == line.len() => Some("ends in CR LF"),
            Some(_) => Some("ends in CR"),
            None => (!interpreter.starts_with('/')).then_some("names no absolute path"),
        };
        Some(Self { interpreter, arguments: words.collect(), flaw })
    }

    /// What runs the script: the interpreter's path, or the name that `env` looks up.
    pub fn program(&self) -> &str {
        let is_program = |word: &&String| !word.starts_with('-') && !word.contains('=');
        let through_env =
            self.arguments.iter().find(is_program).filter(|_| self.interpreter.ends_with("/env"));
        through_env.unwrap_or(&self.interpreter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_is_found_behind_env() {
        for (line, program) in [
            (" /bin/sh -e\necho", "/bin/sh"),
            ("/usr/bin/env python3\r\n", "python3"),
            ("/usr/bin/env -S LC_ALL=C perl -w", "perl"),
        ] {
            assert_eq!(Shebang::parse(line.as_bytes()).unwrap().program(), program);
        }
    }
}
