//! Adds a distribution's packages to a root, as a cached layer.
//!
//! Downloading and installing are separate sessions, so no package's script ever has the network.

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::text::count;

use crate::cache::Key;
use crate::engine::{Access, Mount, Root};
use crate::stage::ANSWERS;
use crate::{Manager, Sandbox, SetupError, Step, System};

#[derive(Clone)]
pub struct Provisioner<'a> {
    sandbox: &'a Sandbox,
    system: String,
    manager: Manager,
    observer: &'a dyn Observer,
    /// Repositories beside the distribution's, one to a line, and the folders that they are in.
    repos: (String, Vec<Mount>),
}

/// A `fetch` step of [`Manager`].
pub struct Fetch<'a> {
    pub step: Step,
    /// All that the resolver's answer depends on, beside the root and the repositories.
    pub question: Key,
    /// Completes "the packages for ...".
    pub purpose: &'a str,
    /// What else the step reads. It is called only if the step runs.
    pub mounts: &'a dyn Fn() -> Result<Vec<Mount>>,
}

impl<'a> Provisioner<'a> {
    pub fn new(sandbox: &'a Sandbox, system: &System, manager: Manager, observer: &'a dyn Observer) -> Self {
        Self { sandbox, system: system.name.clone(), manager, observer, repos: Default::default() }
    }

    pub fn with_repos(self, lines: String, mounts: Vec<Mount>) -> Self {
        Self { repos: (lines, mounts), ..self }
    }

    /// Fails with [`SetupError`] unless all of `names` can be installed.
    pub fn install_all(&self, root: &Root, names: &[impl ToString], purpose: &str) -> Result<Root> {
        self.install_named(root, "fetch-all", names, purpose)
    }

    /// Installs those of `names` that the distribution has.
    pub fn install_any(&self, root: &Root, names: &[impl ToString], purpose: &str) -> Result<Root> {
        self.install_named(root, "fetch-any", names, purpose)
    }

    /// Installs the files that `fetch` lists.
    pub fn install(&self, root: &Root, fetch: &Fetch) -> Result<Root> {
        let pool = Key::of(("pool", &self.system, &self.repos.0));
        let download = || self.download(root, fetch, &pool);
        let question = Key::of((root.key(), &pool, &fetch.question));
        let mut files = self.sandbox.remember(question.clone(), download)?;
        let install = |files: &str| self.manager.step("supply").args(files.lines().sorted());
        let folder = self.sandbox.cache.path(&pool);
        let is_installed = self.sandbox.engine.has(&root.after((&install(&files).words, &pool)));
        if !is_installed && !files.lines().all(|file| folder.join(file).exists()) {
            // The cache has dropped the downloads, and the mirror may have other versions by now.
            files = download()?;
            self.sandbox.cache.store(&question, ANSWERS, &files)?;
        }
        if files.is_empty() {
            return Ok(root.clone());
        }
        let announce = || {
            let what = format!(
                "{} of {} for {}",
                count(files.lines().count(), "package"),
                self.system,
                fetch.purpose
            );
            self.observer.step("Installing", &what);
            what
        };
        let access = Access { mounts: vec![Mount::new("pool", &folder)], ..Access::default() };
        self.sandbox.stage(root, &install(&files), &pool, access, announce)
    }

    fn install_named(&self, root: &Root, verb: &str, names: &[impl ToString], purpose: &str) -> Result<Root> {
        if names.is_empty() {
            return Ok(root.clone());
        }
        let step = self.manager.step(verb).args(names.iter().map(ToString::to_string));
        let question = self.sandbox.key_of(&step);
        self.install(root, &Fetch { step, question, purpose, mounts: &|| Ok(vec![]) })
    }

    fn download(&self, root: &Root, fetch: &Fetch, pool: &Key) -> Result<String> {
        let (cache, lists) = (&self.sandbox.cache, Key::of(("package lists", &self.system)));
        let mut mounts = [(fetch.mounts)()?, self.repos.1.clone()].concat();
        for (name, key) in [("lists", &lists), ("pool", pool)] {
            mounts.push(Mount::writable(name, &cache.entry(key, |_| Ok(()))?));
        }
        let _alone = cache.lock(&lists)?;
        self.observer.step("Fetching", &format!("what {} lacks for {}", self.system, fetch.purpose));
        let access = Access { mounts, network: true, ..Access::default() };
        let files = self.sandbox.perform(root, &fetch.step.clone().input(self.repos.0.clone()), access, None);
        cache.describe(&lists, &format!("package lists of {}", self.system))?;
        cache.describe(pool, &format!("downloaded packages of {}", self.system))?;
        files.map_err(SetupError::unresolvable)
    }
}
