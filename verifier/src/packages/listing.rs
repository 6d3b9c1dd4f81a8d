//! What a package's payload holds. Reading it takes a while, so it is cached by the package's digest.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek};

use anyhow::Result;
use components::gpu::kpack::{self, KpackFile};
use formats::read::{Kind, Member, Package, file_size};
use rocpack_core::TreePath;
use rocpack_core::event::Progress;
use rpath_fixer::{ElfFacts, ElfKind, Machine, main_machine};
use sandbox::cache::{Cache, Key};
use serde::{Deserialize, Serialize};

const REQUIREMENTS_LIMIT: u64 = 1 << 20;
/// Where the formats of one release differ, and no program looks.
const FORMAT_SPECIFIC: [&str; 4] = ["share/doc/", "share/licenses/", "share/lintian/", "lib/.build-id/"];

#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    pub members: Vec<Member>,
    /// The programs and libraries that this machine's loader must be able to load.
    pub binaries: BTreeMap<TreePath, Binary>,
    /// Its split binaries and their archives.
    pub kpack_files: BTreeMap<TreePath, KpackFile>,
    /// The processor that most of its programs are for, if it is not this machine's.
    pub foreign_machine: Option<String>,
    /// The text of its pip requirements files.
    pub requirements: BTreeMap<TreePath, String>,
    /// The program that each executable script names, with `env` seen through.
    pub interpreters: BTreeMap<TreePath, String>,
    /// Equal for packages that install the same files, whatever their formats.
    pub content_digest: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Binary {
    pub is_program: bool,
    pub interpreter: Option<String>,
    pub soname: Option<String>,
    pub needed: Vec<String>,
}

struct Reader {
    listing: Listing,
    elf_files: BTreeMap<TreePath, ElfFacts>,
    /// Each file's mode and digest, and each link's target.
    contents: BTreeMap<TreePath, String>,
    /// Reading an ELF file takes seeking, so it is copied here.
    spool: File,
}

impl Listing {
    pub fn of(package: &Package, sha256: &str, cache: &Cache, progress: &Progress) -> Result<Self> {
        let key = Key::of(("listing", env!("CARGO_PKG_VERSION"), sha256));
        if let Some(listing) = cache.load(&key) {
            progress.advance(file_size(&package.path));
            return Ok(listing);
        }
        let (elf_files, contents, spool) =
            (BTreeMap::new(), BTreeMap::new(), tempfile::tempfile_in(cache.folder())?);
        let mut reader = Reader { listing: Self::default(), elf_files, contents, spool };
        package.visit_counting(progress, |member, body| reader.add(member, body))?;
        let listing = reader.finish();
        cache.store(&key, "file lists of packages", &listing)?;
        Ok(listing)
    }
}

impl Reader {
    fn add(&mut self, member: &Member, body: &mut dyn Read) -> Result<()> {
        self.listing.members.push(member.clone());
        let content = match &member.kind {
            Kind::File => Some(format!("{:o} {}", member.mode, self.read_file(member, body)?)),
            Kind::Symlink { target } => Some(format!("-> {target}")),
            Kind::HardLink { target } => {
                // In another folder, the same run path leads elsewhere.
                self.elf_files
                    .extend(self.elf_files.get(target).map(|facts| (member.path.clone(), facts.clone())));
                self.contents.get(target).cloned()
            }
            Kind::Directory | Kind::Special => None,
        };
        self.contents.extend(content.map(|content| (member.path.clone(), content)));
        Ok(())
    }

    fn read_file(&mut self, member: &Member, body: &mut dyn Read) -> Result<blake3::Hash> {
        let (path, name) = (member.path.clone(), member.path.file_name());
        let is_requirements = name.contains("requirements") && name.ends_with(".txt");
        let (mut head, mut digest) = (Vec::new(), blake3::Hasher::new());
        body.take(if is_requirements { REQUIREMENTS_LIMIT } else { 256 }).read_to_end(&mut head)?;
        if head.starts_with(b"\x7fELF") || kpack::is_archive(&head) {
            self.spool.set_len(0).and_then(|()| self.spool.rewind())?;
            std::io::copy(
                &mut std::io::BufReader::with_capacity(256 << 10, head.chain(body)),
                &mut self.spool,
            )?;
            let facts = loadable(member, &self.spool);
            if kpack::is_archive(&head) || facts.as_ref().is_some_and(|facts| facts.has_kpack_ref) {
                self.listing
                    .kpack_files
                    .extend(KpackFile::read(&self.spool).map(|file| (path.clone(), file)));
            }
            self.elf_files.extend(facts.map(|facts| (path, facts)));
            self.spool.rewind()?;
            return Ok(digest.update_reader(&self.spool)?.finalize());
        }
        if is_requirements {
            self.listing.requirements.insert(path, String::from_utf8_lossy(&head).into_owned());
        } else if member.mode & 0o111 != 0 {
            self.listing.interpreters.extend(interpreter_of(&head).map(|program| (path, program)));
        }
        Ok(digest.update(&head).update_reader(body)?.finalize())
    }

    fn finish(mut self) -> Listing {
        let machine = main_machine(self.elf_files.values()).filter(|machine| *machine != this_machine());
        let is_program = |facts: &ElfFacts| facts.kind == ElfKind::Executable;
        // Where a package is wholly of another processor than it declares, the loader gets to say so.
        let is_mislabelled = machine.is_some() && self.elf_files.values().any(is_program);
        self.elf_files.retain(|_, facts| is_mislabelled || facts.machine == this_machine());
        let binaries = self.elf_files.into_iter().map(|(path, facts)| {
            let (is_program, ElfFacts { interpreter, soname, needed, .. }) = (is_program(&facts), facts);
            (path, Binary { is_program, interpreter, soname, needed })
        });
        self.contents.retain(|path, _| !FORMAT_SPECIFIC.iter().any(|folder| path.as_str().contains(folder)));
        Listing {
            binaries: binaries.collect(),
            foreign_machine: machine.map(|machine| machine.to_string()),
            content_digest: Key::of(&self.contents).to_string(),
            ..self.listing
        }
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

/// The facts of an ELF file, if it is a program or a library.
fn loadable(member: &Member, file: &File) -> Option<ElfFacts> {
    let facts = ElfFacts::read(file).unwrap_or_else(|_| {
        // The loader will say what is wrong with it, unless it is only some test's data.
        let is_meant_to_load = member.mode & 0o111 != 0 || member.path.file_name().contains(".so");
        is_meant_to_load.then(|| ElfFacts::new(ElfKind::Library, this_machine()))
    });
    facts.filter(|facts| facts.kind.takes_run_path())
}

pub fn this_machine() -> Machine {
    if cfg!(target_arch = "aarch64") { Machine::AARCH64 } else { Machine::X86_64 }
}
