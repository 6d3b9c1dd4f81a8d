//! Puts each component after those that it extends.

use anyhow::Result;
use rocpack_core::error::{Refusal, suggest};
use rocpack_core::{Diagnostic, codes};

use super::Component;

pub fn parents_first(mut waiting: Vec<Component>) -> Result<Vec<Component>> {
    let names: Vec<_> = waiting.iter().map(|component| component.name.as_str()).collect();
    for component in &waiting {
        if let Some(parent) = component.extends.iter().find(|parent| !names.contains(&parent.as_str())) {
            let help = suggest(parent, names.iter().copied());
            return Err(bad_extends(component, format!("there is no component `{parent}` to extend"), help));
        }
    }
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let ready = waiting.iter().position(|component| waiting_parent(component, &waiting).is_none());
        let ready = ready.ok_or_else(|| cycle(&waiting))?;
        ordered.push(waiting.remove(ready));
    }
    Ok(ordered)
}

fn waiting_parent<'a>(component: &Component, waiting: &'a [Component]) -> Option<&'a Component> {
    waiting.iter().find(|other| component.extends.contains(&other.name))
}

/// Each of `stuck` waits for another, so a walk from parent to parent is on a cycle after as many steps.
fn cycle(stuck: &[Component]) -> anyhow::Error {
    let walk = std::iter::successors(stuck.first(), |component| waiting_parent(component, stuck));
    // The defaults alone form no cycle, so the file has a line on it.
    let mut walk = walk.skip(stuck.len()).skip_while(|component| component.place.is_none());
    let start = walk.next().expect("a walk on a cycle has no end");
    let others = walk.map(|component| component.name.as_str()).take_while(|name| *name != start.name);
    let names: Vec<_> =
        [start.name.as_str()].into_iter().chain(others).chain([start.name.as_str()]).collect();
    let help = "without `extends`, each of lib, run, dbg, dev, doc and test extends the one before";
    bad_extends(start, format!("`extends` forms a cycle: {}", names.join(" -> ")), help.to_owned())
}

fn bad_extends(component: &Component, cause: String, help: String) -> anyhow::Error {
    Refusal::usage(Diagnostic {
        place: component.place.clone(),
        ..Diagnostic::new(codes::BAD_DESCRIPTOR, cause).help(help)
    })
}
