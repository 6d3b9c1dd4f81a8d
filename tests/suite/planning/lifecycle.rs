use super::lab::{Lab, widget_package};
use crate::support::Run;

/// The commands of each format: `install VERSION`, `reinstall VERSION` and `remove`.
const TOOLS: [&str; 2] = [
    "install() { dpkg -i $1/*.deb; }; reinstall() { install $1; }; remove() { dpkg -r widget; }",
    "seed_rpm; install() { rpm -U --oldpackage $1/*.rpm; }; reinstall() { rpm --reinstall $1/*.rpm; }; remove() { rpm -e widget; }",
];

/// Packs `tree` as the version `version`, into a folder of that name.
fn pack_version(lab: &Lab, version: &str, keys: &str, arguments: &str) {
    let manifest = widget_package(keys).replace("\"1.0\"", &format!("\"{version}\""));
    lab.pack(&manifest, &format!("--format deb,rpm --out {version} {arguments}")).succeeds();
}

const HOOKED: &str = "ldconfig = true\nalternative = [{ link = '/usr/bin/w', path = 'bin/w' }, { link = '/opt/all/newest', path = '.' }]";

fn hooked_lab() -> Lab {
    Lab::new(
        "library tree/lib/libw.so.1; program tree/bin/w tree/lib/libw.so.1; put tree/lib/python3/site-packages/w/__init__.py ''",
    )
}

#[test]
fn links_and_loader_entries_survive_every_step_and_removal_leaves_nothing() {
    let lab = hooked_lab();
    pack_version(&lab, "1", HOOKED, "");
    pack_version(&lab, "2", HOOKED, "");
    pack_version(&lab, "3", HOOKED, "--prefix /opt/rocm-3");
    for tools in TOOLS {
        lab.root(&format!(
            r#"{tools}
            before=$(snapshot)
            works() {{
              same $1/bin/w "$(realpath /usr/bin/w)" && same $1 "$(realpath /opt/all/newest)" && w
              same $1/lib/libw.so.1 "$(ldconfig -p | awk '/libw.so.1/ {{ print $NF }}')"
              PYTHONPATH=$1/lib/python3/site-packages python3 -c 'import w'
            }}
            install 1; works /opt/rocm
            install 2; works /opt/rocm
            reinstall 2; works /opt/rocm
            install 3; works /opt/rocm-3; test ! -e /opt/rocm
            install 1; works /opt/rocm; test ! -e /opt/rocm-3
            remove
            same "" "$(diff <(echo "$before") <(snapshot))"
            fails grep libw.so <(ldconfig -p)"#
        ));
    }
}

#[test]
fn an_upgrade_keeps_a_manual_choice_and_withdraws_a_dropped_link() {
    let lab = hooked_lab();
    pack_version(&lab, "1", HOOKED, "");
    pack_version(&lab, "2", "alternative = [{ link = '/usr/bin/w', path = 'bin/w' }]", "");
    lab.sh("HOME=$PWD rpm -qp --requires 1/*.rpm")
        .says("/usr/sbin/update-alternatives")
        .says("/sbin/ldconfig");
    for tools in TOOLS {
        lab.root(&format!(
            r#"{tools}
            install 1
            update-alternatives --install /usr/bin/w w /bin/true 9999999
            update-alternatives --set w /opt/rocm/bin/w
            install 2
            same /opt/rocm/bin/w "$(realpath /usr/bin/w)"
            test ! -L /opt/all/newest -a ! -L /etc/ld.so.conf.d/widget.conf -a ! -e /etc/ld.so.conf.d/widget.conf
            rm -r /opt/rocm
            remove
            same /usr/bin/true "$(realpath /usr/bin/w)""#
        ));
    }
}

