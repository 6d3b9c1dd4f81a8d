use super::page::Page;
use crate::support::checkout;

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    let has_heading = || Page::read(&target).headings.iter().any(|heading| anchor(heading) == fragment);
    target.exists() && (fragment.is_empty() || has_heading())
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = vec![];
    for page in Page::all() {
        let dead = page.links.iter().filter(|link| !link.contains("://") && !resolves(&page, link));
        broken.extend(dead.map(|link| format!("{}: {link}", page.path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page_of_the_manual() {
    let links = Page::read(&checkout("README.md")).links;
    for page in Page::all().iter().filter(|page| page.path.starts_with(checkout("docs"))) {
        assert!(links.iter().any(|link| checkout(link) == page.path), "no link to {}", page.path.display());
    }
}
