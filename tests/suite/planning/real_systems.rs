//! Holds the table of distributions to the real systems that can be had, through `rocpack distro`.

use std::path::{Path, PathBuf};
use std::process::Command;

use components::deps::SymbolVersion;
use components::tables::LIBRARIES;
use formats::distro::{Distro, DistroEntry, DistroFile};
use formats::model::Format;

use super::lab::Lab;
use crate::support::{Root, Run};

fn describe(root: &Path, options: &str) -> DistroEntry {
    let output = Lab::new("").rocpack(&format!("distro --json {options} --rootfs")).arg(root).succeeds();
    serde_json::from_str::<DistroFile>(&output.stdout).unwrap().distro.remove(0)
}

/// Compares all that both know, and returns the number of ceilings among that.
#[track_caller]
fn confirm(name: &str, real: &DistroEntry) -> usize {
    let (ours, mut confirmed): (Distro, _) = (name.parse().unwrap(), 0);
    for (soname, ceilings) in &ours.ceilings {
        for ceiling in real.ceilings.get(soname).iter().flat_map(|_| ceilings) {
            assert!(real.ceilings[soname].contains(ceiling), "{name} has {:?}", real.ceilings[soname]);
            confirmed += 1;
        }
    }
    // Whatever the real C library defines, we must accept.
    let limit = SymbolVersion::parse(&ours.ceilings["libc.so.6"][0]);
    for soname in &LIBRARIES.system("libc.so.6").unwrap().sonames {
        for version in
            [&real.ceilings, &real.backported].into_iter().filter_map(|it| it.get(soname)).flatten()
        {
            let is_backported = ours.backported.get(soname).is_some_and(|all| all.contains(version));
            assert!(
                is_backported || !SymbolVersion::parse(version).is_newer_than(&limit),
                "{soname}: {version}"
            );
        }
    }
    for (soname, package) in &real.packages {
        let Some(library) = LIBRARIES.system(soname) else { continue };
        let renamed = library.time64.as_ref().filter(|_| ours.time64_names);
        assert!(renamed.unwrap_or(&library.deb).split(" | ").any(|it| it == package), "{soname}: {package}");
        assert!(!library.missing_from.iter().any(|it| it == name), "{name} has {soname}");
    }
    confirmed
}

#[track_caller]
fn confirm_debian(name: &str, suite: &str) {
    let (ours, real): (Distro, _) = (name.parse().unwrap(), describe(&Root::folder(suite), ""));
    assert_eq!((real.name.as_str(), real.like.as_deref()), (name, Some(name)));
    assert_eq!(confirm(name, &real), ours.ceilings.values().flatten().count());
    assert!(real.packages.len() > 50);
    assert_eq!(real.pythons.as_ref(), Some(&ours.pythons));
}

#[test]
fn debian_12_is_as_the_table_says() {
    confirm_debian("debian-12", "bookworm");
}

#[test]
fn slow_debian_13_is_as_the_table_says() {
    confirm_debian("debian-13", "trixie");
}

/// conda-forge repacks the glibc of Enterprise Linux 8, 9 and 10.
#[test]
fn slow_enterprise_linux_has_the_glibc_that_the_table_says() {
    for (name, glibc) in [("rhel-8", "2.28"), ("rhel-9", "2.34"), ("rhel-10", "2.39")] {
        let folder = PathBuf::from(format!("{}/conda-sysroot-{glibc}", env!("CARGO_TARGET_TMPDIR")));
        let root = folder.join("x86_64-conda-linux-gnu/sysroot");
        if !root.exists() {
            let mut create = Command::new("micromamba");
            create
                .args(["create", "--yes", "--no-deps", "--channel", "conda-forge", "--prefix"])
                .arg(&folder);
            create.arg(format!("sysroot_linux-64={glibc}")).succeeds();
        }
        let real = describe(&root, "--name el");
        assert_eq!((confirm(name, &real), real.format), (1, Some(Format::Rpm)));
    }
}

#[test]
fn a_described_system_names_a_library_that_no_table_has() {
    let lab = Lab::new(
        r#"
        lib=root/usr/lib/x86_64-linux-gnu
        library $lib/libc.so.6 -nostdlib; versioned $lib/libodd.so.3 ODD_2; ln -s usr/lib root/lib
        put root/usr/lib/os-release 'ID=odd\nVERSION_ID="7"'; put root/usr/bin/python3.12
        mkdir root/etc; ln -s /usr/lib/os-release root/etc; ln -s python3.12 root/usr/bin/python3
        put root/var/lib/dpkg/info/libc6:amd64.list /lib/x86_64-linux-gnu/libc.so.6
        put root/var/lib/dpkg/info/libodd3t64:amd64.list /${lib#root/}/libodd.so.3
        tar czf root.tar.gz -C root . -C / dev/null
        program tree/bin/w $lib/libodd.so.3
    "#,
    );
    let text = lab
        .rocpack("distro --rootfs root")
        .succeeds()
        .says("pythons = [\"3.12\"]")
        .says("ODD_2")
        .stdout
        .clone();
    assert_eq!(lab.rocpack("distro --rootfs root.tar.gz").succeeds().stdout, text);
    lab.write("odd.toml", text);
    lab.pack_tree("--distro odd.toml --format deb").succeeds();
    lab.sh("dpkg-deb -f out/widget_1.0-1~odd7_*.deb Depends").says("libodd3t64");
    let manifest = format!("extends = 'odd.toml'\n{}", super::lab::widget("[release]\ndistros = ['odd-7']"));
    lab.pack(&manifest, "--format deb").succeeds().says("~odd7");

    lab.rocpack("distro --rootfs tree").exits(2).says("has no libc.so.6");
    lab.sh("rm root/usr/lib/os-release");
    lab.rocpack("distro --rootfs root").exits(2).says("--name");
    lab.rocpack("distro").succeeds().says("ubuntu-26.04");
}
