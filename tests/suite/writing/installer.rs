//! The STGZ's shell header, under dash.

use super::*;

fn installer() -> Scratch {
    let scratch = small_tree();
    scratch.write("LICENSE", "Say 'yes' $(touch pwned) `touch pwned` \\n\n}\nexit 0\n");
    scratch.write(
        "rocpack.toml",
        "[[project]]\nname = 'kit'\nversion = '1.0'\ntree = 'tree'\nlicense-file = 'LICENSE'\n",
    );
    scratch.rocpack("pack --format stgz").succeeds();
    scratch.sh(&format!("cp -p {STGZ} kit.sh; [ -x kit.sh ]; basename {STGZ} .sh >subdir"));
    scratch
}

#[test]
fn it_installs_where_it_is_told_without_asking() {
    installer().sh(
        r#"dash kit.sh --prefix="$PWD/a b\n" --exclude-subdir --skip-license <&-; cmp tree/share/data 'a b\n/share/data'
        dash kit.sh --prefix=c --exclude-subdir --include-subdir <&-; cmp tree/share/data c/$(<subdir)/share/data
        dash kit.sh --prefix -d --skip-license <&-; cmp tree/share/data ./-d/share/data
        mkdir here; (cd here; busybox sh ../kit.sh --skip-license); cmp tree/share/data here/share/data"#,
    );
}

#[test]
fn it_shows_the_licence_as_text_and_takes_no_for_an_answer() {
    let scratch = installer();
    scratch
        .sh("if echo n | dash kit.sh --prefix=refused; then exit 1; fi; [ ! -e refused ]")
        .says("$(touch pwned) `touch pwned` \\n");
    scratch.command("dash").args(["kit.sh", "--prefix=silent"]).exits(1).says("--skip-license");
    scratch.sh("printf 'y\n\n' | dash kit.sh --prefix=accepted; ls accepted/$(<subdir)/share/data");
    scratch.sh("[[ ! -e pwned && ! -e silent ]]");
}

#[test]
fn folders_that_are_there_already_keep_their_links_and_modes() {
    installer().sh(
        "mkdir -p prefix/include elsewhere; chmod 700 prefix/include; ln -s ../elsewhere prefix/share
        dash kit.sh --prefix=prefix --skip-license
        cmp tree/share/data elsewhere/data; test $(stat -c %a prefix/include) = 700",
    );
}

#[test]
fn it_describes_itself_and_refuses_unknown_options() {
    let scratch = installer();
    scratch.sh("dash kit.sh --version").says("kit 1.0");
    scratch.sh("dash kit.sh --help").says("--include-subdir");
    scratch.command("dash").args(["kit.sh", "--prefx=/x"]).exits(2).says("unknown option --prefx");
}

#[test]
fn a_copy_cut_anywhere_fails_before_it_writes() {
    let accepted = installer().sh("size=$(stat -c %s kit.sh)
        for length in $(seq 12 97 4000) $((size / 2)) $((size - 1)); do
            head -c $length kit.sh >cut.sh
            dash cut.sh --prefix=target --skip-license &>/dev/null && echo $length
        done; [ ! -e target ]");
    assert_eq!(accepted.stdout, "");
}
