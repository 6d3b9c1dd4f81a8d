//! One package, read once for all that the scenarios need to know of it.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::model::{Checks, Format, Metadata, RelationKind};
use formats::payload::sha256_of;
use formats::read::{Kind, Member};
use rocpack_core::event::Progress;
use rocpack_core::install_tree;
use rocpack_core::{Diagnostic, Place, Prefix, TreePath, codes};
use rpath_fixer::{ElfFacts, ElfKind, Machine, main_machine};

use super::candidate::Candidate;

const REQUIREMENTS_LIMIT: u64 = 1 << 20;

pub struct TestPackage {
    pub path: PathBuf,
    pub sha256: String,
    pub format: Format,
    pub metadata: Metadata,
    pub prefix: Prefix,
    /// Whether `rpm --prefix` takes it.
    pub relocatable: bool,
    /// The folders around an archive's install tree. The paths of its members leave them out.
    pub wrapper: TreePath,
    pub members: Vec<Member>,
    /// The programs and libraries that this machine's loader must be able to load.
    pub binaries: BTreeMap<TreePath, ElfFacts>,
    /// The text of its pip requirements files.
    pub requirements: BTreeMap<TreePath, String>,
    /// The program that each executable script names, with `env` seen through.
    interpreters: BTreeMap<TreePath, String>,
    /// Why it cannot be tried at all.
    pub skip_reason: Option<String>,
    pub checks: Checks,
    pub gpu_targets: Vec<String>,
    /// Globs of the base's files that its project supersedes.
    pub replaces: Vec<String>,
    /// The packages and projects that its index lists.
    released: Vec<String>,
}

