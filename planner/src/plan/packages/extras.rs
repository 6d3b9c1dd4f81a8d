//! Small files that only a DEB or only an RPM holds. They lie outside the prefix, where the formats may differ.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result};
use components::deps::Needs;
use components::scan;
use components::split::PackageId;
use flate2::write::GzEncoder;
use formats::model::{Binary, Body, Contents, Entry, EntryKind, Format, Metadata, Role, Version};
use itertools::Itertools;
use rocpack_core::{Prefix, TreePath};
use rpath_fixer::is_library_folder;

use super::relations;
use crate::plan::contents;
use crate::plan::contents::folders;
use crate::plan::release::{Release, Status};
use crate::{PackageSet, Project};

/// A larger file is a collection of notices, and no text to show in an installer.
const MAX_LICENSE_BYTES: u64 = 1 << 20;

/// The manifest's licence file, or else the one that the project installs among its own documents.
pub fn license_text<'a>(
    project: &Project,
    mut entries: impl Iterator<Item = (&'a TreePath, &'a scan::Entry)>,
) -> Result<Option<String>> {
    let installed = || {
        entries.find_map(|(path, entry)| {
            let is_own = contents::conventional_role(path) == Role::License
                && path.parent()?.file_name() == project.spec.name.as_str();
            Some(entry.file().filter(|file| is_own && file.stamp.size <= MAX_LICENSE_BYTES)?.source.clone())
        })
    };
    let Some(file) =
        project.spec.license_file.as_ref().map(|file| project.manifest_dir.join(file)).or_else(installed)
    else {
        return Ok(None);
    };
    let bytes =
        fs_err::read(file).with_context(|| format!("cannot read the licence of {}", project.spec.name))?;
    Ok(Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")))
}

pub fn loader_config(package: &str) -> String {
    format!("etc/ld.so.conf.d/{package}.conf")
}

/// What the package's loader configuration lists: its public library folders, or else `lib`.
pub fn loader_folders(contents: &Contents, prefix: &Prefix) -> Vec<TreePath> {
    let paths = contents.entries.iter().map(|entry| &entry.path);
    let public = paths.filter(|path| path.below(prefix.below_root()).is_some_and(is_library_folder));
    let lib = |_| prefix.below_root().join(&"lib".parse().expect("a valid path"));
    public.cloned().pad_using(1, lib).collect()
}

/// For `dpkg-shlibdeps`, when it builds other packages against this one.
pub fn shlibs(needs: &Needs, metadata: &Metadata) -> Option<String> {
    let version = Version { release: None, ..metadata.version.clone() };
    let lines = relations::public_libraries(needs).filter_map(|(soname, _)| {
        let in_name = || {
            soname
                .strip_suffix(".so")?
                .rsplit_once('-')
                .filter(|(_, abi)| abi.starts_with(|c: char| c.is_ascii_digit()))
        };
        let (library, abi) = soname.split_once(".so.").or_else(in_name)?;
        Some(format!("{library} {abi} {} (>= {version})\n", metadata.name))
    });
    Some(lines.collect::<String>()).filter(|text| !text.is_empty())
}

pub fn of_package(
    release: &Release,
    package: PackageId,
    contents: &Contents,
    metadata: &Metadata,
    set: PackageSet,
) -> Result<Vec<Entry>> {
    let mut extras = Extras { contents, prefix: release.prefix(), entries: BTreeMap::new() };
    let (name, format) = (&metadata.name, set.format);
    if let (Format::Deb, Status::Debug { of, .. }) = (format, &release.packages[package].status) {
        let target = release.name(*of, set);
        extras.add(format!("usr/share/doc/{name}").parse()?, 0o777, EntryKind::Symlink { target });
    } else if format == Format::Deb {
        let changelog =
            if metadata.version.release.is_some() { "changelog.Debian.gz" } else { "changelog.gz" };
        extras.add_file(
            &format!("usr/share/doc/{name}/{changelog}"),
            debian_changelog(metadata, contents.mtime)?,
        )?;
        extras.add_file(&format!("usr/share/doc/{name}/copyright"), copyright(metadata))?;
        if let Some(overrides) = lintian_overrides(contents, metadata) {
            extras.add_file(&format!("usr/share/lintian/overrides/{name}"), overrides)?;
        }
    }
    if release.specs(package).any(|spec| spec.ldconfig) {
        let folders = loader_folders(contents, release.prefix());
        let lines = folders.iter().map(|folder| format!("/{folder}\n")).join("");
        if format == Format::Deb {
            // A file in /etc must be a conffile, which outlives the package's removal. A link does not.
            extras.add_file(&format!("usr/share/{name}/ld.so.conf"), lines)?;
            extras.add(
                loader_config(name).parse()?,
                0o777,
                EntryKind::Symlink { target: format!("/usr/share/{name}/ld.so.conf") },
            );
        } else {
            extras.add_file(&loader_config(name), lines)?;
        }
    }
    for alternative in release.specs(package).flat_map(|spec| &spec.alternatives) {
        extras.add_folder(&alternative.link.installed(release.prefix()).parent().unwrap_or_default());
    }
    // rpm tells a package's scripts of `--prefix` only if it has something there to move.
    if format == Format::Rpm && metadata.relocatable && !metadata.scripts.is_empty() {
        extras.add_folder(release.prefix().below_root());
    }
    Ok(extras.entries.into_values().collect())
}

struct Extras<'a> {
    contents: &'a Contents,
    prefix: &'a Prefix,
    entries: BTreeMap<TreePath, Entry>,
}

