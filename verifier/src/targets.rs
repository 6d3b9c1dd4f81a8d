//! The systems that packages are verified in, each with the engine that runs it.

use std::collections::HashMap;
use std::sync::OnceLock;

use anyhow::Result;
use formats::distro::Distro;
use formats::model::Format;
use rocpack_core::event::Observer;
use rocpack_core::interrupt;
use sandbox::cache::Cache;
use sandbox::engine::EngineKind;
use sandbox::{Sandbox, System, SystemSource, host_distro};

use super::Options;
use super::report::Skip;

static SCRIPTS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/scripts");

/// One for each kind, started when it is first needed.
#[derive(Default)]
pub struct Sandboxes([OnceLock<Sandbox>; 4]);

pub struct Targets<'a> {
    sandboxes: &'a Sandboxes,
    options: &'a Options,
    cache: &'a Cache,
    observer: &'a dyn Observer,
    systems: HashMap<SystemSource, (&'a Sandbox, System)>,
}

#[derive(Clone)]
pub struct Target<'a> {
    pub sandbox: &'a Sandbox,
    pub system: System,
    pub source: SystemSource,
    pub distro: Option<Distro>,
    /// Why it is only the next best system for `distro`.
    pub note: Option<String>,
}

/// Why packages have no system to be verified in.
#[derive(Clone)]
pub struct NoTarget {
    pub engine: EngineKind,
    pub skip: Skip,
}

impl Target<'_> {
    /// A system with apt takes RPMs as a stand-in.
    pub fn takes(&self, format: Format) -> bool {
        match format {
            Format::Deb => self.system.native_format() == Some(Format::Deb),
            Format::Rpm => self.system.manager.is_some(),
            Format::Tgz | Format::Stgz | Format::Wheel => true,
        }
    }
}

impl<'a> Targets<'a> {
    pub fn new(
        sandboxes: &'a Sandboxes,
        options: &'a Options,
        cache: &'a Cache,
        observer: &'a dyn Observer,
    ) -> Self {
        Self { sandboxes, options, cache, observer, systems: HashMap::new() }
    }

    /// The roots that the user has given for `distro`, or else for any; failing those, its usual one.
    pub fn for_distro(&mut self, distro: Option<Distro>) -> Result<Result<Vec<Target<'a>>, NoTarget>> {
        let options = self.options;
        let given_for = |distro| options.roots.iter().filter(move |root| root.distro == distro);
        let given = given_for(if given_for(distro).next().is_some() { distro } else { None });
        let given = given.map(|root| self.open(&root.source, distro)).collect::<Result<Vec<_>>>()?;
        if !given.is_empty() {
            return Ok(Ok(given));
        }
        Ok(self.usual(distro)?.map(|target| vec![target]))
    }

    fn usual(&mut self, distro: Option<Distro>) -> Result<Result<Target<'a>, NoTarget>> {
        let is_host = self.options.engine == Some(EngineKind::Host);
        let Some(foreign) = distro.filter(|distro| !is_host && Some(*distro) != host_distro()) else {
            return self.open(&SystemSource::LikeHost, distro).map(Ok);
        };
        let image = SystemSource::of_distro(foreign);
        // An engine that was asked for by name has no substitute.
        self.options.engine.map(|kind| self.sandbox(kind)).transpose()?;
        self.open(&image, distro).map(Ok).or_else(|error| {
            interrupt::check()?;
            let why = format!("there is no {foreign} root: {error:#}");
            Ok(match foreign.format {
                Format::Rpm => Ok(Target { note: Some(why), ..self.open(&SystemSource::LikeHost, distro)? }),
                _ => Err(NoTarget { engine: self.engine_for(&image), skip: Skip::new(why) }),
            })
        })
    }

    fn open(&mut self, source: &SystemSource, distro: Option<Distro>) -> Result<Target<'a>> {
        if !self.systems.contains_key(source) {
            let sandbox = self.sandbox(self.engine_for(source))?;
            self.systems.insert(source.clone(), (sandbox, System::open(sandbox, source, self.observer)?));
        }
        let (sandbox, system) = self.systems[source].clone();
        Ok(Target { sandbox, system, source: source.clone(), distro, note: None })
    }

    fn engine_for(&self, source: &SystemSource) -> EngineKind {
        let usual = if matches!(source, SystemSource::Image(_)) {
            EngineKind::for_images()
        } else {
            EngineKind::Bwrap
        };
        self.options.engine.unwrap_or(usual)
    }

    fn sandbox(&self, kind: EngineKind) -> Result<&'a Sandbox> {
        let slot = &self.sandboxes.0[kind as usize];
        match slot.get() {
            Some(sandbox) => Ok(sandbox),
            None => Sandbox::new(kind, self.cache, &SCRIPTS, self.options.timeout)
                .map(|new| slot.get_or_init(|| new)),
        }
    }
}
