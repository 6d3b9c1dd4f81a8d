//! Whether binaries that kpack has split find their GPU code in the archives that are installed with them.

use std::sync::Arc;

use components::gpu::kpack::{KpackFile, KpackFiles};
use rocpack_core::{Prefix, TreePath, codes};

use super::{Findings, Placement};
use crate::packages::TestPackage;

/// The `files` scenario shows that the installed files are the packages', so their listings can stand for them.
pub fn check(package: &Arc<TestPackage>, installed: &[(Arc<TestPackage>, Placement)]) -> Findings {
    let mut findings = Findings::default();
    if package.kpack_files.is_empty() {
        return findings;
    }
    let files = installed.iter().flat_map(|(other, placement)| {
        let is_wanted =
            move |file: &KpackFile| Arc::ptr_eq(other, package) || !matches!(file, KpackFile::Binary(_));
        other.kpack_files.iter().filter(move |(_, file)| is_wanted(file)).filter_map(|(path, file)| {
            Some((placement.of(path).trim_start_matches('/').parse::<TreePath>().ok()?, file.clone()))
        })
    });
    let root: Prefix = "/".parse().expect("it is absolute");
    // A host package may be installed without any GPU's package.
    let all = KpackFiles(files.collect()).findings(&root);
    for finding in all.iter().filter(|finding| !finding.is(codes::GPU_CODE_PACKED)) {
        let list = if finding.blocks() { &mut findings.faults } else { &mut findings.warnings };
        list.extend(finding.details.iter().map(|detail| format!("/{}", detail.text)));
    }
    findings
}
