//! The arguments that a project is configured with.

use std::path::Path;

use planner::Settings;

use crate::build::steps::sanitizers;
use crate::build::tools::Tools;
use crate::manifest::{Generator, Options, Project, Recipe};

pub const GPU_TARGET_OPTIONS: [&str; 3] = ["GPU_TARGETS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"];

/// CMake includes it ahead of each `project()`.
pub const PROJECT_INCLUDE: &str = include_str!("prefix_map.cmake");

pub fn arguments(project: &Project, settings: &Settings, tools: &Tools, with_tests: bool) -> Vec<String> {
    let generator = match tools.generator {
        Generator::Ninja => "Ninja",
        Generator::Make => "Unix Makefiles",
    };
    let mut arguments = vec![
        format!("-S{}", project.origin.folder().display()),
        format!("-B{}", project.folders.build().display()),
        format!("-G{generator}"),
    ];
    arguments.extend(
        options(project, settings, tools, with_tests).iter().map(|(key, value)| format!("-D{key}={value}")),
    );
    arguments
}

/// The user's options, and those that build the tests.
pub fn with_test_options(project: &Project, with_tests: bool) -> Options {
    let mut options = project.recipe.options.clone();
    for name in &project.recipe.test.build_options.0 {
        options.set_default(name, if with_tests { "ON" } else { "OFF" });
    }
    options
}

/// What the user has set stands, and the rest is filled in.
fn options(project: &Project, settings: &Settings, tools: &Tools, with_tests: bool) -> Options {
    let recipe = &project.recipe;
    let mut options = with_test_options(project, with_tests);
    let prefix = settings.prefix.to_string();
    // ROCm has no lib64, whatever the distribution's habit.
    if prefix != "/usr" {
        options.set_default("CMAKE_INSTALL_LIBDIR:PATH", "lib");
    }
    options.set("CMAKE_INSTALL_PREFIX", prefix);
    options.set_default("CMAKE_BUILD_TYPE", recipe.build_type.as_deref().unwrap_or("Release"));
    let sysroot = project.folders.sysroot().display().to_string();
    options.set(
        "CMAKE_PREFIX_PATH",
        joined(";", [sysroot.as_str(), options.get("CMAKE_PREFIX_PATH").unwrap_or_default()]),
    );

    for (language, compiler) in [("C", &recipe.cc), ("CXX", &recipe.cxx), ("HIP", &recipe.hip_compiler)] {
        if let Some(compiler) = compiler {
            options.set_default(&format!("CMAKE_{language}_COMPILER"), compiler);
        }
        if let Some(launcher) = &tools.launcher {
            options.set_default(&format!("CMAKE_{language}_COMPILER_LAUNCHER"), launcher.to_string_lossy());
        }
    }
    let clang_tidy = recipe.clang_tidy_command().join(";");
    if !clang_tidy.is_empty() {
        options.set_default("CMAKE_C_CLANG_TIDY", &clang_tidy);
        options.set_default("CMAKE_CXX_CLANG_TIDY", &clang_tidy);
    }
    if !settings.gpu_targets.is_empty() {
        let names = recipe.gpu_target_options.clone().unwrap_or(GPU_TARGET_OPTIONS.map(str::to_owned).into());
        names.iter().for_each(|name| options.set_default(name, settings.gpu_targets.join(";")));
    }
    // `export(PACKAGE)` would write to the user's home.
    options.set_default("CMAKE_EXPORT_NO_PACKAGE_REGISTRY", "ON");
    add_flags(&mut options, recipe);
    hide_folders(&mut options, project, settings);
    options
}

/// Keeps the paths of the sources and of the work folder out of what is built.
fn hide_folders(options: &mut Options, project: &Project, settings: &Settings) {
    // The build ID and the size of the string table depend on the run path that the linker is given. CMake writes
    // none for the sysroot, since that is on LIBRARY_PATH.
    options.set_default("CMAKE_BUILD_RPATH_USE_ORIGIN", "ON");
    let (source, sysroot) = (project.origin.folder(), project.folders.sysroot());
    if let Some(name) = sysroot.file_name().filter(|_| sysroot.join("lib").is_dir()) {
        let paths = ["..", "../..", "../../.."].map(|up| format!("$ORIGIN/{up}/{}/lib", name.display()));
        options.set_default("CMAKE_BUILD_RPATH", paths.join(";"));
    }
    // gcov must find the sources.
    if project.recipe.coverage {
        return;
    }
    // Of those that match, the last counts.
    let below_root = source.strip_prefix(&project.root).unwrap_or(source);
    let maps = [
        format!("{}=.", project.root.display()),
        format!("{}={}", source.display(), Path::new(".").join(below_root).components().as_path().display()),
        format!("{}=.", project.folders.build().display()),
        format!("{}={}", sysroot.display(), settings.prefix),
    ];
    options.set_default("ROCPACK_PREFIX_MAP", maps.join(";"));
    if let Some(own) = options.get("CMAKE_PROJECT_INCLUDE_BEFORE").map(str::to_owned) {
        options.set("ROCPACK_PROJECT_INCLUDE_BEFORE", own);
    }
    options.set("CMAKE_PROJECT_INCLUDE_BEFORE", project.folders.project_include().to_string_lossy());
}

fn add_flags(options: &mut Options, recipe: &Recipe) {
    let mut instrumentation = sanitizers::flags(recipe);
    instrumentation.extend(recipe.coverage.then(|| "--coverage".to_owned()));
    let compiling = [recipe.flags.as_slice(), &instrumentation].concat();
    for (option, variable, flags) in [
        ("CMAKE_C_FLAGS", "CFLAGS", &compiling),
        ("CMAKE_CXX_FLAGS", "CXXFLAGS", &compiling),
        ("CMAKE_EXE_LINKER_FLAGS", "LDFLAGS", &instrumentation),
        ("CMAKE_SHARED_LINKER_FLAGS", "LDFLAGS", &instrumentation),
        ("CMAKE_MODULE_LINKER_FLAGS", "LDFLAGS", &instrumentation),
    ] {
        if !flags.is_empty() {
            // CMake reads the variable only where the option is not given.
            let ambient = recipe
                .env
                .get(variable)
                .map(|value| value.0.clone())
                .or_else(|| std::env::var(variable).ok());
            let own = options.get(option).or(ambient.as_deref()).unwrap_or_default();
            options.set(option, joined(" ", [own, &flags.join(" ")]));
        }
    }
}

fn joined(separator: &str, parts: [&str; 2]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}
