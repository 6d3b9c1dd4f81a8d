//! What one rocpack tells another that it starts, beyond the command line.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::manifest::{MovedSource, Revision};

static RECEIVED: LazyLock<Handover> = LazyLock::new(|| {
    let text = std::env::var(Handover::VARIABLE).ok();
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
});

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Handover {
    /// The receiver runs in the system of `--build-in`.
    pub is_clean_room: bool,
    /// Another system writes the tarballs and installers, which belong to no distribution.
    pub skips_archives: bool,
    pub moved: BTreeMap<String, MovedSource>,
    pub revisions: BTreeMap<String, Revision>,
    /// Each mount, and the user's path for it.
    pub mounts: Vec<(String, String)>,
}

impl Handover {
    pub const VARIABLE: &str = "ROCPACK_HANDOVER";

    /// It is empty if the user has started this process.
    pub fn received() -> &'static Self {
        &RECEIVED
    }

    pub fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    /// `text`, with the paths that the user knows.
    pub fn translate(&self, text: &str) -> String {
        // The later of two mounts may have the earlier one's name as its start.
        self.mounts
            .iter()
            .rev()
            .fold(text.to_owned(), |text, (inside, outside)| text.replace(inside, outside))
    }
}
