//! Carries an edit out on disk. Killed at any moment, it leaves a file that works.
//!
//! The file is written in place if nobody else could notice. Otherwise an edited copy takes its name:
//! for a running program or library, a hard link elsewhere, or privileges that a write would clear.

mod copy;
mod users;

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::Path;

use crate::edit::{self, Script};
use crate::{Error, Patch, RunPath};
use copy::Copy;

const SET_ID_BITS: u32 = 0o6000;
const OWNER_WRITE: u32 = 0o200;

/// Gives a file the run path `wanted`, or removes it, and says whether that changed anything.
///
/// `names` are hard links to one file, and no symlinks. Other links to it keep the old contents.
pub fn set_run_path(names: &[impl AsRef<Path>], wanted: Option<&RunPath>) -> Result<bool, Error> {
    let names: Vec<&Path> = names.iter().map(AsRef::as_ref).collect();
    let Some(&path) = names.first() else { return Ok(false) };
    let file = open_regular_file(path)?;
    if !edit::is_needed(&file, wanted)? {
        return Ok(false);
    }
    let metadata = file.metadata()?;
    let may_write = metadata.nlink() <= names.len() as u64 && !has_privileges(&file, &metadata);
    drop(file);

    let alone = may_write.then(|| open_for_writing(path, &metadata).ok()).flatten();
    let alone = alone.filter(|file| users::has_exclusive_access(file, path));
    let is_alone = alone.is_some();
    let file = alone.map_or_else(|| open_regular_file(path), Ok)?;
    let Some(script) = Script::plan(&file, wanted)? else { return Ok(false) };
    match script.patches_in_place(&file).filter(|_| is_alone) {
        Some(patches) => write_in_place(&file, patches, script.final_size)?,
        None => {
            let copy = edited_copy(&file, Some(&script), path)?;
            copy.take_attributes_of(&file)?;
            names.iter().try_for_each(|name| copy.replace(name))?;
        }
    }
    Ok(true)
}

/// Writes `input`, with the run path `wanted`, to `output`.
pub fn copy_with_run_path(input: &Path, output: &Path, wanted: Option<&RunPath>) -> Result<(), Error> {
    let file = open_regular_file(input)?;
    let script = Script::plan(&file, wanted)?;
    let output = output.canonicalize().unwrap_or_else(|_| output.to_owned());
    let write = || {
        if output.exists() && !output.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let copy = edited_copy(&file, script.as_ref(), &output)?;
        copy.file().set_permissions(Permissions::from_mode(file.metadata()?.mode() & 0o777))?;
        copy.replace(&output)
    };
    write().map_err(|cause| Error::Output { path: output.clone(), cause })
}

/// Opens `path` for reading. Unlike [`File::open`], it does not wait for ever on a named pipe.
pub fn open_regular_file(path: &Path) -> Result<File, Error> {
    if path.metadata()?.is_file() { Ok(File::open(path)?) } else { Err(Error::NotElf) }
}

/// Whether `setcap` has given the file capabilities.
pub fn has_capabilities(file: &File) -> bool {
    rustix::fs::fgetxattr(file, "security.capability", &mut [0_u8; 0]).is_ok()
}

/// Whether the file is setuid or setgid, or has capabilities.
pub(crate) fn has_privileges(file: &File, metadata: &Metadata) -> bool {
    metadata.mode() & SET_ID_BITS != 0 || has_capabilities(file)
}

/// Fails for a running program. A read-only file is writable only while it is being opened.
fn open_for_writing(path: &Path, metadata: &Metadata) -> io::Result<File> {
    let open = || File::options().read(true).write(true).open(path);
    match open() {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            std::fs::set_permissions(path, Permissions::from_mode(metadata.mode() | OWNER_WRITE))?;
            let file = open();
            std::fs::set_permissions(path, metadata.permissions())?;
            file
        }
        opened => opened,
    }
}

fn write_in_place(
    file: &File,
    patches: impl Iterator<Item = io::Result<Patch>>,
    size: u64,
) -> io::Result<()> {
    let old_size = file.metadata()?.len();
    let mut is_untouched = true;
    for patch in patches {
        let patch = patch?;
        // The writes past the old end come first, and they are the ones that a full disk refuses.
        is_untouched &= patch.offset >= old_size;
        if let Err(error) = file.write_all_at(&patch.bytes, patch.offset) {
            if is_untouched {
                file.set_len(old_size)?;
            }
            return Err(error);
        }
    }
    if file.metadata()?.len() == size { Ok(()) } else { file.set_len(size) }
}

fn edited_copy(file: &File, script: Option<&Script>, beside: &Path) -> io::Result<Copy> {
    let copy = Copy::of(file, beside)?;
    for patch in script.into_iter().flat_map(|script| script.patches_for_copy(file)) {
        let patch = patch?;
        copy.file().write_all_at(&patch.bytes, patch.offset)?;
    }
    Ok(copy)
}
