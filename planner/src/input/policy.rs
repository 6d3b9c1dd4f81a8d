//! How a front end's packages depart from rocpack's conventions. The default departs from none.

use std::collections::BTreeMap;

use formats::model::{Hook, Relation, RelationKind};
use rocpack_core::Allow;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Leaves a run path alone if it moves with the tree and finds all that the file needs.
    pub keeps_working_run_paths: bool,
    /// Adds no file outside the prefix: a DEB's changelog goes inside, and it has no copyright file.
    pub stays_in_prefix: bool,
    /// Does what debhelper and rpmbuild do unasked: it sets the modes of libraries, gives a DEB an ldconfig trigger,
    /// and gives an RPM capabilities for private libraries and Perl modules.
    pub follows_distro_tools: bool,
    pub replacements: Vec<Replacement>,
    /// The packages whose metadata another build system has laid down, by name.
    pub declared: BTreeMap<String, Declared>,
}

/// A text to replace in every file with this name.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub file_name: String,
    pub old: String,
    pub new: String,
}

/// A package's metadata, already in the spelling of its format.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// The planner adds only RPM capabilities, and the dependencies without which the files would not work.
    pub relations: BTreeMap<RelationKind, Vec<Relation>>,
    /// Whole scripts, which replace the planner's for their hooks.
    pub scripts: BTreeMap<Hook, String>,
    pub maintainer: Option<String>,
    pub vendor: Option<String>,
    /// Findings that are accepted for this package's files only.
    pub allow: Vec<Allow>,
    /// Its files count when dependencies are worked out, but it is not written.
    pub is_skipped: bool,
}
