//! TGZ and STGZ. They declare nothing, so all are unpacked into one prefix, whose path has a space.
//! What fails there is repeated at the prefix that they were built for.

use itertools::Itertools;
use sandbox::Step;

use super::Job;
use super::draft::{Draft, Planner};
use crate::roots::Shelf;

impl Planner<'_> {
    pub fn archive_jobs(self) -> Vec<Job> {
        let archives = &self.site.current;
        let mut draft = self.with_installed(archives);
        archives.iter().for_each(|archive| draft.about(archive).examine(archive));
        [draft.job].into_iter().chain(self.development(archives)).collect()
    }
}

impl Draft<'_> {
    pub fn unpack_all(&mut self, moves: bool) {
        let archives = &self.site.current;
        self.prepare_for(Shelf::Current, archives);
        if moves {
            archives
                .iter()
                .map(|archive| &archive.prefix)
                .unique()
                .for_each(|prefix| self.move_prefix(prefix));
        } else if self.site.sandbox.is_host() {
            for archive in archives.iter() {
                let placement = self.placement(archive);
                self.job.litter.extend(archive.files().map(|path| placement.of(path)));
            }
        }
        self.note_folders(archives);
        for archive in archives.iter() {
            let place = [Shelf::Current.path_of(archive), self.destination(archive)];
            let step = Step::new(["archive", &archive.format.to_string()]).args(place);
            self.about(archive).gate(step.args([&archive.wrapper]));
        }
    }
}
