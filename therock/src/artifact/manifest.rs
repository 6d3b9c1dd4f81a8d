//! `artifact_manifest.txt`: the stage folders that an artifact draws on, one to a line.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use rocpack_core::{Diagnostic, Place, TreePath, codes};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Manifest {
    pub basedirs: Vec<TreePath>,
}

impl Manifest {
    pub const FILE_NAME: &str = "artifact_manifest.txt";

    pub fn path() -> TreePath {
        Self::FILE_NAME.parse().expect("it is a plain name")
    }

    pub fn of_folder(artifact: &Path) -> Result<Self> {
        let path = artifact.join(Self::FILE_NAME);
        if !path.exists() {
            let cause =
                if artifact.is_dir() { "it has no artifact_manifest.txt" } else { "no folder has this name" };
            let help = "name a folder that `rocpack therock artifact` or fileset_tool.py has made";
            let refusal = Diagnostic::new(codes::BAD_ARTIFACT, cause).at(Place::file(artifact.display()));
            return Err(refusal.help(help).into());
        }
        let mut manifest = Self::default();
        manifest.add_lines(&fs_err::read_to_string(&path)?, &path)?;
        Ok(manifest)
    }

    pub fn add_lines(&mut self, text: &str, file: &Path) -> Result<(), Diagnostic> {
        for line in text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty()) {
            self.add(line.parse().map_err(|error| {
                Diagnostic::new(codes::UNSAFE_MEMBER, format!("in the manifest, {error}"))
                    .at(Place::file(file.display()))
                    .help("make the artifact again")
            })?);
        }
        Ok(())
    }

    pub fn add(&mut self, basedir: TreePath) {
        if !self.basedirs.contains(&basedir) {
            self.basedirs.push(basedir);
        }
    }

    /// The first stage folder that `path` lies below, and the rest of the path.
    pub fn locate(&self, path: &TreePath) -> Option<(&TreePath, TreePath)> {
        let below = |basedir| path.strip_prefix(basedir).filter(|rest| !rest.is_root());
        self.basedirs.iter().find_map(|basedir| Some((basedir, below(basedir)?)))
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |basedir: &TreePath| if basedir.is_root() { ".".to_owned() } else { basedir.to_string() };
        writeln!(f, "{}", self.basedirs.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_from_windows_reads_as_any_other() {
        let mut manifest = Manifest::default();
        manifest.add_lines("\u{feff}a/stage\r\n\r\nb/stage/\r\n", Path::new("m")).unwrap();
        assert_eq!(manifest.to_string(), "a/stage\nb/stage\n");
        assert_eq!(Manifest::default().to_string(), "\n");
    }
}
