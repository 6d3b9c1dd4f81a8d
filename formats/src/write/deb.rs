//! A DEB: an `ar` archive of a version marker, the control archive and the payload (deb(5)).

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write;

use anyhow::{Result, bail, ensure};
use rocpack_core::error::failed;

use super::Assembly;
use crate::model::{Body, Codec, Entry, EntryKind, Hook, RelationKind, Role};
use crate::payload::archive::{Dialect, Member};
use crate::payload::{Frame, ParallelWriter};

/// `ar` gives a member's size ten decimal digits.
const LARGEST_MEMBER: u64 = 9_999_999_999;

pub fn frame(package: &Assembly) -> Result<Frame> {
    let data_size = package.payload.size();
    ensure!(
        data_size <= LARGEST_MEMBER,
        failed(
            format!("its files compress to {data_size} bytes, and a DEB holds at most {LARGEST_MEMBER}"),
            "split the package"
        )
    );
    let data_name = match package.artifact.compression.codec() {
        Codec::Zstd => "data.tar.zst",
        Codec::Gzip => "data.tar.gz",
        Codec::Xz => "data.tar.xz",
    };
    let mtime = package.artifact.mtime;
    let header = |name: &str, size: u64| {
        format!("{name:<16}{mtime:<12}0     0     100644  {size:<10}`\n").into_bytes()
    };
    let padding = |size: u64| vec![b'\n'; (size % 2) as usize];

    let mut head = b"!<arch>\n".to_vec();
    for (name, body) in [("debian-binary", b"2.0\n".to_vec()), ("control.tar.gz", control_archive(package)?)]
    {
        let size = body.len() as u64;
        head.extend([header(name, size), body, padding(size)].concat());
    }
    head.extend(header(data_name, data_size));
    Ok(Frame { head, tail: padding(data_size) })
}

fn control_archive(package: &Assembly) -> Result<Vec<u8>> {
    let metadata = &package.artifact.metadata;
    let (md5sums, conffiles) = file_lists(package);
    let mut members = BTreeMap::from([
        ("control", (0o644, control_file(package)?)),
        ("md5sums", (0o644, md5sums)),
        ("conffiles", (0o644, conffiles)),
    ]);
    members.extend(metadata.control_files.iter().map(|(name, text)| (name.as_str(), (0o644, text.clone()))));
    for (&hook, script) in &metadata.scripts {
        members.insert(script_name(hook)?, (0o755, script.clone()));
    }

    let (mtime, mut tar) = (package.artifact.mtime, Vec::new());
    Dialect::Deb.begin(mtime, &mut tar);
    for (name, (mode, text)) in members.into_iter().filter(|(_, (_, text))| !text.is_empty()) {
        let kind = EntryKind::plain_file(Body::generated(text.clone()), vec![]);
        let entry = &Entry { path: name.parse()?, mode, kind };
        Dialect::Deb.append(Member { entry, inode: 0, mtime }, text.as_bytes(), &mut tar);
    }
    Dialect::Deb.end(&mut tar);
    let mut gzip = ParallelWriter::new(Vec::new(), Codec::Gzip.into())?;
    gzip.write_all(&tar)?;
    Ok(gzip.finish()?)
}

/// The texts of `md5sums` and `conffiles`. dpkg keeps the digests of config files itself.
fn file_lists(package: &Assembly) -> (String, String) {
    let (mut md5sums, mut conffiles) = (String::new(), String::new());
    for (Member { entry, .. }, digests) in
        package.files.iter().filter(|(file, _)| file.entry.body().is_some())
    {
        for name in entry.names() {
            match entry.role() {
                Role::Config => conffiles.extend(["/", name.as_str(), "\n"]),
                _ => md5sums.extend([&hex::encode(digests.md5), "  ", name.as_str(), "\n"]),
            }
        }
    }
    (md5sums, conffiles)
}

fn control_file(package: &Assembly) -> Result<String> {
    let metadata = &package.artifact.metadata;
    // As dpkg-gencontrol counts it: whole KiB for each file or link, and one for each folder.
    let installed_size: u64 =
        package.files.iter().map(|(file, _)| file.entry.stat_size().div_ceil(1024).max(1)).sum();
    let mut fields = vec![
        ("Package", metadata.name.clone()),
        ("Version", metadata.version.to_string()),
        ("Architecture", metadata.architecture.clone()),
        ("Maintainer", metadata.maintainer.clone()),
        ("Installed-Size", installed_size.to_string()),
    ];
    for (&kind, relations) in &metadata.relations {
        fields.push((
            relation_field(kind),
            relations.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        ));
    }
    fields.extend([
        ("Section", metadata.section.clone()),
        ("Priority", "optional".to_owned()),
        ("Homepage", metadata.homepage.clone().unwrap_or_default()),
    ]);
    fields.extend(metadata.control_fields.iter().map(|(name, value)| (name.as_str(), value.clone())));
    fields.push(("Description", metadata.summary.clone()));

    let mut text = String::new();
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
        if value.contains(['\n', '\r']) {
            let cause = format!("its {name} field must be one line, but is {value:?}");
            bail!(failed(cause, "take the line break out of that value"));
        }
        writeln!(text, "{name}: {value}")?;
    }
    for line in metadata.description.trim_end().lines().map(str::trim_end) {
        match line {
            "" => writeln!(text, " .")?,
            // A full stop in the first column is markup; indented, it is text.
            _ if line.starts_with('.') => writeln!(text, "  {line}")?,
            _ => writeln!(text, " {line}")?,
        }
    }
    Ok(text)
}

fn relation_field(kind: RelationKind) -> &'static str {
    match kind {
        RelationKind::PreDepends => "Pre-Depends",
        RelationKind::Depends => "Depends",
        RelationKind::Recommends => "Recommends",
        RelationKind::Suggests => "Suggests",
        RelationKind::Enhances => "Enhances",
        RelationKind::Provides => "Provides",
        RelationKind::Conflicts => "Conflicts",
        RelationKind::Breaks => "Breaks",
        RelationKind::Replaces => "Replaces",
    }
}

fn script_name(hook: Hook) -> Result<&'static str> {
    Ok(match hook {
        Hook::PreInstall => "preinst",
        Hook::PostInstall => "postinst",
        Hook::PreRemove => "prerm",
        Hook::PostRemove => "postrm",
        Hook::PreTransaction | Hook::PostTransaction => bail!("a DEB has no transaction scripts"),
    })
}
