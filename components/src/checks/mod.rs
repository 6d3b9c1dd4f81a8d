//! Small named checks on a scanned tree, and the repairs for what has one safe repair.
//!
//! Each module has one function that looks for its faults. A check gives one finding however many files it hits, so
//! that a report fits a screen. To add one, give it a code in `core/src/codes/files.rs` and list it in [`CHECKS`].

mod binaries;
mod bytecode;
mod links;
mod locate;
mod modes;
mod programs;
mod report;
mod scripts;
mod text;

use std::path::{Path, PathBuf};

use rocpack_core::{Diagnostic, Prefix, Severity, TreePath, codes};

pub use bytecode::is_current as is_current_bytecode;
pub use modes::undo_strict_umask;
pub use report::{Repair, Report};
pub(crate) use text::lexer;

use crate::scan::Tree;
use locate::Locator;
use report::Hits;

type Check = fn(&Locator, &mut Hits);

const CHECKS: &[Check] = &[
    modes::examine,
    links::examine,
    binaries::examine,
    programs::examine,
    scripts::examine,
    text::examine,
    bytecode::examine,
];

/// What is checked. Both trees are keyed by installed path.
#[derive(Clone, Copy)]
pub struct CheckedTree<'a> {
    pub tree: &'a Tree,
    /// Files that will be on the user's machine, and are not checked themselves.
    pub base: &'a Tree,
    pub prefix: &'a Prefix,
    pub mappings: &'a [PathMapping],
    /// Absolute. A path into one of them, and into no mapping, leads nowhere on another machine.
    pub build_folders: &'a [PathBuf],
    /// Whether the file at an installed path may be setuid or setgid.
    pub setuid: &'a (dyn Fn(&TreePath) -> bool + Sync),
}

/// A folder of the build machine whose contents end up at `installed`: a stage, a DESTDIR or a base.
#[derive(Clone, Debug)]
pub struct PathMapping {
    /// Absolute.
    pub folder: PathBuf,
    pub installed: TreePath,
}

impl PathMapping {
    /// The innermost of `mappings` that holds the normalised `path`, and where that is installed.
    pub fn find<'a>(mappings: &'a [Self], path: &Path) -> Option<(&'a Self, TreePath)> {
        let holders =
            mappings.iter().filter_map(|mapping| Some((mapping, path.strip_prefix(&mapping.folder).ok()?)));
        let (mapping, rest) = holders.max_by_key(|(mapping, _)| mapping.folder.components().count())?;
        Some((mapping, mapping.installed.join(&TreePath::from_path(rest).ok()?)))
    }
}

/// For a tree that is about to be packed.
pub fn run(checked: &CheckedTree) -> Report {
    examine(checked, CHECKS)
}

/// For the contents of finished packages, whose run paths are final and in which nothing will be repaired.
pub fn run_on_shipped(checked: &CheckedTree) -> Vec<Diagnostic> {
    let mut findings = examine(checked, &[CHECKS, &[programs::examine_run_paths]].concat()).findings;
    let is_unrepaired =
        |finding: &Diagnostic| finding.is(codes::WORLD_WRITABLE) || finding.is(codes::STRICT_UMASK);
    for finding in findings.iter_mut().filter(|finding| is_unrepaired(finding)) {
        finding.severity = Severity::Error;
    }
    findings
}

fn examine(checked: &CheckedTree, checks: &[Check]) -> Report {
    let locator = Locator::new(*checked);
    let mut hits = Hits::default();
    checks.iter().for_each(|examine| examine(&locator, &mut hits));
    hits.into_report()
}
