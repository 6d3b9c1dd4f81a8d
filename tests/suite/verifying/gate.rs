//! What fails a release, and who is blamed for it.

use super::{ALL, Outcome, Run, Scratch, command, make, refusal, verify};

#[test]
fn a_test_that_applies_and_does_not_run_fails_unless_it_is_accepted() {
    let scratch = Scratch::new();
    make(&scratch, "deb out tool 1; ARCH=s390x deb out mainframe 1; deb unrelated other 1");
    assert_eq!(verify(&scratch, "out --previous unrelated", 1).errors(), ["not-run"]);
    assert_eq!(verify(&scratch, "out --previous unrelated --allow not-run:other", 1).errors(), ["not-run"]);
    verify(&scratch, "out --previous unrelated --allow not-run:tool", 0);
    verify(&scratch, "out --previous unrelated --waive 'tool:upgrade=the first release'", 0)
        .has("deb tool upgrade", Outcome::Waived, "no earlier version")
        .not_run("deb mainframe install", "s390x");
    assert_eq!(verify(&scratch, "out --strict", 1).errors(), ["not-run"]);
    command(&scratch, "out --allow not-rum").exits(2).says("did you mean `not-run`");
}

#[test]
fn a_broken_previous_release_or_dependency_is_not_the_packages_failure() {
    let scratch = Scratch::new();
    make(
        &scratch,
        "deb out tool 2; script tool/DEBIAN/postinst false; deb old tool 1
        mkdir truncated; head -c 300 old/*.deb >truncated/tool_1.deb
        script broken/DEBIAN/postinst false; deb repo broken 1; deb wanting needy 1 'Depends: broken'",
    );
    let verdicts = verify(&scratch, "out --previous old", 1);
    assert_eq!((verdicts.errors(), verdicts.0.count(Outcome::Failed)), (vec!["bad-previous"], 0));
    assert_eq!(refusal(&scratch, "out --previous truncated", 1), "bad-previous");
    let verdicts = verify(&scratch, "wanting --repo repo", 1);
    assert!(verdicts.errors().contains(&"setup-failed") && verdicts.0.count(Outcome::Failed) == 0);
}

#[test]
fn each_package_is_also_upgraded_alone() {
    let scratch = Scratch::new();
    // The tool needs the new library, and does not say so.
    make(
        &scratch,
        r#"release() {
          library "core/opt/kit/lib/libcore.so.$2"
          program tool/opt/kit/bin/tool "core/opt/kit/lib/libcore.so.$2" -Wl,-rpath,'$ORIGIN/../lib'
          deb "$1" core "$2"; deb "$1" tool "$2" 'Depends: core'
        }
        release old 1; release out 2"#,
    );
    verify(&scratch, "out --previous old --scenario upgrade", 1)
        .passed(&format!("deb {ALL} upgrade"))
        .passed("deb core upgrade")
        .failed("deb tool upgrade", "needs libcore.so.2");
}

#[test]
fn anybodys_packages_take_the_users_own_tests() {
    let scratch = Scratch::new();
    make(
        &scratch,
        "script first/opt/kit/bin/first; script second/opt/kit/bin/second; deb out first 1; deb out second 1
        script qa/run.sh first second",
    );
    scratch.write(
        "qa/checks.toml",
        "\u{feff}[[check]]\r\nname = 'both'\r\nfiles = ['run.sh']\r\nrun = ['./run.sh']\r\n\
         [[package]]\nname = 'sec*'\nsmoke = ['first']\nwaiver = [{ scenario = 'smoke', reason = 'known' }]",
    );
    let tests = "--smoke 'first && second' --smoke first:second --checks qa/checks.toml";
    verify(&scratch, &format!("out --scenario smoke,checks {tests}"), 1)
        .passed(&format!("deb {ALL} smoke"))
        .passed(&format!("deb {ALL} check both"))
        .failed("deb first smoke", "second: command not found")
        .has("deb second smoke", Outcome::Waived, "first: command not found");
    assert_eq!(refusal(&scratch, "out --smoke frist:true", 2), "bad-check");
    scratch.write("qa/checks.toml", "smok = ['true']");
    assert_eq!(refusal(&scratch, "out --checks qa/checks.toml", 2), "bad-check");
}

#[test]
fn a_stand_in_presents_itself_as_an_rpm_based_system() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"rpm_of out tool 1 %post '. /etc/os-release' \
          'if [ $ID = rhel ] && [ ! -e /etc/debian_version ] && ! command -v apt-get; then exit 4; fi'"#,
    );
    verify(&scratch, "out --scenario install", 1).failed("rpm tool install", "exit status 4");
}

#[test]
fn a_mode_that_dpkg_statoverride_sets_is_as_intended() {
    let scratch = Scratch::new();
    make(
        &scratch,
        "script tool/usr/bin/tool; script tool/DEBIAN/postinst 'dpkg-statoverride --update --add root mail 2755 /usr/bin/tool'
        deb out tool 1",
    );
    verify(&scratch, "out --scenario files", 0);
}

#[test]
fn the_page_shows_the_verification_of_a_folder_that_is_left_unchanged() {
    let scratch = Scratch::new();
    make(&scratch, "deb out tool 1");
    verify(&scratch, "out", 0);
    assert_eq!(scratch.sh("ls -A out").stdout, "tool_1.deb\n");
    scratch.rocpack("report out --out page.html").succeeds();
    assert!(scratch.read("page.html").contains("<strong>Passed</strong>"));
    make(&scratch, "put tool/opt/other; deb out tool 1");
    scratch.rocpack("report out --out page.html").succeeds();
    let page = scratch.read("page.html");
    assert!(page.contains("has changed since") && !page.contains("<strong>Passed</strong>"));
}
