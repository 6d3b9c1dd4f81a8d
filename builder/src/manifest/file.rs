//! Finds the file that a manifest's name stands for, on disk or among the embedded ones.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use rocpack_core::error::{did_you_mean, suggest};
use rocpack_core::install_tree::is_prefix;
use rocpack_core::text_file::unreadable;
use rocpack_core::{Diagnostic, codes, text_file};

pub const DEFAULT_NAME: &str = "rocpack.toml";

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/manifests");

/// The embedded manifests, less the fragments (`_*.toml`) that they share.
pub fn embedded_names() -> impl Iterator<Item = &'static str> {
    let names = EMBEDDED.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml"));
    names.filter(|name| !name.starts_with('_'))
}

pub struct File {
    /// As messages show it.
    pub name: String,
    /// The real path, or the name of an embedded manifest.
    pub identity: PathBuf,
    /// What its paths are relative to.
    pub folder: PathBuf,
    /// Parsed values borrow from it. It is small and read once, so it lives as long as the process.
    pub text: &'static str,
    pub start: usize,
    pub rank: usize,
}

impl File {
    /// The manifest at `path`, the one in that folder, or the embedded one of that name.
    pub fn named(path: &Path) -> Result<Self, Diagnostic> {
        let here = std::env::current_dir().map_err(|error| unreadable(Path::new("."), error))?;
        // A checkout has folders that are named like the embedded manifests.
        let in_folder = path.join(DEFAULT_NAME);
        match path.to_str().and_then(|name| Self::embedded(name, &here)) {
            _ if in_folder.is_file() => Self::open(&in_folder),
            Some(embedded) if !path.is_file() => Ok(embedded),
            _ => Self::open(path),
        }
    }

    /// The manifest that an `extends` in `folder` means by `name`.
    pub fn extended(name: &str, folder: &Path) -> Result<Self, Diagnostic> {
        match Self::embedded(name.strip_suffix(".toml").unwrap_or(name), folder) {
            Some(embedded) if !name.ends_with(".toml") || !folder.join(name).exists() => Ok(embedded),
            None if !name.ends_with(".toml") => {
                let cause = format!("there is no embedded manifest `{name}`, and a path must end in .toml");
                Err(Diagnostic::new(codes::NO_MANIFEST, cause).help(suggest(name, embedded_names())))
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
    Diagnostic::new(codes::NO_MANIFEST, format!("there is no manifest at {}", path.display())).help(help)
}
