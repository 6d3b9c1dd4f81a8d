//! What a package offers its users, as the paths of its files tell.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Regex, regex};

use super::TestPackage;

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

/// Where CMake and pkg-config look, below a prefix.
const LIB: &str = r"(?:lib(?:64)?(?:/[^/]+-linux-[^/]+)?|share)";

static CMAKE: LazyLock<Regex> =
    LazyLock::new(|| below_lib(r"(?:cmake/([^/]+)|([^/]+)/cmake)/([^/]+)(?:Config|-config)\.cmake"));
static PKG_CONFIG: LazyLock<Regex> = LazyLock::new(|| below_lib(r"pkgconfig/[^/]+\.pc"));

/// Its first group is the prefix.
fn below_lib(rest: &str) -> Regex {
    Regex::new(&format!("^(|.*?/){LIB}/{rest}$")).expect("the pattern is valid")
}

impl Feature {
    fn of(path: &str) -> Option<Self> {
        let text = |parts: &regex::Captures, group: usize| parts[group].trim_end_matches('/').to_owned();
        if let Some(parts) = CMAKE.captures(path) {
            // CMake looks only in folders whose names begin with the package's.
            let (folder, name) = (parts.get(2).or(parts.get(3))?.as_str(), text(&parts, 4));
            let is_found = folder.to_lowercase().starts_with(&name.to_lowercase());
            is_found.then(|| Self::CmakePackage { prefix: text(&parts, 1), name })
        } else if let Some(parts) = PKG_CONFIG.captures(path) {
            Some(Self::PkgConfig { prefix: text(&parts, 1), file: path.to_owned() })
        } else if let Some(parts) = regex!(r"^((|.*?/)(?:share|lib)/modulefiles)/(.+)$").captures(path) {
            let is_tcl_module = !path.contains("/.") && !path.ends_with(".lua");
            let [folder, prefix, name] = [1, 2, 3].map(|group| text(&parts, group));
            is_tcl_module.then_some(Self::Modulefile { prefix, folder, name })
        } else if let Some(parts) = regex!(r"^(|.*?/)share/[^/]+/setup-env\.sh$").captures(path) {
            Some(Self::SetupScript { prefix: text(&parts, 1), file: path.to_owned() })
        } else {
            let project = regex!(r"^((|.*?/)share/[^/]+/(?:samples|examples|tests))/CMakeLists\.txt$");
            let parts = project.captures(path)?;
            Some(Self::CmakeProject { prefix: text(&parts, 2), folder: text(&parts, 1) })
        }
    }
}

impl TestPackage {
    pub fn features(&self) -> Vec<Feature> {
        self.files().filter_map(|path| Feature::of(path.as_str())).unique().collect()
    }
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
}
