//! A rocpack release as artifacts, and laid over a tarball.

use super::{files, sh};
use crate::support::{Run, Scratch};

const MANIFEST: &str = r#"
[[project]]
name = "widget"
version = "2.0.0"
tree = "stage"
split = true
replaces = ["lib/libwidget.so.*", "share/widget"]
"#;

fn with_widget() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rocpack.toml", MANIFEST);
    sh(&scratch, "library stage/lib/libwidget.so.2; program stage/bin/widget stage/lib/libwidget.so.2
        ln stage/bin/widget stage/bin/widget2; put stage/include/widget.h new; put stage/share/doc/widget/README");
    scratch
}

#[test]
fn a_release_becomes_artifacts_with_its_run_paths_set() {
    let scratch = with_widget();
    sh(&scratch, "$ROCPACK pack --format artifact
        for component in lib run dev doc; do therock artifact-flatten out/widget_${component}_generic.tar.zst -o $component; done
        therock artifact-flatten out/*.tar.zst -o all; all/bin/widget; [[ all/bin/widget -ef all/bin/widget2 ]]");
    assert_eq!(files(&scratch, "lib"), "lib/libwidget.so.2");
    assert_eq!(files(&scratch, "run"), "bin/widget bin/widget2");
    assert_eq!(files(&scratch, "dev"), "include/widget.h");
    assert_eq!(files(&scratch, "doc"), "share/doc/widget/README");
}

#[test]
fn a_release_over_a_tarball_wins_and_drops_what_it_replaces() {
    let scratch = with_widget();
    let old = "therock-dist-linux-gfx942-7.1.0.tar.gz";
    sh(&scratch, &format!("$ROCPACK pack --format tgz --out release
        put old/lib/libwidget.so.1; put old/include/widget.h old; put old/share/widget/data; put old/lib/libother.so
        mkdir old/twins; ln old/include/widget.h old/twins/a; ln old/include/widget.h old/twins/b
        tar -C old --sort=name -czf {old} .
        therock dist --base {old} --overlay release --family gfx942 --version 7.1.0+widget2
        mkdir new; tar -C new -xf out/*.tar.gz; new/bin/widget"));
    assert_eq!(
        files(&scratch, "new"),
        ".info/version bin/widget bin/widget2 include/widget.h lib/libother.so lib/libwidget.so.2 \
         share/doc/widget/README share/therock/dist_info.json twins/a twins/b"
    );
    assert_eq!([scratch.read("new/include/widget.h"), scratch.read("new/twins/b")], ["new\n", "old\n"]);

    let dist = |rest: &str| {
        scratch.rocpack(&format!("therock dist --base {old} --family gfx942 --version 7.1.0 {rest}"))
    };
    dist("--overlay release --out .").exits(2).says("would replace");
    dist("--overlay stage").exits(2).says("no release.json");
    sh(&scratch, "sed -i s/2.0.0/2.1.0/ rocpack.toml; $ROCPACK pack --format tgz --out release");
    dist("--overlay release").exits(2).says("several releases of widget");
}

#[test]
fn a_distribution_tarball_can_be_packed_as_a_tree() {
    let scratch = Scratch::new();
    let listing = sh(&scratch, "put $(artifact base_run_generic)/share/notes
        therock dist artifacts --family gfx942 --version 7.1.0 --out tarball
        $ROCPACK pack --tree tarball/*.tar.gz --name rocm --version 7.1.0 --format deb; dpkg-deb -c out/*.deb");
    listing.says("./opt/rocm/share/notes\n").says("./opt/rocm/.info/version\n");
}
