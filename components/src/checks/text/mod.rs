//! Absolute paths in CMake and pkg-config files.
//!
//! A reader for each language splits a file into [`Passage`]s and says how much each one matters. What to do
//! about a path follows from that and from where the path leads, and is the same for both languages.

mod cmake;
pub(crate) mod lexer;
mod paths;
mod pkg_config;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use rocpack_core::{Detail, Place, TreePath, codes};

use super::Hits;
use super::locate::{Location, Locator};
use crate::scan::Content;
use paths::Mention;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// A message, a pattern or a comparison.
    Prose,
    /// One of several places to look, or a fallback. If it names the prefix, it means that very folder.
    Hint,
    /// A value that consumers can read.
    Setting,
    /// The consumer's build fails unless the path is there.
    Required,
}

struct Passage {
    span: Range<usize>,
    weight: Weight,
    /// The variable that holds the file's own folder here, if one does.
    here: Option<&'static str>,
}

pub fn examine(locator: &Locator, hits: &mut Hits) {
    let linked_from_elsewhere = linked_from_elsewhere(locator);
    for (path, entry) in locator.tree.iter() {
        let Some(Content::Text(text)) = entry.content() else { continue };
        let mut file = TextFile { locator, path, text, line: 1, counted: 0 };
        let is_pkg_config = path.as_str().ends_with(".pc");
        let passages = if is_pkg_config {
            pkg_config::passages(text)
        } else {
            let reading = cmake::read(text);
            file.find_imports(&reading.imports, hits);
            reading.passages
        };
        let mut edits = Vec::new();
        for mut passage in passages {
            passage.here = passage.here.filter(|_| !linked_from_elsewhere.contains(path));
            for mention in paths::mentions(locator, text, &passage) {
                edits.extend(file.judge(&mention, passage.here, hits).map(|new| (mention.span, new)));
            }
        }
        if !edits.is_empty() {
            hits.add(codes::ABSOLUTE_PATH, Detail::file(locator.show(path)));
            let mut repaired = splice(text, edits);
            if is_pkg_config {
                repaired = splice(&repaired, pkg_config::unquotings(&repaired));
            }
            hits.repair(path).text = Some(repaired);
        }
    }
}

/// Files that a link in another folder leads to. Their own folder is not what a reader of the link sees.
fn linked_from_elsewhere(locator: &Locator) -> HashSet<TreePath> {
    let links = locator.tree.iter().filter(|(_, entry)| entry.link_target().is_some());
    links.filter_map(|(link, _)| locator.resolve(link).filter(|end| end.parent() != link.parent())).collect()
}

struct TextFile<'a> {
    locator: &'a Locator<'a>,
    path: &'a TreePath,
    text: &'a [u8],
    /// The line that the offset `counted` is on. Mentions come in order, so each byte is counted once.
    line: usize,
    counted: usize,
}

impl TextFile<'_> {
    /// Reports the mention if it deserves that, and returns what is to stand in its place.
    fn judge(&mut self, mention: &Mention, here: Option<&str>, hits: &mut Hits) -> Option<String> {
        let location = self.locator.locate(mention.path);
        let check = match (&location, mention.weight) {
            (Location::Staged(end) | Location::Prefix(end), Weight::Required) => {
                (!self.path.as_str().ends_with(".pc") && !self.locator.holds(end))
                    .then_some(codes::MISSING_FILE)
            }
            // A folder that holds the file itself is there on every distribution.
            (Location::System, Weight::Required) => {
                (!Path::new("/").join(self.path).starts_with(mention.path)).then_some(codes::SYSTEM_PATH)
            }
            (Location::Build | Location::Elsewhere, Weight::Required) => Some(codes::HOST_PATH),
            (Location::Build, Weight::Hint | Weight::Setting) => Some(codes::STALE_HINT),
            // Looking for other software under /opt is what hints are for.
            (Location::Elsewhere, Weight::Hint | Weight::Setting) => {
                (!mention.path.starts_with("/opt/")).then_some(codes::STALE_HINT)
            }
            _ => None,
        };
        if let Some(check) = check {
            self.report(check, mention, hits);
        }
        let end = match location {
            Location::Staged(end) => end,
            Location::Prefix(end) if mention.weight >= Weight::Setting => end,
            _ => return None,
        };
        let slash = if mention.path.ends_with('/') { "/" } else { "" };
        let new = match here.zip(self.locator.way(self.path, &end)) {
            Some((here, way)) => format!("{here}/{}{slash}", paths::escape(&way)),
            None if mention.path.trim_matches('/') == end.as_str() => return None,
            None => format!("/{}{slash}", paths::escape(end.as_str())),
        };
        Some(new)
    }

    fn report(&mut self, check: codes::Code, mention: &Mention, hits: &mut Hits) {
        let start = mention.span.start;
        self.line += self.text[self.counted..start].iter().filter(|byte| **byte == b'\n').count();
        self.counted = start;
        let shown = self.locator.show(self.path);
        hits.add_at(
            check,
            Detail::from(format!("{shown}:{}: {}", self.line, mention.path)).path(&shown),
            || {
                let start = String::from_utf8_lossy(&self.text[..start]).len();
                Some(Place::in_text(
                    &shown,
                    &String::from_utf8_lossy(self.text),
                    start..start + mention.path.len(),
                ))
            },
        );
    }

    /// An export file works its prefix out from its own place, so one of its ancestors must hold each import.
    fn find_imports(&self, imports: &[TreePath], hits: &mut Hits) {
        let is_there =
            |import: &&TreePath| self.path.ancestors().any(|folder| self.locator.holds(&folder.join(import)));
        for import in imports.iter().filter(|import| !is_there(import)) {
            hits.add(codes::MISSING_FILE, Detail::about(self.locator.show(self.path), import));
        }
    }
}

fn splice(text: &[u8], edits: Vec<(Range<usize>, String)>) -> Vec<u8> {
    let mut spliced = Vec::with_capacity(text.len());
    let mut copied = 0;
    for (span, new) in edits {
        spliced.extend([&text[copied..span.start], new.as_bytes()].concat());
        copied = span.end;
    }
    spliced.extend(&text[copied..]);
    spliced
}
