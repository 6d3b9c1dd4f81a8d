//! The formats and distributions that a release is built for.

use anyhow::Result;
use formats::distro::Distro;
use formats::model::{Compression, Format};
use itertools::Itertools;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes};

use crate::RocmVersion;
use crate::Settings;

/// One set of packages: a format, for one distribution or for any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackageSet {
    pub format: Format,
    pub distro: Option<Distro>,
    /// Ends the names of the packages and of the base's, as in `rocprofiler-sdk7.2.4`.
    pub names_version: Option<RocmVersion>,
}

impl PackageSet {
    /// For any distribution, with plain names.
    pub const fn of(format: Format) -> Self {
        Self { format, distro: None, names_version: None }
    }
}

/// Each format, for each of the chosen distributions that uses it. A ROCm version adds versioned names.
pub fn chosen(settings: &Settings) -> Result<Vec<PackageSet>> {
    let distros = settings.distros.iter().copied().unique_by(|distro| distro.name()).collect_vec();
    let mut sets = Vec::new();
    let formats = if settings.formats.is_empty() { &Format::DEFAULT[..] } else { &settings.formats };
    for &format in formats.iter().sorted().dedup() {
        if format.is_native() && !distros.is_empty() {
            sets.extend(
                distros
                    .iter()
                    .filter(|distro| distro.format == format)
                    .map(|&distro| PackageSet { distro: Some(distro), ..PackageSet::of(format) }),
            );
        } else {
            sets.push(PackageSet::of(format));
        }
    }
    if sets.is_empty() {
        let cause = format!(
            "{} is not a format of {}",
            settings.formats.iter().join(" or "),
            distros.iter().join(" or ")
        );
        return Err(Refusal::usage(Diagnostic::new(codes::NO_OUTPUT, cause)));
    }
    refuse_unreadable_compression(settings, &sets)?;
    let Some(version) = settings.rocm_version else { return Ok(sets) };
    if version.with_suffix(&settings.name_suffix) == *settings.name_suffix {
        let cause = format!(
            "the name suffix `{}` and the ROCm version both version the names",
            &*settings.name_suffix
        );
        return Err(Refusal::usage(
            Diagnostic::new(codes::BAD_PACKAGE, cause).help("leave out the name suffix"),
        ));
    }
    let both_names = sets.into_iter().flat_map(|plain| {
        let versioned =
            plain.format.is_native().then_some(PackageSet { names_version: Some(version), ..plain });
        std::iter::once(plain).chain(versioned)
    });
    Ok(both_names.collect())
}

fn refuse_unreadable_compression(settings: &Settings, sets: &[PackageSet]) -> Result<()> {
    let Some(codec) = settings.compression.map(Compression::codec) else { return Ok(()) };
    if let Some(distro) =
        sets.iter().filter_map(|set| set.distro).find(|distro| !distro.codecs.contains(&codec))
    {
        let finding = Diagnostic::new(
            codes::UNREADABLE_COMPRESSION,
            format!("{distro} cannot unpack {}", codec.name()),
        );
        return Err(Refusal::usage(
            finding.help(format!("use {}", distro.codecs.iter().map(|codec| codec.name()).join(" or "))),
        ));
    }
    Ok(())
}
