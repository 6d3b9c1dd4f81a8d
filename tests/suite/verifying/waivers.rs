//! Expected failures, from the command line and from the manifest.

use super::{ALL, Outcome, Run, Scratch, command, make, verify};

/// `tool` has a dangling link, which `files` and `reinstall` find, alone and with `other`.
const DANGLING: &str = "mkdir -p tool/opt/tool; ln -s nowhere tool/opt/tool/link; deb out tool 1";

#[test]
fn one_waiver_covers_a_fault_wherever_it_is_found_again() {
    let scratch = Scratch::new();
    make(&scratch, &format!("{DANGLING}; deb out other 1"));
    let verdicts = verify(&scratch, "out --strict --waive 'to*:files:deb=made at run time: a=b'", 0);
    for cell in ["deb tool files".into(), format!("deb {ALL} files"), format!("deb {ALL} reinstall")] {
        verdicts.has(&cell, Outcome::Waived, "is a link to nowhere");
    }
    let mut reasons = verdicts.all().filter_map(|(_, verdict)| verdict.waiver.as_deref());
    assert!(reasons.all(|reason| reason == "made at run time: a=b"));
    verify(&scratch, "out --scenario files --waive 'tool:files:rpm,rhel=elsewhere'", 1)
        .failed("deb tool files", "nowhere");
}

#[test]
fn a_further_fault_of_all_together_is_not_waived() {
    let scratch = Scratch::new();
    let other = "script other/DEBIAN/postinst 'chmod 666 /opt/tool/data || true'; deb out other 1";
    make(&scratch, &format!("put tool/opt/tool/data; {DANGLING}; {other}"));
    verify(&scratch, "out --scenario files --waive tool:files=known", 1)
        .has("deb tool files", Outcome::Waived, "nowhere")
        .failed(&format!("deb {ALL} files"), "has the mode 666");
}

#[test]
fn what_a_waived_failure_blocks_is_not_run() {
    let scratch = Scratch::new();
    make(&scratch, "deb out needy 1 'Depends: libnowhere1'; deb out other 1");
    let arguments = "out --waive needy:install=later";
    command(&scratch, arguments)
        .succeeds()
        .says("could not run after a waived failure")
        .says("needy (deb): files, remove");
    let verdicts = verify(&scratch, &format!("{arguments} --strict"), 1);
    verdicts.not_run("deb needy files", "an earlier step");
    assert_eq!(verdicts.0.outcome, Outcome::NotRun);
}

#[test]
fn a_manifests_waivers_show_in_every_report() {
    let scratch = Scratch::new();
    make(&scratch, "script tree/bin/tool false");
    scratch.write(
        "rocpack.toml",
        "[[project]]\nname = 'tool'\nversion = '1'\ntree = 'tree'
        [[project.package]]\nname = 'tool-bin'\nrest = true\nsmoke = ['tool']
        waiver = [{ scenario = 'smoke', reason = 'needs a licence server' },
                  { scenario = 'files', where = ['deb'], reason = 'long since fixed' }]",
    );
    scratch.rocpack("pack --format deb,tgz").succeeds();
    scratch.sh("rm rocpack.toml");
    command(&scratch, "out --junit report.xml")
        .succeeds()
        .says("waived: tool-bin, smoke: needs a licence server")
        .says("waived: tool, smoke: needs a licence server")
        .says("0 failed, 0 not run, 2 waived")
        .says("tool-bin:files:deb=long since fixed");
    scratch.rocpack("report out").succeeds();
    for report in ["report.xml", "out/verification.json", "out/report.html"].map(|file| scratch.read(file)) {
        assert!(report.contains("needs a licence server") && report.contains("long since fixed"), "{report}");
    }
    command(&scratch, "out --scenario files --strict").exits(1).says("match no failure");
    command(&scratch, "out --scenario smoke --strict").succeeds().omits("match no failure");
}

#[test]
fn a_malformed_waiver_is_refused() {
    let scratch = Scratch::new();
    for (waiver, advice) in [
        ("tool:files", "write PACKAGE:SCENARIO[:WHERE]=REASON"),
        ("tool:files=", "needs a reason"),
        ("tool:cmak=why", "did you mean `cmake`"),
        ("tool:files:rehl-9=why", "did you mean `rhel-9`"),
    ] {
        command(&scratch, &format!("--waive {waiver}")).exits(2).says(advice);
    }
}
