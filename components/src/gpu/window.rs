//! A part of a file, read in place: a section, an archive member, or the rest of either.

use std::io;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use rpath_fixer::ReadAt;

#[derive(Clone)]
pub(super) struct Window<'a> {
    file: &'a dyn ReadAt,
    range: Range<u64>,
    /// From the window's start.
    position: u64,
}

impl<'a> Window<'a> {
    pub fn whole(file: &'a dyn ReadAt) -> io::Result<Self> {
        Ok(Self { file, range: 0..file.size()?, position: 0 })
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn part(&self, offset: u64, length: u64) -> io::Result<Self> {
        let end = offset.checked_add(length).filter(|&end| end <= self.len());
        let end = end.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(Self { file: self.file, range: self.range.start + offset..self.range.start + end, position: 0 })
    }

    pub fn after(&self, offset: u64) -> io::Result<Self> {
        self.part(offset, self.len().saturating_sub(offset))
    }

    /// The first `length` bytes, or all if there are fewer.
    pub fn head(&self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length.min(self.len()) as usize];
        self.file.read_into(self.range.start, &mut bytes)?;
        Ok(bytes)
    }

    /// What follows the zeros that pad one container from the next; `None` at the end.
    pub fn after_padding(mut self) -> io::Result<Option<Self>> {
        while self.len() > 0 {
            let chunk = self.head(4096)?;
            match chunk.iter().position(|&byte| byte != 0) {
                Some(start) => return self.after(start as u64).map(Some),
                None => self = self.after(chunk.len() as u64)?,
            }
        }
        Ok(None)
    }
}

impl Read for Window<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position.min(self.len());
        let count = (self.len() - start).min(buffer.len() as u64) as usize;
        self.file.read_into(self.range.start + start, &mut buffer[..count])?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Window<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Reads a little-endian number of `width` bytes, at most eight.
pub(super) fn number(reader: &mut impl Read, width: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    reader.read_exact(&mut bytes[..width])?;
    Ok(u64::from_le_bytes(bytes))
}
