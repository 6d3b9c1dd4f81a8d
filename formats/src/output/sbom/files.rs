//! The files of a bill of materials. One that several packages hold is listed once.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize, Serializer};
use sha1::{Digest, Sha1};

use super::FILE_NAME;
use crate::output::inventory::{FileDigests, Inventories, PackagedFile};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    #[serde(rename = "SPDXID")]
    id: String,
    file_name: String,
    /// SHA-1, then SHA-256.
    checksums: [Checksum; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Checksum {
    algorithm: String,
    checksum_value: String,
}

/// Each file's number in the document.
pub struct Numbers<'a>(BTreeMap<&'a PackagedFile, usize>);

impl<'a> Numbers<'a> {
    pub fn new(files: impl Iterator<Item = &'a PackagedFile>) -> Self {
        let mut numbers: BTreeMap<_, _> = files.map(|file| (file, 0)).collect();
        numbers.values_mut().enumerate().for_each(|(index, number)| *number = index);
        Self(numbers)
    }

    pub fn identifiers(&self, files: &[PackagedFile]) -> Vec<String> {
        let mut numbers: Vec<_> = files.iter().map(|file| self.0[file]).collect();
        numbers.sort_unstable();
        numbers.into_iter().map(identifier).collect()
    }
}

/// The document's list of files. Each is spelled out only while it is written.
impl Serialize for Numbers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let checksum = |algorithm: &str, digest: &[u8]| Checksum {
            algorithm: algorithm.into(),
            checksum_value: hex::encode(digest),
        };
        let file = |(PackagedFile { path, digests }, number): (&PackagedFile, usize)| File {
            id: identifier(number),
            file_name: format!("./{path}"),
            checksums: [checksum("SHA1", &digests.sha1), checksum("SHA256", &digests.sha256)],
        };
        serializer.collect_seq(self.0.iter().map(|(packaged, number)| file((packaged, *number))))
    }
}

fn identifier(number: usize) -> String {
    format!("SPDXRef-File-{number}")
}

/// SPDX's digest of a package's files: the SHA-1 of their sorted SHA-1s.
pub fn verification_code(files: &[PackagedFile]) -> String {
    let mut digests: Vec<_> = files.iter().map(|file| hex::encode(file.digests.sha1)).collect();
    digests.sort_unstable();
    hex::encode(Sha1::digest(digests.concat()))
}

/// Reads the files of each package back from the document in `folder`. A missing or damaged one describes none.
pub fn inventories_in(folder: &Path) -> Inventories {
    #[derive(Default, Deserialize)]
    struct Document {
        packages: Vec<Package>,
        files: Vec<File>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Package {
        checksums: Vec<Checksum>,
        has_files: Option<Vec<String>>,
    }

    let bytes = std::fs::read(folder.join(FILE_NAME)).unwrap_or_default();
    let Document { packages, files } = serde_json::from_slice(&bytes).unwrap_or_default();
    let parse = |File { id, file_name, checksums: [sha1, sha256] }| {
        let (sha1, sha256) = (
            hex::FromHex::from_hex(sha1.checksum_value).ok()?,
            hex::FromHex::from_hex(sha256.checksum_value).ok()?,
        );
        Some((id, PackagedFile { path: file_name.parse().ok()?, digests: FileDigests { sha1, sha256 } }))
    };
    let files: HashMap<_, _> = files.into_iter().filter_map(parse).collect();
    let inventory = |mut package: Package| {
        let held = package.has_files?.iter().map(|id| files.get(id).cloned()).collect::<Option<_>>()?;
        Some((package.checksums.pop()?.checksum_value, held))
    };
    packages.into_iter().filter_map(inventory).collect()
}
