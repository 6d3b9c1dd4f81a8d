use super::lab::{Lab, widget, widget_package};
use crate::support::Run;

const ON_HIP: &str = "
    library base/lib/libamdhip64.so.7
    library tree/lib/libw.so.1 && program tree/bin/w tree/lib/libw.so.1 && put tree/include/w.h
    program hip/bin/w base/lib/libamdhip64.so.7
";

#[test]
fn one_run_writes_plain_and_versioned_names() {
    let lab = Lab::new(ON_HIP);
    lab.pack_tree("--split --rocm-version 7.2.4").succeeds();
    lab.sh("cd out; ls widget{,-dev}{,7.2.4}_1.0.70204-1_*.deb widget{,-devel}{,7.2.4}-1.0.70204-1.*.rpm
            same 'widget-1.0-Linux.sh widget-1.0-Linux.tar.gz' \"$(echo *.sh *.tar.gz)\"");
    assert_eq!(lab.field("widget-dev7.2.4", "Depends"), "widget7.2.4 (= 1.0.70204-1)");
    assert_eq!(lab.field("widget-dev", "Depends"), "widget (= 1.0.70204-1)");
    lab.rocpack("check out").succeeds();

    lab.pack_tree("--split --rocm-version 7.1.0 --out old").succeeds();
    let both_work = "/opt/rocm-7.1.0/bin/w; /opt/rocm-7.2.4/bin/w";
    lab.root(&format!(
        "dpkg -i old/*7.1.0_*.deb out/*7.2.4_*.deb; {both_work}; fails dpkg -i out/widget_*.deb"
    ))
    .says("conflicting packages");
    lab.root(&format!("seed_rpm; rpm -i old/*7.1.0-*.rpm out/*7.2.4-*.rpm; {both_work}"));
    lab.root("dpkg -i old/widget_*.deb; dpkg -i out/widget_*.deb; /opt/rocm-7.2.4/bin/w; test ! -e /opt/rocm-7.1.0");
}

#[test]
fn versioned_packages_depend_on_the_versioned_base_and_stand_in_for_nothing() {
    let lab = Lab::new(ON_HIP);
    let keys =
        "provides = ['old']\nconflicts = ['old']\n[release]\nrocm-version = '7.2.4'\ndepends = ['rocm-core']";
    lab.pack(&widget_package(keys).replace("\"tree\"", "'hip'"), "--base base").succeeds();
    assert!(lab.field("widget", "Depends").starts_with("rocm-core, hip-runtime-amd, "));
    assert!(lab.field("widget7.2.4", "Depends").starts_with("rocm-core7.2.4, hip-runtime-amd7.2.4, "));
    assert_eq!([lab.field("widget", "Provides"), lab.field("widget7.2.4", "Provides")], ["old", ""]);
    assert_eq!(lab.field("widget7.2.4", "Conflicts"), "widget");
    lab.query("widget7.2.4", "--requires").says("hip-runtime-amd7.2.4");
}

#[test]
fn what_is_written_beats_what_the_version_implies() {
    let lab = Lab::new(ON_HIP);
    let manifest = widget("version-suffix = { deb = '' }\n[release]\nprefix = '/opt/rocm'");
    lab.pack(&manifest, "--rocm-version 7.2.4 --format deb,rpm").succeeds();
    lab.sh("ls out/widget7.2.4_1.0-1_*.deb out/widget7.2.4-1.0.70204-1.*.rpm");
    assert!(lab.files("widget7.2.4").contains(&"bin/w".to_owned()));

    lab.pack_tree("--rocm-version 7.2").exits(2).says("three numbers");
    lab.pack_tree("--rocm-version 7.2.4 --name-suffix 7.2").exits(2).says("leave out the name suffix");
}
