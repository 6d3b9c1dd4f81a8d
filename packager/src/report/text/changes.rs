//! What `rocpack diff` prints: one line to a difference, marked `+`, `-` or `~`.

use std::collections::HashSet;

use indicatif::HumanBytes;
use itertools::Itertools;
use rocpack_core::text::count;

use super::style::{BOLD, DIM, GREEN, RED, YELLOW, pad, paint, plain};
use super::{growth, name_of};
use crate::report::diff::{Change, FileChange, PackageDiff, Scope, Status};

pub fn package_diff(diff: &PackageDiff) -> String {
    let verdict = (diff.status == Status::Same).then(|| "  No differences.".to_owned());
    package_lines(diff, None).into_iter().chain(verdict).join("\n")
}

/// Packages that are the same are only counted, unless their bytes differ.
pub fn release_diff(diffs: &[PackageDiff]) -> String {
    let differing =
        diffs.iter().enumerate().filter(|(_, diff)| diff.status != Status::Same || diff.encoding.is_some());
    let blocks = differing.map(|(index, diff)| {
        // One package's formats mostly change in the same way.
        let twin = diffs[..index].iter().find(|earlier| earlier.files == diff.files);
        package_lines(diff, twin).join("\n")
    });
    let total = format!("{}: {}", count(diffs.len(), "package"), tally(diffs.iter().map(|diff| diff.status)));
    blocks.chain([paint(BOLD, total)]).join("\n\n")
}

fn package_lines(diff: &PackageDiff, twin: Option<&PackageDiff>) -> Vec<String> {
    let (Some(old), Some(new)) = (&diff.old, &diff.new) else {
        let line = diff.old.iter().chain(&diff.new).map(|only| {
            let size = paint(DIM, format!("{} installed", HumanBytes(only.installed_size)));
            format!("{} {}  {size}", mark(diff.status), paint(BOLD, &only.file))
        });
        return line.collect();
    };
    let mut lines = vec![paint(BOLD, format!("{} → {}", old.file, new.file))];
    lines.extend(caveats(diff).map(|caveat| paint(DIM, format!("  {caveat}"))));
    lines.extend(change_lines(2, &diff.changes));
    if !diff.files.is_empty() {
        let statuses = tally(diff.files.iter().map(|file| file.status));
        let sizes = size_change(old.installed_size, new.installed_size);
        lines.push(format!("  {} {statuses}; {sizes}", paint(BOLD, "Files:")));
        match twin.and_then(|twin| twin.new.as_ref()) {
            Some(twin) => lines.push(paint(DIM, format!("  The same as for {}.", twin.file))),
            None => lines.extend(file_lines(&diff.files)),
        }
    }
    lines
}

/// What a reader must know of how the packages were compared.
pub fn caveats(diff: &PackageDiff) -> impl Iterator<Item = String> {
    let scope = match diff.scope {
        Scope::Files => Some("The formats differ, so only files are compared."),
        Scope::CommonMetadata => Some("The formats differ, so relations and scripts are not compared."),
        Scope::Everything => None,
    };
    let roots = diff.roots.differ().then(|| {
        let [old, new] = [&diff.roots.old, &diff.roots.new]
            .map(|root| if root.is_root() { "the top".to_owned() } else { format!("{root}/") });
        format!("Paths start at {old} in the old package, and at {new} in the new one.")
    });
    scope.map(str::to_owned).into_iter().chain(roots).chain(diff.encoding.clone())
}

fn file_lines(files: &[FileChange]) -> Vec<String> {
    let width = files.iter().map(|file| file.path.chars().count()).max().unwrap_or(0);
    let lines = |file: &FileChange| {
        let line = match file_size(file) {
            Some(size) => format!("  {} {}  {}", mark(file.status), pad(&file.path, width), paint(DIM, size)),
            None => format!("  {} {}", mark(file.status), file.path),
        };
        std::iter::once(line).chain(change_lines(6, &file.changes))
    };
    files.iter().flat_map(lines).collect()
}

/// The size of a file that came or went, or what happened to the bytes of one that stayed.
pub fn file_size(file: &FileChange) -> Option<String> {
    match (file.old_size, file.new_size) {
        (Some(old), Some(new)) if old == new => file.contents_differ.then(|| "same size, other bytes".into()),
        (Some(old), Some(new)) => Some(size_change(old, new)),
        (old, new) => old.or(new).filter(|size| *size > 0).map(|size| HumanBytes(size).to_string()),
    }
}

fn size_change(old: u64, new: u64) -> String {
    if old == new {
        return format!("still {}", HumanBytes(new));
    }
    format!("{} → {} ({})", HumanBytes(old), HumanBytes(new), growth(old, new))
}

fn change_lines(indent: usize, changes: &[Change]) -> Vec<String> {
    let width = changes.iter().map(|change| change.what.chars().count()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for change in changes {
        let label = format!("{:indent$}{} {}", "", mark(change.status), plain(pad(&change.what, width)));
        let values = || change.old.iter().chain(&change.new);
        if values().any(|value| value.contains('\n')) {
            lines.push(label.trim_end().to_owned());
            lines.extend(differing_lines(change).map(|line| format!("{:indent$}    {line}", "")));
        } else {
            let shown = |value: &String| if value.is_empty() { "(empty)".to_owned() } else { plain(value) };
            lines.push(format!("{label}  {}", values().map(shown).join(" → ")));
        }
    }
    lines
}

/// The lines of a script or a description that only one side has.
fn differing_lines(change: &Change) -> impl Iterator<Item = String> {
    let [old, new] = [&change.old, &change.new].map(|text| text.as_deref().unwrap_or_default());
    [(Status::Removed, old, new), (Status::Added, new, old)].into_iter().flat_map(|(status, text, other)| {
        let others: HashSet<_> = other.lines().collect();
        let own = text.lines().filter(move |line| !others.contains(line));
        own.map(move |line| format!("{} {}", mark(status), plain(line)))
    })
}

/// `2 added, 1 changed`.
pub fn tally(statuses: impl Iterator<Item = Status> + Clone) -> String {
    let part = |status: Status| {
        let number = statuses.clone().filter(|each| *each == status).count();
        (number > 0).then(|| format!("{number} {}", name_of(&status)))
    };
    [Status::Added, Status::Removed, Status::Changed, Status::Same].into_iter().filter_map(part).join(", ")
}

fn mark(status: Status) -> String {
    match status {
        Status::Added => paint(GREEN, '+'),
        Status::Removed => paint(RED, '-'),
        Status::Changed => paint(YELLOW, '~'),
        Status::Same => " ".to_owned(),
    }
}
