//! What the rule has to say about a run path.

use std::fmt;

use serde::Serialize;

/// What became of an old entry that does not lead into the prefix, or why the run path is unusual.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "note", rename_all = "kebab-case")]
pub enum Note {
    KeptOutside {
        entry: String,
        library: String,
    },
    KeptForDlopen {
        entry: String,
    },
    Dropped {
        entry: String,
        reason: DropReason,
    },
    /// The file works only once the tree is at `prefix`.
    Absolute {
        prefix: String,
    },
    /// `DT_RPATH` was not turned into `DT_RUNPATH`, because `library` has to inherit it.
    StaysRpath {
        library: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DropReason {
    /// Empty or relative, so that whoever chooses the working directory chooses the libraries.
    WorkingDirectory,
    BuildFolder,
    Unused,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KeptOutside { entry, library } => {
                write!(f, "{entry:?} is outside the prefix, and is kept because it supplies {library}")
            }
            Self::KeptForDlopen { entry } => {
                write!(f, "{entry:?} is outside the prefix, and is kept because dlopen may search it")
            }
            Self::Absolute { prefix } => write!(
                f,
                "the loader ignores $ORIGIN in a privileged program, so its entries are absolute; \
                 if the tree is not to be installed in {prefix}, give --prefix"
            ),
            Self::StaysRpath { library } => {
                write!(f, "the run path remains a DT_RPATH, because {library} has to inherit one")
            }
            Self::Dropped { entry, reason } => {
                let reason = match reason {
                    DropReason::WorkingDirectory => "depends on the working directory",
                    DropReason::BuildFolder => "is a build, source or stage folder",
                    DropReason::Unused => "is outside the prefix and supplies no needed library",
                };
                write!(f, "{entry:?} is dropped, because it {reason}")
            }
        }
    }
}
