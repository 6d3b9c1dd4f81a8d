use super::Workshop;
use crate::support::{Run, checkout};

#[test]
fn the_bill_of_materials_is_valid_true_and_reproducible() {
    let workshop = Workshop::new();
    workshop.write("tree/include/demo.h", "");
    workshop.write("tree/bin/demo", "");
    workshop.write(
        "rocpack.toml",
        r#"
        [release]
        maintainer = "Zoë \"Q\" (release team) <release@example.org>"
        license = "MIT AND (Apache-2.0 WITH LLVM-exception OR LicenseRef-Demo-1.0)"
        [[project]]
        name = "demo++"
        version = "1.0~rc1"
        homepage = "https://example.org/demo"
        tree = "tree"
        split = true
        "#,
    );
    for out in ["out", "again"] {
        workshop.rocpack(&format!("pack --out {out}")).succeeds();
    }
    workshop.sh("cmp {out,again}/sbom.spdx.json");
    let validator = checkout("target/tools/python/bin/pyspdxtools");
    workshop.command(validator).args(["--infile", "out/sbom.spdx.json", "--version", "SPDX-2.3"]).succeeds();

    let sbom: serde_json::Value = serde_json::from_str(&workshop.read("out/sbom.spdx.json")).unwrap();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let packages = sbom["packages"].as_array().unwrap();
    let sum = |it: &serde_json::Value| {
        format!("{}  {}\n", text(&it["checksums"][0]["checksumValue"]), text(&it["packageFileName"]))
    };
    workshop.write("sums", packages.iter().map(sum).collect::<String>());
    assert_eq!(workshop.sh("cd out; sha256sum -c ../sums").stdout.lines().count(), 6);
    assert!(text(&packages[0]["licenseDeclared"]).contains("LicenseRef-Demo-1.0"));
    let relationships = sbom["relationships"].as_array().unwrap();
    assert_eq!(relationships.iter().filter(|it| it["relationshipType"] == "DEPENDS_ON").count(), 2);
}
