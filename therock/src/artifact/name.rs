//! Finds artifacts by their names, `<name>_<component>_<target>`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, Place, codes};

use super::Manifest;

/// The target of an artifact that is the same for every GPU.
pub const GENERIC: &str = "generic";

/// Where one artifact is there in several forms, the earlier form is read.
const EXTENSIONS: [&str; 3] = ["", ".tar.zst", ".tar.xz"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArtifactName {
    pub name: String,
    pub component: String,
    /// [`GENERIC`], a family or a GPU target.
    pub target: String,
}

impl ArtifactName {
    /// The name of the artifact at `path`, and the rank of its form.
    fn of(path: &Path) -> Option<(Self, usize)> {
        let file_name = path.file_name()?.to_str()?;
        let (rank, stem) = if path.is_dir() {
            path.join(Manifest::FILE_NAME).exists().then_some((0, file_name))?
        } else {
            let mut archives = EXTENSIONS.iter().enumerate().skip(1);
            archives.find_map(|(rank, extension)| Some((rank, file_name.strip_suffix(extension)?)))?
        };
        let [name, component, target] =
            stem.split('_').map(str::to_owned).collect::<Vec<_>>().try_into().ok()?;
        Some((Self { name, component, target }, rank))
    }

    /// The target without features such as `:xnack+`.
    pub fn bare_target(&self) -> &str {
        self.target.split(':').next().unwrap_or_default()
    }
}

impl fmt::Display for ArtifactName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}", self.name, self.component, self.target)
    }
}

/// Artifacts, sorted by name.
#[derive(Default)]
pub struct Catalog(pub Vec<(ArtifactName, PathBuf)>);

impl Catalog {
    /// Each of `paths` is an artifact, or a folder that holds some.
    pub fn gather(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut artifacts = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let found = match ArtifactName::of(path) {
                Some((name, _)) => vec![(name, path.to_owned())],
                None if path.is_file() => vec![],
                None => Self::in_folder(path)?.0,
            };
            if found.is_empty() {
                return Err(Refusal::usage(
                    Diagnostic::new(codes::NO_ARTIFACTS, "this is not an artifact, and holds none")
                        .at(Place::file(path.display()))
                        .help("an artifact is a folder, .tar.zst or .tar.xz named like blas_lib_generic"),
                ));
            }
            artifacts.extend(found);
        }
        artifacts.sort();
        Ok(Self(artifacts))
    }

    pub fn in_folder(folder: &Path) -> Result<Self> {
        let mut forms = Vec::new();
        for entry in fs_err::read_dir(folder)? {
            let path = entry?.path();
            forms.extend(ArtifactName::of(&path).map(|(name, rank)| (rank, name, path)));
        }
        forms.sort();
        let best: BTreeMap<_, _> = forms.into_iter().rev().map(|(_, name, path)| (name, path)).collect();
        Ok(Self(best.into_iter().collect()))
    }
}
