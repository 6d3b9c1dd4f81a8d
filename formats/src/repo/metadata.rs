//! Turns a folder of packages into a repository, in place.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use flate2::write::GzEncoder;
use rocpack_core::process;

use crate::model::Format;
use crate::signer::Signer;

/// A flat apt repository for [`Format::Deb`], and a dnf repository otherwise. `folder` has no metadata yet.
pub fn write_metadata(folder: &Path, format: Format, signer: Option<&Signer>) -> Result<()> {
    if format == Format::Deb { apt(folder, signer) } else { dnf(folder, signer) }
}

fn apt(folder: &Path, signer: Option<&Signer>) -> Result<()> {
    let program = process::require("apt-ftparchive", "make an apt repository", "apt-utils")?;
    let list = |what: &str| {
        // apt no longer accepts the weaker digests, and one strong digest is enough.
        let digests = ["--no-md5", "--no-sha1", "--no-sha512"];
        process::output(Command::new(&program).args(digests).args([what, "."]).current_dir(folder))
    };
    let packages = list("packages")?;
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(&packages)?;
    fs_err::write(folder.join("Packages.gz"), gzip.finish()?)?;
    fs_err::write(folder.join("Packages"), packages)?;

    let release = list("release")?;
    if let Some(signer) = signer {
        fs_err::write(folder.join("InRelease"), signer.clear_sign(&release)?)?;
        fs_err::write(folder.join("Release.gpg"), signer.sign_armored(&release)?)?;
    }
    Ok(fs_err::write(folder.join("Release"), release)?)
}

fn dnf(folder: &Path, signer: Option<&Signer>) -> Result<()> {
    let program = process::require("createrepo_c", "make a dnf repository", "createrepo-c")?;
    let workers = format!("--workers={}", rayon::current_num_threads().min(100));
    // Newer versions default to zstd, which the oldest supported dnf and zypper cannot read.
    let options = ["--quiet", "--no-database", "--general-compress-type=gz", &workers, "."];
    process::output(Command::new(program).args(options).current_dir(folder))?;
    if let Some(signer) = signer {
        let signature = signer.sign_armored(&fs_err::read(folder.join("repodata/repomd.xml"))?)?;
        fs_err::write(folder.join("repodata/repomd.xml.asc"), signature)?;
    }
    Ok(())
}
