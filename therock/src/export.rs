//! `--format artifact`: a planned release as TheRock artifacts.
//!
//! A project becomes one target-neutral artifact with the stage folder `<project>/stage`. Its files are
//! those of its TGZ. A package's name decides their component where it says one, and else the file's name does.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use anyhow::Result;
use formats::model::{Artifact, Compression, Entry, EntryKind, Format, Plan};
use formats::read::{Kind, Member};
use rocpack_core::TreePath;
use rocpack_core::event::Observer;
use rocpack_core::save::Staging;

use super::artifact::{ArtifactName, ArtifactWriter, GENERIC, Manifest, checksum};
use super::descriptor::STANDARD_COMPONENTS;
use super::glob::Globs;
use super::stream::{Archive, BodyReader, Bytes, Merge, member};

const PACKAGE_ENDINGS: [(&str, &[&str]); 4] = [
    ("dbg", &["-dbg", "-dbgsym", "-debuginfo"]),
    ("dev", &["-dev", "-devel"]),
    ("doc", &["-doc", "-docs"]),
    ("test", &["-test", "-tests"]),
];

/// Writes an archive and its hash file for each component of each project that has a TGZ in `plan`.
pub fn export(plan: &Plan, out: &Path, observer: &dyn Observer) -> Result<Vec<Archive>> {
    let tarballs = plan.artifacts.iter().filter(|artifact| artifact.format == Format::Tgz);
    let projects: BTreeMap<_, _> = tarballs.map(|artifact| (&artifact.project, artifact)).collect();
    let staging = Staging::inside(out)?;
    let mut archives = Vec::new();
    for (project, tarball) in projects {
        // An empty component is written too, so that it replaces the one of an earlier release.
        for (component, entries) in components_of(plan, tarball)? {
            let name =
                ArtifactName { name: project.clone(), component: component.into(), target: GENERIC.into() };
            observer.detail(&name.to_string());
            let path = staging.path().join(format!("{name}.tar.zst"));
            let archive = write(&path, tarball, &entries)?.finish(out)?;
            fs_err::write(checksum::path_for(&path), format!("{}\n", archive.sha256))?;
            archives.push(archive);
        }
    }
    staging.merge()?;
    Ok(archives)
}

fn components_of<'a>(
    plan: &'a Plan,
    tarball: &'a Artifact,
) -> Result<BTreeMap<&'static str, Vec<&'a Entry>>> {
    let defaults = STANDARD_COMPONENTS.iter().map(|(name, globs)| Ok((*name, Globs::new(*globs)?)));
    let defaults = defaults.collect::<Result<Vec<_>>>()?;
    let by_path = |path: &TreePath| {
        defaults.iter().find(|(_, globs)| globs.matches(path)).map_or("run", |(component, _)| *component)
    };
    let packages = tarball.contents.iter().map(|&index| &plan.contents[index]);
    let packages = packages.map(|contents| (contents.package.as_str(), &contents.entries));

    let mut components: BTreeMap<_, Vec<_>> = defaults.iter().map(|(name, _)| (*name, vec![])).collect();
    for (package, entries) in packages.chain([("", &tarball.extras)]) {
        let named =
            PACKAGE_ENDINGS.iter().find(|(_, endings)| endings.iter().any(|end| package.ends_with(end)));
        for entry in entries {
            let Some(path) = entry.path.strip_prefix(tarball.prefix.below_root()) else { continue };
            components
                .entry(named.map_or_else(|| by_path(&path), |(component, _)| *component))
                .or_default()
                .push(entry);
        }
    }
    Ok(components)
}

fn write(path: &Path, tarball: &Artifact, entries: &[&Entry]) -> Result<ArtifactWriter> {
    let basedir: TreePath = format!("{}/stage", tarball.project).parse()?;
    let manifest = Manifest { basedirs: vec![basedir.clone()] };
    let mut merge = ArtifactWriter::create(path, manifest, Compression::default(), tarball.mtime)?;
    let staged = |path: &TreePath| Some(basedir.join(&path.strip_prefix(tarball.prefix.below_root())?));
    for entry in entries {
        add(&mut merge, entry, entry.names().filter_map(staged).collect(), tarball)?;
    }
    merge.finish()
}

/// Adds `entry` under the first of `names`, and a hard link for each other.
fn add(
    merge: &mut Merge<ArtifactWriter>,
    entry: &Entry,
    names: Vec<TreePath>,
    tarball: &Artifact,
) -> Result<()> {
    let origin = tarball.project.as_str().into();
    for (index, name) in names.iter().enumerate() {
        let (kind, size, bytes): (_, _, &mut dyn io::Read) = match &entry.kind {
            EntryKind::Directory { .. } => (Kind::Directory, 0, &mut io::empty()),
            EntryKind::Symlink { target } => (Kind::Symlink { target: target.clone() }, 0, &mut io::empty()),
            EntryKind::File { body, .. } if index == 0 => (Kind::File, body.size, &mut BodyReader::new(body)),
            EntryKind::File { .. } => (Kind::HardLink { target: names[0].clone() }, 0, &mut io::empty()),
        };
        let member = Member { mode: entry.mode, size, ..member(name.clone(), kind, tarball.mtime) };
        merge.add(&origin, &member, Bytes::Stream(bytes))?;
    }
    Ok(())
}
