//! What the checks hand back.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rocpack_core::codes::Code;
use rocpack_core::{Detail, Diagnostic, Place, Severity, TreePath};

use crate::scan::{Node, Tree};

/// What a package holds in place of what the tree does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repair {
    /// It applies to this path only, and so breaks a hard link.
    pub text: Option<Vec<u8>>,
    pub link_target: Option<String>,
    pub mode: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Report {
    /// The most severe first.
    pub findings: Vec<Diagnostic>,
    pub repairs: BTreeMap<TreePath, Repair>,
}

impl Report {
    /// Applies the repairs to the tree in memory. A file with new text no longer equals its source.
    pub fn repair(&self, tree: &mut Tree) {
        for (path, repair) in &self.repairs {
            let Some(entry) = tree.get_mut(path.as_str()) else { continue };
            entry.mode = repair.mode.unwrap_or(entry.mode);
            match (&mut entry.node, repair) {
                (Node::Symlink(target), Repair { link_target: Some(new), .. }) => target.clone_from(new),
                (Node::File(file), Repair { text: Some(text), .. }) => {
                    let file = Arc::make_mut(file);
                    file.rewrite(text.clone());
                    file.link_group = None;
                }
                _ => {}
            }
        }
    }
}

/// A report in the making.
#[derive(Default)]
pub(super) struct Hits {
    groups: BTreeMap<&'static str, Group>,
    repairs: BTreeMap<TreePath, Repair>,
}

struct Group {
    code: Code,
    place: Option<Place>,
    details: Vec<Detail>,
}

impl Hits {
    pub fn add(&mut self, code: Code, detail: Detail) {
        self.add_at(code, detail, || None);
    }

    /// A finding that blocks shows the first place that it is given.
    pub fn add_at(&mut self, code: Code, detail: Detail, place: impl FnOnce() -> Option<Place>) {
        let group = self.groups.entry(code.name).or_insert(Group { code, place: None, details: vec![] });
        if group.place.is_none() && code.severity == Severity::Error {
            group.place = place();
        }
        if group.details.last() != Some(&detail) {
            group.details.push(detail);
        }
    }

    pub fn repair(&mut self, path: &TreePath) -> &mut Repair {
        self.repairs.entry(path.clone()).or_default()
    }

    pub fn into_report(self) -> Report {
        let finding = |Group { code, place, details }| Some(Diagnostic { place, ..code.finding(details)? });
        let mut findings: Vec<_> = self.groups.into_values().filter_map(finding).collect();
        findings.sort_by_key(|finding| Reverse(finding.severity));
        Report { findings, repairs: self.repairs }
    }
}
