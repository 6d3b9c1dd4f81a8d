//! Colours and columns. A package's own text passes through [`plain`], so that it cannot drive the terminal.

use std::fmt::Display;

use clap::builder::styling::{AnsiColor, Style};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// With control characters spelt out.
pub fn plain(text: impl Display) -> String {
    let mut shown = String::new();
    for character in text.to_string().chars() {
        if character.is_control() && character != '\t' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// Labels and values in two columns. A value may have several lines, and a repeated label is written once.
pub fn labelled(indent: usize, rows: &[(String, String)]) -> Vec<String> {
    let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let mut previous = "";
    let mut lines = Vec::new();
    for (label, value) in rows {
        for line in value.lines() {
            let label = if std::mem::replace(&mut previous, label) == label { "" } else { label };
            lines.push(format!("{:indent$}{}  {}", "", paint(DIM, pad(label, width)), plain(line)));
        }
    }
    lines
}

/// The width may come from a package, and the standard formatter panics above 65,535.
pub fn pad(text: &str, width: usize) -> String {
    format!("{text:0$}", width.min(72))
}
