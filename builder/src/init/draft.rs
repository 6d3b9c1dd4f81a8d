//! A manifest in the making: tables whose keys keep their order and their comments.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::{Itertools, chain};
use planner::{PackageName, PackageSpec, ProjectSpec, Settings, Upstream};
use regex::Regex;
use rocpack_core::{Diagnostic, Prefix, codes};
use serde::de::DeserializeOwned;
use toml::Value;

use crate::manifest;

const PLACEHOLDER_VERSION: &str = "0.1.0";

pub struct Draft {
    /// The manifest's, which its paths are relative to.
    pub folder: PathBuf,
    pub release: Table,
    /// The tables of the projects before the current one.
    earlier: Vec<Table>,
    pub project: Table,
    pub packages: Vec<Table>,
    pub findings: Vec<Diagnostic>,
}

pub struct Table {
    lines: Vec<String>,
    check: fn(&str, Value) -> Result<(), toml::de::Error>,
    /// What was meant for this table and has no place in it.
    pub left_out: Vec<String>,
}

impl Table {
    /// `T` is what the manifest reads this table as.
    fn new<T: DeserializeOwned>(header: &str) -> Self {
        let check =
            |key: &str, value| toml::Table::from_iter([(key.to_owned(), value)]).try_into::<T>().map(drop);
        Self { lines: vec![header.to_owned()], check, left_out: vec![] }
    }

    fn project() -> Self {
        Self::new::<ProjectSpec>("[[project]]")
    }

    pub fn package(name: &str) -> Self {
        let mut table = Self::new::<PackageSpec>("[[project.package]]");
        table.set("name", name);
        table
    }

    /// For a key that the planner does not read, or a value that needs no check.
    pub fn put(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.lines.push(format!("{key} = {}", spell(&value.into())));
        self
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        let value = value.into();
        if self.takes(key, value.clone()) { self.put(key, value) } else { self }
    }

    pub fn set_some(&mut self, key: &str, value: Option<impl Into<Value>>) -> &mut Self {
        if let Some(value) = value { self.set(key, value) } else { self }
    }

    /// Keeps the items that are right, and leaves the key out if none is.
    pub fn set_list(&mut self, key: &str, items: impl IntoIterator<Item = impl Into<Value>>) -> &mut Self {
        let items =
            items.into_iter().map(Into::into).filter(|item| self.takes(key, vec![item.clone()].into()));
        let items = items.collect_vec();
        if items.is_empty() { self } else { self.put(key, items) }
    }

    /// Stands above the next key.
    pub fn comment(&mut self, text: &str) -> &mut Self {
        self.lines.push(comment(text));
        self
    }

    fn takes(&mut self, key: &str, value: Value) -> bool {
        let error = (self.check)(key, value).err();
        self.left_out.extend(error.iter().map(|error| format!("{key}: {}", error.message())));
        error.is_none()
    }
}

fn comment(text: &str) -> String {
    format!("# {}", text.replace(char::is_control, " "))
}

/// As TOML has it, with a long list one item to a line.
fn spell(value: &Value) -> String {
    match (value, value.to_string()) {
        (Value::Array(items), line) if line.len() > 80 => {
            format!("[\n{}]", items.iter().map(|item| format!("    {item},\n")).join(""))
        }
        (_, line) => line,
    }
}

