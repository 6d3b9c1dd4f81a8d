//! Scans a project's stages, and reads the files that its manifest names.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use components::checks::undo_strict_umask;
use components::scan::{Entry, Tree};
use components::split::Staged;
use formats::model::{Checks, Role};
use itertools::Itertools;
use rocpack_core::error::{Advise, Refusal};
use rocpack_core::install_tree::is_destdir;
use rocpack_core::save::guard::resolve;
use rocpack_core::{Detail, Diagnostic, Place, TreePath, codes};

use super::changelog::Changelog;
use super::{GpuArchive, changelog, environment};
use crate::plan::contents::conventional_role;
use crate::{DEFAULT_WORK_DIR, Input, PackageSpec, Project, Stage, generate};

/// A larger file is a collection of notices, and no text to show in an installer.
const MAX_LICENSE_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct GatheredProject {
    /// The last one holds the generated files, if there are any.
    pub stages: Vec<Staged>,
    pub mtime: u64,
    /// The file that `license-file` names.
    pub license_file: Option<Entry>,
    pub license_text: Option<String>,
    pub changelog: Changelog,
    /// The files of `[[project.package.file]]`, by package name.
    pub extra_files: HashMap<String, Vec<(TreePath, Entry)>>,
    /// The manifest's checks with their fixtures, by package name.
    pub checks: HashMap<String, Checks>,
    /// The GPU code that `split-gpu` has moved out of the stages' binaries.
    pub gpu_archives: Vec<GpuArchive>,
}

pub fn gather(project: &Project, input: &Input, findings: &mut Vec<Diagnostic>) -> Result<GatheredProject> {
    let spec = &project.spec;
    let is_shipped =
        |stage: &&Stage| !stage.component.as_ref().is_some_and(|name| spec.exclude_components.contains(name));
    let shipped = project.stages.iter().filter(is_shipped);
    let mut stages: Vec<_> = shipped.map(|stage| scan(stage, project, input, findings)).try_collect()?;

    let entries = || stages.iter().flat_map(|stage| stage.tree.iter());
    let newest = entries().filter(|(_, entry)| !entry.is_directory()).map(|(_, entry)| entry.mtime).max();
    if newest.is_none() && !project.stages.is_empty() {
        return Err(nothing_to_pack(project).into());
    }
    let license_text = license_text(project, entries(), findings)?;
    stages.extend(generated(project, &stages, input)?);

    let (mut extra_files, mut checks) = (HashMap::new(), HashMap::new());
    let source = project.source.as_ref().unwrap_or(&project.manifest_dir);
    for package in &spec.packages {
        extra_files.insert(package.name.to_string(), read_extra_files(package, project, input)?);
        checks.insert(package.name.to_string(), Checks::gather(&package.smoke, &package.checks, source)?);
    }
    Ok(GatheredProject {
        stages,
        mtime: project.date.map_or_else(|| environment::mtime(project.source.as_deref(), newest), Ok)?,
        license_file: spec.license_file.as_ref().map(|file| read_named(file, project)).transpose()?,
        license_text,
        changelog: changelog::read(project, input)?,
        extra_files,
        checks,
        gpu_archives: vec![],
    })
}

fn scan(stage: &Stage, project: &Project, input: &Input, findings: &mut Vec<Diagnostic>) -> Result<Staged> {
    let prefix = &input.settings.prefix;
    let (folder, mount) = match &stage.destdir {
        Some(destdir) => (destdir, &TreePath::default()),
        None if is_destdir(&stage.folder) && !prefix.below_root().is_root() => {
            let cause = format!("this looks like a DESTDIR, whose opt or usr would install below {prefix}");
            let mistake = Diagnostic::new(codes::INVALID_TREE, cause).at(Place::file(stage.folder.display()));
            let help = "name the prefix inside it, as in `--tree dest/opt/tools --prefix /opt/tools`, \
                        or give `--prefix /`";
            return Err(Refusal::usage(mistake.help(help)));
        }
        None => (&stage.folder, prefix.below_root()),
    };
    // What is excluded is not even read, so it may be a socket or unreadable.
    let is_excluded = |below: &Path| {
        let exclude = &project.spec.exclude;
        !exclude.is_empty()
            && TreePath::from_path(below)
                .is_ok_and(|below| exclude.matches_installed(&mount.join(&below), prefix))
    };
    // The work folder is never input, be it this run's or an earlier one's.
    let work_dir = resolve(&input.work_dir)?.strip_prefix(resolve(folder)?).map(Path::to_owned).ok();
    let work_dir = work_dir.filter(|_| !input.work_dir.as_os_str().is_empty());
    let is_work = |below: &Path| Some(below) == work_dir.as_deref() || below.ends_with(DEFAULT_WORK_DIR);
    let mut tree = Tree::scan_where(folder, mount, |below| !is_excluded(below) && !is_work(below))?;
    // rocpack's own builds run under umask 022, so a component that is wholly closed is meant to be.
    if stage.destdir.is_none() && stage.component.is_none() {
        findings.extend(undo_strict_umask(&mut tree, prefix));
    }
    Ok(Staged { component: stage.component.clone(), tree })
}

