//! `rocpack init`. A manifest is judged by the packages that it gives.

use super::{WIDGET, item, widget_releases};
use crate::support::{Run, Scratch, checkout};

fn copy_widget(scratch: &Scratch) {
    scratch.sh(&format!("cp -r '{}' widget", checkout(WIDGET).display()));
}

#[test]
fn a_cpack_project_keeps_its_packages() {
    let scratch = widget_releases();
    copy_widget(&scratch);
    scratch.sh("tar -xf v1/*.tar.gz --wildcards '*/kernels.hipfb' --transform 's,.*/,widget/,'");
    scratch.rocpack("init widget -D KERNELS=kernels.hipfb").succeeds().says("CPACK_DEBIAN_PACKAGE_PRIORITY");
    let manifest = scratch.read("rocpack.toml");
    assert!(
        manifest.contains("#   CPACK_DEBIAN_PACKAGE_PRIORITY\n") && !manifest.contains("SPEC_MORE_DEFINE")
    );
    scratch.rocpack("pack --format deb,rpm").succeeds();

    let fields = "Package Version Maintainer Homepage";
    for (theirs, ours) in [("runtime", "widget_"), ("Development", "widget-dev_")] {
        scratch.sh(&format!(
            "diff <(dpkg-deb -f v1/*-{theirs}.deb {fields}) <(dpkg-deb -f out/{ours}*.deb {fields})"
        ));
        let files = "| awk '!/^d/ && /opt/ { print $6 }' | sort";
        scratch.sh(&format!(
            "diff <(dpkg-deb -c v1/*-{theirs}.deb {files}) <(dpkg-deb -c out/{ours}*.deb {files})"
        ));
    }
    let query = "rpm -qp --qf '%{nevr} %{vendor} %{license} %{url}\n'";
    scratch.sh(&format!("diff <({query} v1/*.rpm | sort) <({query} out/*.rpm | sort)"));
    scratch.sh("dpkg-deb -f out/widget_*.deb Depends").says("bash (>= 1)").says("base-files");
    scratch.sh("rpm -qp --requires out/widget-1*.rpm").says("bash >= 1").omits("base-files");
    scratch.sh("dpkg-deb -I out/widget_*.deb postinst").says("widget 1 is installed");

    // Nothing of the first version is frozen into the manifest.
    scratch.rocpack("pack --format deb -D MAJOR=2 --out next").succeeds();
    scratch.sh("dpkg-deb -f next/widget-dev_*.deb Depends").says("widget (= 2.0.0-3)").omits("1.0.0");
}

#[test]
fn components_become_conventional_packages() {
    let scratch = Scratch::new();
    copy_widget(&scratch);
    scratch
        .rocpack("init -D WITHOUT_CPACK=ON")
        .current_dir(scratch.path("widget"))
        .succeeds()
        .omits("warning");
    scratch.rocpack("pack widget --format deb").succeeds();
    let names = scratch.sh("for deb in out/*.deb; do dpkg-deb -f $deb Package; done | sort | xargs").stdout;
    assert_eq!(names, "widget widget-dev widget-internal\n");
    scratch.sh("dpkg-deb -c out/widget-dev_*.deb").says("include/widget.h").omits("bin/count");
}

#[test]
fn a_tree_gives_its_name_version_and_prefix() {
    let scratch = Scratch::new();
    scratch.write("My_Tool-2.1.0/opt/tool/share/tool/data", "1");
    scratch
        .rocpack("init My_Tool-2.1.0 --out packaging/tool.toml")
        .succeeds()
        .says("release packaging/tool.toml");
    scratch.rocpack("pack packaging/tool.toml --format deb").succeeds();
    scratch.sh("dpkg-deb -c out/my-tool_2.1.0-1_all.deb").says("./opt/tool/share/tool/data");

    let schema = scratch.rocpack("init --schema").succeeds();
    assert!(scratch.read("packaging/tool.toml").starts_with("#:schema ./rocpack.schema.json\n"));
    assert_eq!(scratch.read("packaging/rocpack.schema.json"), schema.stdout);
    assert!(schema.json()["properties"]["release"]["properties"]["prefix"].is_object());
}

