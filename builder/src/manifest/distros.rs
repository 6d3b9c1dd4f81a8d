//! `[[distro]]`: the manifest's own distributions.

use formats::distro::{Distro, DistroEntry};
use rocpack_core::{Diagnostic, codes};

use super::{Manifest, tree};

impl Manifest {
    /// Must come before anything else is read, since any value may be given by distribution.
    pub(super) fn define_distros(&self) -> Result<(), Diagnostic> {
        let Some(tables) = self.root.get_ref().get("distro") else { return Ok(()) };
        let entries: Vec<DistroEntry> = self.sources.deserialize(tables.clone())?;
        for (entry, table) in entries.into_iter().zip(tree::items(Some(tables))) {
            let span = tree::name(table).map_or(table.span(), |name| name.span());
            Distro::define(entry).map_err(|why| self.sources.error(span, codes::INVALID_VALUE, why))?;
        }
        Ok(())
    }
}
