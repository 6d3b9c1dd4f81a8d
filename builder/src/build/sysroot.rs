//! Merges the base and earlier stages into one folder that looks like the installed prefix.
//!
//! Files are hard links, so that `$ORIGIN`, `/proc/self/exe` and CMake's REALPATH all stay inside the sysroot.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use regex::{Captures, Regex};
use rocpack_core::{Fingerprint, Globs, Prefix, interrupt, save};
use rustix::fs::{Access, access};
use rustix::process::geteuid;
use walkdir::{DirEntry, WalkDir};

use super::{Workspace, work_folder};

const LARGEST_COPY: u64 = 16 << 20;

struct Layer<'a> {
    folder: &'a Path,
    /// Where its files expect to be.
    prefix: &'a Prefix,
    hidden: &'a [&'a Globs],
    /// For a layer that is the user's: the sysroot links to copies in this folder, so no build can write to it.
    copies: Option<&'a Path>,
}

/// A later stage's file replaces an earlier one's, and the base's. `base` is the fingerprint of the base's files.
pub fn merge(
    sysroot: &Path,
    workspace: &Workspace,
    base: Option<Fingerprint>,
    stages: &[&Path],
) -> Result<()> {
    let Workspace { release, projects, .. } = workspace;
    let hidden: Vec<_> = projects.iter().map(|project| &project.spec.replaces).collect();
    let base = workspace.base.as_ref().zip(base);
    let copies = base.map(|(base, files)| base.copies(files)).transpose()?.flatten();
    let base = base.map(|(base, _)| Layer {
        folder: base.folder(),
        prefix: release.base_prefix(),
        hidden: &hidden,
        copies: copies.as_deref(),
    });
    let prefix = &release.settings.prefix;
    let stages = stages.iter().map(|folder| Layer { folder, prefix, hidden: &[], copies: None });
    let layers: Vec<_> = base.into_iter().chain(stages).collect();

    work_folder::empty(sysroot)?;
    let mut descriptions = vec![];
    for layer in layers.iter().filter(|layer| layer.folder.exists()) {
        let below =
            |entry: &DirEntry| entry.path().strip_prefix(layer.folder).unwrap_or(entry.path()).to_owned();
        let is_shown = |entry: &DirEntry| !layer.hidden.iter().any(|globs| globs.matches(below(entry)));
        for entry in WalkDir::new(layer.folder).min_depth(1).into_iter().filter_entry(is_shown) {
            interrupt::check()?;
            let entry = entry?;
            let path = sysroot.join(below(&entry));
            layer.place(&entry, &path, sysroot)?;
            if entry.file_type().is_file()
                && path.extension().is_some_and(|kind| kind == "pc" || kind == "cmake")
            {
                descriptions.push((path, layer.prefix));
            }
        }
    }
    redirect(&descriptions, sysroot)
}

impl Layer<'_> {
    fn place(&self, entry: &DirEntry, path: &Path, sysroot: &Path) -> Result<()> {
        let kind = entry.file_type();
        if let Ok(present) = path.symlink_metadata() {
            // Writing through a link is safe only while it stays inside the sysroot.
            if kind.is_dir()
                && path.canonicalize().is_ok_and(|real| real.is_dir() && real.starts_with(sysroot))
            {
                return Ok(());
            }
            if present.is_dir() { fs_err::remove_dir_all(path) } else { fs_err::remove_file(path) }?;
        }
        if kind.is_dir() {
            fs_err::create_dir(path)?;
        } else if kind.is_symlink() {
            fs_err::os::unix::fs::symlink(self.link_target(entry, sysroot)?, path)?;
        } else if kind.is_file() && std::fs::hard_link(self.link_source(entry)?, path).is_err() {
            stand_in(entry, path)?;
        }
        Ok(())
    }

    /// What to link to: the file itself, or a copy if a build could otherwise write to the user's file.
    /// All sysroots and later runs share the copy.
    fn link_source(&self, file: &DirEntry) -> Result<PathBuf> {
        let original = fs_err::metadata(file.path())?;
        let is_ours = original.uid() == geteuid().as_raw() || access(file.path(), Access::WRITE_OK).is_ok();
        let Some(copies) = self.copies.filter(|_| is_ours) else { return Ok(file.path().to_owned()) };
        let copy = copies.join(file.path().strip_prefix(self.folder)?);
        if !copy.metadata().is_ok_and(|copy| is_untouched(&copy, &original)) {
            let folder = copy.parent().expect("it lies below the folder of copies");
            fs_err::create_dir_all(folder)?;
            let fresh = tempfile::NamedTempFile::new_in(folder)?;
            save::copy_with_date(file.path(), fresh.path())?;
            fresh.persist(&copy)?;
        }
        Ok(copy)
    }

    /// A link into the layer leads into the sysroot, and any other to where it led.
    fn link_target(&self, link: &DirEntry, sysroot: &Path) -> Result<PathBuf> {
        let target = fs_err::read_link(link.path())?;
        let ups = target.components().take_while(|part| *part == Component::ParentDir).count();
        if ups >= link.depth() {
            return Ok(link.path().with_file_name(target));
        }
        let below =
            target.strip_prefix(self.folder).or_else(|_| target.strip_prefix(self.prefix.to_string()));
        let is_in_layer = |below: &&Path| self.folder.join(below).symlink_metadata().is_ok();
        Ok(below.ok().filter(is_in_layer).map_or_else(|| target.clone(), |below| sysroot.join(below)))
    }
}

/// The copies' folder is named after the base's contents. This only notices an unconfined build's write to a copy.
fn is_untouched(copy: &Metadata, original: &Metadata) -> bool {
    let looks = |file: &Metadata| (file.len(), file.mode(), file.mtime(), file.mtime_nsec());
    looks(copy) == looks(original)
}

/// Takes the place of a hard link, which another file system's file or another user's cannot have.
///
/// A symbolic link does for a library, whose `$ORIGIN` is the folder that it was found in. A program's is that
/// of its real path, so programs are copied, except large ones such as compilers.
fn stand_in(file: &DirEntry, path: &Path) -> Result<()> {
    let metadata = fs_err::metadata(file.path())?;
    let is_library = file.file_name().to_string_lossy().contains(".so");
    if metadata.mode() & 0o111 == 0 || is_library || metadata.len() > LARGEST_COPY {
        return Ok(fs_err::os::unix::fs::symlink(file.path(), path)?);
    }
    // With its date kept, a copied compiler driver is the same one to ccache and to the next run.
    save::copy_with_date(file.path(), path)
}

/// Points pkg-config and CMake files that spell out their prefix at the sysroot, where it has what they name.
fn redirect(files: &[(PathBuf, &Prefix)], sysroot: &Path) -> Result<()> {
    let absolute_path = Regex::new(r#"(?m)(^|[\s"'=;:,(]|-[IL])(/[^\s"';:,)]+)"#)?;
    for (file, prefix) in files.iter().filter(|(_, prefix)| !prefix.below_root().is_root()) {
        let prefix = prefix.to_string();
        let Some(text) = std::fs::read_to_string(file).ok().filter(|text| text.contains(&prefix)) else {
            continue;
        };
        let redirected = absolute_path.replace_all(&text, |found: &Captures<'_>| {
            match Path::new(&found[2]).strip_prefix(&prefix) {
                Ok(below) if sysroot.join(below).exists() => {
                    format!("{}{}{}", &found[1], sysroot.display(), &found[2][prefix.len()..])
                }
                _ => found[0].to_owned(),
            }
        });
        // Writing in place would reach the base or the stage through the link.
        save::replace(file, redirected.as_bytes())?;
    }
    Ok(())
}
