//! The packages of a project that has no package tables.

use std::collections::HashSet;

use components::scan::Tree;
use components::split::{Globs, Staged};
use components::{Prefix, TreePath};

use super::{PackageSpec, ProjectSpec, Varying};
use crate::model::Relation;

/// A compiler's own headers and runtimes, as in `lib/clang`, are no development files: it needs them to run.
const DEVEL: [&str; 6] = [
    "{,lib/llvm/}include",
    "{lib,lib64,lib/*-linux-gnu,lib/llvm/lib,share}/{cmake,pkgconfig}",
    "{lib,lib64,lib/*-linux-gnu,lib/llvm/lib}/*.{a,la}",
    "share/*/cmake",
    "share/aclocal",
    "cmake",
];
const TESTS: [&str; 3] =
    ["{,bin/,libexec/*/,share/*/}{test,tests}", "share/*-tests", "bin/*[-_]{test,tests}"];
const DOC: [&str; 1] = ["share/{doc,html,info}"];
const LICENSES: [&str; 1] = ["share/doc/*/{LICEN[CS]E*,COPYING*,NOTICE*,copyright}"];

pub fn packages(project: &ProjectSpec, stages: &[Staged], prefix: &Prefix) -> Vec<PackageSpec> {
    let name = &project.name;
    let runtime = PackageSpec {
        name: name.clone(),
        rest: !stages.is_empty(),
        optional: project.split,
        ..PackageSpec::default()
    };
    if !project.split {
        return vec![runtime];
    }
    let globs = |patterns: Vec<&str>| Globs::new(patterns).expect("the conventional globs are valid");
    let part = |suffix, files, exclude| PackageSpec {
        name: name.with_suffix(suffix),
        files: globs(files),
        exclude: globs(exclude),
        optional: true,
        ..PackageSpec::default()
    };
    let on_runtime = vec![Varying::everywhere(Relation::on(name.as_str()))];
    let name_links: Vec<_> = stages.iter().flat_map(|stage| name_links(&stage.tree, prefix)).collect();
    let devel_files = DEVEL.into_iter().chain(name_links.iter().map(String::as_str)).collect();
    let devel = PackageSpec {
        rename: Varying::default().with("deb", &name.with_suffix("-dev")).unwrap_or_default(),
        depends: on_runtime.clone(),
        ..part("-devel", devel_files, DOC.to_vec())
    };
    let tests =
        PackageSpec { depends: on_runtime, ..part("-tests", TESTS.to_vec(), [&DEVEL[..], &DOC].concat()) };
    vec![runtime, devel, tests, part("-doc", DOC.to_vec(), LICENSES.to_vec())]
}

/// Globs of the `libx.so` links that only a linker opens.
fn name_links(tree: &Tree, prefix: &Prefix) -> Vec<String> {
    let needed: HashSet<&str> = tree
        .iter()
        .filter_map(|(_, entry)| entry.elf())
        .flat_map(|it| &it.needed)
        .map(String::as_str)
        .collect();
    let is_name_link = |path: &TreePath| {
        let soname = tree.follow(path.as_str()).and_then(|(_, library)| library.elf()?.soname.as_deref());
        soname.is_some_and(|soname| soname != path.file_name()) && !needed.contains(path.file_name())
    };
    // A link in a private folder is there for `dlopen`.
    let public = Globs::new(["{lib,lib64,lib/*-linux-gnu}/lib*.so"]).expect("a valid glob");
    tree.iter()
        .filter(|(path, entry)| {
            entry.link_target().is_some() && public.matches_installed(path, prefix) && is_name_link(path)
        })
        .filter_map(|(path, _)| {
            Some(globset::escape(path.strip_prefix(prefix.below_root())?.as_str()).replace('\\', r"\\"))
        })
        .collect()
}
