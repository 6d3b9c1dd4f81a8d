//! The summaries and descriptions of CPack's packages. A component's display name is for installers, and in neither.

use itertools::Itertools;

use super::Cpack;
use crate::init::packages::Package;
use crate::manifest::escape;

/// Ready to stand in a manifest.
pub struct Prose {
    pub summary: Option<String>,
    pub description: Option<String>,
}

impl Prose {
    /// Without a summary, CPack's DEB takes the description's first line for one.
    fn new(summary: Option<&str>, description: Option<&str>) -> Self {
        let (summary, description) = match (summary, description) {
            (None, Some(text)) => text
                .split_once('\n')
                .map_or((Some(text), None), |(first, rest)| (Some(first), Some(rest.trim()))),
            both => both,
        };
        Self {
            summary: summary.map(|text| escape(&text.split_whitespace().join(" "))),
            description: description.map(escape),
        }
    }
}

impl Cpack {
    pub fn prose(&self) -> Prose {
        let written =
            self.first(&["DEBIAN_PACKAGE_DESCRIPTION", "RPM_PACKAGE_DESCRIPTION", "PACKAGE_DESCRIPTION"]);
        let in_file = self.get("PACKAGE_DESCRIPTION_FILE").and_then(|file| self.contents(file));
        Prose::new(self.summary(), written.or(in_file.as_deref().map(str::trim)))
    }

    /// What a component's package has in place of the project's. It always has a summary if the project does,
    /// or rocpack would add the component's name to that.
    pub(super) fn prose_of(&self, package: &Package) -> Option<Prose> {
        let key = package.cpack_key.as_ref()?;
        let descriptions = ["DEBIAN_*_DESCRIPTION", "COMPONENT_*_DESCRIPTION", "RPM_*_PACKAGE_DESCRIPTION"];
        let description = self.first(&descriptions.map(|name| name.replace('*', key)));
        let own = Prose::new(self.get(&format!("RPM_{key}_PACKAGE_SUMMARY")).or(self.summary()), description);
        Some(Prose { summary: own.summary.or_else(|| self.prose().summary), ..own })
    }

    fn summary(&self) -> Option<&str> {
        self.first(&["PACKAGE_DESCRIPTION_SUMMARY", "RPM_PACKAGE_SUMMARY"])
    }
}
