//! The simple index that pip and uv read (PEP 503): a page of projects, and a page of files for each.

use itertools::Itertools;

use super::indexes::{IndexFiles, Listing};
use super::section::path;

pub fn write(listing: &Listing) -> IndexFiles {
    let projects = listing.packages.iter().into_group_map_by(|package| path([&package.name]).to_string());
    let mut files = IndexFiles::new();
    for (project, packages) in &projects {
        let links = packages.iter().map(|package| {
            // S3 would take a plus sign for a space.
            let place = listing.place_of(package).replace('+', "%2B");
            link(&format!("../{place}#sha256={}", package.sha256), package.path.file_name())
        });
        files.insert(format!("{project}/index.html"), page(project, links));
    }
    let links = projects.keys().sorted().map(|project| link(&format!("{project}/"), project));
    files.insert("index.html".into(), page("Projects", links));
    files
}

/// Both have been through [`path`], and so need no escaping.
fn link(url: &str, text: &str) -> String {
    format!("<a href=\"{url}\">{text}</a><br>\n")
}

fn page(title: &str, links: impl Iterator<Item = String>) -> Vec<u8> {
    let head = format!("<meta name=\"pypi:repository-version\" content=\"1.0\"><title>{title}</title>");
    format!("<!DOCTYPE html>\n<html><head>{head}</head><body>\n{}</body></html>\n", links.format(""))
        .into_bytes()
}
