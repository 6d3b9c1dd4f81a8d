//! Whether an upgrade has taken something from the machine that the new release still offers.
//!
//! A file that the new release no longer ships is dropped on purpose, and so are the links to it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use rocpack_core::TreePath;

use super::Findings;
use crate::packages::Packages;

/// Files here are a means to an end that is checked by itself, or come back when they are needed.
const INCIDENTAL: [&str; 5] =
    ["/etc/alternatives/", "/etc/ld.so.conf.d/", "/__pycache__/", "/.build-id/", "/var/"];

#[derive(Clone)]
pub struct Losses {
    /// What was installed before the upgrade.
    pub previous: Packages,
    /// What is installed after it.
    pub upgraded: Packages,
    /// All of the new release that could be installed, whether or not the upgrade did.
    pub release: Packages,
}

/// What `losses.sh` says.
#[derive(Default)]
struct Survey<'a> {
    /// Each path that is gone or dangles. A link comes with its text, and with the file that it led to.
    gone: Vec<(&'a str, &'a str, &'a str)>,
    /// Those of them whose target, or for a file whose folder, is still there.
    anchored: HashSet<&'a str>,
    /// The paths in the loader's cache before the upgrade.
    was_cached: Vec<&'a str>,
    /// The sonames in the cache afterwards.
    is_cached: HashSet<&'a str>,
    /// Those that would be after another `ldconfig`.
    stays_cached: HashSet<&'a str>,
}

impl Losses {
    pub fn evaluate(&self, result: &str) -> Findings {
        let survey = Survey::parse(result);
        let previous: HashSet<_> = owners(&self.previous).into_keys().collect();
        let faults = self.cache_entries(&survey, &previous).into_iter().chain(self.paths(&survey, &previous));
        Findings { faults: faults.collect(), ..Findings::default() }
    }

    /// What scripts made comes first, since one missing package accounts for any number of files.
    fn paths(&self, survey: &Survey, previous: &HashSet<String>) -> Vec<String> {
        let shipped = owners(&self.release);
        let names: HashSet<_> = shipped.keys().map(|path| split(path).1).collect();
        let (mut scripted, mut files) = (vec![], vec![]);
        for &(path, link, target) in &survey.gone {
            let is_incidental = INCIDENTAL.iter().any(|folder| path.contains(folder));
            // The target may have moved, along with a versioned prefix.
            let has_purpose =
                survey.anchored.contains(path) || !link.is_empty() && names.contains(split(target).1);
            if let Some(package) = shipped.get(path) {
                files.push(format!("the upgrade loses {path}, which the new release has in {package}"));
            } else if !previous.contains(path) && !is_incidental && has_purpose {
                let what = match link {
                    "" => format!("the file {path}"),
                    _ if link.starts_with("/etc/alternatives/") => {
                        format!("the alternative {path} for {target}")
                    }
                    _ => format!("the link {path} to {target}"),
                };
                scripted
                    .push(format!("the upgrade loses {what}, which a script of the previous release made"));
            }
        }
        [scripted, files].concat()
    }

    /// A library is known by its stem and its folder's name, which outlast a new soname and a new prefix.
    fn cache_entries(&self, survey: &Survey, previous: &HashSet<String>) -> Vec<String> {
        let identity = |folder: &str, soname: &str| {
            (split(folder).1.to_owned(), soname.split(".so").next().unwrap_or(soname).to_owned())
        };
        let folders: HashSet<_> = previous.iter().map(|path| split(path).0).collect();
        let cached =
            survey.was_cached.iter().map(|path| split(path)).filter(|(folder, _)| folders.contains(folder));
        let cached: HashSet<_> = cached.map(|(folder, soname)| identity(folder, soname)).collect();
        let lost = self.upgraded.iter().flat_map(|package| &package.binaries).filter_map(|(path, facts)| {
            let (path, soname) = (absolute(path), facts.soname.as_deref()?);
            let was_cached = cached.contains(&identity(split(&path).0, soname));
            let is_cached = survey.is_cached.contains(soname) && survey.stays_cached.contains(soname);
            (was_cached && !is_cached).then(|| {
                format!("the upgrade takes {soname} out of the loader's cache, though the release has {path}")
            })
        });
        lost.collect()
    }
}

impl<'a> Survey<'a> {
    fn parse(result: &'a str) -> Self {
        let mut survey = Self::default();
        for (word, first, second, third) in result.split('\0').tuples() {
            match word {
                "gone" => survey.gone.push((first, second, third)),
                "anchored" => survey.anchored.extend([first]),
                "was-cached" => survey.was_cached.push(second),
                "is-cached" => survey.is_cached.extend([first]),
                _ => survey.stays_cached.extend([first]),
            }
        }
        survey
    }
}

/// The package of each file.
fn owners(packages: &Packages) -> HashMap<String, &str> {
    packages.iter().flat_map(|package| package.files().map(|path| (absolute(path), package.name()))).collect()
}

/// As a root with a merged /usr lists it.
fn absolute(path: &TreePath) -> String {
    let is_merged = ["bin/", "sbin/", "lib/", "lib64/"].iter().any(|top| path.as_str().starts_with(top));
    format!("{}/{path}", if is_merged { "/usr" } else { "" })
}

/// The folder and the file name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
