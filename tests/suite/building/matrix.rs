//! `rocpack matrix`.

use serde_json::{Value, json};

use super::fixture::*;
use crate::support::{Run, Scratch, workflow_step};

fn names(scratch: &Scratch) -> String {
    let matrix = rocpack(scratch, "matrix").succeeds().json();
    let names = matrix["include"].as_array().unwrap().iter().map(|cell| cell["name"].as_str().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn lists_are_multiplied_and_exclusions_taken_out() {
    let scratch = Scratch::new();
    let variants = "[variant.a]\n[variant.b]\n[variant.c]\nship = false\n[matrix]\n";
    widget(&scratch, variants);
    assert_eq!(names(&scratch), "default a b c");
    widget(
        &scratch,
        &format!("{variants}variants = [['a', 'b'], ['default', 'c']]\nexclude = [{{ variant = 'c,a' }}]"),
    );
    assert_eq!(names(&scratch), "a b b-c");

    let lists =
        "variants = ['a,c']\ndistros = ['debian-12', 'rhel-9']\ngpu-targets = ['gfx94X', 'gfx90a:xnack+']
exclude = [{ distro = 'debian-12' }, { gpu-targets = 'gfx94X' }]";
    widget(&scratch, &format!("{variants}{lists}"));
    let outcome = rocpack(&scratch, "matrix").succeeds();
    assert_eq!(outcome.stdout.lines().count(), 1);
    let cell = json!({
        "name": "a-c_rhel-9_gfx90a-xnack+", "variant": "a,c", "distro": "rhel-9",
        "gpu-targets": "gfx90a:xnack+", "name-suffix": "-gfx90a-xnack+", "ship": false,
    });
    assert_eq!(outcome.json(), json!({ "include": [cell] }));
}

#[test]
fn the_example_workflows_commands_build_each_cell_alone_and_merge_them() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing("${GPU_TARGETS}"));
    let variants = "[variant.asan]\nrelease.name-suffix = '-asan'\n[variant.ci]\nship = false";
    widget(
        &scratch,
        &format!(
            "[release]\nformats = ['deb', 'tgz']\n{variants}\n[matrix]\ngpu-targets = ['gfx94X', 'gfx110X']"
        ),
    );
    // Install tests have their own suite.
    let rocpack =
        r#"rocpack() { if [ "$1" = release ]; then set -- "$@" --no-verify; fi; "$ROCPACK" "$@"; }"#;
    let job = |folder: &str, step: &str| {
        scratch.sh(&format!("mkdir -p {folder}; cp -r widget rocpack.toml {folder}"));
        let mut shell = scratch.command("bash");
        shell.args(["-eo", "pipefail", "-c", &format!("{rocpack}\n{}", workflow_step(step))]);
        shell
            .current_dir(scratch.path(folder))
            .env("MANIFEST", "rocpack.toml")
            .env("GITHUB_RUN_NUMBER", "93");
        shell
            .env("GITHUB_OUTPUT", scratch.path("output"))
            .env("GITHUB_STEP_SUMMARY", scratch.path("summary"));
        shell
    };

    job("list", "List the cells").succeeds();
    let matrix: Value =
        serde_json::from_str(scratch.read("output").strip_prefix("matrix=").unwrap()).unwrap();
    for cell in matrix["include"].as_array().unwrap() {
        let (name, ships) = (cell["name"].as_str().unwrap(), cell["ship"] == true);
        let keys = [
            ("VARIANT", "variant"),
            ("DISTRO", "distro"),
            ("TARGETS", "gpu-targets"),
            ("SUFFIX", "name-suffix"),
        ];
        let variables = keys.map(|(variable, key)| (variable, cell[key].as_str().unwrap_or_default()));
        job(name, "Build the cell")
            .envs(variables)
            .env("COMMAND", if ships { "release" } else { "build" })
            .succeeds();
        if ships {
            scratch.sh(&format!("mkdir -p merge/cells; cp -r {name}/out merge/cells/out-{name}"));
        }
    }
    job("merge", "Merge the cells").succeeds();

    let script = "cd merge/out; sha256sum --quiet -c SHA256SUMS
        for deb in *.deb; do echo $(dpkg-deb -W $deb) $(dpkg-deb --fsys-tarfile $deb | tar xO ./opt/rocm/share/seen); done";
    assert_eq!(
        scratch.sh(script).stdout,
        "widget-asan-gfx110x 1.2.3-93 gfx1100;gfx1101;gfx1102;gfx1103\nwidget-asan-gfx94x 1.2.3-93 gfx942
widget-gfx110x 1.2.3-93 gfx1100;gfx1101;gfx1102;gfx1103\nwidget-gfx94x 1.2.3-93 gfx942\n"
    );
    assert!(scratch.read("summary").replace('\\', "").contains("widget-asan-gfx94x_1.2.3-93"));
}
