//! CMake, the build tool and the compilers, which no manifest has to list.

use std::process::Command;
use std::sync::LazyLock;

use itertools::Itertools;
use planner::Varying;
use regex::Regex;
use rocpack_core::{Diagnostic, codes, process};

use super::PlannedBuild;
use crate::build::tools::{MissingTool, Tools};
use crate::manifest::{Dependency, Version};

struct Language {
    /// As `project()` names it.
    name: &'static str,
    variable: &'static str,
    /// The names that CMake tries.
    programs: &'static [&'static str],
    deb: &'static str,
    rpm: &'static str,
}

const LANGUAGES: [Language; 2] = [
    Language {
        name: "C",
        variable: "CC",
        programs: &["cc", "gcc", "clang", "icx", "xlc"],
        deb: "gcc",
        rpm: "gcc",
    },
    Language {
        name: "CXX",
        variable: "CXX",
        programs: &["c++", "g++", "clang++", "CC", "icpx", "xlC"],
        deb: "g++",
        rpm: "gcc-c++",
    },
];

static MINIMUM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?im)^\s*cmake_minimum_required\s*\(\s*VERSION\s+"?(\d+(?:\.\d+)*)"#)
        .expect("the pattern is valid")
});
static PROJECT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im)^\s*project\s*\(([^)]*)\)").expect("the pattern is valid"));
static TEXT_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)#\[=*\[.*?\]=*\]|#[^\n]*|"(?:\\.|[^"\\])*""#).expect("the pattern is valid")
});

/// Each with its package.
pub fn missing_tools(builds: &[PlannedBuild<'_>]) -> Vec<MissingTool> {
    let missing = builds.iter().filter_map(|planned| Tools::find(&planned.project.recipe).err());
    missing.flatten().unique_by(|(_, package)| *package).collect()
}

/// Each with what was looked for. Compilers that the manifest names have been looked for already.
pub fn missing_compilers(planned: &PlannedBuild<'_>) -> Vec<(Dependency, String)> {
    let (project, code) = (planned.project, code(planned));
    let enabled = languages(&code);
    let missing =
        LANGUAGES.iter().zip([&project.recipe.cc, &project.recipe.cxx]).filter_map(|(language, named)| {
            let option = format!("CMAKE_{}_COMPILER", language.name);
            if !enabled.contains(&language.name) || named.is_some() || code.contains(&option) {
                return None;
            }
            let given = planned
                .options
                .get(&option)
                .map(str::to_owned)
                .or_else(|| project.variable(language.variable));
            let candidates = match &given {
                // It may be followed by flags, or have a space in its path.
                Some(command) => command.split([' ', ';']).take(1).chain([command.as_str()]).collect_vec(),
                None => language.programs.to_vec(),
            };
            let is_there = |name: &&str| {
                std::path::Path::new(name).starts_with(project.folders.sysroot())
                    || planned.search.programs(name).next().is_some()
            };
            if candidates.iter().any(is_there) {
                return None;
            }
            let package = match given {
                Some(_) => Varying::default().with("default", ""),
                None => Varying::default()
                    .with("deb", language.deb)
                    .and_then(|names| names.with("rpm", language.rpm)),
            };
            let name = format!("{} compiler", language.name.replace("XX", "++"));
            let compiler =
                Dependency { name, package: package.expect("the names are valid"), ..Dependency::default() };
            Some((compiler, format!("no program {}", candidates[0])))
        });
    missing.collect()
}

pub fn outdated_cmake(builds: &[PlannedBuild<'_>]) -> Option<Diagnostic> {
    let minimums = builds.iter().filter(|planned| planned.wants_warnings).filter_map(|planned| {
        Some((&planned.project.name, Version::leading(&MINIMUM.captures(&code(planned))?[1])?))
    });
    let minimums = Some(minimums.collect_vec()).filter(|minimums| !minimums.is_empty())?;
    let answer = process::output(Command::new("cmake").arg("--version")).ok()?;
    let version = Version::leading(String::from_utf8_lossy(&answer).split_whitespace().nth(2)?)?;
    let unmet = minimums.iter().filter(|(_, minimum)| !version.is_at_least(minimum));
    Diagnostic::new(codes::OUTDATED_CMAKE, format!("CMake {version} is too old"))
        .details(unmet.map(|(name, minimum)| format!("{name} needs {minimum} or later")))
        .if_any()
}

/// The top CMakeLists.txt, without its comments. Quoted text stays only where it is one word.
fn code(planned: &PlannedBuild<'_>) -> String {
    let bytes = std::fs::read(planned.project.origin.folder().join("CMakeLists.txt")).unwrap_or_default();
    without_prose(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))
}

fn without_prose(code: &str) -> String {
    let word = |found: &regex::Captures<'_>| match found[0].trim_matches('"') {
        text if text.starts_with('#') && found[0].starts_with('#') => String::new(),
        text if text.contains(|c: char| c.is_whitespace() || c == ')') || text.is_empty() => {
            "text".to_owned()
        }
        text => text.to_owned(),
    };
    TEXT_OR_COMMENT.replace_all(code, word).into_owned()
}

/// The languages that `project()` is sure to enable.
fn languages(code: &str) -> Vec<&str> {
    let Ok(call) = PROJECT.captures_iter(code).exactly_one() else { return vec![] };
    let mut words = call.extract::<1>().1[0]
        .split(|c: char| c.is_whitespace() || c == ';')
        .filter(|it| !it.is_empty())
        .skip(1);
    let (mut listed, mut has_keyword) = (vec![], false);
    while let Some(word) = words.next() {
        match word {
            "VERSION" | "DESCRIPTION" | "HOMEPAGE_URL" => drop(words.next()),
            "LANGUAGES" => has_keyword = true,
            language => listed.push(language),
        }
    }
    if listed.is_empty() && !has_keyword { vec!["C", "CXX"] } else { listed }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_languages_of_a_project_are_read() {
        for (code, enabled) in [
            ("project(a)", "C CXX"),
            ("PROJECT (C VERSION 1.0)", "C CXX"),
            ("project(a NONE)", "NONE"),
            ("project(a LANGUAGES)", ""),
            ("project(\r\n a # CXX)\r\n DESCRIPTION \"not (C) # or CXX\"\r\n LANGUAGES \"C\")", "C"),
            ("project(a LANGUAGES ${SOME})", "${SOME}"),
            ("#[[\nproject(a CXX)\n]]\nproject(a C)", "C"),
            ("if(X)\nproject(a CXX)\nelse()\nproject(a C)\nendif()", ""),
        ] {
            assert_eq!(languages(&without_prose(code)).join(" "), enabled, "{code}");
        }
    }
}
