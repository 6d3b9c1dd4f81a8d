//! `artifact`: sorts the files of stage folders into components, and writes a folder for each.
//!
//! As in TheRock, a claim is on the path below a stage folder, whichever folder that is. What this rule or
//! a descriptor leaves behind is reported.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::error::{Refusal, suggest};
use rocpack_core::save::{Owner, Staging, guard};
use rocpack_core::{Detail, Diagnostic, Place, Severity, TreePath, codes};

use super::artifact::Manifest;
use super::descriptor::{Basedir, Component, Descriptor};
use super::fileset::{Strictness, shadowed_files};
use super::stream::{FolderWriter, Found, Merge, Placement, walk};

pub struct Slicing<'a> {
    /// What the descriptor's stage folders are relative to.
    pub root: &'a Path,
    pub descriptor: &'a Path,
    pub artifact_name: &'a str,
    /// Components, and the folders that they replace.
    pub outputs: &'a [(String, PathBuf)],
    pub strictness: Strictness<'a>,
}

/// The contents of the stage folders that exist.
type Stages<'a> = BTreeMap<&'a TreePath, Vec<Found>>;
/// What each component takes, and from which stage folder.
type Shares<'a> = HashMap<&'a str, Vec<(&'a TreePath, &'a Found)>>;

/// An artifact folder, whether rocpack or `fileset_tool.py` wrote it: a manifest, and the stage folders that it lists.
pub(crate) struct EarlierArtifact;

impl Owner for EarlierArtifact {
    fn record(&self) -> Option<&str> {
        Some(Manifest::FILE_NAME)
    }

    fn files(&self, folder: &Path) -> impl Fn(&Path) -> bool {
        let basedirs = Manifest::of_folder(folder).unwrap_or_default().basedirs;
        move |file| file == Manifest::FILE_NAME || basedirs.iter().any(|basedir| file.starts_with(basedir))
    }
}

impl Slicing<'_> {
    /// Gives the findings, none of which blocks.
    pub fn run(&self) -> Result<Vec<Diagnostic>> {
        let descriptor = Descriptor::load(self.descriptor, self.artifact_name)?;
        let wanted = self.outputs.iter().map(|(name, _)| component_named(&descriptor, name));
        let wanted = wanted.collect::<Result<Vec<_>>>()?;
        self.check_outputs(&descriptor)?;
        let stages = self.read_stages(&descriptor)?;
        let shares = share_out(&descriptor, &stages);
        let mut findings = self.missing_folders(&descriptor, &stages);
        if descriptor.components.iter().all(|component| component.basedirs.is_empty()) {
            let empty = Diagnostic::new(codes::EMPTY_DESCRIPTOR, "it names no stage folder");
            findings.push(empty.at(Place::file(self.descriptor.display())));
        }
        findings.extend(self.lost_files(&descriptor, &stages, &shares)?);
        let findings = self.strictness.enforce(findings)?;

        let mut staged = Vec::new();
        for (component, (_, folder)) in wanted.into_iter().zip(self.outputs) {
            staged.push(write(component, &shares, folder)?);
        }
        staged.into_iter().try_for_each(|staging| staging.replace(&EarlierArtifact))?;
        Ok(findings)
    }

    /// No output may overlap a stage folder or another output.
    fn check_outputs(&self, descriptor: &Descriptor) -> Result<()> {
        let basedirs = descriptor.components.iter().flat_map(|component| &component.basedirs);
        let stages: Vec<_> = basedirs.map(|basedir| self.root.join(&basedir.path)).collect();
        let folders = || self.outputs.iter().map(|(_, folder)| folder.as_path());
        for (index, folder) in folders().enumerate() {
            let others = folders().take(index).chain(folders().skip(index + 1));
            let inputs =
                stages.iter().map(PathBuf::as_path).chain([self.root, self.descriptor, Path::new(".")]);
            guard::ensure_holds_none(folder, inputs.chain(others))?;
            guard::ensure_outside(folder, &stages)?;
        }
        Ok(())
    }

    fn read_stages<'a>(&self, descriptor: &'a Descriptor) -> Result<Stages<'a>> {
        fs_err::read_dir(self.root)?;
        let mut stages = Stages::new();
        for basedir in descriptor.components.iter().flat_map(|component| &component.basedirs) {
            let folder = self.root.join(&basedir.path);
            if !stages.contains_key(&basedir.path) && folder.exists() {
                stages.insert(&basedir.path, walk(&folder)?);
            }
        }
        Ok(stages)
    }

    /// A missing folder is an error if an output has files from it, since those would be lost.
    fn missing_folders(&self, descriptor: &Descriptor, stages: &Stages) -> Vec<Diagnostic> {
        let basedirs = descriptor.components.iter().flat_map(|component| &component.basedirs);
        let missing = basedirs.filter(|basedir| !basedir.is_optional && !stages.contains_key(&basedir.path));
        let findings = missing.unique_by(|basedir| &basedir.path).map(|Basedir { path, place, .. }| {
            let cause = format!("the stage folder `{path}` does not exist");
            let mut outputs = self.outputs.iter().map(|(_, folder)| folder);
            let finding = match outputs
                .find(|output| guard::files_in(&output.join(path)).any(|file| file.is_ok()))
            {
                Some(output) => {
                    let cause = format!("{cause}, and {} would lose its files from there", output.display());
                    let help = "build its subproject first, or remove that output";
                    Diagnostic::new(codes::MISSING_FOLDER, cause).severity(Severity::Error).help(help)
                }
                None => Diagnostic::new(codes::MISSING_FOLDER, cause),
            };
            finding.at(place.clone())
        });
        findings.collect()
    }

    fn lost_files(
        &self,
        descriptor: &Descriptor,
        stages: &Stages,
        shares: &Shares,
    ) -> Result<Vec<Diagnostic>> {
        let taken = || descriptor.components.iter().flat_map(|component| &shares[component.name.as_str()]);
        let sources: HashSet<_> = taken().map(|(_, found)| &found.source).collect();
        let winners: HashMap<_, _> = taken().rev().map(|&(_, found)| (found.path(), found)).collect();
        let left = stages
            .values()
            .flatten()
            .filter(|found| !found.is_directory() && !sources.contains(&found.source));
        let (shadowed, mut unclaimed): (Vec<_>, Vec<_>) =
            left.partition(|found| winners.contains_key(found.path()));
        unclaimed.retain(|found| descriptor.must_be_claimed.accepts(found.path()));

        let unclaimed = Diagnostic::new(codes::UNCLAIMED_FILE, "no component takes these files")
            .severity(Severity::Warning)
            .at(Place::file(self.descriptor.display()))
            .details(unclaimed.iter().map(|found| Detail::from(found.source.display()).path(found.path())))
            .help("include them in a component, or list them in options.unmatched_exclude")
            .if_any();
        let shadowed = shadowed_files(shadowed.into_iter().map(|found| (found, winners[found.path()])))?;
        Ok(unclaimed.into_iter().chain(shadowed).collect())
    }
}

