//! The package managers that judge a repository, each in a sandbox with no network but its own loopback.

use super::Workshop;
use crate::support::{Outcome, Root, Run};

/// Serves the folder `repo` at http://127.0.0.1:8080, for as long as the sandbox lasts.
pub const SERVE: &str = "
    python3 -m http.server --bind 127.0.0.1 --directory repo 8080 >>http.log 2>&1 &
    timeout 60 bash -c 'until : </dev/tcp/127.0.0.1/8080; do sleep 0.1; done' 2>/dev/null";

/// Runs `script` on the host's programs, with a `zypper` that installs in the folder `suse`.
#[track_caller]
pub fn as_zypper(workshop: &Workshop, script: &str) -> Outcome {
    let setup = r#"mkdir -p suse/etc/zypp/repos.d
        zypper() { command zypper --root "$PWD/suse" --non-interactive --gpg-auto-import-keys "$@"; }"#;
    let folder = workshop.path("");
    (workshop.command("bwrap"))
        .args(["--unshare-all", "--die-with-parent", "--uid", "0", "--gid", "0", "--cap-add", "ALL"])
        .args(["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"])
        .args(["/tmp", "/var/tmp", "/var/log", "/run"].into_iter().flat_map(|path| ["--tmpfs", path]))
        .arg("--bind")
        .args([&folder, &folder])
        .args(["bash", "-euo", "pipefail", "-c", &format!("{setup}\n{script}")])
        .env_clear()
        .envs([("PATH", "/usr/sbin:/usr/bin"), ("HOME", "/tmp"), ("LC_ALL", "C.UTF-8")])
        .succeeds()
}

/// Runs `script` where the only sources are those that `rocpack repo` has printed.
#[track_caller]
pub fn as_client(workshop: &Workshop, printed: &str, script: &str) -> Outcome {
    workshop.write("sources", printed.replace(workshop.path("").to_str().unwrap(), "/work/"));
    let setup = r#"
        rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/*; mkdir -p /etc/yum.repos.d
        awk '/^# / { file = $2; next } { print > file }' sources
        dnf() { command dnf --releasever=1 --assumeyes "$@"; }
        update() { apt-get update -o APT::Update::Error-Mode=any 2>&1 | tee /dev/stderr | refused grep '^[WN]:'; }
        refused() { if "$@"; then exit 1; fi; }"#;
    Root::sh(workshop, &format!("{setup}\n{script}"))
}

/// Tells rpm's empty database which libraries and interpreters the Debian root has.
pub const SYSTEM_FOR_RPM: &str = r#"
    {
        printf '%s\n' 'Name: system' 'Version: 1' 'Release: 1' 'Summary: system' 'License: MIT'
        { ls /usr/lib/*-linux-gnu/{ld-linux*,lib{c,m,z,gcc_s,stdc++}.so.?} | /usr/lib/rpm/elfdeps --provides
          ls /bin/{,ba}sh /usr/bin/{bash,env,python3} /sbin/ldconfig; printf '%s\n' python3 'rtld(GNU_HASH)'; } | sed 's/^/Provides: /'
        printf '%s\n' %description %files
    } > /tmp/system.spec
    rpmbuild --quiet -bb /tmp/system.spec && rpm --install ~/rpmbuild/RPMS/*/system-*.rpm"#;
