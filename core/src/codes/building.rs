//! The codes about `doctor`, `build` and the projects' own tests.

codes! {
    "Building";

    MISSING_BUILD_DEPENDENCY: error "missing-build-dependency",
        "a package that the build needs is not installed",
        "install it with the command that the message gives";

    INCOMPLETE_BASE: error "incomplete-base",
        "the base lacks parts of ROCm that the build needs",
        "give a more complete ROCm with --base";

    MISSING_SUBMODULE: error "missing-submodule",
        "git submodules are not checked out",
        "run `git submodule update --init`";

    OUTDATED_CMAKE: error "outdated-cmake",
        "CMake is older than a project needs",
        "put a newer one first on PATH; `pip install cmake` and cmake.org have the latest";

    DOWNLOADS: note "downloads",
        "the build will download files",
        "it needs the network; set https_proxy if this machine is behind a proxy";

    WRITE_OUTSIDE: error "write-outside",
        "a build step tried to write outside the work folder",
        "have the project write into its build folder, and install below $ENV{DESTDIR}; or list the folder under `writable` in the manifest";

    OFFLINE: error "offline",
        "a build step tried to download something while the network was off",
        "declare it under `downloads` in the manifest and leave out --offline, or supply the file beforehand";

    WEAK_CONFINEMENT: warning "weak-confinement",
        "this machine cannot stop a build from changing it",
        "install bubblewrap, or use Linux 5.19 or later with Landlock enabled";

    NO_BUILD_RECORD: failure "no-build-record",
        "the release cannot be rebuilt, because its build record or its sources are missing",
        "give the output folder of `rocpack pack` or `rocpack release` for a manifest";

    OTHER_BUILD_INPUTS: note "other-build-inputs",
        "the sources, tools or base of a rebuild differ from the recorded ones",
        "check out the recorded commit, and use --build-in to fix the tools";

    INVALID_BASE: failure "invalid-base",
        "the base is not a folder or a tarball",
        "give --base a ROCm installation, or a tarball of one";

    BASE_CHANGED: failure "base-changed",
        "the build wrote into the base",
        "if a project writes into ROCM_PATH, fix it, and restore the base";

    INVALID_WORK_DIR: failure "invalid-work-dir",
        "the work folder cannot be used",
        "choose another with --work-dir";

    CONFIGURE_FAILED: failure "configure-failed",
        "CMake could not configure a project",
        "read the log that the message names";

    BUILD_FAILED: failure "build-failed",
        "compiling failed",
        "read the log that the message names";

    TEST_FAILED: failure "test-failed",
        "a project's tests failed",
        "read the log that the message names";

    STAGE_FAILED: failure "stage-failed",
        "installing into the stage failed",
        "read the log that the message names";

    CMAKE_WARNINGS: note "cmake-warnings",
        "CMake gave warnings while it configured a project",
        "read them in the log that the message names";

    MISSING_FEATURE: error "missing-feature",
        "a project was built without something that its manifest expects",
        "install what the feature needs, and build again";

    FOREIGN_ROCM: error "foreign-rocm",
        "CMake found a ROCm other than the base; a warning if there is no base",
        "name that ROCm with --base, or hide it from CMake";

    INVALID_PATTERN: failure "invalid-pattern",
        "a test filter is not a regular expression",
        "correct the filter";

    NO_TESTS: failure "no-tests",
        "the filters select no test",
        "correct the filters, or pass --no-test";

    SANITIZER: failure "sanitizer",
        "a sanitizer reported a fault during the tests",
        "the logs have the stacks; fix the fault, or name a file of `suppressions`";

    LEFTOVERS: failure "leftovers",
        "the tests left files behind",
        "have the tests remove them; `test.leftovers` names them";

    CDASH_FAILED: failure "cdash-failed",
        "CDash did not accept the results",
        "check the URL and the token";
}