fn component_named<'a>(descriptor: &'a Descriptor, name: &str) -> Result<&'a Component> {
    descriptor.components.iter().find(|component| component.name == name).ok_or_else(|| {
        let help = suggest(name, descriptor.components.iter().map(|component| component.name.as_str()));
        let cause = format!("the descriptor has no component `{name}`");
        Refusal::usage(Diagnostic::new(codes::UNKNOWN_COMPONENT, cause).help(help))
    })
}

fn share_out<'a>(descriptor: &'a Descriptor, stages: &'a Stages) -> Shares<'a> {
    let mut shares = Shares::new();
    let mut claims: HashMap<&str, HashSet<&TreePath>> = HashMap::new();
    for component in &descriptor.components {
        let mut claimed: HashSet<_> =
            component.extends.iter().flat_map(|parent| &claims[parent.as_str()]).copied().collect();
        let share = shares.entry(&component.name).or_default();
        for basedir in &component.basedirs {
            let accepted =
                stages.get(&basedir.path).into_iter().flatten().filter(|found| basedir.accepts(found.path()));
            share.extend(
                accepted.filter(|found| claimed.insert(found.path())).map(|found| (&basedir.path, found)),
            );
        }
        claims.insert(&component.name, claimed);
    }
    shares
}

fn write(component: &Component, shares: &Shares, folder: &Path) -> Result<Staging> {
    let staging = Staging::replacing(folder, &EarlierArtifact, &())?.shared();
    let mut merge = Merge::new(FolderWriter::new(staging.path(), Placement::Copy)?);
    let origin = format!("the component {}", component.name).into();
    for (basedir, found) in &shares[component.name.as_str()] {
        merge.add_found(&origin, basedir, found)?;
    }
    merge.finish()?.finish()?;
    let manifest =
        Manifest { basedirs: component.basedirs.iter().map(|basedir| basedir.path.clone()).collect() };
    fs_err::write(staging.path().join(Manifest::FILE_NAME), manifest.to_string())?;
    Ok(staging)
}
