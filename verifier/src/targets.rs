//! Chooses the engine and the origin that each build is verified in.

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

pub enum Target<'a> {
    /// With a note, if it is only the next best.
    Found(&'a Sandbox, System, Option<String>),
    /// With the reason.
    Missing(EngineKind, String),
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

    pub fn find(&mut self, format: Format, distro: Option<Distro>) -> Result<Target<'a>> {
        let is_chosen =
            self.options.source != SystemSource::LikeHost || self.options.engine == Some(EngineKind::Host);
        let Some(distro) = distro.filter(|distro| !is_chosen && Some(*distro) != host_distro()) else {
            return self.open(&self.options.source, format, None);
        };
        let image = SystemSource::Image(distro.image.clone());
        // An engine that was asked for by name has no substitute.
        self.options.engine.map(|kind| self.sandbox(kind)).transpose()?;
        self.open(&image, format, None).or_else(|error| {
            interrupt::check()?;
            let why = format!("there is no {distro} root: {error:#}");
            match distro.format {
                Format::Rpm => self.open(&SystemSource::LikeHost, format, Some(why)),
                _ => Ok(Target::Missing(self.engine_for(&image), why)),
            }
        })
    }

    fn open(&mut self, source: &SystemSource, format: Format, note: Option<String>) -> Result<Target<'a>> {
        if !self.systems.contains_key(source) {
            let sandbox = self.sandbox(self.engine_for(source))?;
            self.systems.insert(source.clone(), (sandbox, System::open(sandbox, source, self.observer)?));
        }
        let (sandbox, origin) = self.systems[source].clone();
        Ok(match (format, origin.native_format()) {
            (Format::Deb, None | Some(Format::Rpm)) => {
                Target::Missing(sandbox.kind, format!("{} has no apt", origin.name))
            }
            (Format::Rpm, None) => {
                Target::Missing(sandbox.kind, format!("{} has no dnf or zypper", origin.name))
            }
            _ => Target::Found(sandbox, origin, note),
        })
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
