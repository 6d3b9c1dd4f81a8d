//! Device nodes of a sandbox's own.
//!
//! bubblewrap gives the sandbox the host's nodes. When root runs rocpack, a script's `chmod` through a link
//! to `/dev/null` would then change the host's.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::fs::{CWD, FileType, Mode, mknodat};
use tempfile::TempDir;

const NAMES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];

pub struct PrivateDevices(TempDir);

impl PrivateDevices {
    /// Makes them in `scratch`, or in /dev if the file system of `scratch` allows no devices.
    /// An ordinary user gets none, and cannot change the host's anyway.
    pub fn new(scratch: &Path) -> Option<Self> {
        [scratch, Path::new("/dev")].into_iter().find_map(|parent| Self::create_in(parent).ok())
    }

    /// Each node, and where it belongs.
    pub fn bindings(&self) -> [[PathBuf; 2]; NAMES.len()] {
        NAMES.map(|name| [self.0.path().join(name), Path::new("/dev").join(name)])
    }

    fn create_in(parent: &Path) -> Result<Self> {
        let devices = Self(tempfile::Builder::new().prefix(".rocpack-").tempdir_in(parent)?);
        for [own, hosts] in devices.bindings() {
            mknodat(CWD, &own, FileType::CharacterDevice, Mode::empty(), fs_err::metadata(&hosts)?.rdev())?;
            fs_err::set_permissions(&own, PermissionsExt::from_mode(0o666))?;
        }
        fs_err::File::open(devices.0.path().join("null"))?;
        Ok(devices)
    }
}
