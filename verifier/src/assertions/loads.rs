//! Whether the loader resolves every library of every program and library, each from where it should.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use formats::model::Format;
use itertools::Itertools;
use regex::regex;
use rocpack_core::TreePath;
use sandbox::{Step, zero_terminated};

use super::trace::Traces;
use super::{Findings, Placement, gpu_code, needs_a_base};
use crate::names;
use crate::packages::{Packages, TestPackage};

/// The starts of the sonames that a system cannot run rpm and dnf without.
const IN_EVERY_ROOT: [&str; 11] = [
    "ld-linux",
    "libc.so",
    "libm.so",
    "libmvec.so",
    "libdl.so",
    "libpthread.so",
    "librt.so",
    "libutil.so",
    "libresolv.so",
    "libgcc_s.so",
    "libstdc++.so",
];

#[derive(Clone)]
pub struct Loads {
    pub package: Arc<TestPackage>,
    /// What is installed with it, and where.
    pub closure: Vec<(Arc<TestPackage>, Placement)>,
    pub placement: Placement,
    /// All installed packages that have split binaries or their archives, and where.
    pub with_kpack_files: Vec<(Arc<TestPackage>, Placement)>,
    /// In a stand-in, rpm and dnf have brought libraries along, so finding one proves nothing.
    pub must_declare: bool,
    pub has_rest_of_rocm: bool,
}

/// Where libraries should come from.
struct Expected<'a> {
    packages: Packages,
    /// The files of the closure, as [`merged`] spells them.
    ours: HashSet<String>,
    /// By soname.
    shipped: HashMap<&'a str, String>,
    /// Only where a system library must be declared.
    declared: Option<HashSet<String>>,
}

impl Loads {
    pub fn step(&self) -> Step {
        let words = self.package.binaries.iter().flat_map(|(path, facts)| {
            [self.placement.of(path), facts.interpreter.clone().unwrap_or_default()]
        });
        Step::new(["loads"]).input(zero_terminated(words))
    }

    pub fn evaluate(&self, result: &str) -> Findings {
        let (traces, expected) = (Traces::parse(result), self.expected());
        let mut findings = gpu_code::check(&self.package, &self.with_kpack_files);
        let for_absent_pythons = self.for_absent_pythons(&traces);
        for (path, facts) in
            self.package.binaries.iter().filter(|(path, _)| !for_absent_pythons.contains(path))
        {
            let path = self.placement.of(path);
            let Some(trace) = traces.of_file.get(path.as_str()) else {
                findings.faults.push(format!("{path} was not traced"));
                continue;
            };
            // A library that a wheel bundles may count on the module that loads it, or on another wheel, to find others.
            let is_bundled = self.package.format == Format::Wheel
                && !facts.is_program
                && facts.soname.is_some()
                && !self.package.is_indexed();
            let is_wheels = |soname: &&&str| is_bundled && expected.has_file(soname);
            let missing = trace
                .missing
                .iter()
                .filter(|soname| !is_wheels(soname))
                .map(|soname| self.why_missing(soname, &expected));
            let mut faults: Vec<_> = missing.chain(trace.refusals()).collect();
            match facts.is_program {
                true => faults.extend(trace.undefined_symbols()),
                // It may be a plug-in, which gets them from the program that loads it.
                false => findings
                    .warnings
                    .extend(trace.undefined_symbols().map(|warning| format!("{path} {warning}"))),
            }
            faults.extend(facts.needed.iter().filter_map(|soname| {
                let found = trace.found.get(soname.as_str())?;
                expected.wrong_source(soname, found, traces.real_path(found))
            }));
            findings.faults.extend(faults.iter().map(|fault| format!("{path} {fault}")));
        }
        findings
    }

