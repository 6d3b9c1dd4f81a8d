//! Parts of the manual that are generated from the code.

use super::checkout;

const MARKER: &str = "<!-- The rest of this page is generated: run `make docs`. -->\n";

/// Holds the end of `page` to `text`, or writes it there if UPDATE_DOCS is set.
pub fn page_ends_with(page: &str, text: &str) {
    let stored = fs_err::read_to_string(checkout(page)).unwrap();
    let (written_by_hand, generated) = stored.split_once(MARKER).expect("the page has the marker");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs_err::write(checkout(page), [written_by_hand, MARKER, text].concat()).unwrap();
    } else {
        assert!(generated == text, "{page} is out of date; run `make docs`");
    }
}
