//! A manifest's smoke commands and checks, run from the output folder alone.

use std::net::TcpListener;

use super::{Run, Scratch, make, verify, with_shell};

/// Packs a tree with `package` as the end of its package table, and deletes all but the output.
fn release(package: &str, formats: &str) -> Scratch {
    release_with("", package, formats)
}

/// The same, where the script `more` adds to the tree.
fn release_with(more: &str, package: &str, formats: &str) -> Scratch {
    let scratch = Scratch::new();
    make(&scratch, more);
    make(
        &scratch,
        r#"script tree/bin/widget 'echo widget 1.0'
        put tree/include/widget.h
        put tree/share/widget/requirements.txt six==1.16.0
        put tree/lib/cmake/widget/widget-config.cmake 'add_library(widget::widget INTERFACE IMPORTED)' \
          'target_include_directories(widget::widget INTERFACE "${CMAKE_CURRENT_LIST_DIR}/../../../include")'
        put tree/share/modulefiles/widget '#%Module1.0' 'setenv WIDGET_ROOT $env(ROCM_PATH)'
        script tests/run.sh 'test "$(widget)" = "$(cat tests/expected)"'
        put tests/expected 'widget 1.0'
        cmake_project suite \
          'add_test(NAME good COMMAND test -x ${TOOL})' 'add_test(NAME bad COMMAND false)' \
          'add_test(NAME kernel COMMAND false)' 'set_tests_properties(kernel PROPERTIES LABELS gpu)'"#,
    );
    let head = "[[project]]\nname = 'widget'\nversion = '1.0'\ntree = 'tree'\n";
    scratch
        .write("rocpack.toml", format!("{head}[[project.package]]\nname = 'widget'\nrest = true\n{package}"));
    scratch.rocpack(&format!("pack --format {formats}")).succeeds();
    scratch.sh("rm -rf tree tests suite rocpack.toml .rocpack");
    scratch
}

#[test]
fn commands_find_the_package_wherever_it_is() {
    let package = r#"
        smoke = ['widget | grep 1.0', 'test -x "${prefix}/bin/widget"']
        [[project.package.check]]
        name = "brings files"
        files = ["tests"]
        env = { GREETING = "it's $(not) `run`", HOME_OF = "${prefix}/bin" }
        run = ['tests/run.sh', 'cd "$HOME_OF"', './widget', 'test ${#GREETING} = 17']
        [[project.package.check]]
        name = "fails"
        run = ["true", "widget | grep 2.0", "true"]
        [[project.package.check]]
        name = "leaves early"
        run = ["exit 0", "false"]
        [[project.package.check]]
        name = "needs a package"
        packages = [{ deb = "libatomic1", rpm = "libatomic" }]
        run = ["ldconfig -p | grep libatomic"]
        [[project.package.check]]
        name = "needs what is not there"
        packages = ["libnowhere1"]
        run = ["true"]
        [[project.package.check]]
        name = "needs a GPU"
        gpu = true
        run = ["false"]
        [[project.package.check]]
        name = "hangs"
        timeout = 1
        run = ["sleep 1000"]"#;
    let verdicts = verify(&release(package, "deb,stgz"), "out --scenario smoke,checks", 1);
    for format in ["deb", "stgz"] {
        let check = |name| format!("{format} widget check {name}");
        verdicts.passed(&format!("{format} widget install")).passed(&format!("{format} widget smoke"));
        verdicts.passed(&check("brings files")).passed(&check("needs a package"));
        verdicts.failed(&check("fails"), "`widget | grep 2.0` fails").failed(&check("hangs"), "timed out");
        verdicts
            .not_run(&check("leaves early"), "`exit 0` ends the check")
            .failed(&check("needs what is not there"), "libnowhere1")
            .not_run(&check("needs a GPU"), "GPU");
    }
}

#[test]
fn a_smoke_command_fails_with_its_last_words() {
    let scratch = release("smoke = ['widget; no-such-tool']", "deb");
    verify(&scratch, "out --scenario smoke", 1).failed("deb widget smoke", "no-such-tool: command not found");
}

