//! This machine's package manager: what it has installed, and how to install more.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, Stdio};

use formats::distro::Distro;
use formats::model::Format;
use planner::PackageSet;

use crate::manifest::Dependency;

/// Each installer, with its format and the family that its names are taken from if the distribution is unknown.
const INSTALLERS: [(&str, Format, Option<&str>); 4] = [
    ("apt-get", Format::Deb, None),
    ("dnf", Format::Rpm, Some("rhel")),
    ("zypper", Format::Rpm, Some("sles")),
    ("yum", Format::Rpm, Some("rhel")),
];

pub struct Host {
    installer: Option<&'static str>,
    set: PackageSet,
    /// What the system calls itself.
    pub name: String,
}

impl Host {
    pub fn detect() -> Self {
        let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
        let field = |key| {
            let value = release.lines().find_map(|line| line.strip_prefix(key));
            value.unwrap_or_default().trim_matches(['"', '\''])
        };
        // Some machines have a second package manager, to make roots of other distributions with.
        let is_debian = [field("ID="), field("ID_LIKE=")].iter().any(|ids| ids.contains("debian"));
        let present = INSTALLERS.into_iter().filter(|(program, ..)| which::which(program).is_ok());
        let chosen = present.min_by_key(|(_, format, _)| (*format == Format::Deb) != is_debian);
        let (format, family) = chosen.map_or((Format::Deb, None), |(_, format, family)| (format, family));
        let named = format!("{}-{}", field("ID="), field("VERSION_ID=")).parse::<Distro>().ok();
        let related = || Distro::all().rfind(|distro| Some(distro.family()) == family);
        let distro = named.filter(|distro| distro.format == format).or_else(related);
        Self {
            name: field("PRETTY_NAME=").to_owned(),
            installer: chosen.map(|(program, ..)| program),
            set: PackageSet { distro, ..PackageSet::of(format) },
        }
    }

    pub fn package_of(&self, dependency: &Dependency) -> Option<String> {
        dependency.package_in(self.set)
    }

    pub fn install_command(&self, packages: &[String]) -> Option<String> {
        let installer = self.installer.filter(|_| !packages.is_empty())?;
        shlex::try_join([installer, "install"].into_iter().chain(packages.iter().map(String::as_str))).ok()
    }

    /// Every installed package, with its version.
    pub fn versions(&self) -> BTreeMap<String, String> {
        let (program, arguments) = match self.set.format {
            Format::Deb => {
                ("dpkg-query", ["--show", "--showformat=${db:Status-Status} ${Package} ${Version}\n"])
            }
            _ => ("rpm", ["-qa", "--queryformat=installed %{NAME} %{EVR}\n"]),
        };
        let listing =
            rocpack_core::process::output(Command::new(program).args(arguments)).unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        let pairs = listing.lines().filter_map(|line| line.strip_prefix("installed ")?.split_once(' '));
        pairs.map(|(name, version)| (name.to_owned(), version.to_owned())).collect()
    }

    /// Those of `packages` that are installed, or that an installed package provides.
    pub fn installed(&self, packages: &[&str]) -> BTreeSet<String> {
        let is_installed: Box<dyn Fn(&str) -> bool> = match self.set.format {
            _ if packages.is_empty() => return BTreeSet::new(),
            Format::Deb => {
                let names = dpkg_names();
                Box::new(move |package| names.contains(package))
            }
            _ => Box::new(|package| {
                let mut rpm = Command::new("rpm");
                rpm.args(["--query", "--whatprovides", "--", package]).stdin(Stdio::null());
                rpm.output().is_ok_and(|output| output.status.success())
            }),
        };
        packages.iter().filter(|package| is_installed(package)).map(ToString::to_string).collect()
    }
}

fn dpkg_names() -> BTreeSet<String> {
    let format = "--showformat=${db:Status-Status} ${Package}, ${Provides}\n";
    let listing = rocpack_core::process::output(Command::new("dpkg-query").args(["--show", format]))
        .unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    let names =
        listing.lines().filter_map(|line| line.strip_prefix("installed ")).flat_map(|line| line.split(','));
    names.filter_map(|name| name.split_whitespace().next()).map(str::to_owned).collect()
}
