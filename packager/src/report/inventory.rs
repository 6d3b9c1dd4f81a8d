//! One package, as one pass over it finds it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use components::gpu::GpuTarget;
use components::gpu::kpack::{KpackFile, KpackFiles};
use formats::model::{Format, Metadata};
use formats::read::{Kind, Member, Package};
use rocpack_core::event::Progress;
use rocpack_core::{Prefix, TreePath};
use serde::Serialize;

use super::code::{Code, Elf, Probe};

#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Inventory {
    /// The package's own path.
    pub file: String,
    pub format: Format,
    pub size: u64,
    /// Bytes of all files, with hard-linked ones counted once.
    pub installed_size: u64,
    pub prefix: Option<Prefix>,
    pub metadata: Metadata,
    pub sonames: BTreeSet<String>,
    /// The sonames that its files need and that it does not hold itself.
    pub needed: BTreeSet<String>,
    pub gpu_targets: BTreeSet<GpuTarget>,
    /// Sorted by path.
    pub files: Vec<File>,
}

/// Formats differ in which name of a hard-linked file carries the bytes, so here every name has all the facts.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct File {
    #[serde(flatten)]
    pub member: Member,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hard_link_to: Option<TreePath>,
    #[serde(rename = "config", skip_serializing_if = "std::ops::Not::not")]
    pub is_config: bool,
    #[serde(skip)]
    pub digest: blake3::Hash,
    #[serde(flatten)]
    pub code: Option<Arc<Code>>,
}

impl File {
    pub fn is_directory(&self) -> bool {
        self.member.kind == Kind::Directory
    }

    /// The bytes that this name adds to an installation.
    pub fn installed_size(&self) -> u64 {
        if self.hard_link_to.is_some() { 0 } else { self.member.size }
    }

    pub fn elf(&self) -> Option<&Elf> {
        self.code.as_ref()?.elf.as_ref()
    }

    pub fn gpu_targets(&self) -> impl Iterator<Item = &GpuTarget> {
        self.code.iter().flat_map(|code| &code.gpu_targets)
    }
}

impl Inventory {
    pub fn read(path: &Path, progress: &Progress) -> Result<Self> {
        let package = Package::open(path)?;
        let files = read_files(&package, progress)?;
        let elves = || files.iter().filter_map(File::elf);
        let sonames: BTreeSet<_> = elves().filter_map(|elf| elf.soname.clone()).collect();
        let needed = elves().flat_map(|elf| &elf.needed).filter(|name| !sonames.contains(*name));
        Ok(Self {
            file: path.display().to_string(),
            format: package.format,
            size: fs_err::metadata(path)?.len(),
            installed_size: files.iter().map(File::installed_size).sum(),
            prefix: package.prefix,
            metadata: package.metadata,
            needed: needed.cloned().collect(),
            sonames,
            gpu_targets: files.iter().flat_map(File::gpu_targets).cloned().collect(),
            files,
        })
    }

    /// All that is not a folder.
    pub fn leaves(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| !file.is_directory())
    }

    /// A path as users know it: absolute in a DEB or RPM.
    pub fn show(&self, path: &TreePath) -> String {
        if self.format.is_native() { format!("/{path}") } else { path.to_string() }
    }
}

/// Of several members with one path the last counts, as it does for tar.
fn read_files(package: &Package, progress: &Progress) -> Result<Vec<File>> {
    let mut files = BTreeMap::<TreePath, File>::new();
    let mut probe = Probe::default();
    package.visit_counting(progress, |member, body| {
        let (digest, code) = probe.read(body, member.size)?;
        let is_config = package.config_files.contains(&member.path);
        let mut file =
            File { member: member.clone(), hard_link_to: None, is_config, digest, code: code.map(Arc::new) };
        if let Kind::HardLink { target } = &member.kind
            && let Some(original) = files.get(target)
        {
            let member = Member { path: member.path.clone(), ..original.member.clone() };
            file = File { member, hard_link_to: Some(target.clone()), is_config, ..original.clone() };
        }
        files.insert(member.path.clone(), file);
        Ok(())
    })?;
    follow_kpack_references(&mut files);
    Ok(files.into_values().collect())
}

fn follow_kpack_references(files: &mut BTreeMap<TreePath, File>) {
    let kpack =
        files.iter().filter_map(|(path, file)| Some((path.clone(), file.code.as_ref()?.kpack.clone()?)));
    let kpack = KpackFiles(kpack.collect());
    for (path, file) in files {
        if let (Some(KpackFile::Binary(reference)), Some(code)) = (kpack.0.get(path), &mut file.code) {
            Arc::make_mut(code).gpu_targets = kpack.follow(path, reference).into_iter().flatten().collect();
        }
    }
}
