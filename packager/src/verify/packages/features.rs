//! What a package offers its users, as the paths of its files tell.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::Subject;

/// Each path is as the package has it. A `prefix` is the folder from which its tool would find it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    CmakePackage {
        prefix: String,
        name: String,
    },
    PkgConfig {
        prefix: String,
        file: String,
    },
    Modulefile {
        prefix: String,
        folder: String,
        name: String,
    },
    SetupScript {
        prefix: String,
        file: String,
    },
    /// Installed samples or tests.
    CmakeProject {
        prefix: String,
        folder: String,
    },
}

/// Modules that one interpreter imports from one folder.
#[derive(Debug, PartialEq, Eq)]
pub struct PythonModules {
    pub python: String,
    pub folder: String,
    pub names: BTreeSet<String>,
}

const LIB: &str = r"(?:lib(?:64)?(?:/[^/]+-linux-[^/]+)?|share)";

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("^{text}$")).expect("the pattern is valid")
}

impl Feature {
    fn of(path: &str) -> Option<Self> {
        static CMAKE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(&format!(
                r"(|.*?/){LIB}/(?:cmake/([^/]+)|([^/]+)/cmake)/([^/]+)(?:Config|-config)\.cmake"
            ))
        });
        static PKG_CONFIG: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!(r"(|.*?/){LIB}/pkgconfig/[^/]+\.pc")));
        static MODULE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"((|.*?/)(?:share|lib)/modulefiles)/(.+)"));
        static SETUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(|.*?/)share/[^/]+/setup-env\.sh"));
        static PROJECT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"((|.*?/)share/[^/]+/(?:samples|examples|tests))/CMakeLists\.txt"));

        let text = |parts: &regex::Captures, group: usize| parts[group].trim_end_matches('/').to_owned();
        if let Some(parts) = CMAKE.captures(path) {
            // CMake looks only in folders whose names begin with the package's.
            let (folder, name) = (parts.get(2).or(parts.get(3))?.as_str(), text(&parts, 4));
            let is_found = folder.to_lowercase().starts_with(&name.to_lowercase());
            is_found.then(|| Self::CmakePackage { prefix: text(&parts, 1), name })
        } else if let Some(parts) = PKG_CONFIG.captures(path) {
            Some(Self::PkgConfig { prefix: text(&parts, 1), file: path.to_owned() })
        } else if let Some(parts) = MODULE.captures(path) {
            let is_tcl_module = !path.contains("/.") && !path.ends_with(".lua");
            let [folder, prefix, name] = [1, 2, 3].map(|group| text(&parts, group));
            is_tcl_module.then_some(Self::Modulefile { prefix, folder, name })
        } else if let Some(parts) = SETUP.captures(path) {
            Some(Self::SetupScript { prefix: text(&parts, 1), file: path.to_owned() })
        } else {
            PROJECT
                .captures(path)
                .map(|parts| Self::CmakeProject { prefix: text(&parts, 2), folder: text(&parts, 1) })
        }
    }
}

impl Subject {
    pub fn features(&self) -> Vec<Feature> {
        self.files().filter_map(|path| Feature::of(path.as_str())).unique().collect()
    }

    pub fn python_modules(&self) -> Vec<PythonModules> {
        let mut found: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (python, folder, name) in self.files().filter_map(|path| python_module(path.as_str())) {
            found.entry((python, folder)).or_default().insert(name);
        }
        found.into_iter().map(|((python, folder), names)| PythonModules { python, folder, names }).collect()
    }
}

/// Top-level modules count, and compiled ones at any depth: those are what breaks in packaging.
fn python_module(path: &str) -> Option<(String, String, String)> {
    static SITE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"((?:.*/)?python(\d\.\d+)?[^/]*/(?:site|dist)-packages)/(.+)"));
    static MODULE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?:(\w+)(?:/__init__\.py|\.py|\.so)|([\w/]+)\.(?:abi3|cpython-(\d)(\d+)[^/]*)\.so)")
    });
    let site = SITE.captures(path)?;
    let module = MODULE.captures(&site[3])?;
    let built_for = module.get(3).map(|major| format!("{}.{}", major.as_str(), &module[4]));
    let version = built_for.or(site.get(2).map(|version| version.as_str().to_owned()));
    let name = module.get(1).or(module.get(2))?.as_str().replace('/', ".");
    Some((format!("python{}", version.as_deref().unwrap_or("3")), site[1].to_owned(), name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cmake_package_is_one_that_cmake_would_find() {
        let package = |prefix: &str, name: &str| {
            Some(Feature::CmakePackage { prefix: prefix.into(), name: name.into() })
        };
        assert_eq!(
            Feature::of("usr/lib/x86_64-linux-gnu/cmake/GTest/GTestConfig.cmake"),
            package("usr", "GTest")
        );
        assert_eq!(Feature::of("lib/llvm/lib/cmake/llvm/LLVMConfig.cmake"), package("lib/llvm", "LLVM"));
        assert_eq!(Feature::of("share/a/cmake/a-config.cmake"), package("", "a"));
        assert_eq!(Feature::of("lib/cmake/llvm/LLVM-Config.cmake"), None);
    }

    #[test]
    fn a_python_module_names_its_interpreter() {
        let found = |path| python_module(path).map(|(python, _, name)| format!("{python} {name}"));
        assert_eq!(found("lib/python3.12/site-packages/p/__init__.py").unwrap(), "python3.12 p");
        assert_eq!(
            found("lib/python/site-packages/p/m.cpython-39-x86_64-linux-gnu.so").unwrap(),
            "python3.9 p.m"
        );
        assert_eq!(found("usr/lib/python3/dist-packages/six.py").unwrap(), "python3 six");
        assert_eq!(found("lib/python3/site-packages/p/__main__.py"), None);
    }
}
