//! Which system builds which distributions' packages.

use std::path::Path;

use anyhow::Result;
use formats::distro::Distro;
use rocpack_core::Fingerprint;
use rocpack_core::error::bad_option;
use sandbox::{Manager, SystemSource};

const OPTION: &str = "--build-in";

/// The option's value. It is resolved after the manifest, which may define distributions.
#[derive(Clone, Debug)]
pub struct BuildIn(String);

pub struct Target {
    pub source: SystemSource,
    /// The distribution that the system is, if it was named as one.
    pub own: Option<Distro>,
    /// Those whose packages it builds.
    pub distros: Vec<Distro>,
}

impl From<String> for BuildIn {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl BuildIn {
    /// `distros` are those of `--distro` or of the manifest.
    pub fn targets(&self, distros: &[Distro]) -> Result<Vec<Target>> {
        let of_distro = |own: Distro, distros: &[Distro]| Target {
            source: SystemSource::of_distro(own),
            own: Some(own),
            distros: if distros.is_empty() { vec![own] } else { distros.to_vec() },
        };
        let other = |source| Ok(vec![Target { source, own: None, distros: distros.to_vec() }]);
        match (self.0.as_str(), self.0.parse::<Distro>()) {
            ("distro", _) if distros.is_empty() => Err(bad_option(OPTION, "`distro` needs --distro as well")),
            ("distro", _) => Ok(distros.iter().map(|&distro| of_distro(distro, &[])).collect()),
            (name, Ok(distro)) if !name.contains([':', '/']) => Ok(vec![of_distro(distro, distros)]),
            (path, _) if Path::new(path).exists() => other(SystemSource::Rootfs(path.into())),
            (path, _) if path.starts_with(['.', '/']) => {
                Err(bad_option(OPTION, format!("there is no root {path}")))
            }
            (image, Err(unknown)) if !image.contains([':', '/']) => Err(bad_option(
                OPTION,
                format!("{unknown}; write an image with its tag, and a root as a path"),
            )),
            (image, _) => other(SystemSource::Image(image.to_owned())),
        }
    }
}

impl Target {
    /// Names its part of the work folder.
    pub fn folder_name(&self) -> String {
        self.own.map_or_else(|| Fingerprint::of(&self.source).to_string(), |own| own.name().to_owned())
    }

    /// The distribution whose names in `build-depends` apply.
    pub(super) fn names_from(&self, manager: Manager) -> Option<Distro> {
        let families: &[&str] = match manager {
            Manager::Apt => &["debian", "ubuntu"],
            Manager::Dnf => &["rhel"],
            Manager::Zypper => &["sles"],
        };
        let fits = |distro: &Distro| families.contains(&distro.family());
        let related = || Distro::all().rfind(fits).filter(|_| manager != Manager::Apt);
        self.own.or_else(|| self.distros.iter().copied().find(fits)).or_else(related)
    }
}
