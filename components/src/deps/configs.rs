//! What CMake configs and pkg-config files need in order to be used.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::TreePath;
use crate::scan::Tree;

/// CMake stops if a file or an include folder of an imported target is missing.
static IMPORTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\$\{_IMPORT_PREFIX\}/([^";$>\n]+)"#));
static DEPENDENCY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^[ \t]*(?:find_dependency *\(\s*([0-9A-Za-z_.+-]+)|find_package *\(\s*([0-9A-Za-z_.+-]+)[^)]*REQUIRED)",
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Reference {
    /// Below the prefix.
    Path(String),
    Config(Config),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Config {
    /// In lower case.
    Cmake(String),
    PkgConfig(String),
}

/// The files in `tree` that `find_package` and `pkg-config` find.
pub(super) fn index(tree: &Tree) -> HashMap<Config, Vec<&TreePath>> {
    let mut index = HashMap::<_, Vec<_>>::new();
    for (path, _) in tree.iter() {
        let name = path.file_name();
        let cmake = name.strip_suffix("Config.cmake").or_else(|| name.strip_suffix("-config.cmake"));
        let cmake = cmake.map(|name| Config::Cmake(name.to_lowercase()));
        if let Some(config) = cmake.or_else(|| Some(Config::PkgConfig(name.strip_suffix(".pc")?.to_owned())))
        {
            index.entry(config).or_default().push(path);
        }
    }
    index
}

/// Nothing, unless `path` lies where consumers look: a test's or a sample's CMake files are sources.
pub(super) fn references(path: &TreePath, text: &[u8]) -> Vec<Reference> {
    let text = String::from_utf8_lossy(text);
    if path.as_str().ends_with(".pc") {
        return text.lines().filter_map(|line| line.split_once(':')).flat_map(pkg_config_field).collect();
    }
    let is_config = path.as_str().contains("/cmake/") && !path.file_name().starts_with("Find");
    let mut references = Vec::new();
    if is_config && text.contains("_IMPORT_PREFIX") {
        references.extend(IMPORTED.captures_iter(&text).map(|found| Reference::Path(found[1].to_owned())));
    }
    if path.file_name().to_lowercase().ends_with("config.cmake") {
        let names = DEPENDENCY.captures_iter(&text).map(|found| found.extract::<1>().1[0].to_lowercase());
        references.extend(names.map(|name| Reference::Config(Config::Cmake(name))));
    }
    references
}

fn pkg_config_field((key, value): (&str, &str)) -> Vec<Reference> {
    let words = value.split([' ', '\t', ',', '<', '>', '=']).filter(|word| !word.is_empty());
    match key.trim() {
        "Requires" | "Requires.private" => {
            words.map(|name| Reference::Config(Config::PkgConfig(name.to_owned()))).collect()
        }
        "Libs" => words
            .filter_map(|word| Some(Reference::Path(format!("lib/lib{}.so", word.strip_prefix("-l")?))))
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
            [Reference::Path("lib/libw.so.1".to_owned()), cmake("gear"), cmake("hip")]
        );
    }
}
