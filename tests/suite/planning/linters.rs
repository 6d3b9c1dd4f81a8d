use std::collections::BTreeSet;

use super::lab::{Lab, widget};
use crate::support::{Run, checkout};

/// Packages with every kind of content and script that the planner makes.
fn release() -> Lab {
    let lab = Lab::new(
        "
        library tree/lib/libw.so.1 -g -lc -Wl,--hash-style=both && chmod 644 tree/lib/libw.so.1
        ln -s libw.so.1 tree/lib/libw.so
        program tree/bin/w -g tree/lib/libw.so.1
        script tree/bin/report '#!/usr/bin/python3\\nprint(1)'
        put tree/include/w.h && put tree/lib/python3/w.py 'x = 1' && put w.conf && put hook 'echo installed'
        put LICENSE 'Copyright 2025 The Widget Authors. Do as you please.'
    ",
    );
    let manifest = widget("
        summary = 'Profiler for small programs'\nlicense = 'MIT'\nlicense-file = 'LICENSE'\nhomepage = 'https://example.org/widget'
        [[project.package]]\nname = 'widget'\nrest = true\nldconfig = true\nscripts.post-install = 'hook'
        alternative = [{ link = '/usr/bin/w', path = 'bin/w' }]
        file = [{ source = 'w.conf', destination = '/etc/widget/w.conf' }]
        [[project.package]]\nname = 'widget-devel'\nfiles = ['include', 'lib/*.so']\nsplit-from = 'widget'
        [[project.package]]\nname = 'widget-suite'\ndepends = ['widget']
        [release]\ndebug-packages = true\nmaintainer = 'Release Team <release@lists.debian.org>'");
    lab.pack(&manifest, "--format deb,rpm --compression gzip").succeeds();
    lab
}

/// The word after `marker` in each line that has it.
fn tags<'a>(report: &'a str, marker: &str, skip: usize) -> BTreeSet<&'a str> {
    report.lines().filter_map(|line| line.split_once(marker)?.1.split(' ').nth(skip)).collect()
}

#[test]
fn lintian_objects_only_to_opt() {
    let report = release().sh("lintian --fail-on none --tag-display-limit 0 out/*.deb").stdout;
    assert_eq!(
        tags(&report, "E: ", 1),
        ["dir-or-file-in-opt", "package-modifies-ld.so-search-path"].into(),
        "{report}"
    );
}

/// `docs/packages.md` gives the reason for each.
#[test]
fn rpmlint_finds_only_what_the_manual_lists() {
    let report = release().sh("HOME=$PWD rpmlint out/*.rpm || true").stdout;
    let manual = fs_err::read_to_string(checkout("docs/packages.md")).unwrap();
    let found = tags(&report, ": E: ", 0);
    assert!(found.contains("dir-or-file-in-opt"), "{report}");
    for tag in found {
        assert!(manual.contains(&format!("`{tag}`")), "{tag} in:\n{report}");
    }
}