impl TestPackage {
    pub fn read(candidate: &Candidate, scratch: &Path, progress: &Progress) -> Result<Self> {
        let (file, record) = (&candidate.package, candidate.record.as_ref());
        let mut package = Self {
            path: file.path.clone(),
            sha256: sha256_of(&file.path)?,
            format: file.format,
            metadata: file.metadata.clone(),
            prefix: Prefix::default(),
            relocatable: file.format == Format::Rpm && file.prefix.is_some(),
            wrapper: TreePath::default(),
            members: vec![],
            binaries: BTreeMap::new(),
            requirements: BTreeMap::new(),
            interpreters: BTreeMap::new(),
            skip_reason: None,
            checks: record.map(|record| record.checks.clone()).unwrap_or_default(),
            gpu_targets: record.map(|record| record.gpu_targets.clone()).unwrap_or_default(),
            replaces: record.map(|record| record.replaces.clone()).unwrap_or_default(),
            released: candidate.released.clone(),
        };
        if record.is_some_and(|record| record.sha256 != package.sha256) {
            let changed =
                Diagnostic::new(codes::CHANGED_PACKAGE, "this is not the file that release.json lists");
            let help =
                "pack it again; or move it to a folder without release.json, which leaves its checks out";
            return Err(changed.at(Place::file(file.path.display())).help(help).into());
        }
        let mut spool = tempfile::tempfile_in(scratch)?;
        file.visit_counting(progress, |member, body| package.add(member, body, &mut spool))?;
        package.keep_native_binaries();
        if !package.format.is_native() && record.is_none() {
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

    pub fn runs_python(&self) -> bool {
        self.interpreters.values().any(|program| program.contains("python"))
    }

    /// The scripts in `bin` and `sbin`, with their interpreters, unless it declares those to be optional.
    pub fn required_interpreters(&self) -> impl Iterator<Item = (&TreePath, &str)> {
        let optional = || {
            [RelationKind::Recommends, RelationKind::Suggests]
                .into_iter()
                .flat_map(|kind| self.metadata.targets(kind))
        };
        self.interpreters.iter().filter_map(move |(path, program)| {
            let (folder, name) = (path.parent()?, program.rsplit('/').next()?);
            let is_command =
                matches!(folder.file_name(), "bin" | "sbin") && folder.parent()? == *self.prefix.below_root();
            (is_command && !optional().any(|target| target.name.contains(name)))
                .then_some((path, program.as_str()))
        })
    }

    fn add(&mut self, member: &Member, body: &mut dyn Read, spool: &mut std::fs::File) -> Result<()> {
        self.members.push(member.clone());
        let (path, name) = (&member.path, member.path.file_name());
        if let Kind::HardLink { target } = &member.kind {
            // In another folder, the same run path leads elsewhere.
            self.binaries.extend(self.binaries.get(target).map(|facts| (path.clone(), facts.clone())));
        }
        let is_requirements = name.contains("requirements") && name.ends_with(".txt");
        let mut head = Vec::new();
        body.take(if is_requirements { REQUIREMENTS_LIMIT } else { 256 }).read_to_end(&mut head)?;
        if head.starts_with(b"\x7fELF") {
            let facts = loadable(member, &mut head.chain(body), spool)?;
            self.binaries.extend(facts.map(|facts| (path.clone(), facts)));
        } else if is_requirements {
            self.requirements.insert(path.clone(), String::from_utf8_lossy(&head).into_owned());
        } else if head.starts_with(b"#!") && member.mode & 0o111 != 0 {
            self.interpreters.extend(interpreter_of(&head).map(|program| (path.clone(), program)));
        }
        Ok(())
    }

    fn keep_native_binaries(&mut self) {
        let machine = main_machine(self.binaries.values()).filter(|machine| *machine != this_machine());
        let declared = &self.metadata.architecture;
        let debian_name = if this_machine() == Machine::AARCH64 { "arm64" } else { "amd64" };
        let foreign = match declared.as_str() {
            "" => machine.map(|machine| machine.to_string()),
            "all" | "noarch" => None,
            _ => (declared != debian_name && declared != std::env::consts::ARCH).then(|| declared.clone()),
        };
        self.skip_reason = foreign.map(|processor| format!("it is for {processor}"));
        // Where a package is wholly of another processor than it declares, the loader gets to say so.
        let is_mislabelled =
            machine.is_some() && self.binaries.values().any(|facts| facts.kind == ElfKind::Executable);
        self.binaries.retain(|_, facts| is_mislabelled || facts.machine == this_machine());
    }

    fn unwrap_tree(&mut self) {
        let members = self.members.iter().map(|member| (&member.path, member.kind == Kind::Directory));
        let wrapper = install_tree::wrapper(members);
        let inner = |path: &TreePath| path.strip_prefix(&wrapper).filter(|rest| !rest.is_root());
        self.members.retain_mut(|member| inner(&member.path).map(|path| member.path = path).is_some());
        self.binaries =
            self.binaries.iter().filter_map(|(path, facts)| Some((inner(path)?, facts.clone()))).collect();
        self.wrapper = wrapper;
    }

    /// For a package that does not state one.
    fn likely_prefix(&self) -> Prefix {
        install_tree::likely_prefix(self.files()).filter(|_| self.format.is_native()).unwrap_or_default()
    }
}

fn interpreter_of(script: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(script);
    let mut words =
        text.strip_prefix("#!")?.split('\n').next()?.split([' ', '\t']).filter(|word| !word.is_empty());
    let program = words.next()?;
    let through_env = words.find(|word| !word.starts_with('-') && !word.contains('='));
    Some(through_env.filter(|_| program.ends_with("/env")).unwrap_or(program).to_owned())
}

/// The facts of an ELF file, if it is a program or a library. They take seeking, so it is copied to `spool`.
fn loadable(member: &Member, bytes: &mut dyn Read, spool: &mut std::fs::File) -> Result<Option<ElfFacts>> {
    spool.rewind()?;
    spool.set_len(0)?;
    std::io::copy(bytes, spool)?;
    let facts = ElfFacts::read(spool).unwrap_or_else(|_| {
        // The loader will say what is wrong with it, unless it is only some test's data.
        let is_meant_to_load = member.mode & 0o111 != 0 || member.path.file_name().contains(".so");
        is_meant_to_load.then(|| ElfFacts::new(ElfKind::Library, this_machine()))
    });
    Ok(facts.filter(|facts| facts.kind.takes_run_path()))
}

pub fn this_machine() -> Machine {
    if cfg!(target_arch = "aarch64") { Machine::AARCH64 } else { Machine::X86_64 }
}