fn nothing_to_pack(project: &Project) -> Diagnostic {
    Diagnostic::new(codes::EMPTY_PROJECT, format!("{} has no files to pack", project.spec.name))
        .details(project.stages.iter().map(|stage| stage.folder.display()))
}

/// The files that the manifest asks to have made, as one more stage.
fn generated(project: &Project, stages: &[Staged], input: &Input) -> Result<Option<Staged>> {
    let spec = &project.spec;
    if spec.generate.files.is_empty() {
        return Ok(None);
    }
    let tree = stages.iter().flat_map(|stage| stage.tree.clone()).collect();
    let summary = spec.summary.as_deref().unwrap_or(&spec.name);
    let staged = generate::StagedProject {
        name: &spec.name,
        version: &project.version,
        summary,
        prefix: &input.settings.prefix,
        tree: &tree,
    };
    let files = generate::files(&spec.generate, &staged)?.into_iter().map(|file| {
        let entry = Entry::generated(file.path.file_name(), file.text.into_bytes());
        (file.path, entry)
    });
    Ok(Some(Staged { component: None, tree: files.collect() }))
}

fn read_extra_files(
    package: &PackageSpec,
    project: &Project,
    input: &Input,
) -> Result<Vec<(TreePath, Entry)>> {
    let files = package.extra_files.iter().map(|file| {
        let entry = read_named(&file.source, project)?;
        let mode = file.mode.map_or(if entry.is_executable() { 0o755 } else { 0o644 }, |mode| mode.0);
        Ok((file.destination.installed(&input.settings.prefix), Entry { mode, ..entry }))
    });
    files.collect()
}

fn read_named(source: &Path, project: &Project) -> Result<Entry, Diagnostic> {
    Entry::read_file(&project.manifest_dir.join(source))
        .with_context(|| format!("cannot read a file that the project {} names", project.spec.name))
        .advise("`source` and `license-file` each name one readable file, relative to the manifest")
}

/// The manifest's licence file, or else the one that the project installs among its own documents.
fn license_text<'a>(
    project: &Project,
    mut entries: impl Iterator<Item = (&'a TreePath, &'a Entry)>,
    findings: &mut Vec<Diagnostic>,
) -> Result<Option<String>> {
    let installed = || {
        entries.find_map(|(path, entry)| {
            let is_own = conventional_role(path) == Role::License
                && path.parent()?.file_name() == project.spec.name.as_str();
            Some(entry.file().filter(|file| is_own && file.stamp.size <= MAX_LICENSE_BYTES)?.source.clone())
        })
    };
    let Some(file) =
        project.spec.license_file.as_ref().map(|file| project.manifest_dir.join(file)).or_else(installed)
    else {
        return Ok(None);
    };
    let bytes =
        fs_err::read(&file).with_context(|| format!("cannot read the licence of {}", project.spec.name))?;
    let text = decode_unicode(&bytes).unwrap_or_else(|| {
        findings.extend(codes::LICENSE_ENCODING.finding([Detail::file(file.display())]));
        bytes.iter().copied().map(char::from).collect()
    });
    Ok(Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")))
}

/// UTF-8, or UTF-16 with a byte order mark.
fn decode_unicode(bytes: &[u8]) -> Option<String> {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes.to_vec()).ok(),
    };
    String::from_utf16(&bytes.iter().tuples().map(|(&a, &b)| unit([a, b])).collect_vec()).ok()
}
