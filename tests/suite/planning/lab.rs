//! Small install trees, made by the functions of `prelude.sh`, and a root to install their packages in.

use std::ops::Deref;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Outcome, Root, Scratch};

const PRELUDE: &str = include_str!("prelude.sh");

/// An RPM that provides what the root's own files would, as rpm's own generator lists it.
static SYSTEM_RPM: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let scratch = Scratch::new();
    scratch.sh(r#"
        {
          printf '%s\n' 'Name: system' 'Version: 1' 'Release: 1' 'Summary: system' 'License: MIT' 'BuildArch: noarch'
          echo 'Provides: /bin/sh /bin/bash /usr/bin/env /usr/bin/python3 /sbin/ldconfig /usr/sbin/update-alternatives coreutils grep'
          for name in libc.so.6 libm.so.6 libgcc_s.so.1 libstdc++.so.6; do realpath "$(cc -print-file-name=$name)"; done |
            /usr/lib/rpm/elfdeps --provides | sed 's/^/Provides: /'
          printf '%s\n' %description %files
        } >system.spec
        HOME=$PWD rpmbuild --quiet -bb --define "_rpmdir $PWD" --define '_rpmfilename system.rpm' system.spec
    "#);
    fs_err::read(scratch.path("system.rpm")).unwrap()
});

pub struct Lab(Scratch);

impl Lab {
    /// Runs `setup`, which makes the trees.
    #[track_caller]
    pub fn new(setup: &str) -> Self {
        let lab = Self(Scratch::new());
        lab.write("prelude.sh", PRELUDE);
        lab.sh(setup);
        lab
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> Outcome {
        self.0.sh(&with_prelude(script))
    }

    #[track_caller]
    pub fn root(&self, script: &str) -> Outcome {
        self.root_of(Root::SUITE, script)
    }

    #[track_caller]
    pub fn root_of(&self, suite: &str, script: &str) -> Outcome {
        self.write("system.rpm", &*SYSTEM_RPM);
        Root::sh_in(suite, self, &with_prelude(script))
    }

    /// `rocpack pack` on a manifest with the text `manifest`.
    pub fn pack(&self, manifest: &str, arguments: &str) -> Command {
        self.write("rocpack.toml", manifest);
        self.rocpack(&format!("pack {arguments}"))
    }

    /// `rocpack pack` on the folder `tree`, as widget 1.0.
    pub fn pack_tree(&self, arguments: &str) -> Command {
        self.rocpack(&format!("pack --tree tree --name widget --version 1.0 {arguments}"))
    }

    /// A field of the DEB of the package `name` in `out`.
    #[track_caller]
    pub fn field(&self, name: &str, field: &str) -> String {
        self.sh(&format!("dpkg-deb -f out/{name}_*.deb {field}")).stdout.trim().to_owned()
    }

    /// What `rpm -qp` says of the RPM of the package `name` in `out`.
    #[track_caller]
    pub fn query(&self, name: &str, option: &str) -> Outcome {
        self.sh(&format!("HOME=$PWD rpm -qp {option} out/{name}-[0-9]*.rpm"))
    }

    /// The files and links below `/opt/rocm` in the DEB of the package `name`.
    #[track_caller]
    pub fn files(&self, name: &str) -> Vec<String> {
        let listing =
            self.sh(&format!("dpkg-deb --fsys-tarfile out/{name}_*.deb | tar t | LC_ALL=C sort")).stdout;
        listing
            .lines()
            .filter(|it| !it.ends_with('/'))
            .filter_map(|it| it.strip_prefix("./opt/rocm/"))
            .map(str::to_owned)
            .collect()
    }
}

impl Deref for Lab {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

fn with_prelude(script: &str) -> String {
    format!(". ./prelude.sh; {script}")
}

/// A manifest whose one project is widget 1.0 in the folder `tree`, followed by `rest`.
pub fn widget(rest: &str) -> String {
    format!("[[project]]\nname = \"widget\"\nversion = \"1.0\"\ntree = \"tree\"\n{rest}")
}

/// As [`widget`], with one package that has all the files and the keys `keys`.
pub fn widget_package(keys: &str) -> String {
    widget(&format!("[[project.package]]\nname = \"widget\"\nrest = true\n{keys}"))
}
