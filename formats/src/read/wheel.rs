//! A wheel: a zip archive with a `.dist-info` folder (PEP 427).

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use zip::ZipArchive;

use super::extent::Extent;
use super::member::member_path;
use super::stream::Digesting;
use super::{Kind, Layout, Member, NAME_A_PACKAGE, Owner, Package, Visitor, bad_archive, control, limits};
use crate::model::wheel::{REQUIRES_DIST, WheelName, normalized, record_digest};
use crate::model::{Format, Metadata, Version, one_line};
use crate::payload::Wanted;

type Zip = ZipArchive<BufReader<fs_err::File>>;

/// The `RECORD` file: each file's digest, which may be empty.
pub type Record = BTreeMap<String, String>;

fn open_zip(file: &Extent) -> Result<Zip> {
    let zip = ZipArchive::new(BufReader::with_capacity(64 << 10, fs_err::File::open(file.path())?));
    zip.context("the file is damaged or truncated")
}

pub fn open(file: Extent) -> Result<Package> {
    // Installers take its name, version and tags from there.
    let name = file.path().file_name().unwrap_or_default().to_string_lossy().parse::<WheelName>();
    let name =
        name.map_err(|why| bad_archive(format!("this zip archive is not a wheel: {why}"), NAME_A_PACKAGE))?;
    let mut zip = open_zip(&file)?;
    let paths = zip.file_names().collect::<Result<Vec<_>, _>>()?;
    let folders = paths.iter().filter_map(|path| Some(path.split_once('/')?.0));
    let Ok(folder) =
        folders.filter(|top| top.ends_with(".dist-info")).unique().exactly_one().map(String::from)
    else {
        bail!("it does not have exactly one .dist-info folder");
    };
    let mut text = |file: &str| -> Result<_> {
        let member =
            zip.by_name(&format!("{folder}/{file}")).with_context(|| format!("cannot read its {file}"))?;
        limits::within(member.size(), limits::METADATA, &format!("bytes in its {file}"))?;
        let mut bytes = Vec::new();
        member.take(limits::METADATA).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
    };
    let mut metadata = Metadata { architecture: name.architecture().to_owned(), ..Metadata::default() };
    add_fields(&mut metadata, &text("METADATA")?)?;
    add_fields(&mut metadata, &text("WHEEL")?)?;
    metadata.version.release = name.build;
    let Metadata { name: own, version: Version { upstream, .. }, .. } = &metadata;
    let is_as_named = *own == name.name && Format::Wheel.compare_versions(upstream, &name.version).is_eq();
    ensure!(is_as_named, "its METADATA is that of {own} {upstream}, which its file's name is not");
    metadata
        .control_files
        .extend(text("entry_points.txt").ok().map(|text| ("entry_points.txt".into(), text)));
    let record = read_record(&text("RECORD")?).context("cannot read its RECORD")?;
    Ok(Package::new(Format::Wheel, metadata, file, Layout::Wheel(record)))
}

fn add_fields(metadata: &mut Metadata, text: &str) -> Result<()> {
    let (head, description) = text.split_once("\n\n").unwrap_or((text, ""));
    metadata.description += description.trim_end();
    for (field, value) in control::fields(head)? {
        match field.to_ascii_lowercase().as_str() {
            "name" => metadata.name = normalized(&value),
            "version" => metadata.version.upstream = value,
            "summary" => metadata.summary = value,
            "description" => metadata.description = value,
            "maintainer" | "maintainer-email" => metadata.maintainer = value,
            "home-page" => metadata.homepage = Some(value),
            "license" if value.contains('\n') => metadata.license_text = Some(value),
            "license" | "license-expression" => metadata.license = Some(value),
            _ if field.eq_ignore_ascii_case(REQUIRES_DIST) => metadata.add_requirement(&one_line(&value)),
            _ => metadata.add_field(field, &value),
        }
    }
    Ok(())
}

fn read_record(text: &str) -> csv::Result<Record> {
    let rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records();
    rows.map_ok(|row| (row[0].to_owned(), row.get(1).unwrap_or_default().to_owned())).collect()
}

/// pip compares nothing with `RECORD`, so a damaged wheel installs without a word.
pub fn visit(file: &Extent, record: &Record, visitor: &mut Visitor) -> Result<()> {
    let (mut zip, mut unseen) = (open_zip(file)?, record.clone());
    for index in 0..zip.len() {
        let file_in_zip = zip.by_index(index)?;
        let name = file_in_zip.name()?.into_owned();
        let (kind, size) =
            if file_in_zip.is_dir() { (Kind::Directory, 0) } else { (Kind::File, file_in_zip.size()) };
        let member = Member {
            path: member_path(name.as_bytes())?,
            // Installers keep only whether a file can be run.
            mode: if kind == Kind::File && file_in_zip.unix_mode().unwrap_or(0) & 0o111 == 0 {
                0o644
            } else {
                0o755
            },
            owner: Owner { user: "root".into(), group: "root".into() },
            mtime: file_in_zip.last_modified().and_then(seconds).unwrap_or(0),
            kind,
            size,
        };
        file.note_reached(file_in_zip.header_start() + file_in_zip.compressed_size());
        let mut bytes = Digesting::new(file_in_zip.take(size.saturating_add(1)), Wanted::SHA256);
        visitor(member, &mut bytes)?;
        let found = record_digest(&bytes.finish()?.sha256);
        let listed = unseen.remove(&name).filter(|digest| digest.starts_with("sha256="));
        let is_intact = listed.is_none_or(|digest| digest.trim_end_matches('=') == found);
        ensure!(is_intact, "`{name}` does not match its digest in RECORD");
    }
    match unseen.iter().find(|(_, digest)| !digest.is_empty()) {
        Some((name, _)) => bail!("it lacks `{name}`, which its RECORD lists"),
        None => Ok(()),
    }
}

fn seconds(time: zip::DateTime) -> Option<u64> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    let time =
        jiff::civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()?;
    jiff::tz::Offset::UTC.to_timestamp(time).ok()?.as_second().try_into().ok()
}
