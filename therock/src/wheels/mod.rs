//! `wheels`: TheRock's Python packages, which `pip install rocm[…]` installs.
//!
//! Their layout is fixed by TheRock's Python code, so they do not go through the planner's split. They share its
//! rules for links, and the writer.

mod devel;
mod distribution;
mod lists;
mod payload;
mod set;
mod sources;
mod templates;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use components::{scan, tables};
use formats::model::wheel::Pep440;
use formats::model::{Compression, Plan};
use formats::output;
use formats::payload::Resources;
use itertools::Itertools;
use planner::source_date_epoch;
use rocpack_core::allow::waive;
use rocpack_core::error::{Refusal, bad_option};
use rocpack_core::event::Observer;
use rocpack_core::save::{Staging, guard};
use rocpack_core::{Allow, Detail, Diagnostic, TreePath, codes};

use crate::artifact::{Catalog, GENERIC};
use crate::build_manifest;
use crate::store::ArtifactStore;
use distribution::{Common, Distribution, SourceTree};
use lists::Lists;
use set::SetPlanner;
use sources::Sources;
use templates::{Gpus, Templates};

pub struct Wheels<'a> {
    pub artifacts: &'a Path,
    pub out: &'a Path,
    pub version: &'a str,
    /// Ends the names of the payload folders.
    pub suffix: &'a str,
    pub linux_families: &'a [String],
    pub windows_families: &'a [String],
    pub templates: &'a Path,
    pub lists: Option<&'a Path>,
    pub platform: &'a str,
    /// Whether to stop at the source trees.
    pub only_sources: bool,
    pub compresses_wheels: bool,
    pub compresses_devel_tar: bool,
    pub resources: Resources,
    pub allow: &'a [Allow],
}

/// What is wrong with the artifacts' files. A run reports all of it at once.
#[derive(Default)]
struct Faults {
    lines: Vec<(codes::Code, Detail)>,
    findings: Vec<Diagnostic>,
}

impl Faults {
    fn add(&mut self, code: codes::Code, line: Detail) {
        self.lines.push((code, line));
    }

    fn add_dangling(&mut self, path: &TreePath, link: &scan::Entry) {
        self.add(
            codes::DANGLING_LINK,
            Detail::about(path, format!("leads to {}", link.link_target().unwrap_or_default())),
        );
    }
}