#[test]
fn an_rpm_owns_its_links_and_erases_nobody_elses() {
    let lab = hooked_lab();
    pack_version(&lab, "1", HOOKED, "");
    lab.root(
        r#"
        seed_rpm
        rm -f /usr/bin/w; mkdir -p /opt/all; echo mine >/opt/all/newest
        update-alternatives --install /usr/bin/w w /bin/false 2
        update-alternatives --install /usr/bin/w w /bin/true 1
        update-alternatives --set w /bin/true
        rpm -i 1/*.rpm
        same widget "$(rpm -qf --qf '%{name}' /usr/bin/w)"
        rpm -e widget
        same /usr/bin/true "$(realpath /usr/bin/w)"
        same mine "$(cat /opt/all/newest)"
        rpm -i 1/*.rpm; update-alternatives --auto w
        rpm -e --nopreun widget
        same /usr/bin/false "$(realpath /usr/bin/w)"
    "#,
    );
}

#[test]
fn links_take_the_place_of_an_older_versions_file_and_folder() {
    let lab = Lab::new("script tree/bin/w 'echo new'; script old 'echo old'");
    pack_version(&lab, "1", "file = [{ source = 'old', destination = '/usr/bin/w' }]", "");
    let links =
        "alternative = [{ link = '/usr/bin/w', path = 'bin/w' }, { link = '/opt/rocm/bin', path = 'bin' }]";
    pack_version(&lab, "2", links, "--prefix /opt/rocm/core-2");
    for tools in TOOLS {
        lab.root(&format!(
            r#"{tools}
            install 1; install 2
            fails ls /usr/bin/w.*
            same /opt/rocm/core-2/bin/w "$(realpath /opt/rocm/bin/w /usr/bin/w | uniq)"
            rm /usr/bin/w; echo mine >/usr/bin/w
            reinstall 2; remove
            same mine "$(cat /usr/bin/w)""#
        ));
    }
}

#[test]
fn a_link_spares_the_file_of_a_package_that_stays() {
    let lab = Lab::new("script tree/bin/w 'echo new'; script old 'echo old'");
    pack_version(&lab, "1", "file = [{ source = 'old', destination = '/usr/bin/w' }]", "");
    let link = "alternative = [{ link = '/usr/bin/w', path = 'bin/w' }]";
    lab.pack(&widget_package(link).replace("widget", "gadget"), "--format rpm --out 2 --prefix /opt/gadget")
        .succeeds();
    lab.root("seed_rpm; rpm -i 1/*.rpm; rpm -i 2/*.rpm; fails ls /usr/bin/w.*; rpm -e gadget; rpm -V widget");
}

#[test]
fn an_rpm_can_be_moved() {
    let lab = hooked_lab();
    pack_version(&lab, "1", HOOKED, "");
    lab.root(
        r#"
        seed_rpm
        rpm -i --prefix '/srv/my rocm' 1/*.rpm
        same '/srv/my rocm/bin/w' "$(realpath /usr/bin/w)" && same 'value 1' "$(w)"
        same '/srv/my rocm/lib' "$(cat /etc/ld.so.conf.d/widget.conf)"
        rpm -e widget
        test ! -e '/srv/my rocm' -a ! -L /usr/bin/w -a ! -e /opt/rocm
    "#,
    );
}

#[test]
fn a_metapackage_follows_its_moved_prefix() {
    let lab = hooked_lab();
    let meta = "[[project.package]]\nname = 'meta'\ndepends = ['widget']\nalternative = [{ link = '/usr/bin/w', path = 'bin/w' }]";
    pack_version(&lab, "1", meta, "");
    lab.root("seed_rpm; rpm -i --prefix /srv/rocm 1/*.rpm; realpath /usr/bin/w").says("/srv/rocm/bin/w");
}

#[test]
fn a_users_scripts_hear_the_same_story_in_both_formats() {
    let lab = Lab::new(
        r#"
        put tree/a
        put pre-install '\xef\xbb\xbf#!/bin/sh\r\necho "pre $ROCPACK_ACTION" >>/log\r\nexit 0\r'
        put post-install '#!/usr/bin/env python3\nimport os\nprint('\''post'\'', os.environ["ROCPACK_PREFIX"], file=open("/log", "a"))'
        put pre-remove '#!/bin/bash -eu\n[[ $ROCPACK_ACTION == upgrade ]] || echo leaving >>/log'
        put post-remove '[ "$ROCPACK_ACTION" = upgrade ] || echo "after $ROCPACK_ACTION" >>/log'
    "#,
    );
    let keys = ["pre-install", "post-install", "pre-remove", "post-remove"]
        .map(|it| format!("scripts.{it} = '{it}'\n"))
        .concat();
    pack_version(&lab, "1", &keys, "");
    pack_version(&lab, "2", &keys, "");
    for tools in TOOLS {
        let log = lab.root(&format!("{tools}; {{ install 1; install 2; remove; }} >&2; cat /log")).stdout;
        assert_eq!(log, "pre install\npost /opt/rocm\npre upgrade\npost /opt/rocm\nleaving\nafter remove\n");
    }
}

#[test]
fn a_users_script_stands_as_it_was_written() {
    let lab = Lab::new("put tree/a");
    let script = "read -r line\ncat <<END_OF_SCRIPT\n$line, it's ā \\$1) `echo here`\nEND_OF_SCRIPT\n";
    lab.write("hook", script);
    lab.write("old-mac", "#!/bin/sh\recho one\recho two\r");
    pack_version(&lab, "1", "scripts = { post-install = 'hook', pre-install = 'old-mac' }", "");
    lab.sh("dpkg-deb -I 1/*.deb postinst").says(script);
    lab.sh("HOME=$PWD rpm -qp --scripts 1/*.rpm").says(script);
    lab.root("echo typed | dpkg -i 1/*.deb").says("one\ntwo\n").says("typed, it's ā $1) here\n");
}

#[test]
fn local_edits_of_config_files_survive() {
    let lab = Lab::new("put tree/etc/inside.conf one; put outside.conf one");
    let keys = "config-files = ['etc']\nfile = [{ source = 'outside.conf', destination = '/etc/widget/outside.conf' }]";
    pack_version(&lab, "1", keys, "");
    lab.sh("put tree/etc/inside.conf two; put outside.conf two");
    pack_version(&lab, "2", keys, "");
    for (tools, new) in TOOLS.into_iter().zip(["dpkg-dist", "rpmnew"]) {
        lab.root(&format!(
            r#"{tools}
            export DPKG_FORCE=confold
            files='/opt/rocm/etc/inside.conf /etc/widget/outside.conf'
            install 1; echo mine | tee $files; install 2
            for file in $files; do same mine "$(cat $file)" && same two "$(cat $file.{new})"; done"#
        ));
    }
}

#[test]
fn an_rpm_owns_its_own_folders_and_none_of_the_systems() {
    let lab = Lab::new("put tree/include/w.h; put w.cmake ''");
    pack_version(
        &lab,
        "1",
        "ldconfig = true\nfile = [{ source = 'w.cmake', destination = '/usr/lib64/cmake/w/w.cmake' }]",
        "--prefix /opt/rocm/core-1",
    );
    let folders = lab.sh("HOME=$PWD rpm -qplv 1/*.rpm | awk '/^d/ { print $1, $NF }'").stdout;
    let expected = [
        "/opt/rocm",
        "/opt/rocm/core-1",
        "/opt/rocm/core-1/include",
        "/usr/lib64/cmake",
        "/usr/lib64/cmake/w",
    ];
    assert_eq!(folders, expected.map(|folder| format!("drwxr-xr-x {folder}\n")).concat());
}

#[test]
fn a_system_prefix_and_files_that_cmake_installs_outside_it() {
    let lab = Lab::new("put source/w.c 'int value(void) { return 1; }'; put source/w.conf");
    lab.write(
        "source/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)
         project(widget VERSION 1.0 LANGUAGES C)
         add_library(w SHARED w.c)
         set_target_properties(w PROPERTIES SOVERSION 1)
         install(TARGETS w DESTINATION lib)
         install(FILES w.conf DESTINATION /etc/widget)",
    );
    lab.pack("[[project]]\nname = 'widget'\nsource = 'source'", "--prefix /usr --out 1")
        .succeeds()
        .says("outside-prefix");
    lab.sh("dpkg-deb -I 1/*.deb conffiles").says("/etc/widget/w.conf");
    lab.sh("HOME=$PWD rpm -qpl 1/*.rpm").says("/etc/widget\n").omits("/usr\n").omits("/usr/lib\n");
    for tools in TOOLS {
        lab.root(&format!(
            "{tools}; install 1; grep libw.so.1 <(ldconfig -p); remove; fails grep libw.so <(ldconfig -p)"
        ));
    }
}

#[test]
fn caches_that_python_adds_to_shipped_ones_go_with_the_package() {
    let lab = Lab::new(
        "put tree/lib/w/a.py ''; put tree/lib/w/b.py ''; python3 -m compileall -q --invalidation-mode timestamp tree/lib/w/a.py",
    );
    let mut pack = lab.pack(&widget_package(""), "--format deb,rpm --out 1");
    pack.env("SOURCE_DATE_EPOCH", "1600000000").succeeds().omits("stale-bytecode");
    for tools in TOOLS {
        lab.root(&format!(
            "{tools}; install 1; PYTHONPATH=/opt/rocm/lib/w python3 -c 'import a, b'
            ls /opt/rocm/lib/w/__pycache__/b.*; remove; test ! -e /opt/rocm"
        ));
    }
}

#[test]
fn the_loader_is_told_the_folder_that_holds_the_libraries() {
    let lab = Lab::new("library tree/lib64/libw.so.1");
    pack_version(&lab, "1", "ldconfig = true", "");
    lab.root("dpkg -i 1/*.deb; ldconfig -p").says("/opt/rocm/lib64/libw.so.1");
    lab.root("seed_rpm; rpm -i --prefix /opt/moved 1/*.rpm; ldconfig -p").says("/opt/moved/lib64/libw.so.1");
}
