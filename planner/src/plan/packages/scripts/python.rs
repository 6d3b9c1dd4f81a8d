//! The steps that remove Python's caches.

use formats::model::{Contents, Hook};
use itertools::Itertools;

use super::Writer;

impl Writer<'_> {
    /// Python run as root leaves caches beside the modules, which would keep their folders from being removed.
    pub(super) fn add_python_cleanup(&mut self, contents: &Contents) {
        let names = contents.entries.iter().flat_map(|entry| entry.names());
        let modules = names.filter(|path| path.as_str().ends_with(".py")).unique_by(|path| path.folder());
        let (mut made, mut beside_shipped) = (vec![], vec![]);
        for module in modules {
            let Ok(cache) = format!("{}/__pycache__", module.folder()).parse() else { continue };
            let tree = &self.release.layout.tree;
            let mut owners = tree.below(&cache).filter_map(|(_, entry)| entry.package);
            if tree.get(cache.as_str()).is_none() {
                made.push(self.word(&cache));
            } else if owners.all(|owner| owner == self.package) {
                beside_shipped.push(self.word(module));
            }
        }
        self.add_removal_loop("cache", &made, r#"[ ! -d "$cache" ] || rm -rf "$cache""#);
        // All that is shipped has the module's time. In an upgrade rpm has put the new files there by now.
        self.add_removal_loop(
            "module",
            &beside_shipped,
            r#"[ "$ROCPACK_ACTION" = remove ] || break
  for cache in "${module%/*}"/__pycache__/*.pyc; do [ ! "$cache" -nt "$module" ] || rm -f "$cache"; done"#,
        );
    }

    fn add_removal_loop(&mut self, variable: &str, words: &[String], body: &str) {
        if !words.is_empty() {
            let words = words.join(" \\\n  ");
            self.add(Hook::PreRemove, format!("for {variable} in \\\n  {words}\ndo\n  {body}\ndone"));
        }
    }
}
