//! Maintainer scripts. dpkg and rpm call them in different orders and with different arguments, so each opens
//! by working out `ROCPACK_ACTION` (install, upgrade, remove, purge) and `ROCPACK_PREFIX`.

mod alternatives;
mod python;

use std::collections::BTreeMap;

use anyhow::Result;
use components::split::PackageId;
use components::tables::LIBRARIES;
use formats::model::{Contents, Format, Hook, Relation};
use itertools::Itertools;
use rocpack_core::TreePath;

use super::extras;
use super::user_script::{UserScript, installed_word, quoted};
use crate::PackageSet;
use crate::plan::contents::capabilities;
use crate::plan::release::Release;

#[derive(Default)]
pub struct Scripts {
    pub by_hook: BTreeMap<Hook, String>,
    /// What they run, for the package to depend on.
    pub tools: Vec<Relation>,
    pub links: BTreeMap<TreePath, String>,
}

pub fn of_package(
    release: &Release,
    package: PackageId,
    contents: &Contents,
    runs_ldconfig: bool,
    set: PackageSet,
) -> Result<Scripts> {
    let mut writer =
        Writer { release, package, set, steps: BTreeMap::new(), tools: vec![], links: BTreeMap::new() };
    // A user's script runs while all that rocpack sets up is in place.
    writer.add_users(&[Hook::PreInstall, Hook::PreRemove])?;
    // In a DEB a trigger does it.
    if runs_ldconfig && set.format == Format::Rpm {
        writer.add_ldconfig(contents);
    }
    for alternative in release.specs(package).flat_map(|spec| &spec.alternatives) {
        writer.add_alternative(alternative)?;
    }
    writer.add_python_cleanup(contents);
    if set.format == Format::Deb {
        writer.add_capabilities();
        writer.add_split_notices();
    }
    writer.add_users(&[Hook::PostInstall, Hook::PostRemove])?;
    if set.format == Format::Rpm {
        writer.add_users(&[Hook::PostTransaction])?;
    }
    let by_hook = writer.steps.iter().map(|(&hook, steps)| (hook, writer.script(hook, steps))).collect();
    Ok(Scripts { by_hook, tools: writer.tools, links: writer.links })
}

struct Writer<'a> {
    release: &'a Release<'a>,
    package: PackageId,
    set: PackageSet,
    steps: BTreeMap<Hook, Vec<String>>,
    tools: Vec<Relation>,
    links: BTreeMap<TreePath, String>,
}

