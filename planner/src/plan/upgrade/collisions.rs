//! The one change that no script can help dnf with.
//!
//! dnf tests a transaction before any script runs. While an old link still stands in a new folder's place, rpm
//! takes the files in that folder for those at the link's target, and reports a conflict where they differ.

use formats::model::{FormerPackage, PathType};
use rocpack_core::{Detail, Diagnostic, TreePath, codes};
use rpath_fixer::normalize;

use super::Present;

pub fn through_old_links(history: &[FormerPackage], present: &Present) -> Option<Diagnostic> {
    let links = history.iter().flat_map(|former| &former.paths).filter_map(|(link, was)| {
        let PathType::Link(target) = was else { return None };
        present.get(link).filter(|now| now.kind == PathType::Folder)?;
        let end = normalize(std::path::Path::new("/").join(link.folder()).join(target));
        Some((link, TreePath::from_path(end.strip_prefix("/").ok()?).ok()?))
    });
    let collisions = links.flat_map(|(link, end)| {
        let inside =
            present.range(link.clone()..).take_while(|(path, _)| path.as_str().starts_with(link.as_str()));
        inside.filter_map(move |(path, now)| {
            let twin = end.join(&path.strip_prefix(link).filter(|below| !below.is_root())?);
            let differs = present.get(&twin).is_some_and(|other| !now.may_equal(other));
            differs.then(|| Detail::about(format!("/{path}"), format!("differs from /{twin}")))
        })
    });
    codes::LINK_BECOMES_FOLDER.finding(collisions)
}
