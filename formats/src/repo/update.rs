//! One run of `rocpack repo`, step by step.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use rocpack_core::error::failed;
use rocpack_core::event::Observer;
use rocpack_core::save::{Staging, guard};
use rocpack_core::{Diagnostic, Place, codes};
use serde::Serialize;

use super::catalog::Catalog;
use super::files::Files;
use super::incoming::Incoming;
use super::section::{Client, path};
use super::store::Store;
use super::{
    BaseUrl, Changes, FolderName, PUBLIC_KEY, Published, Repository, Selector, edit, indexes, sources,
};
use crate::distro::Distro;
use crate::index::Outcome;
use crate::signer::Signer;

pub struct Request<'a> {
    /// Absolute.
    pub out: &'a Path,
    /// The suite that is added to, promoted to and removed from.
    pub suite: &'a FolderName,
    pub folders: &'a [PathBuf],
    pub component: &'a FolderName,
    /// For the packages that were built for no distribution in particular.
    pub distros: &'a [Distro],
    pub promote: &'a [Selector],
    pub from: &'a FolderName,
    pub remove: &'a [Selector],
    pub keep: Option<NonZeroUsize>,
    /// Verifications beside those in the folders' `release.json`, by the packages' SHA-256.
    pub verdicts: &'a HashMap<String, Outcome>,
    pub grace: Duration,
    pub origin: Option<&'a str>,
    pub label: Option<&'a str>,
    pub url: Option<&'a BaseUrl>,
    pub signer: Option<&'a Signer>,
    pub may_change_key: bool,
}

#[derive(Serialize)]
pub struct Updated {
    #[serde(flatten)]
    pub changes: Changes,
    pub repositories: Vec<Repository>,
}

pub fn update(request: &Request, observer: &dyn Observer) -> Result<Updated> {
    let Request { out, signer, .. } = *request;
    guard::ensure_holds_none(out, request.folders)?;
    let incoming = Incoming::read(request, observer)?;

    let staging = Staging::exclusive(out, observer)?;
    let mut catalog = match Catalog::read(out)? {
        Some(catalog) => catalog,
        None if request.folders.is_empty() => return Err(no_repository(out).into()),
        None => Catalog::create(out)?,
    };
    let added = incoming.packages.iter().map(|(_, package)| package.clone()).collect();
    let mut changes = edit::apply(&mut catalog, added, request)?;
    apply_key(&mut catalog, request)?;
    apply_settings(&mut catalog, request);

    let mut files = Files::new(out, staging, std::mem::take(&mut catalog.files));
    let mut store = Store::new(&files)?;
    store.fill(&mut catalog, &incoming.packages)?;
    if let Some(signer) = signer {
        store.sign(&mut catalog, signer)?;
    }
    for package in catalog.all_mut() {
        let source = store.file_of(package);
        files.place(package, source)?;
        package.records.iter().for_each(|record| files.keep(record));
    }
    for (place, bytes) in &incoming.records {
        if catalog.all().any(|package| package.records.contains(place)) {
            files.write(place, bytes)?;
        }
    }
    indexes::write(&mut catalog, &store, &mut files, signer, observer)?;
    drop(store);

    let repositories = sources::repositories(&catalog, out, signer);
    for repository in repositories.iter().filter(|_| catalog.settings.url.is_some()) {
        files.write(&repository.source_file, repository.source.as_bytes())?;
    }
    for (section, signer) in catalog.sections.iter().filter_map(|section| Some((section, signer?))) {
        files.write(&section.top().join(&path([PUBLIC_KEY])), signer.public_key().as_bytes())?;
    }
    files.commit(&mut catalog, request.grace)?;

    for new in changes.added.iter_mut().chain(&mut changes.promoted) {
        let is_it = |it: &&Published| it.section == new.section && it.identity == new.identity;
        if let Some(placed) = catalog.named(&new.name).iter().find(is_it) {
            new.clone_from(placed);
        }
    }
    Ok(Updated { changes, repositories })
}

/// Every package of the repository in `out`, once for each suite that it is in.
pub fn list(out: &Path) -> Result<Vec<Published>> {
    let catalog = Catalog::read(out)?.ok_or_else(|| no_repository(out))?;
    Ok(catalog.packages.into_values().flatten().collect())
}

fn no_repository(out: &Path) -> Diagnostic {
    failed(
        format!("{} holds no repository", out.display()),
        "check --out, or name a folder of packages to start one",
    )
}

/// Clients trust one key, so indexes without its signature would lock all of them out.
fn apply_key(catalog: &mut Catalog, request: &Request) -> Result<()> {
    let key = request.signer.map(|signer| signer.primary_fingerprint().to_owned());
    if let Some(trusted) = &catalog.settings.key {
        let wrong =
            Diagnostic::new(codes::WRONG_KEY, format!("the repository is signed with the key {trusted}"));
        let is_accepted = key.as_ref().is_some_and(|key| key == trusted || request.may_change_key);
        ensure!(is_accepted, wrong.at(Place::file(request.out.display())));
    }
    catalog.settings.key = key;
    let for_rpm = catalog.sections.iter().filter(|section| section.client == Client::Dnf);
    let distros = for_rpm.map(|section| section.top_folder.to_string().parse().ok());
    Ok(request.signer.map_or(Ok(()), |signer| signer.ensure_suits_rpm(distros))?)
}

fn apply_settings(catalog: &mut Catalog, request: &Request) {
    if catalog.settings.origin.is_empty() {
        let first = catalog.all().next().map(|package| package.project.as_ref().unwrap_or(&package.name));
        catalog.settings.origin = path(first).to_string();
    }
    let settings = &mut catalog.settings;
    settings.origin = request.origin.unwrap_or(&settings.origin).to_owned();
    settings.label = request.label.map(str::to_owned).or(settings.label.take());
    settings.url = request.url.cloned().or(settings.url.take());
}
