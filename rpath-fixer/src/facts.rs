//! What a packager needs to know of an ELF file, from its headers and the loader's tables.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use object::elf;
use serde::Serialize;

use crate::elf::{Dynamic, Image, Versions};
use crate::symbols::imports_any;
use crate::{Error, Machine, ReadAt, RunPath};

/// How the sonames of glibc's and musl's loaders start.
const LOADER_SONAMES: [&str; 6] = ["ld-linux", "ld.so.", "ld64.so.", "ld-musl-", "libc.musl-", "libc.so"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ElfKind {
    /// A dynamically linked program, position-independent or not.
    Executable,
    /// A shared library or a plug-in.
    Library,
    /// A program that no loader starts, static-pie ones included.
    StaticExecutable,
    /// The dynamic loader itself.
    Loader,
    Object,
    /// Debug information that was split from its program.
    Debug,
    GpuCode,
    Other,
}

impl ElfKind {
    /// The other kinds have no use for a run path, and some crash at start if given one.
    pub fn takes_run_path(self) -> bool {
        matches!(self, Self::Executable | Self::Library)
    }
}

impl fmt::Display for ElfKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Executable => "a dynamic executable",
            Self::Library => "a shared library",
            Self::StaticExecutable => "a static executable",
            Self::Loader => "the dynamic loader",
            Self::Object => "an object file",
            Self::Debug => "a debug file",
            Self::GpuCode => "GPU code",
            Self::Other => "an ELF file that is no program or library",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ElfFacts {
    pub kind: ElfKind,
    pub machine: Machine,
    pub interpreter: Option<String>,
    pub soname: Option<String>,
    pub needed: Vec<String>,
    /// The symbol versions needed, by soname.
    pub version_needs: BTreeMap<String, Vec<String>>,
    /// The symbol versions defined, less the entry that only repeats the soname.
    pub version_definitions: Vec<String>,
    pub run_path: Option<RunPath>,
    /// In lower-case hexadecimal.
    pub build_id: Option<String>,
    pub has_debug_info: bool,
    pub has_gnu_hash: bool,
    /// Whether the loader must make the stack executable for it.
    pub needs_executable_stack: bool,
    /// `e_flags`, in which GPU code names its target.
    pub flags: u32,
    /// Where `.hip_fatbin` lies in the file.
    pub fatbin: Option<Range<u64>>,
    /// Whether `.rocm_kpack_ref` says that the GPU code is kept in another file.
    pub has_kpack_ref: bool,
    /// Whether it imports `dlopen` or `dlmopen`, and so may search its run path for more than `needed`.
    #[serde(skip)]
    pub calls_dlopen: bool,
    /// Whether it ends with data that no header describes, so that it cannot grow.
    #[serde(skip)]
    pub has_appended_data: bool,
}

impl ElfFacts {
    /// `None` if `source` is not an ELF file.
    pub fn read(source: &(impl ReadAt + ?Sized)) -> Result<Option<Self>, Error> {
        let Some(image) = Image::read(&source)? else { return Ok(None) };
        let mut facts = Self::of(&image)?;
        if facts.kind.takes_run_path() {
            // A file whose symbols cannot be read may import anything.
            facts.calls_dlopen = imports_any(&image, &["dlopen", "dlmopen"]).unwrap_or(true);
            facts.has_appended_data = image.has_appended_data()?;
        }
        Ok(Some(facts))
    }

    pub fn run_path_entries(&self) -> &[String] {
        self.run_path.as_ref().map_or(&[], |run_path| &run_path.entries)
    }

    /// The facts of a file that has and needs nothing.
    pub fn new(kind: ElfKind, machine: Machine) -> Self {
        Self {
            kind,
            machine,
            interpreter: None,
            soname: None,
            needed: Vec::new(),
            version_needs: BTreeMap::new(),
            version_definitions: Vec::new(),
            run_path: None,
            build_id: None,
            has_debug_info: false,
            has_gnu_hash: false,
            needs_executable_stack: false,
            flags: 0,
            fatbin: None,
            has_kpack_ref: false,
            calls_dlopen: false,
            has_appended_data: false,
        }
    }

    /// Leaves out the last two facts, which the editor does not need.
    pub(crate) fn of(image: &Image) -> Result<Self, Error> {
        let mut facts = Self::new(ElfKind::Other, image.machine());
        facts.flags = image.header.flags;
        facts.build_id = image.build_id()?.map(|id| id.iter().map(|byte| format!("{byte:02x}")).collect());
        facts.read_sections(image)?;
        facts.kind = match image.header.kind {
            _ if image.machine().is_gpu() => ElfKind::GpuCode,
            _ if image.is_debug_file() => ElfKind::Debug,
            elf::ET_REL => ElfKind::Object,
            elf::ET_EXEC | elf::ET_DYN => match Dynamic::read(image)? {
                Some(dynamic) => {
                    facts.read_dynamic(image, &dynamic)?;
                    facts.dynamic_kind(image, &dynamic)
                }
                None if image.loads().next().is_some() => ElfKind::StaticExecutable,
                None => ElfKind::Other,
            },
            _ => ElfKind::Other,
        };
        Ok(facts)
    }

    fn read_sections(&mut self, image: &Image) -> Result<(), Error> {
        let Some(mut names) = image.section_names() else { return Ok(()) };
        for section in image.sections.iter().filter(|section| !section.bytes().is_empty()) {
            match names.bytes(section.name.into())? {
                b".debug_info" | b".zdebug_info" => self.has_debug_info = true,
                b".hip_fatbin" => self.fatbin = Some(section.bytes()),
                b".rocm_kpack_ref" => self.has_kpack_ref = true,
                _ => {}
            }
        }
        Ok(())
    }

    fn read_dynamic(&mut self, image: &Image, dynamic: &Dynamic) -> Result<(), Error> {
        let mut strings = dynamic.strings(image);
        self.interpreter = image.interpreter()?;
        self.has_gnu_hash = dynamic.value(elf::DT_GNU_HASH).is_some();
        // On x86, a file that does not say gets an executable stack.
        let by_default = [Machine::X86_64, Machine::I386].contains(&self.machine);
        self.needs_executable_stack =
            image.segment(elf::PT_GNU_STACK).map_or(by_default, |stack| stack.flags & elf::PF_X.0 != 0);
        self.needed =
            dynamic.values(elf::DT_NEEDED).map(|name| strings.text(name)).collect::<Result<_, _>>()?;
        self.soname = dynamic.value(elf::DT_SONAME).map(|index| strings.text(index)).transpose()?;
        self.run_path = dynamic.run_path(&mut strings)?;

        let versions = Versions::read(image, dynamic)?;
        for (library, names) in versions.needs {
            let needs = self.version_needs.entry(strings.text(library)?).or_default();
            for name in names {
                needs.push(strings.text(name)?);
            }
        }
        let definitions = versions.definitions.iter().filter(|definition| !definition.is_base);
        for &name in definitions.filter_map(|definition| definition.names.first()) {
            self.version_definitions.push(strings.text(name)?);
        }
        Ok(())
    }

    fn dynamic_kind(&self, image: &Image, dynamic: &Dynamic) -> ElfKind {
        // Older linkers do not flag a PIE, but they give DT_DEBUG to programs only.
        let is_program = image.header.kind == elf::ET_EXEC
            || dynamic.value(elf::DT_FLAGS_1).is_some_and(|flags| flags & elf::DF_1_PIE.0 != 0)
            || (self.soname.is_none() && dynamic.value(elf::DT_DEBUG).is_some());
        let stands_alone = self.interpreter.is_none() && self.needed.is_empty();
        let is_named_loader = |soname: &String| LOADER_SONAMES.iter().any(|start| soname.starts_with(start));
        match (is_program, stands_alone) {
            (true, true) => ElfKind::StaticExecutable,
            (true, false) => ElfKind::Executable,
            (false, true) if self.soname.as_ref().is_some_and(is_named_loader) => ElfKind::Loader,
            (false, _) => ElfKind::Library,
        }
    }
}
