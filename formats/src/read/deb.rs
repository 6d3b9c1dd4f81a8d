//! DEB: an `ar` archive of `debian-binary`, a control tarball and a data tarball (deb(5)).

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use anyhow::{Context, Result, ensure};
use object::read::ReadCache;
use object::read::archive::ArchiveFile;
use rocpack_core::TreePath;

use super::extent::Extent;
use super::stream::Digesting;
use super::{Kind, Layout, Member, Package, Visitor, control, limits, tar};
use crate::model::{Format, Hook};
use crate::payload::Wanted;

/// dpkg skips members that it does not know, but no tool writes more than a signature or two.
const AR_MEMBERS: usize = 16;
const CONTROL_MEMBERS: u64 = 1000;

const SCRIPTS: [(&str, Hook); 4] = [
    ("preinst", Hook::PreInstall),
    ("postinst", Hook::PostInstall),
    ("prerm", Hook::PreRemove),
    ("postrm", Hook::PostRemove),
];

/// The `md5sums` file.
pub type Digests = HashMap<TreePath, [u8; 16]>;

pub fn open(file: Extent) -> Result<Package> {
    let mut texts = control_texts(&tarball(&file, "control.tar")?)?;
    let mut take = |name: &str| texts.remove(name);
    let mut metadata = control::parse(&take("control").context("it has no control file")?)?;
    metadata.scripts = SCRIPTS.iter().filter_map(|(name, hook)| Some((*hook, take(name)?))).collect();
    let digests = take("md5sums").unwrap_or_default().lines().filter_map(digest_line).collect();
    let conffiles = take("conffiles").unwrap_or_default();
    let config_files = conffiles.lines().filter_map(|line| line.strip_prefix('/')?.parse().ok()).collect();
    metadata.control_files = texts;
    let package = Package::new(Format::Deb, metadata, tarball(&file, "data.tar")?, Layout::DebTar(digests));
    Ok(Package { config_files, ..package })
}

pub fn visit(payload: &Extent, digests: &Digests, visitor: &mut Visitor) -> Result<()> {
    tar::visit(payload, &mut |member: Member, bytes: &mut dyn Read| {
        let listed = digests.get_key_value(&member.path).filter(|_| member.kind == Kind::File);
        let Some((path, expected)) = listed else { return visitor(member, bytes) };
        let mut bytes = Digesting::new(bytes, Wanted::MD5);
        visitor(member, &mut bytes)?;
        ensure!(bytes.finish()?.md5 == *expected, "`{path}` does not match its checksum in md5sums");
        Ok(())
    })
}

/// The member whose name is `stem` and a compression's extension.
fn tarball(file: &Extent, stem: &str) -> Result<Extent> {
    let cache = ReadCache::new(fs_err::File::open(file.path())?);
    for member in ArchiveFile::parse(&cache)?.members().take(AR_MEMBERS) {
        let member = member.context("the file is damaged or truncated")?;
        if member.name().starts_with(stem.as_bytes()) {
            let (start, len) = member.file_range();
            return file.part(start, len);
        }
    }
    anyhow::bail!("it has no {stem}: the file is truncated, or is not a DEB")
}

fn control_texts(archive: &Extent) -> Result<BTreeMap<String, String>> {
    let mut texts = BTreeMap::new();
    let (mut count, mut total) = (0, 0_u64);
    tar::visit(archive, &mut |member: Member, body: &mut dyn Read| {
        (count, total) = (count + 1, total.saturating_add(member.size));
        limits::within(count, CONTROL_MEMBERS, "control files")?;
        limits::within(total, limits::METADATA, "bytes of control files")?;
        limits::within(member.path.as_str().len() as u64, limits::PATH, "bytes in one path")?;
        if member.kind == Kind::File {
            let mut bytes = Vec::new();
            body.read_to_end(&mut bytes)?;
            texts.insert(member.path.to_string(), String::from_utf8_lossy(&bytes).into_owned());
        }
        Ok(())
    })?;
    Ok(texts)
}

fn digest_line(line: &str) -> Option<(TreePath, [u8; 16])> {
    let (digest, path) = line.split_once("  ")?;
    Some((path.parse().ok()?, hex::FromHex::from_hex(digest).ok()?))
}
