//! Packages that come and go on a machine that has ROCm, whose links must outlive them.

use super::lab::{Lab, widget_package};
use crate::support::{Root, Run};

/// Version 2 drops a whole folder. `keys` may add scripts, with which an RPM's own are in another language.
fn two_versions(keys: &str) -> Lab {
    let lab = Lab::new(
        "script tree/bin/w '#!/bin/sh\\necho works'; put tree/lib/w/a; put tree/share/w/w.conf; put hook :",
    );
    let manifest = widget_package(&format!("config-files = ['share/w/w.conf']\n{keys}"));
    lab.pack(&manifest, "--format deb,rpm --compression gzip --out 1").succeeds();
    lab.sh("rm -r tree/lib");
    lab.pack(&manifest, "--format deb,rpm --compression gzip --out 2 --release 2").succeeds();
    lab
}

fn links_survive(suite: &str) {
    for keys in ["", "scripts = { pre-remove = 'hook', post-remove = 'hook' }"] {
        let lab = two_versions(keys);
        for layout in ["classic", "therock"] {
            let script = format!(
                r#"layout {layout}; start=$(state)
                for format in deb rpm; do
                  use $format
                  install 1; same works "$(/opt/rocm/bin/w)"
                  install 2; same works "$(/opt/rocm/bin/w)"; test -f /opt/rocm/lib/rocm -a ! -e /opt/rocm/lib/w
                  remove; unchanged "$start"
                done"#
            );
            lab.root_of(suite, &script);
        }
    }
}

#[test]
fn rocms_links_survive_an_install_an_upgrade_and_a_removal() {
    links_survive(Root::SUITE);
}

#[test]
fn slow_rocms_links_survive_other_versions_of_dpkg_and_rpm() {
    ["bullseye", "trixie", "testing"].into_iter().for_each(links_survive);
}

#[test]
fn an_administrators_links_survive_too_and_the_packages_own_do_not() {
    let lab = Lab::new("put tree/lib/llvm/a; ln -s lib/llvm tree/llvm");
    lab.pack_tree("--format deb,rpm --prefix /opt/widget").succeeds();
    lab.root(
        r#"
        rmdir /opt; mkdir -p /srv/{opt,widget,moved}; ln -s srv/opt /opt; ln -s /srv/widget /opt/widget; ln -s moved /srv/link
        for format in deb rpm; do
          use $format; install out; remove
          test -L /opt -a -L /opt/widget; same "" "$(ls -A /srv/widget)"
        done
        rpm -i --prefix /srv/link out/*.rpm; remove; same "link moved opt widget" "$(cd /srv; echo *)"
    "#,
    );
}

#[test]
fn verify_finds_a_package_that_deletes_rocms_links() {
    let lab = Lab::new("put tree/share/w/a");
    lab.pack_tree("--format deb,rpm").succeeds();
    lab.rocpack("verify out --scenario beside-rocm").succeeds();
    lab.sh("dpkg-deb -R out/*.deb bare; rm bare/DEBIAN/p*; mkdir foreign; dpkg-deb --root-owner-group -b bare foreign");
    lab.rocpack("verify foreign --scenario beside-rocm").exits(1).says("deletes ROCm's link /opt/rocm");
}
