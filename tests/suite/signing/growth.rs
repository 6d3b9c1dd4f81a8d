//! Repositories keep what earlier runs have added.

use std::thread;

use super::Workshop;
use super::clients::{SERVE, as_client, as_zypper};
use crate::support::Run;

const URL: &str = "--url http://127.0.0.1:8080 --sign release@";

/// `has VERSION [PREFIX]` checks what is installed below `$root`. `meet NAME` waits for the test's other threads.
const HELPERS: &str = r#"
    has() { test "$(cat "${root-}${2-/opt/rocm}/share/kit/version")" = "$1"; }
    meet() { timeout 120 sh -c "until test -e $1; do sleep 0.05; done"; }"#;

#[test]
fn apt_dnf_and_zypper_install_pin_and_upgrade_while_a_release_is_added() {
    let workshop = Workshop::with_key();
    for (version, options) in [
        ("2.0", "--name-suffix 2"),
        ("1.5", "--name-suffix 1.5 --prefix /opt/kit-1.5"),
        ("2.1", "--name-suffix 2"),
    ] {
        workshop.release(version, &format!("--format deb,rpm {options}"));
        workshop.repo(&format!("{version} {URL}")).succeeds();
        workshop.sh(&format!("rm -r {version}"));
    }
    workshop.release("2.2", "--format deb,rpm --name-suffix 2");
    // They fetch the indexes, install by those during and after the fourth run, and only then fetch the new ones.
    let debian = format!(
        "{SERVE}; {HELPERS}; cp repo/apt/*.sources /etc/apt/sources.list.d; cp repo/dnf/*.repo /etc/yum.repos.d
         update; dnf makecache; touch debian-ready; meet suse-ready
         apt-get install -y kit-dev2 kit1.5; has 2.1; has 1.5 /opt/kit-1.5; meet added
         apt-get install -y --allow-downgrades kit2=2.0-1 kit-dev2=2.0-1; has 2.0
         update; apt-get upgrade -y; has 2.2; has 1.5 /opt/kit-1.5; apt-get purge -y kit2 kit1.5
         dnf install kit-devel2 kit1.5; has 2.1; has 1.5 /opt/kit-1.5
         dnf install kit2-2.0 kit-devel2-2.0; has 2.0; dnf --refresh upgrade; has 2.2; has 1.5 /opt/kit-1.5"
    );
    let suse = format!(
        "{SERVE}; {HELPERS}; root=suse; cp repo/dnf/*.repo suse/etc/zypp/repos.d
         zypper refresh; touch suse-ready; meet debian-ready
         zypper --no-refresh install kit-devel2 kit1.5; has 2.1; has 1.5 /opt/kit-1.5; meet added
         zypper --no-refresh install --oldpackage kit2=2.0 kit-devel2=2.0; has 2.0
         zypper refresh; zypper update; has 2.2; has 1.5 /opt/kit-1.5"
    );
    thread::scope(|scope| {
        scope.spawn(|| as_client(&workshop, "", &debian));
        scope.spawn(|| as_zypper(&workshop, &suse));
        workshop.sh(&format!("{HELPERS}; meet debian-ready; meet suse-ready"));
        workshop.repo("2.2 --keep 2 --sign release@").succeeds().says("Removed").says("kit2_2.0-1_all.deb");
        workshop.write("added", "");
    });
}

#[test]
fn versions_are_taken_out_by_count_or_by_name() {
    let workshop = Workshop::new();
    for version in ["1.9", "1.10", "1.10~rc1"] {
        workshop.release(version, "--format deb");
    }
    workshop.repo("1.9 1.10 1.10~rc1").succeeds();
    let kept = workshop.repo("--keep 2 --json").succeeds().json();
    assert_eq!(kept["removed"].as_array().unwrap().len(), 2);
    workshop.sh("test -e repo/apt/pool/main/k/kit/kit_1.9-1_all.deb");
    workshop.repo("--remove kit=1.1").exits(1).says("not-published");
    workshop.repo("--remove kit=1.10~rc1 --grace 0").succeeds().says("kit-dev_1.10~rc1-1_all.deb");
    assert_eq!(workshop.published("stable"), "kit-dev_1.10-1_all.deb kit_1.10-1_all.deb");
    assert_eq!(workshop.sh("find repo -name '*.deb' | wc -l; ls repo/records | wc -l").stdout, "2\n1\n");

    let printed = workshop.repo("--remove '*'").succeeds();
    as_client(&workshop, &printed.stdout, "update; refused apt-cache show kit");
}

