//! One of TheRock's distributions, and the two things that are made of it: a wheel or an sdist, and a source tree.

use std::path::Path;

use anyhow::Result;
use formats::model::wheel::is_valid_name;
use formats::model::wheel::{ROOT_IS_PURELIB, WheelName, normalized};
use formats::model::{Artifact, Body, Compression, Contents, Entry, Format, Metadata, Version};
use formats::read::{Kind, Member};
use formats::write::wheel::core_metadata;
use itertools::Itertools;
use planner::wheel;
use rocpack_core::TreePath;
use rocpack_core::save::{Owner, Staging};

use super::templates::Part;
use crate::stream::{BodyReader, Bytes, FolderWriter, Merge, Placement, member};

pub struct Distribution {
    pub part: Part,
    /// With its GPU target or family, if it has one.
    pub name: String,
    /// The folder below `dist` for one that each family has under the same name.
    pub subfolder: Option<String>,
    /// By their paths in the template.
    pub template: Vec<Entry>,
    /// By their paths in site-packages.
    pub payload: Vec<Entry>,
    /// By name, the function of the template's `_cli` that each calls.
    pub commands: Vec<(String, String)>,
    /// What it adds to its name and version.
    pub metadata: Metadata,
}

/// What all distributions of a run have in common.
pub struct Common<'a> {
    pub version: &'a str,
    pub platform: &'a str,
    pub compression: Compression,
    pub mtime: u64,
}

impl Distribution {
    pub fn into_artifact(self, common: &Common, index: usize) -> Result<(Artifact, Contents)> {
        let (name, version) = (normalized(&self.name), common.version.to_owned());
        let mut metadata = Metadata {
            name: name.clone(),
            version: Version { upstream: version.clone(), ..Version::default() },
            ..self.metadata.clone()
        };
        let (file_name, format, mut entries) = if self.part == Part::Meta {
            let stem = format!("{name}-{version}");
            (
                format!("{stem}{}", Format::Tgz.extension()),
                Format::Tgz,
                self.sdist(&stem.parse()?, &metadata)?,
            )
        } else {
            let (python, abi, platform) = ("py3".into(), "none".into(), common.platform.to_owned());
            let wheel = WheelName { name: name.clone(), version, build: None, python, abi, platform };
            let scripts = self.add_commands(&wheel, &mut metadata)?;
            let mut entries = self.wheel();
            let top_level = entries.iter().filter_map(|entry| entry.path.as_str().split('/').next());
            metadata
                .control_files
                .insert("top_level.txt".into(), top_level.unique().sorted().join("\n") + "\n");
            entries.extend(scripts);
            metadata.add_field(ROOT_IS_PURELIB, "true");
            metadata.architecture = wheel.architecture().to_owned();
            (wheel.to_string(), Format::Wheel, entries)
        };
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let compression =
            if format == Format::Wheel { common.compression } else { Compression::default().for_tarball() };
        let artifact = Artifact {
            compression,
            mtime: common.mtime,
            ..Artifact::plain(file_name, format, metadata, index)
        };
        Ok((
            Artifact { prefix: "/".parse().map_err(anyhow::Error::msg)?, ..artifact },
            Contents { package: name, mtime: common.mtime, entries },
        ))
    }

    /// Declares entry points. uv refuses one with a name such as `amdclang++`, so that is returned as a script.
    fn add_commands(&self, wheel: &WheelName, metadata: &mut Metadata) -> Result<Vec<Entry>> {
        let (module, mut lines, mut scripts) =
            (format!("{}._cli", self.part.code()), String::new(), Vec::new());
        for (name, function) in &self.commands {
            if is_valid_name(name) {
                lines += &format!("{name} = {module}:{function}\n");
            } else {
                let text = format!(
                    "#!python\nimport sys\nfrom {module} import {function}\nsys.exit({function}())\n"
                );
                scripts.push(planner::wheel::member(wheel.script_path(name)?, true, Body::generated(text)));
            }
        }
        if !lines.is_empty() {
            metadata.control_files.insert("entry_points.txt".into(), format!("[console_scripts]\n{lines}"));
        }
        Ok(scripts)
    }

    fn wheel(self) -> Vec<Entry> {
        // Without kpack, each family's libraries have a Python package of their own.
        let package = self.name.replace('-', "_");
        let code = self.template.into_iter().filter(|_| self.part != Part::Device).filter_map(|entry| {
            let below = entry.path.as_str().strip_prefix("src/")?.strip_prefix(self.part.code())?;
            Some(Entry { path: format!("{package}{below}").parse().ok()?, ..entry })
        });
        code.chain(self.payload).collect()
    }

    fn sdist(self, top: &TreePath, metadata: &Metadata) -> Result<Vec<Entry>> {
        let mut metadata = metadata.clone();
        // Its `setup.py` chooses them, from the GPU that it finds.
        metadata.add_field("Dynamic", "Requires-Dist\nProvides-Extra");
        let pkg_info = wheel::member("PKG-INFO".parse()?, false, Body::generated(core_metadata(&metadata)));
        Ok(self
            .template
            .into_iter()
            .chain([pkg_info])
            .map(|entry| Entry { path: top.join(&entry.path), ..entry })
            .collect())
    }

    pub fn source_folder(&self) -> String {
        [Some(&self.name), self.subfolder.as_ref()].into_iter().flatten().join("-")
    }

    /// Stages the `folder` in which TheRock's `setup.py` would build it.
    pub fn stage_source_tree(&self, folder: &Path, mtime: u64) -> Result<Staging> {
        let staging = Staging::replacing(folder, &SourceTree, &())?.shared();
        let mut merge = Merge::new(FolderWriter::new(staging.path(), Placement::Copy)?);
        let (origin, platform) = (self.name.as_str().into(), "platform".parse::<TreePath>()?);
        let payload = self.payload.iter().map(|entry| (platform.join(&entry.path), entry));
        for (path, entry) in self.template.iter().map(|entry| (entry.path.clone(), entry)).chain(payload) {
            let Some(body) = entry.body() else { continue };
            let file = Member { mode: entry.mode, size: body.size, ..member(path, Kind::File, mtime) };
            merge.add(&origin, &file, Bytes::Stream(&mut BodyReader::new(body)))?;
        }
        merge.finish()?.finish()?;
        Ok(staging)
    }
}

/// A folder that this command or TheRock's script has filled, which its generated `_dist_info.py` shows.
pub struct SourceTree;

impl Owner for SourceTree {
    fn record(&self) -> Option<&str> {
        None
    }

    fn files(&self, folder: &Path) -> impl Fn(&Path) -> bool {
        let packages = std::fs::read_dir(folder.join("src")).into_iter().flatten().flatten();
        let mut texts =
            packages.filter_map(|package| std::fs::read_to_string(package.path().join("_dist_info.py")).ok());
        let is_generated = texts.any(|text| text.contains("\nTHIS_PACKAGE_ENTRY = "));
        move |_| is_generated
    }
}
