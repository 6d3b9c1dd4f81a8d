//! The packages of a project that has no package tables.

use std::collections::HashSet;

use components::scan::Entry;
use components::split::{Layout, PackageId, Staged, mentioned};
use components::tables::{LAYOUT, SplitGlobs};
use formats::model::Relation;
use rocpack_core::{Globs, Prefix, TreePath};

use crate::{PackageSpec, ProjectSpec, Varying};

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
    let SplitGlobs { devel: for_building, tests, doc, licenses } = &LAYOUT.split;
    let links = Links::of(stages, prefix);
    let part = |suffix, patterns: &[String], exclude: &[String], more: Vec<String>| PackageSpec {
        name: name.with_suffix(suffix),
        files: globs(patterns.iter().cloned().chain(links.leading_to(patterns, exclude)).chain(more)),
        exclude: globs(exclude.iter().cloned()),
        optional: true,
        ..PackageSpec::default()
    };
    let devel = PackageSpec {
        rename: Varying::default().with("deb", &name.with_suffix("-dev")).unwrap_or_default(),
        depends: on_runtime.clone(),
        ..part("-devel", for_building, doc, links.for_linkers())
    };
    let tests = PackageSpec {
        depends: on_runtime,
        ..part("-tests", tests, &[&for_building[..], doc].concat(), vec![])
    };
    vec![runtime, devel, tests, part("-doc", doc, licenses, vec![])]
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
    /// The files of the runtime and the tests.
    runtime: Vec<(&'a TreePath, &'a Entry)>,
}

impl<'a> Links<'a> {
    fn of(stages: &'a [Staged], prefix: &Prefix) -> Self {
        let entries =
            || stages.iter().flat_map(|stage| stage.tree.iter().map(move |entry| (&stage.tree, entry)));
        let SplitGlobs { devel, tests, doc, .. } = &LAYOUT.split;
        let (claimed, never_run) =
            (globs([&devel[..], tests, doc].concat()), globs([&devel[..], doc].concat()));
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
            entries().map(|(_, file)| file).filter(|(path, _)| !never_run.matches_installed(path, prefix));
        Self {
            links: links.collect(),
            needed: needed.map(String::as_str).collect(),
            runtime: runtime.collect(),
        }
    }

    /// A link goes with its end. Left behind, it would make the runtime package depend on that one.
    fn leading_to(&self, patterns: &[String], exclude: &[String]) -> Vec<String> {
        let (files, exclude) = (globs(patterns.iter().cloned()), globs(exclude.iter().cloned()));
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
