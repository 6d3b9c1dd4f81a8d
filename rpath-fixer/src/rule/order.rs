//! Sorts one file's entries. Their order matters only where a tree has several libraries of one name.

use std::ops::RangeInclusive;
use std::path::Path;

use super::draft::Draft;
use crate::Found;

impl Draft<'_> {
    pub fn sort(&mut self) {
        // One move can undo another. If the choices contradict each other, those between owners win.
        self.put_chosen_copies_first(false);
        self.put_chosen_copies_first(true);
        let old = self.facts.run_path_entries();
        if !self.keeps_old_copies() {
            self.put_first(old.iter().filter_map(|entry| self.rewritten(entry)).flatten().collect());
        }
        // For a file in several folders, no list of relative entries may do what an absolute one did.
        if !self.keeps_old_copies() {
            self.put_first(old.iter().filter(|entry| self.rewritten(entry).is_some()).cloned().collect());
        }
    }

    fn put_first(&mut self, entries: Vec<String>) {
        let rest = std::mem::take(&mut self.entries);
        self.add(entries.into_iter().chain(rest));
        self.put_chosen_copies_first(true);
    }

    /// Whether each name that the file may ask for gives the same library as before, or its owner's copy.
    fn keeps_old_copies(&self) -> bool {
        let (rule, facts) = (self.rule, self.facts);
        self.origins.iter().all(|origin| {
            let searched = facts.run_path_entries().iter().filter(|_| facts.calls_dlopen);
            let folders = searched.filter_map(|entry| rule.below_prefix(entry, origin));
            let plugins = folders.flat_map(|folder| rule.resolver.names_in(&folder));
            let names = facts.needed.iter().map(String::as_str).chain(plugins);
            names.filter(|name| rule.resolver.has_several(name)).all(|name| {
                let Some(old) = self.old_copy(origin, name) else { return true };
                let new = rule.first_copy(&self.entries, origin, name, facts.machine);
                let file_at = |path| rule.resolver.library_at(path, facts.machine);
                let chosen = new
                    .as_deref()
                    .and_then(file_at)
                    .filter(|&new| self.found.iter().flatten().any(|it| it.file == new));
                new.as_ref() == Some(&old)
                    || chosen.zip(file_at(&old)).is_some_and(|(new, old)| self.have_other_owners(new, old))
            })
        })
    }

    fn put_chosen_copies_first(&mut self, only_between_owners: bool) {
        for _ in 0..self.entries.len() {
            let mut chosen = self.found.iter().flatten();
            let Some(range) = chosen.find_map(|found| self.shadowing(found, only_between_owners)) else {
                break;
            };
            self.entries[range].rotate_right(1);
        }
    }

    /// From the position of an entry that gives another copy than `found`, to that of the one that gives it.
    fn shadowing(&self, found: &Found, only_between_owners: bool) -> Option<RangeInclusive<usize>> {
        let (name, resolver) = (found.path.file_name()?, self.rule.resolver);
        self.folders.iter().find_map(|origin| {
            let wanted = self.rule.entry_for(found, origin);
            let right = self.entries.iter().position(|entry| *entry == wanted)?;
            let (wrong, file) = self.entries[..right].iter().enumerate().find_map(|(index, entry)| {
                let folder = self.rule.below_prefix(entry, origin)?;
                Some((index, resolver.library_at(&folder.join(name), self.facts.machine)?))
            })?;
            let matters = !only_between_owners || self.have_other_owners(file, found.file);
            (file != found.file && matters).then_some(wrong..=right)
        })
    }

    fn have_other_owners(&self, a: &Path, b: &Path) -> bool {
        self.rule.resolver.owner_of(a) != self.rule.resolver.owner_of(b)
    }
}
