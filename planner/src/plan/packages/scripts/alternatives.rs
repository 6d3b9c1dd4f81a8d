//! The steps that make and withdraw the links of update-alternatives.

use anyhow::Result;
use components::deps::version_numbers;
use formats::model::{Hook, Relation};
use rocpack_core::TreePath;

use super::{Writer, quoted};
use crate::Alternative;

impl Writer<'_> {
    /// The old version always withdraws its entry, since the new one may have another or none. Only an entry
    /// that the administrator chose by hand stays through an upgrade, because the choice would go with it.
    pub(super) fn add_alternative(&mut self, alternative: &Alternative) -> Result<()> {
        let prefix = self.release.prefix();
        let generic = alternative.link.installed(prefix);
        let name = quoted(alternative.name());
        let (link, path) = (self.word(&generic), self.word(&alternative.path.installed(prefix)));
        let priority = alternative.priority.map_or_else(|| self.priority_of_version(), i64::from);
        let install = format!("update-alternatives --install {link} {name} {path} {priority}");
        self.add(Hook::PostInstall, &install);
        self.add(
            Hook::PreRemove,
            format!(
                "if [ \"$ROCPACK_ACTION\" = remove ] || [ \"$(readlink /etc/alternatives/{name})\" != {path} ] ||\n  \
                 ! LC_ALL=C update-alternatives --display {name} | grep -q ' - .*manual'; then\n  \
                 update-alternatives --remove {name} {path} || true\nfi"
            ),
        );
        // rpm runs the old version's removal after the new one's installation. dpkg has the tool in itself.
        if self.is_rpm() {
            self.own_links(generic, alternative.name())?;
            self.add(Hook::PostTransaction, install);
            // The rpm distributions ask for it here, where it also covers `rpm -e --nopreun`.
            let remove = format!("update-alternatives --remove {name} {path} 2>/dev/null");
            self.add(Hook::PostRemove, format!("[ \"$ROCPACK_ACTION\" != remove ] || {remove} || true"));
            self.tools.extend(["/usr/sbin/update-alternatives", "coreutils", "grep"].map(Relation::on));
        }
        Ok(())
    }

    /// Lists an alternative's two links as the RPM's own. rpm then no longer erases what an older package had in
    /// the place of `generic`, and update-alternatives replaces neither a file nor a folder. So the scripts do.
    fn own_links(&mut self, generic: TreePath, name: &str) -> Result<()> {
        let link = self.word(&generic);
        let packaged = format!("files=$(rpm -qfl --noghost --noconfig {link} 2>/dev/null)");
        let is_packaged = format!("printf '%s\\n' \"$files\" | grep -Fqx {link}");
        self.add(
            Hook::PreInstall,
            format!(
                "if [ -f {link} ] && [ ! -L {link} ] && {packaged} &&\n  {is_packaged}; then\n  \
                 ln -f {link} {link}.rocpack-old\nfi"
            ),
        );
        self.add(
            Hook::PostTransaction,
            format!(
                "if [ {link} -ef {link}.rocpack-old ] && {packaged}; then\n  {is_packaged} || rm -f {link}\nfi\n\
                 rm -f {link}.rocpack-old\nrmdir {link} 2>/dev/null || true"
            ),
        );
        // update-alternatives writes absolute targets, so rpm never takes its links for the listed ones.
        let choice: TreePath = format!("etc/alternatives/{name}").parse()?;
        for link in [generic, choice.clone()] {
            let target = format!("{}{choice}", "../".repeat(link.as_str().matches('/').count()));
            self.links.insert(link, target);
        }
        Ok(())
    }

    /// Makes the newest of several installed versions the default: 7.2.4 gives 70204.
    fn priority_of_version(&self) -> i64 {
        let version = self.release.facts_of(self.package).version.to_string();
        let numbers = version_numbers(version.split(['~', '+']).next().unwrap_or_default());
        let part =
            |index: usize, limit: u64| numbers.get(index).map_or(0, |&number| number.min(limit) as i64);
        part(0, 200_000) * 10_000 + part(1, 99) * 100 + part(2, 99)
    }
}
