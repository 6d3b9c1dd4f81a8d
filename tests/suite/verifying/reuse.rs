//! Work that is done once: across runs, across formats, and in the cache.

use formats::model::Format;

use super::{Run, Scratch, Verdicts, command, make, root_archive, verify};

/// The rows that were tested anew.
fn repeated(verdicts: &Verdicts) -> Vec<&str> {
    let rows = verdicts.0.groups.iter().flat_map(|group| &group.rows);
    rows.filter(|row| !row.verdicts.iter().all(|verdict| verdict.reused)).map(|row| &*row.package).collect()
}

#[test]
fn a_result_holds_until_the_package_or_a_dependency_changes() {
    let scratch = Scratch::new();
    // The folder's name keeps earlier runs of this test from counting.
    let core = |text| make(&scratch, &format!("put core/opt/kit/data $PWD {text}; deb out core 1"));
    core("old");
    make(&scratch, "deb out tool 1 'Depends: core'; put other/opt/other/data $PWD; deb out other 1");
    let run = |arguments| verify(&scratch, &format!("out --scenario files {arguments}"), 0);
    assert_eq!(repeated(&run("")).len(), 4);
    assert_eq!(repeated(&run("")), [""; 0]);
    command(&scratch, "out --scenario files").succeeds().says("ok*").says("8 reused from an earlier run");
    core("new");
    assert_eq!(repeated(&run("")), ["core", "tool", "(all together)"]);
    assert_eq!(repeated(&run("--fresh")).len(), 4);
}

#[test]
fn a_step_that_ran_out_of_time_is_run_again() {
    let scratch = Scratch::new();
    make(&scratch, "deb out tool 1");
    scratch.write("checks.toml", "[[check]]\nname = 'slow'\ntimeout = 1\nrun = ['sleep 9']");
    for _ in 0..2 {
        assert_eq!(repeated(&verify(&scratch, "out --scenario checks --checks checks.toml", 1)), ["tool"]);
    }
}

#[test]
fn consumers_are_shared_only_by_packages_with_the_same_files_and_dependencies() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"kit() { put "$1/opt/$1/lib/pkgconfig/kit.pc" 'Name: kit' 'Description: A test' 'Version: 1' "${@:2}"; }
        kit same; deb out same 1; kit same; rpm_of out same 1 'AutoReq: no'
        kit changed; deb out changed 1; kit changed 'Libs: -lnowhere'; rpm_of out changed 1 'AutoReq: no'
        kit needy 'Requires: zlib'; deb out needy 1 'Depends: zlib1g-dev'
        kit needy 'Requires: zlib'; rpm_of out needy 1 'AutoReq: no'"#,
    );
    let verdicts = verify(&scratch, "out --scenario pkg-config", 1);
    verdicts.passed("rpm same pkg-config").passed("deb changed pkg-config").passed("deb needy pkg-config");
    verdicts.failed("rpm changed pkg-config", "-lnowhere").failed("rpm needy pkg-config", "zlib");
    let shared: Vec<_> =
        verdicts.all().filter_map(|(cell, verdict)| Some((cell, verdict.same_as?))).collect();
    assert_eq!(shared, [("rpm same pkg-config".to_owned(), Format::Deb)]);
}

#[test]
fn the_cache_is_listed_limited_and_cleaned() {
    let scratch = Scratch::new();
    make(&scratch, "deb out tool 1");
    let run =
        |arguments: &str| scratch.rocpack(arguments).env("XDG_CACHE_HOME", scratch.path("cache")).succeeds();
    let verify = format!("verify out --scenario install --rootfs '{}'", root_archive().display());
    let size = || run("cache list --json").json()["size"].as_u64().unwrap();
    run(&verify);
    run("cache list").says("minimal-root.tar").says("test results");
    assert!(size() > 100_000_000);
    run(&format!("{verify} --cache-limit 0.05"));
    assert!((1..50_000_000).contains(&size()));
    run("cache clean");
    assert_eq!(scratch.sh("ls -A cache/rocpack/verify").stdout, "");
}
