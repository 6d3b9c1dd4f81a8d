//! Reads anybody's DEB, RPM, wheel, tarball or STGZ.
//!
//! [`Package::open`] tells the format by content, reads the metadata and notes where the payload lies.
//! [`Package::visit`] streams the payload's members, and [`Package::unpack`] hands them to an [`Unpacker`].
//! Nothing in a file is trusted: every size is checked against [`limits`] before it is acted on. A checksum
//! can only fail after the bytes that it covers, so what a visit produces counts once the visit has ended.

mod body;
mod control;
mod deb;
mod extent;
pub mod limits;
mod member;
mod rpm;
mod stgz;
mod stream;
mod tar;
mod unpack;
mod wheel;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use rocpack_core::event::{Observer, Progress};
use rocpack_core::{Diagnostic, Place, Prefix, TreePath, codes, interrupt};

pub use member::{Kind, Member, Owner};
pub use unpack::Unpacker;

use crate::model::{Format, Metadata};
use body::Body;
use extent::Extent;
use limits::Budget;

/// How the files that [`packages_in`] lists are named.
const EXTENSIONS: [&str; 10] =
    [".deb", ".ddeb", ".rpm", ".whl", ".sh", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.zst"];

const NAME_A_PACKAGE: &str =
    "name a DEB, an RPM, a wheel, an STGZ, or a tarball that is plain or packed by gzip, xz or zstd";

type Visitor<'a> = dyn FnMut(Member, &mut dyn Read) -> Result<()> + 'a;

pub struct Package {
    pub path: PathBuf,
    /// `Tgz` stands for any tarball, however it is compressed.
    pub format: Format,
    /// A tarball has only a name, which is its file's without the extension.
    pub metadata: Metadata,
    /// Known for a relocatable RPM and for rocpack's STGZ.
    pub prefix: Option<Prefix>,
    /// The files whose local edits survive an upgrade.
    pub config_files: BTreeSet<TreePath>,
    payload: Extent,
    layout: Layout,
}

/// What the payload holds once it is decompressed.
enum Layout {
    Tar,
    /// A tar whose files have digests in the control archive.
    DebTar(deb::Digests),
    Cpio(Box<rpm::Headers>),
    Wheel(wheel::Record),
}

impl Package {
    /// Reads the metadata, and none of the payload.
    pub fn open(path: &Path) -> Result<Self> {
        let whole = Extent::whole(path)?;
        let package = match whole.head(8)?.as_slice() {
            b"!<arch>\n" => deb::open(whole),
            [0xed, 0xab, 0xee, 0xdb, ..] => rpm::open(whole),
            [b'#', b'!', ..] => stgz::open(whole),
            [b'P', b'K', 3, 4, ..] => wheel::open(whole),
            [] => Err(anyhow!("this file is empty, and not a package or a tarball")),
            _ => tar::open(whole),
        };
        package.map_err(|error| unreadable(path, error))
    }

    fn new(format: Format, metadata: Metadata, payload: Extent, layout: Layout) -> Self {
        let path = payload.path().to_owned();
        Self { path, format, metadata, prefix: None, config_files: BTreeSet::new(), payload, layout }
    }

    /// Calls `each` with every member and its bytes, in the order of the archive, except that a hard link
    /// follows its file. `each` need not read the bytes. The archive's root is not a member.
    pub fn visit(&self, each: impl FnMut(&Member, &mut dyn Read) -> Result<()>) -> Result<()> {
        self.visit_counting(&Progress::unseen(), each)
    }

    /// As [`Self::visit`], advancing `progress` by the bytes of the package's file.
    pub fn visit_counting(
        &self,
        progress: &Progress,
        mut each: impl FnMut(&Member, &mut dyn Read) -> Result<()>,
    ) -> Result<()> {
        let counted = Cell::new(0);
        let count = || {
            let reached = self.payload.reached();
            progress.advance(reached.saturating_sub(counted.replace(reached)));
        };
        let mut budget = Budget::for_packed_size(self.payload.len());
        let mut caller_failed = false;
        let mut visitor = |member: Member, bytes: &mut dyn Read| {
            budget.admit(&member)?;
            let mut body = Body::new(bytes, &member, &count);
            if !member.path.is_root() {
                let outcome = interrupt::check().and_then(|()| each(&member, &mut body));
                outcome.inspect_err(|_| caller_failed = !body.has_failed())?;
            }
            Ok(body.skip_rest()?)
        };
        let outcome = match &self.layout {
            Layout::Tar => tar::visit(&self.payload, &mut visitor),
            Layout::DebTar(digests) => deb::visit(&self.payload, digests, &mut visitor),
            Layout::Cpio(headers) => rpm::visit(&self.payload, headers, &mut visitor),
            Layout::Wheel(record) => wheel::visit(&self.payload, record, &mut visitor),
        };
        outcome.map_err(|error| if caller_failed { error } else { unreadable(&self.path, error) })
    }

    /// Writes every member below `destination`, by the rules of [`Unpacker`]. An error leaves a part there.
    /// Returns a line for each setuid bit, device or pipe that is left out.
    pub fn unpack(&self, destination: &Path, observer: &dyn Observer) -> Result<Vec<String>> {
        let progress = progress_through([&self.path], observer);
        let (mut unpacker, mut losses) = (Unpacker::new(destination)?, Vec::new());
        self.visit_counting(&progress, |member, body| {
            losses.extend(Unpacker::loss(member).map(|loss| format!("{}: {loss}", member.path)));
            unpacker.write(member, body)
        })?;
        unpacker.finish()?;
        Ok(losses)
    }
}

/// A count for visiting each of `packages` once. One that cannot be read is reported when it is opened.
pub fn progress_through(
    packages: impl IntoIterator<Item = impl AsRef<Path>>,
    observer: &dyn Observer,
) -> Progress<'_> {
    Progress::new(packages.into_iter().map(file_size).sum(), observer)
}

/// What visiting `package` adds to a count.
pub fn file_size(package: impl AsRef<Path>) -> u64 {
    package.as_ref().metadata().map_or(0, |metadata| metadata.len())
}

/// The packages directly in `folder`, sorted. A shell script that is no STGZ is not one of them.
pub fn packages_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut packages = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let is_named_so = !name.starts_with('.') && EXTENSIONS.iter().any(|end| name.ends_with(end));
        if is_named_so && path.is_file() && (!name.ends_with(".sh") || stgz::is_one(&Extent::whole(&path)?)?)
        {
            packages.push(path);
        }
    }
    packages.sort();
    Ok(packages)
}

fn bad_archive(cause: impl Into<String>, help: &str) -> Diagnostic {
    Diagnostic::new(codes::BAD_ARCHIVE, cause).help(help)
}

/// Whatever a reader objects to without advice of its own is damage.
fn unreadable(path: &Path, error: anyhow::Error) -> anyhow::Error {
    let damaged = |error| bad_archive(format!("{error:#}"), "download or build it again");
    error.downcast::<Diagnostic>().unwrap_or_else(damaged).at(Place::file(path.display())).into()
}
