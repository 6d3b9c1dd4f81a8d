//! What a manifest means: its layers, variables and files.

use super::fixture::*;
use crate::support::{Run, Scratch};

#[test]
fn each_layer_overrides_the_ones_before_it() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing("${A} ${B} ${C} ${D} ${E} ${CMAKE_BUILD_TYPE} $ENV{V}"));
    manifest(
        &scratch,
        "[build]\noptions = { A = true, B = 0, C = 0, D = 0, E = 0 }
[[project]]\nname = 'widget'\noptions = { B = ['x', 'y'], C = 1, D = 1, E = 1 }
[variant.ci]\nbuild-type = 'Debug'\noptions = { C = 2, D = 2, E = 2 }\nproject.widget.options = { D = 3, E = 3 }
[variant.asan]\ninherits = 'ci'\nenv.V = 'asan'
[variant.late]\noptions.D = 'late'",
    );
    assert_eq!(seen(&build(&scratch, "")), "ON x;y 1 1 1 Release ");
    assert_eq!(seen(&build(&scratch, "--variant asan -D widget:E:STRING=4")), "ON x;y 2 3 4 Debug asan");
    assert_eq!(seen(&build(&scratch, "--variant ci,late")), "ON x;y 2 late 3 Debug ");
    assert_eq!(steps(&build(&scratch, "--variant default")), "widget:");
}

#[test]
fn variables_expand_in_build_and_packaging_keys() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing("${TEXT}|${ASAN}|${GONE}"));
    widget(
        &scratch,
        "version = '1.0${env:PATCH:+.${env:PATCH}}'
options.TEXT = '${source} ${source-root} ${build} ${prefix} $${prefix} $ORIGIN'
options.ASAN = '${compiler-file:libasan.so}'
[release]\nprefix = '/opt/rocm-${env:PATCH}'\nrelease = '${env:NOT_SET:-}'",
    );
    let outcome = rocpack(&scratch, "build --json").env("PATCH", "70204").succeeds();
    assert_eq!(outcome.json()["projects"][0]["version"], "1.0.70204");
    let asan = scratch.sh("realpath $(c++ -print-file-name=libasan.so)").stdout;
    assert_eq!(
        seen(&outcome).replace(scratch.path("").to_str().unwrap().trim_end_matches('/'), "."),
        format!(
            "./widget . ./.rocpack/builds/default/widget/build /opt/rocm-70204 ${{prefix}} $ORIGIN|{}|",
            asan.trim()
        )
    );
}

#[test]
fn extended_manifests_merge_by_name_and_keep_their_own_folders() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing("${A} ${B} ${C}"));
    scratch.write("shared/root.toml", "[[project]]\nname = 'gone'\n[[project]]\nname = 'widget'\nsource = '../widget'\noptions = { A = 0, B = 0, C = 0 }");
    scratch.write("shared/left.toml", "extends = 'root.toml'\n[[project]]\nname = 'widget'\noptions.B = 1");
    scratch.write("shared/right.toml", "extends = 'root.toml'");
    let own = "[[project]]\nname = 'widget'\noptions.C = 2\n[[project]]\nname = 'gone'\nremove = true";
    manifest(&scratch, &format!("extends = ['shared/left.toml', 'shared/right.toml']\n{own}"));
    assert_eq!(seen(&build(&scratch, "")), "0 1 2");

    scratch.write("shared/right.toml", "\n[release]\nprefix = 'relative'");
    rocpack(&scratch, "build").exits(2).says("shared/right.toml:3").says("must be an absolute path");
}

#[test]
fn an_embedded_manifest_is_chosen_or_extended_by_name() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing("${MINE}"));
    scratch.sh("mkdir -p mono/projects rocprofiler-register; mv widget mono/projects/rocprofiler-register; touch mono/projects/rocprofiler-register/LICENSE.md");
    rocpack(&scratch, "build rocprofiler-register").exits(2).says("(embedded)").says("--source-root");
    rocpack(&scratch, "build rocprofiler-regster").exits(2).says("did you mean `rocprofiler-register`?");
    manifest(
        &scratch,
        "extends = 'rocprofiler-register'\n[[project]]\nname = 'rocprofiler-register'\noptions.MINE = 'mine'",
    );
    assert_eq!(seen(&build(&scratch, "--source-root mono")), "mine");
    for name in builder::manifest::embedded_names() {
        rocpack(&scratch, &format!("matrix {name}")).succeeds();
    }
}

#[test]
fn optional_projects_are_built_only_when_named() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "find_file(EXTRA share/seen)");
    script_project(&scratch, "first", "");
    widget(
        &scratch,
        "after = ['extra']\n[[project]]\nname = 'extra'\noptional = true\nafter = ['first']\n[[project]]\nname = 'first'",
    );
    assert_eq!(steps(&build(&scratch, "")), "first: configure stage; widget: configure stage");
    script_project(&scratch, "extra", &showing(""));
    assert_eq!(
        steps(&build(&scratch, "--with extra")),
        "first:; extra: configure stage; widget: configure stage"
    );
}

#[test]
fn files_from_windows_read_as_clean_ones_do() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing("${TEXT}"));
    scratch.write("widget/VERSION", "\u{feff}2.1.0\r\n# hash: 1f\r\n");
    manifest(&scratch, "\u{feff}[[project]]\r\nname = 'widget'\r\n\r\noptions.TEXT = '''\r\none\\two'''\r\n");
    let outcome = build(&scratch, "");
    assert_eq!(outcome.json()["projects"][0]["version"], "2.1.0");
    assert_eq!(seen(&outcome), "one\\two");
}

#[test]
fn a_real_validator_accepts_the_shipped_manifests_by_the_schema() {
    let scratch = Scratch::new();
    scratch.write("schema.json", serde_json::to_string(&builder::manifest::schema()).unwrap());
    scratch.write("wrong.toml", "[[project]]\nname = 'widget'\ntest.retries = 'two'");
    let script = "import json, sys, tomllib, jsonschema
for path in sys.argv[1:]:
    jsonschema.validate(tomllib.load(open(path, 'rb')), json.load(open('schema.json')))";
    scratch.write("validate.py", script);
    let root = crate::support::checkout("").display().to_string();
    scratch.sh(&format!(
        "/usr/bin/python3 validate.py '{root}'/manifests/*.toml '{root}'/examples/*/rocpack.toml"
    ));
    scratch
        .command("/usr/bin/python3")
        .args(["validate.py", "wrong.toml"])
        .exits(1)
        .says("'two' is not of type");
}

#[test]
fn a_manifest_with_every_key_of_the_first_release_still_loads() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    manifest(&scratch, include_str!("version-1.toml"));
    scratch.write("parent.toml", "[[project]]\nname = 'gone'");
    scratch.write("notes", "1.2.3\n");
    scratch.write("script", "#!/bin/sh\n");
    scratch.write("base/share/readme", "");
    for variant in ["default", "tsan"] {
        rocpack(&scratch, &format!("build --step configure --variant {variant} -D CMAKE_CXX_COMPILER=c++"))
            .succeeds();
    }
    assert_eq!(rocpack(&scratch, "matrix").succeeds().json()["include"].as_array().unwrap().len(), 14);
}
