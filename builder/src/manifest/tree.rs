//! TOML values with spans, and how one is laid over another.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rocpack_core::{Diagnostic, codes};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::sources::Sources;
use super::suggest;

pub type Value = Spanned<DeValue<'static>>;

pub fn empty(span: Range<usize>) -> Value {
    Spanned::new(span, DeValue::Table(DeTable::new()))
}

pub fn set_text(value: &mut Value, text: String) {
    *value.get_mut() = DeValue::String(text.into());
}

/// The keys and values of a table. Anything else has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (Spanned<&str>, &Value)> {
    let entries = value.get_ref().as_table().into_iter().flatten();
    entries.map(|(key, value)| (Spanned::new(key.span(), key.get_ref().as_ref()), value))
}

/// The items of a list. Anything else has none.
pub fn items(value: Option<&Value>) -> &[Value] {
    value.and_then(|value| value.get_ref().as_array()).map_or(&[], |items| items)
}

/// The strings of a list, or a string alone.
pub fn strings(value: Option<&Value>) -> impl Iterator<Item = Spanned<&str>> {
    let values = value.into_iter().chain(items(value));
    values.filter_map(|value| Some(Spanned::new(value.span(), value.get_ref().as_str()?)))
}

pub fn name(table: &Value) -> Option<Spanned<&str>> {
    let name = table.get_ref().get("name")?;
    Some(Spanned::new(name.span(), name.get_ref().as_str()?))
}

pub fn get_mut<'a>(table: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    table_mut(table)?.get_mut(key)
}

pub fn insert(table: &mut Value, key: &'static str, value: Value) {
    if let Some(table) = table_mut(table) {
        table.insert(Spanned::new(value.span(), key.into()), value);
    }
}

pub fn remove(table: &mut Value, key: &str) -> Option<Value> {
    table_mut(table)?.remove(key)
}

/// Moves the entries whose keys are `wanted` into a table of their own.
pub fn split_off(table: &mut Value, wanted: impl Fn(&str) -> bool) -> Value {
    let span = table.span();
    let Some(entries) = table_mut(table) else { return empty(span) };
    let (taken, kept) = std::mem::take(entries).into_iter().partition(|(key, _)| wanted(key.get_ref()));
    *entries = kept;
    Spanned::new(span, DeValue::Table(taken))
}

/// The items of a list, or the values of a table.
pub fn children_mut(value: &mut Value) -> Vec<&mut Value> {
    match value.get_mut() {
        DeValue::Array(items) => items.iter_mut().collect(),
        DeValue::Table(table) => table.iter_mut().map(|(_, value)| value).collect(),
        _ => vec![],
    }
}

pub fn table_mut(value: &mut Value) -> Option<&mut DeTable<'static>> {
    if let DeValue::Table(table) = value.get_mut() { Some(table) } else { None }
}

/// Tables merge by key, and lists of named tables by name. Any other value replaces the earlier one.
pub fn merge(earlier: &mut Value, later: Value, sources: &Sources) -> Result<(), Diagnostic> {
    let span = later.span();
    match later.into_inner() {
        DeValue::Table(later) => {
            let mut table = table_mut(earlier).map(std::mem::take).unwrap_or_default();
            for (key, value) in later {
                merge(table.entry(key).or_insert_with(|| empty(value.span())), value, sources)?;
            }
            *earlier.get_mut() = DeValue::Table(table);
        }
        DeValue::Array(later) if !later.is_empty() && later.iter().all(|item| name(item).is_some()) => {
            let merged = merge_named(items(Some(earlier)).to_vec(), later, sources)?;
            *earlier.get_mut() = DeValue::Array(merged.into_iter().collect());
        }
        later => *earlier = Spanned::new(span, later),
    }
    Ok(())
}

fn merge_named(
    mut merged: Vec<Value>,
    later: impl IntoIterator<Item = Value>,
    sources: &Sources,
) -> Result<Vec<Value>, Diagnostic> {
    let mut seen = BTreeSet::new();
    let positions: BTreeMap<_, _> =
        merged.iter().enumerate().filter_map(|(at, item)| Some((name(item)?.to_string(), at))).collect();
    for mut item in later {
        let Some(own) = name(&item) else { continue };
        if !seen.insert(own.get_ref().to_string()) {
            let twice = sources.error(own.span(), codes::DUPLICATE_NAME, format!("`{own}` is defined twice"));
            return Err(twice.help("rename one of the tables, or join them"));
        }
        let position = positions.get(*own.get_ref()).copied();
        if position.is_none() && is_removed(&item) {
            let known = merged.iter().filter_map(name).map(Spanned::into_inner);
            let unknown =
                sources.error(own.span(), codes::UNKNOWN_NAME, format!("there is no `{own}` to remove"));
            return Err(unknown.help(suggest(own.get_ref(), known)));
        }
        match position {
            // A name keeps its first place, which tells where the entry was defined.
            Some(_) => drop(remove(&mut item, "name")),
            None => merged.push(empty(item.span())),
        }
        let position = position.unwrap_or(merged.len() - 1);
        merge(&mut merged[position], item, sources)?;
    }
    Ok(merged)
}

pub fn is_removed(table: &Value) -> bool {
    table.get_ref().get("remove").and_then(|remove| remove.get_ref().as_bool()) == Some(true)
}

/// Drops the list items that say `remove = true`, and that key from the others.
pub fn prune(value: &mut Value) {
    match value.get_mut() {
        DeValue::Table(table) => table.iter_mut().for_each(|(_, value)| prune(value)),
        DeValue::Array(items) => {
            *items = items.iter().filter(|item| !is_removed(item)).cloned().collect();
            for item in items.iter_mut() {
                remove(item, "remove");
                prune(item);
            }
        }
        _ => {}
    }
}
