//! Reads a descriptor's TOML, keeping the order of its tables and the line of each mistake.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::text_file::OneOrMany;
use rocpack_core::{Diagnostic, Place, TreePath, codes, text_file};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::order::parents_first;
use super::{Basedir, Component, Descriptor, STANDARD_COMPONENTS};
use crate::glob::{Filter, Globs};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TopLevel {
    #[serde(default)]
    options: Options,
    /// Only its shape is checked here: a component's keys are told apart by the type of their values.
    #[serde(default, rename = "components")]
    _components: BTreeMap<String, BTreeMap<String, IgnoredAny>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    unmatched_include: OneOrMany,
    unmatched_exclude: OneOrMany,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BasedirTable {
    include: OneOrMany,
    exclude: OneOrMany,
    force_include: OneOrMany,
    default_patterns: Option<bool>,
    optional: Option<Optional>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true, false, or the names of operating systems")]
enum Optional {
    Everywhere(bool),
    On(OneOrMany),
}

impl Descriptor {
    pub fn load(path: &Path, artifact: &str) -> Result<Self> {
        let text = text_file::read(path).map_err(Refusal::usage)?;
        Reader { path, text: &text, artifact }.descriptor()
    }
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    artifact: &'a str,
}

impl Reader<'_> {
    fn descriptor(&self) -> Result<Descriptor> {
        let document = DeTable::parse(self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let advice = text_file::toml_advice(self.text, span.start);
            Refusal::usage(self.error(span, error.message().to_owned()).help(advice))
        })?;
        let document = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
        let Options { unmatched_include, unmatched_exclude } = self.convert::<TopLevel>(&document)?.options;
        let written = document.get_ref().get("components").map(in_file_order).unwrap_or_default();
        let components = written.iter().map(|(name, table)| self.component(name.get_ref(), table));
        let mut components = components.collect::<Result<Vec<_>>>()?;
        for (name, _) in STANDARD_COMPONENTS {
            if components.iter().all(|component| component.name != name) {
                components.push(Component::new(name));
            }
        }
        let must_be_claimed = Filter::new(&unmatched_include.into_vec(), &unmatched_exclude.into_vec())?;
        Ok(Descriptor { components: parents_first(components)?, must_be_claimed })
    }

    fn component(&self, name: &str, table: &Spanned<DeValue>) -> Result<Component> {
        let mut component = Component::new(name);
        for (key, value) in in_file_order(table) {
            if value.get_ref().is_table() {
                component.basedirs.push(self.basedir(name, &key, value)?);
            } else if *key.get_ref() == "extends" {
                component.extends = self.convert::<OneOrMany>(value)?.into_vec();
                component.place = Some(self.place(value.span()));
            } else {
                let cause = format!("unknown key `{}`: a component has only `extends`", key.get_ref());
                let help =
                    format!("patterns go in a stage folder's table: [components.{name}.\"PATH/stage\"]");
                return Err(Refusal::usage(self.error(key.span(), cause).help(help)));
            }
        }
        Ok(component)
    }

    fn basedir(&self, component: &str, key: &Spanned<&str>, table: &Spanned<DeValue>) -> Result<Basedir> {
        let path = key.get_ref().parse::<TreePath>();
        let path = path.map_err(|error| Refusal::usage(self.error(key.span(), error.to_string())))?;
        let table: BasedirTable = self.convert(table)?;
        let mut include = table.include.into_vec();
        if table.default_patterns != Some(false) {
            let standard = STANDARD_COMPONENTS.iter().filter(|(name, _)| *name == component);
            include.extend(standard.flat_map(|(_, globs)| *globs).map(|&glob| glob.to_owned()));
        }
        let kpack = [".kpm", "_*.kpack"].map(|end| format!(".kpack/{}_{component}{end}", self.artifact));
        let is_optional = table.optional.is_some_and(|optional| match optional {
            Optional::Everywhere(is_optional) => is_optional,
            Optional::On(systems) => systems.into_vec().iter().any(|name| name.eq_ignore_ascii_case("linux")),
        });
        Ok(Basedir {
            path,
            is_optional,
            place: self.place(key.span()),
            forced: Globs::new(table.force_include.into_vec().into_iter().chain(kpack))?,
            filter: Filter::new(&include, &table.exclude.into_vec())?,
        })
    }

    fn convert<T: DeserializeOwned>(&self, value: &Spanned<DeValue>) -> Result<T> {
        T::deserialize(ValueDeserializer::from(value.clone())).map_err(|error| self.toml_error(&error))
    }

    fn toml_error(&self, error: &toml::de::Error) -> anyhow::Error {
        Refusal::usage(self.error(error.span().unwrap_or_default(), error.message().to_owned()))
    }

    fn error(&self, span: Range<usize>, cause: String) -> Diagnostic {
        Diagnostic::new(codes::BAD_DESCRIPTOR, cause)
            .at(self.place(span))
            .help("docs/therock.md lists a descriptor's tables and keys")
    }

    fn place(&self, span: Range<usize>) -> Place {
        Place::in_text(self.path.display(), self.text, span)
    }
}

fn in_file_order<'a, 'i>(
    table: &'a Spanned<DeValue<'i>>,
) -> Vec<(Spanned<&'a str>, &'a Spanned<DeValue<'i>>)> {
    let entries = table.get_ref().as_table().into_iter().flatten();
    let mut entries: Vec<_> =
        entries.map(|(key, value)| (Spanned::new(key.span(), &**key.get_ref()), value)).collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}
