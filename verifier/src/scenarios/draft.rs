//! The words that every scenario is written in: install these, look at that.

use std::sync::Arc;

use formats::model::Format;
use rocpack_core::Prefix;
use sandbox::{Role, Step, zero_terminated};

use super::{About, Cell, Job, Trial};
use crate::Scenario;
use crate::judge::{Files, Judge, Loads, Placement};
use crate::packages::{Set, Subject};
use crate::roots::{Install, Shelf, Site};

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub site: &'a Site<'a>,
    pub has_gpu: bool,
    /// Whether archives are unpacked at a moved prefix, or at the one that they were built for.
    pub moves_archives: bool,
}

/// A job in the making.
pub struct Draft<'a> {
    pub site: &'a Site<'a>,
    pub has_gpu: bool,
    pub job: Job,
    /// What has been installed so far.
    pub installed: Set,
    /// Whether that is at a moved prefix.
    pub moved: bool,
    /// What the next trials count towards.
    pub cell: Cell,
}

impl<'a> Planner<'a> {
    pub fn draft(self, about: About, scenario: Scenario) -> Draft<'a> {
        let (Self { site, has_gpu, .. }, cell) = (self, Cell { about, scenario, check: None });
        Draft { site, has_gpu, job: Job::default(), installed: Set::default(), moved: false, cell }
    }

    /// A draft that has installed `wanted` in the way of its format, as part of the first's `install`.
    pub fn with_installed(self, wanted: &Set) -> Draft<'a> {
        let mut draft = self.draft(self.site.row_of(&wanted[0]), Scenario::Install);
        if self.site.format.is_native() {
            draft.install(Shelf::Current, wanted)
        } else {
            draft.unpack_all(self.moves_archives)
        }
        draft
    }
}

impl Site<'_> {
    pub fn row_of(&self, subject: &Arc<Subject>) -> About {
        let position = self.current.iter().position(|other| Arc::ptr_eq(other, subject));
        position.map_or(About::AllTogether(0), About::Package)
    }

    pub fn has_rest_of_rocm(&self) -> bool {
        self.around.base.is_some() || !self.around.repos.is_empty()
    }
}

pub const MOVED_SUFFIX: &str = " moved";

/// Beside the first, so that a relative way to a base in another prefix still leads there.
pub fn moved(prefix: &Prefix) -> String {
    if prefix.is_shared() { format!("/opt/prefix{MOVED_SUFFIX}") } else { format!("{prefix}{MOVED_SUFFIX}") }
}

impl Draft<'_> {
    pub fn scenario(&mut self, scenario: Scenario) -> &mut Self {
        self.cell.scenario = scenario;
        self
    }

    pub fn about(&mut self, subject: &Arc<Subject>) -> &mut Self {
        self.cell.about = self.site.row_of(subject);
        self
    }

    pub fn judged(&mut self, step: Step, judge: Judge) {
        self.job.trials.push(Trial { cell: self.cell.clone(), step, judge, network: false });
    }

    pub fn probe(&mut self, step: Step) {
        self.judged(step, Judge::Status);
    }

    pub fn gate(&mut self, step: Step) {
        self.probe(step.role(Role::Gate));
    }

    pub fn manager(&self, verb: &str) -> Step {
        self.site.manager().expect("native packages are only planned where they can be installed").step(verb)
    }

    pub fn placement(&self, subject: &Subject) -> Placement {
        match subject.format {
            Format::Deb | Format::Rpm if !self.moved => Placement::default(),
            Format::Deb | Format::Rpm => {
                Placement { from: subject.prefix.below_root().clone(), to: self.destination(subject) }
            }
            // An installer cannot be told to leave folders out.
            Format::Stgz if !subject.wrapper.is_root() => Placement {
                to: format!("{}/{}", self.destination(subject), subject.wrapper),
                ..Placement::default()
            },
            Format::Tgz | Format::Stgz => Placement { to: self.destination(subject), ..Placement::default() },
        }
    }

    /// The folder that it is told to install into.
    pub fn destination(&self, subject: &Subject) -> String {
        if self.moved { moved(&subject.prefix) } else { subject.prefix.to_string() }
    }

    pub fn prefix(&self, subject: &Subject) -> String {
        if subject.format.is_native() { self.destination(subject) } else { self.placement(subject).to }
    }

    /// Asks for a root that has what `wanted` needs from outside, and returns the judge of installing them.
    pub fn prepare_for(&mut self, shelf: Shelf, wanted: &Set) -> Judge {
        let offered = if shelf == Shelf::Current { &self.site.current } else { &self.site.previous };
        let closure = offered.closure(wanted);
        let stays = |old: &&Arc<Subject>| closure.named(old.name()).is_none();
        self.installed = self.installed.iter().filter(stays).chain(closure.iter()).cloned().collect();
        self.job.needs.installs.push(Install { shelf, wanted: wanted.clone(), closure: closure.clone() });
        Judge::Install {
            closure,
            is_previous: shelf == Shelf::Previous,
            has_rest_of_rocm: self.site.has_rest_of_rocm(),
            is_stand_in: self.site.is_stand_in(),
        }
    }

    pub fn install(&mut self, shelf: Shelf, wanted: &Set) {
        let judge = self.prepare_for(shelf, wanted);
        self.judged(self.manager("install").args([shelf.name()]).args(wanted.pins()).role(Role::Gate), judge);
    }

    fn judges_of_files(&self, subjects: &[Arc<Subject>]) -> Vec<Files> {
        let judge =
            |subject: &Arc<Subject>| Files { subject: subject.clone(), placement: self.placement(subject) };
        subjects.iter().map(judge).collect()
    }

    /// Must come before anything is installed, if [`Self::files`] is to look at `subjects`.
    pub fn note_folders(&mut self, subjects: &[Arc<Subject>]) {
        self.gate(Files::step_before(&self.judges_of_files(subjects)));
    }

    pub fn files(&mut self, subjects: &[Arc<Subject>]) {
        for files in self.judges_of_files(subjects) {
            self.judged(files.step(), Judge::Files(files));
        }
        if !self.moved && self.site.format.is_native() {
            self.probe(self.manager("verify").args(subjects.iter().map(|subject| subject.name())));
        }
    }

    pub fn loads(&mut self, subjects: &[Arc<Subject>]) {
        for subject in subjects.iter().filter(|subject| !subject.binaries.is_empty()) {
            let company = self.installed.closure(std::slice::from_ref(subject));
            let loads = Loads {
                subject: subject.clone(),
                company: company.iter().map(|other| (other.clone(), self.placement(other))).collect(),
                placement: self.placement(subject),
                must_declare: self.site.is_stand_in(),
                has_rest_of_rocm: self.site.has_rest_of_rocm(),
            };
            self.judged(loads.step(), Judge::Loads(loads));
        }
        // An archive cannot declare its interpreters.
        for subject in subjects.iter().filter(|subject| subject.format.is_native()) {
            let placement = self.placement(subject);
            let scripts = subject
                .required_interpreters()
                .flat_map(|(path, program)| [placement.of(path), program.to_owned()]);
            let input = zero_terminated(scripts);
            if !input.is_empty() {
                self.probe(Step::new(["interpreters", &self.prefix(subject)]).input(input));
            }
        }
    }

    /// Gives the moved prefix what the base has put in the first.
    pub fn move_prefix(&mut self, prefix: &Prefix) {
        let from = if prefix.is_shared() { "/nowhere".to_owned() } else { prefix.to_string() };
        self.job.litter.push(moved(prefix));
        self.gate(Step::new(["move-base", &from, &moved(prefix)]));
        self.moved = true;
    }
}
