use serde_json::json;

use super::{item, widget_releases};
use crate::reading::samples;
use crate::support::{Run, Scratch};

#[test]
fn every_format_shows_its_run_paths_sonames_and_gpu_targets() {
    let scratch = widget_releases();
    for ending in ["-runtime.deb", ".rpm", ".tar.gz", ".sh"] {
        let package = format!("v2/Widget-2.0.0-Linux{ending}");
        let shown = scratch.rocpack(&format!("inspect {package} --json")).succeeds().json();
        assert_eq!(shown["sonames"], json!(["libwidget.so.2"]), "{package}");
        assert_eq!(shown["needed"], json!(["libc.so.6"]), "{package}");
        assert_eq!(item(&shown["files"], "path", ".hipfb")["gpu-targets"], json!(["gfx90a", "gfx1100"]));
        let run_path = json!({ "tag": "runpath", "entries": ["$ORIGIN/../lib", "$ORIGIN/../lib/v2"] });
        assert_eq!(item(&shown["files"], "path", "bin/count")["elf"]["run-path"], run_path);
    }
    (scratch.rocpack("inspect v2/Widget-2.0.0-Linux-runtime.deb -v").succeeds())
        .says("widget 2.0.0-3")
        .says("Widget Team <widget@example.org>")
        .says("depends  bash (>= 2)")
        .says("echo \"widget 2 is installed\"")
        .says("RUNPATH      $ORIGIN/../lib:$ORIGIN/../lib/v2")
        .says("GPU targets  gfx90a gfx1100")
        .says("/opt/widget-2/lib/libwidget.so.2 -> libwidget.so.2.0.0");
    scratch
        .rocpack("inspect v2/Widget-2.0.0-Linux.rpm --summary")
        .succeeds()
        .says("gfx1100")
        .omits("bin/count");
}

#[test]
fn modes_are_listed_as_dpkg_lists_them_and_hard_links_count_once() {
    let scratch = samples::tree();
    scratch.sh("cd root/opt/demo; chmod 4754 bin/demo; chmod 2644 nothing; chmod 1777 empty");
    samples::deb(&scratch, "zstd");
    let ours = scratch.sh(r#""$ROCPACK" inspect demo.deb | sed '1,/^Files/d' | cut -c4-12 | sort"#).stdout;
    assert_eq!(ours, scratch.sh("dpkg-deb -c demo.deb | sed 1d | cut -c2-10 | sort").stdout);

    let bytes =
        scratch.sh("find root -type f -printf '%i %s\n' | sort -u | awk '{ n += $2 } END { print n }'");
    let shown = scratch.rocpack("inspect demo.deb --json").succeeds().json();
    assert_eq!(shown["installed-size"].to_string(), bytes.stdout.trim());
    assert_eq!(item(&shown["files"], "path", "demo.conf")["config"], true);
}

#[test]
fn a_binary_larger_than_the_buffer_is_read_and_a_damaged_one_is_named() {
    let scratch = Scratch::new();
    scratch.sh(
        "echo 'const char large[20 << 20] = {1};' | cc -x c -shared - -o large.so -Wl,-soname,liblarge.so.3
        head -c 500 large.so > cut.so; tar -cf both.tar large.so cut.so",
    );
    let shown = scratch.rocpack("inspect both.tar --json").succeeds().json();
    assert_eq!(item(&shown["files"], "path", "large.so")["elf"]["soname"], "liblarge.so.3");
    assert!(item(&shown["files"], "path", "cut.so")["fault"].is_string());
    scratch.rocpack("inspect both.tar").env("TMPDIR", "missing").exits(1).says("TMPDIR");
    scratch.rocpack("inspect large.so").exits(1).says("not a package");
}

#[test]
fn a_package_cannot_drive_the_terminal() {
    let scratch = Scratch::new();
    scratch
        .sh(r"ln -s $'\e]0;title\a' link; tar -cf old.tar link; ln -sf $'\e[2J' link; tar -cf new.tar link");
    for (arguments, status) in [("inspect old.tar", 0), ("diff old.tar new.tar", 1)] {
        scratch
            .rocpack(arguments)
            .env("CLICOLOR_FORCE", "1")
            .exits(status)
            .says(r"\u{1b}]0;title")
            .omits("\x1b]");
    }
}
