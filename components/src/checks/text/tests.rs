use proptest::prelude::*;
use rocpack_core::Prefix;

use crate::checks::{CheckedTree, PathMapping, Report, run};
use crate::scan::{Entry, Tree};

fn check(name: &str, text: &[u8]) -> Report {
    let entry = Entry::generated(name, text.to_vec());
    let tree = &Tree::from_iter([(format!("opt/rocm/lib/x/{name}").parse().unwrap(), entry)]);
    let prefix = &Prefix::default();
    let mappings = &[PathMapping { folder: "/my stage".into(), installed: prefix.below_root().clone() }];
    run(&CheckedTree {
        tree,
        base: &Tree::default(),
        prefix,
        mappings,
        build_folders: &[],
        setuid: &|_| false,
    })
}

fn repaired(name: &str, text: &[u8]) -> Option<Vec<u8>> {
    check(name, text).repairs.into_values().next()?.text
}

#[test]
fn only_the_path_changes_in_a_file_that_is_not_utf8() {
    let text = repaired("a.cmake", b"# \xe9\r\nset(a \"/my stage/lib/a b;/opt/rocm-7/x\")\r\n").unwrap();
    assert_eq!(text, b"# \xe9\r\nset(a \"${CMAKE_CURRENT_LIST_DIR}/../a b;/opt/rocm-7/x\")\r\n");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_repaired_file_needs_no_second_repair(
        name in r"a\.(pc|cmake)",
        text in r#"(set\(a |macro\(|Libs: |prefix=|/opt/rocm|/my stage|/lib|/\.\.|-L|\$\{a\}|\[=?\[|\]=?\]|[()"\\#;é/ \n]){0,16}"#,
    ) {
        if let Some(once) = repaired(&name, text.as_bytes()) {
            prop_assert_eq!(repaired(&name, &once), None, "{}", String::from_utf8_lossy(&once));
        }
    }
}
