//! The tar file in the development wheel. It holds a whole prefix, with links to what other wheels have.

use std::path::Path;

use anyhow::Result;
use components::scan::{Node, Tree};
use formats::model::{Body, Compression};
use formats::read::{Kind, Member};
use rocpack_core::TreePath;
use rpath_fixer::relative_path;

use super::Faults;
use super::payload::{self, Payload};
use crate::stream::{BodyReader, Bytes, Merge, Naming, TarWriter, member};

pub struct DevelTar<'a> {
    /// The payload folder, which every member starts with.
    pub folder: TreePath,
    pub taken: &'a Tree,
    /// All that links may lead to.
    pub all: &'a Tree,
    pub others: &'a [&'a Payload],
}

/// A member of the tar file.
pub struct Planned {
    path: TreePath,
    kind: Kind,
    mode: Option<u32>,
    body: Body,
}

impl DevelTar<'_> {
    /// Each folder comes before its contents, since TheRock's unpacker empties a folder when it meets it.
    pub fn plan(&self, faults: &mut Faults) -> Result<Vec<Planned>> {
        let empty = |path, kind| Planned { path, kind, mode: None, body: Body::generated([]) };
        let mut members = vec![empty(self.folder.join(&"__init__.py".parse()?), Kind::File)];
        for (path, entry) in self.taken.iter().filter(|(path, _)| path.as_str() != "__init__.py") {
            let name = self.folder.join(path);
            members.push(match (&entry.node, self.link_to_other_wheel(path)) {
                (Node::Directory, _) => empty(name, Kind::Directory),
                (_, Some(target)) => empty(name, Kind::Symlink { target }),
                (Node::Symlink(_), None) if self.all.follow(path.as_str()).is_none() => {
                    faults.add_dangling(path, entry);
                    continue;
                }
                (Node::Symlink(target), None) => empty(name, Kind::Symlink { target: target.clone() }),
                (Node::File(_), None) => {
                    let entries =
                        payload::editable(path, entry).map(|facts| facts.run_path_entries().to_vec());
                    let Some(body) = payload::copy(path, entry, entries, faults) else { continue };
                    Planned { path: name, kind: Kind::File, mode: Some(entry.mode | 0o644), body }
                }
            });
        }
        Ok(members)
    }

    fn link_to_other_wheel(&self, path: &TreePath) -> Option<String> {
        let library = self.others.iter().find_map(|payload| payload.aliases.get(path));
        let as_alias = library.map(|library| relative_path(path.folder(), library).display().to_string());
        let holder = || self.others.iter().find(|payload| payload.files.contains_key(path));
        as_alias.or_else(|| Some(across_payloads(path, &holder()?.folder)))
    }
}

/// The target of a link at `path` in one payload folder to the same path in `folder`.
pub fn across_payloads(path: &TreePath, folder: &TreePath) -> String {
    format!("{}{folder}/{path}", "../".repeat(path.as_str().split('/').count()))
}

pub fn write(members: &[Planned], file: &Path, compression: Option<Compression>, mtime: u64) -> Result<()> {
    let mut merge = Merge::new(TarWriter::create(file, compression, Naming::Plain, Some(mtime))?);
    let origin = "the development wheel".into();
    for Planned { path, kind, mode, body } in members {
        let usual = member(path.clone(), kind.clone(), mtime);
        let member = Member { mode: mode.unwrap_or(usual.mode), size: body.size, ..usual };
        merge.add(&origin, &member, Bytes::Stream(&mut BodyReader::new(body)))?;
    }
    merge.finish()?.finish(Path::new("")).map(drop)
}