#[test]
fn a_version_stays_while_another_package_depends_on_it() {
    let workshop = Workshop::new();
    workshop.release("1.0", "--format deb");
    workshop.release("2.0", "--format deb");
    workshop.sh("mkdir -p tool/DEBIAN other; chmod 755 tool/DEBIAN
         printf 'Package: tool\nVersion: 1\nArchitecture: all\nDepends: kit (<< 2)\nDescription: x\nMaintainer: x\n' >tool/DEBIAN/control
         dpkg-deb -b tool other/any-name.deb");
    workshop.repo("1.0 2.0 other --keep 1").succeeds();
    assert_eq!(
        workshop.published("stable"),
        "kit-dev_2.0-1_all.deb kit_1.0-1_all.deb kit_2.0-1_all.deb tool_1_all.deb"
    );
    workshop.repo("--remove kit=1.0").exits(1).says("still-needed").says("tool_1_all.deb");
    workshop.repo("--remove kit=1.0 --remove tool").succeeds();
}

#[test]
fn a_published_version_never_gets_other_bytes() {
    let workshop = Workshop::with_key();
    workshop.release("1.0", "");
    workshop.repo("1.0 --sign release@").succeeds();
    let before = workshop.snapshot("repo");
    assert_eq!(workshop.repo("1.0 --sign release@ --json").succeeds().json()["added"], serde_json::json!([]));
    workshop.write("kit/share/kit/more", "");
    workshop.release("1.0", "");
    for suite in ["stable", "testing"] {
        let refused = workshop.repo(&format!("1.0 --sign release@ --suite {suite}")).exits(1);
        refused.says("already-published").says("kit_1.0-1_all.deb").says("kit-1.0-1.noarch.rpm");
    }
    assert_eq!(workshop.snapshot("repo"), before);

    workshop.sh("rm -r 1.0");
    workshop.release("1.0", "--release 2");
    workshop.repo("1.0 --sign release@").succeeds();
    workshop.sh("ls repo/archives/stable/{1.0,1.0-2}/kit-*.tar.gz");
}

#[test]
fn adding_a_package_opens_none_of_the_others() {
    let workshop = Workshop::with_key();
    workshop.release("1.0", "");
    workshop.release("2.0", "");
    workshop.repo("1.0 --sign release@").succeeds();
    let traced = "GNUPGHOME=gnupg strace -f -o calls -e trace=openat,linkat $ROCPACK repo 2.0 --out repo --sign release@";
    workshop.sh(&format!("{traced}; grep -q kit_2.0 calls"));
    assert_eq!(workshop.sh(r"grep -E 'kit.*[-_]1\.0' calls || true").stdout, "");
    assert_eq!(workshop.read("repo/apt/Packages").matches("Package: ").count(), 4);
}

#[test]
fn a_repository_can_gain_a_key_and_changes_it_only_on_request() {
    let workshop = Workshop::with_key();
    workshop.gpg("--passphrase '' --quick-generate-key next@example.org ed25519 sign never");
    workshop.release("1.0", "--format deb,rpm");
    workshop.repo("1.0").succeeds();
    workshop.sh("rm -r 1.0");
    workshop.repo("--sign release@").succeeds();
    for options in ["", "--sign next@"] {
        workshop.repo(options).exits(1).says("wrong-key");
    }
    let printed = workshop.repo("--sign next@ --change-key").succeeds();
    as_client(&workshop, &printed.stdout, "update; dnf install kit; rpm -qi kit").says("EdDSA");
}
