use super::lab::{Lab, widget};
use crate::support::Run;

const SDK: &str = "
    library tree/lib/libw.so.1
    ln -s libw.so.1 tree/lib/libw.so
    program tree/bin/w tree/lib/libw.so.1
    put tree/include/w.h
";

#[test]
fn the_conventional_split() {
    let lab = Lab::new(SDK);
    lab.sh("
        library tree/lib/w/libplug.so.1
        ln -s libplug.so.1 tree/lib/w/libplug.so
        cd tree
        ln -s ../include lib/headers
        put lib/cmake/w/w-config.cmake '' && put lib/libw.a && put lib/clang/17/include/stddef.h
        put share/w/tests/case && put share/doc/widget/LICENSE && put share/doc/widget/tests/index.html
    ");
    lab.pack_tree("--split --format deb,rpm").succeeds();
    assert_eq!(
        lab.files("widget"),
        [
            "bin/w",
            "lib/clang/17/include/stddef.h",
            "lib/libw.so.1",
            "lib/w/libplug.so",
            "lib/w/libplug.so.1",
            "share/doc/widget/LICENSE"
        ]
    );
    assert_eq!(
        lab.files("widget-dev"),
        ["include/w.h", "lib/cmake/w/w-config.cmake", "lib/headers", "lib/libw.a", "lib/libw.so"]
    );
    assert_eq!(lab.files("widget-tests"), ["share/w/tests/case"]);
    assert_eq!(lab.files("widget-doc"), ["share/doc/widget/tests/index.html"]);
    assert_eq!(lab.field("widget-dev", "Depends"), "widget (= 1.0-1)");
    lab.query("widget-devel", "--requires").says("widget = 1.0-1");
}

#[test]
fn empty_folders_alone_make_no_conventional_package() {
    let lab =
        Lab::new("put tree/bin/w; put tree/include/w.h; mkdir -p tree/{share/doc/w,tests,include/later}");
    lab.pack_tree("--split --format deb").succeeds();
    lab.sh("ls out").omits("widget-doc").omits("widget-tests");
    lab.sh("dpkg-deb -c out/widget_*").says("rocm/share/doc/w/").says("rocm/tests/").omits("include");
    lab.sh("dpkg-deb -c out/widget-dev_*").says("include/later/");
}

#[test]
fn a_project_that_installs_nothing_is_refused_when_split_too() {
    let lab = Lab::new("mkdir source");
    lab.write(
        "source/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(widget VERSION 1.0 LANGUAGES NONE)",
    );
    let manifest = "[[project]]\nname = 'widget'\nsource = 'source'\nsplit = true";
    lab.pack(manifest, "").exits(1).says("widget has no files to pack");
}

#[test]
fn versions_side_by_side_pass_the_checks_together() {
    let lab = Lab::new(SDK);
    for version in [1, 2] {
        let side = format!("--prefix /opt/rocm-{version} --name-suffix {version}");
        lab.pack_tree(&format!("{side} --format deb,rpm --out out{version}")).succeeds();
    }
    lab.rocpack("check out1 out2").succeeds().omits("undeclared");
}

#[test]
fn an_unclaimed_file_is_refused_unless_excluded() {
    let lab = Lab::new(SDK);
    let package = "[[project.package]]\nname = 'widget'\nfiles = ['bin', 'lib']";
    lab.pack(&widget(package), "").exits(1).says("unclaimed-file").says("include/w.h");
    lab.sh("fails ls out/*");
    lab.pack(&widget(&format!("exclude = ['include']\n{package}")), "--format deb").succeeds();
    assert_eq!(lab.files("widget"), ["bin/w", "lib/libw.so", "lib/libw.so.1"]);
}

#[test]
fn a_file_claimed_twice_is_refused_with_both_owners() {
    let lab = Lab::new(SDK);
    let manifest = widget(
        "[[project.package]]\nname = 'widget'\nfiles = ['bin', 'lib']
         [[project.package]]\nname = 'widget-devel'\nfiles = ['include', 'lib/*.so']",
    );
    lab.pack(&manifest, "").exits(1).says("lib/libw.so: claimed by widget and widget-devel");

    // A library that is opened by its unversioned name keeps the link in the runtime package.
    lab.pack(&format!("{manifest}\nexclude = ['lib/libw.so']"), "--format deb").succeeds();
    lab.root("dpkg -i out/widget_*.deb; python3 -c 'import ctypes; ctypes.CDLL(\"/opt/rocm/lib/libw.so\")'");
}

#[test]
fn two_projects_cannot_share_a_path() {
    let lab = Lab::new(
        "put tree/share/x one; put other/share/x two; put tree/lib64/a; mkdir other/lib; ln -s lib other/lib64",
    );
    let manifest = widget("[[project]]\nname = 'gear'\nversion = '2'\ntree = 'other'");
    let refusal = lab.pack(&manifest, "--allow file-conflict").exits(1);
    refusal.says("share/x: in both widget and gear").says("lib64: in both widget and gear");
}

#[test]
fn a_component_beats_a_glob_and_an_unforeseen_one_goes_to_the_rest() {
    let lab = Lab::new("put source/f");
    lab.write(
        "source/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)
         project(widget VERSION 1.0 LANGUAGES NONE)
         install(FILES f DESTINATION include/roctx COMPONENT roctx)
         install(FILES f DESTINATION include COMPONENT core)
         install(FILES f DESTINATION share/new COMPONENT unforeseen)
         install(FILES f DESTINATION share/both COMPONENT core)
         install(FILES f DESTINATION share/both COMPONENT roctx)
         install(FILES f DESTINATION include/fmt COMPONENT vendored)
         install(DIRECTORY DESTINATION share/empty COMPONENT roctx)",
    );
    let manifest = "
        [[project]]\nname = 'widget'\nsource = 'source'\nexclude-components = ['vendored']
        [[project.package]]\nname = 'widget'\nrest = true
        [[project.package]]\nname = 'widget-devel'\nfiles = ['include']
        [[project.package]]\nname = 'widget-roctx'\ncomponents = ['roctx']
        [[project.package]]\nname = 'widget-docs'\ncomponents = ['docs']\noptional = true
        [[project.package]]\nname = 'widget-typo'\ncomponents = ['unforseen']";
    lab.pack(manifest, "--format deb")
        .succeeds()
        .says("did you mean the component `unforeseen`")
        .omits("widget-docs");
    assert_eq!(lab.files("widget"), ["share/new/f"]);
    assert_eq!(lab.files("widget-devel"), ["include/f"]);
    assert_eq!(lab.files("widget-roctx"), ["include/roctx/f", "share/both/f"]);
    lab.sh("dpkg-deb -c out/widget-roctx_*").says("share/empty/");
}

#[test]
fn what_no_package_can_hold_is_refused_by_name() {
    let lab = Lab::new(r"put tree/a; mkfifo tree/pipe; put $'tree/new\nline'; put $'tree/caf\xe9'");
    lab.pack_tree("").exits(1).says("pipe: it is a named pipe").says(r"new\nline").says("not UTF-8");
    Lab::new("mkdir -p tree/lib").pack_tree("").exits(1).says("widget has no files to pack");
}

#[test]
fn the_conventional_split_keeps_a_link_that_a_file_opens() {
    let lab = Lab::new(
        r#"
        for name in opened loaded linked; do library tree/lib/lib$name.so.1 && ln -s lib$name.so.1 tree/lib/lib$name.so; done
        put names.c 'const char *names[] = {"libopened.so", "liblinked.so.1"};' && program tree/bin/w names.c
        put tree/lib/w.py 'CDLL(f"{root}/libloaded.so")' && put tree/include/w.h 'liblinked.so'
    "#,
    );
    lab.pack_tree("--split --format deb").succeeds();
    assert_eq!(lab.files("widget-dev"), ["include/w.h", "lib/liblinked.so"]);
}

#[test]
fn a_link_that_settings_or_tests_name_stays_with_the_runtime() {
    let lab = Lab::new(
        r#"for name in a b c; do library tree/lib/lib$name.so.1; ln -s lib$name.so.1 tree/lib/lib$name.so; done
           put tree/share/w/plugins.json '["liba.so"]'; put tree/share/w/tests/run.py 'CDLL("libb.so")'"#,
    );
    lab.pack_tree("--split --format deb").succeeds();
    assert_eq!(lab.files("widget-dev"), ["lib/libc.so"]);
}
