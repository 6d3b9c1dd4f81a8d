//! The configure step, and the decision of how much of the build folder can be kept.
//!
//! A kept folder must give what a new one would. Ninja and make see to that for edited files. What they cannot
//! see is handled here: cached results of searches, globs, and files that have changed without becoming newer.

use anyhow::Result;
use rocpack_core::text::count;
use rocpack_core::{Diagnostic, codes};

use super::cache::Cache;
use super::digest::Digest;
use super::install_script::InstallScripts;
use super::job::Job;
use super::log::Log;
use super::snapshot::Snapshot;
use super::state::{Configured, State};
use super::{Step, cache, cmake_inputs, environment, options, work_folder};
use crate::manifest::Options;

impl Job<'_> {
    pub fn configure(&mut self, upstream: Snapshot) -> Result<()> {
        let (source, build) = (self.project.origin.folder(), self.project.folders.build());
        let sources = Snapshot::of_sources(source, &self.state.sources)?;
        let own = cmake_inputs::digest(source, &sources);
        let mut wanted = Configured { own, view: self.state.view, with_tests: true };
        // Tests that are built already cost nothing, whereas turning them off would configure again.
        let is_done = self.state.configured == Some(wanted)
            && self.state.setup == Some(self.setup())
            && self.state.staged.as_ref().is_some_and(|staged| {
                (staged.configured, staged.sources) == (Some(wanted), sources.digest())
            });
        wanted.with_tests = self.builds_tests() || is_done;
        if let Some(reason) = self.reason_to_start_over(&sources, &upstream, wanted)? {
            wanted.with_tests = self.builds_tests();
            self.shared.observer.detail(&format!("{} gets a new build folder: {reason}", self.project.name));
            self.start_over()?;
        }
        (self.state.sources, self.state.upstream) = (sources, upstream);
        let starts_dashboard = self.start_dashboard()?;
        if self.state.configured == Some(wanted) && !starts_dashboard {
            return Ok(());
        }

        let _slot = self.shared.slots.take(1);
        self.state.configured = None;
        self.begin(Step::Configure)?;
        if build.join(cache::FILE_NAME).exists() {
            fs_err::remove_file(build.join(cache::FILE_NAME))?;
        }
        self.execute(
            Step::Configure,
            self.command(&self.tools.cmake).args(self.arguments(wanted.with_tests)),
        )?;
        let cache = Cache::read(&build);
        self.state.compilers =
            cache.compilers().map(|path| (path.clone(), Digest::of_identity(&path))).collect();
        self.state.configured = Some(wanted);
        self.count_warnings()?;
        self.save()
    }

    /// A project that lacks something often only warns, and builds less.
    fn count_warnings(&mut self) -> Result<()> {
        let warnings = Log::read(&self.log(Step::Configure))?.warnings(&self.project.recipe.options);
        self.state.cmake_warnings = warnings.len();
        let cause = format!("CMake printed {} for {}", count(warnings.len(), "warning"), self.project.name);
        let note = Diagnostic::new(codes::CMAKE_WARNINGS, cause)
            .details(warnings)
            .help(format!("the whole log is {}", self.log(Step::Configure).display()));
        note.if_any().into_iter().for_each(|note| self.warn(note));
        Ok(())
    }

    fn builds_tests(&self) -> bool {
        !self.project.recipe.test.build_options.0.is_empty()
            && self.shared.request.builds_tests_of(self.project)
    }

    fn arguments(&self, with_tests: bool) -> Vec<String> {
        options::arguments(self.project, &self.shared.workspace.release.settings, self.tools, with_tests)
    }

    /// The user's options and the tests', as the project is configured.
    pub fn given_options(&self) -> Options {
        options::with_test_options(self.project, self.state.configured.is_some_and(|it| it.with_tests))
    }

    /// When this changes, the build folder is made anew. Turning the tests on or off keeps what is compiled.
    pub fn setup(&self) -> Digest {
        let variables: Vec<_> =
            self.project.recipe.env.iter().map(|(name, value)| (name, &value.0)).collect();
        Digest::of(&(
            self.arguments(false),
            variables,
            environment::toolchain(),
            self.tools.identity,
            self.shared.base,
        ))
    }

    fn reason_to_start_over(
        &self,
        sources: &Snapshot,
        upstream: &Snapshot,
        wanted: Configured,
    ) -> Result<Option<String>> {
        let (state, build) = (&self.state, self.project.folders.build());
        let is_lost = state.configured.is_some() && !build.join(cache::FILE_NAME).exists();
        if state.setup.is_none() || !build.exists() || is_lost {
            return Ok(Some("it is not configured".to_owned()));
        }
        if state.setup != Some(self.setup()) {
            return Ok(Some("its options, environment, tools or base have changed".to_owned()));
        }
        if let Some((path, _)) =
            state.compilers.iter().find(|(path, known)| Digest::of_identity(path) != **known)
        {
            return Ok(Some(format!("{} has changed", path.display())));
        }
        let backdated =
            |time| sources.backdated(&state.sources, time).or(upstream.backdated(&state.upstream, time));
        if let Some(path) = state.compiled_at.and_then(backdated) {
            return Ok(Some(format!("{path} has changed, but is dated before the last build")));
        }
        let has_changed = state.configured.is_none_or(|configured| {
            (configured.own, configured.with_tests) != (wanted.own, wanted.with_tests)
        });
        let could_ship_leftovers = has_changed && InstallScripts::read(&build)?.copy_folder_of(&build);
        Ok(could_ship_leftovers
            .then(|| "it installs a folder that may hold files which it no longer makes".to_owned()))
    }

    fn start_over(&mut self) -> Result<()> {
        let State { view, installed, .. } = std::mem::take(&mut self.state);
        self.state = State { view, installed, ..State::default() };
        self.save()?;
        work_folder::empty(&self.project.folders.build())?;
        self.state.setup = Some(self.setup());
        Ok(())
    }
}
