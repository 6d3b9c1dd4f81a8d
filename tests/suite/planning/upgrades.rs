use super::lab::{Lab, widget};
use crate::support::Run;

const SDK: &str = "
    library tree/lib/libw.so.1
    ln -s libw.so.1 tree/lib/libw.so
    program tree/bin/w tree/lib/libw.so.1
    put tree/include/w.h
";

const SPLIT: &str = "
    [[project.package]]\nname = 'widget'\nrest = true
    [[project.package]]\nname = 'widget-devel'\nfiles = ['include', 'lib/*.so']\nsplit-from = 'widget'\nrename.deb = 'widget-dev'
";

fn packed_by_cpack() -> Lab {
    let lab = Lab::new(SDK);
    lab.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)
         project(widget VERSION 0.9 LANGUAGES NONE)
         install(DIRECTORY tree/ DESTINATION . USE_SOURCE_PERMISSIONS)
         set(CPACK_PACKAGING_INSTALL_PREFIX /opt/rocm)
         set(CPACK_PACKAGE_CONTACT release@example.org)
         include(CPack)",
    );
    lab.sh("cmake -B build >/dev/null; HOME=$PWD cpack --config build/CPackConfig.cmake -G 'DEB;RPM' -B old");
    lab
}

#[test]
fn cpacks_unsplit_package_upgrades_to_split_ones() {
    let lab = packed_by_cpack();
    let deb_is_split = "dpkg -S /opt/rocm/include/w.h | grep ^widget-dev:; same '' \"$(dpkg --audit; dpkg -V widget widget-dev)\"";
    let rpm_is_split =
        "same widget-devel \"$(rpm -qf --qf %{NAME} /opt/rocm/include/w.h)\"; rpm -V widget widget-devel";

    lab.pack_tree("--split --format deb,rpm --out plain").succeeds();
    lab.root(&format!(
        "dpkg -i old/*.deb; dpkg -i plain/widget-dev_*.deb plain/widget_*.deb; {deb_is_split}"
    ));
    lab.root(&format!("seed_rpm; rpm -i --nodeps old/*.rpm; rpm -U plain/*.rpm; {rpm_is_split}"));

    // Where the manifest says that it was split off, a plain upgrade loses no file.
    lab.pack(&widget(SPLIT), "--format deb,rpm").succeeds();
    lab.sh("createrepo_c -q out");
    lab.root(&format!(
        "dpkg -i old/*.deb; serve out; apt -o APT::Install-Recommends=1 dist-upgrade; {deb_is_split}"
    ));
    lab.root(&format!(
        "seed_rpm; rpm -i --nodeps old/*.rpm; dnf --repofrompath=out,/work/out upgrade; {rpm_is_split}"
    ));
}

#[test]
fn a_folded_package_stands_in_for_its_parts() {
    let lab = Lab::new(SDK);
    lab.pack(&widget(SPLIT), "--format deb,rpm --out old").succeeds();
    let tests = "[[project.package]]\nname = 'widget-all'\ndepends = ['widget-devel']";
    lab.pack(
        &widget(&format!("{SPLIT}{tests}\n[release]\nfold = ['*-devel']")),
        "--format deb,rpm --release 2",
    )
    .succeeds();
    assert_eq!(lab.files("widget"), ["bin/w", "include/w.h", "lib/libw.so", "lib/libw.so.1"]);
    assert_eq!(lab.field("widget", "Provides"), "widget-dev (= 1.0-2)");
    assert_eq!(lab.field("widget-all", "Depends"), "widget (= 1.0-2)");
    lab.root("dpkg -i old/*.deb; apt install ./out/*.deb; dpkg -S /opt/rocm/include/w.h | grep ^widget:; fails grep /opt <(dpkg -L widget-dev)");
    lab.root("seed_rpm; rpm -i old/*.rpm; rpm -U out/*.rpm; rpm -V widget; fails rpm -q widget-devel");
}

#[test]
fn versioned_names_install_side_by_side_and_conflict_with_the_plain_one() {
    let lab = Lab::new(SDK);
    for (out, suffix, version) in [("plain", "", "7.1"), ("old", "7.1", "7.1"), ("new", "7.2", "7.2")] {
        let manifest =
            widget(&format!("split = true\n[release]\nname-suffix = '{suffix}'")).replace("1.0", version);
        lab.pack(&manifest, &format!("--format deb,rpm --out {out} --prefix /opt/rocm-{version}")).succeeds();
    }
    lab.sh("same 'widget7.1 (= 7.1-1)' \"$(dpkg-deb -f old/widget-dev7.1_*.deb Depends)\"");
    let both_work = "/opt/rocm-7.1/bin/w; /opt/rocm-7.2/bin/w";
    lab.root(&format!("dpkg -i old/*.deb new/*.deb; {both_work}; fails dpkg -i plain/*.deb"))
        .says("conflicting packages");
    lab.root(&format!("seed_rpm; rpm -i old/*.rpm new/*.rpm; {both_work}; fails rpm -i plain/*.rpm"))
        .says("widget conflicts with");
}

#[test]
fn a_split_package_installs_over_cpacks_of_the_same_version() {
    let lab = packed_by_cpack();
    let manifest = widget(&format!("release = {{ deb = '' }}\n{SPLIT}")).replace("1.0", "0.9");
    lab.pack(&manifest, "--format deb").succeeds();
    lab.root(
        "dpkg -i old/*.deb; dpkg -i out/widget-dev_*.deb; dpkg -i out/widget_*.deb
         dpkg -S /opt/rocm/include/w.h | grep ^widget-dev:; same '' \"$(dpkg --audit; dpkg -V widget widget-dev)\"",
    );
}

#[test]
fn an_upgrade_without_weak_dependencies_keeps_the_files_or_says_where_they_are() {
    let lab = packed_by_cpack();
    lab.pack(&widget(&format!("{SPLIT}split-at = '1.0'")), "--format deb,rpm").succeeds();
    lab.sh("createrepo_c -q out");
    let dnf = "seed_rpm; dnf='dnf --repofrompath=out,/work/out --setopt=install_weak_deps=0'";
    lab.root(&format!("{dnf}; rpm -i --nodeps old/*.rpm; $dnf upgrade; rpm -V widget widget-devel"));
    lab.root(&format!("{dnf}; $dnf install widget; fails rpm -q widget-devel"));

    let upgrade = "dpkg -i old/*.deb; serve out; apt --no-install-recommends dist-upgrade";
    lab.root(upgrade).says("some of its files have moved to widget-dev");
    lab.root("dpkg -i out/*.deb; dpkg -i out/*.deb").omits("have moved");

    let transitional = SPLIT.replace("rest = true", "rest = true\ndepends = ['widget-devel']");
    lab.pack(&widget(&transitional), "--format deb").succeeds();
    lab.root(&format!("{upgrade}; test -f /opt/rocm/include/w.h"));
}
