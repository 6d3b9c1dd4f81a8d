//! Whether the loader resolves every library of every program and library, each from where it should.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rpath_fixer::{ElfFacts, ElfKind};

use super::{Findings, Placement, needs_a_base};
use crate::verify::known;
use crate::verify::packages::{Set, Subject};
use crate::verify::roots::{debian_choices, soname_of};
use crate::verify::sandbox::{Step, zero_terminated};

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
    pub subject: Arc<Subject>,
    /// What is installed with it, and where.
    pub company: Vec<(Arc<Subject>, Placement)>,
    pub placement: Placement,
    /// In a stand-in, rpm and dnf have brought libraries along, so finding one proves nothing.
    pub must_declare: bool,
    pub has_rest_of_rocm: bool,
}

/// What the loader said of one file.
#[derive(Default)]
struct Trace<'a> {
    found: HashMap<&'a str, &'a str>,
    missing: Vec<&'a str>,
    undefined: Vec<&'a str>,
    complaints: Vec<&'a str>,
    refused: bool,
}

impl Trace<'_> {
    /// All that is wrong, but for missing libraries.
    fn report(&self, path: &str, facts: &ElfFacts, findings: &mut Findings) {
        findings.faults.extend(self.complaints.iter().map(|line| format!("{path} does not load: {line}")));
        if self.refused && self.complaints.is_empty() {
            findings.faults.push(format!("the loader fails on {path}"));
        }
        if let (Some(first), true) = (self.undefined.first(), self.missing.is_empty()) {
            let more = Some(self.undefined.len() - 1).filter(|more| *more > 0);
            let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
            // A library may be a plug-in, which gets them from the program that loads it.
            let list =
                if facts.kind == ElfKind::Executable { &mut findings.faults } else { &mut findings.warnings };
            list.push(format!("{path} uses the undefined symbol {first}{more}"));
        }
    }
}

impl Loads {
    pub fn step(&self) -> Step {
        let binaries = self.subject.binaries.iter();
        let words = binaries
            .flat_map(|(path, it)| [self.placement.of(path), it.interpreter.clone().unwrap_or_default()]);
        Step::new(["loads"]).input(zero_terminated(words))
    }

    pub fn judge(&self, result: &str) -> Findings {
        let (traces, shipped, declared) = (traces(result), self.shipped(), self.declared());
        let real: HashMap<_, _> =
            result.lines().filter_map(|it| it.strip_prefix("real ")?.split_once('\t')).collect();
        let ours: HashSet<_> =
            self.company.iter().flat_map(|(it, at)| it.files().map(|path| at.of(path))).collect();
        let ours: HashSet<_> = ours.iter().map(|path| merged(path)).collect();
        let mut findings = Findings::default();
        for (path, facts) in &self.subject.binaries {
            let path = self.placement.of(path);
            let Some(trace) = traces.get(path.as_str()) else {
                findings.faults.push(format!("{path} was not traced"));
                continue;
            };
            findings.faults.extend(trace.missing.iter().map(|soname| {
                if known::is_rocm(soname) && !self.has_rest_of_rocm && !shipped.contains_key(soname) {
                    format!("{path} {}", needs_a_base(soname))
                } else {
                    format!("{path} needs {soname}, which the loader does not find")
                }
            }));
            trace.report(&path, facts, &mut findings);
            for (soname, from) in
                facts.needed.iter().filter_map(|it| Some((it, *trace.found.get(it.as_str())?)))
            {
                let real = real.get(from).unwrap_or(&from);
                if ours.contains(merged(real)) || ours.contains(merged(from)) {
                    continue;
                }
                if let Some(own) = shipped.get(soname.as_str()) {
                    findings.faults.push(format!("{path} loads {soname} from {real}, and not from {own}"));
                } else if self.must_declare && is_system(real) && !declared(soname) {
                    findings
                        .faults
                        .push(format!("{path} needs {soname}, which the package does not require"));
                }
            }
        }
        findings
    }

    /// The libraries that are meant for the subject's files: its own, and the public ones of its company.
    fn shipped(&self) -> HashMap<&str, String> {
        let mut shipped = HashMap::new();
        for (package, placement) in &self.company {
            let is_public = |folder: &str| matches!(folder, "lib" | "lib64") || folder.contains("-linux-");
            for (path, facts) in &package.binaries {
                let folder = path.parent().unwrap_or_default();
                if Arc::ptr_eq(package, &self.subject) || is_public(folder.file_name()) {
                    shipped.extend(facts.soname.as_deref().map(|soname| (soname, placement.of(path))));
                }
            }
        }
        shipped
    }

    /// Whether a system library is required, by its soname or by its package's name.
    fn declared(&self) -> impl Fn(&str) -> bool {
        let company: Set = self.company.iter().map(|(package, _)| package.clone()).collect();
        let mut names = HashSet::new();
        for target in company.outside_needs().into_iter().flat_map(|need| &need.0) {
            match soname_of(&target.name) {
                Some(soname) => names.extend([soname.to_owned()]),
                None => names
                    .extend(debian_choices(&target.name).unwrap_or_default().split('|').map(String::from)),
            }
        }
        move |soname| {
            let packages = known::debian_choices(soname);
            IN_EVERY_ROOT.iter().any(|start| soname.starts_with(start))
                || names.contains(soname)
                || packages.is_some_and(|packages| packages.split('|').any(|package| names.contains(package)))
        }
    }
}

/// The same for `/lib/x` and `/usr/lib/x`, which most systems have merged.
fn merged(path: &str) -> &str {
    path.strip_prefix("/usr").unwrap_or(path)
}

fn is_system(path: &str) -> bool {
    merged(path).starts_with("/lib")
}

fn traces(result: &str) -> HashMap<&str, Trace<'_>> {
    let (mut traces, mut file) = (HashMap::<_, Trace>::new(), "");
    for line in result.lines().filter(|line| !line.starts_with("real ")) {
        file = line.strip_prefix("file ").unwrap_or(file);
        let trace = traces.entry(file).or_default();
        if let Some((soname, answer)) = line.strip_prefix('\t').and_then(|line| line.split_once(" => ")) {
            match answer.rsplit_once(" (0x") {
                Some((path, _)) => drop(trace.found.insert(soname, path)),
                None if trace.missing.contains(&soname) => {}
                None => trace.missing.push(soname),
            }
        } else if let Some((symbol, user)) =
            line.strip_prefix("undefined symbol: ").and_then(|it| it.split_once('\t'))
        {
            // The interpreter provides Python's own to its modules.
            let is_pythons = symbol.trim_start_matches('_').starts_with("Py");
            trace.undefined.extend((user == format!("({file})") && !is_pythons).then_some(symbol));
        } else if line == "refused" {
            trace.refused = true;
        } else if ["' not found", "error while loading", "env: "].iter().any(|it| line.contains(it)) {
            let complaint = line.strip_prefix(file).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(line);
            trace
                .complaints
                .extend((!line.contains("weak version") && !line.starts_with("file ")).then_some(complaint));
        }
    }
    traces
}
