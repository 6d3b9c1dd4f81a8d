//! What the builder hands to `plan` and `pack`.

use super::fixture::*;
use crate::support::{Run, Scratch};

#[test]
fn every_choice_of_variants_gives_packages_of_its_own() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing(""));
    widget(
        &scratch,
        "[variant.ci]\nship = false\n[variant.asan]\nrelease.name-suffix = '-asan'\n[variant.clang]\ninherits = 'asan'",
    );
    rocpack(&scratch, "pack --variant ci")
        .exits(2)
        .says("rocpack.toml:4")
        .says("not to be packaged")
        .omits("Configuring");
    let choices = ["default", "ci", "asan", "ci,asan", "clang"];
    for (number, variant) in choices.iter().enumerate() {
        rocpack(
            &scratch,
            &format!(
                "pack --format deb,tgz --variant {variant} --allow unshippable-variant --out out/{number}"
            ),
        )
        .succeeds();
    }
    let names = scratch.sh("basename -a out/*/*.{deb,tar.gz} | sort -u").stdout;
    assert_eq!(names.lines().count(), 2 * choices.len(), "{names}");
    assert!(names.contains("widget_1.2.3-1_") && names.contains("widget-asan_1.2.3-1_"), "{names}");
}

#[test]
fn plan_runs_nothing_and_tells_when_the_stage_is_behind() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing(""));
    widget(&scratch, "");
    rocpack(&scratch, "plan").exits(1).says("widget is not staged");
    build(&scratch, "");
    rocpack(&scratch, "plan").succeeds().says("widget_1.2.3-1").omits("stale-stage");
    scratch.sh("echo >>widget/CMakeLists.txt");
    rocpack(&scratch, "plan").succeeds().says("stale-stage").omits("Configuring");
    rocpack(&scratch, "plan --prefix /opt/other").exits(1).says("widget is not staged");
}

#[test]
fn a_project_that_is_only_built_counts_as_base() {
    let scratch = Scratch::new();
    low_and_high(&scratch);
    scratch.sh("mkdir share; touch share/text; tar cf base.tar share; echo 'package = false' >>rocpack.toml");
    rocpack(&scratch, "pack --base base.tar --format tgz").succeeds();
    let script = format!(
        "mkdir root; tar xf out/high-*.tar.gz -C root; test ! -e root/lib; cp -r {}/lib root; env -i root/bin/high",
        stage("low")
    );
    assert_eq!(scratch.sh(&script).stdout, "1 1");
    assert_eq!(scratch.sh("ls out/*.tar.gz").stdout.lines().count(), 1);
}

#[test]
fn the_release_says_of_each_project_whether_its_tests_have_passed() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &(showing("") + "\nadd_test(NAME passes COMMAND true)"));
    script_project(
        &scratch,
        "gadget",
        "install(FILES CMakeLists.txt DESTINATION share)\nadd_test(NAME passes COMMAND true)",
    );
    script_project(&scratch, "untested", "install(FILES CMakeLists.txt DESTINATION share/untested)");
    for (keys, arguments, [of_gadget, of_widget]) in [
        ("", "", ["passed", "passed"]),
        ("", "--no-test", ["not-run", "not-run"]),
        ("test.run = false", "--name-suffix -x", ["passed", "not-run"]),
    ] {
        widget(&scratch, &format!("{keys}\n[[project]]\nname = 'gadget'\n[[project]]\nname = 'untested'"));
        scratch.sh("rm -rf out");
        rocpack(&scratch, &format!("release --no-verify --format tgz {arguments}")).succeeds();
        let index: serde_json::Value = serde_json::from_str(&scratch.read("out/release.json")).unwrap();
        let recorded: Vec<_> = index["artifacts"].as_array().unwrap().iter().map(|it| &it["tests"]).collect();
        assert_eq!(recorded, [of_gadget, "not-run", of_widget], "{keys} {arguments}");
    }
}

#[test]
fn a_tarballs_only_folder_is_no_wrapper_if_a_prefix_has_it() {
    let scratch = Scratch::new();
    scratch.write("tree/wrapper/sbin/notes", "text");
    scratch.sh("tar -C tree -cf tree.tar wrapper");
    let plan = "plan --tree tree.tar --name widget --version 1 --format deb --files";
    scratch.rocpack(plan).succeeds().says("/opt/rocm/sbin/notes");
}
