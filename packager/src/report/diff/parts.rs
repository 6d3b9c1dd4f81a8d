//! Finds which part of a file differs: an ELF file's sections, a text's first line, or else the first byte.

use std::path::Path;

use anyhow::Result;
use formats::read::Package;
use itertools::Itertools;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};
use rocpack_core::Fingerprint;

use super::{Change, PackageDiff, Status};
use crate::report::Inventory;

/// Both versions of a file are held in memory.
const LARGEST_FILE: u64 = 512 << 20;
const MOST_FILES: usize = 20;
const SHOWN_CHARACTERS: usize = 120;

/// Adds that to the first of the files that `diff` says have other contents.
pub fn locate(diff: &mut PackageDiff, old: &Path, new: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut changed = diff.files.iter_mut().filter(|file| file.contents_differ).peekable();
    if changed.peek().is_none() {
        return Ok(());
    }
    let [old, new] =
        [(old, "old", &diff.roots.old), (new, "new", &diff.roots.new)].map(|(package, name, root)| {
            let folder = scratch.path().join(name);
            Package::open(package)?.unpack(&folder, &()).map(|_| folder.join(root))
        });
    let folders = [old?, new?];
    for file in changed.filter(|file| file.old_size.max(file.new_size) <= Some(LARGEST_FILE)).take(MOST_FILES)
    {
        let paths = folders.each_ref().map(|folder| folder.join(file.path.trim_start_matches('/')));
        // A link in a package may lead anywhere.
        if paths.iter().all(|path| path.symlink_metadata().is_ok_and(|found| found.is_file())) {
            let [old, new] = paths.map(fs_err::read);
            file.changes.push(first_difference(&old?, &new?));
        }
    }
    Ok(())
}

/// Explains the bytes of two packages of one format whose files and metadata are the same.
pub fn of_encoding(old: &Inventory, new: &Inventory) -> Option<String> {
    let bytes = |package: &Inventory| Fingerprint::of_contents(package.file.as_ref()).ok();
    if old.format != new.format || old.size == new.size && bytes(old) == bytes(new) {
        return None;
    }
    let mut dates = old.leaves().zip(new.leaves()).map(|(old, new)| (old.member.mtime, new.member.mtime));
    Some(match dates.find(|(old, new)| old != new) {
        Some((old, new)) => {
            format!("The bytes differ: files are dated {old} and {new}, in seconds since 1970.")
        }
        None => "The bytes differ in compression, order, the package's own date or its signature.".to_owned(),
    })
}

fn first_difference(old: &[u8], new: &[u8]) -> Change {
    let change = |what: String, old, new| Change { status: Status::Changed, what, old, new };
    if let Some(names) = sections(old, new).filter(|names| !names.is_empty()) {
        return change("ELF sections".to_owned(), None, Some(names.join(" ")));
    }
    let offset = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    if old.contains(&0) || new.contains(&0) {
        return change("first differing byte".to_owned(), None, Some(offset.to_string()));
    }
    let number = old[..offset].iter().filter(|&&byte| byte == b'\n').count();
    let line = |text| {
        String::from_utf8_lossy(text)
            .lines()
            .nth(number)
            .map(|it| it.chars().take(SHOWN_CHARACTERS).collect())
    };
    change(format!("line {}", number + 1), line(old), line(new))
}

fn sections(old: &[u8], new: &[u8]) -> Option<Vec<String>> {
    let read = |bytes| {
        let file = ElfFile64::<Endianness>::parse(bytes).ok()?;
        Some(
            file.sections()
                .filter_map(|it| Some((it.name().ok()?.to_owned(), it.data().ok()?)))
                .collect_vec(),
        )
    };
    let (old, new) = (read(old)?, read(new)?);
    let differing =
        old.iter().filter(|it| !new.contains(it)).chain(new.iter().filter(|it| !old.contains(it)));
    Some(differing.map(|(name, _)| name.clone()).unique().collect())
}
