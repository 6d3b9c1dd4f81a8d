//! The choices of `--compression` and `--max-memory`.

use super::*;

fn size(scratch: &Scratch, file: &str) -> u64 {
    scratch.sh(&format!("stat -c %s {file}")).stdout.trim().parse().unwrap()
}

#[test]
fn dpkg_and_rpm_read_small_packages_and_programs_get_the_x86_filter() {
    let scratch = small_tree();
    scratch.sh("seq 1000 >tree/share/data; tail -c +65 /bin/bash >tree/share/code");
    packed(&scratch, "--compression small");
    scratch.sh(&format!(
        "dpkg-deb -x {DEB} deb; diff -r -x doc tree deb/opt/rocm
        unshare -r rpm --root $PWD/root -i --nodeps {RPM}; diff -r -x doc tree root/opt/rocm
        ar p {DEB} data.tar.xz >data.tar.xz; xz --test --memlimit 100MiB data.tar.xz
        [ $(uname -m) != x86_64 ] || xz -lvv data.tar.xz | grep -e --x86
        dpkg-deb --fsys-tarfile {DEB} | xz >stock.xz"
    ));
    assert!(size(&scratch, "data.tar.xz") * 100 < size(&scratch, "stock.xz") * 105);
}

#[test]
fn higher_zstd_levels_find_what_large_files_share() {
    let scratch = small_tree();
    scratch.sh(
        "rm tree/share/data; head -c 5M /dev/urandom >tree/share/a; (echo; cat tree/share/a) >tree/share/b",
    );
    packed(&scratch, "--compression zstd:3 --format deb,rpm");
    assert!(size(&scratch, DEB) < 6 << 20 && size(&scratch, RPM) < 6 << 20);
    scratch.sh(&format!(
        "dpkg-deb -x {DEB} deb; diff -r -x doc tree deb/opt/rocm
        unshare -r rpm --root $PWD/root -i --nodeps {RPM}; unshare -r rpm --root $PWD/root -V --nodeps kit"
    ));
}

#[test]
fn a_memory_limit_holds_for_many_jobs_and_changes_no_byte() {
    let scratch = small_tree();
    scratch.sh("for n in {1..8}; do truncate -s 30M tree/share/$n; echo $n >>tree/share/$n; done");
    let pack =
        "SOURCE_DATE_EPOCH=1 /usr/bin/time -f %M -o peak $ROCPACK pack --tree tree --name kit --version 1.0";
    scratch
        .sh(&format!("{pack} --format deb --jobs 32 --max-memory 130MB; (( $(<peak) * 1024 < 130000000 ))"));
    scratch.sh(&format!("{pack} --format deb --jobs 32 --out free; cmp {DEB} free/*.deb"));
    super::pack(&scratch, "--format rpm --max-memory 10MB").exits(2).says("memory-limit");
}
