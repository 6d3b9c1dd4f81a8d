//! CDash. When it is asked for, the steps run under ctest, which records them and submits the records.

use std::io::Write;
use std::process::Command;

use anyhow::Result;
use rocpack_core::{Diagnostic, codes, process};

use super::digest::Digest;
use super::job::Job;
use super::{Goal, Step, work_folder};

/// The environment variable that holds CDash's bearer token.
pub const TOKEN: &str = "CDASH_TOKEN";

#[derive(Clone, Debug, Hash)]
pub struct Dashboard {
    /// Such as `https://cdash.example.org/submit.php?project=widget`.
    pub url: String,
    pub site: String,
    /// Follows the project's name in the name of each build.
    pub name: String,
    pub model: Model,
}

#[derive(Clone, Copy, Debug, Default, Hash, clap::ValueEnum)]
pub enum Model {
    #[default]
    Experimental,
    Continuous,
    Nightly,
}

impl Job<'_> {
    /// Starts a build on the dashboard, unless this run adds a later step to one. Tells whether it did.
    pub fn start_dashboard(&mut self) -> Result<bool> {
        let request = self.shared.request;
        let Some(dashboard) = &request.dashboard else { return Ok(false) };
        let is_later_step = matches!(request.goal, Goal::UpTo(Step::Build | Step::Test));
        if is_later_step && self.state.dashboard == Some(Digest::of(dashboard)) {
            return Ok(false);
        }
        work_folder::empty(&self.project.folders.build().join("Testing"))?;
        process::output(&mut self.dashboard_step("Start"))?;
        self.state.dashboard = Some(Digest::of(dashboard));
        Ok(true)
    }

    /// A build on the dashboard has this step even if there was nothing to compile.
    pub fn dashboard_awaits_build(&self) -> bool {
        let request = self.shared.request;
        let is_new = self.report.ran.contains(&Step::Configure);
        request.dashboard.is_some() && (is_new || request.goal == Goal::UpTo(Step::Build))
    }

    /// What makes ctest record an `action`. There is nothing without a dashboard.
    pub fn dashboard_arguments(&self, action: &str) -> Vec<String> {
        let Some(dashboard) = &self.shared.request.dashboard else { return vec![] };
        let settings = [
            format!("Site={}", dashboard.site),
            format!("BuildName={}", self.build_name(dashboard)),
            "NightlyStartTime=00:00:00 UTC".to_owned(),
        ];
        [vec!["-M".to_owned(), format!("{:?}", dashboard.model)], self.action(action, &settings)].concat()
    }

    /// ctest, for an `action` that it takes with or without a dashboard.
    pub fn dashboard_step(&self, action: &str) -> Command {
        let mut command = self.command(&self.tools.ctest);
        match self.shared.request.dashboard {
            Some(_) => command.args(self.dashboard_arguments(action)),
            None => command.args(self.action(action, &[])),
        };
        command
    }

    fn action(&self, action: &str, settings: &[String]) -> Vec<String> {
        let folders = [
            format!("SourceDirectory={}", self.project.origin.folder().display()),
            format!("BuildDirectory={}", self.project.folders.build().display()),
        ];
        let settings = folders.iter().chain(settings).flat_map(|setting| ["--overwrite", setting]);
        ["-T", action].into_iter().chain(settings).map(str::to_owned).collect()
    }

    fn build_name(&self, dashboard: &Dashboard) -> String {
        format!("{}-{}", self.project.name, dashboard.name)
    }

    /// Runs the command of a configure or build step under ctest, and tells whether it has succeeded.
    /// ctest's own verdict comes from patterns in the output, so a script keeps the real one.
    pub fn record(&self, step: Step, command: &Command) -> Result<bool> {
        let folder = self.project.folders.build().join("Testing/rocpack");
        work_folder::empty(&folder)?;
        let shown = process::show(command);
        let script = format!("{shown} >\"$0.log\" 2>&1 && : >\"$0.ok\"\ncat \"$0.log\"\ntest -e \"$0.ok\"\n");
        fs_err::write(folder.join("step"), script)?;
        let (action, setting) = if step == Step::Configure {
            ("Configure", "ConfigureCommand")
        } else {
            ("Build", "MakeCommand")
        };
        let mut ctest = self.dashboard_step(action);
        self.attempt(step, ctest.args(["--overwrite", &format!("{setting}=sh Testing/rocpack/step")]))?;

        let mut log = fs_err::File::options().append(true).open(self.log(step))?;
        writeln!(log, "$ {shown}")?;
        std::io::copy(&mut fs_err::File::open(folder.join("step.log"))?, &mut log)?;
        Ok(folder.join("step.ok").exists())
    }

    /// Submits the steps of this run.
    pub fn submit(&self) -> Result<()> {
        let parts = self.report.ran.iter().filter_map(|step| match step {
            Step::Configure => Some("Configure"),
            Step::Build => Some("Build"),
            Step::Test => Some("Test;Coverage"),
            Step::Stage => None,
        });
        let parts = parts.collect::<Vec<_>>().join(";");
        let Some(dashboard) = self.shared.request.dashboard.as_ref().filter(|_| !parts.is_empty()) else {
            return Ok(());
        };
        let build = self.project.folders.build();
        let (script, log) =
            (build.join("Testing/submit.cmake"), self.project.folders.logs().join("cdash.log"));
        fs_err::write(&script, include_str!("submit.cmake"))?;
        fs_err::write(&log, "")?;
        self.shared.observer.step("Submitting", &self.build_name(dashboard));
        let mut command = self.command(&self.tools.ctest);
        command
            .arg("-S")
            .arg(script)
            .env("ROCPACK_SOURCE", self.project.origin.folder())
            .env("ROCPACK_BUILD", build);
        command
            .env("ROCPACK_URL", &dashboard.url)
            .env("ROCPACK_SITE", &dashboard.site)
            .env("ROCPACK_PARTS", parts);
        command
            .env("ROCPACK_NAME", self.build_name(dashboard))
            .envs(std::env::var_os(TOKEN).map(|token| (TOKEN, token)));
        if process::run_logged(&mut command, &log, None)?.success() {
            return Ok(());
        }
        Err(Diagnostic::new(
            codes::CDASH_FAILED,
            format!("CDash has not taken the results of {}", self.project.name),
        )
        .details(process::log_tail(&log)?)
        .help(format!("check the address, and set {TOKEN} if the server asks for one"))
        .into())
    }
}
