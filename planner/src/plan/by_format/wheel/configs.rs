//! CMake and pkg-config files, which often give a library one of the names that a wheel does not keep.

use std::collections::{HashMap, HashSet};

use components::scan::{Content, Tree, is_config};
use formats::model::wheel::prefix_folder;
use formats::model::{Body, Entry, EntryKind};
use formats::payload;
use itertools::Itertools;
use regex::bytes::{Captures, Regex, regex};
use rocpack_core::{Prefix, TreePath};
use rpath_fixer::relative_path;

use crate::wheel::{Names, Storage};

pub struct Configs<'a> {
    words: HashSet<&'a [u8]>,
    /// The soname for each name that always lies beside it.
    sonames: HashMap<&'a [u8], &'a str>,
}

fn word() -> &'static Regex {
    regex!(r#"(?-u)[^\s/";()]+"#)
}

impl<'a> Configs<'a> {
    pub fn of(tree: &'a Tree, names: &Names<'a>) -> Self {
        let texts = tree.iter().filter_map(|(_, entry)| match entry.content()? {
            Content::Text(text) => Some(text),
            _ => None,
        });
        let words: HashSet<_> =
            texts.flat_map(|text| word().find_iter(text)).map(|it| it.as_bytes()).collect();
        let named = tree.iter().map(|(path, _)| (path.file_name().as_bytes(), path));
        let soname = |path: &TreePath| match names.storage(path, || false) {
            Storage::Alias(stored) if stored.folder() == path.folder() => Some(stored.file_name()),
            _ => None,
        };
        let by_name = named.filter(|(name, _)| words.contains(name)).into_group_map().into_iter();
        let sonames = by_name
            .filter_map(|(name, paths)| Some((name, paths.into_iter().map(soname).all_equal_value().ok()??)));
        Self { sonames: sonames.collect(), words }
    }

    /// Has a config name libraries by their sonames, since its users may load those paths as well as link them.
    pub fn adapt(&self, member: &mut Entry, prefix: &Prefix) -> anyhow::Result<()> {
        if let EntryKind::File { body, .. } = &mut member.kind
            && is_config(member.path.file_name())
        {
            let respelled =
                |word: &Captures| self.sonames.get(&word[0]).map_or(&word[0], |it| it.as_bytes()).to_vec();
            let text = payload::read_whole(body)?;
            *body = Body::generated(relocated(&word().replace_all(&text, respelled), &member.path, prefix));
        }
        Ok(())
    }

    /// What lets a linker follow the name `alias`, if a config still needs that.
    pub fn linker_script(&self, alias: &TreePath, library: &TreePath) -> Option<Body> {
        let name = alias.file_name();
        let option = name.strip_suffix(".so").map(|stem| stem.replacen("lib", "-l", 1));
        let is_used = option.is_some_and(|option| self.words.contains(option.as_bytes()))
            || (self.words.contains(name.as_bytes()) && !self.sonames.contains_key(name.as_bytes()));
        is_used.then(|| {
            Body::generated(format!("INPUT(\"{}\")\n", relative_path(alias.folder(), library).display()))
        })
    }
}

/// The other formats keep a prefix such as `/usr` in a `.pc` file, but a wheel is never installed there.
fn relocated(text: &[u8], member: &TreePath, prefix: &Prefix) -> Vec<u8> {
    let relative = |line: &Captures| {
        let folder: TreePath = str::from_utf8(&line[2]).ok()?.parse().ok()?;
        let in_wheel = prefix_folder(prefix).join(&folder.strip_prefix(prefix.below_root())?);
        let way = relative_path(member.folder(), &in_wheel);
        Some([&line[1], format!("=${{pcfiledir}}/{}", way.display()).as_bytes()].concat())
    };
    let standard_variable = regex!(r"(?m-u)^(prefix|exec_prefix|libdir|includedir)=/(\S*)");
    standard_variable
        .replace_all(text, |line: &Captures| relative(line).unwrap_or(line[0].to_vec()))
        .into_owned()
}
