//! The command line.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgGroup, CommandFactory, Parser};
use rpath_fixer::{Tag, normalize};

const FILES: &str = "For files, as in patchelf";
const TREE: &str = "For a tree";
const MANUAL: &str = "For installing";

const OTHER_PATCHELF_FLAGS: [&str; 21] = [
    "--add-debug-tag",
    "--add-needed",
    "--build-resolution-cache",
    "--clear-execstack",
    "--clear-symbol-version",
    "--debug",
    "--interpreter",
    "--no-clobber-old-sections",
    "--no-default-lib",
    "--no-sort",
    "--page-size",
    "--print-execstack",
    "--print-interpreter",
    "--print-os-abi",
    "--remove-needed",
    "--rename-dynamic-symbols",
    "--replace-needed",
    "--set-execstack",
    "--set-interpreter",
    "--set-os-abi",
    "--set-soname",
];

/// Gives ELF files their run paths, without moving code or data.
#[derive(Debug, Parser)]
#[command(
    name = "rpath-fixer",
    version,
    args_override_self = true,
    override_usage = "rpath-fixer [--check] [OPTIONS] DIR\n       rpath-fixer --print-rpath | --set-rpath PATH | ... FILE...",
    after_help = "Exit status: 0 done, 1 a file failed or --check found a change, 2 wrong usage.",
    group = ArgGroup::new("edit").args(["set_rpath", "add_rpath", "remove_rpath", "shrink_rpath"]),
    group = ArgGroup::new("print").multiple(true).args(["print_rpath", "print_needed", "print_soname"]),
    group = ArgGroup::new("tree").multiple(true).conflicts_with_all(["edit", "print"])
        .args(["check", "json", "prefix", "base", "extra", "drop"]),
)]
pub struct Args {
    /// An install tree, or ELF files
    #[arg(required = true, value_name = "DIR_OR_FILE")]
    pub paths: Vec<PathBuf>,
    /// Write DT_RPATH, which beats LD_LIBRARY_PATH, instead of DT_RUNPATH
    #[arg(long)]
    force_rpath: bool,
    /// How many files to work on at once [default: all cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// List what would change, change nothing, and exit 1 if anything would
    #[arg(long, help_heading = TREE)]
    pub check: bool,
    /// Report as JSON
    #[arg(long, help_heading = TREE)]
    pub json: bool,
    /// Where the tree lives once installed [default: /opt/rocm]
    #[arg(long, value_name = "DIR", value_parser = absolute, help_heading = TREE)]
    pub prefix: Option<PathBuf>,
    /// Another tree for the same prefix, whose libraries this one needs
    #[arg(long, value_name = "DIR", value_parser = folder, help_heading = TREE)]
    pub base: Option<PathBuf>,
    /// Add a folder below the prefix, or an entry that starts with $ORIGIN or /, to every file
    #[arg(long, value_name = "ENTRY", value_delimiter = ':', help_heading = TREE)]
    pub extra: Vec<String>,
    /// Drop entries that lead into this build or source folder, even if they supply a library
    #[arg(long, value_name = "DIR", value_parser = absolute, help_heading = TREE)]
    pub drop: Vec<PathBuf>,

    /// Replace the run path; @FILE reads it from a file
    #[arg(long, value_name = "PATH", value_parser = text_or_file, help_heading = FILES)]
    pub set_rpath: Option<String>,
    /// Append to the run path; @FILE reads it from a file
    #[arg(long, value_name = "PATH", value_parser = text_or_file, help_heading = FILES)]
    pub add_rpath: Option<String>,
    /// Remove the run path
    #[arg(long, help_heading = FILES)]
    pub remove_rpath: bool,
    /// Drop absolute entries that supply no needed library
    #[arg(long, help_heading = FILES)]
    pub shrink_rpath: bool,
    /// With --shrink-rpath, also drop absolute entries that start with none of these
    #[arg(long, value_name = "A:B", value_parser = text_or_file, requires = "shrink_rpath", help_heading = FILES)]
    pub allowed_rpath_prefixes: Option<String>,
    /// Write the result here, and leave the file as it is
    #[arg(long, value_name = "FILE", requires = "edit", help_heading = FILES)]
    pub output: Option<PathBuf>,
    /// Print the run path
    #[arg(long, help_heading = FILES)]
    pub print_rpath: bool,
    /// Print the needed libraries
    #[arg(long, help_heading = FILES)]
    pub print_needed: bool,
    /// Print the soname
    #[arg(long, help_heading = FILES)]
    pub print_soname: bool,

    /// Print the man page
    #[arg(long, exclusive = true, help_heading = MANUAL)]
    pub man: bool,
    /// Print a completion script for a shell
    #[arg(long, exclusive = true, value_name = "SHELL", help_heading = MANUAL)]
    pub completions: Option<clap_complete::Shell>,
}

impl Args {
    pub fn from_command_line() -> Result<Self, clap::Error> {
        let args = Self::try_parse().map_err(name_patchelf_flag)?;
        match args.mistake() {
            Some(mistake) => Err(Self::command().error(ErrorKind::InvalidValue, mistake)),
            None => Ok(args),
        }
    }

    pub fn edits_files(&self) -> bool {
        self.set_rpath.is_some() || self.add_rpath.is_some() || self.remove_rpath || self.shrink_rpath
    }

    pub fn names_files(&self) -> bool {
        self.edits_files() || self.print_rpath || self.print_needed || self.print_soname
    }

    pub fn tag(&self) -> Tag {
        if self.force_rpath { Tag::Rpath } else { Tag::Runpath }
    }

    fn mistake(&self) -> Option<String> {
        let (first, is_one) = (self.paths.first()?, self.paths.len() == 1);
        if self.names_files() {
            (self.output.is_some() && !is_one).then(|| "--output takes one input file".into())
        } else if first.is_file() {
            Some(format!("{} is a file: say what to do with it, such as --print-rpath", first.display()))
        } else if !first.is_dir() {
            Some(format!("{}: no such folder", first.display()))
        } else {
            (!is_one).then(|| {
                "name one tree at a time, because its top folder is taken as the install prefix".into()
            })
        }
    }
}

fn name_patchelf_flag(error: clap::Error) -> clap::Error {
    match error.get(ContextKind::InvalidArg).map(ToString::to_string) {
        Some(flag) if OTHER_PATCHELF_FLAGS.contains(&flag.as_str()) => Args::command().error(
            ErrorKind::UnknownArgument,
            format!("{flag} is a patchelf flag that rpath-fixer does not have; it edits run paths only"),
        ),
        _ => error,
    }
}

fn absolute(text: &str) -> io::Result<PathBuf> {
    std::path::absolute(text).map(normalize)
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("no such folder")
}

/// What an editor adds around a line is no part of a folder's name.
fn text_or_file(argument: &str) -> io::Result<String> {
    let Some(path) = argument.strip_prefix('@') else { return Ok(argument.to_owned()) };
    let text = fs_err::read_to_string(path)?;
    let line = text.trim_start_matches('\u{feff}').trim_matches(['\r', '\n']);
    if line.contains('\n') {
        return Err(io::Error::other(
            "the file has several lines; put the entries on one line, separated by colons",
        ));
    }
    Ok(line.to_owned())
}
