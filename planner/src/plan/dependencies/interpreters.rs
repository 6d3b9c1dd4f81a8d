//! Dependencies on the interpreters of scripts.

use components::deps::{Interpreter, command_name, is_module};
use components::split::PackageId;
use components::tables::LIBRARIES;
use formats::model::{Format, Relation};
use rocpack_core::{Diagnostic, codes};

use super::External;
use crate::PackageSet;

impl External<'_> {
    pub(super) fn look_up_interpreters(&mut self) -> Option<Diagnostic> {
        let mut unknown = Vec::new();
        for (program, scripts) in self.needs.iter().flat_map(|needs| &needs.interpreters) {
            if let Some(package) = self.host.interpreters.get(program) {
                self.from_host.insert(program.clone(), package.clone());
            } else if !self.is_listed(program) && LIBRARIES.interpreter(program).is_none() {
                // A module is imported, whatever its first line says.
                unknown.extend(self.needed_by(scripts.iter().filter(|script| !is_module(script)), program));
            }
        }
        codes::INTERPRETER_UNKNOWN.finding(unknown)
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
        let interpreter = LIBRARIES.interpreter(program).or_else(|| {
            let deb = Some(self.from_host.get(program)?.clone());
            Some(Interpreter { deb, rpm: format!("/usr/bin/{}", command_name(program)?) })
        })?;
        let names = if set.format == Format::Deb { interpreter.deb? } else { interpreter.rpm };
        Some(Relation::any(names.split(" | ").map(Relation::on)))
    }
}
