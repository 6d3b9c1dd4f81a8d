//! On random series of trees, an upgrade gives what a fresh install does, and a removal gives back the start.

use std::collections::BTreeMap;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use super::lab::{Lab, widget};
use super::previous::pack;
use crate::support::{Root, Run};

const PACKAGES: [&str; 3] = ["widget", "widget-a", "widget-b"];

#[derive(Clone, Debug)]
enum Kind {
    File,
    Config,
    /// To one of the files, or to a folder that holds one.
    Link(Index, Index),
}

/// So few names are drawn that most paths change their type or their package.
type Tree = Vec<(Vec<&'static str>, Kind, &'static str)>;

fn tree() -> impl Strategy<Value = Tree> {
    let below = prop::collection::vec(select(&["a", "b c"]), 1..4);
    let path = (select(&["lib", "share"]), below).prop_map(|(top, below)| [vec![top], below].concat());
    let link = any::<(Index, Index)>().prop_map(|(file, depth)| Kind::Link(file, depth));
    prop::collection::vec(
        (path, prop_oneof![Just(Kind::File), Just(Kind::Config), link], select(&PACKAGES)),
        2..9,
    )
}

/// Makes the folder `tree`, and returns its manifest.
fn make(lab: &Lab, tree: &Tree, version: usize) -> String {
    let mut leaves = vec![(vec!["lib", "main"], Kind::File, PACKAGES[0])];
    for leaf in tree {
        if !leaves.iter().any(|(other, ..)| other.starts_with(&leaf.0) || leaf.0.starts_with(other)) {
            leaves.push(leaf.clone());
        }
    }
    let files = leaves.iter().filter(|(_, kind, _)| !matches!(kind, Kind::Link(..))).collect_vec();
    let (mut script, mut packages) = ("rm -rf tree\n".to_owned(), BTreeMap::<_, [Vec<String>; 2]>::new());
    for (number, (names, kind, package)) in leaves.iter().enumerate() {
        let path = names.join("/");
        script += &format!("put 'tree/{path}' '{version}{}'\n", "x".repeat(number));
        if let Kind::Link(file, depth) = kind {
            let file = &file.get(&files).0;
            let target = "../".repeat(names.len() - 1) + &file[..=depth.index(file.len())].join("/");
            script += &format!("ln -sf '{target}' 'tree/{path}'\n");
        }
        let [claims, configs] = packages.entry(*package).or_default();
        configs.extend(matches!(kind, Kind::Config).then(|| path.clone()));
        claims.push(path);
    }
    lab.sh(&script);
    let table = |(name, [claims, configs]): (&str, [Vec<String>; 2])| {
        let more = if name == PACKAGES[0] { "rest = true" } else { "depends = ['widget']" };
        format!(
            "[[project.package]]\nname = '{name}'\nfiles = {claims:?}\nconfig-files = {configs:?}\n{more}\n"
        )
    };
    widget(&packages.into_iter().map(table).join(""))
}

fn upgrades_equal_fresh_installs(suite: &str, cases: u32) {
    let config =
        ProptestConfig { cases, max_shrink_iters: 0, failure_persistence: None, ..Default::default() };
    let case = ([tree(), tree(), tree()], select(&["none", "classic", "therock"]), select(&["-s", "-r"]));
    let outcome = TestRunner::new(config).run(&case, |(trees, layout, order)| {
        let (lab, mut formats) = (Lab::new(""), vec!["deb", "rpm"]);
        for (tree, version) in trees.iter().zip(1..) {
            let mut command = pack(&lab, &make(&lab, tree, version), version);
            let output = command.args(["--allow", "upgrade-through-link", "--verbose"]).succeeds();
            // What rocpack refuses is not tried, but plain rpm can do what dnf cannot.
            if output.stderr.contains("dnf would take") {
                lab.write("untestable", "");
            }
            for (format, refusal) in [("deb", "purging widget"), ("rpm", "rpm would take")] {
                formats.retain(|it| *it != format || !output.stderr.contains(refusal));
            }
        }
        let formats = formats.join(" ");
        let script = format!(
            r#"layout {layout}; start=$(state); ORDER={order}
            for format in {formats}; do
              use $format
              install 3; fresh=$(state); remove; unchanged "$start"
              for old in 1 '1 2'; do
                for version in $old 3; do install $version; done
                unchanged "$fresh"; remove; unchanged "$start"
              done
            done"#
        );
        lab.root_of(suite, &script);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn an_upgrade_equals_a_fresh_install() {
    upgrades_equal_fresh_installs(Root::SUITE, 4);
}

#[test]
fn slow_many_upgrades_equal_fresh_installs() {
    upgrades_equal_fresh_installs(Root::SUITE, 40);
}

#[test]
fn slow_upgrades_by_other_versions_of_dpkg_and_rpm_equal_fresh_installs() {
    for suite in ["bullseye", "trixie", "testing"] {
        upgrades_equal_fresh_installs(suite, 5);
    }
}
