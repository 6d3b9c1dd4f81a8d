//! What variables and program names mean at a place in the manifest.

use std::cell::RefCell;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use rocpack_core::{Diagnostic, Prefix, codes, process};
use toml::de::DeValue;

use super::expand::{Mistake, Variable, expand};
use super::sources::Sources;
use super::tree::Value;
use super::{Folders, Selection, Version, tree};

/// Where ROCm keeps programs.
pub const PROGRAM_FOLDERS: [&str; 3] = ["bin", "lib/llvm/bin", "llvm/bin"];

/// The variable from which ROCm's CMake files take its patch number.
pub const PATCH_VARIABLE: &str = "ROCM_LIBPATCH_VERSION";

/// The keys whose commands also run at a moved prefix, so that verification expands `${prefix}` in them.
const AFTER_INSTALL: [&str; 2] = ["smoke", "check"];

pub struct Scope<'a> {
    pub sources: &'a Sources,
    selection: &'a Selection,
    pub project: Option<ProjectScope<'a>>,
    /// What the manifest names and this machine lacks. Resolving goes on without it, so that one run lists all.
    pub absent: RefCell<Vec<Diagnostic>>,
}

pub struct ProjectScope<'a> {
    pub prefix: &'a Prefix,
    /// That of `rocm-version`, which outranks the environment's.
    pub patch_number: Option<String>,
    pub source: &'a Path,
    pub folders: &'a Folders,
    /// The sysroot is made later, so the base stands in for it.
    pub base: Option<&'a Path>,
    pub search_path: Option<OsString>,
    /// The C++ compiler, once it is known.
    pub compiler: Option<String>,
}

impl<'a> Scope<'a> {
    pub fn outside_projects(sources: &'a Sources, selection: &'a Selection) -> Self {
        Self { sources, selection, project: None, absent: RefCell::default() }
    }

    pub fn project(&self) -> &ProjectScope<'a> {
        self.project.as_ref().expect("build keys are read within a project")
    }

    pub fn project_mut(&mut self) -> &mut ProjectScope<'a> {
        self.project.as_mut().expect("build keys are read within a project")
    }

    pub fn note_absent(&self, finding: Diagnostic) {
        self.absent.borrow_mut().push(finding);
    }

    /// What was found of the program that is named at `span`, or else nothing, with its absence noted.
    pub fn tool<T>(&self, found: Result<T, Mistake>, span: Range<usize>) -> Option<T> {
        let note = |Mistake { cause, help }| {
            self.note_absent(self.sources.error(span, codes::MISSING_TOOL, cause).help(help))
        };
        found.map_err(note).ok()
    }

    /// Expands every string, and drops the keys and list items that expand to nothing.
    pub fn expand(&self, value: &mut Value) -> Result<(), Diagnostic> {
        self.expand_or_drop(value, false).map(drop)
    }

    /// Takes a key out of `table` and expands it, ahead of the keys that depend on it.
    pub fn take(&self, table: &mut Value, key: &str) -> Result<Option<Value>, Diagnostic> {
        let Some(mut value) = tree::remove(table, key) else { return Ok(None) };
        Ok(self.expand_or_drop(&mut value, false)?.then_some(value))
    }

    /// Returns whether the value is to be kept.
    fn expand_or_drop(&self, value: &mut Value, after_install: bool) -> Result<bool, Diagnostic> {
        let span = value.span();
        match value.get_mut() {
            DeValue::String(text) if text.contains("${") => {
                let expanded = expand(text, &|variable| match variable {
                    Variable::Prefix if after_install => Ok(Some("${prefix}".to_owned())),
                    _ => self.lookup(variable, span.clone()),
                });
                let at_value = |Mistake { cause, help }| {
                    self.sources.error(span.clone(), codes::VARIABLE, cause).help(help)
                };
                *text = expanded.map_err(at_value)?.into();
                return Ok(!text.is_empty());
            }
            DeValue::Array(items) => {
                for mut item in std::mem::take(items) {
                    if self.expand_or_drop(&mut item, after_install)? {
                        items.push(item);
                    }
                }
            }
            DeValue::Table(table) => {
                for (key, mut value) in std::mem::take(table) {
                    let after_install = after_install || AFTER_INSTALL.contains(&key.get_ref().as_ref());
                    if self.expand_or_drop(&mut value, after_install)? {
                        table.insert(key, value);
                    }
                }
            }
            _ => {}
        }
        Ok(true)
    }

    fn lookup(&self, variable: Variable<'_>, span: Range<usize>) -> Result<Option<String>, Mistake> {
        let too_early = || Mistake {
            cause: "this variable is not known yet when this key is read".to_owned(),
            help: "use ${env:NAME} or ${source-root} here, or write the value out".to_owned(),
        };
        let project = || self.project.as_ref().ok_or_else(too_early);
        let path = match variable {
            Variable::Env(name) => {
                let own = self
                    .project
                    .as_ref()
                    .filter(|_| name == PATCH_VARIABLE)
                    .and_then(|it| it.patch_number.clone());
                return Ok(own.or_else(|| std::env::var(name).ok()));
            }
            Variable::Prefix => return Ok(Some(project()?.prefix.to_string())),
            Variable::SourceRoot => {
                self.selection.source_root.as_deref().unwrap_or(self.sources.folder(span)).into()
            }
            Variable::Source => project()?.source.into(),
            Variable::Build => project()?.folders.build(),
            Variable::Base => project()?.folders.sysroot(),
            Variable::Which(name) => self.tool(project()?.which(name), span).unwrap_or(name.into()),
            Variable::CompilerFile(name) => {
                let compiler = project()?.compiler.as_ref().ok_or_else(too_early)?;
                self.tool(project()?.compiler_file(compiler, name), span).unwrap_or(name.into())
            }
            Variable::SourceFile(names) => {
                let source = project()?.source;
                let mut files = names.split('|').map(|name| source.join(name.trim()));
                files.find(|file| file.is_file()).unwrap_or_default()
            }
            Variable::PythonVersion(name) => return Ok(self.tool(project()?.python_version(name), span)),
        };
        Ok(Some(path.to_string_lossy().into_owned()))
    }
}

