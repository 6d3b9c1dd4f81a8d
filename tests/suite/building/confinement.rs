//! What a build can change, reach and leave running, with namespaces and with Landlock.

use super::fixture::*;
use crate::support::{Run, Scratch};

fn with_each_method(test: impl Fn(&Scratch, &str)) {
    for method in ["namespaces", "landlock"] {
        test(&Scratch::new(), &format!("--confinement {method}"));
    }
}

#[test]
fn an_install_that_ignores_destdir_fails_with_the_path_and_changes_nothing() {
    with_each_method(|scratch, method| {
        let options = format!("{method} --prefix {}", scratch.path("prefix").display());
        scratch.write("prefix/share/other", "");
        widget(scratch, "");
        for code in
            ["file(WRITE PREFIX/share/made x)", "execute_process(COMMAND ln -s other PREFIX/share/made)"]
        {
            let code = code.replace("PREFIX", "${CMAKE_INSTALL_PREFIX}");
            script_project(scratch, "widget", &format!("install(CODE [[{code}]])"));
            for _again in 0..2 {
                rocpack(scratch, &format!("build {options}"))
                    .exits(1)
                    .says("error[write-outside]")
                    .says("prefix/share/made");
            }
            assert_eq!(scratch.sh("ls prefix/share").stdout, "other\n");
        }
        build(scratch, &format!("{options} --allow write-outside"));
        script_project(scratch, "widget", &showing("mended"));
        assert_eq!(seen(&build(scratch, &options)), "mended");
    });
}

#[test]
fn an_unconfined_build_that_changes_the_prefix_still_fails() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "install(CODE [[file(WRITE ${CMAKE_INSTALL_PREFIX}/made x)]])");
    widget(&scratch, "");
    let command = format!("build --confinement off --prefix {}", scratch.path("prefix").display());
    rocpack(&scratch, &command).exits(1).says("error[write-outside]").says("prefix/made");
}

#[test]
fn a_project_can_write_into_its_sources_and_the_checkout_stays_as_it_was() {
    with_each_method(|scratch, method| {
        let body = r#"execute_process(COMMAND git -c protocol.file.allow=always submodule update --init .
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
file(WRITE ${CMAKE_SOURCE_DIR}/version.h "int version = 4;")
add_executable(widget main.c)
install(TARGETS widget)"#;
        c_project(scratch, "widget", body);
        scratch.sh("mkdir top; mv widget top");
        scratch.write("top/widget/version.h", "#error not generated");
        scratch.write("top/common/common.h", "int common = 20;");
        scratch.write("vendor/vendor.h", "int vendor = 100;");
        let includes =
            ["version.h", "vendor/vendor.h", "../common/common.h"].map(|it| format!("#include \"{it}\"\n"));
        scratch.write(
            "top/widget/main.c",
            includes.concat() + "int main(void) { return version + vendor + common; }",
        );
        scratch.sh("git() { command git -c user.name=a -c user.email=a@example.org -c protocol.file.allow=always \"$@\"; }
            cd vendor; git init -q; git add .; git commit -qm a
            cd ../top; git init -q; git submodule -q add $PWD/../vendor widget/vendor; git add .; git commit -qm a
            git clone -q . ../checkout");
        scratch.write("rocpack.toml", "[[project]]\nname = 'widget'\nsource = 'checkout/widget'");
        let listing = || scratch.sh("find checkout -printf '%p %s %C@\\n' | sort").stdout;
        let before = listing();
        build(scratch, method);
        assert_eq!(listing(), before);
        scratch.command(scratch.path(stage("widget") + "/bin/widget")).exits(124);
        assert_eq!(steps(&build(scratch, method)), "widget:");

        scratch.sh("sed -i 's/+ common/- common/' checkout/widget/main.c");
        assert_eq!(steps(&build(scratch, method)), "widget: build stage");
        scratch.command(scratch.path(stage("widget") + "/bin/widget")).exits(84);
    });
}

#[test]
fn a_download_while_offline_is_named_even_if_the_project_goes_on_without_it() {
    with_each_method(|scratch, method| {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        let url = format!("http://{}/data.tar", server.local_addr().unwrap());
        script_project(scratch, "widget", &format!("file(DOWNLOAD {url} data.tar TIMEOUT 20 STATUS status)"));
        widget(scratch, "downloads = ['data']");
        rocpack(scratch, &format!("build --offline {method}")).exits(1).says("error[offline]").says(&url);
        assert!(server.accept().is_err());
    });
}

#[test]
fn children_die_with_a_killed_rocpack_and_their_half_written_file_is_not_staged() {
    with_each_method(|scratch, method| {
        let body = "add_custom_command(OUTPUT seen COMMAND sh ${CMAKE_SOURCE_DIR}/slow.sh ${CMAKE_SOURCE_DIR}/../marks)
add_custom_target(all-seen ALL DEPENDS seen)\ninstall(FILES ${CMAKE_BINARY_DIR}/seen DESTINATION share)";
        script_project(scratch, "widget", body);
        let hang = "setsid flock $1/busy sh -c \"touch $1/started; sleep 600\"";
        scratch.write(
            "widget/slow.sh",
            format!("printf a >>seen; [ -e $1/started ] || {hang}; printf b >>seen"),
        );
        widget(scratch, "writable = ['marks']");
        scratch.sh(&format!(
            "{UNTIL}; $ROCPACK build {method} & until_true '[ -e marks/started ]'; kill -KILL $!
            flock --wait 20 marks/busy true"
        ));
        assert_eq!(seen(&scratch.rocpack(&format!("build --json {method}")).succeeds()), "ab");
    });
}

#[test]
fn a_step_has_a_tmp_of_its_own() {
    let scratch = Scratch::new();
    let name = format!("{}.mark", scratch.path("").components().as_path().display());
    script_project(
        &scratch,
        "widget",
        &format!("file(WRITE {name} a)\nfile(READ {name} TEXT)\n{}", showing("${TEXT}")),
    );
    widget(&scratch, "");
    let outcome = build(&scratch, "");
    assert_eq!(
        (seen(&outcome).as_str(), &outcome.json()["confinement"]["method"]),
        ("a", &"namespaces".into())
    );
    assert!(!std::path::Path::new(&name).exists());
}

#[test]
fn landlock_takes_over_where_bubblewrap_cannot_run() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "file(WRITE ${CMAKE_SOURCE_DIR}/../made a)");
    widget(&scratch, "");
    // As in a container, no further namespace can be made.
    let container = "--unshare-user --disable-userns --cap-drop ALL --dev-bind / /";
    let outcome = scratch.sh(&format!("bwrap {container} $ROCPACK build || [ $? = 1 ]; [ ! -e made ]"));
    outcome.says("with Landlock").says("error[write-outside]");
}
