//! Permission bits. Everything installs as root:root, so only the bits for "others" serve the users.

use super::locate::Locator;
use super::{Check, Hits};
use crate::Severity;
use crate::scan::Entry;

const SETUID: Check = Check {
    code: "setuid",
    severity: Severity::Error,
    cause: "setuid or setgid files would run as root for every user",
    fix: "clear the bit with `chmod ug-s`, or list the files under `setuid` in the manifest",
};

pub const WORLD_WRITABLE: Check = Check {
    code: "world-writable",
    severity: Severity::Warning,
    cause: "files or folders can be changed by every user",
    fix: "rocpack packs them without that right; `chmod o-w` mends the tree",
};

const GROUP_WRITABLE: Check = Check {
    code: "group-writable",
    severity: Severity::Note,
    cause: "files or folders can be changed by their group",
    fix: "rocpack packs them without that right; nothing to do",
};

pub const STRICT_UMASK: Check = Check {
    code: "strict-umask",
    severity: Severity::Warning,
    cause: "the whole tree is closed to other users, as after a build under umask 077",
    fix: "rocpack packs it readable by all; build under umask 022 to keep single files private",
};

const UNREADABLE: Check = Check {
    code: "unreadable-mode",
    severity: Severity::Warning,
    cause: "once installed, only root can use these",
    fix: "unless that is meant, run `chmod a+rX` on them",
};

pub fn examine(locator: &Locator, hits: &mut Hits) {
    let opens_folders = all_are_closed(locator, Entry::is_directory);
    let opens_files = opens_folders && all_are_closed(locator, |entry| entry.file().is_some());
    for (path, entry) in locator.tree.iter().filter(|(_, entry)| entry.link_target().is_none()) {
        let mut hit = |check| hits.add(check, format!("{} ({:04o})", locator.show(path), entry.mode));
        // A folder is setgid by inheritance from wherever it was built.
        let mut mode = entry.mode & if entry.is_directory() { 0o1755 } else { 0o7755 };
        if mode & 0o6000 != 0 && !(locator.setuid)(path) {
            hit(&SETUID);
        }
        match entry.mode & 0o022 {
            0 => {}
            0o020 => hit(&GROUP_WRITABLE),
            _ => hit(&WORLD_WRITABLE),
        }
        let opens = if entry.is_directory() { opens_folders } else { opens_files };
        if is_closed(entry) && opens && locator.is_in_prefix(path) {
            hit(&STRICT_UMASK);
            mode |= needed_bits(entry) * 0o111;
        } else if is_closed(entry) {
            hit(&UNREADABLE);
        }
        if mode != entry.mode {
            hits.repair(path).mode = Some(mode);
        }
    }
}

/// One closed file is somebody's choice. All of them are a umask.
fn all_are_closed(locator: &Locator, is_counted: fn(&Entry) -> bool) -> bool {
    let entries = locator.tree.below(locator.prefix.below_root()).map(|(_, entry)| entry);
    let mut counted = entries.filter(|entry| is_counted(entry)).peekable();
    counted.peek().is_some() && counted.all(is_closed)
}

fn is_closed(entry: &Entry) -> bool {
    entry.mode & needed_bits(entry) != needed_bits(entry)
}

fn needed_bits(entry: &Entry) -> u32 {
    if entry.is_directory() || entry.is_executable() { 0o5 } else { 0o4 }
}
