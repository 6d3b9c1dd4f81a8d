//! Diagnostics as text for a terminal, and as annotations for GitHub Actions.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rocpack_core::{Diagnostic, Place, Severity, codes};

/// A screen has room for one error's list, or for several lesser findings. A failed step's excerpt of its log is
/// chosen line by line, and so is shown whole.
fn details_shown(diagnostic: &Diagnostic) -> usize {
    let has_log = [
        codes::CONFIGURE_FAILED,
        codes::BUILD_FAILED,
        codes::TEST_FAILED,
        codes::STAGE_FAILED,
        codes::CDASH_FAILED,
        codes::VERIFICATION_FAILED,
    ];
    match diagnostic.severity {
        Severity::Error if has_log.into_iter().any(|code| diagnostic.is(code)) => usize::MAX,
        Severity::Error => 30,
        _ => 3,
    }
}

pub fn render(diagnostic: &Diagnostic, verbose: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Note => Level::NOTE,
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    };
    let mut group = Group::with_title(level.primary_title(&diagnostic.cause).id(&diagnostic.code));
    group = match &diagnostic.place {
        Some(Place::Line { path, line, text, span }) => group.element(
            Snippet::source(text)
                .path(path)
                .line_start(*line)
                .annotation(AnnotationKind::Primary.span(span.clone())),
        ),
        Some(place) => group.element(Origin::path(place.to_string())),
        None => group,
    };
    if !diagnostic.details.is_empty() {
        let shown = if verbose { usize::MAX } else { details_shown(diagnostic) };
        let mut lines: Vec<_> =
            diagnostic.details.iter().take(shown).map(|detail| detail.text.clone()).collect();
        if diagnostic.details.len() > shown {
            lines.push(format!("and {} more (--verbose lists them)", diagnostic.details.len() - shown));
        }
        group = group.element(Level::NOTE.no_name().message(lines.join("\n")));
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(help));
    }
    Renderer::styled().render(&[group])
}

pub fn github_annotation(diagnostic: &Diagnostic) -> String {
    let message = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| message(text).replace(':', "%3A").replace(',', "%2C");
    let command = match diagnostic.severity {
        Severity::Note => "notice",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let place = match &diagnostic.place {
        Some(Place::Line { path, line, .. }) => format!(",file={},line={line}", property(path)),
        _ => String::new(),
    };
    format!("::{command} title={}{place}::{}", property(&diagnostic.code), message(&diagnostic.to_string()))
}
