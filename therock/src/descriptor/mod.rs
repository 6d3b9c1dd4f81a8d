//! An artifact's descriptor: which files of which stage folders each component takes.

mod order;
mod read;

use rocpack_core::{Place, TreePath};

use super::glob::{Filter, Globs};

/// The components that always exist, with their default includes. Each extends the one before.
pub const STANDARD_COMPONENTS: [(&str, &[&str]); 6] = [
    ("lib", &["**/*.dll", "**/*.dylib", "**/*.dylib.*", "**/*.so", "**/*.so.*"]),
    ("run", &[]),
    ("dbg", &[".build-id/**/*.debug"]),
    (
        "dev",
        &["**/*.a", "**/*.lib", "**/cmake/**", "**/include/**", "**/share/modulefiles/**", "**/pkgconfig/**"],
    ),
    ("doc", &["**/share/doc/**"]),
    ("test", &[]),
];

pub struct Descriptor {
    /// Each after those that it extends.
    pub components: Vec<Component>,
    /// Accepts the files that must not be left over.
    pub must_be_claimed: Filter,
}

pub struct Component {
    pub name: String,
    /// It passes over the paths that these have taken.
    pub extends: Vec<String>,
    /// In the order of the file.
    pub basedirs: Vec<Basedir>,
    /// Of `extends`, if the file has it.
    place: Option<Place>,
}

pub struct Basedir {
    pub path: TreePath,
    pub is_optional: bool,
    pub place: Place,
    forced: Globs,
    filter: Filter,
}

impl Basedir {
    pub fn accepts(&self, path: &TreePath) -> bool {
        self.forced.matches(path) || self.filter.accepts(path)
    }
}

impl Component {
    fn new(name: &str) -> Self {
        let parent =
            STANDARD_COMPONENTS.windows(2).find(|pair| pair[1].0 == name).map(|pair| pair[0].0.to_owned());
        Self { name: name.to_owned(), extends: parent.into_iter().collect(), basedirs: vec![], place: None }
    }
}
