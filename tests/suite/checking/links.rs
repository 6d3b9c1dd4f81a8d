use super::{assert_findings, pack_and_move, tree};
use crate::support::{Root, Run};

#[test]
fn a_link_to_nothing_blocks_the_release() {
    let scratch =
        tree("ln -s 'libx.so.@VERSION@' lib/libx.so; ln -s loop lib/loop; ln -s /opt/rocm/gone lib/far");
    let outcome = assert_findings(&scratch, "tree", &["error dangling-link"]);
    outcome.says("lib/libx.so -> libx.so.@VERSION@").says("lib/loop -> loop").says("lib/far");
    scratch.rocpack("pack --tree tree --name demo --version 1").exits(1).says("dangling-link");
    scratch.sh("! ls out/*");
}

#[test]
fn a_link_may_end_in_the_base() {
    let scratch = tree(
        "mkdir -p ../base/lib/llvm; touch ../base/lib/llvm/x; ln -s lib/llvm ../base/llvm; ln -s ../llvm/x bin/x",
    );
    assert_findings(&scratch, "tree", &["error dangling-link"]);
    assert_findings(&scratch, "tree --base base", &[]);
}

#[test]
fn links_out_of_the_prefix_are_judged_by_where_they_lead() {
    for (target, finding) in [
        ("/home/ci/libz.so", "error escaping-link"),
        ("../../../etc/passwd", "error escaping-link"),
        ("../../sibling/x", "error escaping-link"),
        ("/usr/lib/libz.so", "warning system-link"),
    ] {
        assert_findings(&tree(&format!("ln -s {target} lib/x")), "tree", &[finding]);
    }
}

#[test]
fn links_that_name_the_stage_or_the_prefix_survive_a_move() {
    let scratch = tree(
        "echo right > share/data; ln -s $PWD/share/data lib/staged; ln -s /opt/rocm/share lib/prefix
         ln -s ../../rocm/lib/prefix/data bin/round",
    );
    pack_and_move(&scratch, "").says("absolute-link");
    let script = "dpkg -i out/*.deb; mv /opt/rocm /srv/deb; rpm -i --nodeps --prefix /srv/rpm out/*.rpm
        for prefix in /srv/deb /srv/rpm moved; do
            test $(readlink $prefix/lib/staged) = ../share/data
            test $(cat $prefix/lib/prefix/data) = right; test $(cat $prefix/bin/round) = right
        done";
    Root::sh(&scratch, script);
}

#[test]
fn a_link_into_another_package_brings_that_package() {
    let scratch = tree("mkdir share/doc; ln -s $PWD/share/data share/doc/data");
    scratch.rocpack("pack --tree tree --name demo --version 1 --split --format deb").succeeds();
    scratch.rocpack("repo out").succeeds();
    let script = "echo 'deb [trusted=yes] file:/work/out/repo/apt ./' > /etc/apt/sources.list
        apt-get update; apt-get install -y demo-doc; cd /opt/rocm/share; test -f doc/data; dpkg -S $PWD/data";
    Root::sh(&scratch, script).says("demo: /opt/rocm/share/data");
}

#[test]
fn two_copies_of_a_library_are_reported_and_links_are_not() {
    let copy = |command: &str| {
        tree(&format!("mkdir -p lib/llvm/lib lib/own; library lib/libx.so.1 libx.so.1; {command}"))
    };
    let public = copy("cp lib/libx.so.1 lib/llvm/lib");
    assert_findings(&public, "tree", &["error duplicate-soname"])
        .says("lib/libx.so.1, lib/llvm/lib/libx.so.1");
    assert_findings(&public, "tree --allow duplicate-soname", &["warning duplicate-soname"]);
    assert_findings(&copy("cp lib/libx.so.1 lib/own"), "tree", &["warning library-copy"]);

    let linked = copy("ln -s ../../libx.so.1 lib/llvm/lib; ln lib/libx.so.1 lib/own");
    assert_findings(&linked, "tree", &[]);
    pack_and_move(&linked, "");
    linked.sh("cd moved/lib; test -L llvm/lib/libx.so.1; test libx.so.1 -ef own/libx.so.1");
}

#[test]
fn debians_python_passes_with_its_links_to_the_system() {
    crate::support::Scratch::new().rocpack("check /usr/lib/python3.11").succeeds();
}
