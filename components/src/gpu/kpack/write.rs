//! Writes the archives of a group of binaries. Code objects are compressed on all cores, and stored in a fixed order.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use itertools::Itertools;
use rayon::iter::{ParallelBridge, ParallelIterator};
use rocpack_core::event::{Observer, Progress};
use rocpack_core::interrupt;
use zstd::zstd_safe::CCtx;

use super::archive::ArchiveWriter;
use super::binary::entry_for;
use super::{FatBinary, extract};
use crate::gpu::GpuTarget;
use crate::gpu::bundle::BundleEntry;
use crate::gpu::window::Window;

/// One code object of a plain bundle, or all those of a compressed one, which can be read only from its start.
struct Task<'a> {
    binary: &'a FatBinary,
    bundle: usize,
    objects: Vec<CodeObject<'a>>,
}

struct CodeObject<'a> {
    entry: &'a BundleEntry,
    /// The positions of the archives that get it.
    archives: Vec<usize>,
}

/// Takes the frames of tasks in any order, and stores them in the order of the tasks.
struct Output<'a> {
    tasks: &'a [Task<'a>],
    archives: Vec<ArchiveWriter>,
    next: usize,
    /// Tasks start in order, so only those wait here that have overtaken one that is still running.
    waiting: BTreeMap<usize, Vec<Vec<u8>>>,
}

/// Writes an archive for each target in `archives`, to the path that it has there. Other targets' code is dropped.
pub fn write_archives(
    group: &str,
    binaries: &[FatBinary],
    archives: &BTreeMap<GpuTarget, PathBuf>,
    observer: &dyn Observer,
) -> Result<()> {
    let targets = archives.keys().collect_vec();
    let tasks = binaries.iter().flat_map(|binary| tasks_of(binary, &targets)).collect_vec();
    let writers = archives.iter().map(|(target, path)| ArchiveWriter::create(path, group, target));
    let output = Mutex::new(Output {
        tasks: &tasks,
        archives: writers.try_collect()?,
        next: 0,
        waiting: BTreeMap::new(),
    });
    let progress = Progress::new(tasks.iter().map(Task::size).sum(), observer);
    tasks.iter().enumerate().par_bridge().try_for_each_init(CCtx::create, |context, (index, task)| {
        interrupt::check()?;
        let frames = task.compress(context)?;
        progress.advance(task.size());
        output.lock().unwrap_or_else(PoisonError::into_inner).accept(index, frames)
    })?;
    let output = output.into_inner().unwrap_or_else(PoisonError::into_inner);
    output.archives.into_iter().try_for_each(ArchiveWriter::finish)
}

fn tasks_of<'a>(binary: &'a FatBinary, targets: &[&GpuTarget]) -> Vec<Task<'a>> {
    let mut tasks = Vec::new();
    for (index, bundle) in binary.bundles.iter().enumerate() {
        let chosen = targets.iter().map(|target| entry_for(bundle, target)).collect_vec();
        let objects = chosen.iter().flatten().unique().map(|&entry| CodeObject {
            entry: &bundle.entries[entry],
            archives: chosen.iter().positions(|other| *other == Some(entry)).collect(),
        });
        let objects = objects.sorted_by_key(|object| object.entry.offset);
        let task = |objects| Task { binary, bundle: index, objects };
        match bundle.compression {
            Some(_) => tasks.extend((objects.len() > 0).then(|| task(objects.collect()))),
            None => tasks.extend(objects.map(|object| task(vec![object]))),
        }
    }
    tasks
}

impl Task<'_> {
    fn size(&self) -> u64 {
        self.objects.iter().map(|object| object.entry.size).sum()
    }

    fn compress(&self, context: &mut CCtx<'static>) -> Result<Vec<Vec<u8>>> {
        let FatBinary { source, section, bundles, .. } = self.binary;
        let file = fs_err::File::open(source)?;
        let section = Window::whole(file.file())?.part(section.start, section.end - section.start)?;
        let entries = self.objects.iter().map(|object| object.entry).collect_vec();
        Ok(extract::frames(context, &section, &bundles[self.bundle], &entries)
            .map_err(|why| self.binary.cannot_split(why))?)
    }
}

impl Output<'_> {
    fn accept(&mut self, task: usize, frames: Vec<Vec<u8>>) -> Result<()> {
        self.waiting.insert(task, frames);
        while let Some(frames) = self.waiting.remove(&self.next) {
            let Task { binary, bundle, objects } = &self.tasks[self.next];
            let keys = binary.keys_of(*bundle);
            for (object, frame) in objects.iter().zip(frames) {
                for &archive in &object.archives {
                    self.archives[archive].add(&frame, object.entry, binary.stage.as_str(), &keys)?;
                }
            }
            self.next += 1;
        }
        Ok(())
    }
}
