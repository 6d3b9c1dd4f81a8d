//! The commands that read wheels, on wheels from PyPI and on broken copies of them.

use super::{findings, sh};
use crate::support::{Run, Scratch};

/// `edit FOLDER SCRIPT` makes a copy of numpy's wheel with a valid RECORD, after SCRIPT has run among its files.
const NUMPY: &str = r#"
pip download --quiet --no-deps --only-binary :all: --dest "$CHECKOUT/target/tmp/wheels" numpy==1.26.4
mkdir -p sound; cp "$CHECKOUT"/target/tmp/wheels/numpy-1.26.4-*.whl sound
edit() {
  mkdir "$1"; rm -rf files; wheel unpack -d files sound/numpy*.whl; (cd files/*; rm -r numpy/*/tests; eval "$2")
  wheel pack -d "$1" files/*
}
"#;

/// The scenarios that failed, each with its cause.
fn failures(scratch: &Scratch, folder: &str) -> Vec<String> {
    let report = scratch.rocpack(&format!("verify {folder} --json")).exits(1).json();
    let rows = report["groups"][0]["rows"].as_array().unwrap();
    let verdicts = rows.iter().flat_map(|row| row["verdicts"].as_array().unwrap());
    let failed = verdicts.filter(|verdict| verdict["outcome"] == "failed");
    failed
        .map(|it| format!("{}: {}", it["scenario"].as_str().unwrap(), it["cause"].as_str().unwrap()))
        .collect()
}

#[test]
fn numpy_passes_and_broken_copies_do_not() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        &format!(
            r#"{NUMPY}
            edit broken 'rm numpy.libs/libopenblas*; sed -i s/f2py2e/absent/ *.dist-info/entry_points.txt'
            mkdir tampered; cp sound/*.whl tampered
            python -W ignore -c 'import sys, zipfile; zipfile.ZipFile(sys.argv[1], "a").writestr("numpy/version.py", "")' tampered/*"#
        ),
    );
    scratch.rocpack("verify sound").succeeds().says("6 passed, 0 failed, 0 not run");
    scratch.rocpack("check sound").succeeds().says("errors: 0, warnings: 0");
    scratch.sh("$ROCPACK inspect --summary sound/*.whl").says("numpy 1.26.4").says("libopenblas");
    scratch.rocpack("diff sound broken").exits(1).says("numpy.libs/libopenblas").says("entry_points.txt");
    scratch.rocpack("report sound").succeeds();
    assert!(scratch.read("sound/report.html").contains("_multiarray_umath"));

    let failed = failures(&scratch, "broken");
    let scenarios: Vec<_> = failed.iter().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(scenarios, ["loads", "python", "smoke"]);
    assert!(failed[0].contains("needs libopenblas") && failed[1].contains("libopenblas"), "{failed:?}");
    assert!(findings(&scratch.rocpack("check broken --json").exits(1))[0].starts_with("wrong-platform-tag"));
    scratch
        .rocpack("verify tampered")
        .exits(1)
        .says("`numpy/version.py` does not match its digest in RECORD");
}

#[test]
fn each_fault_of_a_wheel_fails_its_own_scenario() {
    const MAKE: &str = r#"
    make() {
      rm -rf files; mkdir -p files/kit-1.dist-info "$1"; echo 'def main(): pass' >files/kit.py
      printf 'Metadata-Version: 2.1\r\nName: Kit\r\nVersion: 1\r\n' >files/kit-1.dist-info/METADATA
      printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >files/kit-1.dist-info/WHEEL
      (cd files; eval "$2"); wheel pack -d "$1" files
    }
    require() { echo "Requires-Dist: $1" >>kit-1.dist-info/METADATA; }
    make sound 'require "six (>=1.10,<2)"; require "absent ; extra == \"x\""; echo import six >>kit.py
      mkdir -p namespace/part; touch namespace/part/__init__.py'
    make conditional 'require "six ; python_version > \"3\""; require "aiohttp; extra == \"d\""
      echo import six >>kit.py; echo import aiohttp >kitd.py'
    pip download --quiet --dest conditional six
    make undeclared 'echo import six >>kit.py'
    make unmet 'require "six > 999"'
    make command 'printf "[console_scripts]\nkit = kit:absent\n" >kit-1.dist-info/entry_points.txt'
    make untidy 'echo "open(__file__ + \".log\", \"w\")" >>kit.py'
    make unlisted :; python -c 'import sys, zipfile; zipfile.ZipFile(sys.argv[1], "a").writestr("more.txt", "")' unlisted/*
    make other :; wheel tags --remove --python-tag cp27 other/*
    mkdir cut; head -c 400 sound/*.whl >cut/kit-1-py3-none-any.whl
    "#;
    let scratch = Scratch::new();
    sh(&scratch, MAKE);
    scratch.rocpack("verify sound").succeeds();
    scratch.rocpack("verify conditional").succeeds();
    for (folder, cause) in [
        ("undeclared", "python: `import kit` fails: ModuleNotFoundError: No module named 'six'"),
        ("unmet", "install: pip cannot download what it requires"),
        ("command", "smoke: the command kit cannot load kit:absent"),
        ("untidy", "remove: /opt/rocpack-venv/lib/python3"),
        ("unlisted", "files: its RECORD does not list more.txt"),
    ] {
        let failed = failures(&scratch, folder);
        assert!(failed.len() == 1 && failed[0].starts_with(cause), "{failed:?}");
    }
    scratch.rocpack("verify other").exits(1).says("0 failed").says("not a supported wheel");
    scratch.rocpack("verify cut").exits(1).says("damaged or truncated");
}
