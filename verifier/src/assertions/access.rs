//! Whether a user other than root can run a package's commands, load its libraries and build against it.
//!
//! Scenarios run as root, and the default sandbox has no other user, so this goes by the listed modes.
//! `files` proves that those are the real ones.

use std::collections::HashMap;

use formats::read::{Kind, Member};
use rocpack_core::TreePath;

use crate::packages::TestPackage;

const READ: u32 = 0o4;
const EXECUTE: u32 = 0o1;
/// Files that a user's compiler, interpreter or GPU runtime reads.
const PUBLIC_EXTENSIONS: [&str; 9] = [".h", ".hpp", ".a", ".cmake", ".pc", ".py", ".so", ".bc", ".hsaco"];

/// Each file that is meant for everybody and open only to root, with words that complete a sentence about it.
pub fn root_only(package: &TestPackage) -> Vec<(&TreePath, String)> {
    let members: HashMap<_, _> = package.members.iter().map(|member| (&member.path, member)).collect();
    // A group of its own is how a file is kept for some users on purpose.
    let denies = |member: &&Member, access: u32| member.mode & access == 0 && member.owner.is_root();
    let obstacle = |member: &Member| {
        let (binary, name) = (package.binaries.get(&member.path), member.path.file_name());
        let is_library = binary.is_some_and(|binary| binary.soname.is_some())
            || !member.path.as_str().starts_with("etc/")
                && PUBLIC_EXTENSIONS.iter().any(|end| name.ends_with(end));
        let is_in_bin = member.path.parent()?.file_name() == "bin";
        let is_command = is_in_bin && member.mode & 0o100 != 0;
        if is_in_bin
            && member.kind == Kind::File
            && !is_command
            && binary.is_some_and(|binary| binary.is_program)
        {
            return Some(format!("has the mode {:o}, so nobody can run it", member.mode));
        }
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
