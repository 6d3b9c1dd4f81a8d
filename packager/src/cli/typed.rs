//! The options as the user typed them, for a build record and for a rocpack that is started with the same ones.

use std::any::TypeId;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;

/// One use of an option.
pub struct Typed {
    pub id: String,
    /// `--name=`, `-D`, `--flag`, or nothing for an operand.
    lead: String,
    pub value: String,
    pub is_path: bool,
    /// Whether it follows `--`.
    pub is_last: bool,
}

impl Typed {
    pub fn word(&self) -> String {
        self.with_value(&self.value)
    }

    pub fn with_value(&self, value: &str) -> String {
        format!("{}{value}", self.lead)
    }
}

/// The options of this process that one of `commands` takes too, less those whose ids are in `except`.
pub fn options(commands: &[&str], except: &[&str]) -> Vec<Typed> {
    let mut program = super::command();
    program.build();
    let all = super::command().get_matches();
    let (_, matches) = all.subcommand().expect("a command is required");
    let mut typed = vec![];
    for id in matches.ids().map(clap::Id::as_str).filter(|id| !except.contains(id)) {
        let mut known = commands
            .iter()
            .filter_map(|name| program.find_subcommand(name))
            .flat_map(|it| it.get_arguments());
        let Some(option) = known.find(|option| option.get_id() == id) else { continue };
        if matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        let takes_value = option.get_action().takes_values();
        let lead = match (option.get_long(), option.get_short()) {
            (Some(long), _) => format!("--{long}{}", if takes_value { "=" } else { "" }),
            (None, short) => short.map(|short| format!("-{short}")).unwrap_or_default(),
        };
        typed.extend(matches.get_raw(id).into_iter().flatten().map(|value| Typed {
            id: id.to_owned(),
            lead: lead.clone(),
            value: if takes_value { value.to_string_lossy().into_owned() } else { String::new() },
            is_path: option.get_value_parser().type_id() == TypeId::of::<PathBuf>(),
            is_last: option.is_last_set(),
        }));
    }
    // `release` also takes a repository's address, which only verification uses.
    typed.retain(|option| option.id != "previous" || Path::new(&option.value).exists());
    typed
}
