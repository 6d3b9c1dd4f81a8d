//! What dpkg and rpm say of a package.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::{Run, Scratch};

const DEB_RELATIONS: [&str; 9] = [
    "Pre-Depends",
    "Depends",
    "Recommends",
    "Suggests",
    "Enhances",
    "Provides",
    "Conflicts",
    "Breaks",
    "Replaces",
];
const RPM_RELATIONS: [&str; 7] =
    ["requires", "recommends", "suggests", "enhances", "provides", "conflicts", "obsoletes"];

#[derive(Debug)]
pub struct Facts {
    pub version: String,
    pub summary: String,
    /// All but folders, as `PATH` or `PATH -> TARGET`.
    pub files: BTreeSet<String>,
    /// By kind.
    pub relations: BTreeMap<&'static str, Vec<String>>,
    /// By hook.
    pub scripts: BTreeMap<&'static str, String>,
    pub triggers_ldconfig: bool,
}

/// The packages in a folder whose names end in `.extension`, by name.
pub fn read(scratch: &Scratch, folder: &str, extension: &str) -> BTreeMap<String, Facts> {
    let files = walkdir::WalkDir::new(scratch.path(folder))
        .max_depth(1)
        .into_iter()
        .map(|it| it.unwrap().into_path());
    let of_one = if extension == "deb" { of_deb } else { of_rpm };
    files
        .filter(|file| file.extension() == Some(extension.as_ref()))
        .map(|file| of_one(scratch, &file))
        .collect()
}

fn of_deb(scratch: &Scratch, file: &Path) -> (String, Facts) {
    let ask = |option, rest: &[&str]| {
        scratch.command("dpkg-deb").arg(option).arg(file).args(rest).succeeds().stdout
    };
    let field = |name| ask("--field", &[name]).lines().next().unwrap_or_default().to_owned();
    let (listing, members) = (ask("--contents", &[]), ask("--info", &[]));
    let files = listing.lines().filter(|line| !line.starts_with('d')).map(|line| {
        let (_, path) = line.split_once(" ./").unwrap();
        format!("/{}", path.split(" link to ").next().unwrap())
    });
    let list =
        |name| field(name).split(',').map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect();
    let hooks = ["preinst", "postinst", "prerm", "postrm"]
        .into_iter()
        .filter(|hook| members.contains(&format!(" {hook} ")));
    let facts = Facts {
        version: field("Version"),
        summary: field("Description"),
        files: files.collect(),
        relations: DEB_RELATIONS.map(|name| (name, list(name))).into(),
        scripts: hooks.map(|hook| (hook, ask("--info", &[hook]))).collect(),
        triggers_ldconfig: members.contains(" triggers ")
            && ask("--info", &["triggers"]).contains("ldconfig"),
    };
    (field("Package"), facts)
}

fn of_rpm(scratch: &Scratch, file: &Path) -> (String, Facts) {
    let ask = |option: &str| scratch.command("rpm").args(["-qp", option]).arg(file).succeeds().stdout;
    let query = |format: &str| ask(&format!("--queryformat={format}"));
    let listing = query("[%{FILEMODES:perms} %{FILENAMES} -> %{FILELINKTOS}\n]");
    let files = listing.lines().filter(|line| !line.starts_with('d'));
    let scripts = ["PREIN", "POSTIN", "PREUN", "POSTUN", "POSTTRANS"]
        .map(|hook| (hook, query(&format!("%|{hook}?{{%{{{hook}}}}}|"))));
    // rpmbuild requires an interpreter even for an empty script. The scripts themselves are compared.
    let list = |name| {
        let lines = ask(&format!("--{name}"));
        let kinds = if name == "requires" { query("[%{REQUIREFLAGS:deptype}\n]") } else { String::new() };
        let mut kinds = kinds.lines();
        lines
            .lines()
            .filter(|_| !kinds.next().is_some_and(|it| it.contains("interp")))
            .map(str::to_owned)
            .collect()
    };
    let facts = Facts {
        version: query("%{EVR}"),
        summary: query("%{SUMMARY}"),
        files: files
            .map(|line| line.split_once(' ').unwrap().1.trim_end_matches(" -> ").to_owned())
            .collect(),
        relations: RPM_RELATIONS.map(|name| (name, list(name))).into(),
        scripts: scripts.into_iter().filter(|(_, text)| !text.trim().is_empty()).collect(),
        triggers_ldconfig: false,
    };
    (query("%{NAME}"), facts)
}
