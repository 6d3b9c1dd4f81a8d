//! `rocpack matrix`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use builder::manifest;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes};

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// A manifest, its folder, or the name of an embedded one [default: rocpack.toml]
    #[arg(value_name = "MANIFEST")]
    manifest: Option<PathBuf>,
}

/// The text is JSON too, on the one line that `$GITHUB_OUTPUT` takes.
pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let cells = manifest::load(args.manifest.as_deref())?.cells().map_err(Refusal::usage)?;
    if cells.is_empty() {
        let empty = Diagnostic::new(codes::EMPTY_MATRIX, "`exclude` leaves no cell in the matrix");
        return Err(Refusal::usage(empty.help("give each exclusion a variant, a distro or gpu-targets")));
    }
    let matrix = serde_json::json!({ "include": cells });
    console.result(&matrix, || matrix.to_string())?;
    Ok(ExitCode::SUCCESS)
}
