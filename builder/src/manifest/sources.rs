//! The files of a manifest. Their texts are numbered as if they were one, so that a span tells its file too.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rocpack_core::error::{from_parser, suggest};
use rocpack_core::{Diagnostic, Place, codes, text_file};
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::file::File;
use super::keys::Strings;
use super::tree;
use super::tree::Value;

const MAX_FILES: usize = 64;
const MAX_DEPTH: usize = 32;
#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
}

const WHERE_KEYS_ARE: &str = "correct the value; `rocpack init --schema` says what each key takes";

impl Sources {
    /// Reads a manifest and all that it extends. Each document comes after those that it extends.
    pub fn read(path: &Path) -> Result<(Self, Vec<Value>), Diagnostic> {
        let (mut sources, mut documents) = (Self::default(), vec![]);
        sources.add(File::named(path)?, &mut vec![], &mut documents)?;
        Ok((sources, documents))
    }

    fn add(
        &mut self,
        file: File,
        open: &mut Vec<PathBuf>,
        documents: &mut Vec<Value>,
    ) -> Result<(), Diagnostic> {
        let start = self.files.last().map_or(0, |last| last.start + last.text.len() + 1);
        let folder = file.folder.clone();
        open.push(file.identity.clone());
        let position = self.files.len();
        self.files.push(File { start, ..file });
        let mut document = self.parse_last()?;

        let extends = tree::remove(&mut document, "extends");
        extends.clone().map(|names| self.deserialize::<Strings>(names)).transpose()?;
        for name in tree::strings(extends.as_ref()) {
            let at_name = |mistake: Diagnostic| mistake.at(self.place(name.span()));
            let file = File::extended(name.get_ref(), &folder).map_err(at_name)?;
            if open.contains(&file.identity) {
                let cycle = Diagnostic::new(codes::CYCLE, format!("`{name}` extends this manifest in turn"));
                return Err(at_name(cycle.help("move what they share into a manifest that both extend")));
            }
            if self.files.iter().any(|known| known.identity == file.identity) {
                continue;
            }
            if self.files.len() == MAX_FILES {
                return Err(at_name(over_limit(format!("a manifest can consist of {MAX_FILES} files"))));
            }
            self.add(file, open, documents)?;
        }
        open.pop();
        self.files[position].rank = documents.len();
        documents.push(document);
        Ok(())
    }

    fn parse_last(&self) -> Result<Value, Diagnostic> {
        let File { text, start, .. } = self.files.last().expect("a file was just added");
        let table = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            self.error(start + span.start..start + span.end, codes::MANIFEST_SYNTAX, error.message())
                .help(text_file::toml_advice(text, span.start))
        })?;
        self.adopt(Spanned::new(table.span(), DeValue::Table(table.into_inner())), *start, 0)
    }

    /// Moves the spans of a parsed value to where its file starts.
    fn adopt(&self, value: Value, start: usize, depth: usize) -> Result<Value, Diagnostic> {
        let shift = |span: Range<usize>| start + span.start..start + span.end;
        let span = shift(value.span());
        if depth > MAX_DEPTH {
            return Err(over_limit(format!("values can nest {MAX_DEPTH} deep")).at(self.place(span)));
        }
        let below = |value| self.adopt(value, start, depth + 1);
        let moved = match value.into_inner() {
            DeValue::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| {
                    Ok((Spanned::new(shift(key.span()), key.into_inner()), below(value)?))
                });
                DeValue::Table(entries.collect::<Result<_, Diagnostic>>()?)
            }
            DeValue::Array(items) => DeValue::Array(items.into_iter().map(below).collect::<Result<_, _>>()?),
            scalar => scalar,
        };
        Ok(Spanned::new(span, moved))
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.files.iter()
    }

    pub fn deserialize<T: DeserializeOwned>(&self, value: Value) -> Result<T, Diagnostic> {
        let whole = value.span();
        T::deserialize(value.into_deserializer()).map_err(|error: toml::de::Error| {
            let mistake = match advice(error.message()) {
                Some(help) => Diagnostic::new(codes::INVALID_VALUE, error.message()).help(help),
                None => from_parser(codes::INVALID_VALUE, error.message(), WHERE_KEYS_ARE),
            };
            mistake.at(self.place(error.span().unwrap_or(whole)))
        })
    }

    pub fn error(&self, span: Range<usize>, code: codes::Code, cause: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, cause).at(self.place(span))
    }

    /// The folder that a path written at `span` is relative to.
    pub fn folder(&self, span: Range<usize>) -> &Path {
        &self.file(&span).folder
    }

    /// Makes a path absolute: below `root`, or else below the folder of the manifest that holds it.
    pub fn anchor(&self, path: &mut Value, root: Option<&Path>) {
        if let Some(text) = path.get_ref().as_str() {
            let absolute: PathBuf =
                root.unwrap_or(self.folder(path.span())).join(text).components().collect();
            tree::set_text(path, absolute.to_string_lossy().into_owned());
        }
    }

    /// Higher for a manifest that overrides another.
    pub fn rank(&self, span: Range<usize>) -> usize {
        self.file(&span).rank
    }

    pub fn place(&self, span: Range<usize>) -> Place {
        let file = self.file(&span);
        Place::in_text(&file.name, file.text, span.start - file.start..span.end - file.start)
    }

    fn file(&self, span: &Range<usize>) -> &File {
        self.files.iter().rfind(|file| file.start <= span.start).expect("the first file starts at 0")
    }
}

/// What to write instead, for the mistakes that serde words in its own terms.
fn advice(message: &str) -> Option<String> {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let advice = match message.rsplit_once(", expected ")?.1 {
        _ if message.starts_with("unknown variant") => return Some(suggest(quoted.next()?, quoted)),
        "a string" | "path string" => "write one value, in quotes",
        "a sequence" => "write a list, in square brackets",
        "a boolean" => "write true or false, without quotes",
        "u32" | "u64" | "usize" => "write a whole number, without quotes",
        _ => return None,
    };
    Some(advice.to_owned())
}

pub fn over_limit(cause: String) -> Diagnostic {
    Diagnostic::new(codes::OVER_LIMIT, cause)
        .help("check that this is the file that you meant, and simplify it")
}
