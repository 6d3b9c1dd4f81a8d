//! `pack --previous`, judged by dpkg and rpm.

use std::process::Command;

use super::lab::{Lab, widget, widget_package};
use crate::support::{Root, Run};

/// Packs `tree` into the folder `VERSION`, after the version before it. Debian 11 cannot unpack zstd.
pub fn pack(lab: &Lab, manifest: &str, version: usize) -> Command {
    let previous = if version > 1 { format!("--previous {}", version - 1) } else { String::new() };
    let manifest = manifest.replace("\"1.0\"", &format!("\"{version}\""));
    let mut command =
        lab.pack(&manifest, &format!("--format deb,rpm --compression gzip --out {version} {previous}"));
    command.env("SOURCE_DATE_EPOCH", (1_600_000_000 + version).to_string());
    command
}

/// For each two types, `share/OLD to NEW` changes from one to the other. Version 3 changes nothing more.
fn every_change() -> Lab {
    let lab = Lab::new("");
    for (version, side) in [(1, "old"), (2, "new"), (3, "new")] {
        lab.sh(&format!(
            r#"rm -rf tree; put tree/share/real/inner {side}
            for old in file config link folder; do for new in file config link folder nothing; do
              path="tree/share/$old to $new"
              case ${side} in
                file | config) put "$path" {side} ;;
                link) ln -s real "$path" ;;
                folder) put "$path/inner" {side}; put "$path/deep/{side}.conf" ;;
              esac
            done; done"#
        ));
        let configs = if side == "old" { "share/config to *" } else { "share/* to config" };
        let keys = format!("config-files = ['{configs}', '**/*.conf']");
        pack(&lab, &widget_package(&keys), version).succeeds();
    }
    lab
}

fn every_change_upgrades(suite: &str) {
    every_change().root_of(
        suite,
        r#"layout none; start=$(state)
        for format in deb rpm; do
          use $format
          install 3; fresh=$(state); remove
          install 1; install 3; unchanged "$fresh"; remove
          install 1; install 2; install 3; unchanged "$fresh"; remove; unchanged "$start"
        done"#,
    );
}

#[test]
fn every_change_of_a_paths_type_upgrades_also_past_a_skipped_release() {
    every_change_upgrades(Root::SUITE);
}

#[test]
fn an_upgrade_loses_no_edit_and_no_file_of_the_users() {
    let lab = every_change();
    for format in ["deb", "rpm"] {
        lab.root(&format!(
            r#"use {format}; export DPKG_FORCE=confold; install 1; number=0
            for path in /opt/rocm/share/{{config\ to\ *,folder\ to\ *}}; do
              [[ -d $path ]] && files=("$path/mine" "$path/deep/old.conf") || files=("$path")
              for file in "${{files[@]}}"; do echo "mine $((++number))" >"$file"; done
            done
            install 2
            same "$(seq $number)" "$(grep -rh ^mine /opt | cut -c 6- | sort -nu)"
            same 'new' "$(cat '/opt/rocm/share/folder to link/inner')""#
        ));
    }
}

