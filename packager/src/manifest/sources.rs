//! The files of a manifest. Their texts are numbered as if they were one, so that a span tells its file too.

use std::ops::Range;
use std::path::{Path, PathBuf};

use components::diagnostic::Unadvised;
use components::{Diagnostic, Place};
use include_dir::{Dir, include_dir};
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::Strings;
use super::tree::{self, Value};
use super::{is_prefix, suggest};
use crate::error::{did_you_mean, from_parser};
use crate::text_file::{self, unreadable};

const MAX_FILES: usize = 64;
const MAX_DEPTH: usize = 32;
pub const DEFAULT_NAME: &str = "rocpack.toml";

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/manifests");

/// The embedded manifests, less the fragments (`_*.toml`) that they share.
pub fn embedded_names() -> impl Iterator<Item = &'static str> {
    let names = EMBEDDED.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml"));
    names.filter(|name| !name.starts_with('_'))
}

#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
}

struct File {
    /// As messages show it.
    name: String,
    /// The real path, or the name of an embedded manifest.
    identity: PathBuf,
    /// What its paths are relative to.
    folder: PathBuf,
    /// Parsed values borrow from it. It is small and read once, so it lives as long as the process.
    text: &'static str,
    start: usize,
    rank: usize,
}

const WHERE_KEYS_ARE: &str = "correct the value; `rocpack init --schema` says what each key takes";

impl Sources {
    /// Reads a manifest and all that it extends. Each document comes after those that it extends.
    pub fn read(path: &Path) -> Result<(Self, Vec<Value>), Diagnostic> {
        let (mut sources, mut documents) = (Self::default(), vec![]);
        let here = std::env::current_dir().map_err(|error| unreadable(Path::new("."), error))?;
        // A checkout has folders that are named like the embedded manifests.
        let in_folder = path.join(DEFAULT_NAME);
        let file = match path.to_str().and_then(|name| File::embedded(name, &here)) {
            _ if in_folder.is_file() => File::open(&in_folder)?,
            Some(embedded) if !path.is_file() => embedded,
            _ => File::open(path)?,
        };
        sources.add(file, &mut vec![], &mut documents)?;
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
                let cycle = Diagnostic::error("cycle", format!("`{name}` extends this manifest in turn"));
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
            self.error(start + span.start..start + span.end, "manifest-syntax", error.message())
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

    pub fn deserialize<T: DeserializeOwned>(&self, value: Value) -> Result<T, Diagnostic> {
        let whole = value.span();
        T::deserialize(value.into_deserializer()).map_err(|error: toml::de::Error| {
            let mistake = match advice(error.message()) {
                Some(help) => Diagnostic::error("invalid-value", error.message()).help(help),
                None => from_parser("invalid-value", error.message(), WHERE_KEYS_ARE),
            };
            mistake.at(self.place(error.span().unwrap_or(whole)))
        })
    }

    pub fn error(&self, span: Range<usize>, code: &str, cause: impl Into<String>) -> Unadvised {
        Diagnostic::error(code, cause).at(self.place(span))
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

impl File {
    fn extended(name: &str, folder: &Path) -> Result<Self, Diagnostic> {
        match Self::embedded(name.strip_suffix(".toml").unwrap_or(name), folder) {
            Some(embedded) if !name.ends_with(".toml") || !folder.join(name).exists() => Ok(embedded),
            None if !name.ends_with(".toml") => {
                let cause = format!("there is no embedded manifest `{name}`, and a path must end in .toml");
                Err(Diagnostic::error("no-manifest", cause).help(suggest(name, embedded_names())))
            }
            _ => Self::open(&folder.join(name)),
        }
    }

    fn embedded(name: &str, folder: &Path) -> Option<Self> {
        let text = EMBEDDED.get_file(format!("{name}.toml"))?.contents_utf8()?;
        let (identity, folder) = (name.into(), folder.to_owned());
        Some(Self { name: format!("{name} (embedded)"), identity, folder, text, start: 0, rank: 0 })
    }

    fn open(path: &Path) -> Result<Self, Diagnostic> {
        if !path.exists() || path.is_dir() || path.ends_with("CMakeLists.txt") {
            return Err(no_manifest(path));
        }
        let text = text_file::read(path)?.leak();
        let identity = std::fs::canonicalize(path).map_err(|error| unreadable(path, error))?;
        let folder = identity.parent().unwrap_or(&identity).to_owned();
        Ok(Self { name: path.display().to_string(), identity, folder, text, start: 0, rank: 0 })
    }
}

fn no_manifest(path: &Path) -> Diagnostic {
    let is_project = path.ends_with("CMakeLists.txt") || path.join("CMakeLists.txt").is_file();
    let help = match did_you_mean(&path.to_string_lossy(), embedded_names()) {
        _ if is_project && Path::new(DEFAULT_NAME).is_file() => {
            format!("that is a CMake project; leave it out to use the {DEFAULT_NAME} in this folder")
        }
        _ if !is_project && is_prefix(path) => {
            "that is an install tree; pack it with --tree, --name and --version, or run `rocpack init TREE`"
                .to_owned()
        }
        Some(guess) => guess,
        None => "name a manifest, or write one with `rocpack init PROJECT_OR_TREE`".to_owned(),
    };
    Diagnostic::error("no-manifest", format!("there is no manifest at {}", path.display())).help(help)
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
    Diagnostic::error("over-limit", cause).help("check that this is the file that you meant, and simplify it")
}
