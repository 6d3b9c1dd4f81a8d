//! Gives a planned package what its record says, in place of the planner's conventions.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use formats::model::{
    Artifact, Body, Contents, Entry, EntryKind, Format, Metadata, Plan, Relation, RelationKind,
};
use formats::payload;
use itertools::Itertools;
use rocpack_core::error::failed;
use rocpack_core::{Diagnostic, codes};

use super::list::Record;
use super::relations::{Relations, Siblings, closure};
use super::variants::Variant;
use super::{Packaging, alternatives};

/// apt itself needs them, so no package is broken for not naming them.
const ON_EVERY_DEBIAN: [&str; 3] = ["libc6", "libgcc-s1", "libstdc++6"];

/// Also drops the packages that were not asked for. They were planned so that their libraries count.
pub fn finish(job: &Packaging, plan: &mut Plan, records: &[Record], variants: &[Variant]) -> Result<()> {
    let version = [Some(job.version.to_string()), job.release()].into_iter().flatten().join("-");
    let siblings = Siblings { records, variants, format: job.format, version };
    let declared =
        variants.iter().map(|variant| Ok((variant.name.as_str(), siblings.relations_of(variant)?)));
    let declared = declared.collect::<Result<BTreeMap<_, _>>>()?;
    let chosen = variants.iter().filter(|variant| job.chooses(variant.record));
    let chosen: BTreeMap<_, _> = chosen.map(|variant| (variant.name.as_str(), variant)).collect();
    plan.artifacts.retain(|artifact| chosen.contains_key(artifact.project.as_str()));

    let mut undeclared = Vec::new();
    for artifact in &mut plan.artifacts {
        replace_extras(artifact, &plan.contents[artifact.contents[0]])?;
        let (variant, metadata) = (chosen[artifact.project.as_str()], &mut artifact.metadata);
        let name = variant.name.as_str();
        describe(metadata, variant.record);
        let added = relate(metadata, job.format, &declared[name], &closure(name, &declared));
        undeclared.extend(added.iter().map(|relation| format!("{name} needs {relation}")));
        metadata.scripts.extend(alternatives::scripts(variant, job)?);
    }
    if !job.keeps_runpath {
        plan.contents.iter_mut().try_for_each(switch_compiler_to_rpath)?;
    }
    plan.findings.extend(alternatives::unscripted(chosen.values().map(|variant| variant.record)));
    plan.findings.extend(
        Diagnostic::new(codes::UNDECLARED_DEPENDENCY, "dependencies were added, which the files need")
            .details(undeclared)
            .if_any(),
    );
    Ok(())
}

fn describe(metadata: &mut Metadata, record: &Record) {
    // Not all of TheRock's licences are SPDX expressions, which is all that the planner takes.
    metadata.license = record.license.clone();
    metadata.vendor = record.vendor.clone();
    if let Some(maintainer) = &record.maintainer {
        metadata.maintainer = maintainer.clone();
    }
}

/// States the `declared` relations, and of the derived ones what rpmbuild would add. Gives those that it had to
/// add besides, because the files need them and none of `reached` is them.
fn relate(
    metadata: &mut Metadata,
    format: Format,
    declared: &Relations,
    reached: &BTreeSet<&str>,
) -> Vec<Relation> {
    let is_capability = |relation: &Relation| {
        format == Format::Rpm && relation.0.iter().any(|target| target.name.contains(['(', '/']))
    };
    let is_met = |relation: &Relation| {
        relation
            .0
            .iter()
            .any(|target| reached.contains(&*target.name) || ON_EVERY_DEBIAN.contains(&&*target.name))
    };
    let mut derived = std::mem::replace(&mut metadata.relations, declared.clone());
    let depends = derived.remove(&RelationKind::Depends).unwrap_or_default();
    let (capabilities, mut undeclared): (Vec<_>, Vec<_>) = depends.into_iter().partition(is_capability);
    undeclared.retain(|relation| !is_met(relation));
    let provides = derived.remove(&RelationKind::Provides).unwrap_or_default();
    for (kind, added) in [
        (RelationKind::Depends, [undeclared.clone(), capabilities].concat()),
        (RelationKind::Provides, provides),
    ] {
        metadata.relations.entry(kind).or_default().extend(added);
    }
    metadata.relations.retain(|_, relations| !relations.is_empty());
    undeclared
}

/// Makes the packaged compiler link with `DT_RPATH`, as the packages themselves are.
fn switch_compiler_to_rpath(contents: &mut Contents) -> Result<()> {
    for entry in contents.entries.iter_mut().filter(|entry| entry.path.file_name() == "rocm.cfg") {
        if let EntryKind::File { body, .. } = &mut entry.kind {
            let text = String::from_utf8(payload::read_whole(body)?)
                .map_err(|error| failed(format!("{}: {error}", entry.path), "save it as UTF-8"))?;
            *body = Body::generated(text.replace("enable-new-dtags", "disable-new-dtags"));
        }
    }
    Ok(())
}

/// Of the files that the planner adds, TheRock's DEB has only the changelog, and has it in the prefix. Its RPM owns
/// the prefix even if that is empty: rpm does not relocate a package without files, or tell its scripts.
fn replace_extras(artifact: &mut Artifact, contents: &Contents) -> Result<()> {
    let prefix = artifact.prefix.below_root();
    let folder = |path| Entry { path, mode: 0o755, kind: EntryKind::Directory { owned: true } };
    let changelog = artifact.extras.iter().find(|entry| entry.path.file_name().starts_with("changelog."));
    let mut extras = match changelog {
        Some(changelog) => {
            let path =
                prefix.join(&format!("share/doc/{}/changelog.Debian.gz", artifact.metadata.name).parse()?);
            path.ancestors().map(folder).chain([Entry { path, ..changelog.clone() }]).collect()
        }
        None if contents.entries.is_empty() && !prefix.is_root() => vec![folder(prefix.clone())],
        None => vec![],
    };
    extras.retain(|extra| contents.entries.binary_search_by_key(&&extra.path, |entry| &entry.path).is_err());
    extras.sort_by(|a, b| a.path.cmp(&b.path));
    artifact.extras = extras;
    Ok(())
}
