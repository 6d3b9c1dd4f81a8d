//! The header's relations: the planned ones, and those that rpm itself expects.

use std::collections::{BTreeMap, BTreeSet};

use rpm::{DependencyFlags as Flags, IndexTag as Tag};

use super::tags::Tags;
use super::{Assembly, is_large};
use crate::model::{Bound, Codec, Comparison, Hook, Metadata, Relation, RelationKind as Kind, Target};

const SHELL: &str = "/bin/sh";
/// rpm has it built in.
const LUA: &str = "<lua>";

/// Name, version and flags. rpm searches these lists by bisection, so they must be sorted.
type Row = (String, String, u32);

pub fn add(package: &Assembly, tags: &mut Tags) {
    let metadata = &package.artifact.metadata;
    let mut lists: BTreeMap<Kind, BTreeSet<Row>> = BTreeMap::new();
    for (&kind, relations) in &metadata.relations {
        let (kind, flags) = match kind {
            Kind::PreDepends => (
                Kind::Depends,
                Flags::SCRIPT_PRE | Flags::SCRIPT_POST | Flags::SCRIPT_PREUN | Flags::SCRIPT_POSTUN,
            ),
            Kind::Breaks => (Kind::Conflicts, Flags::ANY),
            _ => (kind, Flags::ANY),
        };
        lists.entry(kind).or_default().extend(relations.iter().map(|relation| row(relation, flags)));
    }
    lists.entry(Kind::Provides).or_default().extend(own_names(metadata));
    let features = needed_features(package, lists.values().flatten());
    lists.entry(Kind::Depends).or_default().extend(features.into_iter().chain(interpreters(metadata)));

    for (kind, rows) in lists {
        let [names, versions, flags] = columns(kind);
        tags.texts(names, rows.iter().map(|row| &row.0));
        tags.texts(versions, rows.iter().map(|row| &row.1));
        tags.numbers(flags, rows.iter().map(|row| row.2));
    }
}

fn columns(kind: Kind) -> [Tag; 3] {
    use Tag::*;
    match kind {
        Kind::PreDepends | Kind::Depends => [RPMTAG_REQUIRENAME, RPMTAG_REQUIREVERSION, RPMTAG_REQUIREFLAGS],
        Kind::Recommends => [RPMTAG_RECOMMENDNAME, RPMTAG_RECOMMENDVERSION, RPMTAG_RECOMMENDFLAGS],
        Kind::Suggests => [RPMTAG_SUGGESTNAME, RPMTAG_SUGGESTVERSION, RPMTAG_SUGGESTFLAGS],
        Kind::Enhances => [RPMTAG_ENHANCENAME, RPMTAG_ENHANCEVERSION, RPMTAG_ENHANCEFLAGS],
        Kind::Provides => [RPMTAG_PROVIDENAME, RPMTAG_PROVIDEVERSION, RPMTAG_PROVIDEFLAGS],
        Kind::Conflicts | Kind::Breaks => [RPMTAG_CONFLICTNAME, RPMTAG_CONFLICTVERSION, RPMTAG_CONFLICTFLAGS],
        Kind::Replaces => [RPMTAG_OBSOLETENAME, RPMTAG_OBSOLETEVERSION, RPMTAG_OBSOLETEFLAGS],
    }
}

fn row(relation: &Relation, flags: Flags) -> Row {
    match relation.0.as_slice() {
        [Target { name, bound: Some(Bound { comparison, version }) }] => {
            (name.clone(), version.clone(), (flags | spelling(*comparison).1).bits())
        }
        [Target { name, bound: None }] => (name.clone(), String::new(), flags.bits()),
        targets => {
            let spell = |Target { name, bound }: &Target| match bound {
                Some(bound) => format!("{name} {} {}", spelling(bound.comparison).0, bound.version),
                None => name.clone(),
            };
            let choices: Vec<_> = targets.iter().map(spell).collect();
            (format!("({})", choices.join(" or ")), String::new(), flags.bits())
        }
    }
}

fn spelling(comparison: Comparison) -> (&'static str, Flags) {
    match comparison {
        Comparison::Less => ("<", Flags::LESS),
        Comparison::AtMost => ("<=", Flags::LE),
        Comparison::Equal => ("=", Flags::EQUAL),
        Comparison::AtLeast => (">=", Flags::GE),
        Comparison::Greater => (">", Flags::GREATER),
    }
}

/// The package's name, also in the form that `%{?_isa}` gives other packages' requirements.
fn own_names(metadata: &Metadata) -> impl Iterator<Item = Row> {
    let isa = match metadata.architecture.as_str() {
        "x86_64" => Some("x86-64"),
        "aarch64" => Some("aarch-64"),
        "ppc64le" => Some("ppc-64"),
        _ => None,
    };
    let names =
        std::iter::once(metadata.name.clone()).chain(isa.map(|isa| format!("{}({isa})", metadata.name)));
    names.map(|name| (name, metadata.version.to_string(), Flags::EQUAL.bits()))
}

pub fn interpreter(script: &str) -> &'static str {
    if script.starts_with("--") { LUA } else { SHELL }
}

fn interpreters(metadata: &Metadata) -> impl Iterator<Item = Row> {
    metadata.scripts.iter().filter(|(_, script)| interpreter(script) == SHELL).map(|(hook, _)| {
        let when = match hook {
            Hook::PreTransaction => Flags::PRETRANS,
            Hook::PreInstall => Flags::SCRIPT_PRE,
            Hook::PostInstall => Flags::SCRIPT_POST,
            Hook::PreRemove => Flags::SCRIPT_PREUN,
            Hook::PostRemove => Flags::SCRIPT_POSTUN,
            Hook::PostTransaction => Flags::POSTTRANS,
        };
        (SHELL.to_owned(), String::new(), (Flags::INTERP | when).bits())
    })
}

/// With these, an rpm that is too old refuses the package by name instead of misreading it.
fn needed_features<'a>(package: &Assembly, rows: impl Iterator<Item = &'a Row> + Clone) -> Vec<Row> {
    let codec = package.artifact.compression.codec();
    let mentions =
        |mark| rows.clone().any(|(name, version, _)| name.contains(mark) || version.contains(mark));
    let has_lua = package.artifact.metadata.scripts.values().any(|script| interpreter(script) == LUA);
    let features = [
        ("BuiltinLuaScripts", "4.2.2-1", has_lua),
        ("CompressedFileNames", "3.0.4-1", true),
        ("FileCaps", "4.6.1-1", !package.artifact.metadata.capabilities.is_empty()),
        ("FileDigests", "4.6.0-1", true),
        ("PayloadFilesHavePrefix", "4.0-1", true),
        ("PayloadIsZstd", "5.4.18-1", codec == Codec::Zstd),
        ("PayloadIsXz", "5.2-1", codec == Codec::Xz),
        ("LargeFiles", "4.12.0-1", package.files.iter().any(|(file, _)| is_large(file.entry))),
        ("RichDependencies", "4.12.0-1", rows.clone().any(|(name, ..)| name.starts_with('('))),
        ("TildeInVersions", "4.10.0-1", mentions('~')),
        ("CaretInVersions", "4.15.0-1", mentions('^')),
    ];
    let needed = features.into_iter().filter(|(_, _, needed)| *needed);
    let flags = (Flags::RPMLIB | Flags::LE).bits();
    needed.map(|(feature, since, _)| (format!("rpmlib({feature})"), since.to_owned(), flags)).collect()
}
