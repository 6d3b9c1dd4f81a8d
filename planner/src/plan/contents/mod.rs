//! Turns the layout into each package's list of entries.

pub mod capabilities;
pub mod folders;
pub mod run_paths;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use bstr::ByteSlice;
use components::checks::is_current_bytecode;
use components::scan;
use components::scan::{File, Node};
use components::split::PackageId;
use formats::model::{Binary, Body, Contents, Entry, EntryKind, Patch, PatchBytes, Role, Source};
use rocpack_core::TreePath;
use rpath_fixer::ElfKind;

use super::release::Release;
use crate::{Input, Replacement};
use run_paths::Edit;

/// One body in one package, under one name or several hard-linked ones.
pub struct FileGroup<'a> {
    pub package: PackageId,
    /// Sorted, and never empty.
    pub names: Vec<&'a TreePath>,
    pub entry: &'a scan::Entry,
    pub file: &'a File,
    role: Role,
}

pub fn file_groups<'a>(release: &'a Release) -> Vec<FileGroup<'a>> {
    let config_files: Vec<Vec<_>> = (0..release.packages.len())
        .map(|package| release.specs(package).map(|spec| &spec.config_files).collect())
        .collect();
    let mut groups: Vec<FileGroup> = Vec::new();
    let mut linked = HashMap::new();
    for (path, entry, package) in release.layout.owned() {
        let Some(file) = entry.file() else { continue };
        let is_config =
            config_files[package].iter().any(|globs| globs.matches_installed(path, release.prefix()));
        let role = if is_config { Role::Config } else { conventional_role(path) };
        // A hard link is broken wherever its names can be installed apart, and dpkg cannot keep one to a config file.
        let index = match file.link_group.filter(|_| role != Role::Config) {
            Some(inode) => {
                let is_in_prefix = release.prefix().holds(path);
                *linked.entry((inode, package, role as u8, entry.mode, is_in_prefix)).or_insert(groups.len())
            }
            None => groups.len(),
        };
        match groups.get_mut(index) {
            Some(group) => group.names.push(path),
            None => groups.push(FileGroup { package, names: vec![path], entry, file, role }),
        }
    }
    groups
}

fn binary(group: &FileGroup, input: &Input) -> Option<Binary> {
    let is_for_distros = !input.settings.distros.is_empty() || input.policy.follows_distro_tools;
    let facts = group.entry.elf()?;
    // With an interpreter, or under a program's name, a library may also be meant to run.
    let is_only_loaded =
        facts.interpreter.is_none() && group.names.iter().all(|name| name.file_name().contains(".so"));
    match facts.kind {
        ElfKind::GpuCode => Some(Binary::GpuCode),
        ElfKind::Library if is_only_loaded && is_for_distros => Some(Binary::DistroLibrary),
        _ => None,
    }
}

pub fn conventional_role(path: &TreePath) -> Role {
    let is_in = |folder| path.as_str().contains(folder);
    let is_license = || {
        ["LICENSE", "LICENCE", "COPYING", "copyright"].iter().any(|name| path.file_name().starts_with(name))
    };
    if path.as_str().starts_with("etc/") {
        Role::Config
    } else if is_in("/share/licenses/") || (is_in("/share/doc/") && is_license()) {
        Role::License
    } else if is_in("/share/doc/") || is_in("/share/man/") {
        Role::Doc
    } else {
        Role::Plain
    }
}

/// The contents of each written package. `edits` runs parallel to `files`.
pub fn of_packages(
    release: &Release,
    files: &[FileGroup],
    edits: Vec<Option<Edit>>,
) -> io::Result<BTreeMap<PackageId, Contents>> {
    let layout = &release.layout;
    let mut entries = vec![Vec::new(); release.packages.len()];
    let mut folders = vec![HashSet::new(); release.packages.len()];
    for (group, edit) in files.iter().zip(edits) {
        let links = group.names[1..].iter().map(|&name| name.clone()).collect();
        let (role, binary) = (group.role, binary(group, release.input));
        let kind = EntryKind::File { body: body(group, edit, release)?, links, role, binary };
        entries[group.package].push(Entry { path: group.names[0].clone(), mode: group.entry.mode, kind });
    }
    for (path, entry, package) in layout.owned() {
        if let Node::Symlink(target) = &entry.node {
            entries[package].push(Entry {
                path: path.clone(),
                mode: 0o777,
                kind: EntryKind::Symlink { target: target.clone() },
            });
        }
        if entry.is_directory() {
            folders[package].insert(path.clone());
        }
        if !folders[package].contains(path.folder()) {
            folders[package].extend(path.ancestors());
        }
    }
    let contents = release.written().map(|package| {
        let mut entries = std::mem::take(&mut entries[package]);
        entries.extend(folders[package].drain().map(|path| {
            let mode = layout.tree.get(path.as_str()).map_or(0o755, |folder| folder.mode);
            folders::entry(path, mode, release.prefix())
        }));
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        (
            package,
            Contents {
                package: layout.name(package).to_owned(),
                mtime: release.facts_of(package).mtime,
                entries,
            },
        )
    });
    Ok(contents.collect())
}

fn body(group: &FileGroup, edit: Option<Edit>, release: &Release) -> io::Result<Body> {
    let file = group.file;
    let applies = |rule: &&Replacement| group.names.iter().any(|name| name.file_name() == rule.file_name);
    let mut replacements = release.input.policy.replacements.iter().filter(applies).peekable();
    if file.in_memory().is_some() || replacements.peek().is_some() {
        let bytes = file.read()?.into_owned();
        return Ok(Body::generated(
            replacements.fold(bytes, |bytes, rule| bytes.replace(&rule.old, &rule.new)),
        ));
    }
    let edit = edit.or_else(|| redate_bytecode(group, release));
    let (size, patches) = edit.map_or((file.stamp.size, vec![]), |edit| (edit.final_size, edit.patches));
    Ok(Body { source: Source::File { path: file.source.clone(), stamp: file.stamp }, patches, size })
}

/// A `.pyc` file records its module's time, and packing gives every module the package's.
fn redate_bytecode(group: &FileGroup, release: &Release) -> Option<Edit> {
    const TIME_OFFSET: u64 = 8;
    if !is_current_bytecode(&release.layout.tree, group.names[0])? {
        return None;
    }
    let time = u32::try_from(release.facts_of(group.package).mtime).ok()?;
    let patch = Patch { offset: TIME_OFFSET, bytes: PatchBytes::New(time.to_le_bytes().into()) };
    Some(Edit { patches: vec![patch], final_size: group.file.stamp.size })
}
