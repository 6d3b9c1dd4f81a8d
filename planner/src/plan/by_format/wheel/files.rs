//! Turns a package's entries into the files of its wheel.

use std::collections::{HashMap, HashSet};

use components::scan::{self, Content};
use components::split::{PackageId, mentioned};
use formats::model::wheel::prefix_folder;
use formats::model::{Body, Entry, EntryKind};
use itertools::Itertools;
use regex::regex;
use rocpack_core::{Detail, Diagnostic, TreePath, codes};

use super::configs::Configs;
use super::python::Command;
use super::run_paths;
use crate::plan::packages::ArtifactPlanner;
use crate::plan::release::Release;
use crate::wheel::{self, Names, Storage};

pub struct Files<'a> {
    planner: &'a ArtifactPlanner<'a>,
    names: Names<'a>,
    /// As the other formats hold them, by each of their names.
    bodies: HashMap<&'a TreePath, &'a Body>,
    /// The names of libraries that programs and scripts spell out.
    opened: HashSet<&'a str>,
    configs: Configs<'a>,
    /// The paths at which scripts have been given a second name.
    copies: HashSet<TreePath>,
    faults: Vec<(codes::Code, Detail)>,
}

#[derive(Default)]
pub struct Stored {
    pub entries: Vec<Entry>,
    pub commands: Vec<Command>,
}

impl<'a> Files<'a> {
    pub fn new(planner: &'a ArtifactPlanner) -> Self {
        let tree = &planner.release.layout.tree;
        let entries = planner.contents.values().flat_map(|contents| &contents.entries);
        let bodies = entries.flat_map(|entry| entry.names().filter_map(|name| Some((name, entry.body()?))));
        let links =
            tree.iter().filter(|(_, entry)| entry.link_target().is_some()).map(|(path, _)| path.file_name());
        let names = Names::of(tree);
        Self {
            planner,
            configs: Configs::of(tree, &names),
            names,
            bodies: bodies.collect(),
            opened: mentioned(
                &links.filter(|name| name.ends_with(".so")).collect_vec(),
                tree.iter().collect(),
            ),
            copies: HashSet::new(),
            faults: vec![],
        }
    }

    pub fn of_package(&mut self, package: PackageId) -> anyhow::Result<Stored> {
        let (mut stored, prefix) = (Stored::default(), self.release().prefix());
        let entries = self.planner.contents[&package].entries.iter();
        let leaves = entries.filter(|entry| !matches!(entry.kind, EntryKind::Directory { .. }));
        for path in leaves.flat_map(Entry::names).filter(|path| prefix.holds(path)) {
            let program = self.store(path, package, &mut stored.entries);
            if let Some((program, entry)) =
                program.filter(|_| path.below(prefix.below_root()).is_some_and(is_command))
            {
                stored.commands.push(Command::new(self.member_name(path), self.member_name(&program), entry));
            }
        }
        stored.entries.iter_mut().try_for_each(|member| self.configs.adapt(member, prefix))?;
        Ok(stored)
    }

    pub fn findings(self) -> Vec<Diagnostic> {
        codes::Code::findings(self.faults)
    }

    fn release(&self) -> &'a Release<'a> {
        self.planner.release
    }

    /// Adds what stands for `path`. If that can be run, returns the file that then runs.
    fn store(
        &mut self,
        path: &TreePath,
        package: PackageId,
        members: &mut Vec<Entry>,
    ) -> Option<(TreePath, &'a scan::Entry)> {
        let (layout, name) = (&self.release().layout, path.file_name());
        // One in a folder of plug-ins may be opened by a name that is put together.
        let is_public = regex!(r"/(lib|lib64|[^/]+-linux-gnu[a-z]*)$").is_match(path.folder());
        let is_opened = || self.opened.contains(name) || (name.ends_with(".so") && !is_public);
        let (end, entry) = match self.names.storage(path, is_opened) {
            Storage::File(end, entry) => (end, entry),
            Storage::Unnamed(soname, end, entry) => {
                self.note(codes::LIBRARY_WOULD_VANISH, path, format!("has the soname {soname}"));
                (end, entry)
            }
            Storage::Program(end, entry) if layout.prefix.holds(end) => {
                members.push(wheel::member(self.member_name(path), true, wheel::launcher(path, end)));
                return Some((end.clone(), entry));
            }
            Storage::Program(end, entry) => (end, entry),
            Storage::Alias(library) => {
                let script = self.configs.linker_script(path, library);
                members.extend(script.map(|body| wheel::member(self.member_name(path), false, body)));
                return None;
            }
            Storage::FolderLink => return self.note_link(codes::FOLDER_LINK_LEFT_OUT, path),
            Storage::Dangling => return self.note_link(codes::LINK_LEAVES_WHEEL, path),
        };
        let mut place = path.clone();
        // A script may go by its name and by its real folder, so it is copied under that name into that folder.
        let is_script = entry.is_executable() && matches!(entry.content(), Some(Content::Script(_)));
        if is_script && end.folder() != path.folder() && layout.prefix.holds(end) {
            let beside = end.parent()?.join(&name.parse().ok()?);
            let is_free = layout.tree.get(beside.as_str()).is_none() && self.copies.insert(beside.clone());
            place = if is_free { beside } else { end.clone() };
            members.push(wheel::member(self.member_name(path), true, wheel::launcher(path, &place)));
            if !is_free {
                return Some((place, entry));
            }
        }
        let body =
            run_paths::adapt(self.bodies[end], (&place, entry), self.release(), &self.planner.needs[package]);
        let body = body.map_err(|line| self.faults.push((codes::RUN_PATH_NOT_SET, line))).ok()?;
        members.push(wheel::member(self.member_name(&place), entry.is_executable(), body));
        (entry.is_executable() && !name.contains(".so")).then_some((place, entry))
    }

    fn note_link<T>(&mut self, code: codes::Code, link: &TreePath) -> Option<T> {
        let target = self.release().layout.tree.get(link.as_str())?.link_target()?;
        self.note(code, link, format!("leads to {target}"));
        None
    }

    fn note(&mut self, code: codes::Code, path: &TreePath, what: String) {
        self.faults.push((code, Detail::about(self.release().layout.show(path), what)));
    }

    fn member_name(&self, path: &TreePath) -> TreePath {
        let prefix = self.release().prefix();
        prefix_folder(prefix).join(&path.strip_prefix(prefix.below_root()).unwrap_or_default())
    }
}

fn is_command(below_prefix: &str) -> bool {
    below_prefix.rsplit_once('/').is_some_and(|(folder, _)| folder == "bin")
}
