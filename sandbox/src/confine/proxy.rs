//! A proxy that refuses everything. With the network off, it learns what a build has tried to download, which
//! `file(DOWNLOAD)` and many scripts do not say.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;

use anyhow::Result;

use super::trace::Recorder;

const VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "ftp_proxy", "all_proxy"];
const LONGEST_REQUEST: u64 = 16 << 10;

pub fn start(command: &mut Command, recorder: Arc<Recorder>) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let url = format!("http://{}", listener.local_addr()?);
    for name in VARIABLES {
        command.env(name, &url).env(name.to_uppercase(), &url);
    }
    command.env_remove("no_proxy").env_remove("NO_PROXY");
    std::thread::spawn(move || listener.incoming().flatten().for_each(|client| refuse(&client, &recorder)));
    Ok(())
}

/// A request begins `GET URL` or, for HTTPS, `CONNECT HOST:PORT`.
fn refuse(mut client: &TcpStream, recorder: &Recorder) {
    let lines = BufReader::new(client.take(LONGEST_REQUEST)).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    if let Some(address) = head.first().and_then(|line| line.split(' ').nth(1)) {
        // A query may hold a token.
        recorder.download(address.split('?').next().unwrap_or(address));
    }
    let _ = client
        .write_all(b"HTTP/1.1 403 rocpack is offline\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
}
