//! `[matrix]`: the builds that a CI service runs side by side.

use std::collections::BTreeSet;

use components::gpu::TargetList;
use formats::distro::Distro;
use itertools::Itertools;
use rocpack_core::{Diagnostic, codes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::Strings;
use super::sources::over_limit;
use super::variants::DEFAULT;
use super::{Manifest, suggest, tree, variants};

/// GitHub Actions refuses a larger matrix.
const MAX_CELLS: usize = 256;

/// What `rocpack matrix` prints: every combination of these lists.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Matrix {
    /// A list of variants, or a list of such lists, which are multiplied. By default, all and "default".
    variants: Option<Axes>,
    /// Distributions, as `--distro` takes them.
    distros: Vec<String>,
    /// Families or lists of targets.
    gpu_targets: Vec<String>,
    /// Cells to leave out.
    exclude: Vec<Exclusion>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a list of variants, or a list of such lists")]
enum Axes {
    One(Vec<String>),
    Several(Vec<Vec<String>>),
}

/// Matches the cells that have all of its values.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Exclusion {
    /// The variants that a cell must have to be left out.
    variant: Strings,
    /// The distribution that it must have.
    distro: Option<String>,
    /// The GPU targets that it must have.
    gpu_targets: Option<String>,
}

/// One build. Its values are spelt as the command line takes them.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Cell {
    /// Unique, and fit to name a folder or an uploaded artifact.
    pub name: String,
    pub variant: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distro: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu_targets: Option<String>,
    /// Tells its packages from those of the cells for other GPUs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name_suffix: Option<String>,
    /// False where the variant is only to be built and tested.
    pub ship: bool,
}

impl Manifest {
    pub fn cells(&self) -> Result<Vec<Cell>, Diagnostic> {
        let table = self.table("matrix");
        let matrix: Matrix = self.sources.deserialize(table.clone())?;
        self.check_matrix(&table, &matrix)?;
        let axes = match matrix.variants {
            Some(Axes::One(axis)) => vec![axis],
            Some(Axes::Several(axes)) => axes,
            None => vec![[DEFAULT].into_iter().chain(self.variant_names()).map(str::to_owned).collect()],
        };
        let lengths = axes.iter().map(Vec::len).chain([matrix.distros.len(), matrix.gpu_targets.len()]);
        if lengths.fold(1_usize, |cells, length| cells.saturating_mul(length.max(1))) > MAX_CELLS {
            let many = over_limit(format!("a matrix can have {MAX_CELLS} cells"));
            return Err(many.at(self.sources.place(table.span())));
        }
        let mut cells = vec![];
        for choice in combinations(&axes) {
            let ship = variants::forbids_packages(&self.variants(&choice)?).is_none();
            for distro in or_none(&matrix.distros) {
                let each = or_none(&matrix.gpu_targets).into_iter();
                cells
                    .extend(each.map(|targets| Cell { ship, ..Cell::new(&choice, distro.clone(), targets) }));
            }
        }
        if matrix.gpu_targets.len() == 1 {
            cells.iter_mut().for_each(|cell| cell.name_suffix = None);
        }
        let mut names = BTreeSet::new();
        cells.retain(|cell| {
            !matrix.exclude.iter().any(|rule| rule.matches(cell)) && names.insert(cell.name.clone())
        });
        Ok(cells)
    }

    fn check_matrix(&self, table: &tree::Value, matrix: &Matrix) -> Result<(), Diagnostic> {
        let exclusions = tree::items(table.get_ref().get("exclude"));
        let excluded = |key| exclusions.iter().flat_map(move |rule| tree::strings(rule.get_ref().get(key)));
        let axes = tree::items(table.get_ref().get("variants"));
        for choice in axes.iter().flat_map(|axis| tree::strings(Some(axis))).chain(excluded("variant")) {
            let names: Vec<_> = choice.get_ref().split(',').map(str::to_owned).collect();
            self.variants(&names).map_err(|unknown| unknown.at(self.sources.place(choice.span())))?;
        }
        for targets in tree::items(table.get_ref().get("gpu-targets")) {
            self.sources.deserialize::<TargetList>(targets.clone())?;
        }
        for distro in tree::items(table.get_ref().get("distros")) {
            self.sources.deserialize::<Distro>(distro.clone())?;
        }
        for (key, listed) in [("distro", &matrix.distros), ("gpu-targets", &matrix.gpu_targets)] {
            if let Some(name) =
                excluded(key).find(|name| !listed.iter().any(|listed| listed == name.get_ref()))
            {
                let unknown =
                    self.sources.error(name.span(), codes::UNKNOWN_NAME, format!("no cell has `{name}`"));
                return Err(unknown.help(suggest(name.get_ref(), listed.iter().map(String::as_str))));
            }
        }
        Ok(())
    }
}

impl Cell {
    fn new(choice: &[String], distro: Option<String>, gpu_targets: Option<String>) -> Self {
        let variant = variants::label(choice).map_or(DEFAULT.to_owned(), |label| label.replace('+', ","));
        let parts: Vec<_> =
            [Some(&variant), distro.as_ref(), gpu_targets.as_ref()].into_iter().flatten().cloned().collect();
        let name = parts.join("_").replace(|c: char| !c.is_ascii_alphanumeric() && !"._-+".contains(c), "-");
        let name_suffix = gpu_targets.as_ref().map(|targets| {
            format!(
                "-{}",
                targets.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '+', "-")
            )
        });
        Self { name, variant, distro, gpu_targets, name_suffix, ship: true }
    }
}

impl Exclusion {
    fn matches(&self, cell: &Cell) -> bool {
        let mut variants = self.variant.0.iter().flat_map(|choice| choice.split(','));
        variants.all(|name| cell.variant.split(',').any(|own| own == name))
            && (self.distro.is_none() || self.distro == cell.distro)
            && (self.gpu_targets.is_none() || self.gpu_targets == cell.gpu_targets)
    }
}

/// Every way to take one item from each list. An item may name several variants.
fn combinations(axes: &[Vec<String>]) -> Vec<Vec<String>> {
    let choices = axes.iter().filter(|axis| !axis.is_empty()).multi_cartesian_product();
    choices.map(|items| items.iter().flat_map(|item| item.split(',')).map(str::to_owned).collect()).collect()
}

fn or_none(values: &[String]) -> Vec<Option<String>> {
    if values.is_empty() { vec![None] } else { values.iter().cloned().map(Some).collect() }
}
