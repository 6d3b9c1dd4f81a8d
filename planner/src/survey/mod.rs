//! Describes a real system as an entry of the table of distributions.

mod root;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use components::deps::SymbolVersion;
use formats::distro::{Distro, DistroEntry};
use formats::model::{Codec, Format};
use itertools::Itertools;
use rocpack_core::PythonVersion;
use rocpack_core::error::bad_option;
use rpath_fixer::ElfFacts;

use root::Root;

/// `path` is a root file system, as a folder or a tar archive. `scratch` is a path that may become a folder.
pub fn describe(
    path: &Path,
    name: Option<String>,
    like: Option<Distro>,
    scratch: &Path,
) -> Result<DistroEntry> {
    let root = Root::open(path, scratch)?;
    let libraries = root.libraries();
    if libraries.is_empty() {
        let why = format!("{} has no libc.so.6; name the top of a Linux system with glibc", path.display());
        return Err(bad_option("--rootfs", why));
    }
    let name = name.or_else(|| own_name(&root)).ok_or_else(|| {
        bad_option("--name", "the system has no os-release file that names it, so this option must")
    })?;
    let like = like.or_else(|| relative(&root));
    let holders = root.debian_packages();
    let by_database = if holders.contains_key("libc.so.6") { Format::Deb } else { Format::Rpm };
    let format = like.map_or(by_database, |like| like.format);
    let mut entry = DistroEntry {
        name,
        like: like.map(|like| like.name.clone()),
        format: Some(format),
        codecs: like.is_none().then(|| codecs(&root, &libraries, format)),
        pythons: Some(pythons(&root, like)),
        ..DistroEntry::default()
    };
    for (&soname, facts) in &libraries {
        add_symbol_versions(&mut entry, soname, facts);
        match holders.get(soname) {
            Some(&holder) if format == Format::Deb => {
                drop(entry.packages.insert(soname.into(), holder.into()))
            }
            None if format == Format::Deb => {}
            _ => drop(entry.libraries.insert(soname.into())),
        }
    }
    entry.time64_names = entry.packages.values().any(|name| name.ends_with("t64")).then_some(true);
    Ok(entry)
}

fn own_name(root: &Root) -> Option<String> {
    let version = root.os_release("VERSION_ID").or_else(|| root.os_release("VERSION_CODENAME"));
    Some([root.os_release("ID")?].into_iter().chain(version).join("-").to_lowercase())
}

/// The known distribution that it is, or is a rebuild of.
fn relative(root: &Root) -> Option<Distro> {
    let version = root.os_release("VERSION_ID")?;
    let ids = ["ID", "ID_LIKE"].map(|key| root.os_release(key).unwrap_or_default()).join(" ");
    let families = ids.split_whitespace().map(|id| match id {
        "ol" => "oracle",
        "suse" => "sles",
        _ => id,
    });
    families.filter_map(|family| format!("{family}-{version}").parse().ok()).next()
}

fn codecs(root: &Root, libraries: &BTreeMap<&str, &ElfFacts>, format: Format) -> Vec<Codec> {
    let unpacker = match format {
        Format::Deb => root.program("dpkg-deb").and_then(|(_, facts)| facts),
        _ => libraries.iter().find(|(soname, _)| soname.starts_with("librpmio.")).map(|(_, &facts)| facts),
    };
    let has_zstd = unpacker.is_some_and(|facts| facts.needed.iter().any(|name| name.starts_with("libzstd.")));
    [Codec::Gzip, Codec::Xz].into_iter().chain(has_zstd.then_some(Codec::Zstd)).collect()
}

/// Its `python3`, then those that its relative offers, then the others that are installed.
fn pythons(root: &Root, like: Option<Distro>) -> Vec<PythonVersion> {
    let default = root.program("python3").and_then(|(name, _)| PythonVersion::of_interpreter(name));
    let offered = like.iter().flat_map(|like| like.pythons.iter().copied());
    let installed = root.programs().filter_map(PythonVersion::of_interpreter).sorted();
    default.into_iter().chain(offered).chain(installed).unique().collect()
}

fn add_symbol_versions(entry: &mut DistroEntry, soname: &str, facts: &ElfFacts) {
    let defined = facts.version_definitions.iter().map(|name| (name, SymbolVersion::parse(name)));
    // A marker such as GLIBC_ABI_DT_RELR counts as a numbered version, and may be backported alone.
    let (numbered, markers): (Vec<_>, Vec<_>) = defined
        .filter(|(_, version)| !version.number.is_empty())
        .partition(|(name, version)| name.ends_with(version.number));
    let is_newest = |version: &SymbolVersion| !numbered.iter().any(|(_, other)| other.is_newer_than(version));
    let ceilings = numbered.iter().filter(|(_, version)| is_newest(version)).collect_vec();
    let backported = markers
        .iter()
        .filter(|(_, marker)| ceilings.iter().any(|(_, ceiling)| marker.is_newer_than(ceiling)));
    let names = [ceilings.clone(), backported.collect()]
        .map(|versions| versions.into_iter().map(|(name, _)| (*name).clone()).collect_vec());
    for (table, names) in [&mut entry.ceilings, &mut entry.backported].into_iter().zip(names) {
        table.extend((!names.is_empty()).then(|| (soname.to_owned(), names)));
    }
}
