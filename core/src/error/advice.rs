//! Help for the errors that can arise anywhere, by their kind.

use std::io;
use std::io::ErrorKind;

use rustix::io::Errno;

use crate::path::PathError;

pub fn by_type(cause: &(dyn std::error::Error + 'static)) -> Option<&'static str> {
    if cause.is::<PathError>() {
        return Some("rename it; a name must be UTF-8 text, and a path must stay inside its folder");
    }
    let of_errno = || Some(io_advice(&io::Error::from(*cause.downcast_ref::<Errno>()?)));
    cause.downcast_ref().map(io_advice).or_else(of_errno)
}

pub fn io_advice(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space, or use another disk",
        ErrorKind::FileTooLarge => "raise `ulimit -f`, or use a file system that takes larger files",
        ErrorKind::PermissionDenied => {
            "check the owner and mode of it and its folders, or name another place"
        }
        ErrorKind::ReadOnlyFilesystem => "name a place on a file system that can be written",
        ErrorKind::NotFound => "check the path's spelling, and which folder it is relative to",
        ErrorKind::NotADirectory => {
            "a file is where the path needs a folder; name a folder, or move the file"
        }
        ErrorKind::IsADirectory => "name a file, and not a folder",
        ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty => "move it away, or name another place",
        ErrorKind::InvalidFilename => "shorten the name; Linux takes 255 bytes, and 4095 in a path",
        ErrorKind::InvalidInput => "check that the path is not empty, and names a plain file or folder",
        ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
            "check that it is the file you meant, and is whole"
        }
        ErrorKind::OutOfMemory | ErrorKind::WouldBlock => "do less at once, with a lower --jobs",
        // This kind has no stable name yet.
        kind if kind == io::Error::from(Errno::LOOP).kind() => "fix the symbolic link that leads to itself",
        _ => "run it again; if it fails again, check the disk and the limits that `ulimit -a` shows",
    }
}
