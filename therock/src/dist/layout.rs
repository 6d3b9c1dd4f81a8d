//! What every tarball holds. TheRock's base artifacts bring these; they are added where nothing has.

use anyhow::Result;
use formats::read::Kind;

use super::Family;
use crate::stream::{Bytes, Merge, Sink, member};
use crate::version::RocmVersion;

pub const VERSION_FILE: &str = ".info/version";
const DIST_INFO: &str = "share/therock/dist_info.json";
const FOLDER_LINKS: [(&str, &str); 2] = [("llvm", "lib/llvm"), ("amdgcn", "lib/llvm/amdgcn")];
const LLVM_PROGRAMS: [&str; 8] = [
    "amdclang",
    "amdclang++",
    "amdclang-cl",
    "amdclang-cpp",
    "amdflang",
    "amdlld",
    "amdllvm",
    "offload-arch",
];

pub fn complete(merge: &mut Merge<impl Sink>, family: &Family, version: &RocmVersion) -> Result<()> {
    let (origin, mtime) = ("the tarball's layout".into(), merge.newest_mtime());
    let folders = FOLDER_LINKS.map(|(link, target)| (link.to_owned(), target.to_owned()));
    let programs = LLVM_PROGRAMS.map(|name| (format!("bin/{name}"), format!("../lib/llvm/bin/{name}")));
    for (link, target) in folders.into_iter().chain(programs) {
        if !merge.holds(&link) && merge.holds(target.trim_start_matches("../")) {
            let link = member(link.parse()?, Kind::Symlink { target }, mtime);
            merge.add(&origin, &link, Bytes::Stream(&mut std::io::empty()))?;
        }
    }
    let targets: Vec<_> = family.targets.iter().map(ToString::to_string).collect();
    let info = serde_json::json!({ "dist_amdgpu_targets": targets.join(";") });
    for (path, text) in [(VERSION_FILE, version.release()), (DIST_INFO, format!("{info:#}"))] {
        if !merge.holds(path) {
            merge.add_text(&origin, path.parse()?, &format!("{text}\n"), mtime)?;
        }
    }
    Ok(())
}
