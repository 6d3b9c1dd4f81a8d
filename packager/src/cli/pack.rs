//! `rocpack pack`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use builder::build::Built;
use formats::index::Index;
use formats::model::Format;
use formats::output;
use formats::output::Written;
use formats::signer::Signer;
use indicatif::HumanBytes;
use serde::Serialize;

use super::console::Console;
use super::options::{ManifestArgs, ResourceArgs};
use super::plan::{FormatArgs, PreviousArgs};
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
    let mut built = args.source.build(console)?;
    built.input.previous = previous;
    let packed = args.out.pack(&mut built, &args.formats, signer.as_ref(), console)?;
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

    pub fn pack(
        &self,
        built: &mut Built,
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
        plan.artifacts.retain(|artifact| formats.wants(artifact));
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
