//! Adds, promotes and removes packages in the catalog. Nothing here touches a file.

use std::collections::HashSet;

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::error::Refusal;
use rocpack_core::{Detail, Diagnostic, codes};
use serde::Serialize;

use super::catalog::Catalog;
use super::needs::Need;
use super::package::Published;
use super::section::{FolderName, Section};
use super::{Request, Selector};
use crate::index::Outcome;

#[derive(Default, Serialize)]
pub struct Changes {
    pub added: Vec<Published>,
    pub promoted: Vec<Published>,
    pub removed: Vec<Published>,
}

pub fn apply(catalog: &mut Catalog, incoming: Vec<Published>, request: &Request) -> Result<Changes> {
    for package in catalog.all_mut() {
        let verdict =
            [&package.sha256, &package.added_sha256].into_iter().find_map(|it| request.verdicts.get(it));
        package.verification = verdict.copied().unwrap_or(package.verification);
    }
    let mut editor = Editor { catalog, suite: request.suite, changes: Changes::default(), clashes: vec![] };
    request.remove.iter().try_for_each(|selector| editor.remove(selector))?;
    incoming.into_iter().for_each(|package| editor.add(package));
    request.promote.iter().try_for_each(|selector| editor.promote(selector, request.from))?;
    if let Some(count) = request.keep {
        editor.keep_newest(count.get());
    }
    Refusal::unless_blocking(editor.findings())?;
    Ok(editor.changes)
}

struct Editor<'a> {
    catalog: &'a mut Catalog,
    suite: &'a FolderName,
    changes: Changes,
    clashes: Vec<Detail>,
}

impl Editor<'_> {
    fn select(&self, selector: &Selector, suite: &FolderName) -> Result<Vec<Published>, Diagnostic> {
        let in_suite =
            self.catalog.all().chain(&self.changes.removed).filter(|it| it.section.suite == *suite);
        let selected = in_suite.filter(|package| selector.matches(package)).cloned().collect_vec();
        if selected.is_empty() {
            let cause = format!("no package in the suite `{suite}` matches `{selector}`");
            return Err(Diagnostic::new(codes::NOT_PUBLISHED, cause));
        }
        Ok(selected)
    }

    fn remove(&mut self, selector: &Selector) -> Result<()> {
        self.select(selector, self.suite)?;
        let left = self.catalog.take_out(|it| it.section.suite == *self.suite && selector.matches(it));
        self.changes.removed.extend(left);
        Ok(())
    }

    fn add(&mut self, package: Published) {
        let named = self.catalog.packages.get_mut(&package.name).into_iter().flatten();
        let mut twins = named.filter(|twin| twin.has_name_and_version_of(&package)).collect_vec();
        if let Some(other) = twins.iter().find(|twin| twin.identity != package.identity) {
            return self.clashes.push(other.to_string().into());
        }
        for twin in &mut twins {
            if package.verification != Outcome::NotRun {
                twin.verification = package.verification;
            }
            // One that was taken over or added by itself is now known for a part of its release.
            if twin.project.is_none() {
                (twin.project, twin.records) = (package.project.clone(), package.records.clone());
            }
        }
        if twins.iter().any(|twin| twin.shares_suite_with(&package)) {
            return;
        }
        // Whoever has fetched it from another suite must find the same bytes, signature included.
        let copy = twins.first().map(|twin| twin.copied_to(package.section.clone()));
        let is_promotion = copy.is_some() && *self.suite == FolderName::stable();
        let package = copy.unwrap_or(package);
        if is_promotion { &mut self.changes.promoted } else { &mut self.changes.added }.push(package.clone());
        self.catalog.insert(package);
    }

    fn promote(&mut self, selector: &Selector, from: &FolderName) -> Result<()> {
        for package in self.select(selector, from)? {
            let copy = package.copied_to(Section { suite: self.suite.clone(), ..package.section.clone() });
            let is_there = |it: &Published| it.shares_suite_with(&copy) && it.has_name_and_version_of(&copy);
            if !self.catalog.named(&copy.name).iter().any(is_there) {
                self.changes.promoted.push(copy.clone());
                self.catalog.insert(copy);
            }
        }
        Ok(())
    }

    /// An older version stays too, as long as one of the others depends on it.
    fn keep_newest(&mut self, count: usize) {
        let key =
            |it: &Published| (it.section.clone(), it.format, it.architecture.clone(), it.identity.clone());
        let mut older = HashSet::new();
        for named in self.catalog.packages.values() {
            let in_suite = named.iter().filter(|package| package.section.suite == *self.suite);
            for mut versions in
                in_suite.into_group_map_by(|it| (&it.section, it.format, &it.architecture)).into_values()
            {
                versions.sort_by(|a, b| b.version.compare(&a.version, a.format));
                // One version may have a wheel for each Python.
                let by_version = versions.chunk_by(|a, b| a.version == b.version);
                older.extend(by_version.skip(count).flatten().map(|package| key(package)));
            }
        }
        let mut leaving = self.catalog.take_out(|package| older.contains(&key(package)));
        leaving.sort_by(|a, b| {
            (a.format, &a.name)
                .cmp(&(b.format, &b.name))
                .then_with(|| b.version.compare(&a.version, a.format))
        });

        let mut unchecked =
            self.catalog.all().filter(|it| it.section.suite == *self.suite).cloned().collect_vec();
        while let Some(dependent) = unchecked.pop() {
            for need in self.unmet(&dependent) {
                if let Some(index) = leaving.iter().position(|it| need.is_met_by(it, &dependent)) {
                    unchecked.push(leaving[index].clone());
                    self.catalog.insert(leaving.remove(index));
                }
            }
        }
        self.changes.removed.extend(leaving);
    }

    fn unmet<'p>(&self, dependent: &'p Published) -> Vec<&'p Need> {
        let is_met = |need: &Need| {
            let mut candidates = self.catalog.named(&need.name).iter();
            candidates.any(|it| it.shares_suite_with(dependent) && need.is_met_by(it, dependent))
        };
        dependent.needs.iter().filter(|need| !is_met(need)).collect()
    }

    fn findings(&self) -> Vec<Diagnostic> {
        let Changes { promoted, removed, .. } = &self.changes;
        let stranded = |dependent: &Published, absent: &[Published]| {
            let needed = |need: &Need| absent.iter().find(|it| need.is_met_by(it, dependent));
            let needed = self.unmet(dependent).into_iter().find_map(needed)?;
            Some(format!("{dependent} needs {}", needed.file_name))
        };
        let in_suite = self.catalog.all().filter(|package| package.section.suite == *self.suite);
        let by_removal = in_suite.filter_map(|package| stranded(package, removed));
        let by_promotion = promoted.iter().filter_map(|package| {
            self.unmet(package).into_iter().find_map(|need| stranded(package, self.catalog.named(&need.name)))
        });
        let unverified = promoted.iter().filter(|package| package.verification != Outcome::Passed);
        let findings = [
            codes::ALREADY_PUBLISHED.finding(self.clashes.iter().cloned()),
            codes::NOT_VERIFIED.finding(unverified.map(|package| Detail::file(&package.file_name))),
            codes::STILL_NEEDED.finding(by_removal.chain(by_promotion).unique()),
        ];
        findings.into_iter().flatten().collect()
    }
}
