//! What CMake configs and pkg-config files need in order to be used.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use regex::regex;
use rocpack_core::{Prefix, TreePath};

use super::find_package;
use crate::scan::{Content, Tree};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Reference {
    /// Below the prefix.
    Path(String),
    Config(Config),
    /// Required only under a condition that the file does not settle.
    Conditional(Config),
}

/// What `find_package` or `pkg-config` looks for, or a library that they make a consumer link. It is shown as
/// `cmake(hip)`, `pkgconfig(libdrm)` or `libnuma.so`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Config {
    Cmake(String),
    PkgConfig(String),
    /// As `-l` names it.
    Library(String),
}

impl Config {
    pub fn file_names(&self) -> Vec<String> {
        match self {
            Self::Cmake(name) => {
                vec![format!("{name}Config.cmake"), format!("{}-config.cmake", name.to_lowercase())]
            }
            Self::PkgConfig(name) => vec![format!("{name}.pc")],
            Self::Library(name) => vec![format!("lib{name}.so"), format!("lib{name}.a")],
        }
    }

    /// Whether a config at this path below a prefix lies where consumers look. A test's or a sample's does not.
    pub fn is_found_at(below_prefix: &str) -> bool {
        regex!(r"^(?:lib[0-9]*(?:/[^/]+-linux-[^/]+)?|share)/(?:cmake/[^/]+|[^/]+(?:/cmake)?)/[^/]+$")
            .is_match(below_prefix)
    }

    /// Its key in an [`index`].
    pub(super) fn folded(&self) -> Self {
        match self {
            Self::Cmake(name) => Self::Cmake(name.to_lowercase()),
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cmake(name) => write!(f, "cmake({name})"),
            Self::PkgConfig(name) => write!(f, "pkgconfig({name})"),
            Self::Library(name) => write!(f, "lib{name}.so"),
        }
    }
}

/// The files in `tree` that `find_package`, `pkg-config` and the linker find.
pub(super) fn index(tree: &Tree) -> HashMap<Config, Vec<&TreePath>> {
    let mut index = HashMap::<_, Vec<_>>::new();
    for (path, _) in tree.iter() {
        let name = path.file_name();
        let cmake = name.strip_suffix("Config.cmake").or_else(|| name.strip_suffix("-config.cmake"));
        let cmake = cmake.map(|name| Config::Cmake(name.to_lowercase()));
        let pkg_config = || Some(Config::PkgConfig(name.strip_suffix(".pc")?.to_owned()));
        let library = || {
            let stem = name.strip_suffix(".so").or_else(|| name.strip_suffix(".a"))?;
            // The linker does not look in a private folder.
            let folder = path.folder().rsplit('/').next()?;
            let is_searched = matches!(folder, "lib" | "lib64" | "lib32") || folder.contains("-linux-");
            Some(Config::Library(stem.strip_prefix("lib").filter(|_| is_searched)?.to_owned()))
        };
        if let Some(config) = cmake.or_else(pkg_config).or_else(library) {
            index.entry(config).or_default().push(path);
        }
    }
    index
}

/// Whether consumers find the config at this installed path.
pub(super) fn is_public(path: &TreePath, prefix: &Prefix) -> bool {
    let below = path.below(prefix.below_root()).unwrap_or(path.as_str());
    Config::is_found_at(below.strip_prefix("usr/").unwrap_or(below))
}

/// What the public configs in `trees` require, and neither they nor `bases` hold.
pub fn missing_configs(trees: &[&Tree], bases: &[&Tree], prefix: &Prefix) -> BTreeSet<Config> {
    let texts =
        trees.iter().flat_map(|tree| tree.iter()).filter_map(|(path, entry)| match entry.content()? {
            Content::Text(text) if is_public(path, prefix) => Some(references(path, text)),
            _ => None,
        });
    let required = texts.flatten().filter_map(|reference| match reference {
        Reference::Config(config) => Some(config),
        _ => None,
    });
    let mut missing: BTreeSet<_> = required.collect();
    for tree in trees.iter().chain(bases) {
        if !missing.is_empty() {
            let held = index(tree);
            missing.retain(|config| !held.contains_key(&config.folded()));
        }
    }
    missing
}

