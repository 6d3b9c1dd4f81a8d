//! TGZ and STGZ. They declare nothing, so all are unpacked into one prefix, whose path has a space.

use itertools::Itertools;

use super::Job;
use super::draft::{Draft, Planner, moved};
use crate::verify::roots::Shelf;
use crate::verify::sandbox::Step;

impl Planner<'_> {
    pub fn archive_jobs(self) -> Vec<Job> {
        let archives = &self.site.current;
        let mut draft = self.with_installed(archives);
        archives.iter().for_each(|archive| draft.about(archive).examine(archive));
        [draft.job].into_iter().chain(self.development(archives)).collect()
    }
}

impl Draft<'_> {
    pub fn unpack_all(&mut self) {
        let archives = &self.site.current;
        self.prepare_for(Shelf::Current, archives);
        archives.iter().map(|archive| &archive.prefix).unique().for_each(|prefix| self.move_prefix(prefix));
        self.note_folders(archives);
        for archive in archives.iter() {
            let place = [Shelf::Current.path_of(archive), moved(&archive.prefix)];
            let step = Step::new(["archive", &archive.format.to_string()]).args(place);
            self.about(archive).gate(step.args([&archive.wrapper]));
        }
    }
}
