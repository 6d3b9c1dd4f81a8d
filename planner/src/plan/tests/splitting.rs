use formats::model::RelationKind::{Depends, Provides};
use rocpack_core::codes;

use super::*;

const RPM: &str = "formats = ['rpm']";

fn widget(settings: &str, project: &str) -> Case {
    let files = [
        ("bin/w", program(&["libw.so.1"])),
        ("include/w.h", data()),
        ("lib/libw.so", link("libw.so.1")),
        ("lib/libw.so.1", library("libw.so.1", &[])),
        ("share/doc/w/guide", data()),
    ];
    Case::new(files, settings, project)
}

#[test]
fn each_format_names_its_files_in_its_own_way() {
    let plan = widget("", "").plan();
    assert_eq!(
        plan.artifacts.iter().map(|artifact| &artifact.file_name).join(" "),
        "widget_1.0-1_amd64.deb widget-1.0-1.x86_64.rpm widget-1.0-Linux.tar.gz widget-1.0-Linux.sh"
    );
}

#[test]
fn the_conventional_split_pins_its_parts_to_the_runtime() {
    let plan = widget(RPM, "split = true").plan();
    assert_eq!(files(&plan, "widget-1.0-1.x86_64.rpm"), "bin/w lib/libw.so.1");
    assert_eq!(files(&plan, "widget-devel-1.0-1.x86_64.rpm"), "include/w.h lib/libw.so");
    assert_eq!(files(&plan, "widget-doc-1.0-1.noarch.rpm"), "share/doc/w/guide");
    assert_eq!(relations(&plan, "widget-devel-1.0-1.x86_64.rpm", Depends), "widget (= 1.0-1)");
}

#[test]
fn a_folded_package_lives_on_as_a_provided_name() {
    let plan = widget("formats = ['rpm']\nfold = ['*-devel']", "split = true").plan();
    assert_eq!(files(&plan, "widget-1.0-1.x86_64.rpm"), "bin/w include/w.h lib/libw.so lib/libw.so.1");
    assert!(relations(&plan, "widget-1.0-1.x86_64.rpm", Provides).ends_with("widget-devel (= 1.0-1)"));
}

#[test]
fn every_file_needs_exactly_one_owner() {
    let unclaimed = widget(RPM, "package = [{ name = 'aa', files = ['bin', 'lib', 'share'] }]");
    assert_eq!(unclaimed.refused(codes::UNCLAIMED_FILE), ["include/w.h"]);
    let twice = widget(RPM, "package = [{ name = 'aa', files = ['*'] }, { name = 'bb', files = ['bin'] }]");
    assert_eq!(twice.refused(codes::CLAIMED_TWICE), ["bin/w"]);
}

#[test]
fn a_rocm_version_gives_each_package_two_names_and_one_payload() {
    let plan = widget("formats = ['deb']\nrocm-version = '7.2.4'", "").plan();
    let [plain, versioned] =
        ["widget", "widget7.2.4"].map(|name| artifact(&plan, &format!("{name}_1.0.70204-1_amd64.deb")));
    assert_eq!(plain.contents, versioned.contents);
}
