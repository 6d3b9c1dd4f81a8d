//! The record of what a command has used. Each entry is a letter, a path or an address, and a zero byte.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

const WRITE: u8 = b'w';
const COMPILER_OUTPUT: u8 = b'o';
const DOWNLOAD: u8 = b'd';
const GAP: u8 = b'!';

/// How a path was used. Each depends on more of it, or is less tracked, than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum Access {
    /// Asked whether it exists, and what kind of file it is.
    LookedUp = b'0',
    /// Read by one of CMake's own compile and link rules, whose dependencies Ninja knows.
    Compiled = b'1',
    /// Read, or listed if it is a folder.
    Read = b'2',
    Executed = b'3',
}

#[derive(Debug, Default)]
pub struct Trace {
    /// False if some process could not be watched.
    pub is_complete: bool,
    pub used: BTreeMap<PathBuf, Access>,
    /// The real paths that it has changed or tried to.
    pub written: BTreeSet<PathBuf>,
    /// Those of them that compile and link rules have made.
    pub compiled: BTreeSet<PathBuf>,
    /// The addresses that it was refused.
    pub downloads: BTreeSet<String>,
}

impl Trace {
    pub(super) fn read(file: &Path, is_complete: bool) -> Result<Self> {
        let mut trace = Self { is_complete, ..Self::default() };
        for (&kind, text) in fs_err::read(file)?.split(|&byte| byte == 0).filter_map(<[u8]>::split_first) {
            let path = PathBuf::from(OsStr::from_bytes(text));
            let accesses = [Access::LookedUp, Access::Compiled, Access::Read, Access::Executed];
            match (kind, accesses.into_iter().find(|&access| access as u8 == kind)) {
                (_, Some(access)) => {
                    let known = trace.used.entry(path).or_insert(access);
                    *known = access.max(*known);
                }
                (WRITE | COMPILER_OUTPUT, _) => {
                    trace.compiled.extend((kind == COMPILER_OUTPUT).then(|| path.clone()));
                    trace.written.insert(path);
                }
                (DOWNLOAD, _) => drop(trace.downloads.insert(path.display().to_string())),
                _ => trace.is_complete = false,
            }
        }
        Ok(trace)
    }
}

/// Writes each entry before the command goes on, so that the trace is whole however the command ends.
pub(super) struct Recorder(File);

impl Recorder {
    /// An empty entry shows that the supervisor has started.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = fs_err::File::options().append(true).open(path)?;
        file.write_all(&[0])?;
        Ok(Self(file.into_file()))
    }

    pub fn access(&self, access: Access, path: &Path) {
        self.add(access as u8, path.as_os_str().as_bytes());
    }

    pub fn write(&self, path: &Path, is_by_compiler: bool) {
        self.add(if is_by_compiler { COMPILER_OUTPUT } else { WRITE }, path.as_os_str().as_bytes());
    }

    pub fn download(&self, address: &str) {
        self.add(DOWNLOAD, address.as_bytes());
    }

    pub fn gap(&self) {
        self.add(GAP, b"");
    }

    fn add(&self, kind: u8, text: &[u8]) {
        if let Err(error) = (&self.0).write_all(&[&[kind], text, &[0]].concat()) {
            // A trace with holes would let a later run skip work. Without a supervisor, the command's calls fail.
            eprintln!("rocpack: cannot record the files that the build uses: {error}");
            std::process::exit(1);
        }
    }
}
