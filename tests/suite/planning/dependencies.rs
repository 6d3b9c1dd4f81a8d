use super::lab::{Lab, widget, widget_package};
use crate::support::Run;

#[test]
fn one_package_brings_in_the_siblings_and_projects_that_it_needs() {
    let lab = Lab::new(
        "
        VALUE=7 library gear/lib/libgear.so.1
        library tree/lib/libmark.so.1 gear/lib/libgear.so.1
        program tree/bin/w tree/lib/libmark.so.1
        put tree/share/w/data && ln -s ../share/w/data tree/bin/data
        put tree/share/unrelated
    ",
    );
    let manifest = widget(
        "
        [[project.package]]\nname = 'widget'\nfiles = ['bin']
        [[project.package]]\nname = 'widget-mark'\nfiles = ['lib']
        [[project.package]]\nname = 'widget-data'\nfiles = ['share/w']
        [[project.package]]\nname = 'widget-other'\nrest = true
        [[project]]\nname = 'gear'\nversion = '2.5'\ntree = 'gear'",
    );
    lab.pack(&manifest, "--format deb,rpm").succeeds();
    assert!(
        lab.field("widget", "Depends")
            .starts_with("widget-mark (= 1.0-1), widget-data (= 1.0-1), libc6 (>= 2.")
    );
    assert!(lab.field("widget-mark", "Depends").starts_with("gear (>= 2.5)"));
    lab.query("widget", "--requires").says("widget-mark = 1.0-1").omits("libmark");
    let works = "/opt/rocm/bin/w; cat /opt/rocm/bin/data; test ! -e /opt/rocm/share/unrelated";
    lab.root(&format!("serve out; apt install widget; {works}"));
    lab.sh("createrepo_c -q out");
    lab.root(&format!("seed_rpm; dnf --repofrompath=out,/work/out install widget; {works}"));
}

#[test]
fn only_public_libraries_are_provided() {
    let lab = Lab::new(
        "
        versioned tree/lib/libw.so.1 W_1
        library tree/lib/libz.so.1
        library tree/lib/widget/libtbbmalloc.so.2
        program tree/bin/w tree/lib/widget/libtbbmalloc.so.2 tree/lib/libz.so.1
    ",
    );
    lab.pack_tree("--format deb,rpm").succeeds();
    lab.query("widget", "--provides")
        .says("libw.so.1()(64bit)")
        .says("libw.so.1(W_1)(64bit)")
        .omits("tbb")
        .omits("libz");
    lab.query("widget", "--requires").omits("tbb").omits("libz");
    assert_eq!(lab.sh("dpkg-deb -I out/*.deb shlibs").stdout, "libw 1 widget (>= 1.0)\n");
}

#[test]
fn another_projects_private_copy_does_not_stand_in_for_the_system() {
    let lab = Lab::new(
        "
        library gear/lib/gear/libz.so.1
        program gear/bin/gear gear/lib/gear/libz.so.1
        program tree/bin/w -l:libz.so.1
    ",
    );
    lab.pack(&widget("[[project]]\nname = 'gear'\nversion = '2'\ntree = 'gear'"), "--format deb").succeeds();
    assert!(
        lab.field("widget", "Depends").contains(", zlib1g")
            && !lab.field("widget", "Depends").contains("gear")
    );
    assert_eq!(
        lab.root("dpkg -i out/*.deb >&2; /opt/rocm/bin/w; /opt/rocm/bin/gear").stdout,
        "value 0\nvalue 1\n"
    );
}

/// A program that needs the C and C++ runtimes, and system libraries that ROCm uses.
const NEEDY: &str = "
    mkdir -p tree/bin
    c++ -x c++ - -x none -o tree/bin/w -Wl,--no-as-needed -l:libz.so.1 -l:libelf.so.1 -l:libtinfo.so.6 -l:libxml2.so.2 <<'C'
#include <cmath>
#include <filesystem>
int main(int count, char **words) { return std::filesystem::exists(words[0]) + std::pow(count, 0.3); }
C
";

