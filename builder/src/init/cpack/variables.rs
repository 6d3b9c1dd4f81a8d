//! Has CMake evaluate the `CPackConfig.cmake` that a project wrote, as cpack does for each generator.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use rocpack_core::process;

use crate::init::probe::Configured;

/// By name, in upper case and less `CPACK_`.
pub type Variables = BTreeMap<String, String>;

/// The `RPM_` variables as the RPM generator sees them, and the others as the DEB generator does.
pub fn read(project: &Configured, config: &Path) -> Result<Variables> {
    let (mut variables, of_rpm) = (dump(project, config, "DEB")?, dump(project, config, "RPM")?);
    variables.retain(|name, _| !name.starts_with("RPM_"));
    for name in ["PACKAGE_NAME", "PACKAGE_VERSION"] {
        if let Some(value) = of_rpm.get(name).filter(|value| variables.get(name) != Some(value)) {
            variables.insert(format!("RPM_{name}"), value.to_lowercase());
        }
    }
    variables.extend(of_rpm.into_iter().filter(|(name, _)| name.starts_with("RPM_")));

    // What CPack makes up for a project that does not say.
    let summary =
        format!("{} built using CMake", project.cache.get("CMAKE_PROJECT_NAME").unwrap_or_default());
    let defaults = [
        ("PACKAGE_VENDOR", "Humanity"),
        ("PACKAGE_VERSION", "0.1.1"),
        ("PACKAGE_DESCRIPTION_SUMMARY", &summary),
    ];
    variables.retain(|name, value| !defaults.contains(&(name, value)));
    Ok(variables)
}

fn dump(project: &Configured, config: &Path, generator: &str) -> Result<Variables> {
    let scratch = tempfile::tempdir()?;
    let (script, out) = (scratch.path().join("dump.cmake"), scratch.path().join("variables"));
    fs_err::write(&script, include_str!("dump.cmake"))?;
    let mut command = Command::new(project.cache.get("CMAKE_COMMAND").unwrap_or("cmake"));
    command.arg(format!("-DCONFIG={}", config.display())).arg(format!("-DOUT={}", out.display()));
    command.arg(format!("-DGENERATOR={generator}")).arg("-P").arg(script);
    process::output(command.current_dir(&project.build))?;
    let mut variables = Variables::new();
    for entry in fs_err::read_dir(out)? {
        let entry = entry?;
        let value = String::from_utf8_lossy(&fs_err::read(entry.path())?).trim().to_owned();
        variables.insert(entry.file_name().to_string_lossy().to_uppercase(), value);
    }
    Ok(variables)
}
