//! The planner's decisions, on trees that exist only as values.

mod dependencies;
mod splitting;

use std::sync::Arc;

use components::scan::{Content, Entry, Node, Shebang};
use components::split::Staged;
use formats::model::{Artifact, EntryKind, Plan, RelationKind};
use itertools::Itertools;
use rocpack_core::codes::Code;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, Subject};
use rpath_fixer::{ElfFacts, ElfKind, Machine};

use crate::gather::{Gathered, GatheredProject};
use crate::{Input, Project, ProjectSpec, RunPathSpec};

/// The project `widget` 1.0, and all that gathering it would have found.
struct Case {
    input: Input,
    gathered: Gathered,
}

impl Case {
    /// `files` are below the prefix. `settings` and `project` are the keys of `[release]` and `[[project]]`.
    fn new<const N: usize>(files: [(&str, Entry); N], settings: &str, project: &str) -> Self {
        let mut spec: ProjectSpec = toml::from_str(&format!("name = 'widget'\n{project}")).unwrap();
        // To edit a run path takes the bytes of a real file.
        spec.run_paths.push(RunPathSpec { keep: true, ..RunPathSpec::default() });
        let projects = vec![Project { spec, version: "1.0".into(), ..Project::default() }];
        let input = Input { settings: toml::from_str(settings).unwrap(), projects, ..Input::default() };
        let installed = |path: &str| input.settings.prefix.below_root().join(&path.parse().unwrap());
        let tree = files.into_iter().map(|(path, entry)| (installed(path), entry)).collect();
        let project =
            GatheredProject { stages: vec![Staged { component: None, tree }], ..Default::default() };
        let gathered =
            Gathered { projects: vec![project], maintainer: Some("A <a@b>".into()), ..Default::default() };
        Self { input, gathered }
    }

    fn plan(self) -> Plan {
        super::plan(&self.input, self.gathered).unwrap()
    }

    /// The paths for which the finding `code` blocks the release.
    fn refused(self, code: Code) -> Vec<String> {
        let Ok(Refusal::Blocked(findings)) = super::plan(&self.input, self.gathered).unwrap_err().downcast()
        else {
            panic!("the plan failed for another reason");
        };
        paths_of(findings.iter().filter(|finding| finding.is(code) && finding.blocks()))
    }
}

fn paths_of<'a>(findings: impl Iterator<Item = &'a Diagnostic>) -> Vec<String> {
    let subjects = findings.flat_map(|finding| &finding.details).flat_map(|detail| &detail.subjects);
    let paths =
        subjects.filter_map(|subject| if let Subject::Path(path) = subject { Some(path) } else { None });
    paths.sorted().dedup().cloned().collect()
}

fn file(content: Content, mode: u32) -> Entry {
    let mut entry = Entry { mode, ..data() };
    if let Node::File(file) = &mut entry.node {
        Arc::make_mut(file).content = content;
    }
    entry
}

fn data() -> Entry {
    Entry::generated("data", vec![])
}

fn link(target: &str) -> Entry {
    Entry { node: Node::Symlink(target.into()), ..Entry::directory() }
}

fn script(interpreter: &str) -> Entry {
    file(Content::Script(Shebang::parse(interpreter.as_bytes()).unwrap()), 0o755)
}

/// Each of `needed` is a soname, or `SONAME@VERSION`.
fn elf(kind: ElfKind, soname: Option<&str>, needed: &[&str]) -> ElfFacts {
    let mut facts = ElfFacts::new(kind, Machine::X86_64);
    facts.soname = soname.map(str::to_owned);
    for need in needed {
        let (soname, version) =
            need.split_once('@').map_or((*need, None), |(soname, version)| (soname, Some(version)));
        facts.needed.push(soname.into());
        facts.version_needs.entry(soname.into()).or_default().extend(version.map(str::to_owned));
    }
    facts
}

fn program(needed: &[&str]) -> Entry {
    file(Content::Elf(elf(ElfKind::Executable, None, needed).into()), 0o755)
}

fn library(soname: &str, needed: &[&str]) -> Entry {
    file(Content::Elf(elf(ElfKind::Library, Some(soname), needed).into()), 0o755)
}

fn artifact<'a>(plan: &'a Plan, file_name: &str) -> &'a Artifact {
    let found = plan.artifacts.iter().find(|artifact| artifact.file_name == file_name);
    found.unwrap_or_else(|| {
        panic!("no {file_name} among {}", plan.artifacts.iter().map(|it| &it.file_name).join(", "))
    })
}

fn relations(plan: &Plan, file_name: &str, kind: RelationKind) -> String {
    artifact(plan, file_name).metadata.relations_of(kind).iter().join(", ")
}

/// Its files and links, below the default prefix where they are in it.
fn files(plan: &Plan, file_name: &str) -> String {
    let entries = plan.entries_of(artifact(plan, file_name));
    let leaves = entries.filter(|entry| !matches!(entry.kind, EntryKind::Directory { .. }));
    leaves.map(|entry| entry.path.as_str().trim_start_matches("opt/rocm/")).join(" ")
}
