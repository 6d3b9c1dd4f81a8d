//! `rocpack build`, and the options of every command that takes a manifest.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use components::diagnostic::closest;
use components::split::Globs;
use components::{Diagnostic, Prefix};

use super::console::Console;
use crate::build::{Base, Built, Dashboard, Goal, Model, Report, Request, Step, WorkFolder, Workspace};
use crate::error::Refusal;
use crate::gpus::TargetList;
use crate::manifest::{self, Define, Release, Selection};
use crate::model::Compression;
use crate::plan::{self, Distro, NameSuffix, RunPathTag, Varying, VersionPart};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    manifest: ManifestArgs,
    /// Stop after this step. Only `test` runs tests, and then even those that have passed
    #[arg(long, value_name = "STEP", ignore_case = true, conflicts_with = "no_test")]
    step: Option<Step>,
    /// Only these projects; those that they come after are staged, but not tested
    #[arg(long, value_name = "PROJECTS", value_delimiter = ',')]
    project: Vec<String>,
    #[command(flatten)]
    tests: TestArgs,
}

/// Which manifest, and what of it.
#[derive(clap::Args)]
pub struct ManifestArgs {
    /// A manifest, its folder, or the name of an embedded one [default: rocpack.toml]
    #[arg(value_name = "MANIFEST")]
    pub manifest: Option<PathBuf>,
    /// The folder that the projects' sources are relative to [default: the manifest's]
    #[arg(long, value_name = "DIR", help_heading = "Building")]
    source_root: Option<PathBuf>,
    /// Optional projects to build too
    #[arg(long, value_name = "PROJECTS", value_delimiter = ',', help_heading = "Building")]
    with: Vec<String>,
    /// The manifest's variants to apply, from left to right
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Building")]
    variant: Vec<String>,
    /// A CMake cache entry, for one project or for all
    #[arg(short = 'D', value_name = "[PROJECT:]KEY=VALUE", help_heading = "Building")]
    define: Vec<Define>,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

/// What overrides `[release]`, or stands in for it where there is no manifest.
#[derive(clap::Args)]
pub struct SettingsArgs {
    /// The folder for builds and stages
    #[arg(long, value_name = "DIR", default_value = ".rocpack", help_heading = "Building")]
    pub work_dir: PathBuf,
    /// The ROCm to build against and to depend on
    #[arg(long, value_name = "DIR_OR_TARBALL", help_heading = "Building")]
    base: Option<PathBuf>,
    /// Where the base lives once installed [default: the prefix]
    #[arg(long, value_name = "DIR", help_heading = "Building")]
    base_prefix: Option<Prefix>,
    /// GPU targets and families, split at spaces, commas or semicolons
    #[arg(long, value_name = "LIST", help_heading = "Building")]
    gpu_targets: Option<TargetList>,
    /// The folder that the packages install into [default: /opt/rocm]
    #[arg(long, value_name = "DIR", help_heading = "Packages")]
    prefix: Option<Prefix>,
    /// The packages' release [default: 1]
    #[arg(long, value_name = "R", help_heading = "Packages")]
    release: Option<Varying<VersionPart>>,
    /// Ends every package's name, after the manifest's own suffix
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Packages")]
    name_suffix: Option<NameSuffix>,
    /// "Name <address>" [default: from DEBFULLNAME and DEBEMAIL]
    #[arg(long, value_name = "TEXT", help_heading = "Packages")]
    maintainer: Option<String>,
    /// Distributions to cut one set of packages for each
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Packages")]
    distro: Vec<Distro>,
    /// Of DEB and RPM: zstd, gzip or xz [default: zstd]
    #[arg(long, value_name = "CODEC[:LEVEL]", help_heading = "Packages")]
    compression: Option<Compression>,
    /// Move debug information into dbgsym and debuginfo packages
    #[arg(long, help_heading = "Packages")]
    debug_packages: bool,
    /// Take symbols and debug information out of every program and library
    #[arg(long, help_heading = "Packages")]
    strip: bool,
    /// Names or globs of packages to merge back into the ones that they are split from
    #[arg(long, value_name = "LIST", value_parser = globs, help_heading = "Packages")]
    fold: Option<Globs>,
    /// The dynamic entry that holds run paths; LD_LIBRARY_PATH overrides runpath, but not rpath [default: runpath]
    #[arg(long, value_name = "runpath|rpath", value_parser = run_path_tag, help_heading = "Packages")]
    run_path_tag: Option<RunPathTag>,
    /// Let findings with this code pass
    #[arg(long, value_name = "CODE", value_delimiter = ',', help_heading = "Packages")]
    allow: Vec<String>,
}

/// Whether and how the projects' own tests run.
#[derive(clap::Args)]
pub struct TestArgs {
    /// Do not run the projects' tests
    #[arg(long, conflicts_with_all = ["ctest_args", "test_gpu"], help_heading = "Tests")]
    no_test: bool,
    /// This machine's GPU, which chooses the manifest's test.gpu tables
    #[arg(long, value_name = "NAME", help_heading = "Tests")]
    test_gpu: Option<String>,
    /// Submit each step to this CDash address; a token is read from CDASH_TOKEN
    #[arg(long, value_name = "URL", help_heading = "Tests")]
    cdash: Option<String>,
    /// Follows each project's name on CDash [default: the variant]
    #[arg(long, value_name = "NAME", requires = "cdash", help_heading = "Tests")]
    cdash_name: Option<String>,
    /// The site on CDash
    #[arg(long, value_name = "NAME", default_value = "rocpack", requires = "cdash", help_heading = "Tests")]
    cdash_site: String,
    /// The group on CDash
    #[arg(
        long,
        value_name = "MODEL",
        default_value = "experimental",
        ignore_case = true,
        requires = "cdash",
        help_heading = "Tests"
    )]
    cdash_model: Model,
    /// Arguments for ctest
    #[arg(last = true, value_name = "CTEST_ARGS")]
    ctest_args: Vec<String>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let workspace = args.manifest.open(console)?;
    let names = || workspace.projects.iter().map(|project| project.name.as_str());
    if let Some(unknown) = args.project.iter().find(|name| !names().any(|known| known == *name)) {
        let help = closest(unknown, names())
            .map_or("an optional one needs --with too".into(), |name| format!("did you mean `{name}`?"));
        let cause = format!("no project `{unknown}` is to be built");
        return Err(Refusal::usage(Diagnostic::error("unknown-project", cause).help(help)));
    }
    let request = args.tests.request(&workspace);
    let request = Request { goal: args.step.map_or(request.goal, Goal::UpTo), only: args.project, ..request };
    let reports = workspace.build(&request, console)?;
    console.result(&serde_json::json!({ "projects": reports }), || reports.iter().map(summary).collect())?;
    Ok(ExitCode::SUCCESS)
}

