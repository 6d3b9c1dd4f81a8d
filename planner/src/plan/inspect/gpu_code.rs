//! The GPU code in the release's files: whether it is what was asked for, and which package holds what.

use std::collections::BTreeSet;

use components::gpu::kpack::KpackFiles;
use components::gpu::{GpuCode, Proof};
use components::scan::{Content, Entry, File};
use components::split::PackageId;
use components::tables;
use rayon::prelude::*;
use rocpack_core::{Diagnostic, codes};
use rpath_fixer::ElfKind;

use crate::plan::release::Release;

pub fn prove_targets(release: &Release) -> Vec<Diagnostic> {
    let wanted = &release.settings().gpu_targets;
    let projects = release.input.projects.iter().enumerate();
    let asked = projects.filter(|(_, project)| !wanted.is_empty() || !project.spec.gpu.required.is_empty());
    let findings = asked.flat_map(|(index, project)| {
        let own = release.layout.owned().filter(|&(.., package)| release.packages[package].project == index);
        let tree = own.map(|(path, entry, _)| (path.clone(), entry.clone())).collect();
        Proof {
            wanted,
            rules: &project.spec.gpu,
            prefix: release.prefix(),
            table: &tables::GPUS,
            accepts_any_mode: false,
        }
        .findings(&tree)
    });
    // With no targets to prove, split binaries must still find their archives, whichever project ships those.
    let of_split =
        wanted.is_empty().then(|| KpackFiles::in_tree(&release.layout.tree).findings(release.prefix()));
    findings.chain(of_split.into_iter().flatten()).collect()
}

/// `held` is what [`targets_held`] gives.
pub fn unused_targets(release: &Release, held: &[BTreeSet<String>]) -> Option<Diagnostic> {
    let has_code =
        |entry: &Entry| entry.elf().is_some_and(|facts| facts.fatbin.is_some() || facts.has_kpack_ref);
    let is_unused = release.settings().expects_gpu_code
        && held.iter().all(BTreeSet::is_empty)
        && !release.layout.owned().any(|(_, entry, _)| has_code(entry));
    is_unused.then(|| {
        Diagnostic::new(
            codes::GPU_TARGETS_UNUSED,
            "--gpu-targets was given, but no packaged file holds GPU code",
        )
    })
}

/// The GPU targets that each package holds code for.
pub fn targets_held(release: &Release) -> Vec<BTreeSet<String>> {
    // Looking into every member of every static library is worth it only where GPU code is expected.
    let may_hold_code = |file: &File| match &file.content {
        Content::Elf(facts) => {
            facts.kind == ElfKind::GpuCode || (facts.fatbin.is_some() && facts.kind != ElfKind::Debug)
        }
        Content::Archive(_) => !release.settings().gpu_targets.is_empty(),
        content => matches!(content, Content::OffloadBundle | Content::KpackArchive),
    };
    let files = release.layout.owned().filter_map(|(_, entry, package)| Some((package, entry.file()?)));
    let candidates: Vec<(PackageId, &File)> = files.filter(|(_, file)| may_hold_code(file)).collect();
    let read = |file: &File| GpuCode::read(&std::fs::File::open(&file.source).ok()?, &tables::GPUS).ok();
    let codes: Vec<_> =
        candidates.into_par_iter().filter_map(|(package, file)| Some((package, read(file)?))).collect();
    let mut targets = vec![BTreeSet::new(); release.packages.len()];
    for (package, code) in codes {
        targets[package].extend(code.targets().iter().map(ToString::to_string));
    }
    targets
}
