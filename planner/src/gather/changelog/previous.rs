//! The changelog that a project's packages had in the previous release.

use std::io::Read;

use anyhow::{Context, Result};
use formats::model::{ChangelogEntry, Format, Metadata};
use formats::previous::{Previous, PreviousPackage};
use formats::read::{Package, file_size};

/// The entries beyond this much text are left out.
const MAX_BYTES: u64 = 1 << 20;

pub fn entries(previous: &Previous, project: &str) -> Result<Vec<ChangelogEntry>> {
    let is_of_project = |package: &&PreviousPackage| {
        let owner = package.record.as_ref().map_or(&package.metadata.name, |record| &record.project);
        owner == project && !package.metadata.name.ends_with("-dbgsym")
    };
    // An RPM has the entries in its header. A DEB must be unpacked for them, so the smallest is best.
    let ease = |it: &PreviousPackage| (it.format == Format::Rpm, std::cmp::Reverse(file_size(&it.path)));
    let newest = previous.packages.iter().filter(is_of_project).max_by(|a, b| {
        Format::Rpm.compare_versions(&plain_version(a), &plain_version(b)).then_with(|| ease(a).cmp(&ease(b)))
    });
    let Some(package) = newest else { return Ok(vec![]) };
    let mut entries =
        if package.format == Format::Deb { in_deb(package)? } else { package.metadata.changelog.clone() };
    if let Some(own) =
        entries.first_mut().filter(|entry| entry.version == package.metadata.version.to_string())
    {
        own.version = plain_version(package);
    }
    Ok(entries)
}

/// Without its distribution's suffix, since the entries go into the packages of every distribution.
fn plain_version(package: &PreviousPackage) -> String {
    let mut version = package.metadata.version.clone();
    if let Some(record) = &package.record {
        version.release = record.plain_release().map(str::to_owned);
    }
    version.to_string()
}

fn in_deb(package: &PreviousPackage) -> Result<Vec<ChangelogEntry>> {
    let Metadata { name, version, .. } = &package.metadata;
    let file = if version.release.is_some() { "changelog.Debian.gz" } else { "changelog.gz" };
    let (ending, mut text) = (format!("share/doc/{name}/{file}"), Vec::new());
    Package::open(&package.path)?.visit(|member, body| {
        if member.size > 0 && member.path.as_str().ends_with(&ending) {
            let read = flate2::read::GzDecoder::new(body).take(MAX_BYTES).read_to_end(&mut text);
            read.with_context(|| format!("cannot read the changelog of {}", package.path.display()))?;
        }
        Ok(())
    })?;
    Ok(ChangelogEntry::parse_debian(&String::from_utf8_lossy(&text)))
}
