//! What a package tells `verify` to try once it is installed.

use components::Diagnostic;
use components::split::PackageId;

use super::release::Release;
use crate::model::Checks;

pub fn of_package(release: &Release, package: PackageId) -> Result<Checks, Diagnostic> {
    let project = release.project_of(package);
    let mut checks = Checks::default();
    for spec in release.specs(package) {
        checks.extend(&Checks::gather(
            &spec.smoke,
            &spec.checks,
            project.source.as_ref().unwrap_or(&project.manifest_dir),
        )?);
        if !spec.waivers.is_empty() {
            checks.waivers.insert(spec.name.to_string(), spec.waivers.clone());
        }
    }
    Ok(checks)
}
