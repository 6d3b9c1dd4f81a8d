//! The arguments that a project is configured with.

use planner::Settings;

use super::sanitizers;
use super::tools::Tools;
use crate::manifest::{Generator, Options, Project, Recipe};

pub const GPU_TARGET_OPTIONS: [&str; 3] = ["GPU_TARGETS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"];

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
    let view = project.folders.view().display().to_string();
    options.set(
        "CMAKE_PREFIX_PATH",
        joined(";", [view.as_str(), options.get("CMAKE_PREFIX_PATH").unwrap_or_default()]),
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
    add_flags(&mut options, recipe);
    options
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
