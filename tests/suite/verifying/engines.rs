//! Every engine passes a sound package and fails a broken one.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use super::{Run, Scratch, Verdicts, command, make, root_archive};
use crate::support::Root;

/// `broken` lacks the library that `sound` has, and its script gives files away.
fn packages() -> Scratch {
    let scratch = Scratch::new();
    make(
        &scratch,
        r"library sound/opt/tool/lib/libtool.so.1
        program broken/opt/tool/bin/tool sound/opt/tool/lib/libtool.so.1 -Wl,-rpath,'$ORIGIN/../lib'
        script broken/DEBIAN/postinst 'chown 42:42 /opt/tool/bin/tool /etc/debian_version'
        deb out sound 1
        deb out broken 1",
    );
    scratch
}

#[track_caller]
fn assert_true_verdicts(run: &crate::support::Outcome, engine: &str) {
    let verdicts = Verdicts::of(run);
    verdicts.passed("deb sound loads").passed("deb sound remove").failed("deb broken loads", "libtool.so.1");
    verdicts.passed("deb sound files");
    if matches!(engine, "podman" | "docker") {
        verdicts.failed("deb broken remove", "/etc/debian_version has been changed");
        verdicts.failed(
            "deb broken files",
            "/opt/tool/bin/tool belongs to _apt:shadow, and the package says root",
        );
    }
    assert_eq!(verdicts.0.groups[0].engine.name(), engine);
}

/// Puts the scratch folder's `bin` first on PATH.
fn with_own_tools<'a>(scratch: &Scratch, command: &'a mut Command) -> &'a mut Command {
    command.env("PATH", format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap()))
}

/// Runs rocpack with a cache of its own, and not as root.
fn as_ordinary_user(scratch: &Scratch, arguments: &str) -> crate::support::Outcome {
    scratch.sh("cp \"$ROCPACK\" rocpack; mkdir -p home; chmod -R a+rX .; chmod 777 home");
    let drop_root =
        rustix::process::geteuid().is_root().then_some("setpriv --reuid 65534 --regid 65534 --clear-groups");
    let line = format!("{} ./rocpack verify {arguments} --json", drop_root.unwrap_or_default());
    let mut command = scratch.command("sh");
    command.args(["-c", &line]).env_remove("XDG_CACHE_HOME").env("HOME", scratch.path("home"));
    with_own_tools(scratch, &mut command).exits(1)
}

#[test]
fn bubblewrap_as_an_ordinary_user_with_and_without_overlays() {
    let scratch = packages();
    fs_err::copy(root_archive(), scratch.path("root.tar")).unwrap();
    assert_true_verdicts(&as_ordinary_user(&scratch, "out --rootfs root.tar"), "bwrap");

    make(
        &scratch,
        r#"script bin/bwrap 'case "$*" in *--overlay-src*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1; esac' \
          "exec $(command -v bwrap) \"\$@\"""#,
    );
    assert_true_verdicts(&as_ordinary_user(&scratch, "out --rootfs root.tar"), "bwrap");
    scratch.sh("test -z \"$(find home -path '*/opt/tool' -o -name 'scratch-*')\"");
}

#[test]
fn slow_an_ordinary_user_makes_a_root_and_fills_it() {
    let scratch = packages();
    make(&scratch, "deb out needy 1 'Depends: libatomic1'; rpm_of out plain 1");
    let run = as_ordinary_user(&scratch, "out");
    assert_true_verdicts(&run, "bwrap");
    Verdicts::of(&run).passed("deb needy install").passed("rpm plain install");
}

#[test]
fn the_host_inside_a_sandbox() {
    let scratch = packages();
    // In this root the only owner is root, so the package goes without its script.
    make(
        &scratch,
        r#"dpkg-deb --extract out/broken_1.deb broken; deb out broken 1
        cp "$ROCPACK" rocpack"#,
    );
    let script = "! ./rocpack verify out --engine host --json; test ! -e /opt/tool; test ! -e /rocpack";
    assert_true_verdicts(&Root::sh(&scratch, script), "host");
}

/// A podman with storage of its own, and its API service.
struct Podman<'a> {
    scratch: &'a Scratch,
    service: Child,
}

impl<'a> Podman<'a> {
    fn start(scratch: &'a Scratch) -> Self {
        make(
            scratch,
            r#"put docker/config.json '{}'
            put containers.conf '[containers]' 'default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]'
            script bin/podman "CONTAINERS_CONF=$PWD/containers.conf exec $(command -v podman) --root $PWD/storage \
              --runroot $PWD/run --tmpdir $PWD/tmp --storage-driver overlay --storage-opt overlay.skip_mount_home=true \
              --runtime runc --cgroup-manager cgroupfs --events-backend none \"\$@\"""#,
        );
        let mut service = scratch.command(scratch.path("bin/podman"));
        service.args(["system", "service", "--time=0", &Self::socket(scratch)]);
        // Without root, podman runs as two processes.
        service.process_group(0).stdout(Stdio::null());
        let podman = Self { scratch, service: service.stderr(Stdio::null()).spawn().unwrap() };
        scratch.sh("timeout 120 sh -c 'until test -S api.sock; do sleep 0.1; done'");
        podman
    }

