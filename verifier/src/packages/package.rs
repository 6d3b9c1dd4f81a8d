//! One package, read once for all that the scenarios need to know of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use components::gpu::kpack::KpackFile;
use formats::model::wheel::WheelName;
use formats::model::{Checks, Format, Metadata, RelationKind};
use formats::payload::sha256_of;
use formats::read::{Kind, Member};
use rocpack_core::event::Progress;
use rocpack_core::install_tree;
use rocpack_core::{Diagnostic, Place, Prefix, TreePath, codes};
use rpath_fixer::Machine;
use sandbox::cache::Cache;

use super::candidate::Candidate;
use super::listing::{Binary, Listing, this_machine};
use crate::report::{Obstacle, Skip};

pub struct TestPackage {
    pub path: PathBuf,
    pub sha256: String,
    /// Equal for packages that install the same files, whatever their formats.
    pub content_digest: String,
    pub format: Format,
    pub metadata: Metadata,
    pub prefix: Prefix,
    /// Whether `rpm --prefix` takes it.
    pub relocatable: bool,
    /// The folders around an archive's install tree. The paths of its members leave them out.
    pub wrapper: TreePath,
    pub members: Vec<Member>,
    /// The programs and libraries that this machine's loader must be able to load.
    pub binaries: BTreeMap<TreePath, Binary>,
    /// Its split binaries and their archives.
    pub kpack_files: BTreeMap<TreePath, KpackFile>,
    /// The text of its pip requirements files.
    pub requirements: BTreeMap<TreePath, String>,
    /// The program that each executable script names, with `env` seen through.
    interpreters: BTreeMap<TreePath, String>,
    /// Why it cannot be tried at all.
    pub skipped: Option<Skip>,
    pub checks: Checks,
    pub gpu_targets: Vec<String>,
    /// Globs of the base's files that its project supersedes.
    pub replaces: Vec<String>,
    /// The packages and projects that its index lists.
    released: Vec<String>,
}

impl TestPackage {
    /// Whether a `release.json` lists it, as it does rocpack's own packages.
    pub fn is_indexed(&self) -> bool {
        !self.released.is_empty()
    }

    pub fn read(candidate: &Candidate, cache: &Cache, progress: &Progress) -> Result<Self> {
        let (file, record) = (&candidate.package, candidate.record.as_ref());
        let sha256 = sha256_of(&file.path)?;
        if record.is_some_and(|record| record.sha256 != sha256) {
            let changed =
                Diagnostic::new(codes::CHANGED_PACKAGE, "this is not the file that release.json lists");
            let help =
                "pack it again; or move it to a folder without release.json, which leaves its checks out";
            return Err(changed.at(Place::file(file.path.display())).help(help).into());
        }
        let listing = Listing::of(file, &sha256, cache, progress)?;
        let processor = foreign_processor(&file.metadata.architecture, listing.foreign_machine);
        let mut package = Self {
            path: file.path.clone(),
            sha256,
            content_digest: listing.content_digest,
            format: file.format,
            metadata: file.metadata.clone(),
            prefix: Prefix::default(),
            relocatable: file.format == Format::Rpm && file.prefix.is_some(),
            wrapper: TreePath::default(),
            members: listing.members,
            binaries: listing.binaries,
            kpack_files: listing.kpack_files,
            requirements: listing.requirements,
            interpreters: listing.interpreters,
            skipped: processor.map(|name| Skip::because(Obstacle::Hardware, format!("it is for {name}"))),
            checks: record.map(|record| record.checks.clone()).unwrap_or_default(),
            gpu_targets: record.map(|record| record.gpu_targets.clone()).unwrap_or_default(),
            replaces: record.map(|record| record.replaces.clone()).unwrap_or_default(),
            released: candidate.released.clone(),
        };
        if package.format.is_archive() && record.is_none() {
            package.unwrap_tree();
        }
        let declared = record.map(|record| &record.prefix).or(file.prefix.as_ref());
        package.prefix = declared.cloned().unwrap_or_else(|| package.likely_prefix());
        Ok(package)
    }

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// Whether `name` is a package of the same release, or is named as one of its projects' would be.
    pub fn released_with(&self, name: &str) -> bool {
        let is_of = |other: &String| {
            name.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        self.released.iter().any(is_of)
    }

    /// The paths of all but its folders.
    pub fn files(&self) -> impl Iterator<Item = &TreePath> {
        self.members.iter().filter(|member| member.kind != Kind::Directory).map(|member| &member.path)
    }

    /// Whether it is a wheel whose tag promises more than plain `linux`.
    pub fn is_portable_wheel(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().parse::<WheelName>();
        name.is_ok_and(|name| !name.platform.starts_with("linux"))
    }

    pub fn runs_python(&self) -> bool {
        self.interpreters.values().any(|program| program.contains("python"))
    }

    /// What it recommends or suggests.
    pub fn optional_names(&self) -> impl Iterator<Item = &str> {
        let kinds = [RelationKind::Recommends, RelationKind::Suggests].into_iter();
        kinds.flat_map(|kind| self.metadata.targets(kind)).map(|target| target.name.as_str())
    }

    /// The scripts in `bin` and `sbin`, with their interpreters, unless it declares those to be optional.
    pub fn required_interpreters(&self) -> impl Iterator<Item = (&TreePath, &str)> {
        self.interpreters.iter().filter_map(move |(path, program)| {
            let (folder, name) = (path.parent()?, program.rsplit('/').next()?);
            let is_command =
                matches!(folder.file_name(), "bin" | "sbin") && folder.parent()? == *self.prefix.below_root();
            (is_command && !self.optional_names().any(|optional| optional.contains(name)))
                .then_some((path, program.as_str()))
        })
    }

    fn unwrap_tree(&mut self) {
        let members = self.members.iter().map(|member| (&member.path, member.kind == Kind::Directory));
        let wrapper = install_tree::wrapper(members);
        let inner = |path: &TreePath| path.strip_prefix(&wrapper).filter(|rest| !rest.is_root());
        self.members.retain_mut(|member| inner(&member.path).map(|path| member.path = path).is_some());
        self.binaries =
            self.binaries.iter().filter_map(|(path, facts)| Some((inner(path)?, facts.clone()))).collect();
        self.kpack_files =
            self.kpack_files.iter().filter_map(|(path, file)| Some((inner(path)?, file.clone()))).collect();
        self.wrapper = wrapper;
    }

    /// For a package that does not state one.
    fn likely_prefix(&self) -> Prefix {
        install_tree::likely_prefix(self.files()).filter(|_| self.format.is_native()).unwrap_or_default()
    }
}

/// What a package declares counts. An archive declares nothing, and goes by the machine `of_files`.
fn foreign_processor(declared: &str, of_files: Option<String>) -> Option<String> {
    let debian_name = if this_machine() == Machine::AARCH64 { "arm64" } else { "amd64" };
    match declared {
        "" => of_files,
        "all" | "noarch" => None,
        _ => (declared != debian_name && declared != std::env::consts::ARCH).then(|| declared.to_owned()),
    }
}
