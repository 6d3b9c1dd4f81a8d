//! Compressed data is kept between invocations, and never changes what they write.

use std::collections::BTreeSet;

use super::*;

const CACHE: &str = ".rocpack/compressed";

/// A tree with a file that is compressed apart from the others.
fn tree() -> Scratch {
    let scratch = small_tree();
    scratch.sh("seq 700000 >tree/share/large");
    scratch
}

/// Each item's name and inode, which changes if it is written again.
fn items(scratch: &Scratch) -> BTreeSet<String> {
    scratch.sh(&format!("cd {CACHE}; stat -c '%n %i' *")).stdout.lines().map(str::to_owned).collect()
}

/// Packs with the cache and without, demands the same bytes, and gives the size of what was compressed anew.
fn pack_again(scratch: &Scratch, date: &str, options: &str) -> u64 {
    let before = items(scratch);
    scratch.sh("rm -rf out cold");
    for more in ["--jobs 3", "--jobs 1 --out cold --cache-size 0"] {
        pack(scratch, &format!("{options} {more}")).env("SOURCE_DATE_EPOCH", date).succeeds();
    }
    scratch.sh("cd out; sha256sum --check ../cold/SHA256SUMS");
    let size = |item: &String| scratch.path(CACHE).join(&item[..32]).metadata().unwrap().len();
    items(scratch).difference(&before).map(size).sum()
}

fn warmed(scratch: &Scratch, options: &str) {
    pack(scratch, options).env("SOURCE_DATE_EPOCH", "1000").succeeds();
}

#[test]
fn only_what_changed_is_compressed_again() {
    let scratch = tree();
    scratch.sh("rm tree/share/data");
    warmed(&scratch, "");
    assert_eq!(pack_again(&scratch, "1000", ""), 0);
    assert!((1..5000).contains(&pack_again(&scratch, "2000", "--release 2")));
    scratch.sh("echo more >tree/include/more.h");
    assert!((1..5000).contains(&pack_again(&scratch, "2000", "")));
    scratch.sh("cp -p tree/share/large old; echo x 1<>tree/share/large; touch -r old tree/share/large");
    assert!(pack_again(&scratch, "2000", "") > 100_000);
}

#[test]
fn an_added_file_leaves_the_batches_after_its_own_alone() {
    let scratch = small_tree();
    // Each file compresses to about 4 kB, and a batch holds at most 32 of them.
    scratch.sh("cd tree/share; for n in {1..100}; do head -c 4000 /dev/urandom >$n; truncate -s 1M $n; done");
    scratch.sh("rm tree/share/data");
    warmed(&scratch, "--format rpm");
    scratch.sh("echo more >tree/include/more.h");
    assert!((1..200_000).contains(&pack_again(&scratch, "1000", "--format rpm")));
}

#[test]
fn a_change_late_in_a_sliced_file_reaches_its_digests() {
    let scratch = small_tree();
    scratch.sh("truncate -s 66M tree/share/sliced");
    for text in ["1", "1", "2"] {
        scratch.sh(&format!(
            "rm -rf out root; echo {text} | dd of=tree/share/sliced bs=1M seek=65 conv=notrunc"
        ));
        packed(&scratch, "--format deb");
        scratch.sh(&format!("dpkg-deb -R {DEB} root; cd root; grep sliced DEBIAN/md5sums | md5sum --check"));
    }
}

#[test]
fn a_damaged_cache_only_costs_time() {
    let scratch = tree();
    warmed(&scratch, "");
    for damage in [
        "printf '\\1\\2\\3' | dd of=$item seek=3 bs=1 conv=notrunc",
        "truncate -s -20 $item",
        "cp ../../tree/include/kit.h $item",
        "cp $(ls -S | head -1) other; mv other $item",
        "rm $item; mkdir -p $item/folder",
        "rm $item; mkfifo $item",
    ] {
        scratch.sh(&format!("cd {CACHE}; for item in *; do {damage}; done"));
        scratch.sh("rm -rf before; mv out before");
        warmed(&scratch, "");
        scratch.sh("cd out; sha256sum --check ../before/SHA256SUMS");
    }
    scratch.sh(&format!("rm -r out {CACHE}; touch {CACHE}"));
    warmed(&scratch, "");
    scratch.sh("cd out; sha256sum --check ../before/SHA256SUMS");
}

#[test]
fn the_cache_keeps_to_its_limit_and_leaves_other_files_alone() {
    let scratch = tree();
    scratch.sh(&format!("mkdir -p {CACHE}; cd {CACHE}; touch notes .partial-killed"));
    packed(&scratch, "--cache-size 1MB");
    scratch.sh(&format!(
        "cd {CACHE}; size=$(cat * | wc -c); ((size > 100000 && size <= 1000000)); [ -e notes -a ! -e .partial-killed ]"
    ));
}

#[test]
fn nothing_is_kept_inside_the_tree_or_when_the_cache_is_off() {
    let scratch = small_tree();
    packed(&scratch, "--format deb --cache-size 0");
    scratch.sh("cd tree; $ROCPACK pack --tree . --name kit --version 2 --format deb --out ../out");
    assert_eq!(scratch.sh("find . -name .rocpack").stdout, "");
}
