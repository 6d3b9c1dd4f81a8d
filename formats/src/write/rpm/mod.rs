//! An RPM in format 4, as rpm 4.14 (RHEL 8) and later read it: lead, signature header, header and payload.
//!
//! The header holds the SHA-256 of each file and of the payload, so a signature of it covers everything.

mod files;
mod relations;
mod tags;

use anyhow::Result;
use rpm::{DigestAlgorithm, Header, IndexSignatureTag as Signature, IndexTag as Tag, Lead, PackageMetadata};
use sha2::{Digest, Sha256};

use super::Assembly;
use crate::model::{ChangelogEntry, Entry, Hook, Metadata};
use crate::payload::archive::Dialect;
use tags::Tags;

pub fn dialect<'a>(entries: impl Iterator<Item = &'a Entry> + Clone, metadata: &Metadata) -> Dialect {
    if !entries.clone().any(is_large) {
        return Dialect::Rpm;
    }
    let mut names: Vec<_> =
        entries.filter(|entry| !entry.is_system_folder()).flat_map(Entry::names).cloned().collect();
    // A position counts all of the header's files, also the ghosts that the payload lacks.
    names.extend(metadata.scripted_links.keys().cloned());
    names.sort();
    Dialect::LargeRpm { names }
}

fn is_large(entry: &Entry) -> bool {
    entry.body_size() >= u64::from(u32::MAX)
}

pub fn head(package: &Assembly) -> Result<Vec<u8>> {
    let metadata = &package.artifact.metadata;
    let mut headers = PackageMetadata {
        lead: Lead::new(&format!("{}-{}", metadata.name, metadata.version)),
        signature: Header::new_empty(),
        header: header(package)?.into_header(Tag::RPMTAG_HEADERIMMUTABLE),
    };
    headers.signature =
        signature(package, &headers.header_bytes()?)?.into_header(Signature::HEADER_SIGNATURES);
    let mut bytes = Vec::new();
    headers.write(&mut bytes)?;
    Ok(bytes)
}

fn signature(package: &Assembly, header: &[u8]) -> Result<Tags> {
    let mut tags = Tags::default();
    tags.text(Signature::RPMSIGTAG_SHA256, hex::encode(Sha256::digest(header)));
    tags.size(
        Signature::RPMSIGTAG_SIZE,
        Signature::RPMSIGTAG_LONGSIZE,
        header.len() as u64 + package.payload.size(),
    );
    tags.size(
        Signature::RPMSIGTAG_PAYLOADSIZE,
        Signature::RPMSIGTAG_LONGARCHIVESIZE,
        package.payload.raw_size,
    );
    if let Some(signer) = package.signer {
        tags.bytes(signer.algorithm().rpm_tag(), signer.sign(header)?);
    }
    Ok(tags)
}

fn header(package: &Assembly) -> Result<Tags> {
    let mut tags = Tags::default();
    describe(package, &mut tags)?;
    add_scripts(package, &mut tags);
    files::add(package, &mut tags)?;
    relations::add(package, &mut tags);

    let compression = package.artifact.compression;
    tags.text(Tag::RPMTAG_PAYLOADFORMAT, "cpio");
    tags.text(Tag::RPMTAG_PAYLOADCOMPRESSOR, compression.codec().name());
    tags.text(Tag::RPMTAG_PAYLOADFLAGS, compression.level().to_string());
    tags.texts(Tag::RPMTAG_PAYLOADSHA256, [package.payload.sha256()?]);
    tags.numbers(Tag::RPMTAG_PAYLOADSHA256ALGO, [DigestAlgorithm::Sha2_256 as u32]);
    Ok(tags)
}

fn describe(package: &Assembly, tags: &mut Tags) -> Result<()> {
    let (artifact, metadata) = (package.artifact, &package.artifact.metadata);
    let (name, version) = (&metadata.name, &metadata.version.upstream);
    let release = metadata.version.release.as_deref().unwrap_or("1");
    let time = u32::try_from(artifact.mtime)?;
    tags.texts(Tag::RPMTAG_HEADERI18NTABLE, ["C"]);
    tags.text(Tag::RPMTAG_ENCODING, "utf-8");
    tags.text(Tag::RPMTAG_NAME, name);
    tags.numbers(Tag::RPMTAG_EPOCH, metadata.version.epoch);
    tags.text(Tag::RPMTAG_VERSION, version);
    tags.text(Tag::RPMTAG_RELEASE, release);
    tags.text(Tag::RPMTAG_ARCH, &metadata.architecture);
    tags.text(Tag::RPMTAG_OS, "linux");
    tags.prose(Tag::RPMTAG_SUMMARY, &metadata.summary);
    tags.prose(Tag::RPMTAG_DESCRIPTION, metadata.description.trim_end());
    tags.prose(Tag::RPMTAG_GROUP, &metadata.section);
    tags.text(Tag::RPMTAG_PACKAGER, &metadata.maintainer);
    tags.text(Tag::RPMTAG_VENDOR, metadata.vendor.as_deref().unwrap_or_default());
    tags.text(Tag::RPMTAG_URL, metadata.homepage.as_deref().unwrap_or_default());
    tags.text(Tag::RPMTAG_LICENSE, metadata.license.as_deref().unwrap_or("NOASSERTION"));
    tags.numbers(Tag::RPMTAG_BUILDTIME, [time]);
    tags.text(Tag::RPMTAG_BUILDHOST, "reproducible");
    // Without this tag rpm takes the package for a source package.
    tags.text(Tag::RPMTAG_SOURCERPM, format!("{name}-{version}-{release}.src.rpm"));
    // rpm converts the headers of packages that do not say which rpm they are for.
    tags.text(Tag::RPMTAG_RPMVERSION, "4.14.0");
    tags.texts(Tag::RPMTAG_PREFIXES, metadata.relocatable.then(|| artifact.prefix.to_string()));
    tags.numbers(Tag::RPMTAG_CHANGELOGTIME, metadata.changelog.iter().map(|entry| entry.time));
    tags.texts(Tag::RPMTAG_CHANGELOGNAME, metadata.changelog.iter().map(ChangelogEntry::rpm_heading));
    tags.texts(Tag::RPMTAG_CHANGELOGTEXT, metadata.changelog.iter().map(ChangelogEntry::rpm_text));
    Ok(())
}

fn add_scripts(package: &Assembly, tags: &mut Tags) {
    for (hook, script) in &package.artifact.metadata.scripts {
        let (text, interpreter) = match hook {
            Hook::PreTransaction => (Tag::RPMTAG_PRETRANS, Tag::RPMTAG_PRETRANSPROG),
            Hook::PreInstall => (Tag::RPMTAG_PREIN, Tag::RPMTAG_PREINPROG),
            Hook::PostInstall => (Tag::RPMTAG_POSTIN, Tag::RPMTAG_POSTINPROG),
            Hook::PreRemove => (Tag::RPMTAG_PREUN, Tag::RPMTAG_PREUNPROG),
            Hook::PostRemove => (Tag::RPMTAG_POSTUN, Tag::RPMTAG_POSTUNPROG),
            Hook::PostTransaction => (Tag::RPMTAG_POSTTRANS, Tag::RPMTAG_POSTTRANSPROG),
        };
        tags.text(text, script);
        tags.text(interpreter, relations::interpreter(script));
    }
}
