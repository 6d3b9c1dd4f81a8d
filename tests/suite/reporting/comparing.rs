use serde_json::{Value, json};

use super::{item, widget_releases};
use crate::reading::samples;
use crate::support::{Run, Scratch};

/// `status path` for each file that differs.
fn files(diff: &Value) -> Vec<String> {
    let line =
        |file: &Value| format!("{} {}", file["status"].as_str().unwrap(), file["path"].as_str().unwrap());
    diff["files"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn one_tree_is_the_same_in_every_format_and_below_any_folder() {
    let scratch = samples::tree();
    samples::deb(&scratch, "xz");
    samples::rpm(&scratch, "w3.zstdio", "");
    scratch.sh("tar='tar --owner=0 --group=0 --mtime=@5'
        $tar -C root/opt/demo -czf relative.tar.gz .
        cp -a root/opt/demo demo-1.0-Linux; $tar --sort=name -cf top-folder.tar demo-1.0-Linux");
    for package in ["demo.deb", "demo.rpm"] {
        for other in [package, "relative.tar.gz", "top-folder.tar"] {
            scratch.rocpack(&format!("diff {package} {other}")).succeeds().says("No differences");
        }
    }
    let diff = &scratch.rocpack("diff demo.deb demo.rpm --json").exits(1).json()["packages"][0];
    let version = json!({ "status": "changed", "what": "version", "old": "2:1.0-rc1-3", "new": "2:1.0-3" });
    assert_eq!((&diff["changes"], &diff["files"]), (&json!([version]), &json!([])));
}

#[test]
fn each_kind_of_change_to_a_file_is_found_alone() {
    let scratch = samples::tree();
    samples::deb(&scratch, "none");
    for (edit, expected) in [
        ("echo 'a = 2' > etc/demo.conf", &["changed etc/demo.conf"][..]),
        ("chmod 600 etc/demo.conf", &["changed etc/demo.conf"]),
        ("chmod 700 etc", &["changed etc/"]),
        ("ln -sf same bin/alias", &["changed bin/alias"]),
        ("rm nothing; mkdir nothing", &["changed nothing/"]),
        ("rmdir empty", &["removed empty/"]),
        ("mkdir -p a/b; touch a/b/c", &["added a/b/c"]),
        ("mv etc lib", &["removed etc/demo.conf", "added lib/demo.conf"]),
    ] {
        scratch.sh(&format!(
            "rm -rf new; cp -a root/opt/demo new; cd new; {edit}; tar --owner=0 --group=0 -cf ../new.tar ."
        ));
        let diff = scratch.rocpack("diff demo.deb new.tar --json").exits(1).json();
        assert_eq!(files(&diff["packages"][0]), expected, "{edit}");
    }
}

#[test]
fn a_moved_library_folder_is_not_taken_for_another_prefix() {
    let scratch = Scratch::new();
    scratch.sh("mkdir lib; touch lib/a; tar -cf old.tar lib; mv lib lib64; tar -cf new.tar lib64");
    let diff = scratch.rocpack("diff old.tar new.tar --json").exits(1).json();
    assert_eq!(files(&diff["packages"][0]), ["removed lib/a", "added lib64/a"]);
}

#[test]
fn a_new_version_shows_its_relations_sonames_scripts_and_gpu_targets() {
    let scratch = widget_releases();
    let diff =
        scratch.rocpack("diff v1/Widget-1.0.0-Linux-runtime.deb v2/Widget-2.0.0-Linux-runtime.deb").exits(1);
    let lines: Vec<_> =
        diff.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "~ root folder /opt/widget-1/ → /opt/widget-2/",
        "~ version 1.0.0-3 → 2.0.0-3",
        "~ depends bash (>= 1) → bash (>= 2)",
        "+ echo \"widget 2 is installed\"",
        "- soname libwidget.so.1",
        "+ soname libwidget.so.2",
        "+ GPU target gfx1100",
        "~ RUNPATH $ORIGIN/../lib:$ORIGIN/../lib/v1 → $ORIGIN/../lib:$ORIGIN/../lib/v2",
        "+ lib/libwidget.so.2",
    ] {
        assert!(lines.iter().any(|shown| shown == line), "no {line:?} in:\n{}", diff.stdout);
    }
    diff.omits("base-files").omits("set -e");
}

#[test]
fn releases_are_compared_package_by_package() {
    let scratch = widget_releases();
    scratch.rocpack("diff v1 v1").succeeds().says("6 packages: 6 same");
    scratch.sh("rm v1/*Development.rpm v2/*Development.deb");
    scratch
        .rocpack("diff v1 v2")
        .exits(1)
        .says("6 packages: 1 added, 1 removed, 4 changed")
        .says("The same as for");

    scratch.sh("mkdir debs rpms; mv v2/*.deb debs; mv v2/*Linux.rpm rpms");
    let diff = scratch.rocpack("diff debs rpms --json").output().unwrap().stdout;
    let diff: Value = serde_json::from_slice(&diff).unwrap();
    assert_eq!(item(&diff["packages"], "scope", "common-metadata")["files"], json!([]));
}

#[test]
fn trouble_is_told_from_a_difference() {
    let scratch = Scratch::new();
    scratch.sh("mkdir empty; seq 9999 > text; tar -czf good.tgz text; head -c 3000 good.tgz > cut.tgz");
    for (arguments, cause) in [
        ("good.tgz cut.tgz", "truncated"),
        ("good.tgz missing.deb", "missing.deb"),
        ("good.tgz empty", "only one of them is a folder"),
        ("empty empty", "holds packages"),
    ] {
        scratch.rocpack(&format!("diff {arguments}")).exits(2).says(cause);
    }
}
