//! Whether a user other than root can run a package's commands and load its libraries.
//!
//! Scenarios run as root, and the default sandbox has no other user, so this goes by the listed modes.
//! `files` proves that those are the real ones.

use std::collections::HashMap;

use formats::read::{Kind, Member};
use rocpack_core::TreePath;

use crate::packages::TestPackage;

const READ: u32 = 0o4;
const EXECUTE: u32 = 0o1;

/// Each file that is meant for everybody and open only to root, with words that complete a sentence about it.
pub fn root_only(package: &TestPackage) -> Vec<(&TreePath, String)> {
    let members: HashMap<_, _> = package.members.iter().map(|member| (&member.path, member)).collect();
    // A group of its own is how a file is kept for some users on purpose.
    let denies = |member: &&Member, access: u32| member.mode & access == 0 && member.owner.is_root();
    let obstacle = |member: &Member| {
        let is_library = package.binaries.get(&member.path).is_some_and(|facts| facts.soname.is_some());
        let is_command = member.path.parent()?.file_name() == "bin" && member.mode & 0o100 != 0;
        let access = match member.kind {
            Kind::File if is_library => READ,
            Kind::File if is_command && package.binaries.contains_key(&member.path) => EXECUTE,
            // An interpreter has to read its script.
            Kind::File if is_command => READ,
            _ => return None,
        };
        if denies(&member, access) {
            return Some(format!("has the mode {:o}, so only root can use it", member.mode));
        }
        let mut folders = member.path.ancestors().filter_map(|folder| members.get(&folder).copied());
        let closed = folders.find(|folder| folder.kind == Kind::Directory && denies(folder, EXECUTE))?;
        Some(format!("is below a folder of the mode {:o}, so only root can use it", closed.mode))
    };
    package.members.iter().filter_map(|member| Some((&member.path, obstacle(member)?))).collect()
}
