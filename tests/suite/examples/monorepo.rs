//! A stand-in for ROCm's monorepo and for a ROCm to build it against. Its libraries hold no code, but have the
//! paths, sonames, needed libraries and run paths of the real ones, and its CMake code has their habits.

use std::collections::BTreeSet;

use crate::support::Scratch;

/// The folder of the stand-in for the base.
pub const BASE: &str = "rocm";
const PYTHONS: [&str; 6] = ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13"];

pub struct Installed {
    project: &'static str,
    version: &'static str,
    component: &'static str,
    pub path: &'static str,
    /// Its DEB's name; `None` if nothing may ship it.
    pub package: Option<&'static str>,
    /// Sonames.
    needs: Vec<&'static str>,
}

pub fn installed() -> Vec<Installed> {
    let (mut section, mut files) = (("", ""), vec![]);
    for line in
        include_str!("rocm-paths.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.trim_matches(['[', ']']).split_whitespace().collect::<Vec<_>>()[..] {
            [project, version] => section = (project, version),
            [component, path, package, ref needs @ ..] => {
                let ((project, version), package) = (section, (package != "-").then_some(package));
                files.push(Installed { project, version, component, path, package, needs: needs.to_vec() });
            }
            _ => panic!("a bad line: {line}"),
        }
    }
    files
}

/// The least that lets the program which reads the file accept it.
fn contents(path: &str) -> &'static str {
    match path.rsplit('/').next().unwrap() {
        _ if path == "share/rocprofiler-register/tests/CMakeLists.txt" => {
            include_str!("stand-ins/register-tests.cmake")
        }
        "CMakeLists.txt" => {
            "cmake_minimum_required(VERSION 3.18)\nproject(suite NONE)\nenable_testing()\nadd_test(passes true)\n"
        }
        // Like the real ones it quotes nothing, and so loses its way in a prefix with a space.
        "setup-env.sh" => {
            "here=$(dirname ${BASH_SOURCE[0]})\ntop=$(cd $here/../.. && pwd)\n[ -d \"$top\" ] || return 1\n\
            export PATH=$top/bin:$PATH LD_LIBRARY_PATH=$top/lib:$LD_LIBRARY_PATH\n"
        }
        "rocprofiler-sdk-config.cmake" => {
            "include(CMakeFindDependencyMacro)\nfind_dependency(hip)\nfind_dependency(hsa-runtime64)\n"
        }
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
    let mut script = String::from(include_str!("stand-ins/link.sh"));
    script += include_str!("stand-ins/base.sh");
    for Installed { project, component, path, needs, .. } in &files {
        let pythons = if path.contains("@PY@") { &PYTHONS[..] } else { &[""] };
        for python in pythons {
            let fill = |text: &str| text.replace("@PY@", python).replace("@ABI@", &python.replace('.', ""));
            let place = format!("projects/{project}/install{python}/{component}/{}", fill(path));
            scratch.write(&place, contents(path));
            let kind = match path {
                _ if path.contains(".cpython-") => "module",
                _ if path.contains(".so.") => "library",
                _ if !needs.is_empty() => "program",
                _ => continue,
            };
            script += &format!("{kind} {place} {}\n", fill(&needs.join(" ")));
        }
    }
    scratch.sh(&format!("{script}chmod +x projects/*/install/*/bin/*"));

    for (name, version) in files.iter().map(|file| (file.project, file.version)).collect::<BTreeSet<_>>() {
        add_project(&scratch, &format!("projects/{name}"), version);
        // Its name depends on the project and on the revision.
        let license = if name == "rocprof-trace-decoder" { "LICENSE" } else { "LICENSE.md" };
        scratch.write(&format!("projects/{name}/{license}"), format!("The terms of {name}.\n"));
    }
    scratch.write("projects/rocprofiler-sdk/habits.cmake", include_str!("stand-ins/sdk.cmake"));
    scratch.write("projects/rocprof-trace-decoder/habits.cmake", include_str!("stand-ins/decoder.cmake"));
    scratch.write(
        "projects/rocprofiler-systems/habits.cmake",
        "install_components(install${ROCPROFSYS_PYTHON_VERSION})",
    );
    scratch.write("projects/rocprofiler-sdk/VERSION", "1.1.0\n# hash: 0123abcd\n");
    scratch.write("projects/rocprofiler-systems/VERSION", "1.3.0dev0\n");
    for path in ["scripts/test-install.sh", "examples/python/source.py", "scripts/rocprof-sys-thread.supp"] {
        scratch.write(&format!("projects/rocprofiler-systems/{path}"), "");
    }
    for kind in ["address", "leak", "thread", "undef-behavior"] {
        scratch.write(&format!("projects/rocprofiler-sdk/source/scripts/{kind}-sanitizer-suppr.txt"), "");
    }
    scratch
}

/// A project that installs each folder of its `install/` as a component.
pub fn add_project(scratch: &Scratch, folder: &str, version: &str) {
    let cmake = include_str!("stand-ins/project.cmake").replace("@VERSION@", version);
    scratch.write(&format!("{folder}/CMakeLists.txt"), cmake);
}
