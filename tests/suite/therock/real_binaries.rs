//! Debian's builds of ROCm, from stage folders to installed packages.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::sh;
use crate::support::{Run, Scratch, checkout};

const DESCRIPTOR: &str = r#"
[components.lib."core/rocr/stage"]
[components.lib."core/clr/stage"]
[components.lib."base/tools/stage"]
[components.run."base/tools/stage"]
include = ["bin/**", "libexec/**", "share/man/**"]
[components.dev."core/rocr/stage"]
[components.dev."core/clr/stage"]
include = "share/hip/**"
[components.dev."base/tools/stage"]
[components.doc."base/tools/stage"]
"#;

/// The CMake and pkg-config files are left out, since they name Debian's folders.
const STAGE: &str = r#"
therock copy build/core/rocr/stage "$corpus" --include 'lib/libhsa*' 'include/hsa*/**'
therock copy build/core/clr/stage "$corpus" --include 'lib/libamdhip*' 'include/hip/**' 'share/hip/**'
therock copy build/base/tools/stage "$corpus" --exclude 'lib/libhsa*' 'lib/libamdhip*' 'include/h*/**' 'share/hip/**' \
  '**/cmake/**' '**/pkgconfig/**' share/rocm
"#;

fn package_list() -> serde_json::Value {
    let record = |name: &str, depends: &[&str], subprojects: &[&str], components: &[&str]| {
        let subprojects: Vec<_> =
            subprojects.iter().map(|name| json!({ "Name": name, "Components": components })).collect();
        json!({
            "Package": name, "DEBDepends": depends, "RPMRequires": depends, "Architecture": "amd64", "BuildArch": "x86_64",
            "Artifactory": [{ "Artifact": "core", "Artifact_Subdir": subprojects }],
        })
    };
    let all = ["amdrocm-runtime", "amdrocm-base"];
    json!([
        record("amdrocm-runtime", &[], &["rocr", "clr"], &["lib", "dev"]),
        record("amdrocm-base", &["amdrocm-runtime"], &["tools"], &["lib", "run", "dev", "doc"]),
        { "Package": "amdrocm-core", "DEBDepends": all, "RPMRequires": all, "Metapackage": "True", "Postinstall": "True" },
    ])
}

#[test]
fn debians_rocm_goes_from_stages_to_verified_packages() {
    let corpus = Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus-small");
    Command::new(checkout("dist/corpus.sh")).arg("small").arg(&corpus).succeeds();
    let scratch = Scratch::new();
    scratch.write("artifact.toml", DESCRIPTOR);
    scratch.write("package.json", package_list().to_string());
    sh(&scratch, &format!("corpus='{}'\n{STAGE}", corpus.display()));
    sh(
        &scratch,
        r#"
        therock artifact --strict --root-dir build --descriptor artifact.toml --artifact-name core \
          $(for component in lib run dev doc; do echo $component artifacts/core_${component}_generic; done)
        archive_all
        therock dist archives --family gfx90a --version 5.2.3 --out tarball
        therock copy merged build/*/*/stage --strict
        mkdir unpacked; tar -C unpacked -xf tarball/*.tar.gz; diff -r --no-dereference -x .info -x therock merged unpacked
        for format in deb rpm; do
          therock packages --artifacts-dir archives --dest-dir packages --pkg-type $format --rocm-version 5.2.3 --version-suffix 1 \
            --compression zstd
        done"#,
    );
    scratch.rocpack("verify packages").succeeds().says("amdrocm-base5.2");
}