impl Draft {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            release: Table::new::<Settings>("[release]"),
            earlier: vec![],
            project: Table::project(),
            packages: vec![],
            findings: vec![],
        }
    }

    /// Puts the current project behind, if it has any keys.
    pub fn begin_project(&mut self) {
        if self.project.lines.len() > 1 {
            self.earlier.push(std::mem::replace(&mut self.project, Table::project()));
            self.earlier.append(&mut self.packages);
        }
    }

    /// Relative to the manifest, unless the two have nothing in common but `/`.
    pub fn path(&self, path: &Path) -> String {
        let is_near = path.components().nth(1) == self.folder.components().nth(1);
        let shown = if is_near { rpath_fixer::relative_path(&self.folder, path) } else { path.to_owned() };
        if shown.as_os_str().is_empty() { ".".to_owned() } else { manifest::escape(&shown.to_string_lossy()) }
    }

    /// The keys of `[release]` that every manifest should have. A missing one is there to be filled in.
    pub fn set_identity(&mut self, prefix: &Prefix, maintainer: Option<String>, license: Option<String>) {
        self.release.set("prefix", manifest::escape(&prefix.to_string()));
        for (key, value, example) in [
            ("maintainer", maintainer, "Name <name@example.org>"),
            ("license", license, "an SPDX expression, such as MIT"),
        ] {
            match value {
                Some(value) => self.release.set(key, value),
                None => self.release.comment(&format!("{key} = {example:?}")),
            };
        }
    }

    pub fn set_base(&mut self, base: Option<&Path>) {
        if let Some(base) = base.map(|base| self.path(base)) {
            self.release.put("base", base);
        }
    }

    /// Writes the version down only if rocpack would not find it by itself, so that it follows the project.
    pub fn set_version(&mut self, folder: &Path, wanted: Option<&str>, of_cmake: Option<&str>) {
        let file = folder.join("VERSION");
        let (found, origin) = if file.is_file() {
            (manifest::read_version(&file).ok(), "the VERSION file")
        } else {
            (of_cmake.map(str::to_owned), "CMake")
        };
        let wanted = wanted.filter(|wanted| {
            let mistake = wanted.parse::<Upstream>().err();
            self.project.left_out.extend(mistake.iter().map(|mistake| format!("version: {mistake}")));
            mistake.is_none()
        });
        let (_, of_folder) = name_and_version(folder);
        match (wanted.or(found.as_deref()).or(of_cmake).or(of_folder), &found) {
            (Some(version), Some(found)) if version == found => {
                self.project.comment(&format!("The version, now {found}, comes from {origin}."));
            }
            (Some(version), _) => drop(self.project.put("version", version)),
            (None, _) => {
                self.project.comment("No version was found: put in the right one.");
                self.project.put("version", PLACEHOLDER_VERSION);
                let cause = format!("no version was found, so the manifest says {PLACEHOLDER_VERSION}");
                self.findings.push(Diagnostic::new(codes::NO_VERSION, cause));
            }
        }
    }

    pub fn set_split(&mut self) {
        self.project.comment(
            "Runtime, devel, tests and doc packages, by where the files lie. Without it, one package.",
        );
        self.project.set("split", true);
    }

    /// Says of all that was left out of the current project's tables whose it is.
    pub fn attribute_losses(&mut self, project: &str) {
        for table in chain!([&mut self.project], &mut self.packages) {
            table.left_out.iter_mut().for_each(|setting| *setting = format!("{project}: {setting}"));
        }
    }

    pub fn into_findings(mut self) -> Vec<Diagnostic> {
        let finding = Diagnostic::new(codes::NOT_CARRIED_OVER, "some settings were left out of the manifest")
            .details(self.left_out())
            .help("the end of the manifest lists them; docs/migrating-from-cpack.md says what takes their place");
        self.findings.extend(finding.if_any());
        self.findings
    }

    fn left_out(&self) -> Vec<&String> {
        self.tables().flat_map(|table| &table.left_out).unique().collect()
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        chain!([&self.release], &self.earlier, [&self.project], &self.packages)
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# `rocpack release` builds, packs and verifies what this file describes.")?;
        self.tables().try_for_each(|table| writeln!(f, "\n{}", table.lines.join("\n")))?;
        let mut left_out = self.left_out().into_iter().map(|setting| comment(&format!("  {setting}")));
        match left_out.join("\n") {
            list if list.is_empty() => Ok(()),
            list => writeln!(f, "\n# Not carried over:\n{list}"),
        }
    }
}

/// What a folder such as `widget-1.2.0` is named after.
pub fn name_and_version(folder: &Path) -> (&str, Option<&str>) {
    static VERSIONED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(.+?)[-_]v?(\d+(?:\.\d+)+[a-z0-9]*)").expect("the pattern is valid"));
    let whole = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let parts = VERSIONED.captures(whole).map(|found| found.extract());
    parts.map_or((whole, None), |(_, [name, version])| (name, Some(version)))
}

/// The nearest that a package's name can come to `text`.
pub fn package_name(text: &str) -> Option<PackageName> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+.".contains(c));
    words.filter(|word| !word.is_empty()).join("-").trim_start_matches(['+', '.', '-']).parse().ok()
}
