use std::collections::BTreeSet;

use super::lab::{Lab, widget};
use crate::support::{Run, checkout};

/// Packages with every kind of content and script that the planner makes. `setup` finishes the tree.
fn release(setup: &str, arguments: &str) -> Lab {
    let lab = Lab::new(
        "
        library tree/lib/libw.so.1 -g -lc -Wl,--hash-style=both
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
    lab.sh(setup);
    lab.pack(&manifest, arguments).env("GNUPGHOME", lab.path("gnupg")).succeeds();
    lab
}

/// The word after `marker` in each line that has it.
fn tags<'a>(report: &'a str, marker: &str, skip: usize) -> BTreeSet<&'a str> {
    report.lines().filter_map(|line| line.split_once(marker)?.1.split(' ').nth(skip)).collect()
}

/// Checks that `found` is `expected`, and that the manual lists it.
#[track_caller]
fn assert_errors(found: BTreeSet<&str>, expected: &[&str], report: &str) {
    assert_eq!(found, expected.iter().copied().collect(), "{report}");
    let manual = fs_err::read_to_string(checkout("docs/packages.md")).unwrap();
    for tag in expected {
        assert!(manual.contains(&format!("`{tag}`")), "{tag}");
    }
}

#[test]
fn lintian_objects_only_to_opt() {
    let setup = format!(
        "chmod 644 tree/lib/libw.so.1
         $(sh '{}') -x hip -nogpulib -nogpuinc --offload-arch=gfx90a --cuda-device-only --no-gpu-bundle-output \\
           -c /dev/null -o 'tree/lib/a kernel [1].hsaco'",
        checkout("examples/profiler-stack/sdk/cmake/find-clang.sh").display()
    );
    let lab = release(&setup, "--format deb --distro debian-12");
    let report = lab.sh("lintian --fail-on none --tag-display-limit 0 out/*.deb").stdout;
    assert_errors(
        tags(&report, "E: ", 1),
        &["dir-or-file-in-opt", "package-modifies-ld.so-search-path"],
        &report,
    );
}

#[test]
fn rpmlint_objects_only_to_opt_and_run_paths() {
    let setup = "mkdir -m 700 gnupg; export GNUPGHOME=$PWD/gnupg HOME=$PWD
        gpg -q --batch --passphrase '' --quick-generate-key release@example.org rsa2048 sign never
        gpg --armor --export >key.asc; rpm --import key.asc";
    let lab = release(setup, "--format rpm --sign release@example.org");
    lab.sh("gpgconf --homedir gnupg --kill gpg-agent; mv out/*-debuginfo-* .");
    let report = lab.sh("HOME=$PWD rpmlint out/*.rpm || true").stdout;
    let of_opt = [
        "dir-or-file-in-opt",
        "binary-or-shlib-defines-rpath",
        "no-binary",
        "non-versioned-file-in-library-package",
    ];
    assert_errors(tags(&report, ": E: ", 0), &of_opt, &report);
    // rpmlint says this of any debug file, rpmbuild's too.
    let report = lab.sh("HOME=$PWD rpmlint *.rpm || true").stdout;
    assert_errors(tags(&report, ": E: ", 0), &["shared-library-without-dependency-information"], &report);
}
