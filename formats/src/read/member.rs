//! One entry of an archive, whatever the format.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;

use rocpack_core::{Diagnostic, TreePath, codes};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Below `/` in a DEB or RPM, and below the archive's root otherwise.
    pub path: TreePath,
    #[serde(flatten)]
    pub kind: Kind,
    /// Permission bits, with setuid, setgid and sticky.
    pub mode: u32,
    pub owner: Owner,
    /// Zero for all but a [`Kind::File`].
    pub size: u64,
    /// In seconds since 1970.
    pub mtime: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Kind {
    Directory,
    File,
    Symlink {
        target: String,
    },
    /// Another name for an earlier member.
    HardLink {
        target: TreePath,
    },
    /// A device, pipe or socket.
    Special,
}

/// Names where the archive has them, else numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub user: String,
    pub group: String,
}

impl Owner {
    pub fn is_root(&self) -> bool {
        self.user == "root" && self.group == "root"
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}", self.user, self.group))
    }
}

/// A name in an archive as a path that cannot leave the archive's root.
pub(super) fn member_path(name: &[u8]) -> Result<TreePath, Diagnostic> {
    let name = if name == b"/" { b"" } else { name };
    TreePath::from_path(OsStr::from_bytes(name).as_ref()).map_err(|error| unsafe_member(error.to_string()))
}

pub(super) fn unsafe_member(cause: String) -> Diagnostic {
    Diagnostic::new(codes::UNSAFE_MEMBER, cause)
        .help("make the archive again from inside its tree: `tar -C TREE -czf FILE .`")
}
