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

#[test]
fn files_libraries_and_provenance_are_on_record_and_signed() {
    let workshop = Workshop::with_key();
    workshop.write("kit/main.c", "int deflate(void); int main() { return deflate(); }");
    workshop.write("kit/z.c", "int deflate(void) { return 0; }");
    workshop.write(
        "kit/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(kit C)\nadd_library(z SHARED z.c)\n\
         set_target_properties(z PROPERTIES SOVERSION 1)\nadd_executable(kit main.c)\ntarget_link_libraries(kit z)\n\
         install(TARGETS kit z LIBRARY DESTINATION lib)",
    );
    workshop.write("rocpack.toml", "[[project]]\nname = 'kit'\nversion = '1.0'\nsource = 'kit'");
    let commit = "cd kit; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a; git rev-parse HEAD";
    let commit = workshop.sh(commit).stdout;
    workshop.rocpack("pack --format deb,rpm,tgz --sign release@").succeeds();
    workshop.pack("--format deb --sign release@").succeeds();
    for record in ["sbom.spdx.json", "provenance.intoto.jsonl"] {
        workshop.gpg(&format!("--verify out/{record}.asc out/{record}"));
    }
    workshop.sh("dpkg-deb -x out/kit_*.deb deb; dpkg-deb -x out/demo_*.deb demo; mkdir rpm tgz
         bsdtar -xf out/kit-*.rpm -C rpm; tar -xf out/kit-*.tar.gz -C tgz");
    let mut judge = workshop.command(checkout("target/tools/python/bin/python"));
    (judge.arg(checkout("tests/suite/signing/records.py")).succeeds())
        .says("kit DEPENDS_ON libc.so.6")
        .says("kit CONTAINS libz.so.1")
        .omits("DEPENDS_ON libz.so.1")
        .says("urn:rocpack:pack:v1 demo_1.0-1_all.deb")
        .says("urn:rocpack:build:v1 kit_1.0-1_")
        .says(&format!("kit {}", commit.trim()));
}
