//! Whether files, modes and owners are as the package says.
//!
//! A folder may have been there first, and dpkg then leaves it as it is. So folders are also looked at
//! before anything is installed.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use formats::model::Format;
use formats::read::{Kind, Member, Owner};
use itertools::{Either, Itertools};
use rpath_fixer::normalize;
use sandbox::{Step, zero_terminated};

use super::{Findings, Placement, access};
use crate::packages::TestPackage;

/// These belong to whoever a machine has given them to. The others are the same everywhere.
const LOCAL_IDS: std::ops::Range<u32> = 100..65_534;

#[derive(Clone)]
pub struct Files {
    pub package: Arc<TestPackage>,
    pub placement: Placement,
}

/// What `find` prints of a file. A kind is `f`, `d` or `l`; for a link that leads nowhere, `N` or `L`.
struct Seen<'a> {
    kind: &'a str,
    kind_followed: &'a str,
    mode: &'a str,
    size: &'a str,
    target: &'a str,
    /// `USER:GROUP`, by name and by number.
    owner: [&'a str; 2],
}

/// What `files.sh` says of the root.
#[derive(Default)]
struct Survey<'a> {
    keeps_owners: bool,
    users: HashSet<&'a str>,
    groups: HashSet<&'a str>,
    /// The paths whose mode and owner `dpkg-statoverride` sets.
    overridden: HashSet<&'a str>,
    before: HashMap<&'a str, Seen<'a>>,
    after: HashMap<&'a str, Seen<'a>>,
}

impl Files {
    /// The step that must come before any of these packages is installed.
    pub fn step_before(packages: &[Self]) -> Step {
        let folders = packages.iter().flat_map(|Self { package, placement }| {
            let folders = package.members.iter().filter(|member| member.kind == Kind::Directory);
            folders.map(|folder| placement.of(&folder.path))
        });
        Step::new(["files", "before"]).input(zero_terminated(folders.unique()))
    }

    pub fn step(&self) -> Step {
        let paths = self.package.members.iter().map(|member| self.placement.of(&member.path));
        Step::new(["files", "after"]).input(zero_terminated(paths))
    }

    pub fn evaluate(&self, result: &str) -> Findings {
        let survey = Survey::parse(result);
        // Outside a moved prefix, a package's scripts may rightly rewrite its files to lead there.
        let is_checked = |member: &&Member| {
            member.kind != Kind::Special && member.path.below(&self.placement.from).is_some()
        };
        let fault = |member: &Member| {
            let path = self.placement.of(&member.path);
            let fault = survey.unsafe_owner(&member.owner, self.package.format);
            Some(format!("{path} {}", fault.or_else(|| survey.difference(member, &path))?))
        };
        let closed = access::root_only(&self.package).into_iter();
        let closed = closed.map(|(path, fault)| format!("{} {fault}", self.placement.of(path)));
        let found = self
            .package
            .members
            .iter()
            .filter(is_checked)
            .filter_map(|member| Some((member, fault(member)?)));
        let (mut faults, warnings): (Vec<_>, _) = found.partition_map(|(member, fault)| {
            if self.may_await_optional_package(member, &survey) {
                Either::Right(fault)
            } else {
                Either::Left(fault)
            }
        });
        faults.extend(closed);
        Findings { faults, warnings, ..Findings::default() }
    }

    /// Whether `member` is an intact link to a folder that a recommended or suggested package may bring.
    fn may_await_optional_package(&self, member: &Member, survey: &Survey) -> bool {
        let Kind::Symlink { target } = &member.kind else { return false };
        let is_intact =
            survey.after.get(&*self.placement.of(&member.path)).is_some_and(|seen| seen.target == target);
        let end = normalize(Path::new("/").join(member.path.folder()).join(target));
        let is_own =
            |folder: &Path| self.package.members.iter().any(|it| Path::new("/").join(&it.path) == folder);
        is_intact && self.package.optional_names().next().is_some() && !end.parent().is_some_and(is_own)
    }
}

