//! `split-gpu`: moves the GPU code of programs and libraries into kpack archives, in the work folder.
//!
//! Each binary gets archives of its own. So this step need not know which package takes it, and a rerun splits only
//! the binaries that have changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;
use components::gpu::Processor;
use components::gpu::kpack::{self, FatBinary};
use components::scan::{Entry, File, Node, Tree};
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::{Detail, Diagnostic, TreePath, codes};

use super::cache::made_from;
use super::{GatheredProject, ScannedBase};
use crate::Input;

/// A HIP runtime that supports kpack needs its library, or has that linked in.
const SIGNS_OF_KPACK: [&str; 3] = ["librocm_kpack", "kpack_load_code_object", "ROCM_KPACK_PATH"];

/// The paths are installed ones.
pub struct GpuArchive {
    pub binary: TreePath,
    pub processor: Processor,
    pub path: TreePath,
    pub entry: Entry,
}

/// Replaces the binaries in the stages of `projects`, and gives those their archives.
pub fn split(
    projects: &mut [GatheredProject],
    bases: &[ScannedBase],
    input: &Input,
    observer: &dyn Observer,
) -> Result<Vec<Diagnostic>> {
    if !input.settings.split_gpu {
        return Ok(vec![]);
    }
    let prefix = &input.settings.prefix;
    for (gathered, project) in projects.iter_mut().zip(&input.projects) {
        for tree in gathered.stages.iter_mut().map(|stage| &mut stage.tree) {
            let exempt = project.spec.gpu.exempt_files(tree, prefix).into_iter().cloned().collect_vec();
            for (path, entry) in
                tree.iter_mut().filter(|(path, _)| prefix.holds(path) && !exempt.contains(path))
            {
                if entry.elf().is_some_and(FatBinary::can_be_split) {
                    observer.step("Splitting", &prefix.show(path));
                    gathered.gpu_archives.extend(split_file(path, entry, input, observer)?);
                }
            }
        }
    }
    if projects.iter().all(|project| project.gpu_archives.is_empty()) {
        let cause = "`split-gpu` is set, but no program or library holds GPU code";
        return Ok(vec![Diagnostic::new(codes::NO_CODE_TO_SPLIT, cause)]);
    }
    let own = projects.iter().flat_map(|project| &project.stages).map(|stage| &stage.tree).collect_vec();
    let trees = own.into_iter().chain(bases.iter().map(|base| &base.tree));
    Ok(vec![check_runtime(trees, input)?])
}

fn split_file(
    path: &TreePath,
    entry: &mut Entry,
    input: &Input,
    observer: &dyn Observer,
) -> Result<Vec<GpuArchive>> {
    let Node::File(file) = &mut entry.node else { return Ok(vec![]) };
    let prefix = input.settings.prefix.below_root();
    let below = path.strip_prefix(prefix).unwrap_or_default();
    let group = below.as_str().replace('/', "-");
    let binary = FatBinary::read(&file.source, TreePath::default(), below.clone())?;
    let names: BTreeMap<_, _> = binary
        .targets()
        .into_iter()
        .map(|target| (target.clone(), kpack::archive_path(&group, &target)))
        .collect();

    let options = (&below, env!("CARGO_PKG_VERSION"));
    let folder = made_from(&input.work_dir.join("kpack"), &file.source, options, |folder| {
        binary.write_host(&group, &folder.join(&below))?;
        let archives = names.iter().map(|(target, name)| (target.clone(), folder.join(name))).collect();
        kpack::write_archives(&group, std::slice::from_ref(&binary), &archives, observer)
    })?;
    if let Node::File(host) = Entry::read_file(&folder.join(&below))?.node {
        *file = Arc::new(File {
            has_capabilities: file.has_capabilities,
            link_group: None,
            ..Arc::unwrap_or_clone(host)
        });
    }
    let archives = names.into_iter().map(|(target, name)| {
        let entry = Entry { mode: 0o644, mtime: entry.mtime, ..Entry::read_file(&folder.join(&name))? };
        Ok(GpuArchive {
            binary: path.clone(),
            processor: target.processor,
            path: prefix.join(&name.parse()?),
            entry,
        })
    });
    archives.collect()
}

/// Refuses a HIP runtime among `trees` that does not support kpack.
fn check_runtime<'a>(trees: impl Iterator<Item = &'a Tree>, input: &Input) -> Result<Diagnostic> {
    let is_runtime = |entry: &Entry| {
        entry
            .elf()
            .and_then(|facts| facts.soname.as_ref())
            .is_some_and(|name| name.starts_with("libamdhip64.so"))
    };
    let mut unfit = Vec::new();
    for (path, entry) in trees.flat_map(Tree::iter).filter(|(_, entry)| is_runtime(entry)) {
        let bytes = entry.file().map(File::read).transpose()?.unwrap_or_default();
        if !SIGNS_OF_KPACK.iter().any(|sign| bytes.contains_str(sign)) {
            unfit.push(Detail::file(input.settings.prefix.show(path)));
        }
    }
    let note = || Diagnostic::new(codes::NEEDS_KPACK_RUNTIME, codes::NEEDS_KPACK_RUNTIME.meaning);
    Ok(codes::RUNTIME_LACKS_KPACK.finding(unfit).unwrap_or_else(note))
}
