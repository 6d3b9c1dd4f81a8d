//! What can go wrong with one file. The caller knows its name and adds it.

use std::io;
use std::path::PathBuf;

use crate::ElfKind;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("cannot write {}: {cause}", path.display())]
    Output { path: PathBuf, cause: io::Error },
    #[error("truncated ELF file: the file ends before the end of {0}; copy or build it again")]
    Truncated(&'static str),
    #[error("malformed ELF file: {0}; copy or build it again")]
    Malformed(&'static str),
    #[error("the size of {what} is over the limit of {limit} bytes; the file is probably damaged")]
    TooLarge { what: &'static str, limit: u64 },
    #[error("not an ELF file; name a dynamic executable or a shared library")]
    NotElf,
    #[error("{0} takes no run path; name a dynamic executable or a shared library")]
    TakesNoRunPath(ElfKind),
    #[error("the run path entry {0:?} holds a colon, a NUL or bytes that are not UTF-8; rename the folder")]
    BadEntry(String),
    #[error("no room for the run path: {0}; link the file with -Wl,-rpath instead")]
    NoRoom(&'static str),
    #[error(
        "data is appended to this file, and would no longer be at its end if the file grew; \
         edit the file before the data is appended"
    )]
    AppendedData,
    #[error(
        "a program cannot load this library, and adding the folder that it lacks would hide the copy of {0} that other \
         programs pass on through DT_RPATH; link the library with a run path of its own"
    )]
    ConflictingCopies(String),
    #[error("cannot edit the sections of this file: {0}")]
    SectionEdit(String),
    #[error("the edit was not made, because it would damage {0}; link the file with -Wl,-rpath instead")]
    FailedCheck(&'static str),
}
