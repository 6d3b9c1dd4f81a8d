//! The four writers and the output folder.

mod cache;
mod compression;
mod edited;
mod formats;
mod installer;
mod output;
mod reruns;
mod scale;

use crate::support::{Outcome, Run, Scratch};

const DEB: &str = "out/kit_1.0-1_*.deb";
const RPM: &str = "out/kit-1.0-1.*.rpm";
const TGZ: &str = "out/kit-1.0*.tar.gz";
const STGZ: &str = "out/kit-1.0*.sh";

/// Shell: prints all that must agree between two trees. Hard links show in their count.
const DESCRIBE: &str = r"describe() (
    cd $1
    find . -mindepth 1 \( -type d -printf '%y %m %p\n' -o -printf '%y %m %n %s %p %l\n' \) | sort
    find . -type f -print0 | sort -z | xargs -0r sha256sum
)";

fn pack(scratch: &Scratch, options: &str) -> std::process::Command {
    scratch.rocpack(&format!("pack --tree tree --name kit --version 1.0 {options}"))
}

fn packed(scratch: &Scratch, options: &str) -> Outcome {
    pack(scratch, options).succeeds()
}

/// A tree with one small and one large file.
fn small_tree() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh("umask 022; mkdir -p tree/{include,share}; echo header >tree/include/kit.h; seq 400000 >tree/share/data");
    scratch
}
