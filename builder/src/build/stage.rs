//! The stage step: each install component goes into a new DESTDIR of its own, so that no stale file survives.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use planner::Stage;
use rocpack_core::{Diagnostic, codes};

use super::digest::Digest;
use super::install_script::InstallScripts;
use super::job::Job;
use super::snapshot::Snapshot;
use super::state::Staged;
use super::{Step, own_folders, snapshot, work_folder};

impl Job<'_> {
    pub fn stage(&mut self) -> Result<()> {
        let folder = self.project.folders.stage();
        let scripts = InstallScripts::read(&self.project.folders.build())?;
        let components = self.components(&scripts);
        let inputs = Digest::of(&(self.compiled(), scripts.digest(), &components));
        self.report.stages = self.stages(&components);
        if self.intact_stage().is_some_and(|staged| staged.inputs == inputs) {
            return Ok(());
        }

        let _slot = self.shared.slots.take(1);
        self.state.staged = None;
        self.begin(Step::Stage)?;
        work_folder::empty(&folder)?;
        own_folders::without(&scripts, || {
            self.report.stages.iter().try_for_each(|stage| self.install(stage))
        })?;
        self.state.installed = Snapshot::of_install_tree(&folder, &Snapshot::default())?;
        let (sources, stamps) = (self.state.sources.digest(), snapshot::stamps(&folder, |_| false));
        self.state.staged = Some(Staged {
            inputs,
            sources,
            setup: self.state.setup,
            configured: self.state.configured,
            stamps,
            components,
        });
        Ok(())
    }

    fn install(&self, stage: &Stage) -> Result<()> {
        fs_err::create_dir_all(&stage.folder)?;
        let mut command = self.command(&self.tools.cmake);
        command.args(["--install", "."]).args(stage.component.iter().flat_map(|name| ["--component", name]));
        self.execute(Step::Stage, command.envs(stage.destdir.iter().map(|destdir| ("DESTDIR", destdir))))
    }

    /// Runs nothing, and tells if the stage is behind.
    pub fn take_as_staged(&mut self) -> Result<()> {
        let name = &self.project.name;
        let prefix_is_staged =
            |staged: &&Staged| self.stages(&staged.components).iter().all(|stage| stage.folder.exists());
        let Some(staged) = self.intact_stage().filter(prefix_is_staged).cloned() else {
            let missing = Diagnostic::new(codes::NOT_STAGED, format!("{name} is not staged"));
            return Err(missing.help("run `rocpack build` with the same options first").into());
        };
        self.report.stages = self.stages(&staged.components);
        let sources = Snapshot::of_sources(self.project.origin.folder(), &self.state.sources)?;
        let components = self.components(&InstallScripts::read(&self.project.folders.build())?);
        if (staged.sources, staged.setup, staged.components)
            != (sources.digest(), Some(self.setup()), components)
        {
            let behind =
                Diagnostic::new(codes::STALE_STAGE, format!("{name} has changed since it was staged"));
            self.warn(behind.help("`rocpack build`, `pack` and `release` bring it up to date"));
        }
        self.inspect_cache()?;
        self.check_link_expectations()
    }

    fn intact_stage(&self) -> Option<&Staged> {
        let stamps = snapshot::stamps(&self.project.folders.stage(), |_| false);
        self.state.staged.as_ref().filter(|staged| staged.stamps == stamps)
    }

    /// One plain install where no package tells components apart, since `install(CODE)` may rely on that. Also
    /// where there is no component to install: without any stage, the planner would take it for a metapackage.
    fn components(&self, scripts: &InstallScripts) -> Vec<Option<String>> {
        let (claimed, spec) = (&self.project.components, &self.project.spec);
        if claimed.is_empty() && spec.exclude_components.is_empty() && !spec.split {
            return vec![None];
        }
        let wanted =
            scripts.components.iter().filter(|(name, is_in_all)| **is_in_all || claimed.contains(*name));
        wanted.map(|(name, _)| Some(name.clone())).pad_using(1, |_| None).collect()
    }

    fn stages(&self, components: &[Option<String>]) -> Vec<Stage> {
        let prefix = self.shared.workspace.release.settings.prefix.below_root();
        let stages = components.iter().map(|component| {
            let destdir = self.project.folders.stage().join(folder_name(component.as_deref()));
            Stage { folder: destdir.join(prefix), destdir: Some(destdir), component: component.clone() }
        });
        stages.collect()
    }
}

/// A component's name may be any text.
fn folder_name(component: Option<&str>) -> PathBuf {
    match component {
        None => "all".into(),
        Some(name)
            if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) =>
        {
            name.into()
        }
        Some(name) => Digest::of(&name).to_string().into(),
    }
}
