//! The manifest of one or more CMake projects.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::event::Observer;
use rocpack_core::interrupt::SignalGuard;
use rocpack_core::{Diagnostic, Prefix, codes};

use super::cpack::Cpack;
use super::draft::{Draft, package_name};
use super::options::PACKAGING_PREFIX;
use super::probe::{Configured, Probe};
use super::{Request, options, packages, refusal};
use crate::build::GPU_TARGET_OPTIONS;
use crate::manifest::{escape, has_cmake_version};

const LICENSE_NAMES: [&str; 3] = ["license", "licence", "copying"];

/// Each project is built against those before it. The first one decides what they all share.
pub fn describe(
    draft: &mut Draft,
    sources: &[PathBuf],
    request: &Request,
    observer: &dyn Observer,
) -> Result<()> {
    options::expect_known_folders(request, sources)?;
    let _signal_guard = SignalGuard::hold();
    let mut probe = Probe::new(request)?;
    let mut shared_prefix = options::given_prefix(request);
    for source in sources {
        let assumed = shared_prefix.clone().unwrap_or_default();
        let project =
            probe.configure(source, options::of_project(source, request, &assumed), &assumed, observer)?;
        expect_install_rules(source, &project)?;
        let cpack = Cpack::read(&project, draft)?;
        let of_cpack = cpack.get("PACKAGING_INSTALL_PREFIX").and_then(|prefix| prefix.parse().ok());
        let prefix = shared_prefix.get_or_insert_with(|| of_cpack.clone().unwrap_or_default());

        let own_names = [cpack.get("PACKAGE_NAME"), project.cache.get("CMAKE_PROJECT_NAME")];
        let name = request.name.clone().or_else(|| own_names.into_iter().flatten().find_map(package_name));
        let name = name.ok_or_else(|| super::no_name(source))?;
        let earlier = probe.earlier();
        if earlier.contains(&name.to_string()) {
            let cause = format!("{} is the second project named {name}", source.display());
            return Err(refusal(codes::DUPLICATE_NAME, cause, "name each project's folder once"));
        }
        // A licence in [release] would also pass for that of a project which names none.
        let [license, own_license] =
            if sources.len() == 1 { [cpack.license(), None] } else { [None, cpack.license()] };
        if earlier.is_empty() {
            describe_release(draft, request, prefix, license, &project, &cpack);
        }
        draft.begin_project();
        draft.project.set("name", name.as_str());
        let version = request.version.as_deref().or(cpack.version());
        let of_cmake = project.cache.get("CMAKE_PROJECT_VERSION").filter(|_| has_cmake_version(source));
        draft.set_version(source, version, of_cmake);
        draft
            .project
            .set_some("package-version", cpack.package_version().filter(|_| request.version.is_none()));
        describe_project(draft, source, &project, &cpack);
        draft.project.set_some("license", own_license);
        if !earlier.is_empty() {
            draft.project.put("after", earlier);
        }
        packages::describe(draft, &name, &project.components, &cpack);

        let mut options = options::of_project(source, request, prefix);
        if cpack.has_scripts() {
            options.insert(PACKAGING_PREFIX.to_owned(), "${prefix}".into());
            draft.findings.extend(fixed_prefix(
                &name,
                &project,
                &cpack,
                of_cpack.filter(|it| *it != assumed),
            ));
        }
        if !options.is_empty() {
            draft.project.put("options", options.clone());
        }
        draft.project.left_out.extend(cpack.losses());
        if sources.len() > 1 {
            draft.attribute_losses(&name);
        }
        probe.build_against(&name, source, options);
    }
    Ok(())
}

fn expect_install_rules(source: &Path, project: &Configured) -> Result<()> {
    if project.components.is_empty() {
        let cause = format!("{} installs nothing, so there is nothing to package", source.display());
        let help = "add install() rules, or switch them on with -D KEY=VALUE";
        return Err(refusal(codes::NO_INSTALL_RULES, cause, help));
    }
    Ok(())
}

/// No option reaches the scripts of a project that sets CPack's prefix outside the cache.
fn fixed_prefix(name: &str, project: &Configured, cpack: &Cpack, own: Option<Prefix>) -> Option<Diagnostic> {
    let own = own?.to_string();
    let is_fixed = project.cache.get(PACKAGING_PREFIX) != Some(&own) && cpack.a_script_mentions(&own);
    is_fixed.then(|| {
        let cause = format!("the maintainer scripts of {name} name {own}, whatever the release's prefix is");
        let help = format!("keep that prefix, or make {PACKAGING_PREFIX} a cache entry in the project");
        Diagnostic::new(codes::NOT_CARRIED_OVER, cause).help(help)
    })
}

fn describe_release(
    draft: &mut Draft,
    request: &Request,
    prefix: &Prefix,
    license: Option<String>,
    project: &Configured,
    cpack: &Cpack,
) {
    draft.set_identity(prefix, cpack.text(&["DEBIAN_PACKAGE_MAINTAINER", "PACKAGE_CONTACT"]), license);
    draft.set_base(request.base.as_deref());
    let targets = GPU_TARGET_OPTIONS.iter().find_map(|option| project.cache.get(option));
    let has_debug_packages = cpack.is_on("DEBIAN_DEBUGINFO_PACKAGE") || cpack.is_on("RPM_DEBUGINFO_PACKAGE");
    (draft.release.set_some("vendor", cpack.text(&["PACKAGE_VENDOR", "RPM_PACKAGE_VENDOR"])))
        .set_list("formats", cpack.formats())
        .set_some("compression", cpack.compression())
        .set_some("strip", cpack.is_on("STRIP_FILES").then_some(true))
        .set_some("debug-packages", has_debug_packages.then_some(true))
        .set_some("gpu-targets", targets.map(|targets| targets.replace(';', " ")));
}

fn describe_project(draft: &mut Draft, source: &Path, project: &Configured, cpack: &Cpack) {
    let of_cmake = |name| project.cache.get(name).map(escape);
    let prose = cpack.prose();
    let homepage = cpack.text(&["PACKAGE_HOMEPAGE_URL", "DEBIAN_PACKAGE_HOMEPAGE", "RPM_PACKAGE_URL"]);
    let license_file = cpack.get("RESOURCE_FILE_LICENSE").map(|file| cpack.path(file, draft));
    let license_file = license_file.or_else(|| license_in(source).map(|file| draft.path(&file)));
    let source = draft.path(source);
    (draft.project.put("source", source))
        .set_some("summary", prose.summary.or_else(|| of_cmake("CMAKE_PROJECT_DESCRIPTION")))
        .set_some("description", prose.description)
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
