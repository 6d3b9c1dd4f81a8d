//! Finds the programs that a project's build needs, before any project's starts.

use std::path::PathBuf;

use rocpack_core::Diagnostic;
use rocpack_core::process::require;

use crate::manifest::{Generator, NO_LAUNCHER, Recipe};

pub struct Tools {
    pub cmake: PathBuf,
    pub ctest: PathBuf,
    pub generator: Generator,
    pub launcher: Option<PathBuf>,
}

/// The finding, and the package that has the program. Its name is the same in every distribution.
pub type MissingTool = (Diagnostic, &'static str);

impl Tools {
    pub fn find(recipe: &Recipe) -> Result<Self, Vec<MissingTool>> {
        let find =
            |name, purpose, package| require(name, purpose, package).map_err(|finding| (finding, package));
        let ninja = which::which("ninja-build").or_else(|_| find("ninja", "build projects", "ninja-build"));
        let generator =
            recipe.generator.unwrap_or(if ninja.is_ok() { Generator::Ninja } else { Generator::Make });
        let builder = match generator {
            Generator::Ninja => ninja,
            Generator::Make => find("make", "build projects", "make"),
        };
        let (cmake, ctest) = match [
            find("cmake", "build projects", "cmake"),
            find("ctest", "test projects", "cmake"),
            builder,
        ] {
            [Ok(cmake), Ok(ctest), Ok(_)] => (cmake, ctest),
            found => return Err(found.into_iter().filter_map(Result::err).collect()),
        };
        let launcher = match recipe.launcher.as_deref() {
            Some(NO_LAUNCHER) => None,
            Some(path) => Some(path.into()),
            // CMake reads this one by itself.
            None if std::env::var_os("CMAKE_CXX_COMPILER_LAUNCHER").is_some() => None,
            None => which::which("ccache").or_else(|_| which::which("sccache")).ok(),
        };
        Ok(Self { cmake, ctest, generator, launcher })
    }
}
