//! `artifact-archive`, `artifact-flatten` and `artifact-flatten-split`.

use super::{files, sh, words};
use crate::support::{Run, Scratch};

const SDK: &str = "artifacts/sdk_lib_generic";

fn with_sdk() -> Scratch {
    let scratch = Scratch::new();
    sh(
        &scratch,
        r#"stage=$(artifact sdk_lib_generic); echo absent/stage >>artifacts/sdk_lib_generic/artifact_manifest.txt
        cd $stage; put bin/tool; chmod 775 bin/tool; ln bin/tool bin/alias; ln -s ../bin/tool bin/link; mkdir empty
        put "share/$(printf 'long é%.0s' {1..30})"; seq 100000 >share/numbers"#,
    );
    scratch
}

/// Writes `hand.tar` with Python's tarfile, as TheRock does. `add` takes a name, and a type with its link.
fn write_tar(scratch: &Scratch, members: &str) {
    let program = "import io, tarfile\nfrom tarfile import DIRTYPE, FIFOTYPE, LNKTYPE, REGTYPE, SYMTYPE\n\
        tar = tarfile.open('hand.tar', 'w')\n\
        def add(name: str, kind: bytes = REGTYPE, link: str = '', body: bytes = b'') -> None:\n    \
            member = tarfile.TarInfo(name)\n    member.type, member.linkname, member.size = kind, link, len(body)\n    \
            tar.addfile(member, io.BytesIO(body))\n\
        def manifest(text: bytes = b's\\n') -> None:\n    add('artifact_manifest.txt', body=text)\n";
    scratch.command("python3").args(["-c", &format!("{program}{members}\ntar.close()")]).succeeds();
}

#[test]
fn an_archive_has_the_manifest_first_and_no_entry_for_a_stage_folder() {
    let scratch = with_sdk();
    let listing = sh(
        &scratch,
        &format!(
            r#"therock artifact-archive {SDK} -o new/a.tar.xz --hash-file a.sha --hash-algorithm sha256
        xz -t new/a.tar.xz; [[ $(<a.sha) == "$(sha256sum <new/a.tar.xz | cut -d' ' -f1)" ]]
        python3 -m tarfile -e new/a.tar.xz python; diff -r --no-dereference {SDK} python
        [[ python/sub/stage/bin/tool -ef python/sub/stage/bin/alias ]]
        tar -tvf new/a.tar.xz | grep -v long | awk '{{ print $1, $2, $6 }}'"#
        ),
    );
    let expected = "-rw-r--r-- root/root artifact_manifest.txt drwxr-xr-x root/root sub/stage/bin/ \
        -rwxr-xr-x root/root sub/stage/bin/alias lrwxrwxrwx root/root sub/stage/bin/link \
        hrwxr-xr-x root/root sub/stage/bin/tool drwxr-xr-x root/root sub/stage/empty/ \
        drwxr-xr-x root/root sub/stage/share/ -rw-r--r-- root/root sub/stage/share/numbers";
    assert_eq!(words(&listing), expected);
    assert_eq!(scratch.read("a.sha").len(), 65);
}

