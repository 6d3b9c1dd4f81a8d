//! Lists the paths of the previous release's packages.

use anyhow::Result;
use formats::model::FormerPackage;
use rayon::prelude::*;

use crate::Input;
use crate::input::package_set;

/// One for each of the input's previous packages. Those that no package set of this run replaces are not read.
pub fn listings(input: &Input) -> Result<Vec<Option<FormerPackage>>> {
    let sets = package_set::chosen(&input.settings)?;
    let listings = input.previous.packages.par_iter().map(|package| {
        let is_replaced = sets.iter().any(|set| package.is_for(set.format, set.distro));
        is_replaced.then(|| package.listing()).transpose()
    });
    listings.collect()
}