impl Extras<'_> {
    fn shipped(&self, path: &TreePath) -> Option<&Entry> {
        let entries = &self.contents.entries;
        entries.binary_search_by(|entry| entry.path.cmp(path)).ok().map(|index| &entries[index])
    }

    fn add_file(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.add(path.parse()?, 0o644, EntryKind::plain_file(Body::generated(bytes), vec![]));
        Ok(())
    }

    /// What the package holds itself wins, be it the file or a link in place of its folder.
    fn add(&mut self, path: TreePath, mode: u32, kind: EntryKind) {
        let is_no_folder = |folder| {
            self.shipped(&folder).is_some_and(|entry| !matches!(entry.kind, EntryKind::Directory { .. }))
        };
        let is_shipped = self.contents.entries.iter().flat_map(Entry::names).contains(&path);
        if !is_shipped && !path.ancestors().any(is_no_folder) {
            self.add_folder(&path.parent().unwrap_or_default());
            self.entries.insert(path.clone(), Entry { path, mode, kind });
        }
    }

    /// With those that lead to it.
    fn add_folder(&mut self, folder: &TreePath) {
        let folders = folder.ancestors().chain([folder.clone()]);
        for folder in
            folders.filter(|folder| !folder.is_root() && self.shipped(folder).is_none()).collect_vec()
        {
            self.entries.insert(folder.clone(), folders::entry(folder, 0o755, self.prefix));
        }
    }
}

/// Debian's way to say that GPU code objects, which lintian takes for the host's libraries, are as they should be.
fn lintian_overrides(contents: &Contents, Metadata { name, architecture, .. }: &Metadata) -> Option<String> {
    let misplaced = match architecture.as_str() {
        "all" => "arch-independent-package-contains-binary-or-object",
        _ => "binary-from-other-architecture",
    };
    let gpu_code = contents.entries.iter().filter(|entry| entry.binary() == Some(Binary::GpuCode));
    let lines = gpu_code
        .flat_map(Entry::names)
        .cartesian_product([misplaced, "unstripped-binary-or-object", "shared-library-lacks-prerequisites"])
        .map(|(path, tag)| format!("{name}: {tag} [{}]\n", path.as_str().replace(char::is_whitespace, "?")))
        .join("");
    (!lines.is_empty()).then(|| format!("# GPU code objects. The runtime needs their symbols.\n{lines}"))
}

fn debian_changelog(metadata: &Metadata, mtime: u64) -> Result<Vec<u8>> {
    let Metadata { name, version, maintainer, .. } = metadata;
    let changes = metadata
        .changelog
        .iter()
        .flat_map(|text| text.lines())
        .map(|line| format!("  * {}\n", line.trim_start_matches("- ")))
        .join("");
    let date = jiff::Timestamp::from_second(mtime.try_into()?)?.strftime("%a, %d %b %Y %H:%M:%S +0000");
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::best());
    write!(gzip, "{name} ({version}) unstable; urgency=medium\n\n{changes}\n -- {maintainer}  {date}\n")?;
    Ok(gzip.finish()?)
}

fn copyright(metadata: &Metadata) -> String {
    let fields = [
        ("Upstream-Name", Some(&metadata.name)),
        ("Source", metadata.homepage.as_ref()),
        ("License", metadata.license.as_ref()),
    ];
    let head =
        fields.into_iter().filter_map(|(field, value)| Some(format!("{field}: {}\n", value?))).join("");
    format!(
        "{head}\n{}",
        metadata.license_text.as_deref().unwrap_or("The package was given no licence text.\n")
    )
}
