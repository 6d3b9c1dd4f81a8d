//! Paths in CMake and pkg-config files. The repairs are judged by CMake and pkg-config, after a move.

use super::{assert_findings, pack_and_move, tree};
use crate::support::Scratch;

const CONFIG: &str = "tree/lib/cmake/demo/demo-config.cmake";

/// `@STAGE@` stands for the tree's absolute path.
fn with(path: &str, text: &str) -> Scratch {
    let scratch =
        tree("mkdir include; echo '#define DEMO 0' > include/demo.h; library lib/libdemo.so libdemo.so");
    scratch.write(path, text.replace("@STAGE@", scratch.path("tree").to_str().unwrap()));
    scratch
}

#[test]
fn pkg_config_finds_the_files_wherever_they_are() {
    for text in [
        "prefix=@STAGE@\nlibdir=${prefix}/lib\n",
        "prefix=${pcfiledir}/../..\nlibdir=@STAGE@/lib\n",
        "\u{feff}# Made for /opt/rocm\r\nprefix = /opt/rocm\r\nlibdir=/opt/rocm/lib/\r\n",
    ] {
        let fields =
            "Name: demo\nDescription: d\nVersion: 1\nLibs: -L${libdir} -ldemo\nCflags: -I/opt/rocm/include\n";
        let scratch = with("tree/lib/pkgconfig/demo.pc", &format!("{text}{fields}"));
        scratch.write("main.c", "#include <demo.h>\nint f(void);\nint main(void) { return f() + DEMO; }\n");
        pack_and_move(&scratch, "--format tgz").says("absolute-path");
        scratch.sh("cc main.c $(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags --libs demo)");
    }
}

#[test]
fn quoted_flags_survive_a_move_to_a_folder_with_a_space() {
    let scratch = with(
        "tree/lib/pkgconfig/demo.pc",
        r#"prefix="/opt/rocm"
           libdir="${prefix}/lib"
           Name: demo
           Description: d
           Version: 1
           Libs: -L"${libdir}" -ldemo
           Cflags: '-I/opt/rocm/include' -DNAME=\"${libdir}\" "-DSUM=1 + 2""#,
    );
    scratch
        .write("main.c", "#include <demo.h>\nint f(void);\nint main(void) { return f() + SUM + *NAME; }\n");
    pack_and_move(&scratch, "--format tgz");
    scratch.sh(r#"mv moved 'a b'; eval "cc main.c $(PKG_CONFIG_PATH="$PWD/a b/lib/pkgconfig" pkg-config --cflags --libs demo)""#);
}

#[test]
fn a_pc_file_that_names_another_machine_blocks() {
    for (text, line) in
        [("prefix=/home/ci/stage\n", 1), ("prefix=${pcfiledir}/../..\nlibdir=/__w/stage/lib\n", 2)]
    {
        let scratch = with("tree/lib/pkgconfig/demo.pc", text);
        assert_findings(&scratch, "tree", &["error host-path"])
            .says(&format!("lib/pkgconfig/demo.pc:{line}"));
    }
}

#[test]
fn cmake_builds_against_the_moved_prefix() {
    let scratch = with(
        CONFIG,
        r#"add_library(demo::demo SHARED IMPORTED)
           set_target_properties(demo::demo PROPERTIES IMPORTED_LOCATION "@STAGE@/lib/libdemo.so"
             INTERFACE_INCLUDE_DIRECTORIES "$<$<BOOL:1>:/opt/rocm/include>;/opt/rocm/share")
           set(demo_DATA /opt/rocm/share/${name})
           macro(demo_tool)
             set(tool "@STAGE@/bin/tool")
           endmacro()
           find_program(other NAMES other PATHS /opt/rocm/bin)"#,
    );
    scratch.write("main.c", "#include <demo.h>\nint f(void);\nint main(void) { return f() + DEMO; }\n");
    scratch.write(
        "CMakeLists.txt",
        r#"cmake_minimum_required(VERSION 3.16)
           project(user C)
           set(name data)
           find_package(demo REQUIRED)
           file(READ "${demo_DATA}" data)
           add_executable(main main.c)
           target_link_libraries(main demo::demo)"#,
    );
    pack_and_move(&scratch, "--format tgz");
    scratch.sh(
        "mv moved 'else where'; cmake -B b -DCMAKE_PREFIX_PATH=\"$PWD/else where\"; cmake --build b; b/main",
    );
    let config = scratch.read(&CONFIG.replace("tree", "else where"));
    assert!(
        config.contains(r#"set(tool "/opt/rocm/bin/tool")"#) && config.contains("PATHS /opt/rocm/bin)"),
        "{config}"
    );
}

#[test]
fn a_cmake_path_is_judged_by_what_becomes_of_it() {
    let linking = |library: &str| {
        format!("\nset_target_properties(d PROPERTIES\n  INTERFACE_LINK_LIBRARIES \"m;{library}\")")
    };
    let scratch = with(CONFIG, &linking("/build/x/libnuma.so"));
    assert_findings(&scratch, "tree", &["error host-path"]).says("demo-config.cmake:3: /build/x/libnuma.so");
    for (text, expected) in [
        (linking(r"\$<LINK_ONLY:/build/x/libnuma.so>"), &["error host-path"][..]),
        ("SET (demo_INCLUDE_DIRS /home/ci/include)".to_owned(), &["error host-path"]),
        ("include(/home/ci/helpers.cmake)".to_owned(), &["error host-path"]),
        (linking("/usr/lib64/libnuma.so"), &["warning system-path"]),
        (linking("/opt/rocm/lib/libgone.so"), &["warning missing-file"]),
        (
            r#"list(APPEND _cmake_import_check_files_for_d "${_IMPORT_PREFIX}/lib/gone.a")"#.to_owned(),
            &["warning missing-file"],
        ),
        ("find_package(x HINTS /build/x/lib/cmake)".to_owned(), &["warning stale-hint"]),
        ("target_link_options(d INTERFACE /DEBUG https://example.org/a/b ${root}/a/b)".to_owned(), &[]),
        (
            "# include(/build/a)\n#[=[ ]]\ninclude(/build/b) ]=] message(\"include(/build/c)\")".to_owned(),
            &[],
        ),
    ] {
        scratch.write(CONFIG, text);
        assert_findings(&scratch, "tree", expected);
    }
}

#[test]
fn a_package_for_usr_keeps_its_absolute_paths() {
    let text = "prefix=/usr\nlibdir=/usr/lib\n";
    let scratch = with("tree/lib/pkgconfig/demo.pc", text);
    assert_findings(&scratch, "tree", &["warning system-path"]);
    assert_findings(&scratch, "tree --prefix /usr", &[]);
    pack_and_move(&scratch, "--prefix /usr --format tgz");
    assert_eq!(scratch.read("moved/lib/pkgconfig/demo.pc"), text);
}
