//! The manifest's outline: which projects it has, which of them are chosen, and in what order they build.

use std::collections::{BTreeMap, BTreeSet};

use rocpack_core::{Diagnostic, codes};
use toml::Spanned;

use super::keys::{ProjectKeys, Recipe};
use super::sources::over_limit;
use super::tree::Value;
use super::{Manifest, is_plain_name, schema, suggest, tree};

const MAX_PROJECTS: usize = 1000;

/// Every project's name, with the names of all that it comes after, directly or not.
pub type Order<'a> = Vec<(&'a str, BTreeSet<&'a str>)>;

impl Manifest {
    pub(super) fn project_tables(&self) -> &[Value] {
        tree::items(self.root.get_ref().get("project"))
    }

    fn project_names(&self) -> impl Iterator<Item = &str> {
        self.project_tables().iter().filter_map(tree::name).map(Spanned::into_inner)
    }

    /// Checks what does not depend on the command line, in chosen and other projects alike.
    pub(super) fn check_outline(&self) -> Result<(), Diagnostic> {
        for (key, table) in
            tree::entries(&self.root).filter(|(key, _)| !["project", "distro"].contains(key.get_ref()))
        {
            self.expect_table(table, &format!("[{key}]"))?;
        }
        self.sources.deserialize::<Recipe>(self.table("build"))?;
        let all = self.table("project").span();
        if self.project_tables().is_empty() {
            let none = self.sources.error(all, codes::NO_PROJECT, "the manifest has no list of projects");
            return Err(none.help("start each project with [[project]], in double brackets"));
        }
        if self.project_tables().len() > MAX_PROJECTS {
            let many = over_limit(format!("a manifest can hold {MAX_PROJECTS} projects"));
            return Err(many.at(self.sources.place(all)));
        }
        for project in self.project_tables() {
            let name = tree::name(project).filter(|name| is_plain_name(name.get_ref()));
            if name.is_none() {
                let span = project.get_ref().get("name").unwrap_or(project).span();
                let nameless =
                    self.sources.error(span, codes::INVALID_NAME, "this project has no usable name");
                return Err(
                    nameless.help("write name = \"widget\", of letters, digits, `.`, `+`, `-` and `_`")
                );
            }
            let mut keys = project.clone();
            self.sources.deserialize::<ProjectKeys>(schema::take::<ProjectKeys>(&mut keys))?;
            self.sources.deserialize::<Recipe>(schema::take::<Recipe>(&mut keys))?;
        }
        Ok(())
    }

    pub(super) fn expect_table(&self, value: &Value, header: &str) -> Result<(), Diagnostic> {
        if value.get_ref().is_table() {
            return Ok(());
        }
        Err(self
            .sources
            .error(value.span(), codes::INVALID_VALUE, "expected a table")
            .help(format!("write {header}")))
    }

    pub(super) fn expect_project(&self, name: &Spanned<&str>) -> Result<(), Diagnostic> {
        self.expect_named(name.get_ref()).map_err(|unknown| unknown.at(self.sources.place(name.span())))
    }

    pub(super) fn expect_named(&self, name: &str) -> Result<(), Diagnostic> {
        if self.project_names().any(|known| known == name) {
            return Ok(());
        }
        let unknown = Diagnostic::new(codes::UNKNOWN_PROJECT, format!("there is no project `{name}`"));
        Err(unknown.help(suggest(name, self.project_names())))
    }

    /// Puts each project after those that it names, and otherwise keeps the manifest's order.
    pub(super) fn order<'a>(&'a self, tables: &'a BTreeMap<&str, Value>) -> Result<Order<'a>, Diagnostic> {
        let mut order = vec![];
        self.project_names()
            .try_for_each(|name| self.visit(name, tables, &mut vec![], &mut order).map(drop))?;
        Ok(order)
    }

    /// Returns the project's position in `order`.
    fn visit<'a>(
        &self,
        name: &'a str,
        tables: &'a BTreeMap<&str, Value>,
        open: &mut Vec<&'a str>,
        order: &mut Order<'a>,
    ) -> Result<usize, Diagnostic> {
        if let Some(position) = order.iter().position(|(done, _)| *done == name) {
            return Ok(position);
        }
        open.push(name);
        let mut upstream = BTreeSet::new();
        for earlier in tree::strings(tables[name].get_ref().get("after")) {
            self.expect_project(&earlier)?;
            if let Some(start) = open.iter().position(|name| name == earlier.get_ref()) {
                let cause =
                    format!("projects wait for each other: {} -> {earlier}", open[start..].join(" -> "));
                return Err(self
                    .sources
                    .error(earlier.span(), codes::CYCLE, cause)
                    .help("take one out of `after`"));
            }
            let position = self.visit(earlier.get_ref(), tables, open, order)?;
            upstream.extend(order[position].1.iter().chain([earlier.get_ref()]));
        }
        open.pop();
        order.push((name, upstream));
        Ok(order.len() - 1)
    }
}
