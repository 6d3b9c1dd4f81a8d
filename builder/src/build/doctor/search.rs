//! Looks for files wherever a project's CMake code might. It looks in more places than CMake does by itself,
//! since a project can add its own, and to miss a gap costs less than to refuse a build that would work.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rocpack_core::Prefix;

use crate::build::Workspace;
use crate::build::runner::environment;
use crate::build::steps::foreign;
use crate::manifest::{Origin, Project, Version};

const SYSTEM_PREFIXES: [&str; 4] = ["/usr/local", "/usr", "/", "/opt"];
/// How the names of the environment variables end that lead compilers, CMake or a project to files.
const VARIABLE_ENDINGS: [&str; 8] = ["PATH", "_ROOT", "_DIR", "_HOME", "_PREFIX", "_ENV", "FLAGS", "SYSROOT"];
/// Folders whose parent is a prefix.
const BELOW_PREFIX: [&str; 7] = ["bin", "sbin", "include", "lib", "lib64", "share", "pkgconfig"];

static CMAKE_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?im)^\s*set\s*\(\s*PACKAGE_VERSION\s+"?([^\s")]+)"#).expect("the pattern is valid")
});
static PKG_CONFIG_VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^Version:\s*(\S+)").expect("the pattern is valid"));

pub struct Search {
    /// Prefixes, and folders that were named for what they hold themselves.
    roots: Vec<PathBuf>,
    /// How many of the first of them make up the sysroot.
    in_sysroot: usize,
    library_folders: OnceCell<Vec<PathBuf>>,
    /// False where a toolchain file or a sysroot may lead anywhere.
    pub is_complete: bool,
}

impl Search {
    pub fn new(workspace: &Workspace, project: &Project) -> Self {
        let recipe = &project.recipe;
        let base = workspace.base.as_ref().map(|base| base.folder());
        let trees = project.upstream.iter().filter_map(|&at| match &workspace.projects[at].origin {
            Origin::Tree(tree) => Some(tree.as_path()),
            Origin::CMake(_) => None,
        });
        let in_sysroot =
            base.into_iter().chain(trees).flat_map(environment::prefixes_in).unique().collect_vec();

        let ambient = std::env::vars_os().filter_map(|(name, value)| {
            let name = name.to_str()?;
            let leads_to_files =
                VARIABLE_ENDINGS.iter().any(|end| name.ends_with(end)) || ["CC", "CXX"].contains(&name);
            value.into_string().ok().filter(|_| leads_to_files)
        });
        let written =
            recipe.options.iter().map(|(_, value)| value).chain(recipe.env.values().map(|it| &*it.0));
        let written = written
            .chain([&recipe.cc, &recipe.cxx].into_iter().flatten().chain(&recipe.flags).map(|it| &**it));
        let named = written.map(str::to_owned).chain(ambient).flat_map(|text| paths_in(&text));
        // The sysroot may not be made yet, or be out of date.
        let named = named.filter_map(|path| match path.strip_prefix(project.folders.sysroot()) {
            Ok(below) => Some(base?.join(below)),
            Err(_) => Some(path),
        });

        // ROCm's projects look in its default prefix, wherever they themselves install.
        let own = [&workspace.release.settings.prefix, workspace.release.base_prefix(), &Prefix::default()]
            .map(|prefix| PathBuf::from(prefix.to_string()));
        let usual = SYSTEM_PREFIXES.map(PathBuf::from).into_iter().chain(own);
        let home = std::env::home_dir().map(|home| home.join(".local"));
        let others = named.flat_map(with_prefixes).chain(usual).chain(home).unique();
        let others = others.filter(|root| root.is_dir() && !foreign::is_barred(root, workspace));
        let is_set = |name| recipe.options.get(name).is_some() || project.variable(name).is_some();
        Self {
            in_sysroot: in_sysroot.len(),
            roots: in_sysroot.into_iter().chain(others).unique().collect(),
            library_folders: OnceCell::new(),
            is_complete: !["CMAKE_TOOLCHAIN_FILE", "CMAKE_SYSROOT", "CMAKE_FIND_ROOT_PATH"]
                .into_iter()
                .any(is_set),
        }
    }

    pub fn in_sysroot_only(&self) -> Self {
        Self { roots: self.roots[..self.in_sysroot].to_vec(), library_folders: OnceCell::new(), ..*self }
    }

