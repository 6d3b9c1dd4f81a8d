//! What a tree offers its users: libraries, headers, programs and Python modules. The templates see only this.

use std::collections::BTreeMap;

use components::scan::{Content, Entry};
use rocpack_core::{Diagnostic, Globs, Place, TreePath, codes};
use rpath_fixer::ElfKind;
use serde::Serialize;

use super::keys::{Compatibility, Requirement, Word};
use super::{Kind, Spec, StagedProject};

/// All paths are below the prefix.
#[derive(Serialize)]
pub(super) struct TemplateContext<'a> {
    pub name: String,
    pub version: String,
    /// The kinds of file that the project has already.
    pub shipped: Vec<Kind>,
    /// The version's leading numbers, which are all that CMake compares. There are at least two.
    numbers: Vec<u64>,
    summary: String,
    /// The name as it begins an environment variable.
    variable: String,
    compatibility: Compatibility,
    requires: &'a [Requirement],
    libraries: Vec<Library>,
    include: Vec<Word>,
    /// The folder to put first in each search path.
    search_paths: Vec<(&'static str, &'static str)>,
    /// Whether it has modules in `lib/pythonX.Y`, which only that Python may see.
    has_versioned_python: bool,
}

#[derive(Serialize)]
struct Library {
    /// `widget` for `libwidget.so.1`.
    name: String,
    folder: Word,
    file: Word,
    soname: Option<Word>,
    is_shared: bool,
}

impl<'a> TemplateContext<'a> {
    pub fn of(spec: &'a Spec, project: &StagedProject) -> Result<Self, Diagnostic> {
        let name = spec.name.as_ref().map_or(project.name, Word::as_str);
        if name.contains(['/', ':', '~']) {
            return Err(refusal(
                project,
                format!("`{name}` cannot name a CMake package: drop its / : and ~"),
            ));
        }
        let version: Word = project.version.parse().map_err(|why| refusal(project, why))?;
        let shipped: Vec<_> = Kind::ALL.into_iter().filter(|&kind| project.ships(kind, name)).collect();
        let is_for_linking = spec.files.iter().any(|kind| matches!(kind, Kind::Cmake | Kind::PkgConfig));
        let variable = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        Ok(Self {
            name: name.to_owned(),
            numbers: leading_numbers(version.as_str()),
            version: version.as_str().to_owned(),
            summary: project.summary.split_whitespace().collect::<Vec<_>>().join(" "),
            variable: if name.starts_with(|c: char| c.is_ascii_digit()) {
                format!("_{variable}")
            } else {
                variable
            },
            compatibility: spec.compatibility,
            requires: &spec.requires,
            libraries: if is_for_linking { libraries(&spec.libraries, project)? } else { vec![] },
            include: include_folders(spec, project)?,
            search_paths: search_paths(spec, project),
            has_versioned_python: project.paths().any(|(path, _)| {
                path.as_str().starts_with("lib/python3.") && path.file_name() == "site-packages"
            }),
            shipped,
        })
    }
}

impl StagedProject<'_> {
    /// The entries below the prefix, by their paths from there.
    fn paths(&self) -> impl Iterator<Item = (TreePath, &Entry)> {
        let prefix = self.prefix.below_root();
        self.tree.below(prefix).filter_map(|(path, entry)| Some((path.strip_prefix(prefix)?, entry)))
    }

    fn follow(&self, path: &str) -> Option<&Entry> {
        self.tree.follow(&format!("{}/{path}", self.prefix)).map(|(_, entry)| entry)
    }

    fn ships(&self, kind: Kind, name: &str) -> bool {
        let holds = |file: String| self.paths().any(|(path, _)| path.file_name().eq_ignore_ascii_case(&file));
        match kind {
            Kind::Cmake => holds(format!("{name}-config.cmake")) || holds(format!("{name}Config.cmake")),
            Kind::PkgConfig => holds(format!("{name}.pc")),
            Kind::Modulefile => self.follow(&format!("share/modulefiles/{name}")).is_some(),
            Kind::SetupEnv => self.follow(&format!("share/{name}/setup-env.sh")).is_some(),
        }
    }
}

