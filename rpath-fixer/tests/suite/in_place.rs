//! An edit in place: killed, beside other users of the file, and with the file's attributes.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use crate::readelf::{self, ElfReport};
use crate::support::{Scratch, long_path, many_symbols};

/// Kills the process at its write number `$KILL_AT`, once the part of it in the first page is done.
const KILLER: &str = r#"
    #include <signal.h>
    #include <stdlib.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    ssize_t pwrite64(int file, const void *bytes, size_t size, off_t offset) {
        static int writes;
        size_t rest_of_page = 4096 - offset % 4096;
        int is_last = ++writes == atoi(getenv("KILL_AT"));
        ssize_t done = syscall(SYS_pwrite64, file, bytes, is_last && size > rest_of_page ? rest_of_page : size, offset);
        if (is_last) raise(SIGKILL);
        return done;
    }"#;

/// Kills an edit of `file` at each of its writes in turn. The file must be sound, and the next run finish.
fn kill_at_every_write(scratch: &Scratch, file: &str, path: &str) {
    scratch.library("killer.so", KILLER, "");
    scratch.sh(&format!("cp {file} original"));
    let old = ElfReport::of(scratch, file);
    let listing = scratch.sh("find . | sort");
    for write in 1.. {
        let killed = format!("KILL_AT={write} LD_PRELOAD=./killer.so $FIXER --set-rpath '{path}' {file}");
        let status = scratch.output(&format!("cp original {file}; {killed}")).status;
        if status.success() {
            assert!(write > 1);
            return;
        }
        assert_eq!(status.code(), Some(128 + 9));
        assert_eq!(scratch.sh("LD_LIBRARY_PATH=lib ./program; find . | sort"), listing);
        let left = ElfReport::of(scratch, file).run_paths;
        assert!(left == old.run_paths || left == [format!("RUNPATH {path}")], "write {write}: {left:?}");
        scratch.sh(&format!("fix --set-rpath '{path}' {file}; LD_LIBRARY_PATH=lib ./program"));
        assert_eq!(ElfReport::of(scratch, file).run_paths, [format!("RUNPATH {path}")]);
        scratch.sh(&format!("strip {file}; LD_LIBRARY_PATH=lib ./program"));
    }
}

#[test]
fn killed_while_tables_move() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,/old");
    kill_at_every_write(&scratch, "program", &long_path(5000));
}

#[test]
fn killed_while_large_tables_move() {
    // The new program header takes the place of GNU ld's hash table, and of lld's symbols.
    for linker in ["bfd", "lld"] {
        let scratch = Scratch::with_pair("", "");
        scratch.library(
            "lib/libanswer.so",
            &many_symbols(1500),
            &format!("-fuse-ld={linker} -Wl,-rpath,/old"),
        );
        kill_at_every_write(&scratch, "lib/libanswer.so", &long_path(100));
    }
}

#[test]
fn killed_while_the_string_table_grows_at_the_end_of_the_file() {
    let scratch = Scratch::with_pair("", "");
    scratch.library("lib/libanswer.so", &many_symbols(1500), "");
    scratch.sh("fix --set-rpath /first lib/libanswer.so");
    kill_at_every_write(&scratch, "lib/libanswer.so", &long_path(500));
}

#[test]
fn killed_while_a_segment_of_patchelfs_grows() {
    let scratch = Scratch::with_pair("", "");
    scratch.library("lib/libanswer.so", &many_symbols(300), "");
    scratch.sh("patchelf --set-rpath /old lib/libanswer.so");
    kill_at_every_write(&scratch, "lib/libanswer.so", &long_path(1000));
}

#[test]
fn killed_while_a_run_path_of_several_pages_is_overwritten() {
    let scratch = Scratch::with_pair("", &format!("-Wl,-rpath,/{}", "x".repeat(9000)));
    kill_at_every_write(&scratch, "program", &long_path(8000));
}

#[test]
fn a_full_disk_leaves_the_file_as_it_was() {
    let scratch = Scratch::with_pair("", "");
    let before = scratch.read("program");
    let limit = before.len() / 512 + 16;
    let said = scratch.fails(
        1,
        &format!("trap '' XFSZ; ulimit -f {limit}; fix --set-rpath '{}' program", long_path(30000)),
    );
    assert!(said.contains("program: File too large"), "{said}");
    assert!(scratch.read("program") == before);
}

#[test]
fn an_unshared_file_is_not_copied() {
    let scratch = Scratch::with_pair("", "");
    let inode = || scratch.path("program").metadata().unwrap().ino();
    let before = inode();
    scratch.sh("chmod 555 program");
    readelf::set_once(&scratch, "program", "$ORIGIN/lib");
    assert_eq!((inode(), scratch.sh("stat -c %a program")), (before, "555\n".into()));
}

#[test]
fn a_running_program_and_its_library_are_left_their_old_files() {
    let scratch = Scratch::with_pair("", "");
    let waits = "#include <stdio.h>
                 int answer(void);
                 int main(void) { puts(\"up\"); fflush(stdout); getchar(); return answer() != 42; }";
    scratch.cc("program", waits, "-Llib -lanswer -Wl,-z,lazy,-rpath,'$ORIGIN/lib'");
    let mut running =
        scratch.command("exec ./program").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(running.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

    for file in ["program", "lib/libanswer.so"] {
        let inode = || scratch.path(file).metadata().unwrap().ino();
        let before = inode();
        readelf::set_once(&scratch, file, &long_path(100));
        assert_ne!(inode(), before, "{file}");
    }
    assert!(running.wait().unwrap().success());
    scratch.sh("./program < /dev/null");
}

#[test]
fn a_copy_keeps_the_attributes_and_spares_the_other_link() {
    let scratch = Scratch::with_pair("", "");
    let before = scratch.read("program");
    let path = scratch.path("program");
    rustix::fs::setxattr(&path, "user.origin", b"build 7", rustix::fs::XattrFlags::empty()).unwrap();
    scratch.sh(
        "[ $(id -u) != 0 ] || chown 12:34 program; chmod 4551 program; ln program named; ln program other",
    );
    let attributes = scratch.sh("stat -c '%a %u %g' program");

    scratch.sh("fix --set-rpath /new program named; [ program -ef named ]");
    assert_eq!(ElfReport::of(&scratch, "named").run_paths, ["RUNPATH /new"]);
    assert!(scratch.read("other") == before);
    assert_eq!(scratch.sh("stat -c '%a %u %g' program"), attributes);
    let mut value = [0; 7];
    rustix::fs::getxattr(&path, "user.origin", &mut value).unwrap();
    assert_eq!(&value, b"build 7");
}
