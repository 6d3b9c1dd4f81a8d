//! A Debian library package's `symbols` and `shlibs` files (deb-symbols(5), deb-shlibs(5)), read as
//! dpkg-shlibdeps reads them.

use std::collections::{BTreeMap, HashSet};

use formats::model::{Format, Relation};

use crate::Spelled;

/// What a file takes from one library.
pub struct Imports<'a> {
    pub names: &'a HashSet<String>,
    pub versions: &'a [String],
}

/// The dependency that a package asks of the users of one of its libraries.
#[derive(Debug, Default)]
pub struct Template {
    /// The first is for every user, and each other one for the users of certain symbols. `#MINVER#` stands for
    /// the minimum version.
    texts: Vec<String>,
    symbols: Vec<Symbol>,
}

#[derive(Debug)]
struct Symbol {
    name: String,
    version: String,
    minimum: String,
    /// Indexes [`Template::texts`].
    text: usize,
}

impl Template {
    pub fn fixed(dependency: &str) -> Self {
        Self { texts: vec![dependency.to_owned()], symbols: vec![] }
    }

    pub fn from_symbols(file: &str, soname: &str) -> Option<Self> {
        let mut lines = file.lines();
        let mut template = Self::fixed(lines.find_map(|line| line.strip_prefix(soname)?.strip_prefix(' '))?);
        for line in lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '|', '*', '#'])) {
            if let Some(text) = line.strip_prefix('|') {
                template.texts.push(text.to_owned());
            } else if line.starts_with([' ', '\t']) {
                template.symbols.extend(Symbol::parse(line));
            }
        }
        Some(template)
    }

    pub fn from_shlibs(file: &str, soname: &str) -> Option<Self> {
        file.lines().find_map(|line| {
            let (library, rest) = line.trim().split_once(char::is_whitespace)?;
            let (abi, dependency) = rest.trim_start().split_once(char::is_whitespace)?;
            let spellings = [format!("{library}.so.{abi}"), format!("{library}-{abi}.so")];
            spellings.iter().any(|spelled| spelled == soname).then(|| Self::fixed(dependency))
        })
    }

    pub fn lists_symbols(&self) -> bool {
        !self.symbols.is_empty()
    }

    /// The dependencies of the files with these imports. With none, they are what every user gets.
    pub fn depends(&self, imports: &[Imports]) -> Vec<Relation> {
        let order = |a: &&str, b: &&str| Format::Deb.compare_versions(a, b);
        let general = self.symbols.iter().filter(|symbol| symbol.text == 0);
        let oldest = general.map(|symbol| symbol.minimum.as_str()).min_by(order);
        let mut minimums = BTreeMap::from([(0, oldest.unwrap_or("0"))]);
        for symbol in self.symbols.iter().filter(|symbol| imports.iter().any(|file| symbol.is_among(file))) {
            let minimum = minimums.entry(symbol.text).or_insert(&symbol.minimum);
            *minimum = std::cmp::max_by(*minimum, symbol.minimum.as_str(), order);
        }
        let texts = minimums.into_iter().filter_map(|(index, minimum)| {
            let bound = if minimum == "0" { String::new() } else { format!("(>= {minimum})") };
            Some(self.texts.get(index)?.replace("#MINVER#", &bound))
        });
        let parse = |text: String| -> Vec<_> {
            text.split(',').filter_map(|relation| Relation::parse(relation, Some(Format::Deb)).ok()).collect()
        };
        texts.flat_map(parse).collect()
    }
}

impl Symbol {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let (name, version) = words.next()?.rsplit_once('@')?;
        let minimum = words.next()?.to_owned();
        let text = words.next().map_or(Some(0), |index| index.parse().ok())?;
        Some(Self { name: name.to_owned(), version: version.to_owned(), minimum, text })
    }

    fn is_among(&self, imports: &Imports) -> bool {
        imports.names.contains(&self.name)
            && (self.version == "Base" || imports.versions.contains(&self.version))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    fn depends(template: &Template, names: &[&str], versions: &[&str]) -> String {
        let names = names.iter().map(ToString::to_string).collect();
        let versions = versions.iter().map(ToString::to_string).collect_vec();
        template.depends(&[Imports { names: &names, versions: &versions }]).iter().join(", ")
    }

    #[test]
    fn the_newest_used_symbol_sets_the_minimum() {
        let file = "libw.so.10 libw10 #MINVER#\n a@Base 9\nlibw.so.1 libw1 #MINVER#\n| libw1 (<< 3)\n\
                    * Build-Depends-Package: libw-dev\n a@Base 1.10\n b@W_1 1.9\n b@W_2 1:0.1\n p@Base 0 1\n\
                    libx.so.1 libx1 #MINVER#\n b@Base 5:1\n";
        let template = Template::from_symbols(file, "libw.so.1").unwrap();
        assert_eq!(depends(&template, &[], &[]), "libw1 (>= 1.9)");
        assert_eq!(depends(&template, &["a", "b"], &["W_1"]), "libw1 (>= 1.10)");
        assert_eq!(depends(&template, &["b", "p"], &["W_2"]), "libw1 (>= 1:0.1), libw1 (<< 3)");
    }

    #[test]
    fn shlibs_knows_both_forms_of_soname() {
        let file = "udeb: libw 1 libw1-udeb\nlibw 1\tlibw1 (>= 2) | libv1\nlibbfd 2.40 libb (>= 2.40), libb (<< 2.41)";
        let of = |soname| Some(depends(&Template::from_shlibs(file, soname)?, &[], &[]));
        assert_eq!(of("libw.so.1").unwrap(), "libw1 (>= 2) | libv1");
        assert_eq!(of("libbfd-2.40.so").unwrap(), "libb (>= 2.40), libb (<< 2.41)");
        assert_eq!(of("libw.so.2"), None);
    }

    proptest! {
        #[test]
        fn a_damaged_file_gives_only_legal_relations(rest in "( a@Base |#MINVER#|libw1|[ \n|,()>=01:~é]){0,24}") {
            let template = Template::from_symbols(&format!("libw.so.1 libw1 {rest}"), "libw.so.1").unwrap();
            for relation in depends(&template, &["a"], &[]).split(", ").filter(|text| !text.is_empty()) {
                prop_assert!(Relation::parse(relation, Some(Format::Deb)).is_ok());
            }
        }
    }
}