fn summary(report: &Report) -> String {
    let mut facts = Vec::from_iter((!report.stages.is_empty()).then(|| "staged".to_owned()));
    facts.push(match &report.tests {
        Some(tests) => format!("{} test{} passed", tests.count, if tests.count == 1 { "" } else { "s" }),
        None => "no tests run".to_owned(),
    });
    facts.extend(
        report.tests.iter().filter_map(|tests| Some(format!("{}% of lines covered", tests.coverage?))),
    );
    let version = report.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    format!("{}{version}: {}\n", report.name, facts.join(", "))
}

impl ManifestArgs {
    /// Builds what is out of date, with the tests that `tests` asks for, or with none.
    pub fn build(&self, tests: Option<&TestArgs>, console: &Console) -> Result<Built> {
        let workspace = self.open(console)?;
        let request = tests.map_or(Goal::UpTo(Step::Stage).into(), |tests| tests.request(&workspace));
        workspace.into_built(&request, console)
    }

    /// What is staged already. Nothing is run.
    pub fn staged(&self, console: &Console) -> Result<Built> {
        self.open(console)?.into_built(&Goal::AsStaged.into(), console)
    }

    /// The base as it was given: a folder or a tarball.
    pub fn base(&self) -> Result<Option<PathBuf>> {
        let release = manifest::load(self.manifest.as_deref())?.release(&self.selection()?)?;
        Ok(self.settings.base.clone().or(release.base))
    }