impl<'a> Survey<'a> {
    fn parse(result: &'a str) -> Self {
        let mut fields = result.split('\0');
        let (owners, users, groups, overridden) = fields.next_tuple().unwrap_or_default();
        let mut survey = Self {
            keeps_owners: owners == "kept",
            users: users.lines().collect(),
            groups: groups.lines().collect(),
            overridden: overridden.lines().collect(),
            ..Self::default()
        };
        for (when, path, kind, kind_followed, mode, size, target, names, ids) in fields.tuples() {
            let list = if when == "before" { &mut survey.before } else { &mut survey.after };
            list.insert(path, Seen { kind, kind_followed, mode, size, target, owner: [names, ids] });
        }
        survey
    }

    fn difference(&self, member: &Member, path: &str) -> Option<String> {
        let Some(seen) = self.after.get(path) else { return Some("is missing".into()) };
        if let Some(fault) = seen.wrong_content(member) {
            return Some(fault);
        }
        // A folder may be a link, as /lib is. In /var, scripts hand folders to the accounts that they create.
        if member.kind == Kind::Directory && (seen.kind == "l" || path.starts_with("/var/")) {
            return None;
        }
        if self.overridden.contains(path) {
            return None;
        }
        let before = self.before.get(path);
        let mode_is_new = before.is_none_or(|before| before.mode != seen.mode);
        let owner_is_new = self.keeps_owners && before.is_none_or(|before| before.owner != seen.owner);
        let wrong_mode = seen.wrong_mode(member).filter(|_| mode_is_new);
        wrong_mode.or_else(|| seen.wrong_owner(&member.owner).filter(|_| owner_is_new))
    }

    /// Goes by the package's list, and so holds in a sandbox that keeps no owners.
    fn unsafe_owner(&self, owner: &Owner, format: Format) -> Option<String> {
        let is_personal = |name: &str, accounts: &HashSet<&str>| match name.parse::<u32>() {
            Ok(id) => LOCAL_IDS.contains(&id) || id > u16::MAX.into(),
            // For a name that no script has made an account of, rpm takes root, and dpkg the packer's number.
            Err(_) => format == Format::Deb && !accounts.contains(name),
        };
        let is_unsafe = if format.is_native() {
            is_personal(&owner.user, &self.users) || is_personal(&owner.group, &self.groups)
        } else {
            !owner.is_root()
        };
        is_unsafe.then(|| format!("belongs to {owner}, so that user could replace it"))
    }
}

impl Seen<'_> {
    fn wrong_content(&self, member: &Member) -> Option<String> {
        match &member.kind {
            Kind::Directory => (self.kind_followed != "d").then(|| "is not a folder".into()),
            Kind::Symlink { target } if self.target != target => Some(format!("is not a link to {target}")),
            Kind::Symlink { target } => matches!(self.kind_followed, "N" | "L")
                .then(|| format!("is a link to {target}, which does not exist")),
            _ if self.kind != "f" => Some("is not a file".into()),
            Kind::File if self.size != member.size.to_string() => {
                Some(format!("has {} bytes, and the package says {}", self.size, member.size))
            }
            _ => None,
        }
    }

    /// The mode of a link means nothing.
    fn wrong_mode(&self, member: &Member) -> Option<String> {
        let listed = format!("{:o}", member.mode);
        (self.kind != "l" && self.mode != listed)
            .then(|| format!("has the mode {}, and the package says {listed}", self.mode))
    }

    fn wrong_owner(&self, listed: &Owner) -> Option<String> {
        let spellings = || self.owner.iter().filter_map(|owner| owner.split_once(':'));
        let is_as_listed = spellings().any(|(user, _)| user == listed.user)
            && spellings().any(|(_, group)| group == listed.group);
        (!is_as_listed).then(|| format!("belongs to {}, and the package says {listed}", self.owner[0]))
    }
}
