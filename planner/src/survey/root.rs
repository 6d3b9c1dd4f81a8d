//! The few files of a root file system that tell what it is and what it can load. Nothing in it is run.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use components::scan::Tree;
use formats::read::{Kind, Package, Unpacker};
use regex::regex;
use rocpack_core::TreePath;
use rpath_fixer::ElfFacts;

pub struct Root(Tree);

/// Whether `path` is, or leads to, something that a [`Root`] is asked about.
fn is_wanted(path: &str) -> bool {
    regex!(
        r"(?x)^(
            usr | etc(/os-release|/alternatives(/python3)?)?
            | (usr/)?lib(64)?(/[^/]+-linux-[^/]+)?(/os-release|/[^/]+\.so(\.[^/]+)?)?
            | (usr/)?bin(/python3[0-9.t]*|/dpkg-deb)?
            | var(/lib(/dpkg(/info(/[^/]+\.list)?)?)?)?
        )$"
    )
    .is_match(path)
}

/// Whether the loader looks in `folder` by itself.
fn is_library_folder(folder: &str) -> bool {
    regex!(r"^/?(usr/)?lib(64)?(/[^/]+-linux-[^/]+)?$").is_match(folder)
}

impl Root {
    /// `path` is a folder or a tar archive. What is needed of an archive is unpacked into `scratch`.
    pub fn open(path: &Path, scratch: &Path) -> Result<Self> {
        let folder = if path.is_dir() { path } else { unpack(path, scratch).map(|()| scratch)? };
        let wanted = |below: &Path| below.to_str().is_some_and(is_wanted);
        Ok(Self(Tree::scan_where(folder, &TreePath::default(), wanted)?))
    }

    fn text(&self, path: &str) -> Option<String> {
        let bytes = self.0.follow(path)?.1.file()?.read().ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn os_release(&self, key: &str) -> Option<String> {
        let text = self.text("etc/os-release").or_else(|| self.text("usr/lib/os-release"))?;
        let value = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))?;
        Some(value.trim().trim_matches(['"', '\'']).to_owned())
    }

    /// The name of the file that the program `name` turns out to be, and its facts if it is an ELF file.
    pub fn program(&self, name: &str) -> Option<(&str, Option<&ElfFacts>)> {
        let (path, entry) = self.0.follow(&format!("usr/bin/{name}"))?;
        Some((path.file_name(), entry.elf()))
    }

    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(path, _)| path.folder() == "usr/bin").map(|(path, _)| path.file_name())
    }

    /// By soname, for the processor of its C library. Where it has two, that is the one with 64 bits.
    pub fn libraries(&self) -> BTreeMap<&str, &ElfFacts> {
        let paths = self.0.iter().map(|(path, _)| path).filter(|path| is_library_folder(path.folder()));
        let found = paths.filter_map(|path| Some((path.file_name(), self.0.follow(path.as_str())?.1.elf()?)));
        let found: Vec<_> = found.filter(|(name, facts)| facts.soname.as_deref() == Some(name)).collect();
        let of_libc = found.iter().filter(|(name, _)| *name == "libc.so.6").map(|(_, facts)| facts.machine);
        let machine = of_libc.max_by_key(|machine| machine.is_64_bit);
        found.into_iter().filter(|(_, facts)| Some(facts.machine) == machine).collect()
    }

    /// By file name, the Debian package that has each file in the loader's folders.
    pub fn debian_packages(&self) -> HashMap<String, &str> {
        let mut packages = HashMap::new();
        for (list, _) in self.0.iter().filter(|(path, _)| path.folder() == "var/lib/dpkg/info") {
            let package = list.file_name().trim_end_matches(".list").split(':').next().unwrap_or_default();
            let text = self.text(list.as_str()).unwrap_or_default();
            let files = text.lines().filter_map(|line| line.rsplit_once('/'));
            let libraries = files.filter(|(folder, _)| is_library_folder(folder));
            packages.extend(libraries.map(|(_, name)| (name.to_owned(), package)));
        }
        packages
    }
}

fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let mut unpacker = Unpacker::new(folder)?;
    Package::open(archive)?.visit(|member, body| match &member.kind {
        Kind::HardLink { target } if !is_wanted(target.as_str()) => Ok(()),
        _ if is_wanted(member.path.as_str()) => unpacker.write(member, body),
        _ => Ok(()),
    })
}