impl Writer<'_> {
    fn add(&mut self, hook: Hook, step: impl Into<String>) {
        self.steps.entry(hook).or_default().push(step.into());
    }

    fn is_rpm(&self) -> bool {
        self.set.format == Format::Rpm
    }

    fn word(&self, path: &TreePath) -> String {
        installed_word(path, self.release.prefix())
    }

    fn script(&self, hook: Hook, steps: &[String]) -> String {
        let mut prefix = format!("ROCPACK_PREFIX={}", quoted(&self.release.prefix().to_string()));
        if self.is_rpm() {
            prefix += "\nROCPACK_PREFIX=${RPM_INSTALL_PREFIX0:-$ROCPACK_PREFIX}";
        }
        let (subject, cases): (_, &[_]) = match (self.is_rpm(), hook) {
            (true, Hook::PreRemove | Hook::PostRemove) => ("$1", &[("0", "remove"), ("*", "upgrade")]),
            (true, _) => ("$1", &[("1", "install"), ("*", "upgrade")]),
            (false, Hook::PreInstall) => ("$1", &[("install", "install"), ("upgrade", "upgrade")]),
            (false, Hook::PreRemove) => ("$1", &[("remove", "remove"), ("upgrade", "upgrade")]),
            (false, Hook::PostRemove) => {
                ("$1", &[("remove", "remove"), ("upgrade", "upgrade"), ("purge", "purge")])
            }
            // When dpkg backs out of an upgrade or a removal, what prerm took down must come back.
            (false, _) => (
                "$1:${2-}",
                &[("configure:", "install"), ("configure:*|abort-upgrade:*|abort-remove:*", "upgrade")],
            ),
        };
        let cases = cases
            .iter()
            .map(|(pattern, action)| format!("  {pattern}) ROCPACK_ACTION={action} ;;\n"))
            .join("");
        let otherwise = if self.is_rpm() { "" } else { "  *) exit 0 ;;\n" };
        format!(
            "#!/bin/sh\nset -e\n{prefix}\ncase \"{subject}\" in\n{cases}{otherwise}esac\nexport ROCPACK_ACTION ROCPACK_PREFIX\n\n{}\n",
            steps.join("\n")
        )
    }

    /// dpkg unpacks no extended attributes, so Debian's packages set capabilities this way too.
    fn add_capabilities(&mut self) {
        for (path, set) in capabilities::of_package(self.release, self.package) {
            self.add(Hook::PostInstall, format!("setcap {set} {}", self.word(&path)));
            self.tools.push(Relation::on("libcap2-bin"));
        }
    }

    fn add_ldconfig(&mut self, contents: &Contents) {
        if self.release.specs(self.package).any(|spec| spec.ldconfig) {
            let file =
                quoted(&format!("/{}", extras::loader_config(&self.release.name(self.package, self.set))));
            let folders = extras::loader_folders(contents, self.release.prefix());
            let folders = folders.iter().map(|folder| self.word(folder)).join(" ");
            let planned = quoted(&self.release.prefix().to_string());
            self.add(
                Hook::PostInstall,
                format!("[ \"$ROCPACK_PREFIX\" = {planned} ] || printf '%s\\n' {folders} >{file}"),
            );
        }
        self.add(Hook::PostInstall, "/sbin/ldconfig");
        self.add(Hook::PostRemove, "/sbin/ldconfig");
        self.tools.push(Relation::on("/sbin/ldconfig"));
    }

    /// Only Depends makes apt add a package in every upgrade, and that would undo the split. So an upgrade that
    /// takes files away says where they are now.
    fn add_split_notices(&mut self) {
        let release = self.release;
        let name = release.name(self.package, self.set);
        for child in release.shipped_by(release.packages[self.package].project) {
            let parent =
                release.packages[child].spec.split_from.as_ref().and_then(|parent| release.find(parent));
            if parent != Some(self.package) {
                continue;
            }
            // The licence is under the child's own name, so the old package never had it.
            let mut moved = release.layout.owned().filter(|(path, entry, owner)| {
                *owner == child && !entry.is_directory() && !path.as_str().contains("/share/doc/")
            });
            let Some((path, ..)) = moved.next() else { continue };
            let (path, child) = (self.word(path), release.name(child, self.set));
            self.add(
                Hook::PreInstall,
                format!(
                    "if [ -e {path} ] && dpkg-query -L {name} 2>/dev/null | grep -Fqx {path}; then\n  \
                     echo '{name}: some of its files have moved to {child}; install that to keep them' >&2\nfi"
                ),
            );
        }
    }

    fn add_users(&mut self, hooks: &[Hook]) -> Result<()> {
        let scripts = self.release.specs(self.package).flat_map(|spec| spec.scripts.by_hook());
        for (hook, file) in scripts.filter(|(hook, _)| hooks.contains(hook)) {
            let Some(file) = file.get(self.set) else { continue };
            let script = UserScript::read(&self.release.project_of(self.package).manifest_dir.join(file))?;
            let tool = LIBRARIES.interpreter(script.interpreter);
            let tool = tool.and_then(|tool| if self.is_rpm() { Some(tool.rpm) } else { tool.deb });
            self.tools.extend(tool.map(Relation::on));
            self.tools.extend(self.is_rpm().then(|| Relation::on("coreutils")));
            self.add(hook, script.step());
        }
        Ok(())
    }
}
