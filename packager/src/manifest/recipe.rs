//! Resolves a project's build keys, and refuses those that would fail only after a build has begun.

use std::collections::BTreeSet;
use std::path::Path;

use components::Diagnostic;

use super::expand::Mistake;
use super::keys::{Recipe, Sanitizer};
use super::options::untyped;
use super::scope::Scope;
use super::tree::{self, Value};

pub const NO_LAUNCHER: &str = "none";

/// `has_upstream` tells that a program in the view may be yet to be built.
pub fn resolve(mut table: Value, scope: &mut Scope<'_>, has_upstream: bool) -> Result<Recipe, Diagnostic> {
    let sources = scope.sources;
    // PATH decides which compiler a name means, and the compiler what `${compiler-file:…}` does.
    if let Some(mut env) = table.get_ref().get("env").cloned()
        && let Some(path) = scope.take(&mut env, "PATH")?
    {
        scope.project_mut().search_path = path.get_ref().as_str().map(Into::into);
    }
    let mut programs = vec![];
    for key in ["cc", "cxx", "hip-compiler", "launcher"] {
        if let Some(mut program) = scope.take(&mut table, key)? {
            locate(&mut program, scope, has_upstream)?;
            programs.push((key, program));
        }
    }
    let cxx = programs.iter().find(|(key, _)| *key == "cxx").and_then(|(_, cxx)| cxx.get_ref().as_str());
    let ambient = std::env::var("CXX").ok().and_then(|cxx| Some(cxx.split_whitespace().next()?.to_owned()));
    scope.project_mut().compiler = Some(cxx.map(str::to_owned).or(ambient).unwrap_or("c++".to_owned()));
    scope.expand(&mut table)?;
    programs.into_iter().for_each(|(key, program)| tree::insert(&mut table, key, program));

    if let Some(files) = tree::get_mut(&mut table, "suppressions").and_then(tree::table_mut) {
        files.iter_mut().for_each(|(_, file)| sources.anchor(file, None));
    }
    let recipe: Recipe = sources.deserialize(table.clone())?;
    check(&recipe, &table, scope)?;
    Ok(recipe)
}

/// Replaces a program's name by its path.
fn locate(program: &mut Value, scope: &Scope<'_>, has_upstream: bool) -> Result<(), Diagnostic> {
    if program.get_ref().as_str().is_some_and(|name| name.contains('/')) {
        scope.sources.anchor(program, None);
    }
    let name: String = scope.sources.deserialize(program.clone())?;
    let project = scope.project();
    if name != NO_LAUNCHER && !(has_upstream && Path::new(&name).starts_with(project.folders.view())) {
        let path = project.which(&name).map_err(|mistake| missing_tool(mistake, program, scope))?;
        tree::set_text(program, path.to_string_lossy().into_owned());
    }
    Ok(())
}

fn check(recipe: &Recipe, table: &Value, scope: &Scope<'_>) -> Result<(), Diagnostic> {
    let written = |key| table.get_ref().get(key).unwrap_or(table);
    let invalid = |span, cause: &str| scope.sources.error(span, "invalid-value", cause);
    let mut names = BTreeSet::new();
    for (key, _) in tree::entries(written("options")) {
        let name = untyped(key.get_ref());
        if name == "CMAKE_INSTALL_PREFIX" {
            let mistake = invalid(key.span(), "the packages would not follow this prefix");
            return Err(mistake.help("set `prefix` in [release]"));
        }
        if !names.insert(name) {
            let mistake = invalid(key.span(), &format!("{name} is also set with another type, or with none"));
            return Err(mistake.help("spell it one way, so that the later value overrides the earlier"));
        }
    }
    let uses = |sanitizer| recipe.sanitizers.contains(&sanitizer);
    if uses(Sanitizer::Thread) && (uses(Sanitizer::Address) || uses(Sanitizer::Leak)) {
        let mistake =
            invalid(written("sanitizers").span(), "`thread` cannot be combined with `address` or `leak`");
        return Err(mistake.help("give it a variant of its own"));
    }
    let files = table.get_ref().get("suppressions").into_iter().flat_map(tree::entries);
    for file in files.flat_map(|(_, file)| tree::strings(Some(file))) {
        if !recipe.sanitizers.is_empty() && !Path::new(file.get_ref()).is_file() {
            let mistake = invalid(file.span(), &format!("there is no file {file}"));
            return Err(mistake.help("the path is relative to the manifest, unless it starts with ${source}"));
        }
    }
    if let Some(program) = recipe.clang_tidy_command().first() {
        scope
            .project()
            .which(program)
            .map_err(|mistake| missing_tool(mistake, written("clang-tidy"), scope))?;
    }
    Ok(())
}

fn missing_tool(Mistake { cause, help }: Mistake, written: &Value, scope: &Scope<'_>) -> Diagnostic {
    scope.sources.error(written.span(), "missing-tool", cause).help(help)
}
