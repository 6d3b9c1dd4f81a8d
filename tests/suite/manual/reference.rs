//! Generates the manual's lists of commands, options, manifest keys and codes.

use itertools::Itertools;
use rocpack_core::codes::{Code, TOPICS, Topic};
use serde_json::{Map, Value};

use crate::support::checkout;

const MARKER: &str = "<!-- The rest of this page is generated: run `make docs`. -->\n";

/// Holds the end of `page` to `text`, or writes it there if UPDATE_DOCS is set.
fn page_ends_with(page: &str, text: &str) {
    let stored = fs_err::read_to_string(checkout(page)).unwrap();
    let (written_by_hand, generated) = stored.split_once(MARKER).expect("the page has the marker");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs_err::write(checkout(page), [written_by_hand, MARKER, text].concat()).unwrap();
    } else {
        assert!(generated == text, "{page} is out of date; run `make docs`");
    }
}

fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |text: &String| text.split_whitespace().join(" ").replace('|', "\\|");
    let rows = rows.into_iter().map(|row| format!("| {} |\n", row.iter().map(cell).join(" | "))).join("");
    if rows.is_empty() { rows } else { format!("\n| {} |\n|{}\n{rows}", head.join(" | "), "---|".repeat(N)) }
}

#[test]
fn the_list_of_codes_is_generated() {
    let row = |code: &Code| {
        let kind = if code.can_be_allowed { code.severity.to_string() } else { "failure".to_owned() };
        [format!("`{}`", code.name), kind, code.meaning.to_owned()]
    };
    let section = |topic: &Topic| {
        format!("\n### {}\n{}", topic.title, table(["Code", "Kind", "Meaning"], topic.codes.iter().map(row)))
    };
    page_ends_with("docs/checks.md", &TOPICS.iter().map(section).join(""));
}

/// Options that are listed once, each group as two of the commands that take it.
const SHARED_OPTIONS: [(&str, [&str; 2]); 5] = [
    ("manifests", ["doctor", "plan"]),
    ("trees", ["pack", "plan"]),
    ("testing", ["build", "release"]),
    ("packing", ["pack", "release"]),
    ("verifying", ["verify", "release"]),
];

/// An option as it is typed, and what it does.
fn option_row(option: &clap::Arg) -> [String; 2] {
    let takes_value = option.get_action().takes_values();
    let choices =
        option.get_possible_values().into_iter().filter(|value| takes_value && !value.is_hide_set());
    let choices = choices.map(|value| format!("`{}`", value.get_name())).join(", ");
    let default =
        option.get_default_values().iter().filter(|_| takes_value).map(|value| value.display()).join(",");
    let notes = [("values", choices), ("default", default)].into_iter().filter(|(_, text)| !text.is_empty());
    let help = option.get_help().map(ToString::to_string).unwrap_or_default();
    let notes = notes.map(|(what, text)| format!(" [{what}: {text}]")).join("");
    [format!("`{}`", option.to_string().replace(['<', '>'], "")), help + &notes]
}

/// The commands that do something themselves, each with its full name.
fn leaves(name: String, command: &clap::Command) -> Vec<(String, &clap::Command)> {
    let below = command.get_subcommands().filter(|below| below.get_name() != "help" && !below.is_hide_set());
    let below = below.flat_map(|below| leaves(format!("{name} {}", below.get_name()), below)).collect_vec();
    if below.is_empty() { vec![(name.trim().to_owned(), command)] } else { below }
}

#[test]
fn the_list_of_commands_is_generated() {
    let mut program = rocpack::cli::command();
    program.build();
    let rows = |command: &clap::Command| {
        let shown =
            command.get_arguments().filter(|option| !option.is_hide_set() && option.get_id() != "help");
        shown.map(option_row).collect_vec()
    };
    let head = ["Option", "Meaning"];
    let everywhere = rows(&program);
    let commands = leaves(String::new(), &program);
    let rows_of = |name: &str| rows(commands.iter().find(|(other, _)| other == name).unwrap().1);
    let mut text = format!("\n### Options of every command\n{}", table(head, everywhere.clone()));
    let mut groups: Vec<(&str, Vec<_>)> = vec![];
    for (purpose, [one, other]) in SHARED_OPTIONS {
        let is_listed =
            |row: &_| everywhere.contains(row) || groups.iter().any(|(_, rows)| rows.contains(row));
        let mut shared = rows_of(one);
        shared.retain(|row| rows_of(other).contains(row) && !is_listed(row));
        text += &format!("\n### Options for {purpose}\n{}", table(head, shared.clone()));
        groups.push((purpose, shared));
    }
    for (name, command) in &commands {
        let mut own = rows(command);
        let taken =
            groups.iter().filter(|(_, shared)| shared.iter().all(|row| own.contains(row))).collect_vec();
        own.retain(|row| !everywhere.contains(row) && !taken.iter().any(|(_, shared)| shared.contains(row)));
        let links =
            taken.iter().map(|(purpose, _)| format!("[{purpose}](#options-for-{purpose})")).join(", ");
        let also = if links.is_empty() { links } else { format!(" It takes the options for {links}.") };
        text += &format!("\n### {name}\n\n{}.{also}\n{}", command.get_about().unwrap(), table(head, own));
    }
    page_ends_with("docs/commands.md", &text);
}