#[test]
fn archives_do_not_depend_on_jobs_umask_or_when_they_were_sliced() {
    let scratch = with_sdk();
    sh(&scratch, &format!("therock artifact-archive {SDK} -o a.tar.zst; zstd -t a.tar.zst
        cp -a {SDK} again; chmod -R g+w again; touch -d tomorrow again/artifact_manifest.txt again/sub/stage/bin
        therock artifact-archive again -o b.tar.zst --jobs 1; cmp a.tar.zst b.tar.zst
        export SOURCE_DATE_EPOCH=1700000000; touch -d tomorrow again/sub/stage/bin/tool
        therock artifact-archive {SDK} -o a.tar.zst; therock artifact-archive again -o b.tar.zst; cmp a.tar.zst b.tar.zst"));
}

#[test]
fn folders_and_everybodys_archives_flatten_to_the_same_tree() {
    let scratch = with_sdk();
    let outcome = sh(&scratch, &format!("archive_all
        (cd {SDK}; python3 -m tarfile -c ../../python.tar.xz artifact_manifest.txt sub/stage/*)
        for source in archives/*.zst python.tar.xz {SDK}; do
          rm -rf flat; therock artifact-flatten $source -o flat --verbose
          diff -r --no-dereference {SDK}/sub/stage flat; [[ -x flat/bin/tool && flat/bin/tool -ef flat/bin/alias ]]
        done
        [[ flat/bin/tool -ef {SDK}/sub/stage/bin/tool ]]"));
    outcome.says("absent/stage\nsub/stage\n");
}

#[test]
fn several_folders_go_into_one_archive() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        "put $(artifact a_lib_generic a)/lib/a; put $(artifact b_lib_generic b)/lib/b
        therock artifact-archive artifacts/* -o both.tar.zst; therock artifact-flatten both.tar.zst -o ours",
    );
    write_tar(&scratch, "manifest(b'a\\n'); add('a/lib/a'); manifest(b'b\\n'); add('b/lib/b')");
    sh(&scratch, "therock artifact-flatten hand.tar -o theirs");
    assert_eq!([files(&scratch, "ours"), files(&scratch, "theirs")], ["lib/a lib/b"; 2]);
}

#[test]
fn different_bytes_at_one_path_name_both_artifacts() {
    let scratch = Scratch::new();
    sh(&scratch, "for name in a b; do stage=$(artifact ${name}_lib_generic); put $stage/same; put $stage/lib/x $name; done
        archive_all; put flat/earlier");
    for sources in [
        "artifacts/a_lib_generic artifacts/b_lib_generic",
        "archives/a_lib_generic.tar.zst archives/b_lib_generic.tar.zst",
        "artifacts/a_lib_generic archives/b_lib_generic.tar.zst",
    ] {
        let outcome = scratch.rocpack(&format!("therock artifact-flatten {sources} -o flat")).exits(1);
        outcome.says("lib/x").says("a_lib_generic").says("b_lib_generic").omits("same");
        assert_eq!(files(&scratch, "flat"), "earlier");
    }
    sh(&scratch, "therock artifact-flatten artifacts/a_lib_generic archives/a_lib_generic.tar.zst -o flat");
    assert_eq!(files(&scratch, "flat"), "earlier lib/x same");
}

#[test]
fn flatten_split_takes_the_folders_of_each_prefix() {
    let scratch = Scratch::new();
    sh(&scratch, "for name in blas_lib_generic blas_lib_gfx942 blas_dev_generic blaslt_lib_generic; do put $(artifact $name)/$name; done
        put artifacts/blas_lib_generic.fprint; mkdir artifacts/blas_lib_unfinished");
    let outcome =
        sh(&scratch, "therock artifact-flatten-split blas_lib fft --artifacts-dir artifacts -o flat");
    outcome.says("no artifact here is named fft_*");
    assert_eq!(files(&scratch, "flat"), "blas_lib_generic blas_lib_gfx942");
}

#[test]
fn a_damaged_archive_or_a_wrong_hash_leaves_nothing() {
    let scratch = with_sdk();
    let archive = "archives/sdk_lib_generic.tar.zst";
    sh(&scratch, &format!("archive_all; therock artifact-archive {SDK} -o whole.tar.xz --compression-level 0
        head -c -2 {archive} >end.tar.zst; head -c 9000 {archive} >half.tar.zst; head -c -9 whole.tar.xz >end.tar.xz
        printf '%064d\\n' 0 >{archive}.sha256sum"));
    for (source, cause) in [
        ("end.tar.zst", "bad-archive"),
        ("half.tar.zst", "bad-archive"),
        ("end.tar.xz", "bad-archive"),
        (archive, "wrong-hash"),
    ] {
        scratch
            .rocpack(&format!("therock artifact-flatten {source} -o flat"))
            .exits(1)
            .says(source)
            .says(cause);
        assert!(!scratch.path("flat").exists());
    }
    sh(
        &scratch,
        &format!(
            r"therock artifact-archive {SDK} -o {archive}; therock artifact-flatten {archive} -o flat
        sha256sum {archive} | tr a-f A-F | sed 's/$/\r/' >{archive}.sha256sum; therock artifact-flatten {archive} -o flat"
        ),
    );
}

#[test]
fn no_member_reaches_outside_the_destination() {
    let scratch = Scratch::new();
    scratch.write("outside/victim", "intact");
    let absolute = format!("manifest(); add('{}')", scratch.path("outside/victim").display());
    for (members, cause) in [
        ("manifest(); add('s/../../../outside/victim')", "without `..`"),
        (&absolute, "without `..`"),
        ("manifest(b'../outside\\n'); add('x')", "without `..`"),
        ("manifest(); add('s/l', SYMTYPE, '../../outside'); add('s/l/victim')", "lies below `l`"),
        ("manifest(); add('s/l', SYMTYPE, '../../outside'); add('s/l', DIRTYPE)", "artifact-collision"),
        ("manifest(); add('s/l', SYMTYPE, '../../outside/victim'); add('s/l')", "artifact-collision"),
        ("manifest(); add('s/h', LNKTYPE, '../outside/victim')", "without `..`"),
        (
            "manifest(); add('s/l', SYMTYPE, '../../outside'); add('s/h', LNKTYPE, 's/l/victim')",
            "not an earlier file",
        ),
        ("manifest(); add('s/pipe', FIFOTYPE)", "a device, pipe or socket"),
        ("manifest(); add('other/x')", "no folder that the manifest lists"),
        ("add('s/x'); manifest()", "its first member is not"),
    ] {
        write_tar(&scratch, members);
        scratch.rocpack("therock artifact-flatten hand.tar -o flat").exits(1).says(cause);
        assert_eq!(files(&scratch, "."), "hand.tar outside/victim", "{members}");
    }
    sh(&scratch, "mkdir flat; ln -s ../outside flat/l; ln outside/victim flat/h");
    write_tar(&scratch, "manifest(); add('s/h'); add('s/l/victim')");
    scratch.rocpack("therock artifact-flatten hand.tar -o flat").exits(1).says("flat/l");
    write_tar(&scratch, "manifest(); add('s/h')");
    scratch.rocpack("therock artifact-flatten hand.tar -o flat").succeeds();
    assert_eq!(scratch.read("outside/victim"), "intact");
}

#[test]
fn flattening_an_archive_keeps_only_the_execute_bits() {
    let scratch = Scratch::new();
    let modes = sh(&scratch, "cd $(artifact a_run_generic); for mode in 444 700 775; do put ./$mode; chmod $mode $mode; done
        cd ../..; tar -cf ../../a.tar artifact_manifest.txt sub/stage/*; therock artifact-flatten ../../a.tar -o flat
        stat -c %a flat/*");
    assert_eq!(words(&modes), "644 744 755");
}
