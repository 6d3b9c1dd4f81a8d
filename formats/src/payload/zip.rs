//! A zip archive (PKWARE's APPNOTE) of members that are compressed already, which no library for it takes.

use std::io;

use super::codec::gzip;
use super::framed::Payload;
use super::layout::Layout;
use super::request::Stream;
use super::runs::Run;
use super::store::Stored;
use crate::model::{Compression, Contents};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const CENTRAL_HEADER: &[u8] = b"PK\x01\x02";
const ZIP64_END: &[u8] = b"PK\x06\x06";
const ZIP64_LOCATOR: &[u8] = b"PK\x06\x07";
const END: &[u8] = b"PK\x05\x06";
const VERSION: u16 = 20;
const ZIP64_VERSION: u16 = 45;
const MADE_ON_UNIX: u16 = 3 << 8;
const NAMES_ARE_UTF8: u16 = 1 << 11;
const ZIP64_EXTRA: u16 = 1;
const REGULAR_FILE: u32 = 0o100_000;
/// In a field of 32 bits, it says that a Zip64 record has the value.
const SEE_ZIP64: u64 = u32::MAX as u64;

impl Payload {
    /// The files of `contents`, which `stream` has compressed, and then the generated `last_files`.
    pub fn zip(contents: &Contents, stream: &Stream, last_files: &[(String, Vec<u8>)]) -> io::Result<Self> {
        let (entries, compression) = (&contents.entries, stream.kind.compression);
        let mut runs = vec![vec![]; entries.len()];
        let blocks = Layout::of(compression).chunks(entries).into_iter().flatten();
        let blocks = blocks.filter(|block| stream.kind.dialect.holds(&entries[block.entry]));
        itertools::zip_eq(blocks, &stream.runs).for_each(|(block, run)| runs[block.entry].push(run));

        let mut archive = Archive { compression, time: dos_time(contents.mtime), ..Archive::default() };
        for (entry, runs) in entries.iter().zip(runs).filter(|(_, runs)| !runs.is_empty()) {
            archive.add(entry.path.as_str(), entry.mode, &runs);
        }
        for (name, bytes) in last_files {
            archive.add(name, 0o644, &[&Run::in_memory(compression, bytes)?]);
        }
        Ok(archive.finish())
    }
}

#[derive(Default)]
struct Archive {
    compression: Compression,
    time: u32,
    parts: Vec<Stored>,
    size: u64,
    raw_size: u64,
    directory: Vec<u8>,
    members: u64,
}

impl Archive {
    fn add(&mut self, name: &str, mode: u32, runs: &[&Run]) {
        let (method, ending): (u16, &[u8]) =
            if self.compression == Compression::STORED { (0, &[]) } else { (8, &gzip::EMPTY_FINAL_BLOCK) };
        let raw_size: u64 = runs.iter().map(|run| run.info.raw_size).sum();
        let size = runs.iter().map(|run| run.data.size()).sum::<u64>() + ending.len() as u64;
        let crc = gzip::crc(runs.iter().map(|run| &run.info));
        let is_zip64 = raw_size.max(size).max(self.size) >= SEE_ZIP64;
        let short = |value: u64| (if is_zip64 { SEE_ZIP64 } else { value } as u32).to_le_bytes();
        let version = if is_zip64 { ZIP64_VERSION } else { VERSION };
        let extra = |values: &[u64]| {
            let head = [ZIP64_EXTRA, size_of_val(values) as u16].into_iter().flat_map(u16::to_le_bytes);
            let field = head.chain(values.iter().flat_map(|value| value.to_le_bytes()));
            field.filter(|_| is_zip64).collect::<Vec<_>>()
        };
        let common = |extra: &[u8]| {
            [
                &[version, NAMES_ARE_UTF8, method].map(u16::to_le_bytes).concat()[..],
                &[self.time, crc].map(u32::to_le_bytes).concat(),
                &[size, raw_size].map(short).concat(),
                &[name.len(), extra.len()].map(|length| (length as u16).to_le_bytes()).concat(),
            ]
            .concat()
        };
        let (local_extra, central_extra) = (extra(&[raw_size, size]), extra(&[raw_size, size, self.size]));
        let local = [LOCAL_HEADER, &common(&local_extra), name.as_bytes(), &local_extra].concat();
        let no_comment_first_disk_no_attributes = [0; 6];
        let central = [
            CENTRAL_HEADER,
            &(MADE_ON_UNIX | version).to_le_bytes(),
            &common(&central_extra),
            &no_comment_first_disk_no_attributes,
            &((REGULAR_FILE | mode) << 16).to_le_bytes(),
            &short(self.size),
            name.as_bytes(),
            &central_extra,
        ];
        self.directory.extend(central.concat());
        self.size += local.len() as u64 + size;
        self.raw_size += raw_size;
        self.members += 1;
        self.parts.push(Stored::Memory(local));
        self.parts.extend(runs.iter().map(|run| run.data.clone()).chain([Stored::Memory(ending.into())]));
    }

    fn finish(mut self) -> Payload {
        let (start, size, members) = (self.size, self.directory.len() as u64, self.members);
        let mut end = self.directory;
        if start.max(size) >= SEE_ZIP64 || members >= u16::MAX.into() {
            const RECORD_SIZE: u64 = 44;
            let versions = [MADE_ON_UNIX | ZIP64_VERSION, ZIP64_VERSION].map(u16::to_le_bytes).concat();
            let counts = [0, members, members, size, start].map(u64::to_le_bytes).concat();
            end.extend([ZIP64_END, &RECORD_SIZE.to_le_bytes(), &versions, &counts].concat());
            end.extend(
                [ZIP64_LOCATOR, &[0; 4], &(start + size).to_le_bytes(), &1_u32.to_le_bytes()].concat(),
            );
        }
        let members = u16::try_from(members).unwrap_or(u16::MAX);
        let counts = [0, 0, members, members].map(u16::to_le_bytes).concat();
        let place = [size, start].map(|value| (value.min(SEE_ZIP64) as u32).to_le_bytes()).concat();
        end.extend([END, &counts, &place, &[0; 2]].concat());
        self.parts.push(Stored::Memory(end));
        Payload { parts: self.parts, raw_size: self.raw_size, sha256: Default::default() }
    }
}

/// In UTC. The format has only the years 1980 to 2107.
fn dos_time(seconds: u64) -> u32 {
    let seconds = seconds.clamp(315_532_800, 4_354_819_199).cast_signed();
    let time =
        jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::from_second(seconds).expect("it is in range"));
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|field| field as u32);
    ((time.year() as u32 - 1980) << 25)
        | (month << 21)
        | (day << 16)
        | (hour << 11)
        | (minute << 5)
        | (second / 2)
}
