//! Writes the CMake config, pkg-config file, modulefile and setup-env.sh of a project that ships none.
//!
//! It is pure: a tree goes in and texts come out. [`TemplateContext`] is what the tree offers, and each file is a template
//! over it. Every file finds the prefix from its own place, so all of them survive relocation.

mod context;
mod keys;

use components::scan::Tree;
use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use rocpack_core::{Diagnostic, Prefix, TreePath, codes};

pub use keys::{Kind, Spec};

use context::TemplateContext;

/// The project that the files describe.
pub struct StagedProject<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub summary: &'a str,
    pub prefix: &'a Prefix,
    /// Its files, by their installed paths.
    pub tree: &'a Tree,
}

#[derive(Clone, Debug)]
pub struct Generated {
    /// The installed path below `/`. The mode is 0644.
    pub path: TreePath,
    pub text: String,
}

/// The files that `spec` asks for, less those of a kind that the project ships itself.
pub fn files(spec: &Spec, project: &StagedProject) -> Result<Vec<Generated>, Diagnostic> {
    if spec.files.is_empty() {
        return Ok(vec![]);
    }
    let context = TemplateContext::of(spec, project)?;
    let kinds =
        Kind::ALL.into_iter().filter(|kind| spec.files.contains(kind) && !context.shipped.contains(kind));
    kinds
        .flat_map(|kind| templates(kind, &context))
        .map(|(path, template)| {
            let path = path.parse().map_err(|error| {
                Diagnostic::new(codes::BAD_GENERATE, format!("{error}"))
                    .help("give the names under `generate` without `..` or a leading slash")
            })?;
            Ok(Generated { path: project.prefix.below_root().join(&path), text: render(template, &context) })
        })
        .collect()
}

fn templates(
    kind: Kind,
    TemplateContext { name, version, .. }: &TemplateContext,
) -> Vec<(String, &'static str)> {
    // CMake looks for `<lower-case name>-config.cmake`, in a folder whose case does not matter.
    let config = format!("lib/cmake/{name}/{}-config", name.to_lowercase());
    match kind {
        Kind::Cmake => vec![
            (format!("{config}.cmake"), include_str!("templates/config.cmake.jinja")),
            (format!("{config}-version.cmake"), include_str!("templates/config-version.cmake.jinja")),
        ],
        Kind::PkgConfig => {
            vec![(format!("lib/pkgconfig/{name}.pc"), include_str!("templates/package.pc.jinja"))]
        }
        Kind::Modulefile => {
            vec![(format!("share/modulefiles/{name}/{version}"), include_str!("templates/module.tcl.jinja"))]
        }
        Kind::SetupEnv => {
            vec![(format!("share/{name}/setup-env.sh"), include_str!("templates/setup-env.sh.jinja"))]
        }
    }
}

fn render(template: &str, context: &TemplateContext) -> String {
    let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
    let mut environment = Environment::new();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.add_filter("backslashed", backslashed);
    environment.render_str(template, Serde(context)).expect("the embedded templates are valid")
}

/// Puts a backslash before each of the `special` characters.
fn backslashed(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