impl Wheels<'_> {
    /// Gives the files or folders that it has written, and the findings, none of which blocks.
    pub fn write(&self, observer: &dyn Observer) -> Result<(Vec<PathBuf>, Vec<Diagnostic>)> {
        let version = self.check_options()?.to_string();
        let lists = Lists::load(self.lists)?;
        let catalog = Catalog::gather(&[self.artifacts])?;
        let built =
            catalog.0.iter().map(|(name, _)| name.bare_target().to_owned()).filter(|it| it != GENERIC);
        let built = built.sorted().dedup().collect_vec();
        guard::ensure_outside(
            self.out,
            catalog.0.iter().map(|(_, path)| path.as_path()).chain([self.templates]),
        )?;

        let scratch = Staging::inside(self.out)?;
        let store = ArtifactStore::open(catalog, scratch.path(), observer)?;
        let is_split = store.says_whether_split()?.ok_or_else(|| {
            let missing =
                Diagnostic::new(codes::NO_ARTIFACTS, format!("no artifact has {}", build_manifest::PATH));
            missing.help("fetch or build base_lib_generic, which says whether kpack has split the others")
        })?;
        let sources = Sources::scan(&store)?;
        let templates =
            Templates { folder: self.templates, version: &version, suffix: self.suffix, is_split };
        let gpus = self.gpus(&built, is_split)?;
        let mut planner = SetPlanner {
            sources: &sources,
            lists: &lists,
            templates: &templates,
            gpus: &gpus,
            faults: Faults::default(),
        };
        let (mut distributions, devel) = planner.plan(&built)?;
        let Faults { lines, findings } = planner.faults;
        let findings = findings.into_iter().dedup().chain(codes::Code::findings(lines));
        let findings = Refusal::unless_blocking(waive(findings.collect(), self.allow))?;

        let mtime = source_date_epoch()?.unwrap_or(sources.newest_mtime());
        for devel in devel {
            observer.step("Writing", "the tar file of the development wheel");
            distributions.push(devel.finish(
                scratch.path(),
                self.compresses_devel_tar.then_some(Compression::SMALL),
                mtime,
            )?);
        }
        let compression =
            if self.compresses_wheels { Compression::default().for_tarball() } else { Compression::STORED };
        let common = Common { version: &version, platform: self.platform, compression, mtime };
        let written = match self.only_sources {
            true => self.write_source_trees(&distributions, mtime)?,
            false => self.write_packages(distributions, &common, &findings, observer)?,
        };
        Ok((written, findings))
    }

    fn check_options(&self) -> Result<Pep440> {
        let is_word =
            |text: &str, also: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || also.contains(c));
        if !is_word(self.suffix, "_") {
            return Err(bad_option(
                "--version-suffix",
                "it ends the name of a Python package; use letters, digits and `_`",
            ));
        }
        if self.platform.is_empty() || !is_word(self.platform, "_.") {
            return Err(bad_option(
                "ROCM_SDK_WHEEL_PLATFORM_TAG",
                "write a tag such as manylinux_2_28_x86_64",
            ));
        }
        self.version.trim().parse().map_err(|_| {
            let cause = format!("PEP 440 cannot express the version `{}`, as a wheel needs", self.version);
            let help = "write one such as 7.10.0, 7.10.0a20251021 or 7.10.0.dev0+1a2b3c";
            Refusal::usage(Diagnostic::new(codes::BAD_VERSION, cause).help(help))
        })
    }

    fn gpus(&self, built: &[String], is_split: bool) -> Result<Gpus> {
        let expand = |option: &str, families: &[String]| -> Result<BTreeSet<_>> {
            let as_built =
                |name: &String| built.iter().find(|it| it.eq_ignore_ascii_case(name)).unwrap_or(name).clone();
            if !is_split || families.is_empty() {
                return Ok(families.iter().map(as_built).collect());
            }
            let targets =
                tables::GPUS.parse_list(&families.join(",")).map_err(|why| bad_option(option, why))?;
            Ok(targets.iter().map(|target| target.processor.to_string()).collect())
        };
        let linux = expand("--linux-amdgpu-families", self.linux_families)?;
        let windows = expand("--windows-amdgpu-families", self.windows_families)?;
        let absent = linux.iter().filter(|target| !built.contains(target)).join(", ");
        if !absent.is_empty() {
            let missing =
                Diagnostic::new(codes::FAMILY_MISSING, format!("no artifact is for {absent}")).details(built);
            Refusal::unless_blocking(waive(vec![missing], self.allow))?;
        }
        let all = if linux.is_empty() && windows.is_empty() {
            built.iter().cloned().collect()
        } else {
            &linux | &windows
        };
        Ok(Gpus { linux, windows, all })
    }

    fn write_source_trees(&self, distributions: &[Distribution], mtime: u64) -> Result<Vec<PathBuf>> {
        let folders = distributions
            .iter()
            .map(|distribution| self.out.join(distribution.source_folder()))
            .collect_vec();
        let stage = |(distribution, folder): (&Distribution, &PathBuf)| {
            guard::ensure_holds_none(folder, [self.artifacts, self.templates, Path::new(".")])?;
            distribution.stage_source_tree(folder, mtime)
        };
        let staged: Vec<_> = distributions.iter().zip(&folders).map(stage).try_collect()?;
        staged.into_iter().try_for_each(|staging| staging.replace(&SourceTree))?;
        Ok(folders)
    }

    fn write_packages(
        &self,
        distributions: Vec<Distribution>,
        common: &Common,
        findings: &[Diagnostic],
        observer: &dyn Observer,
    ) -> Result<Vec<PathBuf>> {
        let by_folder =
            distributions.into_iter().into_group_map_by(|distribution| distribution.subfolder.clone());
        let mut files = Vec::new();
        for (subfolder, distributions) in by_folder.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            let mut plan = Plan { findings: findings.to_vec(), ..Plan::default() };
            for distribution in distributions {
                let (artifact, contents) = distribution.into_artifact(common, plan.contents.len())?;
                plan.artifacts.push(artifact);
                plan.contents.push(contents);
            }
            let out = &self.out.join("dist").join(subfolder.unwrap_or_default());
            let options =
                output::Options { out, signer: None, tested: &[], resources: self.resources.clone() };
            files.extend(
                output::write(&plan, &options, observer)?.iter().map(|it| out.join(&it.record.file_name)),
            );
        }
        Ok(files)
    }
}
