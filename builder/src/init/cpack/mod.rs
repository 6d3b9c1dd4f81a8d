//! A project's CPack settings. Variables go by their names less `CPACK_`.

mod losses;
mod packages;
mod prose;
mod relations;
mod scripts;
mod variables;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use formats::model::{Compression, Format};
use rocpack_core::{Diagnostic, codes};
use toml::Value;

pub use packages::Grouping;

use super::draft::Draft;
use super::probe::Configured;
use crate::manifest::escape;
use variables::Variables;

/// Empty for a project without CPack.
#[derive(Default)]
pub struct Cpack {
    variables: Variables,
    build: PathBuf,
}

impl Cpack {
    pub fn read(project: &Configured, draft: &mut Draft) -> Result<Self> {
        let config = project.build.join("CPackConfig.cmake");
        if !config.is_file() {
            return Ok(Self::default());
        }
        match variables::read(project, &config) {
            Ok(variables) => Ok(Self { variables, build: project.build.clone() }),
            Err(error) => {
                let finding = Diagnostic::new(
                    codes::NOT_CARRIED_OVER,
                    "CMake cannot read the project's CPack settings",
                );
                let help =
                    "run again with -D CPACK_VERBATIM_VARIABLES=ON, which makes CPack quote its values";
                draft.findings.push(finding.details(error.to_string().lines()).help(help));
                Ok(Self::default())
            }
        }
    }

    /// Components' names stand in variables in either case, so case does not count.
    fn is_defined(&self, name: &str) -> bool {
        self.variables.contains_key(&name.to_uppercase())
    }

    /// `None` if it is empty too.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(&name.to_uppercase()).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The first of `names` that is set.
    fn first(&self, names: &[impl AsRef<str>]) -> Option<&str> {
        names.iter().find_map(|name| self.get(name.as_ref()))
    }

    /// The same, ready to stand in a manifest.
    pub fn text(&self, names: &[impl AsRef<str>]) -> Option<String> {
        self.first(names).map(escape)
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.get(name).unwrap_or_default().split(';').filter(|item| !item.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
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

    fn contents(&self, file: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&std::fs::read(self.build.join(file)).ok()?).into_owned())
    }

    pub fn version(&self) -> Option<&str> {
        self.first(&["DEBIAN_PACKAGE_VERSION", "RPM_PACKAGE_VERSION", "PACKAGE_VERSION"])
    }

    /// The RPM's version, if it is not the DEB's.
    pub fn package_version(&self) -> Option<Value> {
        let [deb, rpm] =
            ["DEBIAN", "RPM"].map(|it| self.first(&[&format!("{it}_PACKAGE_VERSION"), "PACKAGE_VERSION"]));
        by_format(deb, rpm).filter(|_| deb != rpm)
    }

    pub fn release(&self) -> Option<Value> {
        // CPack's DEB has none by default. With one, it would not meet what depends on its exact version.
        let deb = self.get("DEBIAN_PACKAGE_RELEASE").or(self.grouping().map(|_| ""));
        by_format(deb, self.get("RPM_PACKAGE_RELEASE").map(without_dist))
    }

    pub fn epoch(&self) -> Option<u32> {
        self.first(&["DEBIAN_PACKAGE_EPOCH", "RPM_PACKAGE_EPOCH"])?.parse().ok().filter(|&epoch| epoch != 0)
    }

    pub fn license(&self) -> Option<String> {
        let written = self.get("RPM_PACKAGE_LICENSE")?;
        let tidied = spdx::Expression::canonicalize(written).ok().flatten();
        Some(escape(tidied.as_deref().unwrap_or(written)))
    }

    /// A codec that rocpack lacks changes the size of a package, and nothing in it.
    pub fn compression(&self) -> Option<&str> {
        let codec = self.first(&["DEBIAN_COMPRESSION_TYPE", "RPM_COMPRESSION_TYPE"]);
        codec.filter(|codec| codec.parse::<Compression>().is_ok())
    }

    /// Empty, which stands for all, unless the project has chosen DEB or RPM: CPack's default has neither.
    pub fn formats(&self) -> Vec<String> {
        let is_named = |format: &Format| {
            self.list("GENERATOR").any(|generator| generator.eq_ignore_ascii_case(&format.to_string()))
        };
        let formats: Vec<_> = Format::DEFAULT.into_iter().filter(is_named).collect();
        let is_a_choice =
            formats.iter().any(|format| format.is_native()) && formats.len() < Format::DEFAULT.len();
        formats.iter().filter(|_| is_a_choice).map(Format::to_string).collect()
    }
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
