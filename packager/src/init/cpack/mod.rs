//! A project's CPack settings, as CMake evaluates the `CPackConfig.cmake` that the project wrote.
//!
//! Variables go by their names less `CPACK_`. Those that are asked for are ticked off, so that the user can be
//! told of the rest.

mod packages;
mod relations;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use components::Diagnostic;
use regex::Regex;
use toml::Value;

pub use packages::Grouping;

use super::cmake::Configured;
use super::draft::Draft;
use crate::manifest::escape;
use crate::model::Format;
use crate::process;

/// The variables that change what is in a DEB or RPM, and that CPack does not set by itself.
static OF_CONSEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        "^(DEBIAN_|RPM_|(PRE|POST)_BUILD_SCRIPTS|INSTALL_(SCRIPT|COMMANDS)|INSTALLED_|PROJECT_CONFIG|STRIP_)",
    )
    .expect("the pattern is valid")
});
/// Those of them that need no key, because rocpack does their job by default.
static NEEDLESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        "FILE_NAME|SHLIBDEPS|GENERATE_SHLIBS|AUTO(REQ|PROV)|ARCHITECTURE|RELOCATABLE|_SOURCES|EXCLUDE_FROM_AUTO\
         |STRICT_PERMISSION|COMPONENT_DEPENDS|RELEASE_DIST|COMPONENT_INSTALL|PACKAGE_DEBUG$",
    )
    .expect("the pattern is valid")
});

/// Empty for a project without CPack.
#[derive(Default)]
pub struct Cpack {
    variables: BTreeMap<String, String>,
    asked: RefCell<BTreeSet<String>>,
    build: PathBuf,
}

impl Cpack {
    pub fn read(project: &Configured, draft: &mut Draft) -> Result<Self> {
        let config = project.build.join("CPackConfig.cmake");
        if !config.is_file() {
            return Ok(Self::default());
        }
        let out = tempfile::tempdir_in(&project.build)?;
        let script = project.build.join("rocpack-dump.cmake");
        fs_err::write(&script, include_str!("dump.cmake"))?;
        let mut command = Command::new(&project.cmake);
        command.arg(format!("-DCONFIG={}", config.display())).arg(format!("-DOUT={}", out.path().display()));
        if let Err(error) = process::output(command.arg("-P").arg(script)) {
            let finding =
                Diagnostic::warning("not-carried-over", "CMake cannot read the project's CPack settings");
            let help = "run again with -D CPACK_VERBATIM_VARIABLES=ON, which makes CPack quote its values";
            draft.findings.push(finding.details(error.to_string().lines()).help(help));
            return Ok(Self::default());
        }
        let mut variables = BTreeMap::new();
        for entry in fs_err::read_dir(out.path())? {
            let entry = entry?;
            let value = String::from_utf8_lossy(&fs_err::read(entry.path())?).trim().to_owned();
            variables.insert(entry.file_name().to_string_lossy().to_uppercase(), value);
        }
        drop_defaults(&mut variables, project);
        Ok(Self { variables, asked: RefCell::default(), build: project.build.clone() })
    }

    /// Components' names stand in variables in either case, so case does not count.
    pub fn get(&self, name: &str) -> Option<&str> {
        let name = name.to_uppercase();
        let value = self.variables.get(&name);
        self.asked.borrow_mut().insert(name);
        value.map(String::as_str)
    }

    /// The first of `names` that is set.
    fn first(&self, names: &[impl AsRef<str>]) -> Option<&str> {
        names.iter().map(|name| self.get(name.as_ref())).fold(None, Option::or)
    }

    /// The same, ready to stand in a manifest.
    pub fn text(&self, names: &[impl AsRef<str>]) -> Option<String> {
        self.first(names).map(escape)
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.get(name).unwrap_or_default().split(';').filter(|item| !item.is_empty())
    }

    fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| ["1", "ON", "YES", "TRUE", "Y"].contains(&&*value.to_uppercase()))
    }

    /// cpack runs in the build folder. A file in there is named by where each build will put it.
    pub fn path(&self, file: &str, draft: &Draft) -> String {
        let file = rpath_fixer::normalize(self.build.join(file));
        match file.strip_prefix(&self.build) {
            Ok(below) => format!("${{build}}/{}", below.display()),
            Err(_) => draft.path(&file),
        }
    }

    pub fn version(&self) -> Option<&str> {
        self.first(&["DEBIAN_PACKAGE_VERSION", "RPM_PACKAGE_VERSION", "PACKAGE_VERSION"])
    }

    pub fn release(&self) -> Option<Value> {
        by_format(self.get("DEBIAN_PACKAGE_RELEASE"), self.get("RPM_PACKAGE_RELEASE").map(without_dist))
    }

    pub fn epoch(&self) -> Option<u32> {
        self.first(&["DEBIAN_PACKAGE_EPOCH", "RPM_PACKAGE_EPOCH"])?.parse().ok()
    }

    pub fn description(&self) -> Option<String> {
        self.text(&["DEBIAN_PACKAGE_DESCRIPTION", "RPM_PACKAGE_DESCRIPTION", "PACKAGE_DESCRIPTION"])
    }

    /// Empty, which stands for all, unless the project has chosen DEB or RPM: CPack's default has neither.
    pub fn formats(&self) -> Vec<String> {
        let is_named = |format: &Format| {
            self.list("GENERATOR").any(|generator| generator.eq_ignore_ascii_case(&format.to_string()))
        };
        let formats: Vec<_> = Format::ALL.into_iter().filter(is_named).collect();
        let is_a_choice =
            formats.iter().any(|format| format.is_native()) && formats.len() < Format::ALL.len();
        formats.iter().filter(|_| is_a_choice).map(Format::to_string).collect()
    }

    /// What matters to the packages, and has not been asked for.
    pub fn left_over(&self) -> Vec<String> {
        let asked = self.asked.borrow();
        let matters = |name: &&String| OF_CONSEQUENCE.is_match(name) && !NEEDLESS.is_match(name);
        let names = self.variables.keys().filter(matters).filter(|name| !asked.contains(*name));
        names.map(|name| format!("CPACK_{name}")).collect()
    }
}

/// Takes out what CPack makes up for a project that does not say.
fn drop_defaults(variables: &mut BTreeMap<String, String>, project: &Configured) {
    let summary =
        format!("{} built using CMake", project.cache.get("CMAKE_PROJECT_NAME").unwrap_or_default());
    let defaults = [
        ("PACKAGE_VENDOR", "Humanity"),
        ("PACKAGE_VERSION", "0.1.1"),
        ("PACKAGE_DESCRIPTION_SUMMARY", &summary),
    ];
    variables.retain(|name, value| !value.is_empty() && !defaults.contains(&(name, value)));
}

/// `--distro` gives an RPM its distribution's tag.
fn without_dist(release: &str) -> &str {
    release.trim_end_matches("%{?dist}")
}

/// One value if both formats have the same, else a table by format.
fn by_format(deb: Option<&str>, rpm: Option<&str>) -> Option<Value> {
    if deb == rpm {
        return deb.map(Value::from);
    }
    let each = [("deb", deb), ("rpm", rpm)].into_iter().filter_map(|(format, value)| Some((format, value?)));
    Some(each.collect::<BTreeMap<_, _>>().into())
}
