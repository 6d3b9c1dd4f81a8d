//! apt's indexes: `Packages` files, and the `Release` that lists them.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::process;

use super::catalog::Settings;
use super::entries::{Entries, List, gzip};
use super::files::sha256;
use super::indexes::{IndexFiles, Listing};
use super::package::Published;
use super::section::path;
use crate::signer::Signer;

/// The `Packages` file of the DEBs in `folder`.
pub fn scan(folder: &Path) -> Result<String> {
    let program = process::require("apt-ftparchive", "make an apt repository", "apt-utils")?;
    // apt no longer accepts the weaker digests, and one strong digest is enough.
    let arguments = ["--no-md5", "--no-sha1", "--no-sha512", "packages", "."];
    let packages = process::output(Command::new(program).args(arguments).current_dir(folder))?;
    Ok(String::from_utf8_lossy(&packages).into_owned())
}

/// Each paragraph of a `Packages` file, after its package's SHA-256.
pub fn split(text: &str) -> Vec<(&str, &str)> {
    let digest = |paragraph| str::lines(paragraph).find_map(|line| line.strip_prefix("SHA256: "));
    text.split("\n\n").filter_map(|paragraph| Some((digest(paragraph)?, paragraph))).collect()
}

pub fn write(
    listing: &Listing,
    entries: &Entries,
    settings: &Settings,
    signer: Option<&Signer>,
) -> Result<IndexFiles> {
    let mut release = String::new();
    let mut lists = Vec::new();
    if listing.is_flat {
        // It names no origin or suite, as apt stops updating when one appears.
        lists.push((String::new(), paragraphs(listing.packages.iter().copied(), entries)));
    } else {
        // A machine of any architecture reads `binary-all`. Most would also miss a list for amd64.
        let architectures = listing.packages.iter().map(|package| path([&package.architecture]).to_string());
        let architectures: BTreeSet<_> = architectures.chain(["all".into(), "amd64".into()]).collect();
        for (section, architecture) in listing.sections.iter().cartesian_product(&architectures) {
            let fits = |it: &&Published| {
                it.section == **section && ["all", architecture].contains(&&*it.architecture)
            };
            let text = paragraphs(listing.packages.iter().copied().filter(fits), entries);
            lists.push((format!("{}/binary-{architecture}/", section.apt_component()), text));
        }
        let (origin, suite) = (&settings.origin, &listing.sections[0].suite);
        writeln!(release, "Origin: {origin}\nLabel: {}", settings.label.as_ref().unwrap_or(origin))?;
        writeln!(release, "Suite: {suite}\nCodename: {suite}")?;
        writeln!(release, "Architectures: {}", architectures.iter().join(" "))?;
        writeln!(release, "Components: {}", listing.sections.iter().map(|it| it.apt_component()).join(" "))?;
    }
    writeln!(release, "Date: {}", jiff::Timestamp::now().strftime("%a, %d %b %Y %H:%M:%S UTC"))?;
    writeln!(release, "Acquire-By-Hash: yes\nSHA256:")?;

    let mut files = IndexFiles::new();
    for (folder, text) in lists {
        for (name, bytes) in [("Packages.gz", gzip(&text)?), ("Packages", text.into_bytes())] {
            let digest = sha256(&bytes);
            writeln!(release, " {digest} {} {folder}{name}", bytes.len())?;
            files.insert(format!("{folder}by-hash/SHA256/{digest}"), bytes.clone());
            files.insert(format!("{folder}{name}"), bytes);
        }
    }
    if let Some(signer) = signer {
        files.insert("InRelease".into(), signer.clear_sign(release.as_bytes())?);
        files.insert("Release.gpg".into(), signer.sign_armored(release.as_bytes())?);
    }
    files.insert("Release".into(), release.into_bytes());
    Ok(files)
}

fn paragraphs<'a>(packages: impl Iterator<Item = &'a Published>, entries: &Entries) -> String {
    let paragraph = |package: &Published| {
        let place = package.path.below(&package.section.top()).unwrap_or_default();
        let fields =
            entries.of(package, List::Packages).lines().filter(|line| !line.starts_with("Filename:"));
        format!("{}\nFilename: {place}\n\n", fields.format("\n"))
    };
    packages.map(paragraph).collect()
}
