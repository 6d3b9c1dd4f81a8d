//! Variants: which tables a choice of them applies, and in what order.

use std::ops::Range;

use rocpack_core::{Diagnostic, codes};

use super::keys::{Recipe, Strings};
use super::sources::over_limit;
use super::tree::Value;
use super::{Manifest, is_plain_name, schema, suggest, tree};

/// Stands for no variant.
pub const DEFAULT: &str = "default";
const MAX_VARIANTS: usize = 1000;
const MAX_DEPTH: usize = 32;

pub fn label(names: &[String]) -> Option<String> {
    let names: Vec<_> = names.iter().map(String::as_str).filter(|name| *name != DEFAULT).collect();
    (!names.is_empty()).then(|| names.join("+"))
}

/// The `ship = false` that the applied variants end with, if they do.
pub fn forbids_packages(applied: &[&Value]) -> Option<Range<usize>> {
    let ship = applied.iter().rev().find_map(|variant| variant.get_ref().get("ship"))?;
    (ship.get_ref().as_bool() == Some(false)).then(|| ship.span())
}

impl Manifest {
    /// The label of the chosen variants, less the one that gives the packages their names.
    pub(super) fn mark(&self, names: &[String], applied: &[&Value]) -> Option<String> {
        let renames = |variant: &&&Value| {
            variant
                .get_ref()
                .get("release")
                .is_some_and(|release| release.get_ref().get("name-suffix").is_some())
        };
        let renamer = applied.iter().rfind(renames).map(|variant| std::ptr::from_ref(*variant));
        let is_renamer =
            |name: &&String| renamer.is_some() && self.variant(name).map(std::ptr::from_ref) == renamer;
        label(&names.iter().filter(|name| !is_renamer(name)).cloned().collect::<Vec<_>>())
    }

    fn variant(&self, name: &str) -> Option<&Value> {
        self.root.get_ref().get("variant")?.get_ref().get(name)
    }

    pub(super) fn variant_names(&self) -> impl Iterator<Item = &str> {
        self.root
            .get_ref()
            .get("variant")
            .into_iter()
            .flat_map(tree::entries)
            .map(|(name, _)| name.into_inner())
    }

    /// The tables of the named variants, each once, and after those that it inherits.
    pub(super) fn variants(&self, names: &[String]) -> Result<Vec<&Value>, Diagnostic> {
        let mut applied = vec![];
        names.iter().try_for_each(|name| self.apply(name, &mut vec![], &mut applied))?;
        Ok(applied)
    }

    fn apply<'a>(
        &'a self,
        name: &str,
        open: &mut Vec<String>,
        applied: &mut Vec<&'a Value>,
    ) -> Result<(), Diagnostic> {
        if name == DEFAULT {
            return Ok(());
        }
        let Some(variant) = self.variant(name) else {
            let unknown = Diagnostic::new(codes::UNKNOWN_VARIANT, format!("there is no variant `{name}`"));
            return Err(unknown.help(suggest(name, self.variant_names())));
        };
        if applied.iter().any(|other| std::ptr::eq(*other, variant)) {
            return Ok(());
        }
        if open.len() == MAX_DEPTH || open.iter().any(|other| other == name) {
            let cause = format!("variants inherit without end: {} -> {name}", open.join(" -> "));
            return Err(
                Diagnostic::new(codes::CYCLE, cause).help("move what they share into a variant of its own")
            );
        }
        open.push(name.to_owned());
        for parent in tree::strings(variant.get_ref().get("inherits")) {
            self.apply(parent.get_ref(), open, applied).map_err(|mistake| match mistake.place {
                None => mistake.at(self.sources.place(parent.span())),
                Some(_) => mistake,
            })?;
        }
        open.pop();
        applied.push(variant);
        Ok(())
    }

    /// Finds the mistakes in every variant, chosen or not.
    pub(super) fn check_variants(&self) -> Result<(), Diagnostic> {
        let all = self.table("variant");
        if self.variant_names().count() > MAX_VARIANTS {
            let many = over_limit(format!("a manifest can hold {MAX_VARIANTS} variants"));
            return Err(many.at(self.sources.place(all.span())));
        }
        for (name, variant) in tree::entries(&all) {
            if !is_plain_name(name.get_ref()) || name.get_ref().contains('+') || *name.get_ref() == DEFAULT {
                let mistake = self.sources.error(
                    name.span(),
                    codes::INVALID_NAME,
                    format!("`{name}` cannot name a variant"),
                );
                return Err(mistake.help("use letters, digits, `.`, `-` and `_`, and not `default`"));
            }
            self.expect_table(variant, &format!("[variant.{name}]"))?;
            let mut variant = variant.clone();
            tree::remove(&mut variant, "inherits")
                .map(|names| self.sources.deserialize::<Strings>(names))
                .transpose()?;
            tree::remove(&mut variant, "ship")
                .map(|ship| self.sources.deserialize::<bool>(ship))
                .transpose()?;
            self.sources.deserialize::<Recipe>(schema::take::<Recipe>(&mut variant))?;
            for (key, table) in tree::entries(&variant) {
                self.expect_table(table, &format!("[variant.{name}.{key}]"))?;
            }
            for (project, changes) in variant.get_ref().get("project").into_iter().flat_map(tree::entries) {
                self.expect_project(&project)?;
                self.expect_table(changes, &format!("[variant.{name}.project.{project}]"))?;
                self.sources.deserialize::<Recipe>(schema::take::<Recipe>(&mut changes.clone()))?;
            }
            self.variants(&[name.to_string()])?;
        }
        Ok(())
    }
}
