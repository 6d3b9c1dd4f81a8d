use super::lab::{Lab, widget};
use crate::support::Run;

/// A host library with a fat binary, a program, and GPU code under three names and in an archive.
const TREE: &str = r#"
    echo '__attribute__((section(".hip_fatbin"))) const char fat[] = "\0\0\0"; int in_library(void) { return 1; }' >library.c
    echo 'int in_program(void) { return 2; }' >program.c
    library tree/lib/libw.so.1 -gdwarf-5 -Wl,--build-id library.c
    program tree/bin/w -g -Wl,--build-id=none program.c tree/lib/libw.so.1
    ln tree/bin/w tree/bin/w2
    library tree/lib/libbare.so.1
    mkdir tree/share
    cc -g -shared -nostdlib program.c -o kernel
    printf '\340' | dd of=kernel bs=1 seek=18 conv=notrunc status=none
    for name in k.hsaco k.co k; do cp kernel tree/share/$name; done
    ar rcS tree/share/k.a kernel
"#;

fn debug_release(suffix: &str) -> String {
    widget(&format!("[release]\ndebug-packages = true\nname-suffix = '{suffix}'"))
}

#[test]
fn gdb_finds_the_debug_files_and_gpu_code_stays_whole() {
    let lab = Lab::new(TREE);
    lab.sh("cp -a tree before");
    lab.pack(&debug_release(""), "--format deb,rpm").succeeds();
    assert_eq!(lab.field("widget-dbgsym", "Depends"), "widget (= 1.0-1)");
    lab.query("widget", "-l").omits(".build-id");
    lab.query("widget-debuginfo", "-l").says("/usr/lib/debug/.build-id/");
    lab.sh(r#"
        diff -r before tree
        dpkg-deb -x out/widget_*.deb root
        diff -r tree/share root/opt/rocm/share
        same "$(readelf -x .hip_fatbin tree/lib/libw.so.1)" "$(readelf -x .hip_fatbin root/opt/rocm/lib/libw.so.1)"
        same 'value 1' "$(root/opt/rocm/bin/w)"
        test root/opt/rocm/bin/w -ef root/opt/rocm/bin/w2
        line() { gdb -nx -batch -iex "set sysroot $PWD/root" -iex "set debug-file-directory $PWD/root/usr/lib/debug" -ex "info line $1" root/opt/rocm/$2; }
        line in_library lib/libw.so.1 | grep 'No line number'
        dpkg-deb -x out/widget-dbgsym_*.deb root
        line in_library lib/libw.so.1 | grep 'Line 1 of "library.c"'
        line in_program bin/w | grep 'Line 1 of "program.c"'
    "#);
}

#[test]
fn one_build_installs_under_two_prefixes_with_its_debug_packages() {
    let lab = Lab::new(TREE);
    for version in ["7.1", "7.2"] {
        lab.pack(
            &debug_release(version),
            &format!("--format deb,rpm --out {version} --prefix /opt/rocm-{version}"),
        )
        .succeeds();
    }
    lab.root("before=$(snapshot); dpkg -i 7.?/*.deb; dpkg -r widget7.{1,2}{,-dbgsym}; same \"$before\" \"$(snapshot)\"");
    lab.root("seed_rpm; rpm -i 7.?/*.rpm; rpm -V widget7.{1,2}{,-debuginfo}");
}

#[test]
fn debug_data_is_left_alone_unless_asked() {
    let lab = Lab::new(TREE);
    lab.pack_tree("--format tgz").succeeds();
    lab.sh(r#"
        mkdir x && tar xf out/*.tar.gz -C x
        same "$(readelf -x .debug_info tree/lib/libw.so.1)" "$(readelf -x .debug_info x/lib/libw.so.1)"
    "#);

    lab.pack(&widget("[release]\nstrip = true"), "--format deb --out stripped").succeeds();
    lab.sh("dpkg-deb -x stripped/widget_*.deb y; fails ls stripped/*dbgsym*; y/opt/rocm/bin/w; diff -r {tree,y/opt/rocm}/share");
    lab.sh("readelf -S y/opt/rocm/lib/*").says(".hip_fatbin").omits(".debug_info").omits(".symtab");
}

#[test]
fn removing_debug_packages_leaves_nothing() {
    let lab = Lab::new(TREE);
    lab.pack(&debug_release(""), "--format deb,rpm").succeeds();
    lab.sh("$ROCPACK verify out --scenario remove");
}
