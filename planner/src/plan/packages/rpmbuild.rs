//! The capabilities that rpmbuild would find and that rocpack otherwise leaves out: those of private libraries, of
//! libraries inside the release, and of Perl modules. RPMs that rpmbuild has made may depend on them.

use std::collections::{BTreeSet, HashSet};
use std::io;

use components::scan::{Content, Entry};
use components::split::PackageId;
use formats::model::RelationKind::{Depends, Provides};
use formats::model::{Metadata, Relation};
use itertools::Itertools;
use regex::regex;
use rocpack_core::TreePath;
use rpath_fixer::{ElfFacts, ElfKind};

use crate::plan::release::Release;

pub struct Capabilities<'a> {
    release: &'a Release<'a>,
    /// By package.
    packages: Vec<PackageCapabilities>,
}

#[derive(Clone, Default)]
struct PackageCapabilities {
    provided: BTreeSet<Relation>,
    libraries: BTreeSet<Relation>,
    perl_modules: BTreeSet<String>,
}

impl<'a> Capabilities<'a> {
    pub fn find(release: &'a Release) -> io::Result<Self> {
        let mut packages = vec![PackageCapabilities::default(); release.packages.len()];
        for (path, entry, package) in release.layout.owned() {
            if let Some(facts) = entry.elf().filter(|facts| facts.kind.takes_run_path()) {
                packages[package].add_elf(path, facts);
            } else if let Some(file) = entry.file().filter(|_| is_perl(path, entry)) {
                packages[package].add_perl(path, &String::from_utf8_lossy(&file.read()?));
            }
        }
        Ok(Self { release, packages })
    }

    /// `reached` has the packages that the declared dependencies install. A library is required only if a package that
    /// is installed anyway provides it, so that a dependency which was omitted on purpose does not come back.
    pub fn add(&self, metadata: &mut Metadata, package: PackageId, reached: &HashSet<&str>) {
        let (own, layout) = (&self.packages[package], &self.release.layout);
        let is_installed = |&other: &PackageId| {
            let name = layout.name(other);
            other == package || reached.contains(name) || metadata.targets(Depends).any(|it| it.name == name)
        };
        let installed = (0..self.packages.len()).filter(is_installed).collect_vec();
        let is_provided = |relation: &&Relation| {
            installed.iter().any(|&other| self.packages[other].provided.contains(relation))
        };
        // A script finds a module of the release by its path, whatever the module calls itself.
        let is_shipped = |module: &&String| {
            let file = format!("/{}.pm", module.replace("::", "/"));
            layout.owned().any(|(path, ..)| path.as_str().ends_with(&file))
        };
        let omitted = &self.release.packages[package].spec.omit_depends;
        let modules = own.perl_modules.iter().filter(|module| !is_shipped(module)).map(|name| perl(name));
        let modules = modules.filter(|module| !omitted.contains(&module.to_string()));
        let required = own.libraries.iter().filter(is_provided).cloned().chain(modules).collect_vec();

        for (kind, added) in [(Depends, required), (Provides, own.provided.iter().cloned().collect())] {
            let present = metadata.relations.remove(&kind).unwrap_or_default();
            let all = present.into_iter().chain(added).unique_by(Relation::to_string).collect_vec();
            metadata.relations.extend((!all.is_empty()).then_some((kind, all)));
        }
    }
}

impl PackageCapabilities {
    fn add_elf(&mut self, path: &TreePath, facts: &ElfFacts) {
        let is_64_bit = facts.machine.is_64_bit;
        let soname = facts.soname.as_deref().unwrap_or(path.file_name());
        if facts.kind == ElfKind::Library && regex!(r"^(lib|ld)[\w.+-]*\.so[\w.+-]*$").is_match(soname) {
            self.provided.extend(Relation::sonames(soname, &facts.version_definitions, is_64_bit));
        }
        for soname in &facts.needed {
            let versions = facts.version_needs.get(soname).into_iter().flatten();
            self.libraries.extend(Relation::sonames(soname, versions, is_64_bit));
        }
    }

    /// Only whole, unindented statements count. Anything else may be conditional, or part of a text.
    fn add_perl(&mut self, path: &TreePath, text: &str) {
        let code = regex!(r"(?ms)^=[a-z].*?(^=cut|\z)|^__(END|DATA)__.*").replace_all(text, "");
        let statement = regex!(r"(?m)^(use|package) +([A-Z]\w*(?:::\w+)*|strict|warnings|lib|constant)\b.*;");
        for (_, [keyword, module]) in statement.captures_iter(&code).map(|found| found.extract()) {
            if keyword == "use" {
                self.perl_modules.insert(module.to_owned());
            } else if path.file_name().ends_with(".pm") {
                self.provided.insert(perl(module));
            }
        }
    }
}

fn perl(module: &str) -> Relation {
    Relation::on(format!("perl({module})"))
}

fn is_perl(path: &TreePath, entry: &Entry) -> bool {
    let is_script =
        matches!(entry.content(), Some(Content::Script(line)) if line.program().ends_with("perl"));
    !path.as_str().contains("/share/doc/")
        && (path.file_name().ends_with(".pm") || is_script && entry.is_executable())
}
