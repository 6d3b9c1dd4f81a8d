//! Published repositories, served over HTTP on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::{Scratch, checkout, make, refusal, system, verify};

/// Serves the folder `www` until the tests end, and returns its URL. Below `flaky/` the first two requests fail.
fn serve(scratch: &Scratch) -> String {
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), scratch.path("www"));
    let url = format!("http://{}", listener.local_addr().unwrap());
    let mut failures = 0..2;
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let head: Vec<_> = head.collect();
            let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else { continue };
            let (status, body) = match std::fs::read(folder.join(&path[1..])) {
                _ if path.starts_with("/flaky/") && failures.next().is_some() => ("503 Unavailable", vec![]),
                Ok(body) => ("200 OK", body),
                Err(_) => ("404 Not Found", vec![]),
            };
            let head =
                format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    url
}

fn published(script: &str) -> (Scratch, String) {
    let (scratch, functions) = (Scratch::new(), checkout("tests/suite/verifying/published.sh"));
    make(&scratch, &format!("source '{}'; key ours; key theirs\n{script}", functions.display()));
    let url = serve(&scratch);
    (scratch, url)
}

#[test]
fn apt_installs_by_name_and_a_broken_repository_is_blamed() {
    let (scratch, url) = published(
        r"kit deb www/good 1; kit deb out 2; cd www
        for it in expired stale missing flaky unsigned; do cp -r good $it; publish_debs $it ours; done
        publish_debs good ours; publish_debs expired ours 'Valid-Until: Sat, 01 Jan 2022 00:00:00 UTC'
        cp ../out/core_2.deb stale/core_1.deb; rm missing/core_1.deb; mv Release unsigned; rm unsigned/InRelease
        sed 's/$/\r/' ../ours.asc >../crlf.asc",
    );
    let verdicts = verify(&scratch, &format!("--from {url}/good --key crlf.asc tool --smoke tool"), 0);
    assert_eq!(verdicts.passed("deb tool loads").passed("deb tool smoke").0.groups[0].rows.len(), 1);
    verify(&scratch, &format!("--from {url}/flaky --key ours.asc core --scenario install"), 0);
    verify(&scratch, &format!("out/core_2.deb --previous {url}/good --key ours.asc --scenario upgrade"), 0);

    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (repository, rest, code) in [
        (format!("{url}/good"), "theirs.asc tool", "bad-signature"),
        (format!("{url}/unsigned"), "ours.asc tool", "bad-signature"),
        (format!("{url}/expired"), "ours.asc tool", "bad-repository"),
        (format!("{url}/stale"), "ours.asc tool", "bad-repository"),
        (format!("{url}/missing"), "ours.asc tool", "bad-repository"),
        (format!("{url}/good"), "ours.asc toll", "bad-repository"),
        (format!("{url}/nowhere"), "ours.asc tool", "bad-repository"),
        (format!("http://{closed}"), "ours.asc tool", "unreachable"),
    ] {
        assert_eq!(refusal(&scratch, &format!("--from 'deb {repository}' --key {rest}"), 1), code);
    }
    assert_eq!(
        refusal(&scratch, &format!("--from {url}/good --key out/core_2.deb tool"), 2),
        "bad-signature"
    );
}

fn rpm_repositories(roots: &[String]) {
    let (scratch, url) = published(
        "kit rpm_of www/good 1; kit rpm_of new 2; cd www
        for it in unsigned-packages unsigned-metadata; do cp -r good $it; done
        publish_rpms good ours ours; publish_rpms unsigned-packages ours; publish_rpms unsigned-metadata '' ours
        cp -r good stale; cp ../new/core-2-1.rpm stale/core-1-1.rpm; cp -r good missing; rm missing/core-1-1.rpm",
    );
    for root in roots {
        let from =
            |folder: &str, key: &str| format!("--from 'rpm {url}/{folder}' --key {key}.asc tool {root}");
        verify(&scratch, &format!("--from {url}/good --key ours.asc tool --scenario loads {root}"), 0)
            .passed("rpm tool loads");
        if root.ends_with("zypper'") {
            assert_eq!(refusal(&scratch, &from("unsigned-metadata", "ours"), 1), "bad-signature");
        } else {
            verify(&scratch, &format!("{} --scenario install", from("unsigned-metadata", "ours")), 0);
        }
        for (folder, key, code) in [
            ("good", "theirs", "bad-signature"),
            ("unsigned-packages", "ours", "bad-signature"),
            ("stale", "ours", "bad-repository"),
            ("missing", "ours", "bad-repository"),
        ] {
            assert_eq!(refusal(&scratch, &from(folder, key), 1), code);
        }
    }
}

#[test]
fn slow_dnf_installs_by_name_and_a_broken_repository_is_blamed() {
    rpm_repositories(&[String::new()]);
}

#[test]
fn slow_dnf5_and_zypper_install_by_name_and_a_broken_repository_is_blamed() {
    rpm_repositories(&["dnf5", "zypper"].map(|name| format!("--rootfs '{}'", system(name))));
}
