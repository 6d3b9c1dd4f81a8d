//! A stand-in for ROCm's monorepo. Its CMake projects compile nothing, and install the paths of the real ones.

use std::collections::BTreeSet;

use crate::support::Scratch;

pub struct Installed {
    project: &'static str,
    version: &'static str,
    component: &'static str,
    pub path: &'static str,
    /// Its DEB's name; `None` if nothing may ship it.
    pub package: Option<&'static str>,
}

pub fn installed() -> Vec<Installed> {
    let mut section = ("", "");
    let lines =
        include_str!("rocm-paths.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines
        .filter_map(|line| match line.trim_matches(['[', ']']).split_whitespace().collect::<Vec<_>>()[..] {
            [project, version] => {
                section = (project, version);
                None
            }
            [component, path, package] => {
                let (project, version) = section;
                Some(Installed {
                    project,
                    version,
                    component,
                    path,
                    package: (package != "-").then_some(package),
                })
            }
            _ => panic!("a bad line: {line}"),
        })
        .collect()
}

/// The least that lets the program which reads the file accept it.
fn contents(path: &str) -> &'static str {
    match path.rsplit('/').next().unwrap() {
        "CMakeLists.txt" => {
            "cmake_minimum_required(VERSION 3.18)\nproject(suite NONE)\nenable_testing()\nadd_test(passes true)\n"
        }
        "setup-env.sh" => "PATH=$(realpath \"${BASH_SOURCE%/*}/../..\")/bin:$PATH\n",
        "rocprofiler-systems-config.cmake" => {
            "add_library(rocprofiler-systems::rocprofiler-systems INTERFACE IMPORTED)
            target_include_directories(rocprofiler-systems::rocprofiler-systems
              INTERFACE ${CMAKE_CURRENT_LIST_DIR}/../../../include)\n"
        }
        _ if path.starts_with("share/modulefiles") => {
            "#%Module\nprepend-path PATH [file normalize [file dirname $ModulesCurrentModulefile]/../../../bin]\n"
        }
        _ if path.starts_with("bin/") => "#!/bin/sh\n",
        _ => "\n",
    }
}

/// The scratch folder is the monorepo's top, where the embedded manifests look by default.
pub fn checkout() -> Scratch {
    let scratch = Scratch::new();
    let files = installed();
    let mut script = String::from("cc -c -x c /dev/null -o empty.o\n");
    for Installed { project, component, path, .. } in &files {
        let place = format!("projects/{project}/install/{component}/{path}");
        scratch.write(&place, contents(path));
        if let Some((stem, version)) = place.split_once(".so.") {
            let (name, major) = (stem.rsplit('/').next().unwrap(), version.split('.').next().unwrap());
            script += &format!(
                "ld -shared empty.o -soname {name}.so.{major} -o {place}
                ln -s {name}.so.{version} {stem}.so.{major}; ln -s {name}.so.{major} {stem}.so\n"
            );
        }
    }
    scratch.sh(&format!("{script}chmod +x projects/*/install/*/bin/*"));

    for (name, version) in files.iter().map(|file| (file.project, file.version)).collect::<BTreeSet<_>>() {
        add_project(&scratch, &format!("projects/{name}"), version);
    }
    scratch.write("projects/rocprofiler-sdk/VERSION", "1.1.0\n# hash: 0123abcd\n");
    scratch.write("projects/rocprofiler-systems/VERSION", "1.3.0dev0\n");
    for path in ["scripts/test-install.sh", "examples/python/source.py"] {
        scratch.write(&format!("projects/rocprofiler-systems/{path}"), "");
    }
    for kind in ["asan", "lsan", "thread", "ubsan"] {
        scratch.write(&format!("projects/rocprofiler-systems/scripts/rocprof-sys-{kind}.supp"), "");
    }
    for kind in ["address", "leak", "thread", "undef-behavior"] {
        scratch.write(&format!("projects/rocprofiler-sdk/source/scripts/{kind}-sanitizer-suppr.txt"), "");
    }
    scratch
}

/// A project that installs each folder of its `install/` as a component.
pub fn add_project(scratch: &Scratch, folder: &str, version: &str) {
    let cmake = format!(
        "cmake_minimum_required(VERSION 3.18)
        project(stand-in VERSION {version} LANGUAGES NONE)
        file(GLOB components RELATIVE ${{PROJECT_SOURCE_DIR}}/install install/*)
        foreach(component IN LISTS components)
          install(DIRECTORY install/${{component}}/ DESTINATION . COMPONENT ${{component}} USE_SOURCE_PERMISSIONS)
        endforeach()"
    );
    scratch.write(&format!("{folder}/CMakeLists.txt"), cmake);
}
