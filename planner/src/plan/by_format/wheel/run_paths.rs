//! Run paths for a prefix that lies anywhere, has no links to folders, and no longer holds the base.

use std::io;
use std::path::Path;

use components::deps::Needs;
use components::scan::Entry;
use formats::model::Body;
use formats::payload;
use itertools::Itertools;
use rocpack_core::{Detail, TreePath};
use rpath_fixer::{ElfFacts, ReadAt, RunPath, after_origin, origin_entry};

use crate::plan::release::Release;
use crate::wheel;

/// `planned` is the file as the other formats hold it. Most stay so, and are then compressed once for all.
pub fn adapt(
    planned: &Body,
    (path, entry): (&TreePath, &Entry),
    release: &Release,
    needs: &Needs,
) -> Result<Body, Detail> {
    let (Some(file), Some(facts)) = (entry.file(), entry.elf().filter(|facts| facts.kind.takes_run_path()))
    else {
        return Ok(planned.clone());
    };
    let (layout, shown) = (&release.layout, release.layout.show(path));
    let read = ElfFacts::read(&Planned(planned)).map_err(|error| Detail::about(&shown, error))?;
    let Some(old) = read.and_then(|facts| facts.run_path) else { return Ok(planned.clone()) };
    let shares_prefix_with_base = release.input.bases.iter().any(|base| base.prefix == layout.prefix);
    let uses_base = facts.calls_dlopen || facts.needed.iter().any(|it| needs.base_libraries.contains_key(it));

    let (mut entries, mut in_base) = (Vec::new(), Vec::new());
    for entry in &old.entries {
        let place =
            after_origin(entry).map_or(entry.clone(), |way| format!("{}/{}", path.folder(), way.display()));
        let resolution = layout.tree.resolve(&place);
        let Some(folder) = resolution.end.filter(|folder| layout.prefix.holds(folder)) else {
            entries.push(entry.clone());
            continue;
        };
        let stays = resolution.links.is_empty() && after_origin(entry).is_some();
        entries.push(if stays {
            entry.clone()
        } else {
            origin_entry(Path::new(path.folder()), folder.as_ref())
        });
        in_base.extend((shares_prefix_with_base && uses_base).then(|| format!("/{folder}")));
    }
    let new = RunPath { tag: old.tag, entries: entries.into_iter().chain(in_base).unique().collect() };
    if new == old { Ok(planned.clone()) } else { wheel::body(file, Some(&new), &shown) }
}

struct Planned<'a>(&'a Body);

impl ReadAt for Planned<'_> {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.size)
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        payload::read(self.0, offset, buffer).map_err(io::Error::other)
    }
}
