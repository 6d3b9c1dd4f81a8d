//! Resolves a project's build keys, and refuses those that would fail only after a build has begun.

use std::collections::BTreeSet;
use std::path::Path;

use planner::PackageName;
use rocpack_core::{Diagnostic, codes};

use super::keys::{Recipe, Sanitizer};
use super::needs::Dependency;
use super::options::{Text, untyped};
use super::scope::{PATCH_VARIABLE, Scope};
use super::tree;
use super::tree::Value;

pub const NO_LAUNCHER: &str = "none";

/// `has_upstream` tells that a program in the sysroot may be yet to be built.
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
    if let Some(folders) = tree::get_mut(&mut table, "writable") {
        tree::children_mut(folders).into_iter().for_each(|folder| sources.anchor(folder, None));
    }
    let mut recipe: Recipe = sources.deserialize(table.clone())?;
    if let Some(number) = scope.project().patch_number.clone() {
        recipe.env.entry(PATCH_VARIABLE.to_owned()).or_insert(Text(number));
    }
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
    if name != NO_LAUNCHER && !(has_upstream && Path::new(&name).starts_with(project.folders.sysroot())) {
        let path = scope.tool(project.which(&name), program.span()).unwrap_or(name.into());
        tree::set_text(program, path.to_string_lossy().into_owned());
    }
    Ok(())
}

fn check(recipe: &Recipe, table: &Value, scope: &Scope<'_>) -> Result<(), Diagnostic> {
    let written = |key| table.get_ref().get(key).unwrap_or(table);
    let invalid = |span, cause: &str| scope.sources.error(span, codes::INVALID_VALUE, cause);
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
            let help = "the path is relative to the manifest, unless it starts with ${source}; \
                write ${source-file:PATH} for a file that some revisions lack";
            scope.note_absent(mistake.help(help));
        }
    }
    if let Some(program) = recipe.clang_tidy_command().first() {
        scope.tool(scope.project().which(program), written("clang-tidy").span());
    }
    check_needs(recipe, table, scope)
}

fn check_needs(recipe: &Recipe, table: &Value, scope: &Scope<'_>) -> Result<(), Diagnostic> {
    let refuse = |key, position: usize, (cause, help): (&str, &str)| {
        let span = tree::items(table.get_ref().get(key))[position].span();
        Err(scope.sources.error(span, codes::INVALID_VALUE, cause).help(help))
    };
    for (key, list) in [("build-depends", &recipe.build_depends), ("base-depends", &recipe.base_depends)] {
        for (position, dependency) in list.iter().enumerate() {
            if let Some(mistake) = mistake_in(dependency, key == "base-depends") {
                return refuse(key, position, mistake);
            }
        }
    }
    for (position, expected) in recipe.expect.iter().enumerate() {
        let is_empty = expected.links.is_empty() && expected.cache.iter().next().is_none();
        if is_empty || expected.links.is_empty() != expected.files.is_empty() {
            return refuse(
                "expect",
                position,
                ("this cannot be checked", "give it `cache`, or both `files` and `links`"),
            );
        }
    }
    Ok(())
}

/// Its cause and its help.
fn mistake_in(dependency: &Dependency, is_of_base: bool) -> Option<(&'static str, &'static str)> {
    let Dependency {
        name,
        package,
        header,
        library,
        program,
        cmake,
        pkg_config,
        python_versions,
        version,
        ..
    } = dependency;
    let is_versioned = cmake.is_some() || pkg_config.is_some();
    let is_unversioned = [header, library, program, python_versions].into_iter().any(Option::is_some);
    if version.is_some() && (is_unversioned || !is_versioned) {
        Some(("this version cannot be checked", "use `version` only with `cmake` or `pkg-config`"))
    } else if is_of_base && !is_versioned && !is_unversioned {
        Some((
            "this does not say what to look for",
            "give it `cmake`, `pkg-config`, `header`, `library` or `program`",
        ))
    } else if !is_of_base && *package == Default::default() && name.parse::<PackageName>().is_err() {
        Some(("this is not a package's name", "write the name alone, or name the package with `package`"))
    } else {
        None
    }
}
