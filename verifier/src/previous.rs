//! The release to upgrade from.

use std::path::PathBuf;

use anyhow::Result;
use formats::model::{Format, RelationKind};
use itertools::Itertools;
use rocpack_core::error::{Refusal, diagnostics};
use rocpack_core::{Diagnostic, codes};

use super::Options;
use super::packages::{DistroBuild, ExtraChecks, Packages, select};
use super::published::{Downloader, Missing};
use super::roots::Repo;
use super::targets::Target;

#[derive(Clone, Debug)]
pub enum PreviousRelease {
    /// A package, or a folder of them.
    Files(PathBuf),
    Published(Repo),
}

pub struct Previous<'a> {
    downloader: &'a Downloader<'a>,
    builds: Vec<DistroBuild>,
    published: Option<&'a Repo>,
}

impl<'a> Previous<'a> {
    pub fn open(options: &'a Options, downloader: &'a Downloader<'a>) -> Result<Self> {
        let mut previous = Self { downloader, builds: vec![], published: None };
        match &options.previous {
            Some(PreviousRelease::Files(path)) => {
                previous.builds = previous.read(std::slice::from_ref(path))?
            }
            Some(PreviousRelease::Published(repo)) => previous.published = Some(repo),
            None => {}
        }
        Ok(previous)
    }

    /// The earlier packages for the same distribution, or else for any. Archives have no upgrades.
    pub fn for_build(&self, build: &DistroBuild, target: &Target) -> Result<Packages> {
        if let Some(repo) =
            self.published.filter(|repo| build.format.is_native() && repo.may_have(build.format))
        {
            let replaced =
                build.set.iter().flat_map(|package| package.metadata.targets(RelationKind::Replaces));
            let names =
                build.set.iter().map(|package| package.name()).chain(replaced.map(|old| old.name.as_str()));
            let names = names.unique().map(String::from).collect_vec();
            let files = self.downloader.download(repo, target, build.format, &names, Missing::Skip)?;
            return Ok(self.read(&files.unwrap_or_default())?.pop().map(|old| old.set).unwrap_or_default());
        }
        let earlier = self.builds.iter().filter(|old| old.format == build.format);
        let earlier = earlier.filter(|old| old.distro == build.distro || old.distro.is_none());
        Ok(earlier.max_by_key(|old| old.distro.is_some()).map(|old| old.set.clone()).unwrap_or_default())
    }

    fn read(&self, paths: &[PathBuf]) -> Result<Vec<DistroBuild>> {
        let Downloader { cache, observer, .. } = self.downloader;
        select(paths, &[Format::Deb, Format::Rpm], &ExtraChecks::default(), cache, *observer).map_err(
            |error| {
                if error.is::<Refusal>() {
                    return error;
                }
                let cause =
                    format!("cannot read the previous release: {}", diagnostics(&error).iter().join("; "));
                Diagnostic::new(codes::BAD_PREVIOUS, cause).into()
            },
        )
    }
}
