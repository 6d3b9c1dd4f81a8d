//! `version-1` holds the text files of a repository of the first layout, and the sources that were printed for it.

use super::Workshop;
use super::clients::{SYSTEM_FOR_RPM, as_client};
use crate::support::{Run, checkout};

/// Puts back what the sample cannot hold: packages, compressed lists, the key and its signatures.
fn first_layout(workshop: &Workshop) -> String {
    let sample = checkout("tests/suite/signing/version-1");
    workshop.command("cp").arg("-r").arg(sample.join("repo")).arg(".").succeeds();
    workshop.write("tree/bin/demo", "#!/bin/sh\necho demo 0.9\n");
    workshop.sh(r#"
        export GNUPGHOME=$PWD/gnupg; chmod 755 tree/bin/demo
        pack() { $ROCPACK pack --tree tree --name demo --version 0.9 --out old "$@"; }
        pack --format deb,rpm --sign release@; pack --distro debian-12,rhel-9 --format deb,rpm --sign release@
        cd repo
        for file in $(grep -oE '[^"]+\.(deb|rpm)"' .rocpack-repo.json | tr -d '"'); do cp "../old/${file#*/}" "$file"; done
        gzip -n */repodata/*-*.xml; sed -i /Packages.gz/d */Release
        for folder in */; do gpg --armor --export >$folder/key.asc; done
        for file in */repodata/repomd.xml; do gpg --armor --detach-sign $file; done
        for file in */Release; do
            gpg --clearsign -o ${file%/*}/InRelease $file; gpg --armor --detach-sign -o $file.gpg $file
        done"#);
    fs_err::read_to_string(sample.join("printed.txt")).unwrap()
}

#[test]
fn a_repository_of_the_first_layout_is_taken_over_and_its_sources_keep_working() {
    let workshop = Workshop::with_key();
    let printed = first_layout(&workshop);
    let sources: Vec<_> = printed.split("\n\n").collect();
    let [apt, debian, dnf, rhel] = sources[..] else { panic!("{printed}") };
    // apt compares each Release with the one that it has, so it fetches the first layout's too.
    as_client(&workshop, apt, "update; cp -r /var/lib/apt/lists .");
    workshop.pack("--format deb,rpm").succeeds();
    workshop.pack("--format deb,rpm --distro debian-12,rhel-9").succeeds();
    workshop.repo("out").exits(1).says("wrong-key");
    workshop.repo("out --sign release@").succeeds();
    workshop.sh(
        "cmp {old,repo/apt}/demo_0.9-1_all.deb; cmp {old,repo/dnf/stable/Packages}/demo-0.9-1.noarch.rpm",
    );
    workshop.repo("old --sign release@ --grace 0").succeeds().omits("Added");
    workshop.sh("test ! -e repo/apt/demo_0.9-1_all.deb; test ! -e repo/.rocpack-repo.json");
    assert_eq!(workshop.published("stable").split(' ').count(), 8);

    for (apt, dnf, release) in [(apt, dnf, "1"), (debian, rhel, "1~deb12")] {
        let script = format!(
            "{SYSTEM_FOR_RPM}; cp -r lists /var/lib/apt; update
             apt-get install -y demo=0.9-{release}; /opt/rocm/bin/demo | grep 0.9
             apt-get upgrade -y; /opt/rocm/bin/demo | grep ran; apt-get purge -y demo
             dnf install demo-0.9; /opt/rocm/bin/demo | grep 0.9; dnf upgrade; /opt/rocm/bin/demo | grep ran"
        );
        as_client(&workshop, &format!("{apt}\n{dnf}"), &script);
    }
}
