use super::lab::{Lab, widget_package};
use crate::support::Run;

/// A library that needs `GLIBC_2.38` and `GLIBCXX_3.4.32`, whatever this machine has.
const TOO_NEW: &str = "
    stub() { cc -x c - -shared -nostdlib -o $1 -Wl,-soname,$1,--version-script=<(echo \"$2 { $3; };\") <<<\"void $3(void) {}\"; }
    stub libc.so.6 GLIBC_2.38 c && stub libstdc++.so.6 GLIBCXX_3.4.32 cxx
    mkdir -p tree/lib
    cc -x c - -x none -shared -fPIC -nostdlib -o tree/lib/libw.so libc.so.6 libstdc++.so.6 <<<'void c(), cxx(); void w() { c(); cxx(); }'
";

#[test]
fn a_distribution_that_cannot_load_a_file_is_refused_in_every_format() {
    let lab = Lab::new(TOO_NEW);
    let refusal = lab.pack_tree("--distro rhel-8,ubuntu-24.04 --format tgz").exits(1);
    refusal
        .says("lib/libw.so: needs GLIBC_2.38 of libc.so.6, and rhel-8 has GLIBC_2.28")
        .says("GLIBCXX_3.4.32")
        .omits("ubuntu-24.04");
}

#[test]
fn without_a_distribution_the_packages_state_their_minimums() {
    let lab = Lab::new(TOO_NEW);
    lab.pack_tree("--format deb,rpm").succeeds().says("suit ubuntu-24.04, debian-13, rhel-10, sles-15.6");
    assert_eq!(lab.field("widget", "Depends"), "libc6 (>= 2.38), libstdc++6 (>= 13.2)");
    lab.query("widget", "--requires").says("libc.so.6(GLIBC_2.38)(64bit)");
    lab.root("fails apt install ./out/*.deb").says("libc6 (>= 2.38)");
}

#[test]
fn a_feature_of_the_loader_counts_as_the_glibc_that_has_it() {
    for marker in ["GLIBC_ABI_GNU2_TLS", "GLIBC_ABI_DT_X86_64_PLT"] {
        let needs = TOO_NEW.replace("GLIBC_2.38", marker).replace("libstdc++.so.6", "libm.so.6");
        let lab = Lab::new(&needs.replace("GLIBCXX_3.4.32", "GLIBC_2.29"));
        lab.pack_tree("--format deb").succeeds().says("suit debian-13\n");
        assert_eq!(lab.field("widget", "Depends"), "libc6 (>= 2.41-12+deb13u3)");
        let refusal = format!("needs {marker} of libc.so.6, and debian-12 has GLIBC_2.36");
        lab.pack_tree("--distro debian-12").exits(1).says(&refusal);
    }
}

#[test]
fn each_distribution_gets_its_own_names_and_release() {
    let lab = Lab::new("library tree/lib/libw.so.1 -nostdlib -l:libelf.so.1");
    let manifest = widget_package(
        "depends = [{ ubuntu = 'only-in-ubuntu', debian = 'python3', rhel = 'red', sles = 'green' }]",
    );
    lab.pack(&manifest, "--distro debian-12,ubuntu-24.04,rhel-8,sles-15.6 --format deb,rpm").succeeds();
    lab.sh("
        same 'python3, libelf1' \"$(dpkg-deb -f out/widget_1.0-1~deb12_*.deb Depends)\"
        same 'only-in-ubuntu, libelf1t64' \"$(dpkg-deb -f out/widget_1.0-1~24.04_*.deb Depends)\"
        same gzip \"$(HOME=$PWD rpm -qp --qf '%{PAYLOADCOMPRESSOR}' out/widget-1.0-1.el8.*.rpm)\"
    ");
    lab.sh("HOME=$PWD rpm -qp --requires out/widget-1.0-1.sles156.*.rpm").says("green").omits("red");
    lab.root("fails apt install ./out/*24.04*.deb; apt install ./out/*deb12*.deb");

    lab.sh("rm -r out");
    lab.pack(&manifest, "--format deb,rpm").succeeds();
    lab.query("widget", "--requires").says("(red or green)");
    lab.root("apt install ./out/*.deb");
}

#[test]
fn a_cut_that_cannot_work_is_refused_first() {
    let lab = Lab::new("put tree/a");
    lab.pack_tree("--distro rhel-8 --compression zstd").exits(2).says("rhel-8 cannot unpack zstd");
    lab.pack_tree("--distro rhel-8 --format deb").exits(2).says("deb is not a format of rhel-8");
}
