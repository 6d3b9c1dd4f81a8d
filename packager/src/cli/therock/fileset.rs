//! The `list` and `copy` commands of `fileset_tool.py`.

use std::path::PathBuf;

use anyhow::Result;
use therock::{CopyOptions, Fileset, Placement, Strictness};

use super::{Waivers, lines, report};
use crate::cli::console::Console;

#[derive(clap::Args)]
pub struct Selection {
    /// Folders to read; of two files at one path, the later counts
    #[arg(value_name = "BASEDIR", default_value = ".")]
    basedirs: Vec<PathBuf>,
    /// Take only what matches
    #[arg(long, num_args = 1.., value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out what matches
    #[arg(long, num_args = 1.., value_name = "GLOB")]
    exclude: Vec<String>,
}

impl Selection {
    pub fn list(self, console: &Console) -> Result<()> {
        let fileset = self.select()?;
        console.result(&fileset.paths(), || lines(fileset.paths()))
    }

    fn select(&self) -> Result<Fileset> {
        Fileset::select(&self.basedirs, &self.include, &self.exclude)
    }
}

#[derive(clap::Args)]
pub struct CopyArgs {
    /// The folder to fill
    #[arg(value_name = "DEST")]
    destination: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Copy, where a hard link would do
    #[arg(long)]
    always_copy: bool,
    /// Remove what DEST holds (the default)
    #[arg(long, overrides_with = "no_remove_dest")]
    remove_dest: bool,
    /// Add to what DEST holds
    #[arg(long, overrides_with = "remove_dest")]
    no_remove_dest: bool,
    /// Fail if one file hides a different one
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    waivers: Waivers,
}

impl CopyArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        let options = CopyOptions {
            placement: if self.always_copy { Placement::Copy } else { Placement::Link },
            replaces: !self.no_remove_dest,
            strictness: Strictness { is_strict: self.strict, allow: &self.waivers.allow },
        };
        report(&self.selection.select()?.copy(&self.destination, &options)?, console)
    }
}
