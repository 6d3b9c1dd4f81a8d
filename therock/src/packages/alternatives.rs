//! The scripts that link `/opt/rocm` and `/usr/bin` to an installed ROCm.
//!
//! A manifest's alternatives name files of their own package. These belong to metapackages, and name whatever
//! other packages have installed by then, so the script decides.

use std::collections::BTreeMap;

use anyhow::Result;
use formats::model::{Format, Hook};
use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, codes};

use super::Packaging;
use super::list::PackageRecord;
use super::variants::{Role, Variant};

const FUNCTIONS: &str = include_str!("alternatives.sh");
const CORE_PROGRAMS: &str = "rocprofv3 rocprofv3-avail rocpd hipcc hipconfig hipify-clang rocminfo amd-smi rocm-smi \
    rocm_agent_enumerator rocgdb amdclang amdclang++ amdclang-cl amdclang-cpp amdflang amdlld";

/// Whether a record links the folders, and the programs that it links.
fn links_of(record: &str) -> Option<(bool, &'static str)> {
    match record {
        "amdrocm-core" => Some((true, CORE_PROGRAMS)),
        "amdrocm-core-devel" => Some((false, "MIOpenDriver")),
        _ => None,
    }
}

/// Reports the records that ask for scripts, and have none.
pub fn unscripted<'a>(records: impl Iterator<Item = &'a PackageRecord>) -> Option<Diagnostic> {
    let names = records.filter(|record| record.flag("Postinstall")).map(|record| &record.package);
    let names = names.filter(|name| links_of(name).is_none()).unique();
    Diagnostic::new(codes::NO_SCRIPTS, "Postinstall has no effect on these records")
        .details(names.map(|name| Detail::from(name).name(name)))
        .if_any()
}

pub fn scripts(variant: &Variant, job: &Packaging) -> Result<BTreeMap<Hook, String>> {
    let (prefix, version) = (job.prefix(), job.version);
    let has_scripts = variant.record.flag("Postinstall") && variant.role != Role::Unversioned;
    let Some((links_folders, programs)) = links_of(&variant.record.package).filter(|_| has_scripts) else {
        return Ok(BTreeMap::new());
    };
    let [major, minor, patch] = [version.major, version.minor, version.patch].map(i64::from);
    let users =
        format!("/var/lib/amdrocm/{}{}", variant.record.package, prefix.to_string().replace('/', "-"));
    let mut script = "#!/bin/sh\nset -e\n".to_owned();
    for (name, value) in [
        ("package", variant.name.as_str()),
        ("prefix", &prefix.to_string()),
        ("users", &users),
        ("major", &major.to_string()),
        ("rank", &(196 * (major - 3) + 14 * minor + patch).to_string()),
        ("links_folders", if links_folders { "yes" } else { "no" }),
        ("programs", programs),
    ] {
        script += &format!("{name}={}\n", shlex::try_quote(value)?);
    }
    let (relocation, install, remove) = match job.format {
        Format::Deb => ("", "configure | abort-*", "remove"),
        _ => ("prefix=${RPM_INSTALL_PREFIX0:-$prefix}\n", "*", "0"),
    };
    let calling =
        |function, when| format!("{script}{relocation}\n{FUNCTIONS}case $1 in {when}) {function} ;; esac\n");
    Ok([(Hook::PostInstall, calling("register", install)), (Hook::PreRemove, calling("unregister", remove))]
        .into())
}
