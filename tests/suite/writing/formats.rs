//! Every reader must get the same tree out of every format.

use super::*;
use crate::support::Root;

/// Sizes around each border at which the writers change their ways, and every awkward kind of entry.
fn awkward_tree() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh(
        r#"umask 022; mkdir -p tree/{share/empty,share/sizes,share/names}; cd tree/share
        for size in 0 1 2 3 511 512 513 4194303 4194304 4194305; do head -c $size <(seq 900000) >sizes/$size; done
        for n in 1 2 3 4 5 6; do head -c 900001 <(seq $n 900000) >sizes/batched-$n; done
        for n in 1 2 3; do truncate -s 4000000 sizes/filling-$n; echo $n >>sizes/filling-$n; done
        head -c 300000 /dev/urandom >sizes/noise
        truncate -s 33554433 sizes/sliced; echo end >>sizes/sliced
        ln sizes/4194305 sizes/a-link; ln sizes/4194305 sizes/z-link; ln sizes/513 ../small-link; ln sizes/0 nothing
        cd names
        for length in $(seq 75 91) 240; do echo $length >$(printf "%0${length}d" 0); done
        long=$(printf '%0200d' 1); mkdir $long; echo deep >$long/$long; ln -s $long/$long far; ln $long/$long twin
        for name in 'a b' ' lead' 'trail ' 'q"uo'\''te' '100%' '%{name}' '$(true)' 'back\slash' '*' -dash 'é✓'; do
            echo text >"./$name"
        done
        ln -s ../sizes folder-link; ln -s ./../sizes//1 untidy-link; chmod 755 ./-dash; chmod 444 100%"#,
    );
    scratch
}

#[test]
fn dpkg_and_rpm_install_and_verify_the_tree_with_each_codec() {
    let scratch = awkward_tree();
    for compression in ["zstd", "gzip", "xz:0"] {
        packed(&scratch, &format!("--format deb,rpm --compression {compression}"));
        let script = format!(
            r#"{DESCRIBE}
            installed() {{ describe /opt/rocm | grep -v share/doc; }}
            apt-get install -qy ./{DEB} >&2
            dpkg --verify kit; diff <(describe tree) <(installed); find /opt/rocm ! -user root -o ! -group root
            dpkg --purge kit >/dev/null; [ ! -e /opt/rocm ]
            rpm -K --quiet {RPM}; rpm -i --nodeps {RPM} 2>/dev/null
            rpm -V --nodeps kit; diff <(describe tree) <(installed)
            rpm -e kit 2>/dev/null; [ ! -e /opt/rocm ]"#
        );
        assert_eq!(Root::sh(&scratch, &script).stdout, "", "{compression}");
    }
}

#[test]
fn other_tars_and_cpios_read_the_same_tree() {
    let scratch = awkward_tree();
    packed(&scratch, "");
    scratch.sh(&format!(
        r#"{DESCRIBE}
        umask 022; mkdir gnu bsd busybox python stgz bsd-deb bsd-rpm cpio
        tar -xpf {TGZ} -C gnu
        bsdtar -xpf {TGZ} -C bsd
        busybox tar -xzf {TGZ} -C busybox
        /usr/bin/python3 -m tarfile -e {TGZ} python
        dash {STGZ} --prefix=stgz --skip-license
        ar p {DEB} data.tar.zst | bsdtar -xpf - -C bsd-deb
        bsdtar -xpf {RPM} -C bsd-rpm
        rpm2cpio {RPM} | (cd cpio && cpio -idm --quiet)
        for copy in gnu bsd busybox python stgz {{bsd-deb,bsd-rpm,cpio}}/opt/rocm; do
            echo $copy; diff <(describe tree) <(describe $copy | grep -v share/doc)
        done"#
    ));
}

#[test]
fn every_member_belongs_to_root() {
    let scratch = small_tree();
    scratch.sh("[ $EUID != 0 ] || chown -R 1004:1004 tree");
    packed(&scratch, "");
    let owners = scratch.sh(&format!(
        "(dpkg-deb -c {DEB}; tar -tvf {TGZ}; tar --numeric-owner -tvf {TGZ}) | cut -d' ' -f2 | sort -u
        rpm -qp --qf '[%{{FILEUSERNAME}}:%{{FILEGROUPNAME}}\n]' {RPM} | sort -u"
    ));
    assert_eq!(owners.stdout, "0/0\nroot/root\nroot:root\n");
}

#[test]
fn a_flipped_bit_is_noticed_in_every_format() {
    let scratch = Scratch::new();
    // Noise is stored as it is, so only a checksum can tell.
    scratch.sh("mkdir -p tree/share; head -c 5000000 /dev/urandom >tree/share/noise");
    packed(&scratch, "");
    for entry in fs_err::read_dir(scratch.path("out")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs_err::read(&path).unwrap();
        if let Some(byte) = bytes.get_mut(1_000_000) {
            *byte ^= 1;
            fs_err::write(path, bytes).unwrap();
        }
    }
    let script = format!(
        "for command in 'dpkg -i {DEB}' 'rpm -i --nodeps {RPM}' 'tar -tf {TGZ}' 'sh {STGZ} --skip-license'; do
            $command &>/dev/null && echo accepted: $command
        done; [ ! -e /opt/rocm/share/noise ]"
    );
    assert_eq!(Root::sh(&scratch, &script).stdout, "");
}

#[test]
fn the_same_contents_give_the_same_bytes() {
    let scratch = awkward_tree();
    scratch.sh(
        r#"export SOURCE_DATE_EPOCH=1700000000
        mkdir 'far away'; (cd tree; find . | sort -r | tar -cf - --no-recursion --null -T <(tr '\n' '\0')) >reversed.tar
        mkdir 'far away/tree'; tar -xpf reversed.tar -C 'far away/tree'
        find 'far away/tree' -exec touch -hd 2001-01-01 {} +; chmod -R g+w 'far away/tree/share/sizes/1'
        $ROCPACK pack --tree tree --name kit --version 1.0 --jobs 1
        (cd 'far away'; umask 077; TZ=Asia/Tokyo $ROCPACK pack --tree tree --name kit --version 1.0 --jobs 5)
        diff out/SHA256SUMS 'far away/out/SHA256SUMS'; diff out/sbom.spdx.json 'far away/out/sbom.spdx.json'
        cd out; sha256sum --check SHA256SUMS; [ $(wc -l <SHA256SUMS) = 4 ]"#,
    );
}

#[test]
fn names_that_cannot_be_installed_are_refused_before_anything_is_written() {
    let long = "n".repeat(247);
    for (files, culprit) in [(long.as_str(), "longer than 246 bytes"), ("a a.dpkg-new", "a.dpkg-new")] {
        let scratch = Scratch::new();
        scratch.sh(&format!("mkdir -p tree/share; cd tree/share; touch {files}"));
        pack(&scratch, "").exits(1).says("format-limit").says(culprit);
        assert!(!scratch.path("out").exists());
        packed(&scratch, "--format tgz");
    }
}
