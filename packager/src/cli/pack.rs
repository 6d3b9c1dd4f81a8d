//! `rocpack pack`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use builder::build::{Built, Goal, Step};
use builder::clean_room::Handover;
use formats::index::Index;
use formats::model::Format;
use formats::output;
use formats::output::Written;
use formats::signer::Signer;
use indicatif::HumanBytes;
use rocpack_core::error::bad_option;
use serde::Serialize;

use super::build_in::{self, BuildInArgs, Done};
use super::console::Console;
use super::options::{ManifestArgs, ResourceArgs};
use super::plan::{FormatArgs, PreviousArgs};
use super::rebuild;
use super::source::SourceArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    formats: FormatArgs,
    #[command(flatten)]
    out: OutArgs,
    #[command(flatten)]
    previous: PreviousArgs,
    #[command(flatten)]
    place: BuildInArgs,
}

#[derive(clap::Args)]
pub struct OutArgs {
    /// The folder for the packages and their records
    #[arg(long, value_name = "DIR", default_value = "out", help_heading = "Packages")]
    pub out: PathBuf,
    /// Sign the RPMs and the checksums with this gpg key
    #[arg(long, value_name = "KEY", help_heading = "Packages")]
    sign: Option<String>,
    #[command(flatten)]
    resources: ResourceArgs,
}

#[derive(Serialize)]
pub struct Packed {
    pub artifacts: Vec<Written>,
    #[serde(rename = "therock-artifacts", skip_serializing_if = "Vec::is_empty")]
    therock_artifacts: Vec<therock::Archive>,
    findings: Vec<rocpack_core::Diagnostic>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let signer = args.out.signer_for(args.source.manifest(), &args.formats, console)?;
    let previous = args.previous.read()?;
    let packed = match (&args.place.build_in, args.source.manifest()) {
        (Some(_), None) => {
            return Err(bad_option("--build-in", "a tree is built already; leave out one of the two"));
        }
        (Some(place), Some(manifest)) => {
            args.formats.ensure_mergeable()?;
            let done = build_in::run(place, manifest, &["pack"], &Goal::UpTo(Step::Stage).into(), console)?;
            args.out.collect(&done, manifest, signer.as_ref(), console)?
        }
        (None, manifest) => {
            let mut built = args.source.build(console)?;
            built.input.previous = previous;
            args.out.pack(&mut built, manifest, &args.formats, signer.as_ref(), console)?
        }
    };
    console.result(&packed, || packed.listing(&args.out.out))?;
    Ok(ExitCode::SUCCESS)
}

impl OutArgs {
    /// Called before any long work, so that a key that cannot sign wastes none.
    pub fn signer(&self) -> Result<Option<Signer>> {
        self.sign.as_deref().map(Signer::new).transpose()
    }

    /// Also judges the key against the distributions that `manifest` will be built for.
    pub fn signer_for(
        &self,
        manifest: Option<&ManifestArgs>,
        formats: &FormatArgs,
        console: &Console,
    ) -> Result<Option<Signer>> {
        let signer = self.signer()?;
        let doubtful = signer.as_ref().filter(|signer| formats.may_write_rpm() && !signer.suits_every_rpm());
        if let Some((signer, manifest)) = doubtful.zip(manifest) {
            let distros = manifest.open(console)?.release.settings.distros;
            let with_rpm = distros.iter().filter(|distro| distro.format == Format::Rpm).copied().map(Some);
            signer.ensure_suits_rpm(with_rpm.chain(distros.is_empty().then_some(None)))?;
        }
        Ok(signer)
    }

    /// Brings together what the systems of `--build-in` have packed. Signing keys stay on this machine.
    pub fn collect(
        &self,
        done: &Done,
        manifest: &ManifestArgs,
        signer: Option<&Signer>,
        console: &Console,
    ) -> Result<Packed> {
        let mut folders = vec![];
        for (_, folder) in &done.results {
            let Some(mut index) = Index::read(folder)? else { continue };
            for record in &mut index.builds {
                rebuild::complete(record, &self.out, &manifest.variables()?)?;
            }
            fs_err::write(folder.join(formats::index::FILE_NAME), serde_json::to_vec(&index)?)?;
            folders.push(folder.clone());
        }
        let earlier = Index::read(&self.out)?.unwrap_or_default().artifacts;
        let written =
            output::merge(&folders, &self.out, signer, console)?.into_iter().map(|record| Written {
                unchanged: earlier
                    .iter()
                    .any(|it| (&it.file_name, &it.sha256) == (&record.file_name, &record.sha256)),
                record,
            });
        let findings = serde_json::from_value(done.joined()["findings"].take())?;
        Ok(Packed { artifacts: written.collect(), therock_artifacts: vec![], findings })
    }

    pub fn pack(
        &self,
        built: &mut Built,
        manifest: Option<&ManifestArgs>,
        formats: &FormatArgs,
        signer: Option<&Signer>,
        console: &Console,
    ) -> Result<Packed> {
        built.input.ensure_outside(&self.out)?;
        let mut plan = formats.plan(built, console)?;
        let therock_artifacts = if formats.wants_therock_artifacts() {
            therock::export(&plan, &self.out, console)?
        } else {
            vec![]
        };
        let skips_archives = Handover::received().skips_archives;
        plan.artifacts
            .retain(|artifact| formats.wants(artifact) && !(skips_archives && artifact.distro.is_none()));
        plan.build = built.record.take();
        if let Some((record, manifest)) = plan.build.as_mut().zip(manifest) {
            rebuild::complete(record, &self.out, &manifest.variables()?)?;
        }
        let work_dir = &built.input.work_dir;
        let resources =
            self.resources.resources(built.input.ensure_outside(work_dir).is_ok().then_some(work_dir));
        let options = output::Options { out: &self.out, signer, tested: &built.tested, resources };
        let artifacts =
            if plan.artifacts.is_empty() { vec![] } else { output::write(&plan, &options, console)? };
        Ok(Packed { artifacts, therock_artifacts, findings: plan.findings })
    }
}

impl Packed {
    /// Takes in what a verification has recorded in the index.
    pub fn reread(&mut self, out: &Path) -> Result<()> {
        for record in Index::read(out)?.unwrap_or_default().artifacts {
            if let Some(written) =
                self.artifacts.iter_mut().find(|written| written.record.file_name == record.file_name)
            {
                written.record = record;
            }
        }
        Ok(())
    }

    pub fn listing(&self, out: &Path) -> String {
        let package = |Written { record, unchanged }: &Written| {
            line(&out.join(&record.file_name), record.size, if *unchanged { " (unchanged)" } else { "" })
        };
        let archives = self.therock_artifacts.iter().map(|archive| line(&archive.path, archive.size, ""));
        self.artifacts.iter().map(package).chain(archives).collect()
    }
}

pub fn line(path: &Path, size: u64, remark: &str) -> String {
    format!("{:>12} {}{remark}\n", HumanBytes(size).to_string(), path.display())
}
