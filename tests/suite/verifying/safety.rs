//! What a package's scripts can reach, and what is left when they never end.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{Run, Scratch, Verdicts, command, make, root_archive, verify};

#[test]
fn a_script_sees_nothing_of_the_user_and_changes_no_input() {
    let scratch = Scratch::new();
    make(
        &scratch,
        &format!(
            r#"mkdir root; tar -xf '{}' -C root --no-same-owner --exclude './dev/*'
            put key secret
            script nosy/DEBIAN/postinst "test ! -e $PWD/key" 'test -z "$(grep -as TOKEN= /proc/*/environ)"' \
              'test "$(wc -l </proc/net/route)" -le 1' 'test ! -w /proc/sys/vm/swappiness' \
              "test ! -O /dev/null || test \$(stat -c %d:%i /dev/null) != $(stat -c %d:%i /dev/null)" \
              'for file in /rocpack/repo/current/*; do if (: >>"$file"); then exit 1; fi; done' \
              'echo changed >/etc/debian_version'
            deb out nosy 1"#,
            root_archive().display()
        ),
    );
    let inputs = "find root out -printf '%p %s %T@\\n' | sort | cksum";
    let before = scratch.sh(inputs).stdout;
    let mut run = command(&scratch, "out --rootfs root --json");
    run.env("TOKEN", "secret").env("XDG_CACHE_HOME", scratch.path("cache"));
    Verdicts::of(&run.exits(1))
        .passed("deb nosy install")
        .failed("deb nosy remove", "/etc/debian_version has been changed");
    assert_eq!(scratch.sh(inputs).stdout, before);
}

/// A package whose script hangs, and a command that succeeds while the script runs.
fn hanging(scratch: &Scratch, test: u32) -> String {
    let seconds = format!("{test}{:07}", std::process::id());
    make(scratch, &format!("script hang/DEBIAN/postinst 'setsid sleep {seconds}'; deb out hang 1"));
    // The brackets keep grep from finding itself.
    format!("grep -qszx '[{test}]{}' /proc/[0-9]*/cmdline", &seconds[1..])
}

fn wait_until(scratch: &Scratch, condition: &str) {
    scratch.sh(&format!("for _ in $(seq 3000); do if {condition}; then exit; fi; sleep 0.2; done; exit 1"));
}

#[test]
fn a_hanging_script_meets_the_time_limit() {
    let scratch = Scratch::new();
    let is_running = hanging(&scratch, 1);
    verify(&scratch, "out --timeout 10", 1).failed("deb hang install", "timed out");
    wait_until(&scratch, &format!("! {is_running}"));
}

#[test]
fn nothing_outlives_an_interrupt() {
    let scratch = Scratch::new();
    let is_running = hanging(&scratch, 2);
    let mut run = command(&scratch, &format!("out --rootfs '{}'", root_archive().display()));
    let mut run = run.env("XDG_CACHE_HOME", scratch.path("cache")).stderr(Stdio::null()).spawn().unwrap();
    wait_until(&scratch, &is_running);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    wait_until(&scratch, &format!("! {is_running}"));
    scratch.sh("test -z \"$(find cache -maxdepth 3 -name 'scratch-*'; grep -F \"$PWD\" /proc/mounts)\"");
}
