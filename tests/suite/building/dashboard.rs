//! Submitting to CDash, against a server of the test's own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::mpsc;
use std::sync::mpsc::{Receiver, Sender};

use super::fixture::*;
use crate::support::{Run, Scratch};

/// Answers every upload with `status`. Returns its address, and the requests as text.
fn serve(status: &'static str) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/submit.php?project=widget", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        listener.incoming().for_each(|stream| answer(&stream.unwrap(), status, &sender))
    });
    (url, requests)
}

fn answer(mut stream: &TcpStream, status: &str, requests: &Sender<String>) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).unwrap();
    stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n").unwrap();
    let mut request = head.join("\n");
    reader.take(length).read_to_string(&mut request).unwrap();
    requests.send(request).unwrap();
    write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n").unwrap();
}

fn submitting(scratch: &Scratch, url: &str, arguments: &str) -> Command {
    let mut command = rocpack(scratch, &format!("build --cdash {url} {arguments}"));
    command.env("no_proxy", "127.0.0.1").env("CDASH_TOKEN", "s3cret");
    command
}

/// The uploads so far, each with the name of its part.
fn parts(requests: &Receiver<String>) -> (String, Vec<String>) {
    let requests: Vec<_> = requests.try_iter().collect();
    let names =
        requests.iter().map(|request| request.split(".xml").next().unwrap().rsplit('_').next().unwrap());
    (names.collect::<Vec<_>>().join(" "), requests)
}

#[test]
fn each_step_is_submitted_with_its_real_output_and_only_when_asked() {
    let scratch = Scratch::new();
    c_project(&scratch, "widget", "add_executable(widget main.c)\nadd_test(NAME runs COMMAND widget)");
    scratch.write("widget/main.c", "#warning take care\nint main(void) { return 0; }\n");
    widget(&scratch, "options.TEXT = \"it's $(text)\"");
    let (url, requests) = serve("200 OK");
    submitting(&scratch, &url, "--cdash-name 'pr 7' --cdash-site runner --cdash-model Nightly").succeeds();
    let (names, sent) = parts(&requests);
    assert_eq!(names, "Configure Build Test");
    for expected in
        ["BuildName=\"widget-pr 7\"", "Name=\"runner\"", "-Nightly\"", "Authorization: Bearer s3cret"]
    {
        assert!(sent.iter().all(|request| request.contains(expected)), "{expected}: {sent:?}");
    }
    assert!(
        sent[0].contains("Generating done")
            && sent[1].contains("take care")
            && sent[2].contains("Status=\"passed\"")
    );
    scratch
        .sh("grep -qF \"it's \\$(text)\" .rocpack/*/*/*/build/CMakeCache.txt && ! grep -r s3cret .rocpack");

    build(&scratch, "--step test");
    assert_eq!(parts(&requests).0, "");
}

#[test]
fn steps_that_run_one_at_a_time_join_one_build_and_failures_are_submitted() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "add_test(NAME fails COMMAND false)");
    widget(&scratch, "");
    let (url, requests) = serve("200 OK");
    for (step, status) in [("configure", 0), ("build", 0), ("test", 1)] {
        submitting(&scratch, &url, &format!("--step {step}")).exits(status);
    }
    let (names, sent) = parts(&requests);
    assert_eq!(names, "Configure Build Test");
    let stamp =
        |request: &String| request.lines().find(|line| line.contains("BuildStamp")).unwrap().to_owned();
    assert!(sent.iter().all(|request| stamp(request) == stamp(&sent[0])));
    assert!(sent[2].contains("Status=\"failed\""));

    script_project(
        &scratch,
        "widget",
        "add_custom_target(fails ALL sh -c \"echo the fault; false\" VERBATIM)",
    );
    submitting(&scratch, &url, "").exits(1).says("compiling widget failed").says("the fault");
    assert_eq!(parts(&requests).0, "Configure Build");
}

#[test]
fn a_refused_submission_is_an_error() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "");
    widget(&scratch, "");
    let (url, _requests) = serve("401 Unauthorized");
    submitting(&scratch, &url, "").exits(1).says("CDash has not taken the results").omits("s3cret");
}
