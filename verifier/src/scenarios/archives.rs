//! TGZ and STGZ. They declare nothing, so all are unpacked into one prefix, whose path has a space.
//! What fails there is repeated at the prefix that they were built for.

use itertools::Itertools;
use sandbox::Step;

use super::Job;
use super::builder::{JobBuilder, JobPlanner};
use crate::roots::LocalRepo;

impl JobPlanner<'_> {
    pub fn archive_jobs(self) -> Vec<Job> {
        let archives = &self.env.current;
        let mut builder = self.with_installed(archives);
        archives.iter().for_each(|archive| builder.about(archive).examine(archive));
        [builder.job].into_iter().chain(self.development(archives)).collect()
    }
}

impl JobBuilder<'_> {
    pub fn unpack_all(&mut self, moves: bool) {
        let archives = &self.env.current;
        self.prepare_for(LocalRepo::Current, archives);
        if moves {
            archives
                .iter()
                .map(|archive| &archive.prefix)
                .unique()
                .for_each(|prefix| self.move_prefix(prefix));
        } else if self.env.sandbox.is_host() {
            for archive in archives.iter() {
                let placement = self.placement(archive);
                self.job.temporary_files.extend(archive.files().map(|path| placement.of(path)));
            }
        }
        self.note_folders(archives);
        for archive in archives.iter() {
            let place = [LocalRepo::Current.path_of(archive), self.destination(archive)];
            let step = Step::new(["archive", &archive.format.to_string()]).args(place);
            self.about(archive).require(step.args([&archive.wrapper]));
        }
    }
}
