//! Chooses the engine and the origin that each cut is verified in.

use std::collections::HashMap;
use std::sync::OnceLock;

use anyhow::Result;
use formats::distro::Distro;
use formats::model::Format;
use rocpack_core::event::Observer;
use rocpack_core::interrupt;
use sandbox::cache::Cache;
use sandbox::engine::EngineKind;
use sandbox::{Origin, Sandbox, Source, host_distro};

use super::Options;

static SCRIPTS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/scripts");

/// One for each kind, started when it is first needed.
#[derive(Default)]
pub struct Sandboxes([OnceLock<Sandbox>; 4]);

pub struct Venues<'a> {
    sandboxes: &'a Sandboxes,
    options: &'a Options,
    cache: &'a Cache,
    observer: &'a dyn Observer,
    origins: HashMap<Source, (&'a Sandbox, Origin)>,
}

pub enum Venue<'a> {
    /// With a note, if it is only the next best.
    Found(&'a Sandbox, Origin, Option<String>),
    /// With the reason.
    Missing(EngineKind, String),
}

impl<'a> Venues<'a> {
    pub fn new(
        sandboxes: &'a Sandboxes,
        options: &'a Options,
        cache: &'a Cache,
        observer: &'a dyn Observer,
    ) -> Self {
        Self { sandboxes, options, cache, observer, origins: HashMap::new() }
    }

    pub fn find(&mut self, format: Format, distro: Option<Distro>) -> Result<Venue<'a>> {
        let is_chosen =
            self.options.source != Source::LikeHost || self.options.engine == Some(EngineKind::Host);
        let Some(distro) = distro.filter(|distro| !is_chosen && Some(*distro) != host_distro()) else {
            return self.open(&self.options.source, format, None);
        };
        let image = Source::Image(distro.image.clone());
        // An engine that was asked for by name has no substitute.
        self.options.engine.map(|kind| self.sandbox(kind)).transpose()?;
        self.open(&image, format, None).or_else(|error| {
            interrupt::check()?;
            let why = format!("there is no {distro} root: {error:#}");
            match distro.format {
                Format::Rpm => self.open(&Source::LikeHost, format, Some(why)),
                _ => Ok(Venue::Missing(self.engine_for(&image), why)),
            }
        })
    }

    fn open(&mut self, source: &Source, format: Format, note: Option<String>) -> Result<Venue<'a>> {
        if !self.origins.contains_key(source) {
            let sandbox = self.sandbox(self.engine_for(source))?;
            self.origins.insert(source.clone(), (sandbox, Origin::open(sandbox, source, self.observer)?));
        }
        let (sandbox, origin) = self.origins[source].clone();
        Ok(match (format, origin.native_format()) {
            (Format::Deb, None | Some(Format::Rpm)) => {
                Venue::Missing(sandbox.kind, format!("{} has no apt", origin.name))
            }
            (Format::Rpm, None) => {
                Venue::Missing(sandbox.kind, format!("{} has no dnf or zypper", origin.name))
            }
            _ => Venue::Found(sandbox, origin, note),
        })
    }

    fn engine_for(&self, source: &Source) -> EngineKind {
        let usual =
            if matches!(source, Source::Image(_)) { EngineKind::for_images() } else { EngineKind::Bwrap };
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
