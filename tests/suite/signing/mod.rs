//! Signatures, repositories and the bill of materials, judged by apt, dnf, zypper, gpg and SPDX's own validator.

mod clients;
mod failures;
mod growth;
mod keys;
mod promotion;
mod repositories;
mod sbom;
mod takeover;
mod workflow;

use std::process::Command;

use crate::support::{Run, Scratch};

/// A scratch folder with a keyring of its own.
struct Workshop(Scratch);

impl Workshop {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.sh("mkdir -m 700 gnupg && echo 's2k-count 65536' > gnupg/gpg-agent.conf");
        Self(scratch)
    }

    /// Has one RSA key, for release@example.org.
    fn with_key() -> Self {
        let workshop = Self::new();
        workshop.gpg("--passphrase '' --quick-generate-key release@example.org rsa2048 sign never");
        workshop
    }

    #[track_caller]
    fn gpg(&self, arguments: &str) -> String {
        let mut command = self.command("gpg");
        command.args(["--homedir", "gnupg", "--batch", "--pinentry-mode", "loopback"]);
        command.args(shlex::split(arguments).unwrap()).succeeds().stdout
    }

    fn rocpack(&self, arguments: &str) -> Command {
        let mut command = self.0.rocpack(arguments);
        command.env("GNUPGHOME", self.path("gnupg")).env_remove("ROCPACK_PASSPHRASE_FILE");
        command
    }

    /// Packs a tree of one script as `demo`, into `out`.
    fn pack(&self, more: &str) -> Command {
        self.sh("mkdir -p tree/bin; printf '#!/bin/sh\\necho demo ran\\n' > tree/bin/demo; chmod 755 tree/bin/demo");
        self.rocpack(&format!("pack --tree tree --name demo --version 1.0 {more}"))
    }

    /// Packs `kit` and `kit-dev`, whose files name their version and need no other package, into the folder `version`.
    fn release(&self, version: &str, more: &str) {
        self.write("kit/share/kit/version", version);
        self.write("kit/include/kit.h", version);
        self.rocpack(&format!(
            "pack --tree kit --name kit --version {version} --split --out {version} {more}"
        ))
        .succeeds();
    }

    /// Runs `rocpack repo` on the folder `repo`.
    fn repo(&self, arguments: &str) -> Command {
        self.rocpack(&format!("repo --out repo {arguments}"))
    }

    /// The file names in a suite of `repo`, sorted.
    #[track_caller]
    fn published(&self, suite: &str) -> String {
        let listed = self.repo("--list --json").succeeds().json();
        let in_suite =
            listed["packages"].as_array().unwrap().iter().filter(|package| package["suite"] == suite);
        let mut names: Vec<_> = in_suite.map(|package| package["file-name"].as_str().unwrap()).collect();
        names.sort_unstable();
        names.join(" ")
    }

    /// The digest of every file that a reader can open below `folder`.
    fn snapshot(&self, folder: &str) -> String {
        self.sh(&format!("cd {folder}; find -L . -name '.rocpack-[cp]*' -prune -o -type f -exec sha256sum {{}} + | sort -k2")).stdout
    }
}

impl std::ops::Deref for Workshop {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        let _ = self.command("gpgconf").args(["--homedir", "gnupg", "--kill", "gpg-agent"]).status();
    }
}
