//! What the planner is given. A manifest, `pack --tree` and TheRock's package list all come down to this.

pub(crate) mod package_set;
mod policy;

use std::path::PathBuf;

use formats::previous::Previous;
use rocpack_core::Prefix;

use crate::{ProjectSpec, Settings};
pub use policy::{Declared, Policy, Replacement};

pub const DEFAULT_WORK_DIR: &str = ".rocpack";

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub settings: Settings,
    pub policy: Policy,
    /// Each after those that it builds against.
    pub projects: Vec<Project>,
    /// The base ROCm, then the stages of projects that are built but not shipped.
    pub bases: Vec<Base>,
    /// The release that users upgrade from.
    pub previous: Previous,
    /// Source, build and stage folders, which must reach no package.
    pub build_folders: Vec<PathBuf>,
    /// Folders that stood in for the prefix during the build. A path into one means the installed file.
    pub sysroots: Vec<PathBuf>,
    /// The build variant, unless the name suffix tells it. It marks the release, so that it never passes for the real one.
    pub variant: Option<String>,
    /// Where stripped and debug files are made. It is never packed.
    pub work_dir: PathBuf,
}

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub spec: ProjectSpec,
    /// As its author wrote it; see [`crate::Upstream`].
    pub version: String,
    /// Together they are the project's install tree.
    pub stages: Vec<Stage>,
    /// The folder that the paths in `spec` are relative to.
    pub manifest_dir: PathBuf,
    /// Its last commit dates the packages.
    pub source: Option<PathBuf>,
    /// Dates the packages in place of that commit. The builder gives it.
    pub date: Option<u64>,
}

/// A folder whose contents install into the prefix.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub folder: PathBuf,
    /// The DESTDIR that holds `folder`, if any. Its other files install outside the prefix.
    pub destdir: Option<PathBuf>,
    /// The CMake install component. Several stages may share one.
    pub component: Option<String>,
}

/// Files that will be on the user's machine, but that this release does not ship.
#[derive(Clone, Debug)]
pub struct Base {
    /// Where they are on the build machine.
    pub folder: PathBuf,
    /// Where they are once installed.
    pub prefix: Prefix,
    /// Whether users get them from packages. A tarball provides no name and no soname.
    pub packaged: bool,
}

impl Input {
    /// Keeps rocpack's own files out of the trees that it packages.
    pub fn ensure_outside(&self, out: &std::path::Path) -> anyhow::Result<()> {
        let stages = self.projects.iter().flat_map(|project| &project.stages).map(|stage| &stage.folder);
        rocpack_core::save::guard::ensure_outside(
            out,
            stages.chain(self.bases.iter().map(|base| &base.folder)),
        )
    }
}
