//! What binutils and elfutils make of a file. Nothing here uses the crate's own reader.

use std::collections::BTreeSet;

use crate::support::Scratch;

/// Said of a segment of patchelf's once the dynamic table has moved out of it, and of half of a split segment.
const HARMLESS: [&str; 2] = ["but contains no writable sections", "but contains no executable sections"];

#[derive(Debug, Clone, PartialEq)]
pub struct Segment {
    pub kind: String,
    pub offset: u64,
    pub address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub flags: String,
    pub align: u64,
}

#[derive(Debug)]
pub struct ElfReport {
    /// Such as `RUNPATH /a:/b`.
    pub run_paths: Vec<String>,
    pub segments: Vec<Segment>,
    pub segments_offset: u64,
    /// What no edit may change: names, dynamic symbols, notes, and the places of code and data.
    fixed: Vec<String>,
    complaints: BTreeSet<String>,
}

impl ElfReport {
    #[track_caller]
    pub fn of(scratch: &Scratch, file: &str) -> Self {
        let text = scratch.sh(&format!("readelf -W -h -l -S -d -n --dyn-syms {file} 2>&1"));
        let lint = scratch.sh(&format!("eu-elflint --gnu-ld -q {file} 2>&1 || [ $? = 1 ]"));
        let warnings = text.lines().filter(|line| line.starts_with("readelf:"));
        let without_numbers = |line: &str| {
            line.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit())).collect()
        };
        let start = text.lines().find_map(|line| line.trim().strip_prefix("Start of program headers:"));
        Self {
            run_paths: text.lines().filter_map(run_path).collect(),
            segments: text.lines().filter_map(segment).collect(),
            segments_offset: start.unwrap().split_whitespace().next().unwrap().parse().unwrap(),
            fixed: text.lines().filter(|line| is_fixed(line)).map(String::from).collect(),
            complaints: lint
                .lines()
                .filter(|line| !HARMLESS.iter().any(|complaint| line.contains(complaint)))
                .chain(warnings)
                .map(without_numbers)
                .collect(),
        }
    }

    pub fn loads(&self) -> Vec<&Segment> {
        self.segments.iter().filter(|segment| segment.kind == "LOAD").collect()
    }

    pub fn segment(&self, kind: &str) -> Option<&Segment> {
        self.segments.iter().find(|segment| segment.kind == kind)
    }

    #[track_caller]
    pub fn assert_no_new_complaints(&self, old: &Self) {
        assert_eq!(self.complaints.difference(&old.complaints).collect::<Vec<_>>(), [""; 0]);
    }

    /// Checks that this is a sound edit of `old`.
    #[track_caller]
    pub fn assert_follows(&self, old: &Self) {
        let changed = self.fixed.iter().zip(&old.fixed).find(|(new, old)| new != old);
        assert_eq!((changed, self.fixed.len()), (None, old.fixed.len()));
        self.assert_no_new_complaints(old);
        let (before, now) = (old.loads(), self.loads());
        let place = |it: &&Segment| (it.offset, it.address, it.flags.clone(), it.align);
        assert!(now.iter().map(place).take(before.len()).eq(before.iter().map(place)), "{now:#?}");
        let align = before.iter().map(|load| load.align).max().unwrap();
        for pair in now[before.len() - 1..].windows(2) {
            let (last, added) = (pair[0], pair[1]);
            assert_eq!((added.align, added.address % align), (align, added.offset % align));
            assert!(added.address / align >= (last.address + last.memory_size).div_ceil(align), "{now:#?}");
        }
        if let Some(own) = self.segment("PHDR") {
            let holds = |load: &&Segment| {
                (load.offset..=load.offset + load.file_size - own.file_size.min(load.file_size))
                    .contains(&own.offset)
                    && load.address + own.offset == own.address + load.offset
            };
            assert!(own.offset == self.segments_offset && now.iter().any(holds), "{:#?}", self.segments);
        }
        assert!(self.suits_old_kernels() >= old.suits_old_kernels(), "{:#?}", self.segments);
    }

    /// Linux before 5.18 tells a program that its headers are at the base address plus `e_phoff`.
    pub fn suits_old_kernels(&self) -> bool {
        let first = self.loads()[0];
        let own = self.segment("INTERP").and(self.segment("PHDR"));
        own.is_some_and(|own| own.address + first.offset == first.address + self.segments_offset)
    }
}

/// Runs rpath-fixer with `flags` on `file`, and checks that the result is sound and has `run_path`.
#[track_caller]
pub fn edit(
    scratch: &Scratch,
    file: &str,
    old: &ElfReport,
    flags: &str,
    run_path: Option<&str>,
) -> ElfReport {
    scratch.sh(&format!("fix {flags} {file}"));
    let new = ElfReport::of(scratch, file);
    assert_eq!(new.run_paths, run_path.as_slice());
    new.assert_follows(old);
    new
}

#[track_caller]
pub fn set(scratch: &Scratch, file: &str, old: &ElfReport, path: &str) -> ElfReport {
    edit(scratch, file, old, &format!("--set-rpath '{path}'"), Some(&format!("RUNPATH {path}")))
}

/// Reads `file`, then does as [`set`].
#[track_caller]
pub fn set_once(scratch: &Scratch, file: &str, path: &str) -> ElfReport {
    set(scratch, file, &ElfReport::of(scratch, file), path)
}

/// What an edit may add beyond patchelf, so that a new segment's address is the base plus its offset.
pub const PADDING: u64 = 4 * 4096;

/// How much patchelf makes a copy of `file` grow. `None` if it refuses the file.
pub fn patchelf_growth(scratch: &Scratch, file: &str, path: &str) -> Option<u64> {
    let edit =
        scratch.output(&format!("cat {file} > by-patchelf; patchelf --set-rpath '{path}' by-patchelf"));
    edit.status.success().then(|| scratch.size("by-patchelf") - scratch.size(file))
}

fn run_path(line: &str) -> Option<String> {
    let tag = ["RUNPATH", "RPATH"].into_iter().find(|tag| line.contains(&format!("({tag})")))?;
    Some(format!("{tag} {}", line.split_once('[')?.1.strip_suffix(']')?))
}

fn segment(line: &str) -> Option<Segment> {
    let hex = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
    let words: Vec<&str> = line.split_whitespace().collect();
    let [kind, offset, address, _, file_size, memory_size, flags @ .., align] = &words[..] else {
        return None;
    };
    Some(Segment {
        kind: (*kind).into(),
        offset: hex(offset)?,
        address: hex(address)?,
        file_size: hex(file_size)?,
        memory_size: hex(memory_size)?,
        flags: flags.concat(),
        align: hex(align).unwrap_or(0),
    })
}

fn is_fixed(line: &str) -> bool {
    const MARKS: [&str; 13] = [
        "(NEEDED)",
        "(SONAME)",
        "(INIT",
        "(FINI",
        "(FLAGS",
        "Entry point",
        "interpreter",
        "NT_GNU_",
        " PROGBITS ",
        " NOBITS ",
        " GLOBAL ",
        " WEAK ",
        " UNIQUE ",
    ];
    MARKS.iter().any(|mark| line.contains(mark)) && !line.contains(" .interp ")
}
