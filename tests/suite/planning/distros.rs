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
    lab.pack_tree("--format deb,rpm")
        .succeeds()
        .says("suit ubuntu-24.04, ubuntu-26.04, debian-13, rhel-10, sles-15.6");
    assert_eq!(lab.field("widget", "Depends"), "libc6 (>= 2.38), libstdc++6 (>= 13.2)");
    lab.query("widget", "--requires").says("libc.so.6(GLIBC_2.38)(64bit)");
    lab.root("fails apt install ./out/*.deb").says("libc6 (>= 2.38)");
}

#[test]
fn a_feature_of_the_loader_counts_as_the_glibc_that_has_it() {
    for marker in ["GLIBC_ABI_GNU2_TLS", "GLIBC_ABI_DT_X86_64_PLT"] {
        let needs = TOO_NEW.replace("GLIBC_2.38", marker).replace("libstdc++.so.6", "libm.so.6");
        let lab = Lab::new(&needs.replace("GLIBCXX_3.4.32", "GLIBC_2.29"));
        lab.pack_tree("--format deb").succeeds().says("suit ubuntu-26.04, debian-13, rhel-10\n");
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
fn a_package_set_that_cannot_work_is_refused_first() {
    let lab = Lab::new("put tree/a");
    lab.pack_tree("--distro rhel-8 --compression zstd").exits(2).says("rhel-8 cannot unpack zstd");
    lab.pack_tree("--distro rhel-8 --format deb").exits(2).says("deb is not a format of rhel-8");
}

/// A tree whose one library needs `library`, which is `SONAME [VERSION]`, whatever this machine has.
fn needing(library: &str) -> Lab {
    Lab::new(&format!(
        r#"set -- {library}; mkdir -p tree/lib; echo "${{2-}} {{ f; }};" >map
        cc -x c - -shared -nostdlib -o $1 -Wl,-soname,$1,--version-script=map <<<'void f(void) {{}}'
        cc -x c - -x none -shared -fPIC -nostdlib -o tree/lib/libw.so ./$1 <<<'void f(); void w() {{ f(); }}'"#
    ))
}

#[test]
fn an_rpm_needs_only_the_soname_of_a_library_that_its_distribution_has() {
    for soname in ["libpython3.9.so.1.0", "libssl.so.1.1", "libtbb.so.2", "libedit.so.0"] {
        let lab = needing(soname);
        lab.pack_tree("--distro rocky-9").succeeds();
        lab.sh("HOME=$PWD rpm -qp --requires out/*-1.el9.*.rpm").says(&format!("{soname}()(64bit)"));
    }
    let lab = needing("libodd.so.3");
    lab.pack_tree("--distro rhel-9").exits(1).says("libraries = [\"libodd.so.3\"]").omits("DEBIAN");
    let amended = widget_package("[[distro]]\nname = 'rhel-9'\nlibraries = ['libodd.so.3']");
    lab.pack(&amended, "--distro rhel-9").succeeds();
    lab.pack(&amended, "--distro rhel-9,debian-12").exits(1).says("unresolved-library");
}

#[test]
fn rhel_has_its_own_ceilings_backports_and_names() {
    for (library, distro, fits) in [
        ("libc.so.6 GLIBC_2.35", "rhel-9", true),
        ("libm.so.6 GLIBC_2.35", "rhel-9", false),
        ("libgomp.so.1 GOMP_5.1", "oracle-9", false),
        ("libgomp.so.1 GOMP_5.1", "rhel-10", true),
        ("libunwind.so.8", "rhel-9", false),
        ("libunwind.so.8", "sles-16", true),
    ] {
        needing(library).pack_tree(&format!("--format tgz --distro {distro}")).exits((!fits).into());
    }
    let lab = needing("libmpi.so.40");
    lab.pack_tree("--format rpm --distro rhel-9,sles-15.7").succeeds();
    lab.pack_tree("--format rpm").succeeds();
    let requires = |release| lab.sh(&format!("HOME=$PWD rpm -qp --requires out/*-{release}.x86_64.rpm"));
    requires("1.el9").says("libmpi.so.40()(64bit)(openmpi-x86_64)\n").omits("libmpi.so.40()(64bit)\n");
    requires("1.sles157").says("libmpi.so.40()(64bit)\n");
    // The real rpm must be able to parse the choice, and to meet it by either name.
    lab.root(
        r#"seed_rpm; fails rpm -i out/*-1.x86_64.rpm; rpm -i --nodeps out/*-1.x86_64.rpm
        rpm -q --whatrequires 'libmpi.so.40()(64bit)(openmpi-x86_64)' 'libmpi.so.40()(64bit)'"#,
    );
}

#[test]
fn a_manifest_defines_a_distribution_and_the_index_keeps_it() {
    let lab = needing("libodd.so.3 ODD_2");
    let manifest = widget_package(
        "depends = [{ mint = 'mint-tools', debian = 'debian-tools' }]
        waiver = [{ scenario = 'loads', where = ['mint-22'], reason = 'known' }]
        [[distro]]
        name = 'mint-22'
        format = 'deb'
        ceilings.'libodd.so.3' = ['ODD_2']
        packages.'libodd.so.3' = 'libodd3'",
    );
    lab.pack(&manifest, "--distro mint-22").succeeds();
    lab.sh("same 'mint-tools, libodd3' \"$(dpkg-deb -f out/widget_1.0-1~mint22_*.deb Depends)\"");
    lab.rocpack("report out").succeeds();
    lab.pack(&manifest.replace("['ODD_2']", "['ODD_1']"), "--distro mint-22").exits(1).says("has ODD_1");
    for (good, bad, complaint) in [
        ("format = 'deb'", "like = 'debain-12'", "did you mean `debian-12`"),
        ("format = 'deb'", "", "needs `like`"),
        ("format = 'deb'", "format = 'deb'\nrelease-tag = '/../x'", "not a valid release tag"),
        ("'libodd3'", "\"libodd3\\nEssential: yes\"", "not a valid package name"),
    ] {
        lab.pack(&manifest.replace(good, bad), "").exits(2).says(complaint).says("rocpack.toml");
    }
    lab.pack_tree("--distro mint-22").exits(2).says("unknown distribution `mint-22`");
}

#[test]
fn a_rebuild_can_be_packed_beside_its_original() {
    let lab = Lab::new("put tree/a");
    lab.pack_tree("--format rpm --distro rocky-9,rhel-9").succeeds();
    lab.sh("ls out/widget-1.0-1.el9.noarch.rpm out/widget-1.0-1.el9.rocky9.noarch.rpm");
}

#[test]
fn a_base_from_therock_gives_its_package_names() {
    let lab = Lab::new(
        "library base/lib/libamdhip64.so.7; library base/lib/rocm_sysdeps/lib/librocm_sysdeps_z.so.1
        program tree/bin/w base/lib/*.so.7 base/lib/rocm_sysdeps/lib/*.so.1
        put base/lib/cmake/hip/hip-config.cmake '' && put tree/lib/cmake/w/w-config.cmake 'find_dependency(hip)'",
    );
    let depends = |options: &str| {
        lab.pack_tree(&format!("--base base --format deb,rpm {options}")).succeeds();
        lab.field("widget", "Depends").split(", libc6").next().unwrap().to_owned()
    };
    assert!(!depends("").contains("amdrocm"));
    assert_eq!(depends("--base-packages therock"), "amdrocm-runtime, amdrocm-sysdeps, amdrocm-runtime-dev");
    lab.sh("put base/share/doc/amdrocm-runtime7.12/changelog.Debian.gz");
    assert!(depends("--base-prefix /opt/rocm/core-7.12").starts_with("amdrocm-runtime7.12, "));
    lab.query("widget", "--requires").says("amdrocm-runtime-devel7.12\n").omits("hip-");
    assert!(!depends("--base-packages none").contains("amdrocm"));
}

#[test]
fn a_library_with_an_executable_stack_is_refused_where_dlopen_would_fail() {
    let lab = Lab::new("library tree/lib/libw.so.1 -z execstack; library tree/lib/libsound.so.1");
    lab.pack_tree("--distro debian-13")
        .exits(1)
        .says("libw.so.1: needs an executable stack")
        .omits("libsound");
}
