//! `--allow`, and the manifest's `allow`: findings that the user accepts.

use std::cmp::Reverse;
use std::str::FromStr;

use itertools::Itertools;
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use crate::codes::Code;
use crate::{Detail, Diagnostic, Globs, Place, Severity, Subject};

/// `CODE`, or `CODE:GLOB` to accept a finding for some files only.
#[derive(Clone, Debug, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
pub struct Allow {
    /// An empty value, as an unset variable of a workflow gives, allows nothing.
    code: Option<Code>,
    only: Option<Globs>,
}

impl FromStr for Allow {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, glob) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
        let code = (!text.trim().is_empty()).then(|| name.parse::<Code>()).transpose()?;
        if let Some(Code { name, can_be_allowed: false, help, .. }) = code {
            return Err(format!(
                "`{name}` is a failure, and cannot be allowed; {}",
                help.replace("; ", ", or ")
            ));
        }
        Ok(Self { code, only: (!glob.is_empty()).then(|| Globs::new([glob.trim()])).transpose()? })
    }
}

/// Whether every finding with `code` is accepted.
pub fn allows(allowed: &[Allow], code: Code) -> bool {
    allowed.iter().any(|allow| allow.code == Some(code) && allow.only.is_none())
}

/// An accepted finding stays visible: an error becomes a warning, and a warning a note. The most severe come first.
pub fn waive(findings: Vec<Diagnostic>, allowed: &[Allow]) -> Vec<Diagnostic> {
    let parts = findings.into_iter().flat_map(|finding| {
        let relevant = allowed.iter().filter(|allow| allow.code.is_some_and(|code| finding.is(code)));
        let (accepted, rest) = split(&relevant.collect_vec(), finding);
        rest.into_iter().chain(accepted.map(softened))
    });
    parts.sorted_by_key(|finding| Reverse(finding.severity)).collect()
}

/// The part of `finding` that `allowed` accepts, and the rest.
fn split(allowed: &[&Allow], mut finding: Diagnostic) -> (Option<Diagnostic>, Option<Diagnostic>) {
    let matches = |text: &str| allowed.iter().flat_map(|allow| &allow.only).any(|only| only.matches(text));
    // The place of a finding that lists files is only the first of them.
    let mut subjects = finding.details.iter().flat_map(|detail| &detail.subjects);
    let lists_files = subjects.any(|subject| matches!(subject, Subject::Path(_)));
    if allowed.iter().any(|allow| allow.only.is_none())
        || matches!(&finding.place, Some(Place::File { path }) if !lists_files && matches(path))
    {
        return (Some(finding), None);
    }
    let is_accepted = |detail: &mut Detail| {
        detail.subjects.iter().any(|(Subject::Path(text) | Subject::Name(text))| matches(text))
    };
    let details = finding.details.extract_if(.., is_accepted).collect_vec();
    if details.is_empty() {
        return (None, Some(finding));
    }
    // A line that it shows is the first file's, which may be on either side now.
    finding.place.take_if(|place| matches!(place, Place::Line { .. }));
    (Some(Diagnostic { details, ..finding.clone() }), finding.if_any())
}

fn softened(finding: Diagnostic) -> Diagnostic {
    Diagnostic {
        severity: if finding.blocks() { Severity::Warning } else { Severity::Note },
        cause: format!("{} (allowed)", finding.cause),
        help: None,
        ..finding
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codes;

    #[test]
    fn a_glob_accepts_its_files_only() {
        let hits = [Detail::needs("bin/a-test", "libx.so"), Detail::needs("bin/not a-test: b", "liby.so")];
        let finding = codes::UNRESOLVED_LIBRARY.finding(hits.clone()).unwrap();
        let waived = |allow: &str| waive(vec![finding.clone()], &[allow.parse().unwrap()]);
        for allow in ["unresolved-library:**/*-test", "Unresolved_Library: libx.so"] {
            let parts = waived(allow).into_iter().map(|part| (part.severity, part.details)).collect_vec();
            assert_eq!(
                parts,
                [(Severity::Error, hits[1..].to_vec()), (Severity::Warning, hits[..1].to_vec())]
            );
        }
        assert!(!waived("unresolved-library")[0].blocks());
        assert!(waived("setuid")[0].blocks() && waived(" ")[0].blocks());
    }

    #[test]
    fn only_a_known_finding_can_be_allowed() {
        let refusal = |text: &str| text.parse::<Allow>().unwrap_err();
        assert!(refusal("dangling-lnk").ends_with("did you mean `dangling-link`?"));
        assert!(refusal("build-failed").contains("cannot be allowed"));
        assert!(refusal("setuid:../x").contains("../x"));
    }
}
