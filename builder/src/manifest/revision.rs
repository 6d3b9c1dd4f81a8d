//! The git commit that a project's sources are at.

use std::path::Path;
use std::process::Command;

use rocpack_core::process;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub commit: String,
    /// Of the last commit that changed the project's folder.
    pub date: u64,
}

impl Revision {
    /// There is none outside git, or if git tracks nothing in the folder.
    pub fn of(source: &Path) -> Option<Self> {
        checkout_of(source)?;
        let last = |format: &str, paths: &[&str]| {
            let mut git = Command::new("git");
            // Another user's checkout must give the same date.
            git.args(["-c", "safe.directory=*", "log", "-1", "--no-show-signature", format, "--"]);
            let said = process::output(git.args(paths).current_dir(source)).ok()?;
            Some(String::from_utf8_lossy(&said).trim().to_owned())
        };
        let date: u64 = last("--format=%ct", &["."])?.parse().ok()?;
        Some(Self { date: date.min(u32::MAX.into()), commit: last("--format=%H", &[])? })
    }
}

/// The top of the git checkout that holds `folder`.
pub fn checkout_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}
