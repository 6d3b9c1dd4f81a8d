//! Makes this very program runnable in another system, whose C library may be older than the one that it needs.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use rocpack_core::process;

/// Copies the loader and the libraries into `folder`, which that system sees as `inside`. Gives the text of a script
/// that starts `program` with them. Unlike LD_LIBRARY_PATH, the loader's option reaches no child.
pub fn write(folder: &Path, inside: &str, program: &str) -> Result<String> {
    // It fails for a static program, which needs nothing.
    let listing = process::output(Command::new("ldd").arg(std::env::current_exe()?)).unwrap_or_default();
    let mut loader = String::new();
    fs_err::create_dir(folder)?;
    for line in String::from_utf8_lossy(&listing).lines() {
        let line = line.trim().rsplit_once(" (").map_or(line, |(start, _)| start);
        let (name, path) = line.split_once(" => ").unwrap_or((line, line));
        let Some(file_name) = Path::new(name).file_name().filter(|_| path.starts_with('/')) else { continue };
        fs_err::copy(path, folder.join(file_name))?;
        if name.starts_with('/') {
            loader = format!("{inside}/{} --library-path {inside} ", file_name.display());
        }
    }
    Ok(format!("#!/bin/sh\nexec {loader}{program} \"$@\"\n"))
}
