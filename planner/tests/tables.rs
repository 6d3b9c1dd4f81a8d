//! The table of libraries agrees with the table of distributions, and with Debian.

use components::tables::LIBRARIES;
use formats::distro::Distro;
use formats::model::{Format, Relation};
use itertools::Itertools;
use rocpack_planner::Spelled;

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
    for names in LIBRARIES.development.iter().filter_map(|package| package.deb.as_ref()) {
        Relation::parse(names, Some(Format::Deb)).unwrap();
    }
    assert!(Distro::all().all(|distro| !distro.pythons.is_empty()));
    let in_therock = LIBRARIES.therock.iter().flat_map(|package| &package.holds).sorted();
    // TheRock does not build these, or its package is unconfirmed. Users get `base-library-unknown` for them.
    let unmapped = ["hipsparselt", "hiptensor", "migraphx", "rocalution", "rocm-debug-agent", "rocprofiler"];
    let classic =
        LIBRARIES.rocm.iter().map(|package| &package.deb).filter(|name| !unmapped.contains(&name.as_str()));
    assert_eq!(in_therock.collect_vec(), classic.sorted().collect_vec());
    assert_eq!(LIBRARIES.system.iter().flat_map(|library| &library.sonames).duplicates().next(), None);
}

#[test]
fn no_minimum_is_below_that_of_debians_symbols_file() {
    for package in ["libc6", "libgcc-s1", "libstdc++6"] {
        let library = LIBRARIES.system.iter().find(|library| library.deb == package).unwrap();
        let script = r#"dpkg-query --control-show "$0:$(dpkg --print-architecture)" symbols"#;
        let file =
            rocpack_core::process::output(std::process::Command::new("sh").args(["-c", script, package]));
        let file = String::from_utf8(file.unwrap()).unwrap();
        // Each symbol version is listed as a symbol of its own.
        let entries = file.lines().filter_map(|line| line.trim().split(' ').collect_tuple());
        let versions = entries.filter_map(|(symbol, theirs)| {
            symbol.split_once('@').filter(|(name, version)| name == version).map(|(name, _)| (name, theirs))
        });
        let versions = versions.collect_vec();
        assert!(versions.len() > 10, "{package}");
        for (version, theirs) in versions {
            let ours = library.minimum([version]).unwrap_or("0");
            assert!(Format::Deb.compare_versions(ours, theirs).is_ge(), "{version}: {ours} < {theirs}");
        }
    }
}

#[test]
fn the_newest_symbol_version_sets_the_minimum() {
    let minimum = |soname, versions: &[&'static str]| {
        LIBRARIES.system(soname).unwrap().minimum(versions.iter().copied())
    };
    assert_eq!(minimum("libm.so.6", &["GLIBC_2.4", "GLIBC_2.29", "GLIBC_PRIVATE"]), Some("2.29"));
    assert_eq!(minimum("libstdc++.so.6", &["GLIBCXX_3.4.12", "CXXABI_1.3.2"]), Some("4.4"));
    assert_eq!(minimum("libgcc_s.so.1", &["GCC_3.0", "GCC_12.0.0"]), Some("12"));
    assert_eq!(minimum("libz.so.1", &[]), None);
}
