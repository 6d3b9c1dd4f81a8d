//! What the planner is given: a project for each package, whose stages are the package's slices.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use components::scan::Tree;
use formats::model::Format;
use planner::{
    Input, PackageSpec, Project, ProjectSpec, RunPathSpec, RunPathTag, Settings, Spelled, Stage, Varying,
};
use rocpack_core::error::{UNFORESEEN, bad_option, failed};
use rocpack_core::{Globs, TreePath};

use super::Packaging;
use super::variants::Variant;
use crate::linking::Linking;

pub fn input(job: &Packaging, variants: &[Variant], work_dir: &Path) -> Result<Input> {
    let trees = variants.iter().map(scan).collect::<Result<Vec<_>>>()?;
    let mut linking = Linking::new(&job.prefix());
    for (path, entry) in trees.iter().flat_map(Tree::iter) {
        entry.elf().into_iter().for_each(|facts| linking.add_file(path, facts.clone()));
        entry.link_target().into_iter().for_each(|target| linking.add_symlink(path, target));
    }
    let projects = variants.iter().zip(&trees).map(|(variant, tree)| project(job, variant, tree, &linking));
    let settings = Settings {
        prefix: job.prefix(),
        release: Some(for_format(job.format, &job.release().unwrap_or_default())?),
        maintainer: variants.iter().find_map(|variant| variant.record.maintainer.clone()),
        formats: vec![job.format],
        compression: job.compression,
        allow: job.allow.to_vec(),
        run_path_tag: (!job.keeps_runpath).then_some(RunPathTag::Rpath),
        ..Settings::default()
    };
    Ok(Input {
        settings,
        projects: projects.collect::<Result<_>>()?,
        work_dir: work_dir.into(),
        ..Input::default()
    })
}

fn folders<'a>(variant: &Variant<'a>) -> BTreeSet<&'a Path> {
    variant.slices.iter().map(|slice| slice.folder.as_path()).filter(|folder| folder.exists()).collect()
}

fn scan(variant: &Variant) -> Result<Tree> {
    let trees = folders(variant).into_iter().map(|folder| Tree::scan(folder, &TreePath::default()));
    Ok(trees.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn project(job: &Packaging, variant: &Variant, tree: &Tree, linking: &Linking) -> Result<Project> {
    let record = variant.record;
    let has_files = tree.iter().any(|(_, entry)| !entry.is_directory());
    let architecture = if job.format == Format::Deb { &record.architecture } else { &record.build_arch };
    let package = PackageSpec {
        name: variant
            .name
            .parse()
            .map_err(|why| record.mistake("Package", why, "correct the name in package.json"))?,
        architecture: architecture.as_deref().map(str::parse).transpose().map_err(|why| {
            record.mistake("its architecture", why, "correct Architecture or BuildArch in package.json")
        })?,
        section: if job.format == Format::Deb { record.section.clone() } else { record.group.clone() },
        rest: has_files,
        ..PackageSpec::default()
    };
    let spec = ProjectSpec {
        name: package.name.clone(),
        summary: record.summary.clone(),
        description: record.description.clone(),
        homepage: record.homepage.clone(),
        package_version: for_format(job.format, &job.version.to_string())?,
        run_paths: kept_run_paths(tree, linking)?.into_iter().collect(),
        packages: vec![package],
        ..ProjectSpec::default()
    };
    let stages = folders(variant).into_iter().filter(|_| has_files);
    let stages = stages.map(|folder| Stage { folder: folder.into(), ..Stage::default() }).collect();
    Ok(Project { spec, version: job.version.release(), stages, ..Project::default() })
}

/// TheRock's build sets run paths itself. The planner's rule is left only the files that would not load.
fn kept_run_paths(tree: &Tree, linking: &Linking) -> Result<Option<RunPathSpec>> {
    let sound = tree.iter().filter(|(path, entry)| {
        entry.elf().is_some_and(|facts| facts.kind.takes_run_path() && linking.is_sound(path, facts))
    });
    let files =
        Globs::new(sound.map(|(path, _)| Globs::literal(path))).map_err(|why| failed(why, UNFORESEEN))?;
    Ok((!files.is_empty()).then(|| RunPathSpec { files, keep: true, ..RunPathSpec::default() }))
}

fn for_format<T: Spelled>(format: Format, text: &str) -> Result<Varying<T>> {
    Varying::default()
        .with(&format.to_string(), text)
        .map_err(|why| bad_option("--rocm-version or --version-suffix", why))
}
