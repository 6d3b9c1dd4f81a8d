//! Paths of the build machine in scripts and settings, and Python's caches.

use super::{assert_findings, pack_and_move, tree};
use crate::support::{Root, Run};

/// `launcher FILE PYTHON` writes what pip does when the path of its Python is long or has a space.
const LAUNCHER: &str = r#"
    launcher() { printf '#!/bin/sh\nQQQexecQ "%s" "$0" "$@"\nQ QQQ\nprint("started")\n' "$2" | tr Q "'" >"$1"; chmod +x "$1"; }
"#;

#[test]
fn what_names_the_stage_works_once_installed() {
    let scratch = tree(&format!(
        r#"{LAUNCHER}
        ln -s /usr/bin/python3 bin/python; launcher bin/pip $PWD/bin/python
        echo right > share/data; echo "DATA = '$PWD/share/data'" > lib/where.py
        echo "export PYTHONPATH=$PWD/lib:/else$PWD/lib OTHER=${{PWD}}2/lib" > share/env.sh"#
    ));
    pack_and_move(&scratch, "").says("staged-interpreter").says("staged-path");
    let script = "dpkg -i out/*.deb; /opt/rocm/bin/pip; . /opt/rocm/share/env.sh; echo $PYTHONPATH $OTHER
        python3 -Bc 'import where; print(open(where.DATA).read())'";
    Root::sh(&scratch, script).says("started").says("right").says("/tree/lib /").says("/tree2/lib");
}

#[test]
fn a_path_of_the_build_machine_blocks_where_something_follows_it() {
    for script in [
        "launcher bin/x /home/ci/venv/bin/python",
        r#"printf '#!/bin/bash\nTOOL=/build/tool\nexec "$TOOL" "$@"\n' > bin/x; chmod +x bin/x"#,
        "echo '. /home/ci/env.sh' > share/setup.sh",
        "echo /home/ci/src > lib/editable.pth",
        "echo ExecStart=/build/daemon > lib/x.service",
        // An archive after the script forbids a repair.
        r#"printf '#!/bin/sh\nexec %s/share/data\n\0' $PWD > bin/x; chmod +x bin/x"#,
    ] {
        assert_findings(&tree(&format!("{LAUNCHER}{script}")), "tree", &["error host-path"]);
    }
    let sound =
        tree(&format!("{LAUNCHER}launcher bin/x /usr/bin/python3; launcher bin/y /opt/conda/bin/python"));
    assert_findings(&sound, "tree", &[]);
}

#[test]
fn python_uses_the_packed_caches() {
    let scratch = tree(
        "echo 'print(1)' | tee lib/fresh.py > lib/old.py
         /usr/bin/python3 -m compileall -q --invalidation-mode timestamp lib; echo 'print(\"edited\")' > lib/old.py",
    );
    let mut pack = scratch.rocpack("pack --tree tree --name demo --version 1 --format tgz");
    pack.env("SOURCE_DATE_EPOCH", "1600000000").succeeds().says("old.cpython").omits("fresh.cpython");
    let outcome = scratch.sh("tar xf out/*.tar.gz; cd lib; /usr/bin/python3 -vBc 'import fresh, old' 2>&1");
    outcome
        .says(".pyc matches")
        .says("edited")
        .says("bytecode is stale for 'old'")
        .omits("stale for 'fresh'");
    scratch.rocpack("check out").succeeds().omits("fresh.cpython");
}