    /// A file that is built once for each of several Pythons need load only with those that the root has.
    fn for_absent_pythons(&self, traces: &Traces) -> HashSet<&TreePath> {
        let builds = self.package.binaries.iter().filter_map(|(path, facts)| {
            let (soname, version) = facts.needed.iter().find_map(|soname| {
                Some((soname.as_str(), regex!(r"^libpython(3\.\d+)").captures(soname)?.get(1)?.as_str()))
            })?;
            let is_absent = traces.of_file.get(self.placement.of(path).as_str())?.missing.contains(&soname);
            let unversioned = path.as_str().replace(version, "").replace(&version.replace('.', ""), "");
            Some((unversioned, (path, is_absent)))
        });
        let usable = builds
            .into_group_map()
            .into_values()
            .filter(|builds| builds.iter().any(|(_, is_absent)| !is_absent));
        usable.flatten().filter_map(|(path, is_absent)| is_absent.then_some(path)).collect()
    }

    fn why_missing(&self, soname: &str, expected: &Expected) -> String {
        if names::is_rocm(soname) && !self.has_rest_of_rocm && !expected.shipped.contains_key(soname) {
            needs_a_base(soname)
        } else {
            format!("needs {soname}, which the loader does not find")
        }
    }

    fn expected(&self) -> Expected<'_> {
        let paths = self.closure.iter().flat_map(|(package, placement)| {
            package.files().map(|path| merged(&placement.of(path)).to_owned())
        });
        let packages: Packages = self.closure.iter().map(|(package, _)| package.clone()).collect();
        let declared = self.must_declare.then(|| Self::declared(&packages));
        Expected { packages, ours: paths.collect(), shipped: self.shipped(), declared }
    }

    /// The libraries that are meant for the package's files: its own, and the public ones of its closure.
    fn shipped(&self) -> HashMap<&str, String> {
        let mut shipped = HashMap::new();
        for (member, placement) in &self.closure {
            let is_public = |folder: &str| matches!(folder, "lib" | "lib64") || folder.contains("-linux-");
            for (path, facts) in &member.binaries {
                let folder = path.parent().unwrap_or_default();
                if Arc::ptr_eq(member, &self.package) || is_public(folder.file_name()) {
                    shipped.extend(facts.soname.as_deref().map(|soname| (soname, placement.of(path))));
                }
            }
        }
        shipped
    }

    /// The sonames that its closure requires, and the Debian packages for the other requirements.
    fn declared(closure: &Packages) -> HashSet<String> {
        let spell = |name| names::soname_of(name).map(String::from).or_else(|| closure.debs_of(name));
        let choices: Vec<_> = closure.outside_names().filter_map(spell).collect();
        choices.iter().flat_map(|choices| choices.split('|')).map(String::from).collect()
    }
}

impl Expected<'_> {
    /// `found` is where the loader takes `soname` from, and `real` is where that leads.
    fn wrong_source(&self, soname: &str, found: &str, real: &str) -> Option<String> {
        if self.ours.contains(merged(real)) || self.ours.contains(merged(found)) {
            return None;
        }
        match self.shipped.get(soname) {
            Some(own) => Some(format!("loads {soname} from {real}, and not from {own}")),
            None => (is_system(real) && !self.may_use(soname))
                .then(|| format!("needs {soname}, which the package does not require")),
        }
    }

    fn has_file(&self, name: &str) -> bool {
        self.packages.iter().flat_map(|package| package.binaries.keys()).any(|path| path.file_name() == name)
    }

    fn may_use(&self, soname: &str) -> bool {
        let Some(declared) = &self.declared else { return true };
        IN_EVERY_ROOT.iter().any(|start| soname.starts_with(start))
            || declared.contains(soname)
            || self
                .packages
                .debs_of(soname)
                .is_some_and(|packages| packages.split('|').any(|package| declared.contains(package)))
    }
}

/// The same for `/lib/x` and `/usr/lib/x`, which most systems have merged.
fn merged(path: &str) -> &str {
    path.strip_prefix("/usr").unwrap_or(path)
}

fn is_system(path: &str) -> bool {
    merged(path).starts_with("/lib")
}