    fn socket(scratch: &Scratch) -> String {
        format!("unix://{}", scratch.path("api.sock").display())
    }

    fn verify(&self, arguments: &str) -> Command {
        let mut command = command(self.scratch, arguments);
        with_own_tools(self.scratch, &mut command).env("DOCKER_HOST", Self::socket(self.scratch));
        command.env("DOCKER_CONFIG", self.scratch.path("docker")).env_remove("DOCKER_CONTEXT");
        command
    }
}

impl Drop for Podman<'_> {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.service), Signal::KILL);
        let _ = self.service.wait();
        // `migrate` ends the process that holds the user namespace of this storage.
        for arguments in ["rmi --all --force", "system migrate"] {
            let _ = self.scratch.command(self.scratch.path("bin/podman")).args(arguments.split(' ')).output();
        }
    }
}

#[test]
fn podman_and_the_docker_client() {
    let scratch = packages();
    let podman = Podman::start(&scratch);
    let root = root_archive();
    let imported = format!("out --json --engine podman --rootfs '{}'", root.display());
    assert_true_verdicts(&podman.verify(&imported).exits(1), "podman");

    // The image is there already, so nothing is pulled.
    scratch.sh("bin/podman tag \"$(bin/podman images --quiet | head -n 1)\" docker.io/library/ubuntu:22.04");
    make(&scratch, "deb out needy 1 'Depends: libatomic1'");
    let run = podman.verify("out --json --engine docker --distro ubuntu-22.04").exits(1);
    assert_true_verdicts(&run, "docker");
    assert_eq!(
        Verdicts::of(&run).passed("deb needy install").0.groups[0].distro.as_deref(),
        Some("ubuntu-22.04")
    );
    assert_eq!(scratch.sh("bin/podman ps --all --quiet").stdout, "");
}

#[test]
fn an_engine_that_cannot_run_says_why() {
    let scratch = packages();
    make(&scratch, "script bin/bwrap 'echo \"bwrap: No permissions to create new namespace\" >&2; exit 1'");
    let refused = with_own_tools(&scratch, &mut command(&scratch, "out")).exits(1);
    refused.says("No permissions to create new namespace").says("--engine podman");

    make(&scratch, "script bin/docker");
    let lossy = with_own_tools(&scratch, &mut command(&scratch, "out --engine docker --image any")).exits(1);
    lossy.says("`exit 7` in the sandbox came back as exit status: 0");
}

#[test]
fn a_distribution_without_a_root_is_never_passed_as_itself() {
    let scratch = packages();
    make(&scratch, "rpm_of out plain 1; script bin/podman 'echo no service >&2; exit 125'");
    let mut run = command(&scratch, "out --distro ubuntu-24.04,rhel-9 --scenario install --strict --json");
    let verdicts = Verdicts::of(&with_own_tools(&scratch, &mut run).exits(1));
    verdicts.not_run("deb sound install", "there is no ubuntu-24.04 root").passed("rpm plain install");
    let rhel = &verdicts.0.groups[1];
    assert!(rhel.stand_in && rhel.notes[0].contains("there is no rhel-9 root"), "{rhel:#?}");
}

/// As in ROCm's CI: the container has podman's default privileges, and then forbids user namespaces as Docker does.
#[test]
fn slow_inside_an_unprivileged_container() {
    let scratch = packages();
    let _podman = Podman::start(&scratch);
    fs_err::copy(root_archive(), scratch.path("root.tar")).unwrap();
    scratch.write(
        "docker-like.json",
        r#"{"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [
            {"names": ["clone3"], "action": "SCMP_ACT_ERRNO", "errnoRet": 38},
            {"names": ["clone"], "action": "SCMP_ACT_ERRNO",
             "args": [{"index": 0, "value": 268435456, "valueTwo": 268435456, "op": "SCMP_CMP_MASKED_EQ"}]}]}"#,
    );
    scratch.sh(r#"cp "$ROCPACK" "$(command -v bwrap)" .; bin/podman import root.tar localhost/ci"#);
    let run = |options: &str, arguments: &str| {
        let container =
            "--rm --network none --volume $PWD:/work --workdir /work --env PATH=/work:/usr/bin:/usr/sbin";
        scratch.sh(&format!(
            "! bin/podman run {container} {options} localhost/ci rocpack verify out {arguments}"
        ))
    };
    assert_true_verdicts(&run("", "--rootfs root.tar --json"), "bwrap");
    let like_docker = "--security-opt seccomp=docker-like.json";
    run(like_docker, "").says("pass --engine host");
    Verdicts::of(&run(like_docker, "--engine host --json")).passed("deb sound remove");
}
