//! Projects and runs side by side, and runs that are cut short.

use super::fixture::*;
use crate::support::{Run, Scratch};

/// A project whose build runs `step.sh NAME` for each of the names.
fn stepping(scratch: &Scratch, project: &str, names: &str) {
    let body = format!(
        "foreach(name {names})
  add_custom_command(OUTPUT ${{name}} COMMAND bash ${{CMAKE_SOURCE_DIR}}/../step.sh ${{name}} COMMAND touch ${{name}})
endforeach()\nadd_custom_target(steps ALL DEPENDS {names})"
    );
    script_project(scratch, project, &body);
}

fn step(scratch: &Scratch, script: &str) {
    scratch.write("step.sh", format!("set -e\ncd \"$(dirname \"$0\")\"\n{UNTIL}\n{script}\n"));
}

#[test]
fn independent_projects_compile_at_once() {
    let scratch = Scratch::new();
    stepping(&scratch, "widget", "a");
    stepping(&scratch, "gadget", "b");
    widget(&scratch, &format!("[[project]]\nname = 'gadget'\n{WRITABLE}"));
    step(&scratch, "touch $1; until_true '[ -e a -a -e b ]'");
    build(&scratch, "--jobs 2");
}

#[test]
fn all_projects_together_keep_to_the_job_limit() {
    let scratch = Scratch::new();
    stepping(&scratch, "widget", "a b c d");
    stepping(&scratch, "gadget", "e f g h");
    widget(&scratch, &format!("[[project]]\nname = 'gadget'\n{WRITABLE}"));
    // Each step lasts long enough for the other project to be configured and to start, if the limit let it.
    step(&scratch, "mkdir -p busy/$1; sleep 1; ls busy | wc -l >>counts; sleep 0.1; rmdir busy/$1");
    // Left alone, Ninja would run at least three commands at once.
    build(&scratch, "--jobs 2");
    let counts: Vec<u32> = scratch.read("counts").lines().map(|count| count.parse().unwrap()).collect();
    assert!(counts.len() == 8 && counts.iter().max() == Some(&2), "{counts:?}");
}

#[test]
fn an_interrupt_stops_every_child_and_the_next_run_goes_on() {
    let hang = "echo $1 >>started; if [ $1 = b ] && [ ! -e pid ]; then flock busy sh -c 'echo >pid; sleep 600' & wait; fi";
    for (names, tests) in
        [("a b", ""), ("a", "add_test(NAME b COMMAND bash ${CMAKE_SOURCE_DIR}/../step.sh b)")]
    {
        let scratch = Scratch::new();
        stepping(&scratch, "widget", names);
        scratch.sh(&format!("echo '{tests}' >>widget/CMakeLists.txt"));
        widget(&scratch, WRITABLE);
        step(&scratch, hang);
        scratch.sh(&format!(
            "{UNTIL}; $ROCPACK build -j1 & until_true '[ -s pid ]'; kill -INT $!
            status=0; wait $! || status=$?; [ $status = 130 ]
            flock --nonblock busy true"
        ));
        scratch.rocpack("build").succeeds().omits("Configuring");
        assert_eq!(scratch.read("started"), "a\nb\nb\n");
    }
}

#[test]
fn a_second_run_in_a_work_folder_waits_for_the_first() {
    let scratch = Scratch::new();
    stepping(&scratch, "widget", "a");
    widget(&scratch, WRITABLE);
    step(&scratch, "echo a >>started; until_true '[ -e go ]'; rm go; echo >go");
    scratch.sh(&format!(
        "{UNTIL}; $ROCPACK build & until_true '[ -e started ]'; first=$!; $ROCPACK build 2>second.log &
        until_true 'grep -qs Waiting second.log'; touch go; wait $first; wait $!"
    ));
    assert!(scratch.read("second.log").contains("Up to date"));
    assert_eq!(scratch.read("started"), "a\n");
}

#[test]
fn a_running_make_gains_the_jobs_that_another_project_frees() {
    let scratch = Scratch::new();
    stepping(&scratch, "widget", "a b");
    stepping(&scratch, "gadget", "other");
    widget(&scratch, &format!("[[project]]\nname = 'gadget'\n{WRITABLE}\ngenerator = 'make'"));
    // `other` holds one of the two jobs until widget has begun, and widget cannot end without both.
    let script =
        "if [ $1 = other ]; then touch other; until_true '[ -e a -o -e b ]'; sleep 0.3; ls a b | wc -l >alone
        else touch $1; until_true '[ -e a -a -e b ]'; fi";
    step(&scratch, script);
    let wait = "execute_process(COMMAND timeout 60 sh -c \"until [ -e ${CMAKE_SOURCE_DIR}/../other ]; do sleep 0.05; done\")";
    scratch.write("widget/CMakeLists.txt", scratch.read("widget/CMakeLists.txt") + wait);
    build(&scratch, "--jobs 2");
    assert_eq!(scratch.read("alone"), "1\n");
}
