//! The `.dist-info` folder that ends a wheel.

use anyhow::Result;
use itertools::Itertools;

use crate::model::wheel::{ROOT_IS_PURELIB, WheelName, record_digest};
use crate::model::{Artifact, Metadata};
use crate::payload::Digests;
use crate::payload::archive::Member;

const LICENSE_FILE: &str = "LICENSE";

/// Its files by name. `files` are the wheel's others.
pub fn dist_info(artifact: &Artifact, files: &[(Member, Digests)]) -> Result<Vec<(String, Vec<u8>)>> {
    let (name, metadata) =
        (artifact.file_name.parse::<WheelName>().map_err(anyhow::Error::msg)?, &artifact.metadata);
    let path = |file: &str| format!("{}.dist-info/{file}", name.folder_stem());
    let texts =
        [("METADATA".to_owned(), core_metadata(metadata)), ("WHEEL".to_owned(), wheel_file(&name, metadata))];
    let license = metadata.license_text.clone().map(|text| (format!("licenses/{LICENSE_FILE}"), text));
    let texts = texts.into_iter().chain(metadata.control_files.clone()).chain(license);
    let mut own = texts.map(|(file, text)| (path(&file), text.into_bytes())).collect_vec();

    let others = files
        .iter()
        .map(|(Member { entry, .. }, digests)| (entry.path.as_str(), *digests, entry.body_size()));
    let listed = own.iter().map(|(path, bytes)| (path.as_str(), Digests::of(bytes), bytes.len() as u64));
    let mut record = csv::Writer::from_writer(Vec::new());
    for (path, digests, size) in others.chain(listed) {
        record.write_record([path, &record_digest(&digests.sha256), &size.to_string()])?;
    }
    record.write_record([path("RECORD").as_str(), "", ""])?;
    own.push((path("RECORD"), record.into_inner()?));
    Ok(own)
}

/// `METADATA`, or the `PKG-INFO` of an sdist.
pub fn core_metadata(metadata: &Metadata) -> String {
    let license = metadata.license.clone().unwrap_or_default();
    let if_any = |text: &str, value: &str| if text.is_empty() { String::new() } else { value.to_owned() };
    let homepage = metadata.homepage.as_ref().map(|url| format!("Homepage, {url}"));
    let fields = [
        ("Metadata-Version", "2.4".to_owned()),
        ("Name", metadata.name.clone()),
        ("Version", metadata.version.upstream.clone()),
        ("Summary", metadata.summary.clone()),
        (
            if metadata.maintainer.contains('@') { "Maintainer-email" } else { "Maintainer" },
            metadata.maintainer.clone(),
        ),
        ("Project-URL", homepage.unwrap_or_default()),
        (if spdx::Expression::parse(&license).is_ok() { "License-Expression" } else { "License" }, license),
        ("License-File", metadata.license_text.as_ref().map_or("", |_| LICENSE_FILE).to_owned()),
        ("Description-Content-Type", if_any(&metadata.description, "text/plain")),
    ];
    let further = metadata.control_fields.iter().filter(|(field, _)| *field != ROOT_IS_PURELIB);
    let further =
        further.flat_map(|(field, values)| values.lines().map(|value| (field.as_str(), value.to_owned())));
    let requirements = metadata.needs().map(|need| ("Requires-Dist", need.0[0].to_requirement()));
    let description = if_any(&metadata.description, &format!("\n{}\n", metadata.description));
    headers(fields.into_iter().chain(further).chain(requirements)) + &description
}

fn wheel_file(name: &WheelName, metadata: &Metadata) -> String {
    let fields = [
        ("Wheel-Version", "1.0".to_owned()),
        ("Generator", format!("rocpack ({})", env!("CARGO_PKG_VERSION"))),
        (ROOT_IS_PURELIB, metadata.control_fields.get(ROOT_IS_PURELIB).cloned().unwrap_or("false".into())),
        ("Build", name.build.clone().unwrap_or_default()),
    ];
    headers(fields.into_iter().chain(name.tags().map(|tag| ("Tag", tag))))
}

fn headers<'a>(fields: impl Iterator<Item = (&'a str, String)>) -> String {
    fields
        .filter(|(_, value)| !value.is_empty())
        .map(|(field, value)| format!("{field}: {value}\n"))
        .collect()
}
