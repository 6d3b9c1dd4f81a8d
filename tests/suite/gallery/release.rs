//! Takes Debian's sources through `init` and `release`, with no edit between, and has CPack judge the result.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use super::{differences, facts};
use crate::support::{Run, Scratch, checkout};

const SUITE: &str = "trixie";

#[derive(Clone, Copy, Default)]
pub struct Release<'a> {
    /// Source packages, each perhaps with the folder in it that holds `CMakeLists.txt`.
    pub sources: &'a [&'a str],
    pub init_options: &'a str,
    pub release_options: &'a str,
    /// The project's own defects, as `--waive` takes them.
    pub defects: &'a [&'a str],
}

impl Release<'_> {
    /// Leaves the verified packages in `out`.
    pub fn run(&self) -> Scratch {
        let scratch = Scratch::new();
        self.sources.iter().for_each(|source| unpack(&scratch, source.split('/').next().unwrap()));
        scratch.rocpack(&format!("init {} {}", self.sources.join(" "), self.init_options)).succeeds();
        let mut release = scratch
            .rocpack(&format!("release --json --strict --format deb,rpm,tgz,stgz {}", self.release_options));
        release.args(self.waivers()).succeeds();
        // What a build wrote into its sources went to a copy, and CPack looks for it in the originals.
        for source in self.sources {
            scratch.sh(&format!(
                "for copy in .rocpack/builds/default/*/source/{{$(basename {source}),${{PWD##*/}}/{source}}}; do
                     if [[ -d $copy ]]; then cp -a $copy/. {source}; fi
                 done"
            ));
        }
        scratch
    }

    /// For a project that makes DEBs and RPMs with CPack.
    pub fn matches_cpack(&self) -> Scratch {
        let scratch = self.run();
        for (project, prefix) in projects(&scratch) {
            scratch.sh(&format!(
                "(cd .rocpack/builds/default/{project}/build; cpack -G 'DEB;RPM' -B \"$OLDPWD/cpack-work\" -D CPACK_PACKAGING_INSTALL_PREFIX={prefix})
                 mkdir -p cpack; find cpack-work -name '*.deb' -o -name '*.rpm' | xargs -n1 cp -t cpack; rm -r cpack-work"
            ));
        }
        let [debs, rpms] = ["deb", "rpm"].map(|format| facts::read(&scratch, "cpack", format));
        assert!(!debs.is_empty() && !rpms.is_empty(), "CPack wrote no packages");
        let summaries = debs.values().chain(rpms.values()).map(|facts| facts.summary.as_str()).collect();
        let found = [("deb", &debs), ("rpm", &rpms)].into_iter().flat_map(|(format, theirs)| {
            let found = differences::of_packages(theirs, &facts::read(&scratch, "out", format), &summaries);
            found.into_iter().map(move |difference| format!("{format}: {difference}"))
        });
        assert_eq!(found.collect_vec(), [""; 0]);

        scratch
            .rocpack(&format!(
                "verify out --previous cpack --scenario upgrade --strict {}",
                self.base_option()
            ))
            .succeeds();
        self.defects.iter().for_each(|defect| self.cpack_shares(&scratch, defect));
        scratch
    }

    /// For a project that does not: our packages hold what a plain install has.
    pub fn matches_install(&self) {
        let scratch = self.run();
        let (project, _) = projects(&scratch).into_iter().exactly_one().unwrap();
        let installed = scratch.sh(&format!(
            "DESTDIR=$PWD/installed cmake --install .rocpack/builds/default/{project}/build >&2
             find installed -type f -printf '/%P\\n' -o -type l -printf '/%P -> %l\\n'"
        ));
        let installed = installed.stdout.lines().map(str::to_owned).collect();
        for format in ["deb", "rpm"] {
            let packaged = facts::read(&scratch, "out", format).into_values().flat_map(|facts| facts.files);
            assert_eq!(differences::of_files(&installed, &packaged.collect()), [""; 0], "{format}");
        }
    }

    fn waivers(&self) -> impl Iterator<Item = String> {
        self.defects.iter().map(|defect| format!("--waive={defect}"))
    }

    fn base_option(&self) -> String {
        let words = shlex::split(self.init_options).unwrap();
        words.into_iter().find(|word| word.starts_with("--base=")).unwrap_or_default()
    }

    /// A waiver is only for a defect of the project's own, and CPack's packages have those too.
    fn cpack_shares(&self, scratch: &Scratch, defect: &str) {
        let scenario = defect.split([':', '=']).nth(1).unwrap();
        let options = format!("--json --format deb --scenario {scenario} {}", self.base_option());
        let mut verify = scratch.rocpack(&format!("verify cpack {options}"));
        let report = verify.arg(format!("--waive={defect}")).output().unwrap().stdout;
        let report: Value = serde_json::from_slice(&report).unwrap();
        assert!(report.to_string().contains(r#""outcome":"waived""#), "CPack's lack {defect}: {report}");
    }
}

/// The tests change the sources, so each gets a copy.
fn unpack(scratch: &Scratch, package: &str) {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("debian-sources");
    scratch.command(checkout("tests/get-source.sh")).arg(&cache).args([SUITE, package]).succeeds();
    scratch.command("cp").arg("-a").arg(cache.join(SUITE).join(package)).arg(".").succeeds();
}

/// The name and the prefix of each project in `out`.
fn projects(scratch: &Scratch) -> BTreeSet<(String, String)> {
    let index: Value = serde_json::from_str(&scratch.read("out/release.json")).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    index["artifacts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (text(&it["project"]), text(&it["prefix"])))
        .collect()
}