    pub fn has_header(&self, name: &str) -> bool {
        let includes = || self.roots.iter().map(|root| root.join("include"));
        // Multiarch folders, and those that pkg-config would name.
        let deeper = includes().flat_map(|folder| entries(&folder, |_| true));
        self.roots.iter().cloned().chain(includes()).chain(deeper).any(|folder| folder.join(name).is_file())
    }

    pub fn has_library(&self, name: &str) -> bool {
        let files = [format!("lib{name}.so"), format!("lib{name}.a")];
        self.library_folders()
            .iter()
            .cartesian_product(&files)
            .any(|(folder, file)| folder.join(file).is_file())
    }

    pub fn programs(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let paths = self.roots.iter().flat_map(move |root| [root.join(name), root.join("bin").join(name)]);
        paths.unique().filter_map(|path| which::which(path).ok())
    }

    /// The version of each copy, if it tells one.
    pub fn cmake_packages(&self, name: &str) -> Vec<Option<Version>> {
        let lower = name.to_lowercase();
        let parents = self.library_folders().iter().flat_map(|folder| [folder.clone(), folder.join("cmake")]);
        let folders = parents.flat_map(|parent| {
            let own = entries(&parent, |entry| entry.to_lowercase().starts_with(&lower));
            let below =
                own.into_iter().flat_map(|own| [own.join("cmake"), own.join("lib/cmake").join(name), own]);
            below.chain([parent])
        });
        let stems = [format!("{name}Config"), format!("{lower}-config")];
        let configs = folders.unique().cartesian_product(&stems);
        let found = configs.filter(|(folder, stem)| folder.join(format!("{stem}.cmake")).is_file());
        let versions = found.map(|(folder, stem)| {
            let files = ["Version", "-version"].map(|ending| folder.join(format!("{stem}{ending}.cmake")));
            files.iter().find_map(|file| version_in(file, &CMAKE_VERSION))
        });
        versions.unique_by(|version| version.as_ref().map(Version::to_string)).collect()
    }

    /// The version of each copy, if it tells one.
    pub fn pkg_configs(&self, name: &str) -> Vec<Option<Version>> {
        let file = format!("{name}.pc");
        let files =
            self.library_folders().iter().flat_map(|it| [it.join(&file), it.join("pkgconfig").join(&file)]);
        let versions = files.filter(|file| file.is_file()).map(|file| version_in(&file, &PKG_CONFIG_VERSION));
        versions.unique_by(|version| version.as_ref().map(Version::to_string)).collect()
    }

    fn library_folders(&self) -> &[PathBuf] {
        self.library_folders.get_or_init(|| {
            let folders = self.roots.iter().flat_map(|root| {
                let multiarch = entries(&root.join("lib"), |name| name.contains("-linux-"));
                ["", "lib", "lib64", "share"].map(|name| root.join(name)).into_iter().chain(multiarch)
            });
            folders.filter_map(|folder| folder.canonicalize().ok()).unique().collect()
        })
    }
}

/// The absolute paths in a search path, a CMake list or a line of flags.
fn paths_in(text: &str) -> Vec<PathBuf> {
    let words = shlex::split(text).unwrap_or_default();
    let of_flags = words.iter().filter_map(|word| word.get(word.find('/')?..));
    let paths = text.split([':', ';']).chain(of_flags).map(PathBuf::from);
    paths.filter(|path| path.is_absolute()).collect()
}

/// The folder that `path` is or lies in, and the prefix that this belongs to.
fn with_prefixes(path: PathBuf) -> Vec<PathBuf> {
    let folder = path.parent().filter(|_| path.is_file()).unwrap_or(&path);
    let inner =
        folder.ancestors().take(3).filter(|inner| BELOW_PREFIX.iter().any(|name| inner.ends_with(name)));
    [folder].into_iter().chain(inner.filter_map(Path::parent)).map(Path::to_owned).collect()
}

fn entries(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|entry| entry.file_name().to_str().is_some_and(&is_wanted)).map(|entry| entry.path()).collect()
}

fn version_in(file: &Path, pattern: &Regex) -> Option<Version> {
    let bytes = std::fs::read(file).ok()?;
    Version::leading(&pattern.captures(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))?[1])
}
