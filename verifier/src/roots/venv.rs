//! The Python environment that wheels are installed in, and what they need from the package index.

use anyhow::Result;
use formats::model::wheel::normalized;
use itertools::Itertools;
use regex::regex;
use sandbox::engine::{Access, Root};
use sandbox::{Manager, SetupError, Step};

use super::Environment;
use crate::packages::Packages;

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

    /// Downloads what `wheels` require and the packages under test do not have.
    pub(super) fn with_requirements(&self, root: &Root, wheels: &Packages) -> Result<Root> {
        let plain = wheels.outside_needs().into_iter().map(|need| need.0[0].to_requirement());
        let is_outside = |text: &&str| {
            let name = regex!(r"^[\w.-]*").find(text).map_or("", |name| name.as_str());
            !regex!(r";.*\bextra\b").is_match(text) && self.current.named(&normalized(name)).is_none()
        };
        let complex =
            wheels.iter().flat_map(|wheel| wheel.metadata.complex_requirements()).filter(is_outside);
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