    fn selection(&self) -> Result<Selection> {
        Ok(Selection {
            variants: self.variant.clone(),
            with: self.with.clone(),
            defines: self.define.clone(),
            source_root: self.source_root.as_ref().map(std::path::absolute).transpose()?,
        })
    }

    fn open(&self, console: &Console) -> Result<Workspace> {
        let (manifest, selection) = (manifest::load(self.manifest.as_deref())?, self.selection()?);
        let mut release = manifest.release(&selection)?;
        let (work, base) = self.settings.apply(&mut release, console)?;
        let projects =
            manifest.projects(&selection, &release, work.path(), base.as_ref().map(Base::folder))?;
        Ok(Workspace { release, projects, base, work })
    }
}

impl SettingsArgs {
    /// The planner's input for a tree, less its project. The work folder is touched only to unpack a base.
    pub fn without_manifest(&self, console: &Console) -> Result<(plan::Input, Option<WorkFolder>)> {
        let mut release = Release::default();
        self.override_settings(&mut release.settings);
        let mut input =
            plan::Input { work_dir: std::path::absolute(&self.work_dir)?, ..plan::Input::default() };
        let mut lock = None;
        if self.base.is_some() {
            let (work, base) = self.apply(&mut release, console)?;
            input.bases.extend(base.map(|base| base.for_planner(release.base_prefix())));
            lock = Some(work);
        }
        Ok((plan::Input { settings: release.settings, ..input }, lock))
    }

    fn apply(&self, release: &mut Release, console: &Console) -> Result<(WorkFolder, Option<Base>)> {
        self.override_settings(&mut release.settings);
        release.base_prefix = self.base_prefix.clone().or(release.base_prefix.take());
        let work = WorkFolder::lock(&self.work_dir, console)?;
        release.base = self.base.clone().or(release.base.take());
        let base = release.base.as_ref().map(|path| Base::open(path, &work, console)).transpose()?;
        Ok((work, base))
    }

    fn override_settings(&self, settings: &mut plan::Settings) {
        fn replace<T: Clone>(setting: &mut T, given: Option<&T>) {
            given.inspect(|value| setting.clone_from(value));
        }
        replace(&mut settings.prefix, self.prefix.as_ref());
        replace(&mut settings.gpu_targets, self.gpu_targets.as_ref());
        replace(&mut settings.distros, Some(&self.distro).filter(|given| !given.is_empty()));
        settings.release = self.release.clone().or(settings.release.take());
        settings.maintainer = self.maintainer.clone().or(settings.maintainer.take());
        settings.compression = self.compression.or(settings.compression);
        if let Some(suffix) = &self.name_suffix {
            let both = [&*settings.name_suffix, &**suffix].concat();
            settings.name_suffix = both.parse().expect("two suffixes make one");
        }
        replace(&mut settings.fold, self.fold.as_ref());
        settings.run_path_tag = self.run_path_tag.or(settings.run_path_tag);
        settings.debug_packages |= self.debug_packages;
        settings.strip |= self.strip;
        settings.allow.extend(self.allow.iter().cloned());
    }
}

fn globs(list: &str) -> Result<Globs, String> {
    Globs::new(list.split(',').filter(|glob| !glob.is_empty()))
}

fn run_path_tag(name: &str) -> Result<RunPathTag, serde::de::value::Error> {
    serde::Deserialize::deserialize(serde::de::value::StrDeserializer::new(&name.to_lowercase()))
}

impl TestArgs {
    fn request(&self, workspace: &Workspace) -> Request {
        let dashboard = self.cdash.clone().map(|url| Dashboard {
            url,
            site: self.cdash_site.clone(),
            name: self.cdash_name.clone().unwrap_or(workspace.release.variant_name().to_owned()),
            model: self.cdash_model,
        });
        let goal = if self.no_test { Goal::UpTo(Step::Stage) } else { Goal::Tested };
        Request { gpu: self.test_gpu.clone(), ctest_args: self.ctest_args.clone(), dashboard, ..goal.into() }
    }
}
