//! What an upgrade must keep, and what it may drop.

use super::{ALL, Run, Scratch, Verdicts, command, make, verify};

#[track_caller]
fn upgrade(scratch: &Scratch, new: &str, status: i32) -> Verdicts {
    verify(scratch, &format!("{new} --previous old --scenario upgrade"), status)
}

/// The whole cell, with the faults after the first.
fn findings(verdicts: &Verdicts, cell: &str) -> String {
    let (_, verdict) = verdicts.all().find(|(name, _)| name == cell).unwrap();
    verdict.cause.iter().chain(&verdict.details).map(|line| format!("{line}\n")).collect()
}

/// `split FOLDER VERSION RELATION REPLACED` moves the header of the old `tool` into `tool-dev`.
const SPLIT: &str = r#"
    put tool/opt/tool/data 1; put tool/opt/tool/dropped; put tool/opt/tool/tool.h; deb old tool 1
    split() {
      put tool/opt/tool/data 2; deb "$1" tool "$2" "$3: tool-dev"
      put tool-dev/opt/tool/tool.h; deb "$1" tool-dev "$2" "Replaces: tool ($4)"
    }"#;

#[test]
fn files_that_move_to_a_package_that_is_only_recommended_are_lost() {
    let scratch = Scratch::new();
    make(&scratch, &format!("{SPLIT}; split weak 2 Recommends '<< 2'; split strong 2 Depends '<< 2'"));
    let lost = findings(&upgrade(&scratch, "weak", 1), &format!("deb {ALL} upgrade"));
    assert_eq!(lost, "the upgrade loses /opt/tool/tool.h, which the new release has in tool-dev\n");
    upgrade(&scratch, "strong", 0);
}

#[test]
fn a_split_of_the_same_version_must_install_in_any_order() {
    let scratch = Scratch::new();
    make(&scratch, &format!("{SPLIT}; split below 1 Depends '<< 1'; split up-to 1 Depends '<= 1'"));
    let clash = findings(&upgrade(&scratch, "below", 1), &format!("deb {ALL} upgrade"));
    assert!(
        clash.contains("`dpkg -i tool-dev_1.deb` fails: trying to overwrite '/opt/tool/tool.h'"),
        "{clash}"
    );
    upgrade(&scratch, "up-to", 0);
}

#[test]
fn an_rpm_of_the_same_version_is_installed_again() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"put tool/opt/tool/data 1; put tool/opt/tool/tool.h; rpm_of old tool 1
        split() {
          put tool/opt/tool/data changed; rpm_of "$1" tool "$2" "$3"
          put tool-devel/opt/tool/tool.h; rpm_of "$1" tool-devel "$2" "Obsoletes: tool < $2"
        }
        split weak 1 'Recommends: tool-devel'; split strong 1 'Requires: tool-devel'; split later 2 'Recommends: tool-devel'"#,
    );
    upgrade(&scratch, "weak", 1).failed(&format!("rpm {ALL} upgrade"), "loses /opt/tool/tool.h");
    upgrade(&scratch, "strong", 0);
    upgrade(&scratch, "later", 0);
}

#[test]
fn an_rpm_of_the_same_version_may_change_its_architecture() {
    let scratch = Scratch::new();
    make(
        &scratch,
        "put tool/opt/tool/data 1; rpm_of old tool 1
        put tool/opt/tool/data changed; rpm_of new tool 1 'BuildArch: noarch'",
    );
    upgrade(&scratch, "new", 0).passed("rpm tool upgrade");
}

#[test]
fn the_effects_of_a_dropped_script_are_lost() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"files() { library tool/opt/tool/lib/libtool.so.1; script tool/opt/tool/bin/tool; }
        scripts() {
          script tool/DEBIAN/postinst "echo /opt/tool/lib >/etc/ld.so.conf.d/$1.conf" ldconfig \
            "update-alternatives --install /usr/bin/tool $1 /opt/tool/bin/tool 1" \
            'for it in /opt/tool/bin/*; do ln -sf $it /usr/sbin; done'
          script tool/DEBIAN/prerm "rm /etc/ld.so.conf.d/$1.conf" "update-alternatives --remove-all $1" \
            'for it in /opt/tool/bin/*; do rm /usr/sbin/${it##*/}; done'
        }
        files; script tool/opt/tool/bin/retired; library tool/opt/tool/lib/libretired.so.1; scripts old; deb old tool 1
        files; deb dropped tool 2
        files; scripts new; deb kept tool 2"#,
    );
    let lost = findings(&upgrade(&scratch, "dropped", 1), "deb tool upgrade");
    for loss in
        ["libtool.so.1 out of the loader's cache", "the alternative /usr/bin/tool", "the link /usr/sbin/tool"]
    {
        assert!(lost.contains(loss), "{lost}");
    }
    assert!(!lost.contains("retired"), "{lost}");
    upgrade(&scratch, "kept", 0);
}

#[test]
fn plain_and_versioned_names_are_each_verified_together() {
    let scratch = Scratch::new();
    make(
        &scratch,
        r#"release() {
          local prefix=opt/kit-$2 conflict=${3:+Conflicts: }
          library "core$3/$prefix/lib/libcore.so.1"
          program "tool$3/$prefix/bin/tool" "core$3/$prefix/lib/libcore.so.1" -Wl,-rpath,'$ORIGIN/../lib'
          rpm_of "$1" "core$3" "$2" "Prefix: /$prefix" "$conflict${3:+core}"
          rpm_of "$1" "tool$3" "$2" "Prefix: /$prefix" "Requires: core$3 = $2" "$conflict${3:+tool}"
        }
        release old 7.1 ''; release old 7.1 7.1; release out 7.2 ''; release out 7.2 7.2"#,
    );
    verify(&scratch, "out --previous old --scenario loads,relocate,upgrade,side-by-side --strict", 0)
        .passed(&format!("rpm {ALL} upgrade"))
        .passed("rpm (all together 2) loads")
        .passed("rpm (all together 2) side-by-side")
        .passed("rpm tool relocate")
        .passed("rpm tool7.2 relocate");
}

#[test]
fn a_scenario_that_was_asked_for_must_run() {
    let scratch = Scratch::new();
    make(&scratch, "deb old tool 1; deb out tool 2");
    command(&scratch, "out --previous old --scenario upgrade,side-by-side")
        .exits(1)
        .says("asks for side-by-side, which ran for no package");
}
