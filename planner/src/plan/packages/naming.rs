//! What packages and their versions are called in each format.

use components::split::PackageId;
use formats::model::wheel::{self, Pep440};
use formats::model::{Format, Needed, Version};

use crate::plan::by_format::NativeFormat;
use crate::plan::release::{Release, Status};
use crate::{PackageSet, RocmVersion};

const FIRST_RELEASE: &str = "1";

impl Release<'_> {
    /// A package's name, were there no name suffix.
    pub fn plain_name(&self, package: PackageId, set: PackageSet) -> &str {
        let spec = &self.packages[package].spec;
        spec.rename.get(set).unwrap_or(&spec.name)
    }

    pub fn name(&self, package: PackageId, set: PackageSet) -> String {
        match self.packages[package].status {
            Status::Debug { of, .. } => self.name(of, set) + NativeFormat::of(set.format).debug_suffix,
            _ => self.plain_name(package, set).to_owned() + &suffix(&self.settings().name_suffix, set),
        }
    }

    /// What ends the names of the base's packages.
    pub fn base_suffix(&self, set: PackageSet) -> String {
        suffix(&self.settings().base_suffix, set)
    }

    /// What an archive's name has in place of an architecture.
    pub fn platform(&self, project: usize) -> &str {
        self.input.projects[project].spec.archive_suffix.as_ref().map_or("Linux", |suffix| suffix.as_str())
    }

    pub fn archive_name(&self, project: usize) -> String {
        format!("{}{}", self.input.projects[project].spec.name, &*self.settings().name_suffix)
    }

    /// What a check needs, under the name that it has once renamed, folded, archived or given a suffix.
    pub fn as_released(&self, needed: &Needed, set: PackageSet) -> Needed {
        let [deb, rpm] = [Format::Deb, Format::Rpm].map(|format| {
            let written = needed.name_in(format);
            let own = self.find(written).and_then(|package| self.holder(package));
            own.map_or(written.to_owned(), |package| match set.format {
                Format::Deb | Format::Rpm => self.name(package, PackageSet { format, ..set }),
                Format::Wheel => wheel::normalized(&self.name(package, set)),
                Format::Tgz | Format::Stgz => self.archive_name(self.packages[package].project),
            })
        });
        if deb == rpm { Needed::Everywhere(deb) } else { Needed::ByFamily { deb, rpm } }
    }

    /// The version of a project's packages.
    pub fn version(&self, project: usize, set: PackageSet) -> Version {
        let spec = &self.input.projects[project].spec;
        let own = self.projects[project].version.to_string();
        let release = self.release_number(project, set);
        if set.format == Format::Wheel {
            return Version { upstream: self.wheel_version(project).unwrap_or(own), ..Version::default() };
        }
        if set.format.is_archive() {
            return Version {
                epoch: None,
                upstream: own,
                release: release.filter(|number| number != FIRST_RELEASE),
            };
        }
        let upstream = spec.package_version.get(set).map_or(own, ToString::to_string);
        let suffix = match spec.version_suffix.choice(set) {
            Some(written) => written.map(ToString::to_string),
            None if spec.package_version.get(set).is_some() => None,
            None => self.settings().rocm_version.map(RocmVersion::patch_number),
        };
        let suffix = suffix.map(|suffix| format!(".{suffix}")).unwrap_or_default();
        Version { epoch: Some(spec.epoch).filter(|&epoch| epoch != 0), upstream: upstream + &suffix, release }
    }

    /// `None` if PEP 440 cannot express the project's version.
    pub fn wheel_version(&self, project: usize) -> Option<String> {
        let epoch = self.input.projects[project].spec.epoch;
        let version = self.projects[project].version.for_wheel()?.with_epoch(epoch.into());
        let Some(variant) = self.variant_label() else { return Some(version.to_string()) };
        // A variant must sort before the real thing, which a local label alone would not.
        let (dev, mark) = (version.dev().or(Some(0)), if version.is_local() { '.' } else { '+' });
        format!("{}{mark}{variant}", version.with_dev(dev)).parse().ok().as_ref().map(Pep440::to_string)
    }

    /// A wheel's build tag, which is its release unless that is the first.
    pub fn build_tag(&self, project: usize, set: PackageSet) -> Option<String> {
        let release = self.release_number(project, set)?;
        let release = release.split('~').next()?.replace('+', "_");
        (release != FIRST_RELEASE && release.starts_with(|c: char| c.is_ascii_digit())).then_some(release)
    }

    fn variant_label(&self) -> Option<String> {
        Some(self.input.variant.as_ref()?.replace(|c: char| !c.is_ascii_alphanumeric(), "."))
    }

    fn release_number(&self, project: usize, set: PackageSet) -> Option<String> {
        let (settings, spec) = (self.settings(), &self.input.projects[project].spec);
        let chosen = settings
            .release
            .as_ref()
            .and_then(|release| release.choice(set))
            .or_else(|| spec.release.choice(set));
        let variant = self.variant_label().map(|label| format!("~{label}"));
        let tags = variant.unwrap_or_default()
            + &set.distro.map(|distro| distro.release_tag_among(&settings.distros)).unwrap_or_default();
        // CPack projects often take the platform for their release, and an archive's name has that already.
        let repeats_platform = |number: String| !set.format.is_native() && number == self.platform(project);
        match chosen {
            Some(Some(number)) if !repeats_platform(number.to_string()) => Some(format!("{number}{tags}")),
            // To dpkg no release is release 0, and a variant must sort before the real thing.
            Some(None) if set.format == Format::Deb => (!tags.is_empty()).then(|| format!("0{tags}")),
            _ => Some(format!("{FIRST_RELEASE}{tags}")),
        }
    }
}

fn suffix(written: &str, set: PackageSet) -> String {
    set.names_version.map_or(written.to_owned(), |version| version.with_suffix(written))
}
