//! A member's bytes.

use std::io;
use std::io::Read;

use super::Member;

/// Yields exactly the member's size, or fails: a short body never looks like a whole one.
pub struct Body<'a> {
    bytes: io::Take<&'a mut dyn Read>,
    member: &'a Member,
    /// Called after each read, so that progress shows inside a large file.
    on_read: &'a dyn Fn(),
    failed: bool,
}

impl<'a> Body<'a> {
    pub fn new(bytes: &'a mut dyn Read, member: &'a Member, on_read: &'a dyn Fn()) -> Self {
        Self { bytes: bytes.take(member.size), member, on_read, failed: false }
    }

    /// Whether the archive, and not whoever was reading it, is at fault.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    pub fn skip_rest(&mut self) -> io::Result<()> {
        io::copy(self, &mut io::sink()).map(drop)
    }
}

impl Read for Body<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let outcome = match self.bytes.read(buffer) {
            Ok(0) if !buffer.is_empty() && self.bytes.limit() > 0 => {
                Err(io::Error::other(format!("the archive is truncated inside `{}`", self.member.path)))
            }
            outcome => outcome,
        };
        (self.on_read)();
        self.failed |= outcome.is_err();
        outcome
    }
}
