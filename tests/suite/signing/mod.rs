//! Signatures, repositories and the bill of materials, judged by apt, dnf, gpg and SPDX's own validator.

mod keys;
mod repositories;
mod sbom;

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
