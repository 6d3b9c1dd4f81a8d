//! The control fields and files that only a DEB has.

use std::io::Write;

use anyhow::Result;
use components::deps::Needs;
use flate2::write::GzEncoder;
use formats::model::{Binary, Contents, Entry, EntryKind, Metadata, Version};
use itertools::Itertools;

use super::{Draft, NativeFormat};
use crate::plan::packages::{extras, relations};
use crate::plan::release::Status;

pub const FORMAT: NativeFormat = NativeFormat {
    debug_suffix: "-dbgsym",
    section: "devel",
    debug_section: "debug",
    file_stem: |name, version, architecture| format!("{name}_{version}_{}", architecture.deb),
    complete,
};

fn complete(draft: &mut Draft) -> Result<()> {
    let metadata = &mut draft.metadata;
    if let Some(shlibs) = shlibs(draft.needs, metadata) {
        metadata.control_files.insert("shlibs".into(), shlibs);
    }
    let has_libraries = !draft.needs.provides.is_empty();
    if draft.runs_ldconfig || (has_libraries && draft.release.input.policy.follows_distro_tools) {
        metadata.control_files.insert("triggers".into(), "activate-noawait ldconfig\n".into());
    }
    let name = metadata.name.clone();
    if let Status::Debug { of, build_ids } = &draft.release.packages[draft.package].status {
        metadata.control_fields.insert("Auto-Built-Package".into(), "debug-symbols".into());
        metadata.control_fields.insert("Build-Ids".into(), build_ids.join(" "));
        let target = draft.release.name(*of, draft.set);
        draft.extras.add(format!("usr/share/doc/{name}").parse()?, 0o777, EntryKind::Symlink { target });
    } else {
        add_documents(draft)?;
    }
    if let Some(lines) = draft.loader_config.take() {
        // A file in /etc must be a conffile, which outlives the package's removal. A link does not.
        let file = format!("usr/share/{name}/ld.so.conf");
        draft.extras.add_file(&file, lines)?;
        let link = EntryKind::Symlink { target: format!("/{file}") };
        draft.extras.add(extras::loader_config(&name).parse()?, 0o777, link);
    }
    Ok(())
}

fn add_documents(Draft { release, contents, metadata, extras, .. }: &mut Draft) -> Result<()> {
    let (name, changelog) = (&metadata.name, debian_changelog(metadata)?);
    if release.input.policy.stays_in_prefix {
        let below = format!("share/doc/{name}/changelog.Debian.gz").parse()?;
        return extras.add_file(release.prefix().below_root().join(&below).as_str(), changelog);
    }
    let file_name = if metadata.version.release.is_some() { "changelog.Debian.gz" } else { "changelog.gz" };
    extras.add_file(&format!("usr/share/doc/{name}/{file_name}"), changelog)?;
    extras.add_file(&format!("usr/share/doc/{name}/copyright"), copyright(metadata))?;
    match lintian_overrides(contents, metadata) {
        Some(overrides) => extras.add_file(&format!("usr/share/lintian/overrides/{name}"), overrides),
        None => Ok(()),
    }
}

/// For `dpkg-shlibdeps`, when it builds other packages against this one.
fn shlibs(needs: &Needs, metadata: &Metadata) -> Option<String> {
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

fn debian_changelog(metadata: &Metadata) -> Result<Vec<u8>> {
    let text = metadata.changelog.iter().map(|entry| entry.to_debian(&metadata.name)).join("\n");
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(text.as_bytes())?;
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
