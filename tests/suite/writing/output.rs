//! Outputs appear whole or not at all, and nothing else in the folder is touched.

use std::time::{Duration, Instant};

use super::*;

const LISTING: &str = "cd out; sha256sum * .[a-z]*";

fn is_staging(scratch: &Scratch) -> bool {
    let mut entries = std::fs::read_dir(scratch.path("out")).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().starts_with(".rocpack-partial-"))
}

/// Starts a run that takes seconds, and returns once it is compressing.
fn start_slow_run(scratch: &Scratch) -> std::process::Child {
    scratch.sh("head -c 3000000 /dev/urandom >tree/share/a-noise; truncate -s 300M tree/share/z-zeros");
    let mut command = pack(scratch, "--compression xz:9 --jobs 1 --quiet");
    let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_staging(scratch) {
        if child.try_wait().unwrap().is_some() || Instant::now() > deadline {
            child.kill().unwrap();
            panic!("the run did not start to write: {:?}", child.wait_with_output());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn a_killed_run_leaves_the_earlier_release_and_the_next_removes_its_temporary_files() {
    let scratch = small_tree();
    packed(&scratch, "");
    let before = scratch.sh(LISTING).stdout;
    let mut child = start_slow_run(&scratch);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(scratch.sh("cd out; sha256sum * .rocpack-ledger").stdout, before);

    scratch.sh("rm tree/share/{a-noise,z-zeros}");
    packed(&scratch, "");
    assert!(!is_staging(&scratch));
}

#[test]
fn an_interrupted_run_leaves_nothing() {
    let scratch = small_tree();
    let mut child = start_slow_run(&scratch);
    scratch.sh(&format!("kill -INT {}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(scratch.sh("ls -A out").stdout, "");
}

#[test]
fn a_file_that_changes_during_the_run_is_an_error() {
    let scratch = small_tree();
    let child = start_slow_run(&scratch);
    scratch.sh("echo x | dd of=tree/share/z-zeros conv=notrunc status=none");
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && stderr.contains("file-changed") && stderr.contains("z-zeros"),
        "{stderr}"
    );
    assert_eq!(scratch.sh("ls -A out").stdout, "");
}

#[test]
fn a_full_disk_keeps_the_earlier_release() {
    let scratch = small_tree();
    scratch.write(
        "full.sh",
        format!(
            r#"pack() {{ $ROCPACK pack --tree tree --name kit --version 1.0; }}
            pack; ({LISTING}) >before
            for size in 5000000 20000000; do
                head -c $size /dev/urandom >tree/share/noise
                pack && exit 1
                diff before <({LISTING})
            done"#
        ),
    );
    scratch
        .sh("mkdir out; bwrap --dev-bind / / --size 16000000 --tmpfs $PWD/out bash -e full.sh")
        .says("No space left on device")
        .says("free some space");
}

#[test]
fn files_that_rocpack_did_not_write_stay() {
    let scratch = small_tree();
    scratch.write("out/notes.txt", "mine");
    packed(&scratch, "--format tgz");
    for name in ["kit_1.0-1_all.deb", "SHA256SUMS", "release.json"] {
        let other = small_tree();
        other.write(&format!("out/{name}"), "mine");
        pack(&other, "").exits(1).says(name);
        assert_eq!(other.sh("cat out/*; ls -A out | wc -l").stdout, "mine1\n");
    }
    assert_eq!(scratch.read("out/notes.txt"), "mine");
}

#[test]
fn the_output_is_never_packaged() {
    let scratch = small_tree();
    scratch.sh("ln -s tree/share alias");
    for out in ["tree", "tree/out", "alias/new/deeper", "missing/../tree/x"] {
        pack(&scratch, &format!("--out {out}")).exits(2).says("inside");
    }
    assert_eq!(scratch.sh("find tree | wc -l").stdout, "5\n");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let scratch = small_tree();
    scratch.sh("$ROCPACK plan --tree tree --name kit --version 1.0 --json | true").omits("panicked");
}

#[test]
fn runs_are_merged_unless_they_disagree() {
    let scratch = small_tree();
    packed(&scratch, "--format deb --out a");
    packed(&scratch, "--format rpm --out b");
    scratch.rocpack("merge a b").succeeds();
    scratch.sh("cd out; sha256sum --check SHA256SUMS").says(".deb: OK").says(".rpm: OK");

    scratch.write("tree/include/kit.h", "changed");
    packed(&scratch, "--format deb --out c");
    scratch.rocpack("merge a c --out clash").exits(1).says("different files named kit_1.0-1");
}

#[test]
fn a_kill_at_any_step_leaves_the_old_release_or_the_new_one() {
    let scratch = small_tree();
    let visible = |folder: &str| {
        scratch.sh(&format!("cd {folder}; find -L * -type f -exec sha256sum {{}} +; cat notes.txt")).stdout
    };
    scratch.write("out/notes.txt", "mine");
    packed(&scratch, "--split --format deb,tgz");
    scratch.write("tree/share/data", "changed");
    scratch.sh("cp -a out new");
    packed(&scratch, "--format deb,rpm --out new");
    let (releases, mut seen) = ([visible("out"), visible("new")], [false; 2]);
    let arguments = "pack --tree tree --name kit --version 1.0 --format deb,rpm";
    crate::support::kill::at_every_step(&scratch, "out", arguments, || {
        let found = visible("out");
        seen[releases.iter().position(|release| *release == found).unwrap_or_else(|| panic!("{found}"))] =
            true;
        packed(&scratch, "--format deb,rpm");
        assert_eq!(visible("out"), releases[1]);
        assert_eq!(scratch.sh("find out -mindepth 1 ! -type f").stdout, "");
    });
    assert_eq!(seen, [true; 2]);
}

#[test]
fn one_version_never_has_two_contents() {
    let scratch = small_tree();
    let names = || scratch.sh("cut -c67- out/SHA256SUMS | xargs").stdout;
    packed(&scratch, "--format rpm --release 7");
    packed(&scratch, "--format rpm --name-suffix=-other");
    packed(&scratch, "--split");
    scratch.rocpack("report").succeeds();
    scratch.write("out/verification.json", "");
    packed(&scratch, "--split --format deb");
    scratch.sh("ls out/{report.html,verification.json,*.tar.gz}");

    scratch.write("tree/include/kit.h", "changed");
    packed(&scratch, "--split --format deb");
    assert_eq!(
        names(),
        "kit-1.0-7.noarch.rpm kit-dev_1.0-1_all.deb kit-other-1.0-1.noarch.rpm kit_1.0-1_all.deb\n"
    );
    assert_eq!(scratch.sh("ls out | grep -cE 'html|verification|Linux' || true").stdout, "0\n");

    scratch.write("tree/include/kit.h", "changed again");
    packed(&scratch, "--split --format rpm,tgz");
    assert!(!names().contains(".deb") && names().contains("1.0-7"));
}