#[test]
fn cmake_projects_are_built_and_tested() {
    let package = r#"
        [[project.package.check]]
        name = "filtered"
        files = ["suite"]
        cmake = { source = "suite", options = { TOOL = "${prefix}/bin/widget" }, ctest = ["-E", "bad|kernel", "-LE", ""] }
        [[project.package.check]]
        name = "with a kernel"
        cmake = { source = "suite", options = { TOOL = "/bin/sh" }, ctest = ["-E", "bad"] }
        [[project.package.check]]
        name = "consumer"
        module = "widget"
        find-package = { name = "widget", headers = ["widget.h"] }
        run = ['test "$WIDGET_ROOT" = "${prefix}"']
        [[project.package.check]]
        name = "missing header"
        find-package = { name = "widget", headers = ["left-out.h"] }"#;
    verify(&release(package, "tgz"), "out --scenario checks", 1)
        .passed("tgz widget check filtered")
        .not_run("tgz widget check with a kernel", "1 need a GPU")
        .passed("tgz widget check consumer")
        .failed("tgz widget check missing header", "left-out.h: No such file");
}

#[test]
fn a_suite_that_runs_no_test_does_not_pass() {
    let projects = "cmake_project tree/share/widget/tests
        cmake_project tree/share/widget/off 'add_test(NAME off COMMAND true)' \
          'set_tests_properties(off PROPERTIES DISABLED ON)'";
    let package = "[[project.package.check]]\nname = 'disabled'\ncmake = { source = 'share/widget/off' }";
    verify(&release_with(projects, package, "tgz"), "out --scenario samples,checks --strict", 1)
        .not_run("tgz widget samples", "no test ran")
        .not_run("tgz widget check disabled", "no test ran");
}

#[test]
fn a_check_stands_only_for_the_samples_that_it_names() {
    let projects = "cmake_project tree/share/widget/examples 'add_test(NAME named COMMAND false)'
        cmake_project tree/share/widget/samples 'add_test(NAME unnamed COMMAND false)'";
    let check = |source| format!("[[project.package.check]]\nname = '{source}'\ncmake.source = '{source}'\n");
    let scratch = release_with(projects, &(check("share/widget/examples") + &check("samples")), "tgz");
    // The examples come first, and would give the cause if they were built.
    verify(&scratch, "out --scenario samples", 1).failed("tgz widget samples", "unnamed (Failed)");
}

#[test]
fn a_check_of_the_sources_samples_does_not_stand_for_the_installed_ones() {
    let projects = "cmake_project share/widget/samples
        cmake_project tree/share/widget/samples 'add_test(NAME installed COMMAND false)'";
    let package = "[[project.package.check]]\nname = 'brought'\nfiles = ['share']
        cmake.source = 'share/widget/samples'";
    verify(&release_with(projects, package, "tgz"), "out --scenario samples", 1)
        .failed("tgz widget samples", "installed (Failed)");
}

/// A server on the host, and a command that succeeds only where it can be reached.
fn server() -> (TcpListener, String) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("exec 3<>/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    (server, connect)
}

#[test]
fn the_shell_of_a_check_with_the_network_has_none() {
    let (_server, connect) = server();
    let check =
        format!("[[project.package.check]]\nname = 'asks'\nnetwork = true\nrun = ['{connect}', 'false']");
    let typed = format!("({connect}); echo connecting gave $?");
    with_shell(&release(&check, "tgz"), "out --scenario checks", &typed)
        .says("`false` fails")
        .says("connecting gave 1");
}

#[test]
fn only_a_check_that_asks_has_the_network() {
    let (_server, connect) = server();
    let check = |name, network| {
        format!(
            "[[project.package.check]]\nname = '{name}'\nnetwork = {network}\nrun = ['widget', '{connect}']\n"
        )
    };
    let scratch = release(&(check("asks", true) + &check("does not", false)), "deb");
    verify(&scratch, "out --scenario checks", 1)
        .passed("deb widget check asks")
        .failed("deb widget check does not", "/dev/tcp");
}

#[test]
fn slow_pip_requirements_may_be_a_file_of_the_package() {
    let package = r#"[[project.package.check]]
        name = "pip"
        pip = ["--requirement=${prefix}/share/widget/requirements.txt"]
        run = ["python3 -c 'import six; assert six.__version__ == \"1.16.0\"'"]"#;
    verify(&release(package, "deb"), "out --scenario checks", 0).passed("deb widget check pip");
}

#[test]
fn a_checks_environment_reaches_ctest() {
    let project = r#"cmake_project tree/share/widget/tests \
        'add_test(NAME loader COMMAND sh -c "test -d \"$LD_LIBRARY_PATH/cmake/widget\"")'"#;
    let package = "[[project.package.check]]\nname = 'installed'\ncmake.source = 'share/widget/tests'
        env.LD_LIBRARY_PATH = '${prefix}/lib'";
    let verdicts = verify(&release_with(project, package, "deb,tgz"), "out --scenario checks", 0);
    verdicts.passed("deb widget check installed").passed("tgz widget check installed");
    assert!(verdicts.all().all(|(_, verdict)| verdict.when_moved.is_none()));
}
