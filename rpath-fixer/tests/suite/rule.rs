//! The resolver and the rule, on trees that exist only as values.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use rpath_fixer::{
    Dependent, ElfFacts, ElfKind, InstalledFile, Machine, Owner, Resolver, Rule, RunPath, Tag, normalize,
};

use crate::bad_input::seeded;

fn project(name: &str) -> Owner {
    Owner::Project(name.into())
}

fn library() -> ElfFacts {
    ElfFacts::new(ElfKind::Library, Machine::X86_64)
}

fn needing(needed: &[&str], old: &str) -> ElfFacts {
    let needed = needed.iter().map(|&name| name.into()).collect();
    ElfFacts { needed, run_path: Some(RunPath::parse(Tag::Runpath, old)), ..library() }
}

fn resolver(libraries: &[(&str, Owner)]) -> Resolver {
    let mut resolver = Resolver::new("/opt/rocm");
    libraries.iter().for_each(|(path, owner)| resolver.add_file(path, &library(), owner));
    resolver
}

fn run_path(rule: &Rule, names: &[PathBuf], facts: &ElfFacts) -> RunPath {
    let paths = names.iter().map(|name| rule.resolver.prefix().join(name)).collect();
    let (facts, owner) = (facts.clone(), &project("own"));
    let file = InstalledFile { paths, facts, owner, is_privileged: false, is_kept: false, extra: vec![] };
    rule.decide(&[file]).remove(0).unwrap().unwrap().run_path
}

fn decide(rule: &Rule, name: &str, facts: &ElfFacts) -> String {
    run_path(rule, &[name.into()], facts).to_string()
}

#[test]
fn a_standard_folder_does_not_hide_a_plugin() {
    let resolver = resolver(&[("lib/libp.so", project("own")), ("lib/plugins/libp.so", project("own"))]);
    let facts = ElfFacts { calls_dlopen: true, ..needing(&[], "/opt/rocm/lib/plugins") };
    assert_eq!(
        decide(&Rule::new(&resolver), "lib/liby.so", &facts),
        "$ORIGIN/plugins:$ORIGIN:$ORIGIN/llvm/lib"
    );
}

#[test]
fn the_own_copy_comes_before_the_releases_and_that_before_the_bases() {
    let mut libraries = vec![
        ("lib/libx.so", Owner::Base),
        ("lib64/libx.so", project("other")),
        ("lib/own/libx.so", project("own")),
    ];
    for expected in [
        "$ORIGIN/own:$ORIGIN:$ORIGIN/llvm/lib",
        "$ORIGIN/../lib64:$ORIGIN:$ORIGIN/llvm/lib",
        "$ORIGIN:$ORIGIN/llvm/lib",
    ] {
        assert_eq!(
            decide(&Rule::new(&resolver(&libraries)), "lib/liby.so", &needing(&["libx.so"], "")),
            expected
        );
        libraries.pop();
    }
}

#[test]
fn another_projects_private_copy_beats_the_bases_only_where_the_run_path_leads_to_it() {
    let resolver = resolver(&[("lib/libx.so", Owner::Base), ("lib/other/libx.so", project("other"))]);
    let given = |old| decide(&Rule::new(&resolver), "lib/liby.so", &needing(&["libx.so"], old));
    assert_eq!(given(""), "$ORIGIN:$ORIGIN/llvm/lib");
    assert_eq!(given("$ORIGIN/other"), "$ORIGIN/other:$ORIGIN:$ORIGIN/llvm/lib");
}

#[test]
fn among_equals_the_copy_that_the_file_loads_today_stays() {
    let resolver = resolver(&[("lib/libtbb.so", project("own")), ("lib/private/libtbb.so", project("own"))]);
    let facts = needing(&["libtbb.so"], "/opt/rocm/lib/private");
    assert_eq!(
        decide(&Rule::new(&resolver), "lib/liby.so", &facts),
        "$ORIGIN/private:$ORIGIN:$ORIGIN/llvm/lib"
    );
}

