//! Judges `build-depends` and `base-depends`.

use std::path::Path;

use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, Severity, codes};

use super::host::Host;
use super::search::Search;
use super::{PlannedBuild, python, toolchain};
use crate::manifest::{Dependency, Version};

pub struct Missing(Vec<Gap>);

/// One dependency that one project lacks.
struct Gap {
    name: String,
    project: String,
    package: Option<String>,
    why: String,
    severity: Severity,
    /// Whether its package's presence would prove the search wrong.
    trusts_package: bool,
}

impl Missing {
    pub fn build_dependencies(builds: &[PlannedBuild<'_>], host: &Host) -> Self {
        let mut gaps = vec![];
        for planned in builds {
            let compilers = toolchain::missing_compilers(planned);
            gaps.extend(
                compilers.iter().map(|(compiler, why)| Gap::new(planned, compiler, host, why.clone())),
            );
            gaps.extend(
                planned
                    .project
                    .recipe
                    .build_depends
                    .iter()
                    .flat_map(|it| gaps_of(planned, &planned.search, it, host)),
            );
        }
        let doubtful = gaps.iter().filter(|gap| gap.trusts_package).flat_map(|gap| gap.package.as_deref());
        let installed = host.installed(&doubtful.unique().collect_vec());
        gaps.retain(|gap| {
            !gap.trusts_package || gap.package.as_ref().is_none_or(|it| !installed.contains(it))
        });
        Self(gaps)
    }

    pub fn base_dependencies(builds: &[PlannedBuild<'_>], host: &Host, has_base: bool) -> Self {
        let mut gaps = vec![];
        for planned in builds {
            let sysroot = has_base.then(|| planned.search.in_sysroot_only());
            for dependency in &planned.project.recipe.base_depends {
                let lacking = gaps_of(planned, sysroot.as_ref().unwrap_or(&planned.search), dependency, host);
                // The distribution's own copy would let the build go through, though perhaps not as meant.
                if lacking.is_empty() || !gaps_of(planned, &planned.search, dependency, host).is_empty() {
                    gaps.extend(lacking);
                } else if planned.wants_warnings {
                    gaps.extend(lacking.into_iter().map(|gap| Gap {
                        severity: Severity::Warning,
                        why: format!("{}, so this machine's own copy will be used", gap.why),
                        ..gap
                    }));
                }
            }
        }
        Self(gaps)
    }

    pub fn packages(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|gap| gap.package.clone())
    }

    pub fn of_host(&self, install: Option<&str>) -> Vec<Diagnostic> {
        let install = install.map_or("install them".to_owned(), |command| format!("as root, run: {command}"));
        let elsewhere = "if they are elsewhere, add that folder to CMAKE_PREFIX_PATH, or pass --allow missing-build-dependency";
        let findings = [
            Diagnostic::new(codes::MISSING_BUILD_DEPENDENCY, "build dependencies are missing")
                .details(self.lines(Severity::Error))
                .help(format!("{install}\n{elsewhere}")),
            Diagnostic::new(codes::MISSING_BUILD_DEPENDENCY, "build dependencies may be missing")
                .severity(Severity::Warning)
                .details(self.lines(Severity::Warning))
                .help(install),
        ];
        findings.into_iter().filter_map(Diagnostic::if_any).collect()
    }

    pub fn of_base(&self, base: Option<&Path>) -> Vec<Diagnostic> {
        let (cause, advice) = match base {
            Some(base) => (format!("the base {} lacks", base.display()), "use a ROCm that has them"),
            None => (
                "there is no base, and this machine lacks".to_owned(),
                "name a ROCm that has them with --base",
            ),
        };
        let findings = [
            Diagnostic::new(codes::INCOMPLETE_BASE, format!("{cause} parts that the build needs"))
                .details(self.lines(Severity::Error))
                .help(format!("{advice}; if the build finds them elsewhere, pass --allow incomplete-base")),
            Diagnostic::new(codes::INCOMPLETE_BASE, format!("{cause} parts that the build may need"))
                .severity(Severity::Warning)
                .details(self.lines(Severity::Warning))
                .help(advice),
        ];
        findings.into_iter().filter_map(Diagnostic::if_any).collect()
    }

    /// A line for each dependency, with all the projects that need it.
    fn lines(&self, severity: Severity) -> Vec<Detail> {
        let gaps = self.0.iter().filter(|gap| gap.severity == severity).collect_vec();
        let lines = gaps.iter().map(|gap| (&gap.name, &gap.why)).unique().map(|(name, why)| {
            let alike = gaps.iter().filter(|gap| (&gap.name, &gap.why) == (name, why));
            Detail::from(format!("{name}: {why} (needed by {})", alike.map(|gap| &gap.project).join(", ")))
                .name(name)
        });
        lines.collect()
    }
}

impl Gap {
    fn new(planned: &PlannedBuild<'_>, dependency: &Dependency, host: &Host, why: String) -> Self {
        let is_certain = !dependency.optional && planned.search.is_complete;
        Self {
            name: dependency.name.clone(),
            project: planned.project.name.clone(),
            package: host.package_of(dependency),
            why,
            severity: if is_certain { Severity::Error } else { Severity::Warning },
            trusts_package: false,
        }
    }
}

fn gaps_of(planned: &PlannedBuild<'_>, search: &Search, dependency: &Dependency, host: &Host) -> Vec<Gap> {
    if !dependency.condition.holds(&planned.options) || planned.upstream.contains(&dependency.supplier()) {
        return vec![];
    }
    let gap = |why| Gap::new(planned, dependency, host, why);
    let mut gaps = match (&dependency.python_versions, signs(search, dependency).as_slice()) {
        (Some(option), _) => {
            let versions = python::without_headers(planned.options.get(option).unwrap_or_default(), search);
            let of_version = |version: String| {
                let (gap, program) =
                    (gap(format!("no Python {version} with its headers")), format!("python{version}"));
                // A distribution has few Pythons, and one name that it lacks would fail the whole install command.
                match Path::new("/usr/bin").join(&program).exists() {
                    true => {
                        Gap { package: gap.package.map(|name| name.replacen("python3", &program, 1)), ..gap }
                    }
                    false => {
                        Gap { package: None, why: gap.why + "; conda and pyenv have every version", ..gap }
                    }
                }
            };
            versions.into_iter().map(of_version).collect()
        }
        // With nothing to look for, it may well have come from conda or from source.
        (None, []) => {
            vec![Gap {
                severity: Severity::Warning,
                trusts_package: true,
                ..gap("its package is not installed".into())
            }]
        }
        (None, signs) if signs.contains(&Sign::Found) => vec![],
        (None, signs) => {
            let why = signs.iter().filter_map(Sign::lack).join(", and ");
            vec![Gap { trusts_package: dependency.version.is_none(), ..gap(why) }]
        }
    };
    gaps.retain(|gap| planned.wants_warnings || gap.severity == Severity::Error);
    gaps
}

#[derive(PartialEq, Eq)]
enum Sign {
    Found,
    Lacking(String),
}

impl Sign {
    fn lack(&self) -> Option<&str> {
        if let Self::Lacking(what) = self { Some(what) } else { None }
    }
}

fn signs(search: &Search, dependency: &Dependency) -> Vec<Sign> {
    let file = |kind: &str, name: &str, is_there| match is_there {
        true => Sign::Found,
        false => Sign::Lacking(format!("no {kind} {name}")),
    };
    let versioned = |kind: &str, name: &str, copies: Vec<Option<Version>>| {
        let Some(wanted) = &dependency.version else { return file(kind, name, !copies.is_empty()) };
        // One that does not tell its version gets the benefit of the doubt.
        match copies.iter().flatten().join(", ") {
            _ if copies.iter().any(|copy| copy.as_ref().is_none_or(|it| it.is_at_least(wanted))) => {
                Sign::Found
            }
            older if older.is_empty() => file(kind, &format!("{name} {wanted} or later"), false),
            older => Sign::Lacking(format!("the {kind} {name} is {older}, and must be {wanted} or later")),
        }
    };
    let signs = [
        dependency.header.as_ref().map(|name| file("header", name, search.has_header(name))),
        dependency
            .library
            .as_ref()
            .map(|name| file("library", &format!("lib{name}"), search.has_library(name))),
        dependency.program.as_ref().map(|name| file("program", name, search.programs(name).next().is_some())),
        dependency.cmake.as_ref().map(|name| versioned("CMake package", name, search.cmake_packages(name))),
        dependency
            .pkg_config
            .as_ref()
            .map(|name| versioned("pkg-config module", name, search.pkg_configs(name))),
    ];
    signs.into_iter().flatten().collect()
}
