//! The Python environment that wheels are installed in, and what they need from the package index.

use anyhow::Result;
use formats::model::wheel::normalized;
use itertools::Itertools;
use regex::regex;
use sandbox::engine::{Access, Root};
use sandbox::{Manager, SetupError, Step};

use super::Environment;
use crate::packages::Packages;
use crate::packages::TestPackage;

/// `common.sh` has the same path.
pub const VENV: &str = "/opt/rocpack-venv";

impl Environment<'_> {
    /// Where the environment has its site-packages, which depends on the system's Python.
    pub(super) fn find_site_packages(&self) -> Result<String> {
        self.sandbox.ask(&self.with_pip(&self.system.root)?, &Step::new(["wheel", "site"]))
    }

    pub(super) fn with_pip(&self, root: &Root) -> Result<Root> {
        let root = match self.system.manager {
            Some(manager) => {
                let package = if manager == Manager::Apt { "python3-venv" } else { "python3-pip" };
                self.provisioner(manager).install_all(root, &[package], "installing wheels")?
            }
            None => root.clone(),
        };
        self.stage(&root, &Step::new(["wheel", "prepare"]), Access::default())
    }

    /// Adds the wheels under test that `wheels` may require, depending on a marker.
    pub fn with_conditional(&self, wheels: &Packages) -> Packages {
        let certain = self.current.closure(wheels);
        let names =
            certain.iter().flat_map(|wheel| complex_requirements(wheel)).map(|(name, _)| name).collect_vec();
        let all =
            self.current.only(|wheel| certain.has(wheel) || names.iter().any(|name| name == wheel.name()));
        if all.len() == certain.len() { all } else { self.with_conditional(&all) }
    }

    /// Downloads what `wheels` require and the packages under test do not have.
    pub(super) fn with_requirements(&self, root: &Root, wheels: &Packages) -> Result<Root> {
        let plain = wheels.outside_needs().into_iter().map(|need| need.0[0].to_requirement());
        let complex = wheels.iter().flat_map(|wheel| complex_requirements(wheel));
        let complex = complex.filter(|(name, _)| self.current.named(name).is_none()).map(|(_, text)| text);
        // pip would take a line that starts with a dash for an option, and one with an `@` for a URL.
        let is_by_name = |text: &String| text.starts_with(char::is_alphanumeric) && !text.contains('@');
        let requirements =
            plain.chain(complex.map(String::from)).filter(is_by_name).sorted().dedup().join("\n");
        if requirements.is_empty() {
            return Ok(root.clone());
        }
        let online = Access { network: true, ..Access::default() };
        self.stage(root, &Step::new(["wheel", "fetch"]).input(requirements), online)
            .map_err(SetupError::unresolvable)
    }
}

/// Each after the name that it asks for, and less those of extras.
fn complex_requirements(wheel: &TestPackage) -> impl Iterator<Item = (String, &str)> {
    let needed = wheel.metadata.complex_requirements().filter(|text| !regex!(r";.*\bextra\b").is_match(text));
    needed.filter_map(|text| Some((normalized(regex!(r"^[\w.-]+").find(text)?.as_str()), text)))
}