#[test]
fn symlinks_are_followed_and_loops_strays_and_other_machines_are_not_found() {
    let owner = project("own");
    let mut resolver = resolver(&[("lib/llvm/lib/libx.so.1.0", Owner::Base)]);
    resolver.add_file("lib/lib32.so", &ElfFacts::new(ElfKind::Library, Machine::I386), &owner);
    for (path, target) in [
        ("llvm", "lib/llvm"),
        ("lib/libx.so.1", "../llvm/lib/libx.so.1.0"),
        ("lib/libx.so", "/opt/rocm/lib/libx.so.1"),
        ("lib/libloop.so", "libloop.so"),
        ("lib/libstray.so", "../../lib/llvm/lib/libx.so.1.0"),
    ] {
        resolver.add_symlink(path, target, &owner);
    }
    let dependent = Dependent { path: Path::new("bin/x"), facts: &library(), owner: &owner };
    let found = resolver.resolve("libx.so", dependent).unwrap();
    assert_eq!((found.path, found.file), (Path::new("lib/libx.so"), Path::new("lib/llvm/lib/libx.so.1.0")));
    for name in ["libloop.so", "libstray.so", "lib32.so", "lib/libx.so"] {
        assert_eq!(resolver.resolve(name, dependent), None);
    }
}

#[test]
fn a_base_in_another_prefix_gets_absolute_entries() {
    let resolver = resolver(&[("lib/libhip.so", Owner::Base)]);
    let rule = Rule { base_prefix: Some(Path::new("/opt/base")), ..Rule::new(&resolver) };
    assert_eq!(
        decide(&rule, "lib/liby.so", &needing(&["libhip.so"], "/opt/base/plugins/")),
        "$ORIGIN:$ORIGIN/llvm/lib:/opt/base/lib:/opt/base/plugins"
    );
}

#[test]
fn old_entries_stay_or_go_by_where_they_lead() {
    let resolver = resolver(&[]);
    let dropped = [PathBuf::from("/opt"), PathBuf::from("/opt/rocm/build")];
    let rule = Rule { dropped_folders: &dropped, is_library: |_, _| true, ..Rule::new(&resolver) };
    let old = "/opt/src:/opt/rocm/build/lib:lib:.:${ORIGIN}/./a/:/opt/rocm/b:/opt/rocm-7/lib:/vendor:/later:$ORIGINAL";
    assert_eq!(
        decide(&rule, "lib/liby.so", &needing(&["libv.so"], old)),
        "$ORIGIN:$ORIGIN/llvm/lib:$ORIGIN/a:$ORIGIN/../b:/vendor"
    );
}

const FOLDERS: [&str; 5] = ["lib", "lib/llvm/lib", "lib/a", "libexec/b/c", "bin"];
const NAMES: [&str; 3] = ["libx.so", "liby.so", "libz.so"];
const OLD_ENTRIES: [&str; 8] = [
    "$ORIGIN",
    "$ORIGIN/../lib/a",
    "$ORIGIN/../../..",
    "/opt/rocm/lib/a",
    "/opt/rocm/bin",
    "/build",
    "",
    "$ORIGIN/a",
];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_library_is_reached_from_every_name_and_a_second_decision_is_the_same(
        copies in prop::collection::vec((select(&FOLDERS[..]), select(&NAMES[..]), any::<bool>()), 0..8),
        folders in subsequence(&FOLDERS[..], 1..=2),
        old in subsequence(&OLD_ENTRIES[..], 0..5).prop_shuffle(),
        calls_dlopen in any::<bool>(),
    ) {
        let owner = project("own");
        let mut resolver = resolver(&[]);
        for &(folder, name, is_own) in &copies {
            resolver.add_file(Path::new(folder).join(name), &library(), if is_own { &owner } else { &Owner::Base });
        }
        let paths: Vec<PathBuf> = folders.iter().map(|origin| Path::new(origin).join("file")).collect();
        let mut facts = ElfFacts { calls_dlopen, ..needing(&NAMES, &old.join(":")) };
        let first = run_path(&Rule::new(&resolver), &paths, &facts);
        for origin in folders {
            for (_, name, _) in &copies {
                let leads_to_it = |entry: &String| {
                    let path = normalize(format!("{}/{name}", entry.replace("$ORIGIN", origin).trim_start_matches("/opt/rocm/")));
                    resolver.library_at(&path, Machine::X86_64).is_some()
                };
                prop_assert!(first.entries.iter().any(leads_to_it), "{name} from {origin}: {first}");
            }
        }
        facts.run_path = Some(first.clone());
        prop_assert_eq!(run_path(&Rule::new(&resolver), &paths, &facts), first);
    }
}
