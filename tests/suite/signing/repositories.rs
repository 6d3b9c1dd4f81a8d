use super::Workshop;
use crate::reading::samples;
use crate::support::{Outcome, Root, Run, checkout};

/// Runs `script` where the only sources are those that `rocpack repo` has printed.
#[track_caller]
fn as_client(workshop: &Workshop, printed: &Outcome, script: &str) -> Outcome {
    workshop.write("sources", printed.stdout.replace(workshop.path("").to_str().unwrap(), "/work/"));
    let setup = r#"
        rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/*; mkdir -p /etc/yum.repos.d
        awk '/^# / { file = $2; next } { print > file }' sources
        dnf() { command dnf --releasever=1 --assumeyes "$@"; }
        refused() { if "$@"; then exit 1; fi; }"#;
    Root::sh(workshop, &format!("{setup}\n{script}"))
}

/// Tells rpm's empty database which libraries and interpreters the Debian root has.
const SYSTEM_FOR_RPM: &str = r#"
    {
        printf '%s\n' 'Name: system' 'Version: 1' 'Release: 1' 'Summary: system' 'License: MIT'
        { ls /usr/lib/*-linux-gnu/{ld-linux*,lib{c,m,z,gcc_s,stdc++}.so.?} | /usr/lib/rpm/elfdeps --provides
          ls /bin/{,ba}sh /usr/bin/{bash,env,python3} /sbin/ldconfig; printf '%s\n' python3 'rtld(GNU_HASH)'; } | sed 's/^/Provides: /'
        printf '%s\n' %description %files
    } > /tmp/system.spec
    rpmbuild --quiet -bb /tmp/system.spec && rpm --install ~/rpmbuild/RPMS/*/system-*.rpm"#;

/// Changes the last byte but one of a file, and of no other name that the file has.
const ALTER: &str =
    r#"alter() { { head -c -2 "$1"; printf '#'; tail -c 1 "$1"; } > altered; mv altered "$1"; }"#;

#[test]
fn apt_and_dnf_install_what_is_signed_and_refuse_what_is_altered() {
    let workshop = Workshop::with_key();
    workshop.pack("--sign release@").succeeds();
    let printed = workshop.rocpack("repo out --sign release@").succeeds();
    workshop.sh("cmp out/*.rpm out/repo/dnf/*.rpm");
    let script = format!(
        "{ALTER}; {SYSTEM_FOR_RPM}
         apt-get update -o APT::Update::Error-Mode=any; apt-get install -y demo; /opt/rocm/bin/demo; apt-get purge -y demo
         dnf install demo; /opt/rocm/bin/demo; dnf remove --noautoremove demo
         alter out/repo/apt/*.deb; refused apt-get install -y demo
         alter out/repo/dnf/*.rpm; refused dnf install demo; refused rpm --install out/repo/dnf/*.rpm
         sed -i s/^Date:/Data:/ out/repo/apt/InRelease; rm -r /var/lib/apt/lists/*; refused apt-get update
         echo >> out/repo/dnf/repodata/repomd.xml; dnf clean all; refused dnf install demo
         test ! -e /opt/rocm/bin/demo"
    );
    as_client(&workshop, &printed, &script)
        .says("Hash Sum mismatch")
        .says("BADSIG")
        .says("Bad GPG signature");
}

#[test]
fn dnf_installs_somebody_elses_unsigned_rpm_once_the_repository_has_signed_it() {
    let (workshop, foreign) = (Workshop::with_key(), samples::tree());
    samples::rpm(&foreign, "w1.gzdio", "");
    let original = fs_err::read(foreign.path("demo.rpm")).unwrap();
    workshop.write("in here/demo.rpm", &original);
    let printed = workshop.rocpack("repo 'in here' --sign release@").succeeds();
    as_client(&workshop, &printed, "dnf install demo; rpm -qi demo").says("RSA/SHA256");
    assert_eq!(fs_err::read(workshop.path("in here/demo.rpm")).unwrap(), original);
}

#[test]
fn each_distribution_gets_its_own_repository() {
    let workshop = Workshop::new();
    workshop.pack("--distro debian-12,ubuntu-24.04,rhel-9").succeeds();
    workshop.rocpack("repo out").succeeds().says("unsigned-repository");
    workshop.sh("cd out/repo; test -f rhel-9/repodata/repomd.xml
         for distro in debian-12 ubuntu-24.04; do test $(grep -c ^Package: $distro/Packages) = 1; done");
}

#[test]
fn a_repository_is_replaced_whole_and_only_if_it_is_ours() {
    let workshop = Workshop::new();
    workshop.pack("--format deb,rpm").succeeds();
    workshop.rocpack("repo out").succeeds();
    workshop.sh("rm out/*.rpm; head -c 200 out/*.deb > cut; mv cut out/cut.deb");
    workshop.rocpack("repo out").exits(1).says("cut.deb").says("cut short");
    workshop.sh("test -f out/repo/dnf/repodata/repomd.xml; rm out/cut.deb; touch out/repo/index.html");
    workshop.rocpack("repo out").exits(1).says("foreign-output").says("index.html");
    workshop.rocpack("repo out --out out").exits(2).says("output-holds-input");
    workshop.rocpack("repo out/repo/apt --out out/repo").exits(2).says("output-holds-input");
    workshop.rocpack("repo out --out tree").exits(1).says("foreign-output");
    workshop.sh("rm out/repo/index.html; $ROCPACK repo out");
    assert_eq!(workshop.sh("ls -A out/repo").stdout, ".rocpack-repo.json\napt\n");
    workshop.rocpack("repo tree").exits(1).says("no DEB or RPM");
}

#[test]
fn any_one_package_of_the_example_stack_installs_from_the_signed_repository() {
    let workshop = Workshop::with_key();
    let manifest = checkout("examples/profiler-stack/rocpack.toml");
    workshop.rocpack("pack --format deb,rpm --gpu-targets gfx90a --sign release@").arg(manifest).succeeds();
    let printed = workshop.rocpack("repo out --sign release@").succeeds();
    let script = format!(
        r#"{SYSTEM_FOR_RPM}
        loads() {{ refused grep 'not found' <(find /opt/rocm -type f -exec ldd {{}} + 2>&1); }}
        apt-get update -o APT::Update::Error-Mode=any
        for name in $(sed -n 's/^Package: //p' out/repo/apt/Packages); do
            apt-get install -y "$name"; loads; apt-get purge -y --autoremove "$name"
            test ! -e /opt/rocm; echo "apt did $name"
        done
        for name in $(rpm -qp --qf '%{{NAME}}\n' out/*.rpm); do
            dnf install "$name"; loads; rpm --erase $(rpm -qa 'toyprof*')
            test ! -e /opt/rocm; echo "dnf did $name"
        done"#
    );
    as_client(&workshop, &printed, &script).says("apt did toyprof-sdk-dev").says("dnf did toyprof-tools");
}
