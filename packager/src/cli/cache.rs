//! `rocpack cache`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use indicatif::{DecimalBytes, HumanDuration};
use itertools::Itertools;
use rocpack_core::interrupt::SignalGuard;
use sandbox::cache::{Cache, CacheEntry};
use serde::Serialize;

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show what the cache holds, how large each part is, and when it was last used
    List,
    /// Empty the cache, after waiting for runs that use it
    Clean {
        /// Keep the most recently used entries, up to this many gigabytes
        #[arg(long, value_name = "GB", default_value = "0", value_parser = gigabytes)]
        keep: u64,
    },
}

/// The entries that have one description.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Part {
    description: String,
    size: u64,
    seconds_unused: u64,
    paths: Vec<PathBuf>,
}

pub fn gigabytes(text: &str) -> Result<u64, String> {
    let number = text
        .trim_end_matches(['G', 'g', 'B', 'b'])
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|number| *number >= 0.0);
    number
        .map(|number| (number * 1e9) as u64)
        .ok_or_else(|| "it is not a size; give gigabytes, such as 5 or 0.5".into())
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let _signal_guard = SignalGuard::hold();
    let cache = Cache::open()?;
    let folder = cache.folder().to_owned();
    let (entries, summary) = match args.command {
        Command::List => (cache.entries()?, "in"),
        Command::Clean { keep } => (cache.clean(keep, console)?, "removed from"),
    };
    let parts = parts(entries);
    let size = parts.iter().map(|part| part.size).sum();
    console.result(&serde_json::json!({ "folder": folder, "size": size, "parts": parts }), || {
        let lines = parts.iter().map(|Part { description, size, seconds_unused, .. }| {
            let age = format!("{:#} ago", HumanDuration(Duration::from_secs(*seconds_unused)));
            format!("{:>10}  {age:>7}  {description}\n", DecimalBytes(*size).to_string())
        });
        format!("{}{} {summary} {}", lines.format(""), DecimalBytes(size), folder.display())
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The largest come first.
fn parts(entries: Vec<CacheEntry>) -> Vec<Part> {
    let groups = entries.into_iter().into_group_map_by(|entry| entry.description.clone());
    let parts = groups.into_iter().map(|(description, entries)| Part {
        description,
        size: entries.iter().map(|entry| entry.size).sum(),
        seconds_unused: SystemTime::now().duration_since(entries[0].last_used).unwrap_or_default().as_secs(),
        paths: entries.into_iter().map(|entry| entry.path).collect(),
    });
    parts.sorted_by(|a, b| (b.size, &a.description).cmp(&(a.size, &b.description))).collect()
}
