//! The embedded table of libraries.

use std::sync::LazyLock;

use components::deps::LibraryTable;

pub static LIBRARIES: LazyLock<LibraryTable> = LazyLock::new(|| {
    toml::from_str(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/manifests/tables/libraries.toml")))
        .expect("the embedded table of libraries is valid")
});

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::model::{Format, Relation};
    use crate::plan::{Distro, Spelled};

    #[test]
    fn every_entry_is_legal_and_listed_once() {
        for library in &LIBRARIES.system {
            Relation::parse(&library.deb, Some(Format::Deb)).unwrap();
            for name in &library.missing_from {
                assert!(
                    Distro::all().any(|distro| [distro.name(), distro.family()].contains(&name.as_str())),
                    "{name}"
                );
            }
        }
        assert_eq!(LIBRARIES.system.iter().flat_map(|library| &library.sonames).duplicates().next(), None);
    }

    #[test]
    fn the_newest_symbol_version_sets_the_minimum() {
        let minimum = |soname, versions: &[&'static str]| {
            LIBRARIES.system(soname).unwrap().minimum(versions.iter().copied())
        };
        assert_eq!(minimum("libm.so.6", &["GLIBC_2.4", "GLIBC_2.29", "GLIBC_PRIVATE"]), Some("2.29"));
        assert_eq!(minimum("libstdc++.so.6", &["GLIBCXX_3.4.24", "CXXABI_1.3.9"]), Some("7"));
        assert_eq!(minimum("libgcc_s.so.1", &["GCC_3.0", "GCC_12.0.0"]), Some("12"));
        assert_eq!(minimum("libz.so.1", &[]), None);
    }
}
