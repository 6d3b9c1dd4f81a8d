//! Applies `allow`, which takes `CODE`, or `CODE:GLOB` to waive a finding for some files only.

use itertools::Itertools;

use crate::{Diagnostic, Globs, Place, Severity};

/// A waived finding stays visible: an error becomes a warning, and a warning a note. The gravest come first.
pub fn waive(mut findings: Vec<Diagnostic>, allow: &[String]) -> Vec<Diagnostic> {
    let mut waived = Vec::new();
    for waiver in allow.iter().map(|waiver| waiver.trim()).filter(|waiver| !waiver.is_empty()) {
        let (code, glob) = waiver.split_once(':').unwrap_or((waiver, ""));
        let is_meant = |finding: &Diagnostic| finding.code.eq_ignore_ascii_case(code);
        if glob.is_empty() {
            waived.extend(findings.extract_if(.., |finding| is_meant(finding)));
            continue;
        }
        match Globs::new([glob]) {
            Ok(globs) => findings.retain_mut(|finding| {
                let part = is_meant(finding).then(|| take_matching(finding, &globs)).flatten();
                let is_left = part.is_none() || !finding.details.is_empty();
                waived.extend(part);
                is_left
            }),
            Err(cause) => {
                findings.push(Diagnostic::error("bad-waiver", cause).help("write `CODE` or `CODE:GLOB`"))
            }
        }
    }
    let softened = waived.into_iter().map(|finding| Diagnostic {
        severity: if finding.blocks() { Severity::Warning } else { Severity::Note },
        cause: format!("{} (allowed)", finding.cause),
        help: None,
        ..finding
    });
    findings
        .into_iter()
        .chain(softened)
        .sorted_by_key(|finding| std::cmp::Reverse(finding.severity))
        .collect()
}

/// The part of a finding that concerns matching files.
fn take_matching(finding: &mut Diagnostic, globs: &Globs) -> Option<Diagnostic> {
    let names_file = |detail: &mut String| {
        detail.split([':', ',']).chain(detail.split(' ')).any(|part| globs.matches(part.trim()))
    };
    let details = match &finding.place {
        Some(Place::File { path }) if globs.matches(path) => std::mem::take(&mut finding.details),
        _ => Some(finding.details.extract_if(.., names_file).collect_vec())
            .filter(|taken| !taken.is_empty())?,
    };
    // A line that it shows is the first file's, which may be on either side now.
    let place = finding
        .place
        .take_if(|place| matches!(place, Place::Line { .. }))
        .map_or(finding.place.clone(), |_| None);
    Some(Diagnostic { details, place, ..finding.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_waives_its_files_only() {
        let finding = Diagnostic::error("copy", "copies")
            .help("mend it")
            .details(["libx.so: lib/x, tests/x", "liby.so: lib/y, lib64/y"]);
        let left = waive(vec![finding.clone()], &["copy:tests/**".to_owned()]);
        assert_eq!((left[0].severity, &left[0].details[..]), (Severity::Error, &finding.details[1..]));
        assert_eq!((left[1].severity, &left[1].details[..]), (Severity::Warning, &finding.details[..1]));
        assert!(!waive(vec![finding], &["copy".to_owned()])[0].blocks());
    }
}
