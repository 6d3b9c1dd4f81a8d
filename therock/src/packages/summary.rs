//! `built_packages.txt`, from which later steps of TheRock's workflow learn what was built.

use anyhow::Result;
use formats::output::Written;
use itertools::Itertools;
use rocpack_core::save;

use super::Packaging;

pub fn write(job: &Packaging, targets: &[String], packages: &[Written], skipped: &[&str]) -> Result<()> {
    let files = packages.iter().map(|package| &package.record.file_name).sorted().join("\n");
    let mut text = format!(
        "# Built Packages Manifest\n# Package Type: {}\n# ROCm Version: {}\n# Graphics Architecture: {}\n\
         # Successfully built: {}\n# Failed to build: 0\n\n# Created Packages:\n{files}\n",
        job.format.to_string().to_uppercase(),
        job.version,
        targets.join(","),
        packages.len(),
    );
    if !skipped.is_empty() {
        text += &format!("\n# Skipped Packages:\n{}\n", skipped.iter().sorted().join("\n"));
    }
    save::replace(&job.out.join("built_packages.txt"), text)
}
