//! Compares a release with its rebuild, and says where they differ.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use formats::build_record::BuildRecord;
use formats::index::Record;
use formats::model::Format;
use formats::payload::sha256_of;
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};
use serde::Serialize;

use super::diff::{self, PackageDiff};
use super::text;

#[derive(Serialize)]
pub struct Comparison {
    pub file: String,
    pub same: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    differences: Option<PackageDiff>,
}

impl Comparison {
    pub fn of(record: &Record, release: &Path, rebuild: &Path, observer: &dyn Observer) -> Result<Self> {
        let [old, new] = [release, rebuild].map(|folder| folder.join(&record.file_name));
        let verdict = |same, remark| Self { file: record.file_name.clone(), same, remark, differences: None };
        if !new.exists() {
            return Ok(verdict(false, Some("the rebuild has made no file of this name")));
        }
        if !old.exists() {
            return Ok(verdict(sha256_of(&new)? == record.sha256, Some("compared with its recorded digest")));
        }
        if sha256_of(&old)? == sha256_of(&new)? {
            return Ok(verdict(true, None));
        }
        if record.format == Format::Rpm && without_signature(&old)? == without_signature(&new)? {
            return Ok(verdict(true, Some("apart from its signature")));
        }
        let mut differences = diff::packages(&old, &new, observer)?;
        diff::locate(&mut differences, &old, &new)?;
        Ok(Self { differences: Some(differences), ..verdict(false, None) })
    }

    pub fn unrecorded(record: &Record) -> Self {
        let remark = Some("it has no build record");
        Self { file: record.file_name.clone(), same: false, remark, differences: None }
    }

    pub fn describe(&self) -> String {
        let remark = self.remark.map(|remark| format!(" ({remark})")).unwrap_or_default();
        let details = self.differences.as_ref().map(|it| format!("\n{}", text::package_diff(it).trim_end()));
        let verdict = if self.same { "same" } else { "differs" };
        format!("{verdict:>12} {}{remark}{}", self.file, details.unwrap_or_default())
    }
}

/// The digest of an RPM from its main header on. The signature header follows a lead of 96 bytes, and ends with the
/// number of its entries and the size of their data.
fn without_signature(rpm: &Path) -> Result<blake3::Hash> {
    let (mut file, mut start) = (fs_err::File::open(rpm)?, [0; 112]);
    file.read_exact(&mut start)?;
    let [.., entries, bytes] = start.as_chunks().0 else { unreachable!("it has 28 words") };
    let size = 16 * u64::from(u32::from_be_bytes(*entries)) + u64::from(u32::from_be_bytes(*bytes));
    file.seek(SeekFrom::Start(112 + size.next_multiple_of(8)))?;
    Ok(blake3::Hasher::new().update_reader(file)?.finalize())
}

/// The likely causes of any difference.
pub fn changed_inputs(recorded: &BuildRecord, now: &BuildRecord) -> Option<Diagnostic> {
    let (recorded, now) = (facts(recorded), facts(now));
    let names =
        recorded.keys().chain(now.keys()).unique().filter(|name| recorded.get(*name) != now.get(*name));
    let lines = names.sorted_by_key(|name| name.starts_with("package ")).map(|name| {
        let [was, is] = [&recorded, &now].map(|facts| facts.get(name).map_or("none", String::as_str));
        format!("{name}: {was} in the record, {is} now")
    });
    Diagnostic::new(codes::OTHER_BUILD_INPUTS, "the rebuild's inputs differ from the recorded ones")
        .details(lines)
        .if_any()
}

fn facts(build: &BuildRecord) -> BTreeMap<String, String> {
    let mut facts =
        vec![("rocpack".into(), build.rocpack.clone()), ("system".into(), build.system.name.clone())];
    facts.extend(build.base.map(|base| ("base".to_owned(), base.to_string())));
    facts.extend(
        build.system.packages.iter().map(|(name, version)| (format!("package {name}"), version.clone())),
    );
    for project in &build.projects {
        let of =
            |what: &str, value: &dyn ToString| (format!("{what} of {}", project.name), value.to_string());
        facts.extend(project.sources.map(|sources| of("sources", &sources)));
        facts.extend(project.cmake.as_ref().map(|version| of("CMake", version)));
        facts.extend(
            project.compilers.iter().map(|(language, name)| of(&format!("{language} compiler"), name)),
        );
        facts.extend(project.options.iter().map(|(name, value)| of(name, value)));
    }
    facts.into_iter().collect()
}
