//! Signatures and layout, as apt and dnf see them.

use super::Workshop;
use super::clients::{SERVE, SYSTEM_FOR_RPM, as_client};
use crate::reading::samples;
use crate::support::{Run, checkout};

/// Changes the last byte but one of a file, and of no other name that the file has.
const ALTER: &str =
    r#"alter() { { head -c -2 "$1"; printf '#'; tail -c 1 "$1"; } > altered; mv altered "$1"; }"#;

#[test]
fn apt_and_dnf_install_what_is_signed_and_refuse_what_is_altered() {
    let workshop = Workshop::with_key();
    workshop.pack("--sign release@").succeeds();
    let printed = workshop.rocpack("repo out --sign release@").succeeds();
    workshop.sh("cmp out/*.rpm out/repo/dnf/stable/Packages/*.rpm");
    let script = format!(
        "{ALTER}; {SYSTEM_FOR_RPM}
         apt-get update -o APT::Update::Error-Mode=any; apt-get install -y demo; /opt/rocm/bin/demo; apt-get purge -y demo
         dnf install demo; /opt/rocm/bin/demo; dnf remove --noautoremove demo
         alter out/repo/apt/pool/main/d/demo/*.deb; refused apt-get install -y demo
         alter out/repo/dnf/stable/Packages/*.rpm; refused dnf install demo; refused rpm --install out/repo/dnf/stable/Packages/*.rpm
         sed -i s/^Date:/Data:/ out/repo/apt/dists/stable/InRelease; rm -r /var/lib/apt/lists/*; refused apt-get update
         echo >> out/repo/dnf/stable/repodata/repomd.xml; dnf clean all; refused dnf install demo
         test ! -e /opt/rocm/bin/demo"
    );
    as_client(&workshop, &printed.stdout, &script)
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
    as_client(&workshop, &printed.stdout, "dnf install demo; rpm -qi demo").says("RSA/SHA256");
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
fn debug_packages_components_and_archives_each_have_their_place() {
    let workshop = Workshop::with_key();
    workshop.sh("mkdir -p kit/bin; echo 'int main() {}' | cc -g -xc - -o kit/bin/kit");
    workshop.release("1.0", "--debug-packages");
    let options = "1.0 --sign release@ --component extra --origin 'Example Org' --label Tools --url http://127.0.0.1:8080/";
    workshop.repo(options).succeeds();
    workshop.gpg("--verify repo/archives/stable/SHA256SUMS.asc repo/archives/stable/SHA256SUMS");
    workshop.sh("cd repo/archives/stable; sha256sum -c SHA256SUMS").says("1.0/kit-1.0-Linux.sh: OK");
    workshop.sh("cmp 1.0/sbom.spdx.json repo/records/*/sbom.spdx.json");
    let script = format!(
        "{SERVE}; {SYSTEM_FOR_RPM}
         cp repo/apt/example-org-stable.sources /etc/apt/sources.list.d; cp repo/dnf/*.repo /etc/yum.repos.d
         update; apt-cache policy; apt-cache show kit; refused apt-cache show kit-dbgsym
         sed -i /^Enabled/d /etc/apt/sources.list.d/*; update; apt-get install -y kit-dbgsym; apt-get purge -y kit
         refused dnf install kit-debuginfo; dnf --enablerepo '*-debuginfo' install kit-debuginfo"
    );
    as_client(&workshop, "", &script).says("o=Example Org,a=stable,n=stable,l=Tools,c=extra,b=amd64");
    workshop.sh("grep -q 'by-hash/SHA256/.* 200' http.log");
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
    as_client(&workshop, &printed.stdout, &script)
        .says("apt did toyprof-sdk-dev")
        .says("dnf did toyprof-tools");
}
