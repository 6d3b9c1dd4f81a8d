//! The packages of a project that has no package tables.

use std::collections::HashSet;

use components::scan::Entry;
use components::split::{Layout, PackageId, Staged, mentioned};
use formats::model::Relation;
use rocpack_core::{Globs, Prefix, TreePath};

use crate::{PackageSpec, ProjectSpec, Varying};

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

/// The runtime package comes first.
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
    let on_runtime = vec![Varying::everywhere(Relation::on(name.as_str()))];
    let links = Links::of(stages, prefix);
    let part = |suffix, patterns: &[&str], exclude: &[&str], more: Vec<String>| PackageSpec {
        name: name.with_suffix(suffix),
        files: globs(
            patterns.iter().map(ToString::to_string).chain(links.leading_to(patterns, exclude)).chain(more),
        ),
        exclude: globs(exclude.iter().copied()),
        optional: true,
        ..PackageSpec::default()
    };
    let devel = PackageSpec {
        rename: Varying::default().with("deb", &name.with_suffix("-dev")).unwrap_or_default(),
        depends: on_runtime.clone(),
        ..part("-devel", &DEVEL, &DOC, links.for_linkers())
    };
    let tests =
        PackageSpec { depends: on_runtime, ..part("-tests", &TESTS, &[&DEVEL[..], &DOC].concat(), vec![]) };
    vec![runtime, devel, tests, part("-doc", &DOC, &LICENSES, vec![])]
}

/// Empty folders alone are worth no package, so the runtime one takes them. `packages` are those of [`packages`].
pub fn absorb_fileless(layout: &mut Layout, packages: &[PackageId]) {
    let [runtime, parts @ ..] = packages else { return };
    for &part in parts {
        if !layout.has_files(part) {
            layout.merge(part, *runtime);
        }
    }
}

fn globs(patterns: impl IntoIterator<Item = impl Into<String>>) -> Globs {
    Globs::new(patterns).expect("the conventional globs are valid")
}

/// The symbolic links that the globs leave to the runtime package. Some belong elsewhere.
struct Links<'a> {
    /// Each link and its end, below the prefix, with the soname of that end.
    links: Vec<(TreePath, TreePath, Option<&'a str>)>,
    needed: HashSet<&'a str>,
    /// The files of the runtime package.
    runtime: Vec<(&'a TreePath, &'a Entry)>,
}

impl<'a> Links<'a> {
    fn of(stages: &'a [Staged], prefix: &Prefix) -> Self {
        let entries =
            || stages.iter().flat_map(|stage| stage.tree.iter().map(move |entry| (&stage.tree, entry)));
        let claimed = globs([&DEVEL[..], &TESTS, &DOC].concat());
        let links = entries().filter(|(_, (_, entry))| entry.link_target().is_some()).filter_map(
            |(tree, (link, _))| {
                let (end, entry) = tree.follow(link.as_str())?;
                let [link, end] = [link, end].map(|path| path.strip_prefix(prefix.below_root()));
                Some((
                    link.filter(|link| !claimed.matches(link))?,
                    end?,
                    entry.elf().and_then(|facts| facts.soname.as_deref()),
                ))
            },
        );
        let needed = entries().filter_map(|(_, (_, entry))| entry.elf()).flat_map(|facts| &facts.needed);
        let runtime =
            entries().map(|(_, file)| file).filter(|(path, _)| !claimed.matches_installed(path, prefix));
        Self {
            links: links.collect(),
            needed: needed.map(String::as_str).collect(),
            runtime: runtime.collect(),
        }
    }

    /// A link goes with its end. Left behind, it would make the runtime package depend on that one.
    fn leading_to(&self, patterns: &[&str], exclude: &[&str]) -> Vec<String> {
        let (files, exclude) = (globs(patterns.iter().copied()), globs(exclude.iter().copied()));
        let links = self.links.iter().filter(|(link, end, _)| {
            files.matches(end) && !exclude.matches(end) && !self.needed.contains(link.file_name())
        });
        links.map(|(link, ..)| Globs::literal(link)).collect()
    }

    /// The `libx.so` that only a linker opens. One in a private folder, or that a file names, is there for `dlopen`.
    fn for_linkers(&self) -> Vec<String> {
        let public = globs(["{lib,lib64,lib/*-linux-gnu}/lib*.so"]);
        let links = self.links.iter().filter(|(link, _, soname)| {
            let name = link.file_name();
            public.matches(link) && soname.is_some_and(|soname| soname != name) && !self.needed.contains(name)
        });
        let names: Vec<_> = links.clone().map(|(link, ..)| link.file_name()).collect();
        let opened = mentioned(&names, self.runtime.clone());
        links
            .filter(|(link, ..)| !opened.contains(link.file_name()))
            .map(|(link, ..)| Globs::literal(link))
            .collect()
    }
}
