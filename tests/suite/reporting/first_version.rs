//! Users keep their output folders. `version-1/` has the records of one, as rocpack first wrote them: never edit those.

use serde_json::{Value, json};

use super::browser::ask;
use super::item;
use crate::support::{Run, Scratch};

/// The packages are made anew, and the records are given their sizes and digests.
fn old_release() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rocpack.toml", include_str!("version-1/rocpack.toml"));
    scratch.write("sample.txt", "sample\n");
    scratch.write("tree/share/kit/tests/CMakeLists.txt", "");
    scratch.sh("mkdir tree/bin; echo '#!/bin/sh' >tree/bin/kit; chmod 755 tree/bin/kit");
    scratch.rocpack("pack --out new").succeeds();
    scratch.sh("mkdir out; cp new/*.deb new/*.tar.gz out");

    let mut index: Value = serde_json::from_str(include_str!("version-1/release.json")).unwrap();
    let mut verification = include_str!("version-1/verification.json").to_owned();
    let today = read(&scratch, "new/release.json");
    for record in index["artifacts"].as_array_mut().unwrap() {
        let new = item(&today["artifacts"], "file-name", record["file-name"].as_str().unwrap());
        verification =
            verification.replace(record["sha256"].as_str().unwrap(), new["sha256"].as_str().unwrap());
        (record["size"], record["sha256"]) = (new["size"].clone(), new["sha256"].clone());
    }
    scratch.write("out/release.json", index.to_string());
    scratch.write("out/verification.json", verification);
    scratch
}

fn read(scratch: &Scratch, path: &str) -> Value {
    serde_json::from_str(&scratch.read(path)).unwrap()
}

#[test]
fn merge_and_pack_keep_every_field_of_its_records() {
    let scratch = old_release();
    let old = read(&scratch, "out/release.json");
    scratch.rocpack("merge out --out merged").succeeds();
    scratch.write("other/share/other/data", "1");
    scratch.rocpack("pack --tree other --name other --version 1 --format deb").succeeds();
    for path in ["merged/release.json", "out/release.json"] {
        let index = read(&scratch, path);
        for record in old["artifacts"].as_array().unwrap() {
            let kept = item(&index["artifacts"], "file-name", record["file-name"].as_str().unwrap());
            for (field, value) in record.as_object().unwrap() {
                assert_eq!(&kept[field], value, "{field} in {path}");
            }
        }
    }
}

#[test]
fn the_report_shows_its_findings_and_verdicts() {
    let scratch = old_release();
    scratch.rocpack("report").succeeds();
    let places =
        json!(["#findings code", "#verification .card > details > summary", "#verification .finding p"]);
    let seen = ask(&scratch, "out/report.html", &format!("return {places}.map(texts);"));
    assert_eq!(seen[0][0], "no-maintainer");
    assert_eq!(
        seen[1],
        json!(["DEB", "TGZ"].map(|it| format!("{it} on Debian GNU/Linux 12 (bookworm), by bwrap failed")))
    );
    assert!(seen[2].to_string().contains("`echo broken; false` fails"), "{seen:#}");
}

#[test]
fn verify_runs_the_checks_that_it_lists() {
    let scratch = old_release();
    let report = scratch.rocpack("verify out --format deb --scenario smoke --json").succeeds().json();
    assert_eq!(item(&report["groups"][0]["rows"][0]["verdicts"], "scenario", "smoke")["outcome"], "passed");
}
