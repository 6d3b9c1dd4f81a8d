//! Sorts the files of an artifact: those that stay with the host, fat binaries, and files of kernel databases.

use std::collections::{BTreeMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;
use components::gpu::kpack::FatBinary;
use components::gpu::{Processor, Targets};
use formats::read::Kind;
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::{Detail, Diagnostic, Place, Severity, TreePath, codes};
use rpath_fixer::ElfFacts;

use super::databases::Databases;
use super::{SplitInput, Splitting};
use crate::artifact::{Folder, Manifest};
use crate::stream::Found;

/// A file, and its stage folder.
pub type StagedFile = (TreePath, Found);

pub struct SortedArtifact<'a> {
    pub input: &'a SplitInput,
    /// With the stage folders that exist.
    pub manifest: Manifest,
    pub host_files: Vec<StagedFile>,
    pub binaries: Vec<FatBinary>,
    /// Those that get an archive.
    pub code_targets: Targets,
    /// By processor.
    pub database_files: BTreeMap<String, Vec<StagedFile>>,
    has_dropped_files: bool,
}

impl<'a> SortedArtifact<'a> {
    pub fn read(input: &'a SplitInput, databases: &Databases, job: &Splitting) -> Result<Self> {
        let folder = Folder::read(&input.folder)?;
        let mut manifest = folder.manifest.clone();
        manifest.basedirs.retain(|stage| input.folder.join(stage).exists());
        let is_wanted =
            |name: &str| job.processors.is_empty() || job.processors.iter().any(|it| it.to_string() == name);

        let (mut others, mut database_files, mut emptied) =
            (Vec::new(), BTreeMap::<_, Vec<_>>::new(), HashSet::new());
        for (stage, found) in folder.into_files() {
            match databases.processor_of(found.path()).filter(|_| !found.is_directory()) {
                Some(processor) => {
                    emptied.extend(stage.join(found.path()).ancestors());
                    database_files.entry(processor).or_default().push((stage, found));
                }
                None => others.push((stage, found)),
            }
        }
        // Such a folder comes back if it still holds a file.
        others.retain(|(stage, found)| !emptied.contains(&stage.join(found.path())));
        let has_dropped_files =
            database_files.extract_if(.., |processor, _| !is_wanted(processor)).count() > 0;

        let binaries: Vec<_> = others.par_iter().map(fat_binary).collect::<Result<_>>()?;
        let host_files = others.into_iter().zip(&binaries).filter(|(_, binary)| binary.is_none());
        let host_files = host_files.map(|(file, _)| file).collect();
        let binaries = binaries.into_iter().flatten().collect_vec();
        let held = binaries.iter().flat_map(FatBinary::targets);
        let code_targets = held.filter(|target| is_wanted(&target.processor.to_string())).collect();
        Ok(Self { input, manifest, host_files, binaries, code_targets, database_files, has_dropped_files })
    }

    /// The targets that get an artifact.
    pub fn targets(&self) -> impl Iterator<Item = String> {
        self.code_targets.iter().map(ToString::to_string).chain(self.database_files.keys().cloned()).unique()
    }

    /// Whether splitting it would change nothing.
    pub fn is_split_already(&self) -> bool {
        self.binaries.is_empty() && self.database_files.is_empty() && !self.has_dropped_files
    }

    /// TheRock leaves some projects out for some GPUs, so it is an error only if no code at all is left.
    pub fn findings(&self, wanted: &[Processor]) -> Option<Diagnostic> {
        let is_held =
            |processor: &Processor| self.code_targets.iter().any(|target| target.processor == *processor);
        let missing = wanted.iter().filter(|processor| !is_held(processor)).collect_vec();
        let is_left_empty =
            |binary: &&FatBinary| !self.code_targets.iter().any(|target| binary.has_code_for(target));
        let (cause, binaries) = if missing.is_empty() {
            (
                "these binaries have no code for any of the GPUs".to_owned(),
                self.binaries.iter().filter(is_left_empty).collect(),
            )
        } else {
            (
                format!("no binary has code for {}", missing.iter().join(", ")),
                self.binaries.iter().collect_vec(),
            )
        };
        let details = binaries.into_iter().map(|binary| {
            Detail::about(&binary.path, format!("holds {}", binary.targets().iter().join(", ")))
        });
        let severity = if self.code_targets.is_empty() && !wanted.is_empty() {
            Severity::Error
        } else {
            Severity::Warning
        };
        let finding = Diagnostic::new(codes::NO_CODE_TO_SPLIT, cause).severity(severity).details(details);
        finding.at(Place::file(self.input.folder.display())).if_any()
    }

    /// Builds for several families share one host artifact. A build in which a library has no GPU code must not
    /// replace the library that the other families' archives belong to.
    pub fn ensure_keeps_references(&self, earlier_host: &Path) -> Result<()> {
        let is_split =
            |file: &Path| elf_facts(file).is_ok_and(|facts| facts.is_some_and(|it| it.has_kpack_ref));
        let files = self.host_files.iter().filter(|(_, found)| found.member.kind == Kind::File);
        let lost = files.filter(|(stage, found)| {
            let earlier = earlier_host.join(stage).join(found.path());
            earlier.is_file() && is_split(&earlier) && !is_split(&found.source)
        });
        let cause = "binaries without GPU code would replace these split ones";
        let finding = Diagnostic::new(codes::ARTIFACT_COLLISION, cause)
            .at(Place::file(earlier_host.display()))
            .details(lost.map(|(_, found)| Detail::file(found.path())))
            .help("give this build its own --host-artifact-target; if the GPU code is gone for good, remove the folder");
        finding.if_any().map_or(Ok(()), |finding| Err(finding.into()))
    }
}

fn fat_binary((stage, found): &StagedFile) -> Result<Option<FatBinary>> {
    let is_fat = found.member.kind == Kind::File
        && elf_facts(&found.source)?.is_some_and(|facts| FatBinary::can_be_split(&facts));
    is_fat.then(|| FatBinary::read(&found.source, stage.clone(), found.path().clone())).transpose()
}

/// A damaged ELF file is an error if it is named as a library or can be run. Otherwise it is data, such as a test's.
fn elf_facts(path: &Path) -> Result<Option<ElfFacts>> {
    let file = fs_err::File::open(path)?;
    let is_meant_to_load = file.metadata()?.mode() & 0o111 != 0
        || path.file_name().is_some_and(|name| name.to_string_lossy().contains(".so"));
    match ElfFacts::read(file.file()) {
        Err(why) if is_meant_to_load => {
            let cause = format!("cannot tell whether it holds GPU code: {why}");
            Err(Diagnostic::new(codes::CANNOT_SPLIT, cause).at(Place::file(path.display())).into())
        }
        read => Ok(read.ok().flatten()),
    }
}
