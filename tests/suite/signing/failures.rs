//! Bad input, a kill, a full disk or a second run leaves a repository as it was, and valid.

use super::Workshop;
use super::clients::{SERVE, as_client};
use crate::reading::samples;
use crate::support::Run;
use crate::support::kill::at_every_step;

/// Fails unless every file that an index names is there, with the digest that it gives.
const IS_VALID: &str = r#"
    cd repo
    for release in $(find apt -name Release -xtype f); do
        (cd ${release%/*}; awk '/^ / { print $1 "  " $3 }' Release | sha256sum -c --quiet)
    done
    (cd apt; find . -name Packages -xtype f -exec awk '/^SHA256:/ { sum = $2 } /^Filename:/ { print sum "  " $2 }' {} + |
        sha256sum -c --quiet)
    for index in $(find dnf -name repomd.xml -xtype f); do (
        cd ${index%/repodata/*}; lists=$(grep -o 'repodata/[^"]*' repodata/repomd.xml)
        zcat $lists | sed -nE 's/.*YES">(\w+).*/\1/p; s/.*<location href="(.*)".*/\1/p' | paste -d' ' - /dev/null - |
            sha256sum -c --quiet
    ) done"#;

#[test]
fn a_kill_at_any_step_leaves_the_old_repository_or_the_new_one() {
    let workshop = Workshop::new();
    for version in ["1", "2"] {
        workshop.write("kit/share/version", version);
        workshop
            .rocpack(&format!(
                "pack --tree kit --name kit --version {version} --format deb,rpm --out {version}"
            ))
            .succeeds();
    }
    workshop.repo("1 --suite testing").succeeds();
    let old = workshop.snapshot("repo");
    let arguments = "repo 2 --out repo --suite testing --keep 1 --grace 0";
    let mut outcomes = Vec::new();
    at_every_step(&workshop, "repo", arguments, || {
        let is_old = workshop.snapshot("repo") == old;
        if !is_old {
            workshop.sh(IS_VALID);
            workshop.sh("cd repo; grep -q kit_2 apt/dists/testing/*/*all/Packages; test -f dnf/testing/Packages/kit-2*");
            assert_eq!(workshop.published("testing"), "kit-2-1.noarch.rpm kit_2-1_all.deb");
        }
        outcomes.push(is_old);
        // Any later run clears up, and changes nothing that a reader sees.
        let seen = workshop.snapshot("repo");
        workshop.repo("").succeeds();
        assert_eq!(workshop.snapshot("repo"), seen);
        assert_eq!(workshop.sh("find repo -type l -o -name '.*' -o -type d -empty").stdout, "");
    });
    assert!(outcomes.contains(&true) && outcomes.contains(&false), "{outcomes:?}");
}

#[test]
fn clients_can_use_a_repository_in_the_middle_of_its_commit() {
    let workshop = Workshop::with_key();
    workshop.release("1.0", "--format deb,rpm");
    workshop.release("2.0", "--format deb,rpm");
    let printed = workshop.repo("1.0 --sign release@ --url http://127.0.0.1:8080").succeeds();
    workshop.sh(
        "GNUPGHOME=gnupg strace -o /dev/null -P $PWD/repo/.rocpack-commit -e inject=fsync:signal=KILL:when=2 \
         $ROCPACK repo 2.0 --out repo --sign release@ || test -L repo/apt/dists/stable/InRelease",
    );
    let script =
        format!("{SERVE}; update; apt-get install -y kit=2.0-1; apt-get purge -y kit; dnf install kit-2.0");
    as_client(&workshop, &printed.stdout, &script);
}

#[test]
fn a_damaged_package_is_refused_whoever_made_it() {
    let (workshop, foreign) = (Workshop::new(), samples::tree());
    workshop.release("1.0", "");
    workshop.repo("1.0").succeeds();
    let before = workshop.snapshot("repo");
    samples::deb(&foreign, "none");
    samples::rpm(&foreign, "w1.gzdio", "");
    foreign.sh("sed 's/^2999$/2990/' demo.deb >altered.deb; head -c -20 demo.deb >short.deb; head -c -20 demo.rpm >short.rpm
         tar -czf whole root; head -c -5 whole >short.tar.gz");
    for name in ["altered.deb", "short.deb", "short.rpm", "short.tar.gz"] {
        workshop.write(&format!("{name}.d/{name}"), fs_err::read(foreign.path(name)).unwrap());
        workshop.repo(&format!("{name}.d")).exits(1).says("bad-archive").says(name);
    }
    workshop.release("2.0", "");
    workshop.sh("cp 1.0/kit_1.0-1_all.deb 2.0/kit_2.0-1_all.deb");
    workshop.repo("2.0").exits(1).says("release.json");
    assert_eq!(workshop.snapshot("repo"), before);
}

#[test]
fn a_lost_file_is_reported_and_a_damaged_index_is_written_again() {
    let workshop = Workshop::new();
    workshop.release("1.0", "--format deb,rpm");
    workshop.repo("1.0").succeeds();
    workshop
        .sh("rm repo/apt/pool/main/k/kit/*; truncate -s 40 repo/apt/Packages* repo/dnf/repodata/*primary*");
    workshop.repo("").exits(1).says("damaged-repository").says("kit_1.0-1_all.deb");
    workshop.repo("1.0").succeeds();
    workshop.sh(IS_VALID);
}

#[test]
fn a_full_disk_leaves_the_repository_as_it_was() {
    let workshop = Workshop::new();
    workshop.release("1.0", "--format deb,rpm");
    workshop.release("2.0", "--format deb,rpm");
    // Each round leaves a little more room, so the disk fills up at another step.
    workshop.write(
        "full.sh",
        r#"$ROCPACK repo 1.0 --out disk/repo; cp -r disk/repo before; cat /dev/zero >disk/ballast || true
        until $ROCPACK repo 2.0 --out disk/repo; do diff -r before disk/repo; truncate -s -20K disk/ballast; done"#,
    );
    workshop
        .sh("mkdir disk; bwrap --dev-bind / / --size 1000000 --tmpfs $PWD/disk bash -e full.sh")
        .says("free some space");
}

#[test]
fn runs_at_the_same_time_take_turns() {
    let workshop = Workshop::new();
    ["1", "2", "3"].into_iter().for_each(|version| workshop.release(version, "--format deb,rpm"));
    workshop.sh("echo 1 2 3 | xargs -P3 -n1 $ROCPACK repo --out repo");
    assert_eq!(workshop.published("stable").split(' ').count(), 12);
    workshop.sh(IS_VALID);
}

#[test]
fn files_that_rocpack_did_not_write_stay() {
    let workshop = Workshop::new();
    workshop.release("1.0", "--format deb");
    workshop.repo("1.0").succeeds();
    workshop.write("repo/index.html", "mine");
    workshop.write("repo/apt/dists/testing/Release", "mine");
    workshop.repo("1.0 --suite testing").exits(1).says("foreign-output").says("Release");
    workshop.repo("--remove kit --grace 0").succeeds();
    assert_eq!(workshop.sh("cat repo/index.html repo/apt/dists/testing/Release").stdout, "minemine");

    workshop.rocpack("repo 1.0 --out 1.0").exits(2).says("output-holds-input");
    workshop.repo("repo/apt").exits(2).says("output-holds-input");
    workshop.rocpack("repo 1.0 --out kit").exits(1).says("foreign-output");
    workshop.rocpack("repo kit").exits(1).says("no-packages");
    workshop.rocpack("repo --out nowhere --keep 1").exits(1).says("no repository");
    assert!(!workshop.path("nowhere").exists());
}
