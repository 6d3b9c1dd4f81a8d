//! Keeps the links that a machine has in place of a package's folders.
//!
//! `/opt/rocm` is a link in classic ROCm, and `/opt/rocm/bin`, `lib` and others are links in TheRock's. dpkg and
//! rpm install through such a link, and then delete it as if it were the package's folder.

use formats::model::{Artifact, Contents, Entry, EntryKind, Format, Hook};
use itertools::Itertools;
use minijinja::context;
use rocpack_core::{Prefix, TreePath};

use super::snippet::{self, lua_path, lua_string};
use super::user_script::{installed_word, quoted};

pub fn keep(artifact: &mut Artifact, contents: &Contents) {
    let is_removed = |entry: &&Entry| match entry.kind {
        EntryKind::Directory { owned } => owned || artifact.format == Format::Deb,
        _ => false,
    };
    let folders = contents.entries.iter().chain(&artifact.extras).filter(is_removed).map(|entry| &entry.path);
    let folders = folders.filter(|path| may_be_link(path, &artifact.prefix)).cloned().sorted().collect_vec();
    match artifact.format {
        _ if folders.is_empty() => {}
        Format::Deb => divert(artifact, &folders),
        _ => save_and_restore(artifact, &folders),
    }
}

/// The folders near the top of a prefix. The distribution's own packages hold on to those of the system.
fn may_be_link(folder: &TreePath, prefix: &Prefix) -> bool {
    let is_near_top = folder.as_str().split('/').count() <= 3;
    let is_local = ["opt/", "usr/local/"].iter().any(|top| format!("{folder}/").starts_with(top));
    let leads_to_prefix = prefix.below_root().strip_prefix(folder).is_some();
    let is_in_prefix = folder.folder() == prefix.below_root().as_str();
    is_local && is_near_top || !prefix.is_shared() && (leads_to_prefix || is_in_prefix)
}

/// dpkg skips a diverted path, and forgets it. In an upgrade it removes old paths between the old version's postrm
/// and the new one's postinst.
fn divert(artifact: &mut Artifact, folders: &[TreePath]) {
    let folders = folders.iter().map(|folder| quoted(&format!("/{folder}"))).join(" ");
    let divert = |action: &str| {
        snippet::render(include_str!("divert.sh.jinja"), context! { action, folders => folders.clone() })
    };
    let release = |condition: &str| snippet::render(include_str!("release.sh.jinja"), context! { condition });
    for (hook, step) in [
        (Hook::PreRemove, divert("remove")),
        (Hook::PostRemove, release("= remove")),
        (Hook::PostRemove, divert("upgrade")),
        (Hook::PostInstall, release("!= triggered")),
    ] {
        snippet::prepend(&mut artifact.metadata.scripts, hook, &step);
    }
}

/// Lua needs no shell on the machine, but a hook has only one language.
fn save_and_restore(artifact: &mut Artifact, folders: &[TreePath]) {
    let prefix = artifact.prefix.to_string();
    let words = folders.iter().map(|folder| installed_word(folder, &artifact.prefix)).join(" ");
    let in_shell = context! { prefix => quoted(&prefix), folders => words };
    let expressions = folders.iter().map(|folder| lua_path(folder, &artifact.prefix)).join(", ");
    let in_lua = context! { prefix => lua_string(&prefix), folders => expressions };
    let scripts = &mut artifact.metadata.scripts;
    for (hook, shell, lua) in [
        (Hook::PreRemove, include_str!("save.sh.jinja"), include_str!("save.lua")),
        (Hook::PostRemove, include_str!("restore.sh.jinja"), include_str!("restore.lua")),
    ] {
        match scripts.get(&hook) {
            Some(_) => snippet::prepend(scripts, hook, &snippet::render(shell, in_shell.clone())),
            None => drop(scripts.insert(hook, snippet::render(lua, in_lua.clone()))),
        }
    }
}
