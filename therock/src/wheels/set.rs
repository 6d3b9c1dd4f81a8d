//! Decides which distributions a build has, and what each holds.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use components::scan::{self, Tree};
use formats::model::{Body, Comparison, Compression, Metadata, Relation, RelationKind};
use itertools::Itertools;
use planner::wheel::{self, Names};
use rocpack_core::{Diagnostic, TreePath, codes};

use super::Faults;
use super::devel::{self, DevelTar};
use super::distribution::Distribution;
use super::lists::{Lists, RuntimeList};
use super::payload::{LinkTargets, Payload};
use super::sources::Sources;
use super::templates::{Gpus, Part, Templates};
use crate::artifact::{ArtifactName, GENERIC};
use crate::glob::Globs;

pub struct SetPlanner<'a> {
    pub sources: &'a Sources<'a>,
    pub lists: &'a Lists,
    pub templates: &'a Templates<'a>,
    pub gpus: &'a Gpus,
    pub faults: Faults,
}

/// The development wheel, whose tar file is still to be written.
pub struct Devel {
    distribution: Distribution,
    members: Vec<devel::Planned>,
}

impl SetPlanner<'_> {
    /// `built` are the targets or families that have artifacts.
    pub fn plan(&mut self, built: &[String]) -> Result<(Vec<Distribution>, Vec<Devel>)> {
        let (lists, is_split) = (self.lists, self.templates.is_split);
        if !self.sources.names().any(|name| lists.profiler.takes(name)) {
            let none =
                Diagnostic::new(codes::NO_ARTIFACTS, "there is no artifact for the wheel rocm-profiler");
            return Err(none
                .help("build rocprofiler-compute or rocprofiler-systems, or name others with --lists")
                .into());
        }
        let core = self.payload(Part::Core.name(), &lists.core, None)?;
        let profiler = self.payload(Part::Profiler.name(), &lists.profiler, None)?;
        let mut all = vec![
            self.runtime(Part::Core, None, (&core, &core), &lists.core)?,
            self.runtime(Part::Profiler, None, (&profiler, &core), &lists.profiler)?,
        ];
        all[1].metadata.add_field("Requires-Python", ">=3.8");

        let mut devel = Vec::new();
        let families = if is_split || built.is_empty() {
            vec![None]
        } else {
            built.iter().map(|it| Some(&**it)).collect()
        };
        for &family in &families {
            let libraries = self.payload(&name_for(Part::Libraries, family), &lists.libraries, family)?;
            all.push(self.runtime(Part::Libraries, family, (&libraries, &core), &lists.libraries)?);
            let subfolder = family.filter(|_| families.len() > 1).map(str::to_owned);
            let only =
                subfolder.clone().map(|family| Gpus { all: BTreeSet::from([family]), ..Gpus::default() });
            let template =
                self.templates.read(Part::Meta, only.as_ref().unwrap_or(self.gpus), subfolder.as_deref())?;
            all.push(Distribution { template, subfolder: subfolder.clone(), ..self.bare(Part::Meta, None)? });
            let distribution = Distribution {
                subfolder,
                name: Part::Devel.name().into(),
                ..self.bare(Part::Devel, family)?
            };
            devel.push(Devel {
                distribution,
                members: self.devel_members(family, &[&core, &profiler, &libraries])?,
            });
        }
        for target in built.iter().filter(|_| is_split) {
            all.push(self.device(target, &core)?);
        }
        Ok((all, devel))
    }

    /// With its template, and no payload.
    fn bare(&self, part: Part, target: Option<&str>) -> Result<Distribution> {
        let (name, template) = (name_for(part, target), self.templates.read(part, self.gpus, target)?);
        Ok(Distribution {
            part,
            name,
            subfolder: None,
            template,
            payload: vec![],
            commands: vec![],
            metadata: Metadata::default(),
        })
    }

    fn flatten(&mut self, is_chosen: impl Fn(&ArtifactName) -> bool) -> Tree {
        let (tree, collision) = self.sources.flatten(is_chosen);
        self.faults.findings.extend(collision);
        tree
    }

    /// `taken` over the other artifacts for `target`, in which its links may end.
    fn with_rest(&self, taken: &Tree, target: Option<&str>) -> Tree {
        let mut tree = taken.clone();
        tree.fill_from(self.sources.flatten(|name| is_for(name, target)).0);
        tree
    }

    fn payload(&mut self, distribution: &str, list: &RuntimeList, family: Option<&str>) -> Result<Payload> {
        let taken = self.flatten(|name| list.takes(name) && is_for(name, family));
        self.collect(distribution, &taken, list, family)
    }

    fn collect(
        &mut self,
        distribution: &str,
        taken: &Tree,
        list: &RuntimeList,
        target: Option<&str>,
    ) -> Result<Payload> {
        let (all, opened_by_name) = (self.with_rest(taken, target), &Globs::new(&self.lists.opened_by_name)?);
        let targets = LinkTargets { names: Names::of(&all), opened_by_name };
        Payload::collect(
            self.templates.payload_folder(distribution).parse()?,
            taken,
            list,
            &targets,
            &mut self.faults,
        )
    }

    fn runtime(
        &mut self,
        part: Part,
        target: Option<&str>,
        (payload, core): (&Payload, &Payload),
        list: &RuntimeList,
    ) -> Result<Distribution> {
        let mut distribution = self.bare(part, target)?;
        distribution.payload = payload.members(list, core, &mut self.faults);
        // A device wheel shares its folder, and would take this file along when it is uninstalled.
        let marker: TreePath = "__init__.py".parse()?;
        if part != Part::Device && !payload.files.contains_key(&marker) {
            distribution.payload.push(wheel::member(
                payload.folder.join(&marker),
                false,
                Body::generated([]),
            ));
        }
        distribution.commands = list.commands().collect();
        Ok(distribution)
    }

    fn device(&mut self, target: &str, core: &Payload) -> Result<Distribution> {
        let (list, libraries, version) = (&self.lists.device, Part::Libraries.name(), self.templates.version);
        let taken = self.flatten(|name| list.takes(name) && name.bare_target() == target);
        let payload = self.collect(libraries, &taken, list, Some(target))?;
        let mut device = self.runtime(Part::Device, Some(target), (&payload, core), list)?;
        let link = |path| serde_json::json!({ "relpath": path, "target": devel::across_payloads(path, &payload.folder) });
        let links =
            serde_json::json!({ "version": version, "links": payload.files.keys().map(link).collect_vec() });
        let path = payload.folder.join(&format!(".devel_links/{target}.json").parse()?);
        device.payload.push(wheel::member(path, false, Body::generated(serde_json::to_vec_pretty(&links)?)));
        let requirement = Relation::bounded(libraries, Comparison::Equal, version);
        device.metadata.relations.insert(RelationKind::Depends, vec![requirement]);
        Ok(device)
    }

    fn devel_members(&mut self, family: Option<&str>, others: &[&Payload]) -> Result<Vec<devel::Planned>> {
        let (Lists { core, libraries, devel, .. }, is_split) = (self.lists, self.templates.is_split);
        let of_runtime = self.sources.names().filter(|name| core.takes(name) || libraries.takes(name));
        let listed = devel.artifacts.iter().chain(devel.with_kpack.iter().filter(|_| is_split));
        let names: BTreeSet<_> = of_runtime.map(|name| &name.name).chain(listed).collect();
        let taken = self.flatten(|name| {
            names.contains(&name.name) && is_for(name, family) && !(is_split && name.component == "test")
        });
        let folder = self.templates.payload_folder(Part::Devel.name()).parse()?;
        DevelTar { folder, taken: &taken, all: &self.with_rest(&taken, family), others }
            .plan(&mut self.faults)
    }
}

impl Devel {
    /// Writes the tar file below `scratch`, and puts it into the wheel.
    pub fn finish(
        mut self,
        scratch: &Path,
        compression: Option<Compression>,
        mtime: u64,
    ) -> Result<Distribution> {
        let name = if compression.is_some() { "_devel.tar.xz" } else { "_devel.tar" };
        let file = tempfile::tempdir_in(scratch)?.keep().join(name);
        devel::write(&self.members, &file, compression, mtime)?;
        let path = format!("src/{}/{name}", Part::Devel.code()).parse()?;
        let body = scan::Entry::read_file(&file)?.file().and_then(|file| wheel::body(file, None, name).ok());
        self.distribution.template.extend(body.map(|body| wheel::member(path, false, body)));
        Ok(self.distribution)
    }
}

fn name_for(part: Part, target: Option<&str>) -> String {
    [Some(part.name()), target].into_iter().flatten().join("-")
}

fn is_for(artifact: &ArtifactName, target: Option<&str>) -> bool {
    artifact.target == GENERIC || Some(artifact.bare_target()) == target
}
