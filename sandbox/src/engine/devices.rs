//! Device nodes of a sandbox's own.
//!
//! bubblewrap lends the sandbox the host's nodes. When root runs rocpack, a script's `chmod` through a link
//! to `/dev/null` would then change the host's.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::fs::{CWD, FileType, Mode, mknodat};

const LENT_DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];

/// Makes a twin of each in `folder`, and gives both paths. Fails for an ordinary user, who cannot change the
/// host's anyway, and where the file system allows no devices.
pub fn twins_in(folder: &Path) -> Result<Vec<[PathBuf; 2]>> {
    let twin = |name| {
        let [own, lent] = [folder, Path::new("/dev")].map(|folder| folder.join(name));
        mknodat(CWD, &own, FileType::CharacterDevice, Mode::empty(), fs_err::metadata(&lent)?.rdev())?;
        fs_err::set_permissions(&own, PermissionsExt::from_mode(0o666))?;
        Ok([own, lent])
    };
    let twins = LENT_DEVICES.into_iter().map(twin).collect::<Result<_>>()?;
    fs_err::File::open(folder.join("null"))?;
    Ok(twins)
}
