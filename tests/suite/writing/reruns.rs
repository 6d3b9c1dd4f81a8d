//! A rerun writes only what changed, and ends with the bytes of a cold run.

use super::*;

/// Packs again, and gives the formats and names of what was written.
fn rerun(scratch: &Scratch, options: &str) -> Vec<String> {
    let run = |out| {
        pack(scratch, &format!("{options} --json --out {out}")).env("SOURCE_DATE_EPOCH", "1000").succeeds()
    };
    let result = run("out").json();
    scratch.sh("rm -rf cold");
    run("cold");
    scratch.sh("cd out; sha256sum --check ../cold/SHA256SUMS SHA256SUMS");
    let written =
        result["artifacts"].as_array().unwrap().iter().filter(|artifact| artifact["unchanged"] == false);
    let label = |artifact: &serde_json::Value| {
        format!("{} {}", artifact["format"], artifact["name"]).replace('"', "")
    };
    let mut labels: Vec<_> = written.map(label).collect();
    labels.sort();
    labels
}

#[test]
fn only_what_changed_is_written_again() {
    let scratch = small_tree();
    assert_eq!(rerun(&scratch, "--split").len(), 6);
    assert_eq!(rerun(&scratch, "--split"), [""; 0]);

    scratch.sh(
        "cp -p tree/include/kit.h old; echo HEADER 1<>tree/include/kit.h; touch -r old tree/include/kit.h",
    );
    assert_eq!(rerun(&scratch, "--split"), ["deb kit-dev", "rpm kit-devel", "stgz kit", "tgz kit"]);

    scratch.sh(&format!(
        "cp -p {DEB} old; echo x | dd of=$(echo {DEB}) seek=9 conv=notrunc; touch -r old {DEB}; rm {TGZ}"
    ));
    assert_eq!(rerun(&scratch, "--split"), ["deb kit", "tgz kit"]);

    scratch.sh("chmod +x tree/share/data");
    assert_eq!(rerun(&scratch, "--split"), ["deb kit", "rpm kit", "stgz kit", "tgz kit"]);
    assert_eq!(
        rerun(&scratch, "--split --compression gzip:7"),
        ["deb kit", "deb kit-dev", "rpm kit", "rpm kit-devel"]
    );
}

#[test]
fn a_package_that_the_release_has_lost_goes_and_other_releases_stay() {
    let scratch = small_tree();
    packed(&scratch, "--split --format deb --release 7");
    packed(&scratch, "--split --format deb,rpm");
    packed(&scratch, "--format deb");
    let expected = "kit-1.0-1.noarch.rpm\nkit-dev_1.0-7_all.deb\nkit-devel-1.0-1.noarch.rpm\nkit_1.0-1_all.deb\nkit_1.0-7_all.deb\n";
    assert_eq!(scratch.sh("cd out; ls kit*").stdout, expected);
    assert_eq!(scratch.sh("cut -c67- out/SHA256SUMS").stdout, expected);
}
