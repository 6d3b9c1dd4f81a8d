//! Tells which GPU a file of a kernel database is for. The rules are in `manifests/tables/kernel-databases.toml`.

use std::collections::BTreeMap;

use anyhow::Result;
use regex::Regex;
use rocpack_core::TreePath;
use rocpack_core::error::{bad_option, suggest};
use serde::Deserialize;

const TABLE: &str = include_str!("../../manifests/tables/kernel-databases.toml");
const GPU: &str = "(gfx[0-9]+[a-z]*(?:-strict)?)(?:-xnack[+-])?";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    path: String,
    target: Option<String>,
}

pub struct Databases(Vec<(Regex, Option<String>)>);

impl Databases {
    pub fn named(names: &[String]) -> Result<Self> {
        let table: BTreeMap<String, Vec<Rule>> =
            toml::from_str(TABLE).expect("the table of databases is valid");
        let mut rules = Vec::new();
        for name in names {
            let Some(of_name) = table.get(name) else {
                let help = suggest(name, table.keys().map(String::as_str));
                return Err(bad_option("--split-databases", format!("unknown database `{name}`; {help}")));
            };
            rules.extend(of_name.iter().map(|Rule { path, target }| {
                let pattern = format!("(?:^|/){}$", path.replace("{GPU}", GPU));
                (Regex::new(&pattern).expect("the table has valid patterns"), target.clone())
            }));
        }
        Ok(Self(rules))
    }

    /// The processor that the file at `path` is for, if it belongs to a database.
    pub fn processor_of(&self, path: &TreePath) -> Option<String> {
        self.0.iter().find_map(|(pattern, target)| {
            let found = pattern.captures(path.as_str())?;
            target.clone().or_else(|| Some(found.get(1)?.as_str().to_owned()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_go_to_the_gpus_that_therock_gives_them() {
        let names = ["rocblas", "hipblaslt", "hipsparselt", "miopen", "hipkernelprovider", "hotswap_cache"];
        let databases = Databases::named(&names.map(str::to_owned)).unwrap();
        let translation = format!("share/rocjitsu/translations/gfx1250-b0-a0/v1/{}.obj", "0f".repeat(32));
        for (path, expected) in [
            ("lib/rocblas/library/Kernels.so-000-gfx90a-xnack+.hsaco", "gfx90a"),
            ("lib/rocblas/library/TensileLibrary_lazy_gfx1100.dat", "gfx1100"),
            ("lib/rocblas/library/gfx942/TensileManifest.txt", "gfx942"),
            ("lib/rocblas/library/TensileLibrary_fallback.dat", ""),
            ("lib/rocblas/library/notes_gfx942.txt", ""),
            ("lib/myrocblas/library/a_gfx942.co", ""),
            ("lib/hipblaslt/library/gfx1250v0/a_gfx1250v0.co", "gfx1250"),
            ("lib/hipsparselt/library/a_gfx1250-strict.co", "gfx1250-strict"),
            ("lib/libMIOpenCKGroupedConv_gfx942.so.1", "gfx942"),
            ("share/miopen/db/gfx942130.HIP.fdb.txt", "gfx942"),
            ("share/miopen/db/gfx90a68.kdb", "gfx90a"),
            ("share/miopen/db/gfx803_36.db.txt", ""),
            ("lib/engines/test_arch_content/conv/gfx950/gfx942/a.co", "gfx950"),
            (&translation, "gfx1250"),
        ] {
            assert_eq!(
                databases.processor_of(&path.parse().unwrap()).unwrap_or_default(),
                expected,
                "{path}"
            );
        }
    }
}
