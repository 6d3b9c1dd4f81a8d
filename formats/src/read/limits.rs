//! What a reader accepts. The limits lie far above ROCm's largest archives; `docs/checks.md` states them.

use rocpack_core::{Diagnostic, codes};

use super::{Kind, Member};

pub const MEMBERS: u64 = 2_000_000;
/// Bytes of a path or a link's target: Linux's own limit.
pub const PATH: u64 = 4096;
pub const DEPTH: u64 = 256;
/// Bytes of all paths, targets and owners together.
pub const NAMES: u64 = 256 << 20;
/// Bytes of a DEB's control archive or an RPM's header.
pub const METADATA: u64 = 128 << 20;
/// Bytes of a DEB's control file, an STGZ's script, one tar member's headers, or the padding after the last.
pub const HEADER: u64 = 4 << 20;
/// The decompressor's window is at most two to this power.
pub const WINDOW_LOG: u32 = 28;
/// Any archive may hold this many bytes, since a sparse file packs to nearly nothing.
pub const UNPACKED: u64 = 16 << 30;
/// It may hold this many more for each byte of its own size.
pub const EXPANSION: u64 = 100;

/// `what` completes "more than 100 …".
pub(super) fn within(amount: u64, limit: u64, what: &str) -> Result<(), Diagnostic> {
    if amount <= limit {
        return Ok(());
    }
    Err(Diagnostic::new(codes::ARCHIVE_LIMIT, format!("the archive has more than {limit} {what}")))
}

/// The running totals of one visit. A member is charged by its header, before its body is read.
pub(super) struct Budget {
    members: u64,
    names: u64,
    bytes: u64,
    byte_limit: u64,
}

impl Budget {
    pub fn for_packed_size(size: u64) -> Self {
        let byte_limit = size.saturating_mul(EXPANSION).saturating_add(UNPACKED);
        Self { members: 0, names: 0, bytes: 0, byte_limit }
    }

    pub fn admit(&mut self, member: &Member) -> Result<(), Diagnostic> {
        let path = member.path.as_str();
        let target = match &member.kind {
            Kind::Symlink { target } => target,
            Kind::HardLink { target } => target.as_str(),
            _ => "",
        };
        self.members += 1;
        self.names += (path.len() + target.len() + member.owner.user.len() + member.owner.group.len()) as u64;
        self.bytes = self.bytes.saturating_add(member.size);
        within(path.len().max(target.len()) as u64, PATH, "bytes in one path")?;
        within(path.matches('/').count() as u64, DEPTH, "nested folders")?;
        within(self.members, MEMBERS, "members")?;
        within(self.names, NAMES, "bytes of names")?;
        within(self.bytes, self.byte_limit, "bytes of contents")
    }
}
