//! Sizes past the 32-bit and octal fields of the formats.

use super::*;

#[test]
fn slow_files_over_four_and_eight_gib_install() {
    let scratch = small_tree();
    scratch.sh("cd tree/share; truncate -s 4G four; truncate -s 9G nine; echo | tee -a four >>nine; ln four link; ln -s four sym");
    packed(&scratch, "");
    scratch.sh(&format!(
        r#"for archive in "dpkg-deb --fsys-tarfile {DEB}" "gzip -dc {TGZ}"; do
            $archive | tar -xO --wildcards '*share/nine' | cmp - tree/share/nine
        done
        unshare -r rpm --root $PWD/root -i --nodeps {RPM}
        unshare -r rpm --root $PWD/root -V --nodeps kit
        diff -r -x doc tree root/opt/rocm; [ root/opt/rocm/share/link -ef root/opt/rocm/share/four ]"#
    ));
}

#[test]
fn slow_a_total_over_four_gib_installs() {
    let scratch = small_tree();
    scratch.sh("truncate -s 2G tree/share/{a,b,c}");
    packed(&scratch, "--format rpm");
    scratch.sh(&format!(
        "unshare -r rpm --root $PWD/root -i --nodeps {RPM}; unshare -r rpm --root $PWD/root -V --nodeps kit
        (( $(rpm -qp --qf %{{LONGSIZE}} {RPM}) > 6 << 30 ))"
    ));
}

#[test]
fn slow_memory_does_not_grow_with_the_payload_and_a_deb_has_a_limit() {
    let scratch = small_tree();
    // Noise that repeats only at a distance that no window spans.
    scratch
        .sh("head -c 100000007 /dev/urandom >noise; for n in {1..101}; do cat noise; done >tree/share/noise");
    let limited = "ulimit -d 524288; $ROCPACK pack --tree tree --name kit --version 1.0 --jobs 2";
    scratch.sh(&format!("{limited} --format rpm; rpm -K {RPM}; rm -r out"));
    scratch
        .command("bash")
        .args(["-c", &format!("{limited} --format deb")])
        .exits(1)
        .says("split the package");
    assert_eq!(scratch.sh("ls -A out").stdout, "");
}

#[test]
fn slow_a_file_of_four_gib_installs_beside_ghost_files() {
    let scratch = small_tree();
    scratch.sh("truncate -s 4G tree/share/four");
    scratch.write(
        "rocpack.toml",
        "[[project]]\nname = 'kit'\nversion = '1.0'\ntree = 'tree'
         [[project.package]]\nname = 'kit'\nrest = true\nalternative = [{ link = '/usr/bin/kit', path = 'share/data' }]",
    );
    scratch.rocpack("pack --format rpm").succeeds();
    scratch.sh(&format!(
        "unshare -r rpm --root $PWD/root -i --nodeps --noscripts {RPM}; diff -r tree root/opt/rocm"
    ));
}