#[test]
fn a_failed_dpkg_upgrade_puts_everything_back_and_a_moved_rpm_upgrades() {
    every_change().root(
        r#"
        use deb; install 1; before=$(state)
        printf '#!/bin/sh\n[ "$1" != upgrade ]\n' >/var/lib/dpkg/info/widget.postrm
        dpkg-deb -R 2/*.deb /tmp/bad; sed -i '2a [ "$1" != failed-upgrade ]' /tmp/bad/DEBIAN/postrm; dpkg-deb -b /tmp/bad
        fails dpkg -i /tmp/bad.deb; unchanged "$before"; remove

        use rpm; rpm -i --prefix '/opt/my rocm' 2/*.rpm; fresh=$(state); remove
        rpm -i --prefix '/opt/my rocm' 1/*.rpm; rpm -U --prefix '/opt/my rocm' 2/*.rpm; unchanged "$fresh"
    "#,
    );
}

#[test]
fn a_dropped_file_in_etc_goes_and_a_later_one_of_the_users_stays() {
    let lab = Lab::new("put tree/a; put w.sh");
    let file = "file = [{ source = 'w.sh', destination = '/etc/widget/profile.d/w.sh' }]";
    for (version, keys) in [(1, file), (2, ""), (3, "")] {
        pack(&lab, &widget_package(keys), version).succeeds();
    }
    lab.root(
        r#"for format in deb rpm; do
          use $format; install 1; install 2; test ! -e /etc/widget
          put /etc/widget/profile.d/w.sh mine; install 3; remove; same mine "$(cat /etc/widget/profile.d/*)"; rm -r /etc/widget
        done"#,
    );
}

#[test]
fn files_move_between_projects_and_a_renamed_package_is_replaced() {
    let lab = Lab::new("put tree/a; put tree/moves; put other/b");
    let manifest =
        |name: &str| widget(&format!("[[project]]\nname = '{name}'\nversion = \"1.0\"\ntree = 'other'"));
    pack(&lab, &manifest("widget-old"), 1).succeeds();
    lab.sh("mv tree/moves other");
    pack(&lab, &manifest("widget-new"), 2).succeeds();
    pack(&lab, &manifest("widget-new"), 3).succeeds();
    lab.sh("createrepo_c -q 3");
    let only_new = "same widget-new \"$owner\"; test -f /opt/rocm/a";
    lab.root(&format!(
        "dpkg -i 1/*.deb; serve 3; apt install widget-new; owner=$(dpkg -S /opt/rocm/{{b,moves}} | cut -d: -f1 | uniq); {only_new}"
    ));
    lab.root(&format!(
        "seed_rpm; rpm -i 1/*.rpm; dnf --repofrompath=out,/work/3 upgrade; fails rpm -q widget-old
        owner=$(rpm -qf --qf %{{name}} /opt/rocm/moves); {only_new}"
    ));
}

#[test]
fn another_build_of_the_previous_release_is_not_replaced() {
    let lab = Lab::new("put tree/a");
    for suffix in ["", "--name-suffix -asan", "--name-suffix -gfx942"] {
        lab.pack_tree(&format!("--format deb --out old {suffix}")).succeeds();
    }
    for (suffix, name) in [("", "widget"), ("--name-suffix -gfx942", "widget-gfx942")] {
        lab.pack_tree(&format!("--format deb --release 2 --previous old {suffix}")).succeeds();
        assert_eq!(lab.field(name, "Replaces"), "");
    }
}

#[test]
fn a_folder_that_dnf_would_take_for_an_old_links_target_is_refused() {
    let lab = Lab::new("put tree/lib/llvm/a; ln -s lib/llvm tree/llvm");
    pack(&lab, &widget(""), 1).succeeds();
    lab.sh("rm tree/llvm; put tree/llvm/a");
    pack(&lab, &widget(""), 2).exits(1).says("/opt/rocm/llvm/a: dnf would take it for /opt/rocm/lib/llvm/a");
    pack(&lab, &widget(""), 2).args(["--allow", "upgrade-through-link"]).succeeds();
    lab.root("use rpm; install 1; fails rpm -U --test 2/*.rpm; rpm -U 2/*.rpm; rpm -V widget");
}

#[test]
fn a_link_through_which_a_purge_would_delete_a_new_file_is_refused() {
    let lab = Lab::new("put tree/a; put tree/old/w.conf");
    let settings = "[[project.package]]\nname = 'widget-settings'\nfiles = ['old']\nconfig-files = ['old']";
    pack(&lab, &widget_package(settings), 1).succeeds();
    lab.sh("mv tree/old tree/new; ln -s new tree/old");
    pack(&lab, &widget(""), 2).exits(1).says("/opt/rocm/new/w.conf: purging widget-settings");
    pack(&lab, &widget(""), 2).args(["--allow", "upgrade-through-link"]).succeeds();
    lab.root("use deb; install 1; install 2; test ! -e /opt/rocm/new/w.conf");
    lab.sh("ln -sfn a tree/old");
    pack(&lab, &widget(""), 2).exits(1).says("/opt/rocm/old: purging widget-settings");
}

#[test]
fn a_link_through_which_rpm_would_rename_a_folder_is_refused() {
    let lab = Lab::new("put tree/lib/data/a; put tree/old/data");
    pack(&lab, &widget_package("config-files = ['old/data']"), 1).succeeds();
    lab.sh("rm -r tree/old; ln -s lib tree/old");
    pack(&lab, &widget(""), 2).exits(1).says("/opt/rocm/lib/data: rpm would take it for /opt/rocm/old/data");
    pack(&lab, &widget(""), 2).args(["--allow", "upgrade-through-link"]).succeeds();
    lab.root("use rpm; install 1; install 2; test -d /opt/rocm/lib/data.rpmsave");
}

#[test]
fn dnf_follows_one_old_link_through_another() {
    let lab = Lab::new("put tree/lib/llvm/a; ln -s lib tree/old; ln -s llvm tree/lib/alias");
    pack(&lab, &widget(""), 1).succeeds();
    lab.sh("rm tree/old tree/lib/alias; put tree/old/alias/a other");
    pack(&lab, &widget(""), 2).exits(1).says("dnf would take it for /opt/rocm/lib/llvm/a");
}

#[test]
fn a_config_file_that_became_another_packages_plain_file_is_not_kept_as_edited() {
    let lab = Lab::new("put tree/a; put tree/part/b; put tree/moves 1");
    let part = |keys: &str| widget_package(&format!("[[project.package]]\nname = 'widget-part'\n{keys}"));
    pack(&lab, &part("files = ['part', 'moves']\nconfig-files = ['moves']"), 1).succeeds();
    for (version, change) in [(2, "put tree/moves 2"), (3, "rm tree/moves")] {
        lab.sh(change);
        pack(&lab, &part("files = ['part']"), version).succeeds();
    }
    lab.root("use deb; install 1; install 2; install 3; same 'a part' \"$(cd /opt/rocm; echo *)\"");
}

#[test]
fn a_version_that_is_not_newer_is_refused() {
    let lab = Lab::new("put tree/a; mkdir empty");
    lab.pack_tree("--format deb,rpm --release 5 --out old").succeeds();
    for options in ["--release 4", "--release 5", "--release 5 --distro debian-12"] {
        lab.pack_tree(&format!("--format deb --previous old {options}")).exits(1).says("not-newer");
    }
    lab.pack_tree("--format rpm --previous old --release 10").succeeds().omits("not-newer");
    lab.pack_tree("--previous empty").exits(2).says("holds no packages");

    // Of several projects, one may stay as it is.
    lab.sh("put other/b");
    let manifest = widget("[[project]]\nname = 'gadget'\nversion = '7'\ntree = 'other'");
    pack(&lab, &manifest, 1).succeeds();
    pack(&lab, &manifest, 2).succeeds().says("note[not-newer]");
    lab.sh("put other/c");
    pack(&lab, &manifest, 3).exits(1).says("gadget_7-1_all.deb");
}

#[test]
fn slow_other_versions_of_dpkg_and_rpm_upgrade_every_change() {
    ["bullseye", "trixie", "testing"].into_iter().for_each(every_change_upgrades);
}