#[test]
fn system_libraries_are_named_as_the_native_tools_name_them_on_any_host() {
    let lab = Lab::new(NEEDY);
    lab.pack_tree("--format deb,rpm").env("PATH", "/nowhere").succeeds();
    let ours = lab.field("widget", "Depends");
    let theirs =
        lab.sh("put debian/control ''; dpkg-shlibdeps -O tree/bin/w 2>/dev/null | cut -d= -f2-").stdout;
    let relations: Vec<_> = theirs.trim().split(", ").collect();
    assert!(relations.len() >= 7, "{theirs}");
    for relation in relations {
        let name = relation.split(' ').next().unwrap();
        let expected = if ["libc6", "libstdc++6", "libgcc-s1"].contains(&name) { relation } else { name };
        assert!(ours.contains(expected), "{expected} is not in {ours}");
    }
    lab.sh("
        ours=$(HOME=$PWD rpm -qp --requires out/*.rpm | grep -v ^rpmlib | sort)
        same \"$(echo tree/bin/w | /usr/lib/rpm/elfdeps --requires | grep -v ^rtld | sort -u)\" \"$ours\"
    ");
}

#[test]
fn an_unknown_library_blocks_until_the_manifest_names_it() {
    let lab = Lab::new("library elsewhere/libodd.so.3; program tree/bin/w elsewhere/libodd.so.3");
    lab.pack(&widget(""), "--format tgz")
        .exits(1)
        .says("bin/w: needs libodd.so.3")
        .says("\"libodd.so.3\" = \"DEBIAN-PACKAGE\"");
    lab.pack(&widget("[libraries]\n'libodd.so.3' = 'libodd3 >= 3.1'"), "--format deb,rpm").succeeds();
    assert!(lab.field("widget", "Depends").contains("libodd3 (>= 3.1)"));
    lab.query("widget", "--requires").says("libodd.so.3()(64bit)").omits("libodd3");

    lab.pack(&widget("[libraries]\n'libodd.so.3' = ''"), "--format deb,rpm").succeeds();
    assert!(!lab.field("widget", "Depends").contains("odd"));
    lab.query("widget", "--requires").omits("odd");
}

#[test]
fn the_hosts_database_is_the_last_resort() {
    let lab = Lab::new("program tree/bin/w -l:libpopt.so.0");
    lab.pack_tree("--format deb")
        .succeeds()
        .says("library-from-host")
        .says("\"libpopt.so.0\" = \"libpopt0 (>= 1.");
    assert!(lab.field("widget", "Depends").contains("libpopt0"));
}

#[test]
fn minimums_are_those_of_dpkg_shlibdeps() {
    // Libraries that only the host knows, and that the table does; with `symbols` files, and with `shlibs` alone.
    for (libraries, symbols) in [
        ("libpopt.so.0", "poptGetContext"),
        ("libpopt.so.0 libz.so.1", "poptSaveBits crc32_z"),
        ("libz.so.1 libsqlite3.so.0 libelf.so.1", "crc32 sqlite3_error_offset elf_compress"),
        ("libzstd.so.1 libgmp.so.10 libgomp.so.1", "ZSTD_compress __gmpz_init omp_get_max_teams"),
        ("libapt-private.so.0.0", ""),
    ] {
        let lab = Lab::new(&format!(
            r#"for name in {symbols}; do echo "void $name(void); void (*use_$name)(void) = $name;"; done >uses.c
               program tree/bin/w uses.c $(printf -- '-l:%s ' {libraries})"#
        ));
        lab.pack_tree("--format deb").succeeds();
        lab.sh(r#"
            relations() { sed 's/^shlibs:Depends=//; s/ | [^,]*//g; s/t64//g; s/, /\n/g' | sort; }
            put debian/control ''
            same "$(dpkg-shlibdeps -O tree/bin/w 2>/dev/null | relations)" "$(dpkg-deb -f out/*.deb Depends | relations)"
        "#);
    }
}

#[test]
fn another_distribution_gets_only_the_minimums_that_symbols_ask_for() {
    let lab = Lab::new(
        "put uses.c 'void sqlite3_error_offset(void); void (*use)(void) = sqlite3_error_offset;'
         library tree/lib/libw.so.1 uses.c -l:libsqlite3.so.0 -l:libzstd.so.1",
    );
    lab.pack_tree("--format deb --out any")
        .succeeds()
        .says("unchecked: whether they have libsqlite3-0 (>= 3.38");
    lab.pack_tree("--format deb --distro ubuntu-24.04").succeeds();
    let depends = lab.field("widget", "Depends");
    assert!(depends.contains("libsqlite3-0 (>= 3.38") && depends.ends_with("libzstd1"), "{depends}");
}

/// A program that cannot do without the symbol version of `library`.
fn strict_user(library: &str) -> String {
    format!(
        "mkdir -p tree/bin; cc -x c - -x none -o tree/bin/w {library} <<<'int value(void); int main(void) {{ return value(); }}'"
    )
}

#[test]
fn a_symbol_version_that_nothing_defines_blocks() {
    let lab = Lab::new("versioned fork/libdw.so.1 AMDROCM_SYSDEPS_1.0");
    lab.sh(&strict_user("fork/libdw.so.1"));
    lab.pack_tree("").exits(1).says("bin/w: needs AMDROCM_SYSDEPS_1.0 of libdw.so.1");

    lab.sh("versioned tree/lib/libdw.so.1 OTHER_1");
    lab.pack_tree("").exits(1).says("needs AMDROCM_SYSDEPS_1.0, which lib/libdw.so.1 does not define");

    lab.sh("cp fork/libdw.so.1 tree/lib");
    lab.pack_tree("--format rpm").succeeds();
    lab.query("widget", "--requires").omits("libdw");
}

#[test]
fn only_executable_scripts_need_their_interpreters() {
    let lab = Lab::new(
        "
        script tree/bin/a '#!/usr/bin/env python3'
        script tree/bin/b '#!/bin/bash -e'
        script tree/bin/c '#!/usr/bin/env lua'
        put tree/share/d '#!/usr/bin/perl'
    ",
    );
    lab.pack(&widget(""), "--format deb,rpm").succeeds().says("bin/c: needs lua");
    assert_eq!(lab.field("widget", "Depends"), "python3");
    let requires = lab.query("widget", "--requires");
    requires.says("/usr/bin/env").says("/usr/bin/python3").says("/bin/bash").omits("perl");

    lab.pack(&widget_package("omit-depends = ['python3']\n[libraries]\nlua = 'lua5.4'"), "--format deb,rpm")
        .succeeds();
    assert_eq!(lab.field("widget", "Depends"), "lua5.4");
    lab.query("widget", "--requires").omits("python3");
}

#[test]
fn configs_need_what_they_import_and_find() {
    let lab = Lab::new(
        r#"
        put tree/lib/libw.a && put tree/include/w.h
        put tree/lib/cmake/w/w-config.cmake 'find_dependency(Gear)'
        put tree/lib/cmake/w/w-targets.cmake 'set(a "${_IMPORT_PREFIX}/lib/libw.a")\nset(b "${_IMPORT_PREFIX}/include")'
        put tree/lib/pkgconfig/w.pc 'Name: w\nRequires: cog >= 1'
        put gear/lib/cmake/Gear/GearConfig.cmake '' && put gear/share/pkgconfig/cog.pc 'Name: cog'
    "#,
    );
    let manifest = widget(
        "
        [[project.package]]\nname = 'widget-static'\nfiles = ['lib/*.a']
        [[project.package]]\nname = 'widget-headers'\nfiles = ['include']
        [[project.package]]\nname = 'widget-devel'\nrest = true
        [[project]]\nname = 'gear'\nversion = '2'\ntree = 'gear'
        [[project.package]]\nname = 'gear-devel'\nfiles = ['lib']\nrename.deb = 'gear-dev'
        [[project.package]]\nname = 'cog'\nrest = true",
    );
    lab.pack(&manifest, "--format deb").succeeds();
    assert_eq!(
        lab.field("widget-devel", "Depends"),
        "widget-static (= 1.0-1), widget-headers (= 1.0-1), gear-dev (>= 2), cog (>= 2)"
    );
}

#[test]
fn configs_need_the_systems_development_packages() {
    let lab = Lab::new(
        "
        put tree/lib/cmake/w/w-config.cmake 'find_dependency(Threads)\\nfind_dependency(ZLIB)\\nfind_dependency(Odd)
            if(OFF)\\nfind_dependency(PNG)\\nendif()\\nif(WITH_SSL)\\nfind_dependency(OpenSSL)\\nendif()'
        put tree/lib/pkgconfig/w.pc 'Requires: libdrm >= 2.4\\nRequires.private: python3'
        put tree/share/w/tests/cmake/t-config.cmake 'find_dependency(CURL)'
    ",
    );
    lab.pack(&widget(""), "--format deb,rpm")
        .succeeds()
        .says("lib/cmake/w/w-config.cmake: needs cmake(Odd)")
        .says("\"pkgconfig(python3)\" = \"libpython3-dev\"");
    assert_eq!(lab.field("widget", "Depends"), "zlib1g-dev, libdrm-dev, libpython3-dev");
    lab.sh("same 'pkgconfig(libdrm) pkgconfig(python3) pkgconfig(zlib)' \
            \"$(HOME=$PWD rpm -qpR out/*.rpm | grep -v ^rpmlib | sort | xargs)\"");

    let listed = "[libraries]\n'cmake(Odd)' = { deb = 'libodd-dev', rpm = 'odd-devel' }\n'cmake(ZLIB)' = ''";
    lab.pack(&widget(listed), "--format deb,rpm").succeeds().omits("cmake(Odd)");
    assert_eq!(lab.field("widget", "Depends"), "libodd-dev, libdrm-dev, libpython3-dev");
    lab.query("widget", "--requires").says("odd-devel").omits("zlib");
}

#[test]
fn exported_targets_need_the_libraries_that_they_link_by_name() {
    let lab = Lab::new("put w.c 'int w;'");
    lab.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)
         project(w C)
         add_library(z INTERFACE)
         add_library(w STATIC w.c)
         target_link_libraries(w PRIVATE -ldrm numa pthread z PUBLIC -lpython3.11)
         install(TARGETS w z EXPORT w DESTINATION lib)
         install(EXPORT w DESTINATION lib/cmake/w FILE w-config.cmake)",
    );
    lab.sh("cmake -B build; cmake --build build; cmake --install build --prefix tree");
    lab.pack_tree("--format deb,rpm").succeeds().omits("warning");
    assert_eq!(lab.field("widget", "Depends"), "libdrm-dev, libnuma-dev, libpython3.11-dev");
    lab.query("widget", "--requires").says("pkgconfig(libdrm)").says("pkgconfig(numa)");
}

#[test]
fn a_bundled_copy_never_serves_the_system() {
    let lab = Lab::new("library tree/lib/libpopt.so.0 && library tree/lib/libw.so.1");
    lab.pack_tree("--format deb,rpm").succeeds();
    lab.query("widget", "--provides").says("libw.so.1").omits("popt");
    assert_eq!(lab.sh("dpkg-deb -I out/*.deb shlibs").stdout, "libw 1 widget (>= 1.0)\n");
    lab.pack(&widget_package("ldconfig = true"), "").exits(1).says("lib/libpopt.so.0");

    // The project that makes the library provides it, though the host has it too.
    lab.pack(&widget_package("ldconfig = true").replace("widget", "popt"), "--format rpm").succeeds();
    lab.query("popt", "--provides").says("libpopt.so.0");
}
