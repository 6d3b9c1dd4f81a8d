use std::collections::BTreeSet;

use super::lab::{Lab, widget};
use crate::support::{Run, checkout};

const FOR_DISTRIBUTIONS: &str = "--format deb,rpm --distro debian-12,rhel-10 --sign release@example.org";

/// Every kind of content and script that the planner makes, and libraries with both modes.
const WIDGET_TREE: &str = "
    library tree/lib/libw.so.1 -g -lc -Wl,--hash-style=both
    library tree/lib/libplain.so.1 -g -lc -Wl,--hash-style=both && chmod 644 tree/lib/libplain.so.1
    ln -s libw.so.1 tree/lib/libw.so
    program tree/bin/w -g tree/lib/libw.so.1
    script tree/bin/report '#!/usr/bin/python3\\nprint(1)'
    put tree/include/w.h && put tree/lib/python3/w.py 'x = 1' && put w.conf && put hook 'echo installed'
    put LICENSE 'Copyright 2025 The Widget Authors. Do as you please.'
    $CLANG -x hip -nogpulib -nogpuinc --offload-arch=gfx90a --cuda-device-only --no-gpu-bundle-output \\
      -c /dev/null -o 'tree/lib/a kernel [1].hsaco'
    mkdir -p tree/share/{kernels,doc/widget} && cp tree/lib/*.hsaco tree/share/kernels/apart.hsaco
    cp tree/lib/*.hsaco tree/share/doc/widget/sample.hsaco";

const WIDGET_MANIFEST: &str = "
    summary = 'Profiler for small programs'\nlicense = 'MIT'\nlicense-file = 'LICENSE'\nhomepage = 'https://example.org/widget'
    [[project.package]]\nname = 'widget'\nrest = true\nldconfig = true\nscripts.post-install = 'hook'
    alternative = [{ link = '/usr/bin/w', path = 'bin/w' }]
    file = [{ source = 'w.conf', destination = '/etc/widget/w.conf' }]
    [[project.package]]\nname = 'widget-devel'\nfiles = ['include', 'lib/*.so']\nsplit-from = 'widget'
    [[project.package]]\nname = 'widget-kernels'\nfiles = ['share/kernels']
    [[project.package]]\nname = 'widget-suite'\ndepends = ['widget']
    [release]\ndebug-packages = true\nmaintainer = 'Release Team <release@lists.debian.org>'";

/// With a signing key that rpm trusts.
fn lab(setup: &str) -> Lab {
    Lab::new(&format!(
        "mkdir -m 700 gnupg; export GNUPGHOME=$PWD/gnupg HOME=$PWD
        gpg -q --batch --passphrase '' --quick-generate-key release@example.org rsa2048 sign never
        gpg --armor --export >key.asc; rpm --import key.asc
        CLANG=$(sh '{}')\n{setup}",
        checkout("examples/profiler-stack/sdk/cmake/find-clang.sh").display()
    ))
}

/// Checks that the errors in `report`, each `skip` words after the `E:`, are `expected`, and that the manual lists them.
#[track_caller]
fn assert_errors(report: &str, skip: usize, expected: &[&str]) {
    let found: BTreeSet<_> =
        report.lines().filter_map(|line| line.split_once("E: ")?.1.split(' ').nth(skip)).collect();
    assert_eq!(found, expected.iter().copied().collect(), "{report}");
    let manual = fs_err::read_to_string(checkout("docs/packages.md")).unwrap();
    for tag in expected {
        assert!(manual.contains(&format!("`{tag}`")), "{tag}");
    }
}

#[track_caller]
fn assert_linters_find(lab: &Lab, of_lintian: &[&str], of_rpmlint: &[&str]) {
    lab.sh("gpgconf --homedir gnupg --kill gpg-agent");
    assert_errors(&lab.sh("lintian --fail-on none --tag-display-limit 0 out/*.deb").stdout, 1, of_lintian);
    // Fedora's rpmlint drops both: `-sdk` is no language, and a debug file no library.
    lab.write("fedora.toml", "Filters = ['no-dependency-on locales-', 'debuginfo.* /usr/lib/debug/']");
    let of_opt = [
        "dir-or-file-in-opt",
        "binary-or-shlib-defines-rpath",
        "no-binary",
        "non-versioned-file-in-library-package",
    ];
    let report = lab.sh("HOME=$PWD rpmlint -c fedora.toml out/*.rpm || true").stdout;
    assert_errors(&report, 0, &[&of_opt, of_rpmlint].concat());
}

#[test]
fn the_linters_object_only_to_opt_and_run_paths() {
    let lab = lab(WIDGET_TREE);
    lab.pack(&widget(WIDGET_MANIFEST), FOR_DISTRIBUTIONS).env("GNUPGHOME", lab.path("gnupg")).succeeds();
    assert_linters_find(&lab, &["dir-or-file-in-opt", "package-modifies-ld.so-search-path"], &[]);
}

#[test]
fn slow_so_it_is_with_the_example_stack() {
    let lab = lab("");
    let manifest = checkout("examples/profiler-stack/rocpack.toml");
    lab.rocpack(&format!("pack '{}' --gpu-targets gfx90a {FOR_DISTRIBUTIONS}", manifest.display()))
        .env("GNUPGHOME", lab.path("gnupg"))
        .succeeds();
    let without_ldconfig = ["library-without-ldconfig-postin", "postun-without-ldconfig"];
    assert_linters_find(&lab, &["dir-or-file-in-opt"], &without_ldconfig);
}

#[test]
fn only_a_distribution_changes_the_modes_of_libraries() {
    let lab = Lab::new(
        r#"library tree/lib/libx.so && ln tree/lib/libx.so tree/lib/liby.so
        library tree/lib/libr.so && chmod 644 tree/lib/libr.so
        echo 'const char loader[] __attribute__((section(".interp"))) = "/lib64/ld-linux-x86-64.so.2";' >interp.c
        library tree/lib/libruns.so interp.c"#,
    );
    let modes = |arguments: &str| {
        lab.sh("rm -rf out deb rpm tgz; mkdir deb rpm tgz");
        lab.pack_tree(arguments).succeeds();
        lab.sh("dpkg-deb -x out/*.deb deb; rpm2archive -n <out/widget-*.rpm | tar xp -C rpm; tar xpf out/*.tar.gz -C tgz
            for folder in deb/opt/rocm rpm/opt/rocm tgz; do stat -c %a $folder/lib/lib{r,runs,x,y}.so | xargs; done")
        .stdout
    };
    assert_eq!(modes(""), "644 755 755 755\n".repeat(3));
    assert_eq!(modes("--distro ubuntu-24.04,rhel-9"), "644 755 644 644\n755 755 755 755\n644 755 755 755\n");
}