/// One for each name: a shared library before a static one, and `libx.so` before `libx.so.1`.
fn libraries(globs: &Globs, project: &StagedProject) -> Result<Vec<Library>, Diagnostic> {
    let is_wanted = |path: &TreePath| match globs.is_empty() {
        true => path.parent().is_some_and(|folder| matches!(folder.as_str(), "lib" | "lib64")),
        false => globs.matches(path),
    };
    let mut by_name: BTreeMap<String, Library> = BTreeMap::new();
    for (path, _) in project.paths().filter(|(path, _)| is_wanted(path)) {
        let Some(library) = library_at(&path, project).map_err(|why| refusal(project, why))? else {
            continue;
        };
        let rank = |library: &Library| (!library.is_shared, library.file.as_str().len());
        if by_name.get(&library.name).is_none_or(|other| rank(&library) < rank(other)) {
            by_name.insert(library.name.clone(), library);
        }
    }
    if by_name.is_empty() && !globs.is_empty() {
        let patterns = globs.patterns().join(", ");
        return Err(refusal(project, format!("`generate.libraries` matches no library: {patterns}")));
    }
    Ok(by_name.into_values().collect())
}

fn library_at(path: &TreePath, project: &StagedProject) -> Result<Option<Library>, String> {
    let Some(file) = path.file_name().strip_prefix("lib") else { return Ok(None) };
    let (name, soname, is_shared) = match project.follow(path.as_str()).and_then(Entry::content) {
        Some(Content::Elf(facts)) if facts.kind == ElfKind::Library => {
            (file.rsplit_once(".so").map(|(name, _)| name), facts.soname.as_deref(), true)
        }
        Some(Content::Archive(_)) => (file.strip_suffix(".a"), None, false),
        _ => (None, None, false),
    };
    let Some(name) = name else { return Ok(None) };
    Ok(Some(Library {
        name: name.to_owned(),
        folder: path.parent().unwrap_or_default().as_str().parse()?,
        file: path.file_name().parse()?,
        soname: soname.map(str::parse).transpose()?,
        is_shared,
    }))
}

fn include_folders(spec: &Spec, project: &StagedProject) -> Result<Vec<Word>, Diagnostic> {
    let exists = |folder: &Word| project.follow(folder.as_str()).is_some_and(Entry::is_directory);
    let Some(folders) = &spec.include else {
        return Ok("include".parse().into_iter().filter(exists).collect());
    };
    match folders.iter().find(|folder| !exists(folder)) {
        Some(folder) => Err(refusal(
            project,
            format!("`generate.include` names `{}`, which is not installed", folder.as_str()),
        )),
        None => Ok(folders.clone()),
    }
}

fn search_paths(spec: &Spec, project: &StagedProject) -> Vec<(&'static str, &'static str)> {
    let will_exist = |folder| {
        project.follow(folder).is_some()
            || (folder == "lib/pkgconfig" && spec.files.contains(&Kind::PkgConfig))
    };
    let all = [
        ("PATH", "bin"),
        ("LD_LIBRARY_PATH", "lib64"),
        ("LD_LIBRARY_PATH", "lib"),
        ("PKG_CONFIG_PATH", "share/pkgconfig"),
        ("PKG_CONFIG_PATH", "lib/pkgconfig"),
        ("PYTHONPATH", "lib/python/site-packages"),
        ("PYTHONPATH", "lib/python3/dist-packages"),
        ("PYTHONPATH", "lib/python3/site-packages"),
    ];
    all.into_iter().filter(|(_, folder)| will_exist(folder)).collect()
}

fn leading_numbers(version: &str) -> Vec<u64> {
    let end = version.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(version.len());
    let mut numbers: Vec<_> = version[..end].split('.').map_while(|number| number.parse().ok()).collect();
    numbers.resize(numbers.len().clamp(2, 4), 0);
    numbers
}

fn refusal(project: &StagedProject, cause: String) -> Diagnostic {
    Diagnostic::new(codes::BAD_GENERATE, cause)
        .at(Place::package(project.name))
        .help("set `name`, `libraries` or `include` in the project's `generate` table")
}
