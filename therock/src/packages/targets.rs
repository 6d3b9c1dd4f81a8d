//! The GPUs that a run makes packages for.

use std::collections::BTreeSet;

use anyhow::Result;
use components::tables;
use itertools::Itertools;
use rocpack_core::error::bad_option;

use super::usage;
use crate::artifact::{Catalog, GENERIC};

pub enum Gpus {
    /// Libraries hold their own GPU code, for this family if there is one.
    Family(Option<String>),
    /// kpack has moved the GPU code into an artifact for each of these targets.
    Split(Vec<String>),
}

impl Gpus {
    pub fn new(targets: &[String], is_split: bool) -> Result<Self> {
        match targets {
            _ if is_split => Ok(Self::Split(targets.to_vec())),
            [] | [_] => Ok(Self::Family(targets.first().cloned())),
            _ => Err(usage(
                format!("one run packages one family, not {}", targets.join(", ")),
                "name one with --target; if kpack has split the artifacts, pass --enable-kpack",
            )),
        }
    }
}

/// The `wanted` targets as the artifacts spell them, or all that have artifacts. A family that no artifact is
/// named after stands for its members.
pub fn choose(wanted: &[String], catalog: &Catalog) -> Result<Vec<String>> {
    let built = catalog.0.iter().map(|(name, _)| name.bare_target()).filter(|target| *target != GENERIC);
    let built: BTreeSet<_> = built.collect();
    if wanted.is_empty() {
        return Ok(built.into_iter().map(str::to_owned).collect());
    }
    let as_built = |name: &str| built.iter().copied().find(|target| target.eq_ignore_ascii_case(name));
    let mut targets = Vec::new();
    for name in wanted.iter().filter_map(|target| target.split(':').next()) {
        let members = tables::GPUS.parse_list(name).map_err(|why| bad_option("--target", why))?;
        let members: Vec<_> = members.iter().filter_map(|member| as_built(&member.to_string())).collect();
        match as_built(name) {
            None if !members.is_empty() => targets.extend(members),
            built_name => targets.push(built_name.unwrap_or(name)),
        }
    }
    // The packages would silently lack every GPU library.
    if !built.is_empty() && !targets.iter().any(|target| built.contains(target)) {
        let absent = format!("no artifact is for {}", wanted.join(", "));
        return Err(usage(absent, format!("give --target one of {}", built.iter().join(", "))));
    }
    Ok(targets.into_iter().unique().map(str::to_owned).collect())
}
