//! Opens a page in Chromium, and uses it.

use serde_json::Value;

use crate::support::{Run, Scratch};

/// What the page's script, a function's body, returns. Anything on the console is a failure, and so is a
/// request that the page's security policy had to block.
#[track_caller]
pub fn ask(scratch: &Scratch, page: &str, script: &str) -> Value {
    let driver = format!("<script>{}\nanswer(() => {{ {script} }});</script>", include_str!("driver.js"));
    scratch.write("driven.html", scratch.read(page) + &driver);
    let mut chromium = scratch.command("chromium");
    chromium.args(["--headless", "--disable-gpu", "--enable-logging=stderr", "--window-size=1400,900"]);
    chromium.args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    // Chromium's sandbox refuses to run as root.
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.env("HOME", scratch.path("")).arg("--dump-dom").arg(scratch.path("driven.html"));
    let outcome = chromium.succeeds();
    assert!(!outcome.stderr.contains(":CONSOLE"), "{}", outcome.stderr);
    let answer =
        outcome.stdout.split_once("<html lang=\"en\">").and_then(|(_, rest)| rest.split_once("</html>"));
    serde_json::from_str(answer.unwrap().0).unwrap()
}
