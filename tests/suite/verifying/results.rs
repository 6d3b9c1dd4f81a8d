//! Which packages of a folder are verified, and how the results are told.

use formats::index::Index;

use super::{Outcome, Report, Run, Scratch, command, make, verify, with_shell};

#[test]
fn the_newest_version_is_taken_and_distributions_are_not_mixed() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"for tag in 22.04 24.04; do
          deb out core "1.9-1~$tag" 'Depends: libnowhere1'
          deb out core "1.10-1~$tag"
          deb out tool "1.10-1~$tag" "Depends: core (= 1.10-1~$tag)"
        done
        ARCH=s390x deb out mainframe 1"#,
    );
    let root = super::root_archive();
    let verdicts = verify(&scratch, &format!("out --scenario install --rootfs '{}'", root.display()), 0);
    let files = |group: &verifier::Group| -> Vec<_> {
        group.rows.iter().filter_map(|row| row.file_name.clone()).collect()
    };
    let expected =
        |tag| [format!("core_1.10-1~{tag}.deb"), format!("tool_1.10-1~{tag}.deb"), "mainframe_1.deb".into()];
    assert_eq!(verdicts.0.groups.iter().map(files).collect::<Vec<_>>(), ["22.04", "24.04"].map(expected));
    verdicts.not_run("deb mainframe install", "it is for s390x");
}

#[test]
fn a_second_file_of_the_same_name_and_version_is_not_passed_unseen() {
    let scratch = Scratch::new();
    make(&scratch, "deb out tool 1; cp -r out copy; deb other tool 1 'Depends: libnowhere1'");
    verify(&scratch, "out copy --scenario install --strict", 0);
    command(&scratch, "out other --scenario install --strict")
        .exits(1)
        .says("it has the name and version of out/tool_1.deb")
        .says("1 passed, 0 failed, 1 not run");
}

#[test]
fn packages_that_declare_a_conflict_are_not_installed_together() {
    let scratch = Scratch::new();
    make(&scratch, "deb out core 1; deb out core-asan 1 'Conflicts: core'; deb out tool 1 'Depends: core'");
    let run = command(&scratch, "out --scenario install --isolate").succeeds();
    run.says("(all together) leaves out core-asan").says("4 passed, 0 failed, 0 not run");
}

#[test]
fn a_failure_has_its_cause_its_log_a_junit_case_and_a_shell() {
    let scratch = Scratch::new();
    make(&scratch, "script bad/DEBIAN/postinst 'echo \"<why>\" | tee /etc/evidence' false; deb out bad 1");
    let said = with_shell(&scratch, "out --junit report.xml --logs logs", "echo found $(cat /etc/evidence)");
    said.says("bad (deb), install: ").says("  bad  FAIL    not run").says("found <why>");
    scratch.sh("grep -x '<why>' logs/deb-bad-install-*.log");
    let junit = scratch.read("report.xml");
    assert!(
        junit.contains(r#"failures="1""#) && junit.contains("&lt;why&gt;") && junit.contains("<skipped"),
        "{junit}"
    );
}

#[test]
fn a_release_folder_keeps_its_verification() {
    let scratch = Scratch::new();
    make(&scratch, "script tree/bin/tool");
    scratch.rocpack("pack --tree tree --name tool --version 1 --format deb,tgz").succeeds();
    verify(&scratch, "out --scenario install", 0);
    assert!(Report::read(&scratch.path("out")).unwrap().is_none());

    verify(&scratch, "", 0);
    assert_eq!(Report::read(&scratch.path("out")).unwrap().unwrap().outcome, Outcome::Passed);
    let index = Index::read(&scratch.path("out")).unwrap().unwrap();
    assert_eq!(
        index.artifacts.iter().map(|record| record.verification).collect::<Vec<_>>(),
        [Outcome::Passed; 2]
    );

    make(&scratch, "deb other tool 1; cp other/*.deb out/tool_*.deb");
    command(&scratch, "out").exits(1).says("not the file that release.json lists");
}

#[test]
fn wrong_usage_is_refused_before_anything_starts() {
    let scratch = Scratch::new();
    make(&scratch, "mkdir empty; deb out tool 1; head -c 100 out/*.deb >cut.deb");
    command(&scratch, "empty").exits(2).says("empty holds no package");
    command(&scratch, "missing.deb").exits(2).says("missing.deb does not exist");
    command(&scratch, "out --format rpm").exits(2).says("no package is for these formats");
    command(&scratch, "out --repo nowhere").exits(2).says("not a folder, a URL");
    command(&scratch, "out --distro rehl-9").exits(2).says("did you mean `rhel-9`");
    command(&scratch, "cut.deb").exits(1).says("cut.deb");
}

#[test]
fn a_moved_rpm_may_rewrite_what_leads_to_it() {
    let scratch = Scratch::new();
    make(&scratch, "library tree/lib/libtool.so.1");
    let project = "[[project]]\nname = 'tool'\nversion = '1'\ntree = 'tree'\n";
    scratch.write(
        "rocpack.toml",
        format!("{project}[[project.package]]\nname = 'tool'\nrest = true\nldconfig = true"),
    );
    scratch.rocpack("pack --format rpm").succeeds();
    verify(&scratch, "out --scenario relocate", 0).passed("rpm tool relocate");
}

#[test]
fn an_upgrade_that_cannot_happen_does_not_pass() {
    let scratch = Scratch::new();
    make(&scratch, "deb out tool 2; deb later tool 10; deb unrelated other 1");
    verify(&scratch, "out --previous later --scenario upgrade", 1).failed("deb tool upgrade", "sorts before");
    verify(&scratch, "out --previous unrelated --scenario upgrade", 1)
        .not_run("deb tool upgrade", "no earlier version");
}

#[test]
fn a_distribution_without_packages_is_refused() {
    let scratch = Scratch::new();
    make(&scratch, "deb out tool 2");
    command(&scratch, "out --distro debian-12,rhel-9").exits(2).says("no package is for rhel-9");
}
