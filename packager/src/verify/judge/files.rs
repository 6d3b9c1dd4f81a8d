//! Whether files, modes and owners are as the package says.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Findings, Placement};
use crate::formats::read::{Kind, Member};
use crate::verify::packages::Subject;
use crate::verify::session::{Step, zero_terminated};

/// These belong to whoever a machine has given them to. The others are the same everywhere.
const LOCAL_IDS: std::ops::Range<u32> = 100..65_534;

/// What `find` prints of a file. A kind is `f`, `d` or `l`; for a link that leads nowhere, `N` or `L`.
struct Seen<'a> {
    kind: &'a str,
    kind_followed: &'a str,
    mode: &'a str,
    size: &'a str,
    target: &'a str,
}

pub fn step(subject: &Subject, placement: &Placement) -> Step {
    Step::new(["files"])
        .input(zero_terminated(subject.members.iter().map(|member| placement.of(&member.path))))
}

pub fn judge(subject: &Subject, placement: &Placement, result: &str) -> Findings {
    let seen: HashMap<_, _> = (result.split('\0').tuples())
        .map(|(path, kind, kind_followed, mode, size, target)| {
            (path, Seen { kind, kind_followed, mode, size, target })
        })
        .collect();
    let mut findings = Findings::default();
    // Outside a moved prefix, a package's scripts may rightly rewrite its files to lead there.
    let is_judged =
        |it: &&Member| it.kind != Kind::Special && it.path.strip_prefix(&placement.from).is_some();
    for member in subject.members.iter().filter(is_judged) {
        let path = placement.of(&member.path);
        let fault =
            seen.get(path.as_str()).map_or(Some("is missing".into()), |seen| difference(member, seen));
        let fault = fault.or_else(|| wrong_owner(subject, member));
        findings.faults.extend(fault.map(|fault| format!("{path} {fault}")));
    }
    findings
}

fn difference(member: &Member, seen: &Seen) -> Option<String> {
    let mode = format!("{:o}", member.mode);
    match &member.kind {
        // A folder may be the system's, with its mode, or a link as /lib is.
        Kind::Directory => (seen.kind_followed != "d").then(|| "is not a folder".into()),
        Kind::Symlink { target } if seen.target != target => Some(format!("is not a link to {target}")),
        Kind::Symlink { target } => matches!(seen.kind_followed, "N" | "L")
            .then(|| format!("is a link to {target}, which does not exist")),
        _ if seen.kind != "f" => Some("is not a file".into()),
        _ if seen.mode != mode => Some(format!("has the mode {}, and the package says {mode}", seen.mode)),
        Kind::File if seen.size != member.size.to_string() => {
            Some(format!("has {} bytes, and the package says {}", seen.size, member.size))
        }
        _ => None,
    }
}

/// A sandbox without root has no other owners, so they are read from the archive.
fn wrong_owner(subject: &Subject, member: &Member) -> Option<String> {
    let is_personal =
        |id: &String| id.parse::<u32>().is_ok_and(|id| LOCAL_IDS.contains(&id) || id > u16::MAX.into());
    // A package's scripts may create an account by name, and an archive has none.
    let may_have_accounts = subject.format.is_native();
    let owner = &member.owner;
    let is_wrong =
        [&owner.user, &owner.group].into_iter().any(is_personal) || !may_have_accounts && !owner.is_root();
    is_wrong.then(|| format!("belongs to {owner}, so that user could replace it"))
}
