//! A Markdown page, as the parts that the tests judge.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

use crate::support::checkout;

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    /// The code within sentences and tables.
    pub spans: Vec<String>,
    pub links: Vec<String>,
    pub headings: Vec<String>,
}

pub struct Block {
    /// Empty for an indented block.
    pub language: String,
    pub text: String,
}

impl Page {
    /// The pages at the top of the checkout, the manual, and those of the examples.
    pub fn all() -> Vec<Self> {
        let folders = [("", 1), ("docs", 1), ("examples", 2), ("fuzz", 1)];
        let entries =
            folders.into_iter().flat_map(|(name, depth)| WalkDir::new(checkout(name)).max_depth(depth));
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths.filter(|path| path.extension() == Some("md".as_ref())).map(|path| Self::read(&path)).collect()
    }

    pub fn read(path: &Path) -> Self {
        let source = fs_err::read_to_string(path).unwrap();
        let mut page = Self { path: path.to_owned(), ..Self::default() };
        let (mut language, mut text) = (String::new(), String::new());
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (language, text) = (name.into_string(), String::new());
                }
                Event::Start(Tag::CodeBlock(_) | Tag::Heading { .. }) => {
                    (language, text) = Default::default()
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(more) => text += &more,
                Event::Code(code) => {
                    text += &code;
                    page.spans.push(code.into_string());
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push(Block { language: language.clone(), text: text.clone() });
                }
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                _ => {}
            }
        }
        page
    }
}