#[test]
fn what_does_not_fit_is_listed_and_the_rest_works() {
    let scratch = Scratch::new();
    scratch.write(
        "odd/CMakeLists.txt",
        r#"cmake_minimum_required(VERSION 3.20)
        project("Odd One" NONE)
        install(FILES CMakeLists.txt DESTINATION share/odd)
        set(CPACK_PACKAGE_VERSION nightly)
        set(CPACK_PACKAGE_CONTACT "Somebody without an address")
        set(CPACK_RPM_PACKAGE_LICENSE "See the file")
        set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Two\nlines")
        set(CPACK_DEBIAN_PACKAGE_DEPENDS "bash, Not A Name")
        set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA triggers)
        include(CPack)"#,
    );
    let written = scratch.rocpack("init odd --json").succeeds().json();
    let left_out = item(&written["findings"], "code", "not-carried-over")["details"].to_string();
    for setting in ["nightly", "Not A Name", "triggers"] {
        assert!(left_out.contains(setting), "{setting}: {left_out}");
    }
    scratch.rocpack("pack --format deb").succeeds();
    let fields = scratch.sh("dpkg-deb -W --showformat '${Package} ${Version} ${Depends}' out/*.deb").stdout;
    assert_eq!(fields, "odd-one 0.1.0 bash");
}

#[test]
fn a_refusal_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("tree/bin/tool", "");
    scratch.write("sources/Makefile", "");
    scratch.write("other/CMakeLists.txt", "project(other NONE)");
    scratch.write("idle/CMakeLists.txt", "project(idle NONE)");
    scratch.write("mine.toml", "mine");
    scratch.sh("ln -s nowhere link.toml");
    let before = scratch.sh("find . | sort").stdout;
    for (arguments, status, cause) in [
        ("tree --out mine.toml", 2, "exists already"),
        ("tree --out link.toml", 2, "exists already"),
        ("tree --out tree/bin", 2, "packaged with it"),
        ("missing", 2, "no folder"),
        ("sources", 2, "--tree"),
        ("idle", 2, "installs nothing"),
        ("idle tree", 2, "not a CMake project"),
        ("idle other --name both", 2, "a single project"),
        ("idle other -D tree:KEY=1", 2, "none of the projects"),
    ] {
        scratch.rocpack(&format!("init {arguments}")).exits(status).says(cause);
    }
    assert_eq!((scratch.sh("find . | sort").stdout, scratch.read("mine.toml")), (before, "mine".to_owned()));
}

#[test]
fn a_vendored_projects_version_is_not_taken_for_the_projects_own() {
    let scratch = Scratch::new();
    scratch.write(
        "widget/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(widget NONE)\nadd_subdirectory(zlib)
        install(FILES CMakeLists.txt DESTINATION share)",
    );
    scratch.write("widget/zlib/CMakeLists.txt", "project(zlib VERSION 1.3.1 LANGUAGES NONE)");
    scratch.rocpack("init widget").succeeds().says("no version was found");
    scratch.rocpack("build").succeeds().says("widget 0.1.0: staged");
}

#[test]
fn the_log_of_a_failed_configure_outlives_the_run() {
    let scratch = Scratch::new();
    scratch.write("broken/CMakeLists.txt", "project(broken NONE)\nmessage(FATAL_ERROR \"no frobnicator\")");
    let failure = scratch.rocpack("init broken").env("TMPDIR", scratch.path("")).exits(1);
    failure.says("no frobnicator");
    assert!(!scratch.path("rocpack.toml").exists());
    let log = failure.stderr.split_whitespace().find(|word| word.ends_with(".log")).unwrap();
    assert!(scratch.read(log).contains("no frobnicator"));
}
