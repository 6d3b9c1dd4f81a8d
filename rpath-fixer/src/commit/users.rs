//! Whether another process uses a file.
//!
//! Linux refuses to open a running program for writing, but not a loaded library, and a write would
//! reach the memory of every process that has it. A write lease is granted only if there is none.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const F_SETSIG: libc::c_int = 10;

/// Whether `file`, open for writing, has no other user. Where a lease says so, anybody who opens the
/// file now waits until it is closed.
pub fn has_exclusive_access(file: &File, path: &Path) -> bool {
    let is_overlay =
        || rustix::fs::fstatfs(file).is_ok_and(|stat| stat.f_type == libc::OVERLAYFS_SUPER_MAGIC);
    match take_write_lease(file) {
        // A container's overlay maps the file beneath it, which the lease does not see.
        Ok(()) => !(is_overlay() && is_mapped(file, path)),
        // Only the owner gets a lease.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => !is_mapped(file, path),
        Err(_) => false,
    }
}

#[expect(unsafe_code, reason = "neither std nor rustix offers leases")]
fn take_write_lease(file: &File) -> io::Result<()> {
    // The holder is told of a waiting process by a signal. SIGIO would end it, and SIGURG does nothing.
    for (command, argument) in [(F_SETSIG, libc::SIGURG), (libc::F_SETLEASE, libc::F_WRLCK)] {
        // SAFETY: the descriptor is open, and both commands take a plain integer.
        if unsafe { libc::fcntl(file.as_raw_fd(), command, argument) } == -1 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Whether a process that can be seen from here has the file in its memory. If in doubt, yes.
fn is_mapped(file: &File, path: &Path) -> bool {
    let (Ok(processes), Ok(metadata), Ok(path)) =
        (std::fs::read_dir("/proc"), file.metadata(), path.canonicalize())
    else {
        return true;
    };
    // Which of the two an overlay shows truly depends on the kernel.
    let marks = [format!(" {} ", metadata.ino()), format!(" {}\n", path.display())];
    let is_process = |entry: &std::fs::DirEntry| entry.file_name().to_string_lossy().parse::<u32>().is_ok();
    let mut maps =
        processes.flatten().filter(is_process).flat_map(|process| std::fs::read(process.path().join("maps")));
    maps.any(|maps| {
        let maps = String::from_utf8_lossy(&maps);
        marks.iter().any(|mark| maps.contains(mark))
    })
}
