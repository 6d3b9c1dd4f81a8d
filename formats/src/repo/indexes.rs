//! Which indexes a repository has. Only those whose packages, settings or key have changed are written again.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::{TreePath, interrupt};

use super::catalog::{Catalog, WrittenIndex};
use super::entries::{Entries, List};
use super::files::{Files, sha256};
use super::package::Published;
use super::pip;
use super::section::{Client, FolderName, Section};
use super::store::Store;
use super::{apt, dnf};
use crate::output::{CHECKSUMS, checksum_line, signature_of};
use crate::signer::Signer;

/// By their paths below the index's folder.
pub type IndexFiles = BTreeMap<String, Vec<u8>>;

/// What one index lists.
pub struct Listing<'a> {
    pub folder: TreePath,
    /// The top folder has an index of the whole suite `stable`, for sources that name no suite.
    pub is_flat: bool,
    /// Never empty.
    pub sections: Vec<&'a Section>,
    pub packages: Vec<&'a Published>,
}

impl<'a> Listing<'a> {
    fn all(catalog: &'a Catalog) -> Vec<Self> {
        let by_section = catalog.all().into_group_map_by(|package| &package.section);
        let mut listings = BTreeMap::new();
        for section in &catalog.sections {
            let has_flat = section.suite == FolderName::stable() && section.client.is_package_manager();
            for (folder, is_flat) in
                has_flat.then(|| (section.top(), true)).into_iter().chain([(section.index_folder(), false)])
            {
                let empty = Self { folder: folder.clone(), is_flat, sections: vec![], packages: vec![] };
                let listing = listings.entry(folder).or_insert(empty);
                listing.sections.push(section);
                listing.packages.extend(by_section.get(section).into_iter().flatten());
            }
        }
        listings.into_values().collect()
    }

    /// The path of `package` from the index's folder.
    pub fn place_of<'p>(&self, package: &'p Published) -> &'p str {
        package.path.below(&self.folder).unwrap_or_default()
    }

    fn checksums(&self, signer: Option<&Signer>) -> Result<IndexFiles> {
        let text: String =
            self.packages.iter().map(|it| checksum_line(&it.sha256, self.place_of(it))).collect();
        let signature = signer.map(|signer| signer.sign_armored(text.as_bytes())).transpose()?;
        let signature = signature.map(|bytes| (signature_of(CHECKSUMS), bytes));
        Ok(signature.into_iter().chain([(CHECKSUMS.into(), text.into_bytes())]).collect())
    }
}

pub fn write(
    catalog: &mut Catalog,
    store: &Store,
    files: &mut Files,
    signer: Option<&Signer>,
    observer: &dyn Observer,
) -> Result<()> {
    let mut earlier = std::mem::take(&mut catalog.indexes);
    let (mut written, mut entries) = (BTreeMap::new(), Entries::default());
    for listing in Listing::all(catalog) {
        interrupt::check()?;
        let (settings, key) = (&catalog.settings, signer.map(|it| (it.fingerprint(), it.public_key())));
        let packages = listing.packages.iter().map(|it| (&it.path, &it.sha256)).collect_vec();
        let inputs = sha256(&serde_json::to_vec(&(
            &settings.origin,
            &settings.label,
            key,
            &listing.sections,
            packages,
        ))?);
        let old =
            earlier.remove(&listing.folder).unwrap_or(WrittenIndex { inputs: String::new(), files: vec![] });
        if old.inputs == inputs && old.files.iter().all(|path| files.read(path).is_some()) {
            old.files.iter().for_each(|path| files.keep(path));
            written.insert(listing.folder, old);
            continue;
        }

        observer.step("Indexing", listing.folder.as_str());
        for (list, bytes) in
            old.files.iter().filter_map(|it| Some((List::in_file(it.file_name())?, files.read(it)?)))
        {
            entries.learn_compressed(list, &bytes)?;
        }
        let client = listing.sections[0].client;
        if client.is_package_manager() {
            entries.complete(&listing.packages, store, files)?;
        }
        let contents = match client {
            Client::Apt => apt::write(&listing, &entries, settings, signer)?,
            Client::Dnf => dnf::write(&listing, &entries, signer)?,
            Client::Download => listing.checksums(signer)?,
            Client::Pip => pip::write(&listing).into_iter().chain(listing.checksums(signer)?).collect(),
        };
        let mut paths = Vec::new();
        for (name, bytes) in contents {
            let path = listing.folder.join(&name.parse()?);
            files.write(&path, &bytes)?;
            paths.push(path);
        }
        written.insert(listing.folder, WrittenIndex { inputs, files: paths });
    }
    catalog.indexes = written;
    Ok(())
}
