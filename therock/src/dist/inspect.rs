//! Judges the members of a tarball on their way into it.
//!
//! ELF headers and bundle indexes point all over their file. So a streamed binary is also copied into one
//! nameless scratch file, which the next one overwrites.

use std::fs::File;
use std::io;
use std::io::{Read, Seek};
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
use crate::linking::{Linking, Reach};
use crate::stream::{Bytes, Sink, TarWriter, Tee};
use crate::version::RocmVersion;

const HEAD_BYTES: u64 = 64;

pub struct Inspector {
    tar: TarWriter,
    scratch: File,
    seen: Seen,
}

struct Seen {
    linking: Linking,
    gpu_code: Holders,
    broken: Vec<Detail>,
    version: Option<String>,
}

impl Inspector {
    pub fn new(tar: TarWriter, scratch_folder: &Path) -> Result<Self> {
        let linking = Linking::new(&Prefix::default());
        let seen = Seen { linking, gpu_code: Holders::new(), broken: vec![], version: None };
        Ok(Self { tar, scratch: tempfile::tempfile_in(scratch_folder)?, seen })
    }

    pub fn finish(self, family: &Family, version: &RocmVersion) -> (TarWriter, Vec<Diagnostic>) {
        let mut findings = self.seen.library_findings();
        findings.extend(self.seen.version_finding(version));
        findings.extend(self.seen.gpu_findings(family));
        (self.tar, findings)
    }

    fn put_stream(&mut self, member: &Member, stream: &mut dyn Read) -> Result<()> {
        let head = self.seen.read_head(member, stream)?;
        let mut whole = head.as_slice().chain(stream);
        if !is_code(&head) {
            return self.tar.put(member, Bytes::Stream(&mut whole));
        }
        self.scratch.rewind()?;
        self.tar.put(member, Bytes::Stream(&mut Tee { source: whole, copy: &self.scratch }))?;
        self.scratch.set_len(member.size)?;
        self.seen.add_binary(&member.path, &self.scratch);
        Ok(())
    }
}

impl Sink for Inspector {
    fn put(&mut self, member: &Member, mut bytes: Bytes) -> Result<()> {
        match (&member.kind, &mut bytes) {
            (Kind::File, Bytes::Stream(stream)) => return self.put_stream(member, stream),
            (Kind::File, Bytes::OnDisk(found)) => {
                let mut file = fs_err::File::open(&found.source)?;
                if is_code(&self.seen.read_head(member, &mut file)?) {
                    self.seen.add_binary(&member.path, file.file());
                }
            }
            (Kind::Symlink { target }, _) => self.seen.linking.add_symlink(&member.path, target),
            (Kind::HardLink { target }, _) => self.seen.linking.add_hard_link(&member.path, target),
            (Kind::Directory | Kind::Special, _) => {}
        }
        self.tar.put(member, bytes)
    }
}

impl Seen {
    fn read_head(&mut self, member: &Member, bytes: &mut dyn Read) -> io::Result<Vec<u8>> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        bytes.take(HEAD_BYTES).read_to_end(&mut head)?;
        if member.path.as_str() == VERSION_FILE {
            self.version = Some(String::from_utf8_lossy(&head).trim().to_owned());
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

    /// A family's tarball holds generic artifacts, which are built for every GPU, and files that kpack has split.
    fn gpu_findings(&self, family: &Family) -> Vec<Diagnostic> {
        let root = "/".parse().expect("it is absolute");
        let proof =
            Proof { wanted: &family.targets, rules: &Rules::default(), prefix: &root, table: &tables::GPUS };
        let reword = |finding: Diagnostic| match finding.code.parse().ok()? {
            codes::GPU_CODE_PACKED => None,
            // ROCm's libraries build some kernels only for the GPUs that have the instructions.
            codes::GPU_TARGET_PARTIAL => {
                Some(Diagnostic { severity: Severity::Warning, help: None, ..finding })
            }
            codes::GPU_TARGET_EXTRA => Some(Diagnostic { severity: Severity::Note, help: None, ..finding }),
            code => {
                let help =
                    format!("rebuild it for {}; if this is meant, pass `--allow {}`", family.name, code.name);
                Some(finding.help(help))
            }
        };
        proof.judge(&self.gpu_code).into_iter().filter_map(reword).collect()
    }
}
