//! One self-contained HTML page about a release.
//!
//! Each module here makes the data of one section. Tables are filled in by the templates in `assets/`, so
//! they read without JavaScript; the graph and the treemap are drawn by scripts from one block of JSON.
//! A package's text reaches the page through the templates' escaping or through `textContent`, and no other way.

mod changes;
mod gpu;
mod graph;
mod overview;
mod sizes;
mod verification;

use std::path::Path;

use anyhow::Result;
use formats::output;
use formats::read::progress_through;
use indicatif::{HumanBytes, HumanCount};
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use rayon::prelude::*;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes, save};

use super::{Inventory, Listed, ReleaseFolder};

macro_rules! assets {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = assets![
    "page.html" "parts.html" "overview.html" "gpu.html" "findings.html" "verification.html" "changes.html"
    "page.css" "drawings.css" "dom.js" "layers.js" "graph.js" "files.js" "treemap.js" "browser.js"
];

/// A package of the release's [sample](ReleaseFolder::sample), with its files.
struct Opened<'a> {
    listed: &'a Listed,
    inventory: Inventory,
}

/// Writes the page to `path`, whole or not at all. It replaces an earlier page, and no other file.
pub fn write(
    release: &ReleaseFolder,
    previous: Option<&ReleaseFolder>,
    path: &Path,
    observer: &dyn Observer,
) -> Result<()> {
    ensure_replaceable(path)?;
    save::replace(path, render(release, previous, observer)?)
}

fn ensure_replaceable(path: &Path) -> Result<()> {
    if !path.exists() || output::is_report(path) {
        return Ok(());
    }
    let cause = format!("{} exists, and is not a page that rocpack wrote", path.display());
    Err(Refusal::usage(Diagnostic::new(codes::NOT_OURS, cause)))
}

fn render(
    release: &ReleaseFolder,
    previous: Option<&ReleaseFolder>,
    observer: &dyn Observer,
) -> Result<String> {
    let verdicts = verifier::Report::read(&release.folder)?;
    let sample = open(release.sample(), observer)?;
    let changes = previous.map(|previous| changes::since(previous, &sample, observer)).transpose()?;
    let findings = release.findings.iter().sorted_by_key(|finding| std::cmp::Reverse(finding.severity));
    let drawn = serde_json::to_string(&Drawn { graphs: graph::all(release), sizes: sizes::all(&sample) })?;
    let values = context! {
        signature => output::REPORT_START,
        version => env!("CARGO_PKG_VERSION"),
        overview => Serde(overview::of(release, &sample, verdicts.as_ref())),
        gpu => Serde(gpu::table(&sample)),
        findings => Serde(findings.collect_vec()),
        verification => Serde(verdicts.as_ref().map(|report| verification::of(report, release))),
        changes => Serde(changes),
        // Only a `<` could end the script element that holds it.
        drawn => drawn.replace('<', "\\u003c"),
    };
    Ok(templates().get_template("page.html")?.render(values)?)
}

fn open<'a>(sample: Vec<&'a Listed>, observer: &dyn Observer) -> Result<Vec<Opened<'a>>> {
    let progress = progress_through(&sample, observer);
    let open = |listed: &'a Listed| {
        observer.step("Reading", &listed.file_name);
        Ok(Opened { listed, inventory: Inventory::read(&listed.path, &progress)? })
    };
    sample.into_par_iter().map(open).collect()
}

/// `Drawn` in `assets/dom.js`.
#[derive(serde::Serialize)]
struct Drawn<'a> {
    graphs: Vec<graph::Graph<'a>>,
    sizes: Vec<sizes::PackageSizes<'a>>,
}

fn templates() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_loader(|name| Ok(asset(name)));
    templates
        .add_function("verbatim", |name: &str| asset(name).map_or(Value::UNDEFINED, Value::from_safe_string));
    templates.add_filter("bytes", |size: u64| HumanBytes(size).to_string());
    templates.add_filter("number", |number: u64| HumanCount(number).to_string());
    templates.add_filter("counted", rocpack_core::text::count);
    templates
}

fn asset(name: &str) -> Option<String> {
    ASSETS.iter().find(|(known, _)| *known == name).map(|(_, text)| text.to_string())
}
