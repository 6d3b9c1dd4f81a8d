use super::lab::{Lab, widget, widget_package};
use crate::support::Run;

#[test]
fn dpkg_and_rpm_sort_versions_alike() {
    let lab = Lab::new("put tree/a");
    let ascending = [
        "7.10.0~dev20251124",
        "7.10.0~20251124",
        "7.10.0a20251125",
        "7.10.0-rc0",
        "v7.10.0",
        "7.10.0-4-gabc",
        "7.10.1",
    ];
    for (index, version) in ascending.iter().enumerate() {
        lab.rocpack(&format!(
            "pack --tree tree --name widget --version {version} --format deb,rpm --out {index}"
        ))
        .succeeds();
    }
    lab.sh(r#"
        export HOME=$PWD
        for newer in {1..6}; do
          older=$((newer - 1))
          dpkg --compare-versions $(dpkg-deb -f $older/*.deb Version) lt $(dpkg-deb -f $newer/*.deb Version)
          same -1 $(rpm --eval "%{lua: print(rpm.vercmp($(rpm -qp --qf '"%{EVR}", ' $older/*.rpm $newer/*.rpm) nil))}")
        done
    "#);
    lab.rocpack("pack --tree tree --name widget --version 1.2.3^1").exits(2).says("`+` for what comes after");
}

#[test]
fn versions_and_releases_can_differ_by_format() {
    let lab = Lab::new("put tree/a");
    let manifest = widget(
        "epoch = 2
         version-suffix = { rpm = '${env:ROCM_LIBPATCH_VERSION}' }
         release = { default = '', deb = '${env:CPACK_DEBIAN_PACKAGE_RELEASE:-}' }",
    );
    lab.pack(&manifest, "--out unset")
        .env("ROCM_LIBPATCH_VERSION", "")
        .env_remove("CPACK_DEBIAN_PACKAGE_RELEASE")
        .succeeds();
    lab.sh("cd unset; ls widget_1.0_all.deb widget-1.0-1.noarch.rpm widget-1.0-Linux.{tar.gz,sh}");
    lab.pack(&manifest, "")
        .env("ROCM_LIBPATCH_VERSION", "70204")
        .env("CPACK_DEBIAN_PACKAGE_RELEASE", "93~24.04")
        .succeeds();
    assert_eq!(lab.field("widget", "Version"), "2:1.0-93~24.04");
    lab.query("widget", "--qf %{EVR}").says("2:1.0.70204-1");
}

#[test]
fn every_kind_of_relation_reaches_both_formats() {
    let lab = Lab::new("put tree/a");
    let keys = "
        pre-depends = ['early']
        depends = ['cmake >= 3.16', 'this | that (<< 2)', { deb = 'libnuma-dev', rpm = 'pkgconfig(numa)' }]
        recommends = ['nice']\nsuggests = ['maybe']\nenhances = ['gdb']
        provides = ['omnitrace = 1.0']\nconflicts = ['rival']\nbreaks = ['old < 1']
        replaces = [{ deb = 'omnitrace', rpm = 'omnitrace <= 0.9' }]
        [release]\ndepends = ['rocm-core']";
    lab.pack(&widget_package(keys), "--format deb,rpm").succeeds();
    lab.sh("dpkg-deb -f out/*.deb").says(
        "Pre-Depends: early\nDepends: rocm-core, cmake (>= 3.16), this | that (<< 2), libnuma-dev\nRecommends: nice\n\
         Suggests: maybe\nEnhances: gdb\nProvides: omnitrace (= 1.0)\nConflicts: rival\nBreaks: old (<< 1)\nReplaces: omnitrace\n",
    );
    lab.query("widget", "--requires")
        .says("(this or that < 2)")
        .says("pkgconfig(numa)")
        .says("early")
        .says("rocm-core");
    lab.query("widget", "--conflicts --obsoletes --recommends")
        .says("old < 1\nrival\nomnitrace <= 0.9\nnice");
}

#[test]
fn an_illegal_value_is_refused_at_its_line() {
    let lab = Lab::new("put tree/a");
    for (key, cause) in [
        ("depends = ['cmake => 3']", "is not a comparison"),
        ("depends = [{ rmp = 'cmake' }]", "did you mean `rpm`"),
        ("conflicts = ['aa | bb']", "only dependencies can use"),
        ("provides = ['aa >= 1']", "provides one version"),
        ("rename.deb = 'Widget_Dev'", "try `widget-dev`"),
        ("files = ['lib/[a']", "unclosed"),
    ] {
        lab.pack(&widget_package(key), "").exits(2).says("rocpack.toml:8").says(cause);
    }
}

#[test]
fn keys_that_cannot_work_together_are_refused() {
    let lab = Lab::new("put tree/bin/a; put hook '#!/usr/bin/perl'");
    for (keys, status, cause) in [
        ("[[project.package]]\nname = 'more'\nrest = true", 2, "widget, more all have `rest = true`"),
        ("[[project.package]]\nname = 'more'\nrename.rpm = 'widget'", 2, "two packages are named `widget`"),
        ("scripts.post-install = 'hook'", 2, "write it for sh, bash or python3"),
        ("scripts.post-install = 'absent'", 2, "cannot read this script"),
        ("alternative = [{ link = '/usr/bin/b', path = 'bin/b' }]", 1, "bin/b: is not shipped"),
    ] {
        lab.pack(&widget_package(keys), "").exits(status).says(cause);
    }
}

#[test]
fn prose_and_paths_stay_text() {
    let lab = Lab::new(
        r#"put 'tree/lib/it'\''s $(touch pwned) 100%/m.py' ''; script 'tree/bin/a "b" $x' '#!/bin/sh'"#,
    );
    let manifest = widget(
        r#"
        summary = "Says \"hi\"\nEssential: yes %{name} $HOME"
        description = "First\r\n\r\n.\nDepends: evil %{name}"
        [[project.package]]
        name = "widget"
        rest = true
        ldconfig = true
        alternative = [{ link = "/usr/bin/ab", path = 'bin/a "b" $x' }]"#,
    );
    lab.pack(&manifest, "--format deb,rpm --prefix \"/opt/it's \\$a %b\"").succeeds();
    assert_eq!(lab.field("widget", "Essential Depends"), "");
    assert_eq!(
        lab.field("widget", "Description"),
        "Says \"hi\" Essential: yes %{name} $HOME\n First\n .\n  .\n Depends: evil %{name}"
    );
    lab.query("widget", "--qf %{SUMMARY}").says("Says \"hi\" Essential: yes %{name} $HOME");
    for (install, remove) in
        [("dpkg -i out/*.deb", "dpkg -r widget"), ("seed_rpm; rpm -i out/*.rpm", "rpm -e widget")]
    {
        lab.root(&format!("{install}; ab; python3 -m compileall -q /opt; {remove}; fails ls /opt/* /pwned /usr/bin/ab; test ! -e /pwned"));
    }
}

#[test]
fn the_architecture_comes_from_the_contents() {
    let lab = Lab::new(
        "
        program tree/bin/w
        mkdir -p tree/lib/{i386,arm}
        echo 'int f(void) { return 0; }' >f.c
        cc -m32 -shared -nostdlib f.c -o tree/lib/i386/libf.so
        cp tree/lib/i386/libf.so foreign
        cc -c f.c && ar rc tree/lib/libf.a f.o
        cc -shared -nostdlib f.c -o tree/lib/arm/libf.so
        printf '\\267' | dd of=tree/lib/arm/libf.so bs=1 seek=18 conv=notrunc status=none
        put tree/share/data && put tree/lib/pkgconfig/w.pc 'Name: w'
    ",
    );
    let manifest = widget(
        "
        [[project.package]]\nname = 'widget'\nrest = true
        [[project.package]]\nname = 'widget-static'\nfiles = ['lib/*.a']
        [[project.package]]\nname = 'widget-arm'\nfiles = ['lib/arm']
        [[project.package]]\nname = 'widget-devel'\nfiles = ['lib/pkgconfig']
        [[project.package]]\nname = 'widget-data'\nfiles = ['share']
        [[project.package]]\nname = 'widget-all'\ndepends = ['widget', 'widget-data']",
    );
    lab.pack(&manifest, "--format deb,rpm").succeeds().says("lib/i386/libf.so: is for i386");
    lab.sh("
        ls out/widget{_*_amd64,-{static,devel}_*_amd64,-arm_*_arm64,-data_*_all,-all_*_all}.deb out/widget-{arm-*.aarch64,data-*.noarch}.rpm
        dpkg-deb -x out/widget_*.deb x && cmp foreign x/opt/rocm/lib/i386/libf.so
    ");
    lab.root("serve out; apt install widget-all; ls /opt/rocm/{bin/w,share/data}");
}

#[test]
fn each_package_holds_the_licence_and_the_changelog() {
    let lab = Lab::new("put tree/bin/a; put tree/include/a.h; put LICENSE.md 'Do as you please.'");
    let manifest =
        widget("split = true\nlicense-file = 'LICENSE.md'\nchangelog = '''\n* Faster.\n* Smaller.'''");
    lab.pack(&manifest, "").env("SOURCE_DATE_EPOCH", "1700000000").succeeds();
    lab.query("widget-devel", "--licensefiles --changelog")
        .says("/opt/rocm/share/doc/widget-devel/LICENSE.md")
        .says("- Smaller.");
    let doc = lab.sh("dpkg-deb -x out/widget-dev_*.deb x; cd x/usr/share/doc/widget-dev; cat copyright; dpkg-parsechangelog -l changelog.Debian.gz");
    doc.says("Do as you please.").says("Timestamp: 1700000000").says("* Faster.");
    assert_eq!(doc.stderr, "");
}

#[test]
fn an_archive_names_its_platform_once() {
    let lab = Lab::new("put tree/share/w");
    lab.pack(&widget("release = 'Linux'"), "").succeeds();
    lab.sh("ls out/widget-1.0-Linux.{tar.gz,sh} out/widget_1.0-Linux_all.deb");
}

#[test]
fn gpu_targets_on_the_command_line_expect_gpu_code() {
    let lab = Lab::new("program tree/bin/w");
    lab.pack(&widget("[release]\ngpu-targets = 'gfx942'"), "--format tgz")
        .succeeds()
        .omits("gpu-targets-unused");
    lab.pack(&widget(""), "--format tgz --gpu-targets gfx942").succeeds().says("warning[gpu-targets-unused]");
}
