//! Judges finished packages: each is unpacked and scanned, and together they form one installed tree.

use std::path::Path;

use anyhow::Result;
use components::checks::CheckedTree;
use components::deps::Linkage;
use components::gpu::kpack::KpackFiles;
use components::scan::Tree;
use components::split::Layout;
use components::{checks, deps};
use formats::model::Format;
use formats::model::wheel::prefix_folder;
use formats::read::{Kind, Member, Package, Unpacker, progress_through};
use rayon::prelude::*;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::install_tree::{likely_prefix, unwrapped};
use rocpack_core::{Detail, Diagnostic, Prefix, TreePath, codes};

use super::{InstallSet, Options, relations, wheels};

/// `scratch` is an empty folder with room for the packages' contents.
pub fn packages(
    set: &InstallSet,
    options: &Options,
    scratch: &Path,
    observer: &dyn Observer,
) -> Result<Vec<Diagnostic>> {
    let folder = |number: usize| scratch.join(number.to_string());
    let progress = progress_through(set.packages.iter().map(|package| &package.path), observer);
    let numbered = set.packages.par_iter().enumerate();
    let members: Vec<_> = numbered
        .map(|(number, package)| unpack(package, &folder(number), &progress))
        .collect::<Result<_>>()?;
    drop(progress);
    let prefix = options.prefix.clone().or(set.prefix.clone()).unwrap_or_else(|| guess_prefix(set, &members));

    let mut layout = Layout::new(prefix.clone());
    for (package, members) in set.packages.iter().zip(&members) {
        let id = layout.add_package(&package.metadata.name);
        let tree = scan(&folder(id), set.format, &prefix, members)?;
        // A folder with contents is nobody's in particular.
        let is_leaf = |path: &TreePath| tree.below(path).next().is_none();
        for (path, entry) in tree.iter() {
            if is_leaf(path) {
                layout.place(path.clone(), entry.clone(), id);
            } else if layout.tree.get(path.as_str()).is_none() {
                layout.tree.insert(path.clone(), entry.clone());
            }
        }
    }
    let base = options.base.as_ref().map(|base| Tree::scan(base, prefix.below_root())).transpose()?;
    let mut findings = member_findings(set, &members);
    // Tarballs overwrite each other without complaint, and may well be two versions of one project.
    findings.extend(layout.take_conflicts().filter(|_| set.format.is_native()));
    findings.extend(tree_findings(set, &layout, &base.unwrap_or_default(), options));
    Ok(rocpack_core::allow::waive(findings, &options.settings.allow))
}

/// The files must be readable for the scan, whatever their modes say.
fn unpack(package: &Package, folder: &Path, progress: &Progress) -> Result<Vec<Member>> {
    let (mut unpacker, mut members) = (Unpacker::new(folder)?, Vec::new());
    package.visit_counting(progress, |member, body| {
        members.push(member.clone());
        unpacker.write(&Member { mode: 0o600, ..member.clone() }, body)
    })?;
    Ok(members)
}

/// The unpacked files by their installed paths, with the modes and times that the package gives them.
fn scan(folder: &Path, format: Format, prefix: &Prefix, members: &[Member]) -> Result<Tree> {
    let (top, installed_at) = match format {
        Format::Deb | Format::Rpm => (folder.to_owned(), &TreePath::default()),
        Format::Tgz | Format::Stgz => (unwrapped(folder.to_owned())?, prefix.below_root()),
        Format::Wheel => (
            Some(folder.join(prefix_folder(prefix))).filter(|own| own.is_dir()).unwrap_or(folder.into()),
            prefix.below_root(),
        ),
    };
    let wrapper = TreePath::from_path(top.strip_prefix(folder)?)?;
    let mut tree = Tree::scan(&top, installed_at)?;
    for member in members {
        let installed = member.path.strip_prefix(&wrapper).map(|below| installed_at.join(&below));
        if let Some(entry) = installed.and_then(|path| tree.get_mut(path.as_str())) {
            (entry.mode, entry.mtime) = (member.mode, member.mtime);
        }
    }
    Ok(tree)
}

/// A tarball's paths do not tell.
fn guess_prefix(set: &InstallSet, members: &[Vec<Member>]) -> Prefix {
    let files = members.iter().flatten().filter(|member| member.kind != Kind::Directory);
    likely_prefix(files.map(|member| &member.path)).filter(|_| set.format.is_native()).unwrap_or_default()
}

fn member_findings(set: &InstallSet, members: &[Vec<Member>]) -> Vec<Diagnostic> {
    let hits = |is_hit: fn(&Member) -> bool| {
        let named = set.packages.iter().zip(members).flat_map(|(package, members)| {
            let show = |member: &Member| {
                Detail::from(format!("{}: {} ({})", package.metadata.name, member.path, member.owner))
                    .path(&member.path)
            };
            members.iter().filter(move |member| is_hit(member)).map(show)
        });
        named.collect::<Vec<_>>()
    };
    let foreign = codes::FOREIGN_OWNER.finding(hits(|member| member.owner.user != "root"));
    foreign
        .into_iter()
        .chain(codes::SPECIAL_FILE.finding(hits(|member| member.kind == Kind::Special)))
        .collect()
}

fn tree_findings(set: &InstallSet, layout: &Layout, base: &Tree, options: &Options) -> Vec<Diagnostic> {
    let prefix = &layout.prefix;
    let checked = CheckedTree {
        tree: &layout.tree,
        base,
        prefix,
        mappings: &[],
        build_folders: &[],
        setuid: &|_| false,
    };
    let mut findings = checks::run_on_shipped(&checked);
    findings.extend(KpackFiles::in_tree(&layout.tree).findings(prefix));
    let names: Vec<_> = set.packages.iter().map(|package| package.metadata.name.as_str()).collect();
    let linkage = Linkage::new(layout, &names, base, prefix).with_final_run_paths();
    let (needs, linkage_findings) = deps::derive(&linkage);
    findings.extend(linkage_findings);
    findings.extend(match set.format {
        Format::Wheel => wheels::findings(set, layout, &needs),
        _ => relations::findings(set, layout, &needs),
    });
    if !options.settings.distros.is_empty() {
        findings.extend(crate::plan::dependencies::compatibility::judge(layout, &needs, &options.settings));
    }
    findings
}
