//! Dependencies on the interpreters of scripts.

use components::split::PackageId;
use components::tables::LIBRARIES;
use formats::model::{Format, Relation};
use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, codes};

use super::External;
use crate::PackageSet;

impl External<'_> {
    pub(super) fn judge_interpreters(&self) -> Option<Diagnostic> {
        let interpreters =
            self.needs.iter().flat_map(|needs| &needs.interpreters).unique_by(|(program, _)| *program);
        let unknown = interpreters
            .filter(|(program, _)| !self.is_listed(program) && LIBRARIES.interpreter(program).is_none());
        let lines = unknown.map(|(program, script)| Detail::needs(self.layout.show(script), program));
        codes::INTERPRETER_UNKNOWN.finding(lines)
    }

    pub(super) fn on_interpreters(&self, package: PackageId, set: PackageSet) -> Vec<Relation> {
        self.needs[package]
            .interpreters
            .keys()
            .filter_map(|program| self.on_interpreter(program, set))
            .collect()
    }

    pub(super) fn on_interpreter(&self, program: &str, set: PackageSet) -> Option<Relation> {
        if let Some(listed) = self.settings.libraries.get(program) {
            return listed.for_any_distro(set);
        }
        let interpreter = LIBRARIES.interpreter(program)?;
        let names = if set.format == Format::Deb { interpreter.deb? } else { interpreter.rpm };
        Some(Relation::any(names.split(" | ").map(Relation::on)))
    }
}