type Keys = Map<String, Value>;

/// A schema and all of its alternatives.
fn forms(schema: &Value) -> Vec<&Value> {
    let alternatives = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
    std::iter::once(schema).chain(alternatives.flatten().flat_map(forms)).collect()
}

fn description(schema: &Value) -> Option<&str> {
    forms(schema).into_iter().find_map(|form| form["description"].as_str())
}

/// The table that a key's value can be, with its TOML header. `path` is the key's dotted name.
fn table_of<'a>(path: &str, schema: &'a Value) -> Option<(String, &'a Keys)> {
    forms(schema).into_iter().find_map(|form| {
        let listed =
            || table_of(path, form.get("items")?).map(|(header, keys)| (format!("[{header}]"), keys));
        let named = || table_of(&format!("{path}.NAME"), form.get("additionalProperties")?);
        // The keys of a mere map, such as one from sanitizers to files, are explained with the map.
        let keys =
            form["properties"].as_object().filter(|keys| keys.values().any(|key| description(key).is_some()));
        keys.map(|keys| (format!("[{path}]"), keys)).or_else(listed).or_else(named)
    })
}

/// A section for a table and each table below it. One that holds all the keys of an `earlier` one refers to that.
fn key_sections<'a>(header: String, keys: &'a Keys, earlier: &mut Vec<(String, &'a Keys)>) -> String {
    let is_held = |other: &Keys| other.iter().all(|(key, schema)| keys.get(key) == Some(schema));
    let held =
        earlier.iter().filter(|(_, other)| is_held(other)).max_by_key(|(_, other)| other.len()).cloned();
    let is_own =
        |key: &String| key != "remove" && held.as_ref().is_none_or(|(_, other)| !other.contains_key(key));
    let own = keys.iter().filter(|(key, _)| is_own(key)).collect_vec();
    let row = |(key, schema): &(&String, &Value)| {
        let meaning = description(schema).unwrap_or_default();
        let values = forms(schema).into_iter().flat_map(|form| [form, &form["items"]]);
        let values = values.filter_map(|form| form["enum"].as_array()).flatten().filter_map(Value::as_str);
        let values = values.map(|value| format!("`{value}`")).join(", ");
        [
            format!("`{key}`"),
            if values.is_empty() { meaning.into() } else { format!("{meaning} Values: {values}.") },
        ]
    };
    let also = held.iter().map(|(other, _)| format!("\nIt takes the keys of `{other}`.\n")).join("");
    let mut text = format!("\n### `{header}`\n{also}{}", table(["Key", "Meaning"], own.iter().map(row)));
    earlier.push((header.clone(), keys));
    let path = header.trim_matches(['[', ']']);
    for (header, keys) in own.iter().filter_map(|(key, schema)| table_of(&format!("{path}.{key}"), schema)) {
        text += &key_sections(header, keys, earlier);
    }
    text
}

#[test]
fn the_list_of_keys_is_generated() {
    let schema = builder::manifest::schema();
    let top = schema.as_value()["properties"].as_object().unwrap();
    let mut earlier = vec![];
    let tables = top.iter().filter_map(|(key, schema)| table_of(key, schema));
    // Variants repeat the other tables, so they come last; most manifests start with `[release]`.
    let tables = tables.sorted_by_key(|(header, _)| (header != "[release]", header.starts_with("[variant")));
    let text = tables.map(|(header, keys)| key_sections(header, keys, &mut earlier)).join("");
    page_ends_with("docs/manifest.md", &text);
    let unexplained = text.lines().filter(|row| row.ends_with("|  |")).collect_vec();
    assert!(unexplained.is_empty(), "these keys need a doc comment: {unexplained:?}");
}
