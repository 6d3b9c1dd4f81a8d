//! `split`: kpack's splitting of an artifact into one for the host and one for each GPU target.
//!
//! Every input is sorted out first, which finds most errors. Then all outputs are staged, and only then put in place.

mod contents;
mod databases;
mod output;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use components::gpu::{GpuTarget, Processor};
use itertools::Itertools;
use rocpack_core::allow::waive;
use rocpack_core::error::{Refusal, bad_option};
use rocpack_core::event::Observer;
use rocpack_core::save::{Staging, guard};
use rocpack_core::{Allow, Diagnostic, Place, codes};

use crate::artifact::{GENERIC, Manifest};
use crate::flatten::split_artifacts;
use crate::slice::EarlierArtifact;
use contents::SortedArtifact;
use databases::Databases;

pub struct Splitting<'a> {
    pub inputs: &'a [SplitInput],
    pub out: &'a Path,
    /// The names of the kernel databases to split.
    pub databases: &'a [String],
    /// The code for other processors is dropped. If empty, none is.
    pub processors: &'a [Processor],
    /// Ends the name of the artifact for the host.
    pub host_target: &'a str,
    pub allow: &'a [Allow],
}

pub struct SplitInput {
    pub folder: PathBuf,
    /// Begins the names of the outputs, such as `blas_lib`.
    pub prefix: String,
}

impl SplitInput {
    /// The artifacts in `parent` that are for some GPUs.
    pub fn all_in(parent: &Path) -> Result<Vec<Self>> {
        let mut inputs = Vec::new();
        for entry in fs_err::read_dir(parent)? {
            let (folder, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
            if let Some((prefix, target)) = name.to_string_lossy().rsplit_once('_')
                && target != GENERIC
                && folder.join(Manifest::FILE_NAME).exists()
            {
                inputs.push(Self { folder, prefix: prefix.to_owned() });
            }
        }
        if inputs.is_empty() {
            let none = Diagnostic::new(codes::NO_ARTIFACTS, "this folder holds no artifact for a GPU");
            return Err(none.at(Place::file(parent.display())).into());
        }
        Ok(inputs.into_iter().sorted_by(|a, b| a.folder.cmp(&b.folder)).collect())
    }
}

impl Splitting<'_> {
    /// Gives the artifact folders, and the findings, none of which blocks.
    pub fn run(&self, observer: &dyn Observer) -> Result<(Vec<PathBuf>, Vec<Diagnostic>)> {
        let databases = Databases::named(self.databases)?;
        let artifacts: Vec<_> =
            self.inputs.iter().map(|input| SortedArtifact::read(input, &databases, self)).try_collect()?;
        let findings = artifacts.iter().flat_map(|artifact| artifact.findings(self.processors));
        let findings = Refusal::unless_blocking(waive(findings.collect(), self.allow))?;
        let outputs = self.outputs(&artifacts)?;

        let _removes_a_new_folder_on_failure = Staging::inside(self.out)?;
        let mut staged = Vec::new();
        for artifact in &artifacts {
            observer.step("Splitting", &artifact.input.folder.display().to_string());
            let own = outputs.iter().filter(|(_, (source, _))| std::ptr::eq(*source, artifact));
            let mut stagings = BTreeMap::new();
            for (folder, (_, target)) in own {
                stagings.insert(
                    target.as_str(),
                    Staging::replacing(folder, &EarlierArtifact, observer)?.shared(),
                );
            }
            output::write(artifact, &stagings, self.host_target, observer)?;
            staged.extend(stagings);
        }
        for folder in self.outdated(&artifacts)?.iter().filter(|folder| !outputs.contains_key(*folder)) {
            self.ensure_apart_from_inputs(folder)?;
            Staging::replacing(folder, &EarlierArtifact, observer)?.replace(&EarlierArtifact)?;
            fs_err::remove_dir(folder)?;
        }
        // A build system takes the host's manifest for the sign that all is done.
        staged.sort_by_key(|(target, _)| *target == self.host_target);
        staged.into_iter().try_for_each(|(_, staging)| staging.replace(&EarlierArtifact))?;
        Ok((outputs.into_keys().collect(), findings))
    }

    /// Each folder to write, with its source and its target.
    fn outputs<'s>(
        &self,
        artifacts: &'s [SortedArtifact],
    ) -> Result<BTreeMap<PathBuf, (&'s SortedArtifact<'s>, String)>> {
        let mut outputs = BTreeMap::<_, (&SortedArtifact, _)>::new();
        // Of several builds of one artifact, the host files come from the one that has the most split binaries.
        for artifact in artifacts.iter().sorted_by_key(|artifact| artifact.binaries.len()) {
            for target in artifact.targets().chain([self.host_target.to_owned()]) {
                let (folder, is_host) = (self.folder(artifact, &target)?, target == self.host_target);
                let is_input = guard::resolve(&folder)? == guard::resolve(&artifact.input.folder)?;
                if is_input && is_host && artifact.is_split_already() {
                    continue;
                }
                self.ensure_apart_from_inputs(&folder)?;
                if let Some((other, _)) =
                    outputs.insert(folder, (artifact, target.clone())).filter(|_| !is_host)
                {
                    let [first, second] = [other, artifact].map(|artifact| artifact.input.folder.display());
                    let cause = format!("{first} and {second} both have code for {target}");
                    let help = "split each by itself, and name its own GPUs with --gpu-targets";
                    return Err(Diagnostic::new(codes::ARTIFACT_COLLISION, cause).help(help).into());
                }
            }
        }
        for (folder, (artifact, _)) in outputs.iter().filter(|(_, (_, target))| target == self.host_target) {
            artifact.ensure_keeps_references(folder)?;
        }
        Ok(outputs)
    }

    /// What earlier runs wrote for the processors of this one. An old archive for `gfx942:xnack+` would hide the new
    /// one for `gfx942`. Other processors' artifacts stay, as they may be from the build for another family.
    fn outdated(&self, artifacts: &[SortedArtifact]) -> Result<BTreeSet<PathBuf>> {
        let mut folders = BTreeSet::new();
        for artifact in artifacts.iter().filter(|artifact| !artifact.binaries.is_empty()) {
            let held = artifact.code_targets.iter().map(|target| &target.processor);
            let processors = held.chain(self.processors).collect_vec();
            let is_ours = |folder: &PathBuf| {
                let name = folder.file_name().unwrap_or_default().to_string_lossy();
                let target = name[artifact.input.prefix.len() + 1..].parse::<GpuTarget>();
                *folder != self.out.join(format!("{}_{}", artifact.input.prefix, self.host_target))
                    && target.is_ok_and(|target| processors.contains(&&target.processor))
            };
            folders.extend(split_artifacts(self.out, &artifact.input.prefix)?.into_iter().filter(is_ours));
        }
        Ok(folders)
    }

    fn ensure_apart_from_inputs(&self, folder: &Path) -> Result<()> {
        let inputs = || self.inputs.iter().map(|input| input.folder.as_path());
        guard::ensure_holds_none(folder, inputs().chain([Path::new(".")]))?;
        guard::ensure_outside(folder, inputs())
    }

    fn folder(&self, artifact: &SortedArtifact, target: &str) -> Result<PathBuf> {
        let name = format!("{}_{target}", artifact.input.prefix);
        if name.contains('/') || name.starts_with('_') || name.ends_with('_') {
            let why = format!(
                "`{name}` cannot be the name of an artifact; write names such as blas_lib and generic"
            );
            return Err(bad_option("--artifact-prefix or --host-artifact-target", why));
        }
        Ok(self.out.join(name))
    }
}
