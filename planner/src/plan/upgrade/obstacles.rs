//! The paths at which an earlier version had what dpkg or rpm cannot replace, and the scripts that clear them.
//!
//! Each script looks at what is installed before it acts, so it is right for an upgrade from any version.

use std::collections::BTreeSet;

use formats::model::PathType::{Config, File, Folder, Link};
use formats::model::{Artifact, FormerPackage, Hook, PathType};
use itertools::Itertools;
use minijinja::context;
use rocpack_core::TreePath;

use super::Present;
use crate::plan::packages::snippet::{self, lua_path, lua_string};
use crate::plan::packages::user_script::quoted;

pub struct Obstacles<'a> {
    /// Each path with what it was and what it is now, if anything. A folder comes before its contents.
    changes: BTreeSet<(&'a TreePath, &'a PathType, Option<&'a PathType>)>,
    /// The earlier packages that may have them. Other tools' packages can have any name.
    owners: BTreeSet<&'a str>,
}

impl<'a> Obstacles<'a> {
    /// Those of the artifact with this index.
    pub fn find(
        index: usize,
        artifact: &Artifact,
        history: &'a [FormerPackage],
        present: &'a Present,
    ) -> Self {
        let mut changes = BTreeSet::new();
        for former in history {
            let is_carried_on = artifact.history.iter().any(|own| own.name == former.name);
            for (path, was) in &former.paths {
                match present.get(path) {
                    Some(now) if now.kind != *was && now.owners.contains(&index) => {
                        changes.insert((path, was, Some(&now.kind)))
                    }
                    None if is_carried_on => changes.insert((path, was, None)),
                    _ => false,
                };
            }
        }
        Self { changes, owners: history.iter().map(|former| former.name.as_str()).collect() }
    }

    /// dpkg follows a link in a folder's place, asks about anything in a conffile's place, deletes a user's files
    /// with a folder that becomes a file, and never removes a conffile.
    pub fn add_to_deb(&self, artifact: &mut Artifact) {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for &(path, was, is) in &self.changes {
            let path = quoted(&format!("/{path}"));
            match (was, is) {
                // Left to the end, since dpkg would remove the old files through the new link.
                (Folder, Some(Link(target))) => after.push(format!("{path} {}", quoted(target))),
                (Link(target), Some(Folder | Config)) => {
                    before.push(format!("{path} {}", quoted(&format!("link to {target}"))));
                }
                (Folder, Some(_)) => before.push(format!("{path} folder")),
                (File, Some(Config)) => before.push(format!("{path} file")),
                (Config, _) => before.push(format!("{path} conffile")),
                _ => {}
            }
        }
        let scripts = &mut artifact.metadata.scripts;
        if !after.is_empty() {
            let text = snippet::render(
                include_str!("scripts/replace-folders.sh.jinja"),
                context! { links => after },
            );
            snippet::prepend(scripts, Hook::PostInstall, &text);
        }
        if !before.is_empty() {
            let backup = quoted(&format!("/var/lib/{}.dpkg-backup.tar", artifact.metadata.name));
            let owners = self.owners.iter().map(|name| quoted(name)).join(" ");
            let values = context! { paths => before, owners, backup };
            for (hook, template) in [
                (Hook::PreInstall, include_str!("scripts/make-way.sh.jinja")),
                (Hook::PostInstall, "[ \"$1\" != configure ] || rm -f \"${DPKG_ROOT-}\"{{ backup }}"),
                (Hook::PostRemove, include_str!("scripts/roll-back.sh.jinja")),
            ] {
                snippet::prepend(scripts, hook, &snippet::render(template, values.clone()));
            }
        }
    }

    /// rpm refuses a transaction in which a folder becomes something else or a link becomes a folder, unless a
    /// script that runs before all else has cleared the path. Only Lua can run so early.
    pub fn add_to_rpm(&self, artifact: &mut Artifact) {
        let paths = self.changes.iter().filter_map(|&(path, was, is)| {
            let was = match (was, is?) {
                (Folder, _) => "\"directory\"".to_owned(),
                (Link(target), Folder) => format!("\"link\", {}", lua_string(target)),
                (Config, Folder | Link(_)) => "\"regular\"".to_owned(),
                _ => return None,
            };
            Some(format!("{}, {was}", lua_path(path, &artifact.prefix)))
        });
        let paths = paths.collect_vec();
        if !paths.is_empty() {
            let owners = lua_string(&self.owners.iter().join(" "));
            let prefix = lua_string(&artifact.prefix.to_string());
            let text =
                snippet::render(include_str!("scripts/make-way.lua"), context! { paths, owners, prefix });
            artifact.metadata.scripts.insert(Hook::PreTransaction, text);
        }
    }
}
