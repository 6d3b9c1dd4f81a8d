//! `rpath-fixer DIR`, and its report as text or JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use rpath_fixer::{Decision, FileReport, Outcome, RunPath, TreeOptions, fix_tree};
use serde_json::{Value, json};

use crate::args::Args;
use crate::failure;

pub fn run(args: &Args, out: &mut impl Write) -> io::Result<ExitCode> {
    let options = TreeOptions {
        prefix: args.prefix.clone(),
        base: args.base.clone(),
        tag: args.tag(),
        extra: args.extra.clone(),
        dropped_folders: args.drop.clone(),
        dry_run: args.check,
    };
    let reports = fix_tree(&args.paths[0], &options)?;
    let mut counts = Counts::default();
    for report in &reports {
        match &report.outcome {
            Outcome::Changed { .. } => counts.changed += 1,
            Outcome::Unchanged(_) | Outcome::Untouched => counts.unchanged += 1,
            Outcome::Foreign => counts.foreign += 1,
            Outcome::Failed(error) => {
                counts.failed += 1;
                failure::of_file(&args.paths[0].join(&report.names[0]), error);
            }
        }
    }
    let mut out = io::BufWriter::new(out);
    if args.json {
        let files: Vec<Value> = reports.iter().map(to_json).collect();
        writeln!(out, "{:#}", json!({ "check": args.check, "counts": counts, "files": files }))?;
    } else {
        reports.iter().try_for_each(|report| write_report(report, &mut out))?;
        counts.write(args.check, &mut out)?;
    }
    out.flush()?;
    Ok(if counts.failed > 0 || (args.check && counts.changed > 0) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

#[derive(Default, serde::Serialize)]
struct Counts {
    changed: usize,
    unchanged: usize,
    foreign: usize,
    failed: usize,
}

impl Counts {
    fn write(&self, is_check: bool, out: &mut impl Write) -> io::Result<()> {
        let verb = if is_check { "would change" } else { "changed" };
        write!(out, "{} {verb}, {} already right", self.changed, self.unchanged)?;
        for (count, what) in [(self.foreign, "for other machines left alone"), (self.failed, "failed")] {
            if count > 0 {
                write!(out, ", {count} {what}")?;
            }
        }
        writeln!(out)
    }
}

fn write_report(report: &FileReport, out: &mut impl Write) -> io::Result<()> {
    let name = report.names[0].display();
    let describe = |run_path: &RunPath| format!("{} {run_path}", run_path.tag);
    let notes = match &report.outcome {
        Outcome::Changed { old, decision } => {
            let old = old.as_ref().map_or("none".into(), describe);
            writeln!(out, "{name}: {old} -> {}", describe(&decision.run_path))?;
            &decision.notes
        }
        Outcome::Unchanged(decision) => &decision.notes,
        Outcome::Untouched | Outcome::Foreign | Outcome::Failed(_) => return Ok(()),
    };
    notes.iter().try_for_each(|note| writeln!(out, "{name}: note: {note}"))
}

fn to_json(report: &FileReport) -> Value {
    let decided = |status: &str, old: Option<&RunPath>, decision: &Decision| json!({ "status": status, "old": old, "new": decision.run_path, "notes": decision.notes });
    let mut value = match &report.outcome {
        Outcome::Changed { old, decision } => decided("changed", old.as_ref(), decision),
        Outcome::Unchanged(decision) => decided("unchanged", Some(&decision.run_path), decision),
        Outcome::Untouched => json!({ "status": "unchanged", "old": null, "new": null, "notes": [] }),
        Outcome::Foreign => json!({ "status": "foreign" }),
        Outcome::Failed(error) => json!({ "status": "failed", "error": error.to_string() }),
    };
    let names: Vec<_> = report.names.iter().map(|name| name.to_string_lossy()).collect();
    value["path"] = json!(names[0]);
    value["hard_links"] = json!(names[1..]);
    value
}
