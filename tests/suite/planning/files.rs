use super::lab::{Lab, widget, widget_package};
use crate::support::Run;

const UNPACK: &str = "rm -rf x; mkdir x; tar xf out/*.tar.gz -C x";

#[test]
fn scripts_links_and_modes_are_the_same_in_every_format() {
    let lab = Lab::new("
        script tree/bin/a '#!/usr/bin/env python3' && script tree/bin/b '#!/usr/bin/env python' && script tree/bin/c 'no shebang'
        put tree/lib/llvm/x.1.2 && ln -s x.1.2 tree/lib/llvm/x.1 && ln -s x.1 tree/lib/llvm/x && ln -s lib/llvm tree/llvm
        ln tree/bin/c tree/bin/d
        chmod -R go-w tree
    ");
    lab.pack_tree("").succeeds();
    lab.root(r#"
        list() { (cd $1; find . -mindepth 1 \( -type f -printf '%p %m %n ' -exec cksum {} \; \) -o -printf '%p %m %y %l\n' | sort); }
        judge() { same "$(list tree)" "$(list /opt/rocm)" && same '' "$(find /opt/rocm ! -uid 0 -o ! -gid 0)" && rm -r /opt/rocm; }
        dpkg -i out/*.deb; judge
        seed_rpm; rpm -i out/*.rpm; judge
        mkdir /opt/rocm; tar xf out/*.tar.gz -C /opt/rocm; judge
        mkdir /opt/rocm; sh out/*.sh --prefix=/opt/rocm --skip-license; judge
    "#);
}

#[test]
fn a_hard_link_gets_every_run_path_and_is_cut_at_a_package_border() {
    let lab = Lab::new(
        "
        library tree/lib/libw.so.1
        program tree/bin/w tree/lib/libw.so.1
        mkdir -p tree/libexec/w tree/share/w/tests
        ln tree/bin/w tree/libexec/w/w && ln tree/bin/w tree/share/w/tests/w
    ",
    );
    lab.pack_tree("--split --format deb").succeeds();
    lab.root(
        "
        dpkg -i out/*.deb; cd /opt/rocm
        bin/w; libexec/w/w; share/w/tests/w
        test bin/w -ef libexec/w/w -a ! bin/w -ef share/w/tests/w
    ",
    );
}

#[test]
fn the_manifest_can_add_or_keep_run_path_entries() {
    let lab =
        Lab::new("program tree/bin/a; program tree/bin/b; program tree/bin/kept -Wl,-rpath,/vendor/lib");
    let manifest = widget_package(
        "
        run-paths = ['lib/plugins']
        [[project.run-path]]\nfiles = ['bin/b']\nadd = ['$ORIGIN/beside']
        [[project.run-path]]\nfiles = ['bin/kept']\nkeep = true",
    );
    lab.pack(&manifest, "--format tgz").succeeds();
    lab.sh(UNPACK);
    lab.sh("readelf -d x/bin/a").says("[$ORIGIN/../lib:$ORIGIN/../lib/llvm/lib:$ORIGIN/../lib/plugins]");
    lab.sh("readelf -d x/bin/b").says("llvm/lib:$ORIGIN/beside:$ORIGIN/../lib/plugins]");
    lab.sh("cmp {tree,x}/bin/kept");
}

#[test]
fn the_tag_decides_whether_a_decoy_wins() {
    let lab = Lab::new(
        "library tree/lib/libw.so.1; VALUE=2 library decoy/libw.so.1; program tree/bin/w tree/lib/libw.so.1",
    );
    for (tag, value) in [("runpath", "value 2"), ("rpath", "value 1")] {
        lab.pack(&widget(&format!("[release]\nrun-path-tag = '{tag}'")), "--format tgz").succeeds();
        lab.sh(&format!("{UNPACK}; LD_LIBRARY_PATH=decoy x/bin/w")).says(value);
    }
}

#[test]
fn a_program_outside_the_prefix_finds_its_libraries() {
    let lab =
        Lab::new("library tree/lib/w/libw.so.1; program w tree/lib/w/libw.so.1 -Wl,-rpath,$PWD/tree/lib/w");
    lab.pack(&widget_package("file = [{ source = 'w', destination = '/usr/bin/w' }]"), "--format deb")
        .succeeds();
    lab.root("dpkg -i out/*.deb; w").says("value 1");
}

#[test]
fn setuid_needs_the_manifests_word() {
    let lab = Lab::new("program tree/bin/w; chmod 4775 tree/bin/w");
    lab.pack(&widget(""), "").exits(1).says("setuid");
    lab.pack(&widget_package("setuid = ['bin/w']"), "--format deb").succeeds();
    lab.sh("dpkg-deb -c out/*.deb").says("-rwsr-xr-x root/root");
}

#[test]
fn the_date_is_the_epoch_else_the_last_commit_else_the_newest_file() {
    let lab =
        Lab::new("put tree/old; put tree/new; touch -d @1500000000 tree/old; touch -d @1600000000 tree/new");
    let dates = || {
        lab.query("widget", "--qf '[%{FILEMTIMES}\n]%{BUILDTIME}\n'")
            .stdout
            .lines()
            .map(str::to_owned)
            .collect::<std::collections::BTreeSet<_>>()
    };
    lab.pack_tree("--format rpm").succeeds();
    assert_eq!(dates(), ["1600000000".to_owned()].into());
    lab.pack_tree("--format rpm").env("SOURCE_DATE_EPOCH", "1550000000").succeeds();
    assert_eq!(dates(), ["1550000000".to_owned()].into());
    lab.pack_tree("").env("SOURCE_DATE_EPOCH", "yesterday").exits(2).says("SOURCE_DATE_EPOCH");

    lab.sh("
        put source/CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)\\nproject(w VERSION 1.0 LANGUAGES NONE)\\ninstall(FILES CMakeLists.txt DESTINATION share)'
        cd source && git init -q && git add .
        GIT_COMMITTER_DATE='@1650000000 +0000' git -c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false commit -qm Start
    ");
    lab.pack("[[project]]\nname = 'widget'\nsource = 'source'", "--format rpm").succeeds();
    assert_eq!(dates(), ["1650000000".to_owned()].into());
}

#[test]
fn a_deliberate_copy_of_a_library_can_be_allowed_by_its_path() {
    let lab = Lab::new("library tree/lib/libw.so.1; library tree/lib64/libw.so.1");
    lab.pack_tree("--format tgz --allow duplicate-soname:share").exits(1).says("error[duplicate-soname]");
    lab.pack_tree("--format tgz --allow duplicate-soname:lib64").succeeds().says("warning[duplicate-soname]");
}

#[test]
fn a_setuid_program_names_its_library_folders_in_full() {
    let lab = Lab::new(
        "library tree/lib/w/libw.so.1; program tree/bin/w tree/lib/w/libw.so.1 '-Wl,-rpath,$ORIGIN/../lib/w'; chmod u+s tree/bin/w",
    );
    lab.pack(&widget_package("setuid = ['bin/w']"), "--format tgz").succeeds();
    lab.sh(&format!("{UNPACK}; readelf -d x/bin/w"))
        .says("[/opt/rocm/lib:/opt/rocm/lib/llvm/lib:/opt/rocm/lib/w]");
}

#[test]
fn the_umask_leaves_no_trace() {
    let lab = Lab::new("library libw.so.1 -g");
    let keys = "license-file = 'LICENSE'
        [[project.package]]\nname = 'widget'\nrest = true\nldconfig = true\nscripts.post-install = 'hook'
        file = [{ source = 'w.conf', destination = '/etc/widget/w.conf' }]
        [release]\ndebug-packages = true";
    lab.write("rocpack.toml", widget(keys));
    lab.sh(r"
        for mask in 002 022 077; do (
          mkdir $mask; cd $mask; umask $mask; cp ../rocpack.toml .
          put LICENSE; put w.conf; put hook true; put tree/share/w/data
          mkdir tree/lib; cat ../libw.so.1 >tree/lib/libw.so.1; chmod +x tree/lib/libw.so.1
          SOURCE_DATE_EPOCH=1700000000 $ROCPACK pack
        ) done
        diff {002,022}/out/SHA256SUMS; diff {077,022}/out/SHA256SUMS
    ");
    let modes = lab.sh("dpkg-deb --ctrl-tarfile 077/out/widget_*.deb | tar tv | awk '{ print $1, $NF }'");
    for line in ["drwxr-xr-x ./\n", "-rw-r--r-- ./control", "-rw-r--r-- ./conffiles", "-rwxr-xr-x ./postinst"]
    {
        assert!(modes.stdout.contains(line), "{line} in:\n{}", modes.stdout);
    }
}

#[test]
fn a_script_follows_its_interpreter_from_the_tree_to_the_prefix() {
    let lab = Lab::new(
        r##"mkdir -p tree/bin; cp /bin/cat tree/bin/show; script tree/bin/w "#! $PWD/tree/bin/show -n\nbody""##,
    );
    lab.pack_tree("--format deb").succeeds().says("staged-interpreter").omits("interpreter-unknown");
    lab.root("rm -r tree; dpkg -i out/*.deb; /opt/rocm/bin/w")
        .says("1\t#! /opt/rocm/bin/show -n\n     2\tbody");
}

#[test]
fn a_tarball_loses_nothing_in_silence() {
    let lab = Lab::new("script tree/bin/w; chmod u+s tree/bin/w; mkfifo tree/bin/pipe; tar cf tree.tar tree");
    // The second run finds it unpacked.
    for _ in 0..2 {
        let outcome = lab.rocpack("pack --tree tree.tar --name widget --version 1").exits(1);
        outcome.says("bin/w: it is setuid").says("bin/pipe: it is a device or a pipe");
    }
}

#[test]
fn a_destdir_is_packed_only_for_the_root() {
    let lab = Lab::new("put tree/opt/tools/bin/w; tar cf tree.tar -C tree .");
    lab.pack_tree("").exits(2).says("DESTDIR");
    lab.pack(&widget(""), "").exits(2).says("DESTDIR");
    for tree in ["tree", "tree.tar"] {
        lab.rocpack(&format!("pack --tree {tree} --name widget --version 1 --prefix / --format deb"))
            .succeeds();
        lab.sh("dpkg-deb -c out/*.deb").says(" ./opt/tools/bin/w");
    }
}

#[test]
fn the_work_folder_is_never_packed() {
    let lab = Lab::new("program tree/bin/w");
    for work_dir in ["", "", "--work-dir scratch", "--work-dir scratch"] {
        lab.sh(&format!(
            "cd tree; $ROCPACK pack --tree . --name widget --version 1 --strip --format deb --out ../out {work_dir}"
        ));
        assert_eq!(lab.files("widget"), ["bin/w"]);
    }
}

#[test]
fn a_licence_in_another_encoding_stays_readable() {
    for (encoding, is_guessed) in [("latin1", true), ("utf-16", false)] {
        let lab = Lab::new(&format!("put tree/bin/w; echo '© Jörg' | iconv -f utf-8 -t {encoding} >LICENSE"));
        let outcome = lab.pack(&widget("license-file = 'LICENSE'"), "--format deb").succeeds();
        assert_eq!(outcome.stderr.contains("license-encoding"), is_guessed);
        lab.sh("dpkg-deb -x out/*.deb x; cmp LICENSE x/opt/rocm/share/doc/widget/LICENSE
                cat x/usr/share/doc/widget/copyright")
            .says("© Jörg");
    }
}

#[test]
fn ldconfig_is_refused_under_a_prefix_that_it_cannot_read() {
    let lab = Lab::new("library tree/lib/libw.so.1");
    lab.pack(&widget_package("ldconfig = true"), "--prefix /opt/c#").exits(2).says("has a `#`");
}
