//! What the planner is given: a project for each package, with that package's stage folders.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use formats::model::Format;
use planner::{
    Input, PackageSpec, Policy, Project, ProjectSpec, RunPathTag, Settings, Spelled, Stage, Varying,
};
use rocpack_core::codes;
use rocpack_core::error::bad_option;
use walkdir::WalkDir;

use super::Packaging;
use super::overrides::Overrides;
use super::variants::Variant;

pub fn input(
    job: &Packaging,
    variants: &[Variant],
    overrides: &Overrides,
    policy: Policy,
    work_dir: &Path,
) -> Result<Input> {
    let projects =
        variants.iter().map(|variant| project(job, variant, omitted(variant, variants, overrides)));
    let settings = Settings {
        prefix: job.prefix(),
        release: Some(for_format(job.format, &job.release().unwrap_or_default())?),
        maintainer: variants.iter().find_map(|variant| variant.record.maintainer.clone()),
        formats: vec![job.format],
        compression: Some(job.compression()),
        libraries: overrides.libraries.clone(),
        // TheRock leaves some libraries out for some GPUs, so the archives of a run may have nothing of one.
        allow: job.allow.iter().cloned().chain(codes::GPU_CODE_NOT_FOUND.name.parse()).collect(),
        run_path_tag: (!job.keeps_runpath).then_some(RunPathTag::Rpath),
        ..Settings::default()
    };
    Ok(Input {
        settings,
        policy,
        projects: projects.collect::<Result<_>>()?,
        work_dir: work_dir.into(),
        ..Input::default()
    })
}

/// The dependencies that `variant` must not get. The name of a record stands for all of its packages.
fn omitted(variant: &Variant, variants: &[Variant], overrides: &Overrides) -> Vec<String> {
    let mut names = overrides.of(&variant.record.package).omit_depends;
    let siblings = variants.iter().filter(|other| names.iter().any(|name| *name == *other.record.package));
    names.extend(siblings.map(|other| other.name.clone()).collect::<Vec<_>>());
    names
}

fn folders<'a>(variant: &Variant<'a>) -> BTreeSet<&'a Path> {
    variant.stages.iter().map(|stage| stage.folder.as_path()).filter(|folder| folder.exists()).collect()
}

/// It stops at the first file. What cannot be read counts as one, so that the planner reports it.
fn holds_a_file(folder: &Path) -> bool {
    WalkDir::new(folder)
        .min_depth(1)
        .into_iter()
        .any(|found| !found.is_ok_and(|found| found.file_type().is_dir()))
}

fn project(job: &Packaging, variant: &Variant, omit_depends: Vec<String>) -> Result<Project> {
    let record = variant.record;
    let has_files = folders(variant).into_iter().any(holds_a_file);
    let architecture = if job.format == Format::Deb { &record.architecture } else { &record.build_arch };
    let package = PackageSpec {
        name: variant
            .name
            .parse()
            .map_err(|why| record.invalid("Package", why, "correct the name in package.json"))?,
        architecture: architecture.as_deref().map(str::parse).transpose().map_err(|why| {
            record.invalid("its architecture", why, "correct Architecture or BuildArch in package.json")
        })?,
        section: if job.format == Format::Deb { record.section.clone() } else { record.group.clone() },
        rest: has_files,
        omit_depends,
        ..PackageSpec::default()
    };
    let spec = ProjectSpec {
        name: package.name.clone(),
        summary: record.summary.clone(),
        description: record.description.clone(),
        homepage: record.homepage.clone(),
        package_version: for_format(job.format, &job.version.to_string())?,
        license: record.license.clone(),
        packages: vec![package],
        ..ProjectSpec::default()
    };
    let stages = folders(variant).into_iter().filter(|_| has_files);
    let stages = stages.map(|folder| Stage { folder: folder.into(), ..Stage::default() }).collect();
    Ok(Project { spec, version: job.version.release(), stages, ..Project::default() })
}

fn for_format<T: Spelled>(format: Format, text: &str) -> Result<Varying<T>> {
    Varying::default()
        .with(&format.to_string(), text)
        .map_err(|why| bad_option("--rocm-version or --version-suffix", why))
}
