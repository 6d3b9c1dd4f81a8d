use super::{assert_findings, pack_and_move, tree};
use crate::support::{Run, Scratch};

fn modes(scratch: &Scratch, paths: &str) -> String {
    scratch.sh(&format!("cd moved; stat -c %a {paths} | xargs")).stdout.trim().to_owned()
}

#[test]
fn setuid_and_setgid_files_block() {
    for bit in ["u+s", "g+s"] {
        assert_findings(&tree(&format!("program bin/x; chmod {bit} bin/x")), "tree", &["error setuid"]);
    }
}

#[test]
fn only_root_can_write_what_is_packed() {
    let scratch = tree("touch lib/a lib/b; chmod 666 lib/a; chmod 664 lib/b; chmod 2775 lib");
    assert_findings(&scratch, "tree", &["warning world-writable"]);
    pack_and_move(&scratch, "").says("group-writable");
    assert_eq!(modes(&scratch, "lib lib/a lib/b"), "755 644 644");
}

#[test]
fn one_private_file_stays_private() {
    let scratch = tree("touch lib/private; chmod 600 lib/private");
    assert_findings(&scratch, "tree", &["warning unreadable-mode"]).says("lib/private (0600)");
    pack_and_move(&scratch, "");
    assert_eq!(modes(&scratch, "lib/private"), "600");
}

#[test]
fn a_tree_built_under_a_strict_umask_is_packed_for_everybody() {
    let scratch = tree("program bin/x; chmod -R go= .");
    assert_findings(&scratch, "tree", &["warning strict-umask"]);
    pack_and_move(&scratch, "");
    assert_eq!(modes(&scratch, "bin bin/x share/data"), "755 755 644");
}

#[test]
fn a_key_stays_private_under_a_strict_umask() {
    let scratch =
        tree("mkdir etc; touch etc/token etc/w.conf share/tls.key; chmod 400 etc/token; chmod -R go= .");
    pack_and_move(&scratch, "").says("unreadable-mode");
    assert_eq!(modes(&scratch, "etc/token share/tls.key etc/w.conf"), "400 600 644");
}

#[test]
fn a_checkout_and_credentials_ship_only_when_allowed() {
    let scratch = tree("mkdir .git; touch .git/config share/.env");
    scratch.rocpack("pack --tree tree --name demo --version 1").exits(1).says(".git\n").says("share/.env");
    pack_and_move(&scratch, "--allow private-file");
}

#[test]
fn a_file_in_a_home_folder_is_refused_unless_the_prefix_is_there() {
    let scratch = crate::support::Scratch::new();
    scratch.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(demo VERSION 1 LANGUAGES NONE)
        install(FILES CMakeLists.txt DESTINATION /home/builder/.cmake)",
    );
    scratch.rocpack("init").succeeds();
    scratch
        .rocpack("pack --format deb")
        .exits(1)
        .says("private-file")
        .says("/home/builder/.cmake/CMakeLists.txt");
    scratch.rocpack("pack --format deb --prefix /home/builder").succeeds();
}

#[test]
fn code_that_only_root_could_use_blocks() {
    for script in [
        "library lib/libx.so.1 libx.so.1; chmod 600 lib/libx.so.1",
        "mkdir -m 700 lib/plugins; library lib/plugins/p.so p.so",
        "program bin/x; chmod 700 bin/x",
    ] {
        assert_findings(&tree(script), "tree", &["error unusable-mode"]);
    }
    assert_findings(&tree("program bin/x; chmod 711 bin/x"), "tree", &[]);
    assert_findings(
        &tree("mkdir sbin; program sbin/x; chmod 700 sbin/x"),
        "tree",
        &["warning unreadable-mode"],
    );
}

#[test]
fn a_secret_is_known_by_its_contents_or_its_name() {
    let scratch = tree(
        "echo '-----BEGIN EC PRIVATE KEY-----' > share/server.pem; touch share/api-token.json lib/token.py
         chmod -R go= .",
    );
    pack_and_move(&scratch, "");
    assert_eq!(modes(&scratch, "share/server.pem share/api-token.json lib/token.py"), "600 600 644");
}
