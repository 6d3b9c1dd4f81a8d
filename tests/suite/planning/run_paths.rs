//! Run paths that lead out of the tree, and programs that must not be edited as others are.

use super::lab::{Lab, widget_package};
use crate::support::Run;

#[test]
fn a_library_in_a_temporary_folder_is_refused_unless_every_system_has_it() {
    let lab =
        Lab::new("library vendor/libv.so.1; program tree/bin/w vendor/libv.so.1 -Wl,-rpath,$PWD/vendor");
    lab.pack_tree("--format deb --allow unresolved-library").exits(1).says("error[run-path-outside]");

    lab.sh("cp -L $(cc -print-file-name=libz.so.1) vendor; program tree/bin/w vendor/libz.so.1 -Wl,-rpath,$PWD/vendor");
    lab.pack_tree("--format deb").succeeds().omits("run-path-outside");
    assert!(lab.field("widget", "Depends").contains("zlib1g"));
    lab.sh("$ROCPACK check out/*.deb");
}

#[test]
fn a_program_that_reads_data_from_its_own_end_works_or_is_refused() {
    let lab = Lab::new("library tree/lib/libw.so.1; program tree/bin/w; echo payload >>tree/bin/w");
    lab.pack_tree("--format deb").succeeds();
    lab.sh("dpkg-deb -x out/*.deb x; cmp {tree,x/opt/rocm}/bin/w");

    lab.sh("program tree/bin/w tree/lib/libw.so.1; echo payload >>tree/bin/w");
    lab.pack_tree("--format deb").exits(1).says("error[run-path-not-set]");
}

#[test]
fn capabilities_are_installed_only_on_the_manifests_word() {
    let lab = Lab::new(
        "library tree/lib/w/libw.so.1; program tree/bin/w tree/lib/w/libw.so.1 '-Wl,-rpath,$ORIGIN/../lib/w'
         PATH+=:/usr/sbin; cp $(type -p setcap getcap) .",
    );
    lab.root("./setcap cap_net_raw=ep tree/bin/w");
    lab.pack_tree("--format deb --strip").exits(1).says("error[file-capabilities]");
    let granting =
        |files, set| widget_package(&format!("capabilities = [{{ files = ['{files}'], set = '{set}' }}]"));
    lab.pack(&granting("bin/w", "cap_net_rwa=ep"), "").exits(2).says("unknown capability `cap_net_rwa`");
    lab.pack(&granting("lib", "cap_net_raw=ep"), "").exits(1).says("error[capabilities-unmatched]");

    lab.pack(&granting("bin/w", "CAP_NET_RAW+ep"), "--format deb,rpm --strip").succeeds();
    assert!(lab.field("widget", "Pre-Depends").contains("libcap2-bin"));
    lab.sh("dpkg-deb -x out/*.deb x; readelf -d x/opt/rocm/bin/w")
        .says("[/opt/rocm/lib:/opt/rocm/lib/llvm/lib:/opt/rocm/lib/w]");
    for install in [
        "cp setcap /usr/sbin; dpkg -i --force-depends out/*.deb",
        "seed_rpm; rpm -i out/*.rpm; rpm -V widget",
    ] {
        lab.root(&format!("{install}; ./getcap /opt/rocm/bin/w; /opt/rocm/bin/w"))
            .says("bin/w cap_net_raw=ep\nvalue 1");
    }
}
