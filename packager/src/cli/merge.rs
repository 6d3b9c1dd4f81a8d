//! `rocpack merge`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use formats::index::Record;
use formats::output;
use indicatif::HumanBytes;

use super::console::Console;
use super::pack::{OutArgs, line};
use crate::report::text::name_of;

#[derive(clap::Args)]
pub struct Args {
    /// Output folders of rocpack
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Append a Markdown table of the packages to this file, such as $GITHUB_STEP_SUMMARY
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    #[command(flatten)]
    out: OutArgs,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let out = &args.out.out;
    let records = output::merge(&args.folders, out, args.out.signer()?.as_ref(), console)?;
    if let Some(summary) = args.summary {
        fs_err::File::options()
            .create(true)
            .append(true)
            .open(summary)?
            .write_all(table(&records).as_bytes())?;
    }
    let lines = records.iter().map(|record| line(&out.join(&record.file_name), record.size, ""));
    console.result(&serde_json::json!({ "artifacts": records }), || lines.collect())?;
    Ok(ExitCode::SUCCESS)
}

fn table(records: &[Record]) -> String {
    // Markdown lets a backslash stand before any punctuation.
    let escape = |c: char| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]);
    let row = |record: &Record| {
        let cells = [
            record.file_name.chars().flat_map(escape).collect(),
            HumanBytes(record.size).to_string(),
            record.gpu_targets.join(" ").chars().flat_map(escape).collect(),
            name_of(&record.tests),
            name_of(&record.verification),
        ];
        format!("| {} |\n", cells.join(" | "))
    };
    let head = "| Package | Size | GPU targets | Tests | Verification |\n|---|--:|---|---|---|\n";
    head.to_owned() + &records.iter().map(row).collect::<String>()
}
