//! `rocpack matrix`.

use serde_json::json;

use super::fixture::*;
use crate::support::{Run, Scratch};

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
