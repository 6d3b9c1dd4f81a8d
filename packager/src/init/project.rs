//! The manifest of a CMake project.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use super::cmake::Configured;
use super::cpack::Cpack;
use super::draft::{Draft, package_name};
use super::{Request, packages, refusal};
use crate::build::GPU_TARGET_OPTIONS;
use crate::event::Observer;
use crate::interrupt::Shield;
use crate::manifest::{Define, escape, has_cmake_version};

const LICENSE_NAMES: [&str; 3] = ["license", "licence", "copying"];

pub fn describe(draft: &mut Draft, source: &Path, request: &Request, observer: &dyn Observer) -> Result<()> {
    let _shield = Shield::raise();
    let scratch = tempfile::Builder::new().prefix("rocpack-init-").tempdir()?;
    observer.step("Configuring", &source.display().to_string());
    let project = Configured::new(source, fs_err::canonicalize(scratch.path())?, request)?;
    if project.components.is_empty() {
        let cause = format!("{} installs nothing, so there is nothing to package", source.display());
        return Err(refusal(
            "no-install-rules",
            cause,
            "add install() rules, or switch them on with -D KEY=VALUE",
        ));
    }
    let cpack = Cpack::read(&project, draft)?;

    let own_names = [cpack.get("PACKAGE_NAME"), project.cache.get("CMAKE_PROJECT_NAME")];
    let name = request.name.clone().or_else(|| own_names.into_iter().flatten().find_map(package_name));
    let name = name.ok_or_else(|| super::no_name(source))?;
    describe_release(draft, request, &project, &cpack);
    draft.project.set("name", name.as_str());
    let version = request.version.as_deref().or(cpack.version());
    let of_cmake = project.cache.get("CMAKE_PROJECT_VERSION").filter(|_| has_cmake_version(source));
    draft.set_version(source, version, of_cmake);
    describe_project(draft, source, &project, &cpack);
    if !request.defines.is_empty() {
        let option = |define: &Define| (define.key.clone(), define.value.clone().into());
        draft.project.put("options", request.defines.iter().map(option).collect::<toml::Table>());
    }
    packages::describe(draft, &name, &project.components, &cpack);
    draft.project.left_out.extend(cpack.left_over());
    Ok(())
}

fn describe_release(draft: &mut Draft, request: &Request, project: &Configured, cpack: &Cpack) {
    let prefix = request.prefix.clone().or_else(|| cpack.get("PACKAGING_INSTALL_PREFIX")?.parse().ok());
    let maintainer = cpack.text(&["DEBIAN_PACKAGE_MAINTAINER", "PACKAGE_CONTACT"]);
    let license = cpack.get("RPM_PACKAGE_LICENSE").and_then(|license| {
        let tidied = spdx::Expression::canonicalize(license).ok()?;
        Some(tidied.unwrap_or_else(|| license.to_owned()))
    });
    let license = license.or_else(|| cpack.text(&["RPM_PACKAGE_LICENSE"]));
    draft.set_identity(&prefix.unwrap_or_default(), maintainer, license);
    draft.release.set_some("vendor", cpack.text(&["PACKAGE_VENDOR", "RPM_PACKAGE_VENDOR"]));
    draft.release.set_list("formats", cpack.formats());
    let targets = GPU_TARGET_OPTIONS.iter().find_map(|option| project.cache.get(option));
    draft.release.set_some("gpu-targets", targets.map(|targets| targets.replace(';', " ")));
}

fn describe_project(draft: &mut Draft, source: &Path, project: &Configured, cpack: &Cpack) {
    let of_cmake = |name| project.cache.get(name).map(escape);
    let summary = cpack.text(&["PACKAGE_DESCRIPTION_SUMMARY", "RPM_PACKAGE_SUMMARY"]);
    let summary = summary.or_else(|| of_cmake("CMAKE_PROJECT_DESCRIPTION"));
    let homepage = cpack.text(&["PACKAGE_HOMEPAGE_URL", "DEBIAN_PACKAGE_HOMEPAGE", "RPM_PACKAGE_URL"]);
    let license_file = cpack.get("RESOURCE_FILE_LICENSE").map(|file| cpack.path(file, draft));
    let license_file = license_file.or_else(|| license_in(source).map(|file| draft.path(&file)));
    let source = draft.path(source);
    (draft.project.put("source", source))
        .set_some("summary", summary.map(|text| text.split_whitespace().join(" ")))
        .set_some("description", cpack.description())
        .set_some("homepage", homepage.or_else(|| of_cmake("CMAKE_PROJECT_HOMEPAGE_URL")))
        .set_some("license-file", license_file)
        .set_some("release", cpack.release())
        .set_some("epoch", cpack.epoch());
}

/// LICENSE or COPYING, with any extension and in any case.
fn license_in(source: &Path) -> Option<PathBuf> {
    let is_license = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default();
        LICENSE_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name)) && path.is_file()
    };
    source.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(is_license).min()
}