impl ProjectScope<'_> {
    /// Finds a program as the build will: in the base, then on PATH.
    pub fn which(&self, name: &str) -> Result<PathBuf, Mistake> {
        let in_base = self.base.into_iter().flat_map(|base| PROGRAM_FOLDERS.map(|folder| base.join(folder)));
        let path =
            std::env::join_paths(in_base.chain(self.search_path.iter().flat_map(std::env::split_paths)));
        let found = which::which_in(self.in_base(Path::new(name)), path.ok(), self.source);
        found.map(|program| self.in_sysroot(&program)).map_err(|_| Mistake {
            cause: format!("there is no program `{name}`"),
            help: "install it, add its folder to PATH, or name the ROCm that has it with --base".to_owned(),
        })
    }

    fn compiler_file(&self, compiler: &str, name: &str) -> Result<PathBuf, Mistake> {
        let mut command = Command::new(self.in_base(&self.which(compiler)?));
        let printed = process::output(command.arg(format!("-print-file-name={name}"))).unwrap_or_default();
        // A compiler that lacks the file prints the bare name.
        let path = PathBuf::from(String::from_utf8_lossy(&printed).trim());
        match path.canonicalize() {
            Ok(real) if path.is_absolute() => Ok(self.in_sysroot(&real)),
            _ => Err(Mistake {
                cause: format!("the compiler {compiler} has no file `{name}`"),
                help: "check the name, and install the compiler's package that holds it".to_owned(),
            }),
        }
    }

    fn python_version(&self, name: &str) -> Result<String, Mistake> {
        let mut command = Command::new(self.in_base(&self.which(name)?));
        command.args(["-S", "-c", "import sys; print('%d.%d' % sys.version_info[:2])"]);
        let printed = process::output(&mut command).unwrap_or_default();
        let version = Version::leading(&String::from_utf8_lossy(&printed));
        version.map(|version| version.to_string()).ok_or_else(|| Mistake {
            cause: format!("`{name}` does not tell its Python version"),
            help: format!("check that `{name} --version` works"),
        })
    }

    fn in_base(&self, path: &Path) -> PathBuf {
        match (self.base, path.strip_prefix(self.folders.sysroot())) {
            (Some(base), Ok(below)) => base.join(below),
            _ => path.to_owned(),
        }
    }

    fn in_sysroot(&self, path: &Path) -> PathBuf {
        let below = self.base.and_then(|base| path.strip_prefix(base).ok());
        below.map_or_else(|| path.to_owned(), |below| self.folders.sysroot().join(below))
    }
}
