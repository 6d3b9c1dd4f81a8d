//! The index that dnf and zypper read: three lists, and the `repomd.xml` that names them by their digests.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use rocpack_core::process;

use super::entries::{Entries, List, gzip};
use super::files::sha256;
use super::indexes::{IndexFiles, Listing};
use crate::signer::Signer;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
const NAMESPACES: &str = "http://linux.duke.edu/metadata";

/// Makes a folder of RPMs an unsigned repository, in place.
pub fn write_metadata(folder: &Path) -> Result<()> {
    let program = process::require("createrepo_c", "make a dnf repository", "createrepo-c")?;
    let workers = format!("--workers={}", rayon::current_num_threads().min(100));
    let options =
        ["--quiet", "--no-database", "--checksum=sha256", "--general-compress-type=gz", &workers, "."];
    process::output(Command::new(program).args(options).current_dir(folder)).map(drop)
}

/// Each `package` element of a list, after its package's SHA-256. XML escapes every `<` that begins no tag.
pub fn split(text: &str) -> Vec<(&str, &str)> {
    fn entry(piece: &str) -> Option<(&str, &str)> {
        let element = &piece[piece.find("<package ")?..];
        let marker = if element.starts_with("<package pkgid=") {
            "pkgid=\""
        } else {
            "<checksum type=\"sha256\" pkgid=\"YES\">"
        };
        Some((element.split_once(marker)?.1.get(..64)?, element))
    }
    text.split_inclusive("</package>").filter_map(entry).collect()
}

pub fn write(listing: &Listing, entries: &Entries, signer: Option<&Signer>) -> Result<IndexFiles> {
    let now = jiff::Timestamp::now().as_second();
    let mut files = IndexFiles::new();
    let mut repomd =
        format!("{DECLARATION}\n<repomd xmlns=\"{NAMESPACES}/repo\">\n  <revision>{now}</revision>\n");
    for list in List::OF_DNF {
        let text = document(list, listing, entries)?;
        let packed = gzip(&text)?;
        let (name, digest, open_digest) = (list.name(), sha256(&packed), sha256(text.as_bytes()));
        let place = format!("repodata/{digest}-{name}.xml.gz");
        writeln!(
            repomd,
            r#"  <data type="{name}">
    <checksum type="sha256">{digest}</checksum>
    <open-checksum type="sha256">{open_digest}</open-checksum>
    <location href="{place}"/>
    <timestamp>{now}</timestamp>
    <size>{}</size>
    <open-size>{}</open-size>
  </data>"#,
            packed.len(),
            text.len()
        )?;
        files.insert(place, packed);
    }
    repomd += "</repomd>\n";
    if let Some(signer) = signer {
        files.insert("repodata/repomd.xml.asc".into(), signer.sign_armored(repomd.as_bytes())?);
        // zypper looks for the key here.
        files.insert("repodata/repomd.xml.key".into(), signer.public_key().into());
    }
    files.insert("repodata/repomd.xml".into(), repomd.into_bytes());
    Ok(files)
}

fn document(list: List, listing: &Listing, entries: &Entries) -> Result<String> {
    let (root, namespace) = match list {
        List::Primary => ("metadata", format!("common\" xmlns:rpm=\"{NAMESPACES}/rpm")),
        List::Other => ("otherdata", "other".into()),
        _ => ("filelists", "filelists".into()),
    };
    let count = listing.packages.len();
    let mut text =
        format!("{DECLARATION}\n<{root} xmlns=\"{NAMESPACES}/{namespace}\" packages=\"{count}\">\n");
    for package in &listing.packages {
        let (entry, place) = (entries.of(package, list), listing.place_of(package));
        match entry.split_once("<location ").and_then(|(head, rest)| Some((head, rest.split_once("/>")?.1))) {
            Some((head, tail)) => writeln!(text, "{head}<location href=\"{place}\"/>{tail}")?,
            None => writeln!(text, "{entry}")?,
        }
    }
    Ok(text + &format!("</{root}>\n"))
}