/// The version of each CMake package in `tree` that states one, by its name in lower case.
pub fn config_versions(tree: &Tree) -> HashMap<String, String> {
    let versions = tree.iter().filter_map(|(path, entry)| {
        let Content::Text(text) = entry.content()? else { return None };
        let name =
            regex!(r"^(.+?)(?:-config-version|ConfigVersion|-version)\.cmake$").captures(path.file_name())?;
        let text = String::from_utf8_lossy(text);
        let version = regex!(r#"(?m)^set\(PACKAGE_VERSION "([0-9]+(?:\.[0-9]+)*)"\)"#).captures(&text)?;
        Some((name[1].to_lowercase(), version[1].to_owned()))
    });
    versions.collect()
}

/// Nothing, unless `path` lies where consumers look: a test's or a sample's CMake files are sources.
pub(super) fn references(path: &TreePath, bytes: &[u8]) -> Vec<Reference> {
    let text = String::from_utf8_lossy(bytes);
    if path.as_str().ends_with(".pc") {
        let lines = text.lines().filter_map(|line| line.split('#').next()?.split_once(':'));
        return lines.flat_map(pkg_config_field).collect();
    }
    let is_config = path.as_str().contains("/cmake/") && !path.file_name().starts_with("Find");
    let mut references = Vec::new();
    if is_config && text.contains("_IMPORT_PREFIX") {
        // CMake stops if a file or an include folder of an imported target is missing.
        let imported = regex!(r#"\$\{_IMPORT_PREFIX\}/([^";$>\n]+)"#).captures_iter(&text);
        references.extend(imported.map(|found| Reference::Path(found[1].to_owned())));
        references.extend(linked_libraries(&text).map(Reference::Config));
    }
    if path.file_name().to_lowercase().ends_with("config.cmake") {
        references.extend(find_package::required(bytes).into_iter().map(|(name, always)| match always {
            true => Reference::Config(Config::Cmake(name)),
            false => Reference::Conditional(Config::Cmake(name)),
        }));
    }
    references
}

/// What the exported targets in `text` link by name or by a path of the system, rather than as targets.
fn linked_libraries(text: &str) -> impl Iterator<Item = Config> {
    let lists = regex!(r#"INTERFACE_LINK_LIBRARIES "([^"]*)""#).captures_iter(text);
    lists.flat_map(|list| list.extract::<1>().1[0].split(';')).filter_map(|item| {
        let item =
            item.strip_prefix(r"\$<LINK_ONLY:").and_then(|inner| inner.strip_suffix('>')).unwrap_or(item);
        let name = regex!(
            r"^(?:-l)?([0-9A-Za-z_][0-9A-Za-z_.+-]*)$|^/usr/lib[^$]*/lib([0-9A-Za-z_.+-]+)\.(?:so|a)$"
        );
        let (_, [name]) = name.captures(item)?.extract();
        let is_target = name == item && text.contains(&format!("add_library({name} "));
        (!is_target).then(|| Config::Library(name.to_owned()))
    })
}

fn pkg_config_field((key, value): (&str, &str)) -> Vec<Reference> {
    match key.trim() {
        "Requires" | "Requires.private" => {
            let unversioned = regex!(r"[<>=!]+\s*[^\s,]*").replace_all(value, " ");
            let names = unversioned
                .split([' ', '\t', ','])
                .filter(|word| regex!(r"^[0-9A-Za-z_.+-]+$").is_match(word));
            names.map(|name| Reference::Config(Config::PkgConfig(name.to_owned()))).collect()
        }
        "Libs" => value
            .split_whitespace()
            .filter_map(|word| regex!(r"^-l([0-9A-Za-z_.+-]+)$").captures(word))
            .map(|found| Reference::Config(Config::Library(found[1].to_owned())))
            .collect(),
        _ => vec![],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_config_needs_its_imported_files_and_required_packages() {
        let text = b"find_dependency(Gear 1.0)\r\n# find_dependency(old)\nfind_package(extra QUIET)\n\
                     find_package(hip\n REQUIRED)\nset(x \"${_IMPORT_PREFIX}/lib/libw.so.1\")";
        let cmake = |name: &str| Reference::Config(Config::Cmake(name.to_owned()));
        assert_eq!(
            references(&"opt/lib/cmake/w/w-config.cmake".parse().unwrap(), text),
            [Reference::Path("lib/libw.so.1".to_owned()), cmake("Gear"), cmake("hip")]
        );
    }

    #[test]
    fn versions_and_variables_are_not_taken_for_required_names() {
        let text = b"Requires: a >= 1.2, b<3 ${c} glib-2.0 # d\nRequires.private: e = 2";
        assert_eq!(
            references(&"w.pc".parse().unwrap(), text),
            ["a", "b", "glib-2.0", "e"].map(|name| Reference::Config(Config::PkgConfig(name.to_owned())))
        );
    }
}
