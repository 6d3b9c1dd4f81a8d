//! Line coverage, as ctest measures it.

use std::path::PathBuf;

use anyhow::Result;
use rocpack_core::process;
use walkdir::WalkDir;

use super::dashboard;
use crate::build::Step;
use crate::build::cmake::cache::Cache;
use crate::build::runner::StepRun;
use crate::manifest::Project;

/// The counters add up from run to run.
pub fn reset(project: &Project) -> Result<()> {
    if project.recipe.coverage {
        let files = WalkDir::new(project.folders.build()).into_iter().flatten();
        let mut counters = files.filter(|file| file.path().extension().is_some_and(|kind| kind == "gcda"));
        counters.try_for_each(|file| fs_err::remove_file(file.path()))?;
    }
    Ok(())
}

/// The percentage of lines that have run.
pub fn measure(run: &StepRun<'_>, cache: &Cache) -> Result<Option<f64>> {
    if !run.runner.project.recipe.coverage {
        return Ok(None);
    }
    let (reader, flags) = reader(cache)?;
    let mut command = dashboard::ctest(run.runner, "Coverage");
    command.args(["--overwrite", &format!("CoverageCommand={}", reader.display())]);
    command.args(["--overwrite", &format!("CoverageExtraFlags={flags}")]);
    let (succeeded, log) = (run.attempt(&mut command)?, run.runner.log(Step::Test));
    let tail = process::log_tail(&log)?;
    let percentage = tail.iter().rev().find_map(|line| line.trim().strip_prefix("Percentage Coverage: "));
    match percentage.and_then(|text| text.trim_end_matches('%').parse().ok()) {
        Some(percentage) if succeeded => Ok(Some(percentage)),
        _ => Err(run.runner.failure(Step::Test)?.into()),
    }
}

/// Each compiler's counters need the gcov that came with it.
pub fn reader(cache: &Cache) -> Result<(PathBuf, &'static str)> {
    let compiler = cache.get("CMAKE_CXX_COMPILER").or(cache.get("CMAKE_C_COMPILER"));
    let compiler = fs_err::canonicalize(compiler.unwrap_or_default()).unwrap_or_default();
    let name = compiler.file_name().unwrap_or_default().to_string_lossy();
    let (tool, beside, flags, package) = match name.contains("clang") || name.contains("llvm") {
        true => ("llvm-cov", "llvm-cov".to_owned(), "gcov -l", "llvm"),
        false => ("gcov", name.replace("g++", "gcov").replace("gcc", "gcov"), "-l", "gcc"),
    };
    let beside = Some(compiler.with_file_name(beside)).filter(|path| *path != compiler && path.exists());
    Ok((beside.map_or_else(|| process::require(tool, "measure coverage", package), Ok)?, flags))
}
