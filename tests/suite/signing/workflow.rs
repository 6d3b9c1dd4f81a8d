//! The publishing steps of `examples/ci/release.yml`, with a folder for its server.

use super::Workshop;
use crate::support::{Run, workflow_step};

#[test]
fn the_example_workflow_publishes_a_release_verifies_the_repository_and_promotes() {
    let workshop = Workshop::with_key();
    workshop.pack("--format deb").succeeds();
    workshop.sh("$ROCPACK verify out; mkdir server; mkdir -m 700 runner");
    let steps = [
        "Set up the keys",
        "Publish to the testing suite",
        "Verify the published repository",
        "Promote to the stable suite",
    ];
    let script = format!(
        "rocpack() {{ \"$ROCPACK\" \"$@\"; }}; trap 'gpgconf --kill gpg-agent' EXIT\n{}",
        steps.map(workflow_step).join("\n")
    );
    (workshop.command("bash").args(["-eo", "pipefail", "-c", &script]))
        .envs([("SERVER", "server"), ("KEY", "release@example.org"), ("PACKAGES", "demo")])
        .env("URL", format!("file://{}", workshop.path("server").display()))
        .env("SIGNING_KEY", workshop.gpg("--armor --export-secret-keys"))
        .env("GNUPGHOME", workshop.path("runner"))
        .succeeds()
        .says("Verifying");
    assert_eq!(workshop.snapshot("server"), workshop.snapshot("repo"));
    assert_eq!(workshop.published("stable"), "demo_1.0-1_all.deb");
}
