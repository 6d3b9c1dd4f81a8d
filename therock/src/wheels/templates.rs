//! TheRock's own Python code, which is read from the user's checkout, and the `_dist_info.py` that it is given.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use components::scan::Tree;
use formats::model::{Body, Entry};
use itertools::Itertools;
use planner::wheel::{self, python_literal as literal};
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, Place, TreePath, codes, text_file};

const DIST_INFO: &str = "_dist_info.py";
const DIST_INFO_TEMPLATE: &str = "rocm/src/rocm_sdk/_dist_info.py";

/// One of TheRock's distributions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Meta,
    Core,
    Profiler,
    Libraries,
    Device,
    Devel,
}

impl Part {
    /// Its key in `ALL_PACKAGES`, its name and that of its template, and its Python package.
    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Meta => ["meta", "rocm", "rocm_sdk"],
            Self::Core => ["core", "rocm-sdk-core", "rocm_sdk_core"],
            Self::Profiler => ["profiler", "rocm-profiler", "rocm_profiler"],
            Self::Libraries => ["libraries", "rocm-sdk-libraries", "rocm_sdk_libraries"],
            Self::Device => ["device", "rocm-sdk-device", "rocm_sdk_device"],
            Self::Devel => ["devel", "rocm-sdk-devel", "rocm_sdk_devel"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[1]
    }

    pub fn code(self) -> &'static str {
        self.names()[2]
    }
}

/// The GPU targets, or without kpack the families, that a build has on each platform.
#[derive(Clone, Default)]
pub struct Gpus {
    pub linux: BTreeSet<String>,
    pub windows: BTreeSet<String>,
    /// Those of either platform, or of the artifacts if neither was given.
    pub all: BTreeSet<String>,
}

pub struct Templates<'a> {
    pub folder: &'a Path,
    pub version: &'a str,
    pub suffix: &'a str,
    pub is_split: bool,
}

impl Templates<'_> {
    /// All files of a template, by their paths in it. `family` is the one that the distribution is for.
    pub fn read(&self, part: Part, gpus: &Gpus, family: Option<&str>) -> Result<Vec<Entry>> {
        let [key, name, code] = part.names();
        let folder = self.require(name)?;
        // The sdist is built by its script, and the wheels' console scripts call their `_cli`.
        match part {
            Part::Meta => self.require(&format!("{name}/setup.py")),
            Part::Core | Part::Profiler => self.require(&format!("{name}/src/{code}/_cli.py")),
            Part::Libraries | Part::Device | Part::Devel => self.require(name),
        }?;
        let is_source = |path: &Path| !path.ends_with("__pycache__") && !path.ends_with(DIST_INFO);
        let mut files = Vec::new();
        for (path, entry) in Tree::scan_where(&folder, &TreePath::default(), is_source)?.iter() {
            if !entry.is_directory() {
                let mut bytes = fs_err::read(folder.join(path))?;
                // A checkout on Windows has CR LF.
                if let Ok(text) = str::from_utf8(&bytes) {
                    bytes = text.replace("\r\n", "\n").into_bytes();
                }
                files.push(wheel::member(path.clone(), entry.is_executable(), Body::generated(bytes)));
            }
        }
        let mut text = self.dist_info(gpus)?;
        text += &format!("THIS_TARGET_FAMILY = {}\n", family.map_or("None".to_owned(), literal));
        text += &format!("THIS_PACKAGE_ENTRY = ALL_PACKAGES[{}]\n", literal(key));
        if part == Part::Device {
            text += &format!(
                "LIBRARIES_PY_PACKAGE_NAME = {}\n",
                literal(&self.payload_folder(Part::Libraries.name()))
            );
        }
        files.push(wheel::member(format!("src/{code}/{DIST_INFO}").parse()?, false, Body::generated(text)));
        Ok(files)
    }

    pub fn payload_folder(&self, distribution: &str) -> String {
        format!("_{}{}", distribution.replace('-', "_"), self.suffix)
    }

    fn dist_info(&self, gpus: &Gpus) -> Result<String> {
        let template = text_file::read(&self.require(DIST_INFO_TEMPLATE)?)?;
        let mut lines = template.lines().map(str::to_owned).collect_vec();
        lines.push(format!("__version__ = {}", literal(self.version)));
        lines.push(format!("PY_PACKAGE_SUFFIX_NONCE = {}", literal(self.suffix)));
        if self.is_split {
            let name = literal(Part::Libraries.name());
            lines.push(format!("ALL_PACKAGES[\"libraries\"].dist_package_template = {name}"));
        }
        let default = gpus.linux.intersection(&gpus.windows).chain(&gpus.all).next();
        lines.extend(default.map(|target| format!("DEFAULT_TARGET_FAMILY = {}", literal(target))));
        for (list, targets) in [("AVAILABLE", &gpus.all), ("LINUX", &gpus.linux), ("WINDOWS", &gpus.windows)]
        {
            lines.extend(
                targets.iter().map(|target| format!("{list}_TARGET_FAMILIES.append({})", literal(target))),
            );
        }
        Ok(lines.join("\n") + "\n")
    }

    fn require(&self, path: &str) -> Result<std::path::PathBuf> {
        let file = self.folder.join(path);
        if !file.exists() {
            let missing = Diagnostic::new(codes::MISSING_TEMPLATE, "this template does not exist");
            return Err(Refusal::usage(missing.at(Place::file(file.display()))));
        }
        Ok(file)
    }
}
