//! Permission bits. Everything installs as root:root, so only the bits for "others" serve the users.

use regex::regex;
use rocpack_core::{Detail, Diagnostic, Prefix, TreePath, codes};
use rpath_fixer::ElfKind;

use super::Hits;
use super::locate::Locator;
use crate::scan::{Content, Entry, Tree};
use crate::tables::LAYOUT;

pub fn examine(locator: &Locator, hits: &mut Hits) {
    let umask = StrictUmask::of(locator.tree, locator.prefix);
    for (path, entry) in locator.tree.iter().filter(|(_, entry)| entry.link_target().is_none()) {
        let mut hit = |check| hits.add(check, describe(path, entry, locator.prefix));
        // A folder is setgid by inheritance from wherever it was built.
        let mut mode = entry.mode & if entry.is_directory() { 0o1755 } else { 0o7755 };
        if mode & 0o6000 != 0 && !(locator.setuid)(path) {
            hit(codes::SETUID);
        }
        match entry.mode & 0o022 {
            0 => {}
            0o020 => hit(codes::GROUP_WRITABLE),
            _ => hit(codes::WORLD_WRITABLE),
        }
        if umask.explains(path, entry) {
            hit(codes::STRICT_UMASK);
            mode |= needed_bits(entry) * 0o111;
        } else if is_closed(entry) {
            let mut affected = locator.tree.below(path).chain([(path, entry)]);
            let is_fatal = affected.any(|(path, entry)| is_for_every_user(path, entry, locator));
            hit(if is_fatal { codes::UNUSABLE_MODE } else { codes::UNREADABLE_MODE });
        }
        if mode != entry.mode {
            hits.repair(path).mode = Some(mode);
        }
    }
}

/// Whether it is a library, a command or a development file, which can hold no secret and serves nobody if closed.
fn is_for_every_user(path: &TreePath, entry: &Entry, locator: &Locator) -> bool {
    let below = path.below(locator.prefix.below_root()).unwrap_or_default();
    match entry.content() {
        None | Some(Content::PrivateKey) => false,
        Some(Content::Elf(facts)) if matches!(facts.kind, ElfKind::Library | ElfKind::GpuCode) => true,
        Some(Content::Text(_) | Content::Archive(_)) => true,
        _ if below.starts_with("bin/") => entry.is_executable() && entry.mode & 0o6000 == 0,
        _ => below.starts_with("include/"),
    }
}

/// Repairs one install tree on its own. Once it is mixed with other files, it no longer looks wholly closed.
pub fn undo_strict_umask(tree: &mut Tree, prefix: &Prefix) -> Option<Diagnostic> {
    let umask = StrictUmask::of(tree, prefix);
    let mut opened = Vec::new();
    for (path, entry) in tree.iter_mut().filter(|(path, entry)| umask.explains(path, entry)) {
        opened.push(describe(path, entry, prefix));
        entry.mode |= needed_bits(entry) * 0o111;
    }
    codes::STRICT_UMASK.finding(opened)
}

/// One closed file is somebody's choice. All of them are a umask.
struct StrictUmask<'a> {
    prefix: &'a Prefix,
    closed_folders: bool,
    closed_files: bool,
}

impl<'a> StrictUmask<'a> {
    fn of(tree: &Tree, prefix: &'a Prefix) -> Self {
        let are_all_closed = |is_counted: fn(&Entry) -> bool| {
            let entries = tree.below(prefix.below_root()).map(|(_, entry)| entry);
            let mut counted = entries.filter(|entry| is_counted(entry)).peekable();
            counted.peek().is_some() && counted.all(is_closed)
        };
        let closed_folders = are_all_closed(Entry::is_directory);
        let closed_files = closed_folders && are_all_closed(|entry| entry.file().is_some());
        Self { prefix, closed_folders, closed_files }
    }

    fn explains(&self, path: &TreePath, entry: &Entry) -> bool {
        let closes_its_kind = if entry.is_directory() { self.closed_folders } else { self.closed_files };
        closes_its_kind && is_closed(entry) && self.prefix.holds(path) && !may_be_secret(path, entry)
    }
}

/// Whether a closed file looks closed on purpose, whatever the umask was.
fn may_be_secret(path: &TreePath, entry: &Entry) -> bool {
    let name = path.file_name();
    let is_key =
        regex!(r"(?i)\.(key|p12|pfx|keytab)$|(key|private|secret)[^.]*\.pem$|^id_(rsa|dsa|ecdsa|ed25519)$");
    let is_locked_setting =
        entry.mode & 0o700 == 0o400 && path.as_str().split('/').any(|folder| folder == "etc");
    let is_password = regex!(
        r"(?i)(^|[._-])(secrets?|passw(or)?ds?|tokens?|credentials?)(\.(json|ya?ml|toml|conf|cfg|ini|txt|env))?$"
    );
    let is_named_so =
        is_key.is_match(name) || is_password.is_match(name) || LAYOUT.private.files.contains(name);
    match entry.content() {
        Some(Content::PrivateKey) => true,
        Some(Content::Data) => is_locked_setting || is_named_so,
        Some(_) => is_locked_setting,
        None => {
            LAYOUT.private.folders.contains(name)
                || matches!(name, "private" | "secrets") && path.as_str().contains("etc/")
        }
    }
}

fn describe(path: &TreePath, entry: &Entry, prefix: &Prefix) -> Detail {
    Detail::from(format!("{} ({:04o})", prefix.show(path), entry.mode)).path(prefix.show(path))
}

fn is_closed(entry: &Entry) -> bool {
    // The kernel starts a program that its user cannot read.
    let runs = entry.mode & 0o1 != 0 && entry.elf().is_some_and(|facts| facts.kind != ElfKind::Library);
    !runs && entry.mode & needed_bits(entry) != needed_bits(entry)
}

fn needed_bits(entry: &Entry) -> u32 {
    if entry.is_directory() || entry.is_executable() { 0o5 } else { 0o4 }
}
