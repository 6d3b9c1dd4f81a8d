//! Checks the members of a tarball before it is written.
//!
//! ELF headers and bundle indexes point all over their file. So a streamed binary is copied into one
//! nameless scratch file, which the next one overwrites.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

use anyhow::Result;
use components::gpu::{GpuCode, Holders, Proof, Rules};
use components::scan::is_code;
use components::tables;
use formats::read::{Kind, Member};
use planner::is_system_library;
use rocpack_core::{Detail, Diagnostic, Place, Prefix, Severity, TreePath, codes};
use rpath_fixer::ElfFacts;

use super::Family;
use super::layout::VERSION_FILE;
use crate::build_manifest;
use crate::linking::{Linking, Reach};
use crate::stream::{Bytes, Sink};
use crate::version::RocmVersion;

const HEAD_BYTES: u64 = 64;

pub struct Inspector {
    scratch: File,
    pub contents: Contents,
}

pub struct Contents {
    linking: Linking,
    gpu_code: Holders,
    broken: Vec<Detail>,
    version: Option<String>,
    /// Whether the build's manifest says that kpack has split the artifacts.
    pub is_split: bool,
}

impl Inspector {
    pub fn new(scratch_folder: &Path) -> Result<Self> {
        let linking = Linking::new(&Prefix::default());
        let contents =
            Contents { linking, gpu_code: Holders::new(), broken: vec![], version: None, is_split: false };
        Ok(Self { scratch: tempfile::tempfile_in(scratch_folder)?, contents })
    }

    fn put_stream(&mut self, member: &Member, stream: &mut dyn Read) -> Result<()> {
        let head = self.contents.read_head(member, stream)?;
        if !is_code(&head) {
            // The merge digests what is read, to compare files that have the same path.
            return Bytes::Stream(stream).for_each_block(member.size, |_| Ok(()));
        }
        self.scratch.rewind()?;
        Bytes::Stream(&mut head.chain(stream))
            .for_each_block(member.size, |block| self.scratch.write_all(block))?;
        self.scratch.set_len(member.size)?;
        self.contents.add_binary(&member.path, &self.scratch);
        Ok(())
    }
}

impl Sink for Inspector {
    fn put(&mut self, member: &Member, bytes: Bytes) -> Result<()> {
        match (&member.kind, bytes) {
            (Kind::File, Bytes::Stream(stream)) => self.put_stream(member, stream)?,
            (Kind::File, Bytes::OnDisk(found)) => {
                let mut file = fs_err::File::open(&found.source)?;
                if is_code(&self.contents.read_head(member, &mut file)?) {
                    self.contents.add_binary(&member.path, file.file());
                }
            }
            (Kind::Symlink { target }, _) => self.contents.linking.add_symlink(&member.path, target),
            (Kind::HardLink { target }, _) => self.contents.linking.add_hard_link(&member.path, target),
            (Kind::Directory | Kind::Special, _) => {}
        }
        Ok(())
    }
}

impl Contents {
    pub fn findings(&self, family: &Family, version: &RocmVersion) -> Vec<Diagnostic> {
        let mut findings = self.library_findings();
        findings.extend(self.version_finding(version));
        findings.extend(self.gpu_findings(family));
        findings
    }

    fn read_head(&mut self, member: &Member, bytes: &mut dyn Read) -> Result<Vec<u8>> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        bytes.take(HEAD_BYTES).read_to_end(&mut head)?;
        match member.path.as_str() {
            VERSION_FILE => self.version = Some(String::from_utf8_lossy(&head).trim().to_owned()),
            build_manifest::PATH => {
                self.is_split = build_manifest::enables_kpack(head.chain(bytes), member.path.as_ref())?;
            }
            _ => {}
        }
        Ok(head)
    }

    fn add_binary(&mut self, path: &TreePath, file: &File) {
        match ElfFacts::read(file) {
            Ok(Some(facts)) => self.linking.add_file(path, facts),
            Ok(None) => {}
            Err(error) => return self.broken.push(Detail::about(path, error)),
        }
        let code = GpuCode::read(file, &tables::GPUS);
        if !code.as_ref().is_ok_and(GpuCode::is_empty) {
            self.gpu_code.insert(path.clone(), code);
        }
    }

    fn library_findings(&self) -> Vec<Diagnostic> {
        let (mut missing, mut unreached) = (Vec::new(), Vec::new());
        for (path, facts) in self.linking.dynamic_files() {
            for soname in &facts.needed {
                let list = match self.linking.reach(path, facts, soname) {
                    Reach::OnRunPath => continue,
                    Reach::NotInTree if is_system_library(soname, facts.machine) => continue,
                    Reach::NotInTree => &mut missing,
                    Reach::OffRunPath => &mut unreached,
                };
                list.push(Detail::from(format!("{path} needs {soname}")).path(path).name(soname));
            }
        }
        let findings = [
            Diagnostic::new(
                codes::UNRESOLVED_LIBRARY,
                "files need libraries that neither the tarball nor the system has",
            )
            .details(missing)
            .help("add the artifacts that hold them"),
            Diagnostic::new(
                codes::LIBRARY_OFF_RUN_PATH,
                "files find libraries of the tarball only by LD_LIBRARY_PATH",
            )
            .details(unreached),
            Diagnostic::new(codes::BROKEN_ELF, "files begin as ELF files do, but cannot be read as such")
                .details(self.broken.clone())
                .help("build them again; for a test's fixture, pass `--allow broken-elf`"),
        ];
        findings.into_iter().filter_map(Diagnostic::if_any).collect()
    }

    fn version_finding(&self, wanted: &RocmVersion) -> Option<Diagnostic> {
        let agrees =
            |text: &str| text.parse().is_ok_and(|found: RocmVersion| found.release() == wanted.release());
        let found = self.version.as_ref().filter(|found| !agrees(found))?;
        let cause = format!("it says {found:?}, and the tarball is named {wanted}");
        Some(Diagnostic::new(codes::VERSION_DIFFERS, cause).at(Place::file(VERSION_FILE)))
    }

    /// TheRock builds generic artifacts for every GPU, and sanitized code for one mode of each. It also leaves projects
    /// and kernels out for the GPUs that cannot run them, so a gap is not an error.
    fn gpu_findings(&self, family: &Family) -> Vec<Diagnostic> {
        let root = "/".parse().expect("it is absolute");
        let (wanted, rules) = (&family.targets, &Rules::default());
        let proof = Proof { wanted, rules, prefix: &root, table: &tables::GPUS, accepts_any_mode: true };
        let reword = |finding: Diagnostic| {
            let (severity, help) = match finding.code.parse().ok()? {
                codes::GPU_CODE_PACKED => return None,
                codes::GPU_CODE_UNREADABLE => {
                    (Severity::Error, Some("build or fetch its artifact again".to_owned()))
                }
                codes::GPU_TARGET_EXTRA => (Severity::Note, None),
                _ => (Severity::Warning, Some(format!("if it should work on {}, rebuild it", family.name))),
            };
            Some(Diagnostic { severity, help, ..finding })
        };
        proof.check(&self.gpu_code).into_iter().filter_map(reword).collect()
    }
}
