//! Lays members from many sources over one tree, and remembers what each path holds.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use formats::read::{Kind, Member};
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, Place, TreePath, codes};

use super::{Bytes, Found, Sink, Tee, member};

/// Where a member comes from, as messages name it.
pub type Origin = Rc<str>;

pub struct Merge<S> {
    sink: S,
    claims: HashMap<TreePath, Claim>,
    /// The first name under which each hard-linked file on disk went through.
    first_names: HashMap<(u64, u64), TreePath>,
    collisions: Vec<Diagnostic>,
    newest_mtime: u64,
}

struct Claim {
    origin: Origin,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    Directory,
    Symlink(String),
    /// A stream passes only once, so it is digested on its way.
    Streamed(blake3::Hash),
    /// Read only if something else claims its path.
    OnDisk(Rc<Path>),
}

impl<S: Sink> Merge<S> {
    pub fn new(sink: S) -> Self {
        Self {
            sink,
            claims: HashMap::new(),
            first_names: HashMap::new(),
            collisions: vec![],
            newest_mtime: 0,
        }
    }

    pub fn holds(&self, path: &str) -> bool {
        self.claims.contains_key(path)
    }

    pub fn newest_mtime(&self) -> u64 {
        self.newest_mtime
    }

    /// A path may come any number of times with the same contents. Its first mode stands.
    pub fn add(&mut self, origin: &Origin, member: &Member, bytes: Bytes) -> Result<()> {
        if self.claims.contains_key(&member.path) {
            return self.compare(origin, member, bytes);
        }
        self.make_folder_for(origin, member)?;
        self.newest_mtime = self.newest_mtime.max(member.mtime);
        let contents = match (&member.kind, bytes) {
            (Kind::File, Bytes::OnDisk(found)) => self.put_on_disk(member, found)?,
            (Kind::File, bytes) if let Some(file) = self.sink.stored_at(&member.path) => {
                self.sink.put(member, bytes)?;
                Contents::OnDisk(file.into())
            }
            (Kind::File, Bytes::Stream(stream)) => {
                let mut digesting = Tee { source: stream, copy: blake3::Hasher::new() };
                self.sink.put(member, Bytes::Stream(&mut digesting))?;
                Contents::Streamed(digesting.copy.finalize())
            }
            (_, bytes) => self.put_without_body(origin, member, bytes)?,
        };
        self.claims.insert(member.path.clone(), Claim { origin: origin.clone(), contents });
        Ok(())
    }

    pub fn add_found(&mut self, origin: &Origin, folder: &TreePath, found: &Found) -> Result<()> {
        self.add(
            origin,
            &Member { path: folder.join(found.path()), ..found.member.clone() },
            Bytes::OnDisk(found),
        )
    }

    pub fn add_text(&mut self, origin: &Origin, path: TreePath, text: &str, mtime: u64) -> Result<()> {
        let file = Member { size: text.len() as u64, ..member(path, Kind::File, mtime) };
        self.add(origin, &file, Bytes::Stream(&mut text.as_bytes()))
    }

    /// Gives the sink back, unless members have collided.
    pub fn finish(self) -> Result<S> {
        Refusal::unless_blocking(self.collisions)?;
        Ok(self.sink)
    }

    fn put_on_disk(&mut self, member: &Member, found: &Found) -> Result<Contents> {
        let first_name = |group| self.first_names.entry(group).or_insert_with(|| member.path.clone()).clone();
        match found.link_group.map(first_name).filter(|first| *first != member.path) {
            Some(target) => {
                let link = Member { kind: Kind::HardLink { target }, size: 0, ..member.clone() };
                self.sink.put(&link, Bytes::OnDisk(found))?;
            }
            None => self.sink.put(member, Bytes::OnDisk(found))?,
        }
        Ok(Contents::OnDisk(found.source.as_path().into()))
    }

    fn put_without_body(&mut self, origin: &Origin, member: &Member, bytes: Bytes) -> Result<Contents> {
        let contents = self.contents_of(origin, member, Bytes::Stream(&mut io::empty()))?;
        // A hard link to a symbolic link becomes a copy of it, so that no sink can link to what lies behind.
        let kind = match &contents {
            Contents::Symlink(target) => Kind::Symlink { target: target.clone() },
            _ => member.kind.clone(),
        };
        self.sink.put(&Member { kind, ..member.clone() }, bytes)?;
        Ok(contents)
    }

    fn contents_of(&self, origin: &Origin, member: &Member, bytes: Bytes) -> Result<Contents> {
        let path = &member.path;
        Ok(match &member.kind {
            Kind::Directory => Contents::Directory,
            Kind::Symlink { target } => Contents::Symlink(target.clone()),
            Kind::File => Contents::Streamed(bytes.digest(member.size)?),
            Kind::HardLink { target } => match self.claims.get(target).map(|claim| &claim.contents) {
                None | Some(Contents::Directory) => {
                    let cause =
                        format!("`{path}` is a hard link to `{target}`, which is not an earlier file");
                    return Err(unsafe_member(origin, cause));
                }
                Some(contents) => contents.clone(),
            },
            Kind::Special => {
                return Err(unsafe_member(origin, format!("`{path}` is a device, pipe or socket")));
            }
        })
    }

    fn make_folder_for(&mut self, origin: &Origin, child: &Member) -> Result<()> {
        let Some(folder) = child.path.ancestors().next() else { return Ok(()) };
        match self.claims.get(&folder) {
            Some(Claim { contents: Contents::Directory, .. }) => Ok(()),
            Some(Claim { origin: owner, .. }) => {
                let cause = format!("`{}` lies below `{folder}`, a link or file from {owner}", child.path);
                Err(unsafe_member(origin, cause))
            }
            None => self.add(
                origin,
                &member(folder, Kind::Directory, child.mtime),
                Bytes::Stream(&mut io::empty()),
            ),
        }
    }

    fn compare(&mut self, origin: &Origin, member: &Member, bytes: Bytes) -> Result<()> {
        let (first, second) = (&self.claims[&member.path], self.contents_of(origin, member, bytes)?);
        let is_same = match (&first.contents, &second) {
            (Contents::Directory, Contents::Directory) => true,
            (Contents::Symlink(first), Contents::Symlink(second)) => first == second,
            (first, second) => first.digest()?.zip(second.digest()?).is_some_and(|(a, b)| a == b),
        };
        if !is_same {
            let cause = format!("{} and {origin} have different contents at this path", first.origin);
            let collision = Diagnostic::new(codes::ARTIFACT_COLLISION, cause).at(Place::file(&member.path));
            self.collisions.push(collision);
            // What lies below the folder would have nowhere to go.
            if matches!(second, Contents::Directory) {
                return Err(Refusal::Blocked(std::mem::take(&mut self.collisions)).into());
            }
        }
        Ok(())
    }
}

impl Contents {
    fn digest(&self) -> Result<Option<blake3::Hash>> {
        Ok(match self {
            Self::Streamed(digest) => Some(*digest),
            Self::OnDisk(file) => {
                Some(blake3::Hasher::new().update_reader(fs_err::File::open(&**file)?)?.finalize())
            }
            Self::Directory | Self::Symlink(_) => None,
        })
    }
}

fn unsafe_member(origin: &Origin, cause: String) -> anyhow::Error {
    Diagnostic::new(codes::UNSAFE_MEMBER, cause)
        .at(Place::file(origin))
        .help("remove it where it comes from; an artifact holds only files, folders and links between them")
        .into()
}
